"""How likely a word is, and what it could be mistaken for, from the word counts that symspellpy supplies."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

from elocute.text.dictionary import query
from elocute.text.phones import PHONES, base, from_ipa

type Sounds = tuple[str, ...]  # phones without stress

UNKNOWN = -8.0  # the log probability of a word that has no count: about that of the rarest that has
# Only the commonest pairs are listed, so this share of a word's probability is its frequency alone.
_ALONE = 0.3


class _Counts(NamedTuple):
    frequency: dict[str, float]
    pairs: dict[str, int]
    followed: Counter[str]  # the count of all the pairs that a word starts


@cache
def _counts() -> _Counts:
    def read(name: str) -> dict[str, int]:
        rows = (line.rpartition(" ") for line in files("symspellpy").joinpath(name).read_text("utf-8").splitlines())
        return {words: int(count) for words, _, count in rows}

    words, pairs = read("frequency_dictionary_en_82_765.txt"), read("frequency_bigramdictionary_en_243_342.txt")
    total, followed = sum(words.values()), Counter[str]()
    for pair, count in pairs.items():
        followed[pair.partition(" ")[0]] += count
    return _Counts({word: count / total for word, count in words.items()}, pairs, followed)


def log_probability(word: str, before: str = "") -> float:
    """To base 10, after another word. With none, it is the word's frequency."""
    frequency, pairs, followed = _counts()
    chance = frequency.get(word, 0.0)
    if total := followed[before]:
        chance = _ALONE * chance + (1 - _ALONE) * pairs.get(f"{before} {word}", 0) / total
    return max(math.log10(chance), UNKNOWN) if chance else UNKNOWN


@cache
def _spellings() -> dict[Sounds, list[str]]:
    spellings, counted, phone = defaultdict(list), _counts().frequency, cache(lambda symbol: base(from_ipa(symbol)))
    for word, symbols in query("SELECT word, phonemes FROM word_phonemes"):
        if word in counted:
            spellings[tuple(map(phone, symbols.split()))].append(word)
    return {sounds: list(dict.fromkeys(words)) for sounds, words in spellings.items()}


def homophones(word: str, sounds: Sounds) -> list[str]:
    return [other for other in _spellings().get(sounds, ()) if other != word]


@lru_cache(maxsize=65_536)
def neighbours(word: str, sounds: Sounds) -> tuple[str, ...]:
    """Words that differ by one phone, the most frequent first."""
    spellings = _spellings()
    found = {other for edited in _edits(sounds) for other in spellings.get(edited, ())}
    found -= {word, *homophones(word, sounds)}
    return tuple(sorted(found, key=lambda other: (-log_probability(other), other)))


def _edits(sounds: Sounds) -> Iterator[Sounds]:
    for place in range(len(sounds) + 1):
        head, tail = sounds[:place], sounds[place:]
        yield head + tail[1:]
        for phone in PHONES:
            yield (*head, phone, *tail)
            yield (*head, phone, *tail[1:])
