"""From the network's outputs for a phrase to the marks that users see."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from elocute.acoustics.framing import Ints
from elocute.audio import Floats

# The highest score that a phone can keep, at these logits of the error head. Just past the threshold it only just
# fails, since the experts forgive many such phones; where the head is certain it scores as a wrong phone does.
_LOGITS, _CEILINGS = (-2.4, -2.2, 1.0, 5.0), (100.0, 49.0, 45.0, 15.0)
# A wrong phone upsets its neighbours' alignment, so their logits lose this share of the way up to its own.
_EXPLAINED = 0.4
_COMPOUND = 0.3  # a word loses the mean of its phones' losses, and this much more for a second and a third wrong one


@dataclass(frozen=True)
class Marks:
    phones: Floats
    words: Floats  # accuracy, stress, total
    utterance: Floats  # accuracy, completeness, fluency, prosody, total


def mark(outputs: Mapping[str, Floats], word: Ints) -> Marks:
    """HIA scores as the experts did, leniently. Where the error head is sure, the phone and all above it drop."""
    phones, words, utterance = (
        (50 * outputs[f"{level}_scores"].astype(np.float64)).clip(0, 100) for level in ("phone", "word", "utterance")
    )
    firsts = np.flatnonzero(np.diff(word, prepend=-1))
    words = words[firsts]
    if "wrong" in outputs:
        wrong = outputs["wrong"]
        padded = np.pad(wrong, 1, constant_values=-np.inf)
        beside = np.maximum(padded[2:], padded[:-2])
        wrong = wrong - _EXPLAINED * (beside - wrong).clip(0)
        lost = (phones - np.interp(wrong, _LOGITS, _CEILINGS)).clip(0)
        phones -= lost
        failed = np.bincount(word, wrong > _LOGITS[1])
        weight = 1 + _COMPOUND * (failed - 1).clip(0, 2)
        drop = np.minimum(weight * np.bincount(word, lost) / np.bincount(word), words[:, 0] * 0.9)
        utterance[[0, 4]] *= 1 - drop.sum() / max(words[:, 0].sum(), 1)
        words[:, [0, 2]] -= drop[:, None] * [1, 0.8]  # the experts' word total is four fifths accuracy
    return Marks(phones, words.clip(0), utterance)
