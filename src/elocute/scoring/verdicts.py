"""What was probably said in a phrase, before any strictness is applied."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from elocute.acoustics.allowances import allowances
from elocute.acoustics.features import Features
from elocute.acoustics.gop import DELETED, log_sum
from elocute.acoustics.phrases import Phrase, phone_ids
from elocute.acoustics.posteriors import Spikes
from elocute.audio import Floats
from elocute.scoring.calibration import NEVER
from elocute.text import Token
from elocute.text.phones import is_vowel

# A wrong phone upsets its neighbours' alignment, so an error head's logits lose this share of the way up to its own.
_EXPLAINED = 0.4
_FAINTEST = -8.0  # log odds under which an added sound is not worth keeping
_PAUSE = 3  # frames


class Added(NamedTuple):
    odds: float
    word: int  # its place in the phrase
    before: int  # its place in the word
    phone: int
    frame: int


@dataclass(frozen=True)
class Verdict:
    """Odds are logs."""

    wrong: Floats  # for each phone, the odds that it was not said
    chances: Floats  # phones by what was said there: each phone, then none
    added: list[Added]
    stressed: Floats  # for each vowel, a logit to be compared within its word
    misplaced: Floats  # for each word, the odds that the main stress fell on a wrong syllable


def judged(phrase: Phrase, found: Features, outputs: Mapping[str, Floats], tokens: Sequence[Token]) -> Verdict:
    """From the judge's inputs and outputs."""
    logits, rows = outputs["rivals"].astype(np.float64), np.arange(len(phrase.word))
    wrong = log_sum(logits)
    whole = np.logaddexp(wrong, 0)
    chances = np.zeros((len(rows), DELETED + 1))
    chances[rows[:, None], found["rival"]] = np.exp(logits - whole[:, None])
    chances[rows, found["phones"][:, 0]] = np.exp(-whole)
    added = [
        _placed(
            phrase,
            wrong,
            float(outputs["added"][gap]),
            gap,
            int(found["gap_phones"][gap, 0]),
            int(found["gap_frame"][gap]),
        )
        for gap in np.flatnonzero((outputs["added"] > _FAINTEST) & (found["gap_cues"][:, 0] > _FAINTEST)).tolist()
    ]
    return Verdict(wrong, chances, added, outputs["stressed"], _misplaced(phrase, outputs["stressed"], tokens))


def unjudged(phrase: Phrase, spikes: Spikes, outputs: Mapping[str, Floats], tokens: Sequence[Token]) -> Verdict:
    """For a model with no judge, from the learners' head and the scorer's outputs. Format 1 may have an error head."""
    wrong = np.full(len(phrase.word), -NEVER)
    if "wrong" in outputs:
        padded = np.pad(outputs["wrong"].astype(np.float64), 1, constant_values=-np.inf)
        wrong = padded[1:-1] - _EXPLAINED * (np.maximum(padded[2:], padded[:-2]) - padded[1:-1]).clip(0)
    stressed = outputs["stressed"]
    added = list(_spare_spikes(phrase, spikes))
    return Verdict(wrong, np.exp(phrase.alternatives), added, stressed, _misplaced(phrase, stressed, tokens))


def _placed(phrase: Phrase, wrong: Floats, odds: float, gap: int, phone: int, frame: int) -> Added:
    """Between two words, a sound ends the first, unless a pause puts it nearer the second, or that one is worse."""
    if gap == 0 or gap == len(phrase.word):
        row = max(gap - 1, 0)
    else:
        end, start = phrase.end[gap - 1], phrase.start[gap]
        first, second = (wrong[phrase.word == phrase.word[row]].max() for row in (gap - 1, gap))
        later = 2 * frame > end + start if start - end > _PAUSE else second > max(first, 0)
        row = gap if later else gap - 1
    word = int(phrase.word[row])
    return Added(odds, word, gap - int(phrase.word.searchsorted(word)), phone, frame)


def _spare_spikes(phrase: Phrase, spikes: Spikes) -> Iterator[Added]:
    """Spikes that no expected phone took, and that are not the echo of a neighbour."""
    ids = phone_ids(phrase.phones)
    for place, said in enumerate(phrase.words):
        for spike in said.spikes:
            after, phone = int(phrase.peak.searchsorted(spikes.start[spike])), int(spikes.phones[spike].argmax())
            taken = after < len(phrase.peak) and phrase.peak[after] < spikes.end[spike]
            if not taken and phone not in ids[max(after - 1, 0) : after + 1]:
                chance, before = (
                    spikes.presence[spike] * spikes.phones[spike, phone],
                    np.sum(phrase.word[:after] == place),
                )
                yield Added(float(np.log(chance / (1 - chance))), place, int(before), phone, int(spikes.peak[spike]))


def _misplaced(phrase: Phrase, stressed: Floats, tokens: Sequence[Token]) -> Floats:
    odds = np.full(len(phrase.words), -NEVER)
    for place, said in enumerate(phrase.words):
        readings, start = tokens[said.index].readings, int(phrase.word.searchsorted(place))
        phones, right = readings[said.reading], allowances(readings, said.reading).stresses
        wrong = [start + n for n, phone in enumerate(phones) if is_vowel(phone) and n not in right]
        # Numbers and acronyms have several main stresses, so no one syllable is to stand out.
        if wrong and sum(phone.endswith("1") for phone in phones) == 1:
            odds[place] = stressed[wrong].max() - stressed[[start + n for n in right]].max()
    return odds
