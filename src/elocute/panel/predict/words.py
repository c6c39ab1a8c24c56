"""Phonetic and word-frequency features of each word in a sentence."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from elocute.irt.arrays import Array
from elocute.panel.predict.language import UNKNOWN, Sounds, homophones, log_probability, neighbours
from elocute.text import Lexicon
from elocute.text.phones import VOWELS, base

_LEXICON = Lexicon()
_MOST_RIVALS = 20  # rarer neighbours add next to nothing, and short words have hundreds
_CLASSES = {
    "stops": {"P", "T", "K", "B", "D", "G"},
    "weak fricatives": {"F", "V", "TH", "DH", "HH"},
    "sibilants": {"S", "Z", "SH", "ZH", "CH", "JH"},
    "nasals": {"M", "N", "NG"},
    "liquids and glides": {"L", "R", "W", "Y", "ER"},
}


def feature_names() -> list[str]:
    return list(_features(["a"], 0))


@lru_cache(maxsize=8192)
def word_features(normalised: str) -> Array:
    """A row for each word."""
    words = normalised.split()
    return np.array([list(_features(words, place).values()) for place in range(len(words))], dtype=float)


def _features(words: Sequence[str], place: int) -> dict[str, float]:
    earlier, before, word, after = (words[at] if 0 <= at < len(words) else "" for at in range(place - 2, place + 2))
    sounds, previous, upcoming = _sounds(word), _sounds(before), _sounds(after)

    def fit(candidate: str) -> float:
        return log_probability(candidate, before) + (log_probability(after, candidate) if after else 0)

    def rivalry(rivals: Sequence[str]) -> float:
        """Grows with the odds that the language model would rather have one of these here."""
        return math.log10(1 + sum(10 ** (fit(rival) - own) for rival in rivals))

    own, near = fit(word), neighbours(word, sounds)
    return {
        "rarity": -log_probability(word),
        "unknown word": log_probability(word) == UNKNOWN,
        "surprise": -log_probability(word, before),
        "surprise of the next word": -log_probability(after, word) if after else 0,
        "surprise of the previous word": -log_probability(before, earlier) if before else 0,
        "likelier homophones": rivalry(homophones(word, sounds)),
        "likelier neighbours": rivalry(near[:_MOST_RIVALS]),
        "neighbours": math.log1p(len(near)),
        "phones": math.log1p(len(sounds)),
        "syllables": sum(phone in VOWELS for phone in sounds),
        **{name: sum(phone in members for phone in sounds) / max(len(sounds), 1) for name, members in _CLASSES.items()},
        "starts with a vowel": bool(VOWELS.intersection(sounds[:1])),
        "ends in a cluster": len(sounds) > 1 and VOWELS.isdisjoint(sounds[-2:]),
        "shares a sound with the next or last word": sounds[:1] == previous[-1:] or sounds[-1:] == upcoming[:1],
        "first word": not before,
        "last word": not after,
    }


@lru_cache(maxsize=65_536)
def _sounds(word: str) -> Sounds:
    letters = re.sub("[^a-z']", "", word).strip("'")
    return tuple(map(base, _LEXICON.pronounce(letters).readings[0])) if letters else ()
