"""From HIA's scores and a verdict to the marks that users see, at one strictness."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from elocute.acoustics.framing import Ints
from elocute.audio import Floats
from elocute.scoring.calibration import Thresholds
from elocute.scoring.verdicts import Verdict

WRONG_BELOW = 50.0  # a phone or a word that scores less is an error
GOOD_FROM = 80  # reports show a lower score as one to work on
FLAGGED_AT_MOST = 59.0  # a flagged word's accuracy and total

# The highest score that a phone can keep, at these log odds past the threshold. It only just fails at first, since
# the experts forgive many such phones; where the verdict is certain it scores as a wrong phone does.
_PAST, _CEILINGS = (-0.2, 0.0, 3.2, 7.2), (100.0, 49.0, 45.0, 15.0)
# A wrong word in which most phones come this near the threshold was another word, so those phones count too.
# It upsets the alignment of the phone on each side of it, which gets as much more room.
_ANOTHER_WORD = 3.0
_COMPOUND = 0.3  # a word loses the mean of its phones' losses, and this much more for a second and a third wrong one
_SHARES = (0.8, 0.2)  # of accuracy and stress in the experts' word total


@dataclass(frozen=True)
class Marks:
    phones: Floats
    words: Floats  # accuracy, stress, total
    utterance: Floats  # accuracy, completeness, fluency, prosody, total
    expert: Floats  # each phone's score before the verdict
    refuted: NDArray[np.bool_]  # for each phone, whether the verdict is against it
    flagged: NDArray[np.bool_]  # for each word
    stress_errors: NDArray[np.bool_]


def mark(outputs: Mapping[str, Floats], verdict: Verdict, word: Ints, thresholds: Thresholds) -> Marks:
    """HIA scores as the experts did, leniently. Where the verdict finds a fault, the phone and all above it drop."""
    expert, words, utterance = (
        (50 * outputs[f"{level}_scores"].astype(np.float64)).clip(0, 100) for level in ("phone", "word", "utterance")
    )
    firsts = np.flatnonzero(np.diff(word, prepend=-1))
    words = words[firsts]
    past = verdict.wrong - thresholds.phone
    size, doubted = np.bincount(word), np.bincount(word, past > -_ANOTHER_WORD)
    another = (size > 2) & (3 * doubted > 2 * size) & (np.maximum.reduceat(past, firsts) > 0)
    inside = np.pad(another[word], 1)
    past += _ANOTHER_WORD * np.where(inside[1:-1], 1, np.where(inside[2:] | inside[:-2], -1, 0))
    lost = (expert - np.interp(past, _PAST, _CEILINGS)).clip(0)
    phones, refuted = (expert - lost).round(2), past > 0
    weight = 1 + _COMPOUND * (np.bincount(word, refuted) - 1).clip(0, 2)
    drop = np.minimum(weight * np.bincount(word, lost) / size, words[:, 0] * 0.9)

    worst = np.minimum.reduceat(phones, firsts)
    flagged = (worst < WRONG_BELOW) | (words[:, 0] - drop < WRONG_BELOW)
    flagged[[added.word for added in verdict.added if added.odds > thresholds.added]] = True
    ceiling = np.where(flagged, FLAGGED_AT_MOST - (WRONG_BELOW - worst).clip(0) / 4, 100)
    failing = (words[:, 0] - drop - ceiling).clip(0)
    # One slip fails a word, and so a lone word's recording, but it says less of a sentence.
    utterance[[0, 4]] *= 1 - (drop.sum() + failing.sum() / np.sqrt(len(words))) / max(words[:, 0].sum(), 1)

    stress_errors = verdict.misplaced > thresholds.stress
    unstressed = (words[:, 1] - WRONG_BELOW).clip(0) * stress_errors  # the experts give wrong stress half marks
    words -= np.column_stack([drop, unstressed, _SHARES[0] * drop + _SHARES[1] * unstressed])
    words[:, [0, 2]] = np.minimum(words[:, [0, 2]], ceiling[:, None])
    return Marks(
        phones, words.clip(0), utterance, expert, refuted & (verdict.wrong > thresholds.phone), flagged, stress_errors
    )
