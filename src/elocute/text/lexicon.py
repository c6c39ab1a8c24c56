"""Words to pronunciations: the user's entries, then the dictionary, then word formation, then a guess."""

import re
import reprlib
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from elocute.errors import InputError
from elocute.text import dictionary, morphology
from elocute.text.accents import variants
from elocute.text.characters import fold, headword
from elocute.text.letter_to_sound import guess
from elocute.text.lexicon_file import Entries, Pronunciations, read_file, read_mapping
from elocute.text.numbers import split_number_words
from elocute.text.phones import VOWELS, Reading, base, is_vowel, with_primary_stress

MOST_READINGS = 12
_WORDS_REMEMBERED = 16_384


class Pronunciation(NamedTuple):
    readings: tuple[Reading, ...]
    # The first reading in a British accent, so that a phrase can be put together in one accent.
    british: Reading
    predicted: bool


def first_distinct(readings: Iterable[Reading]) -> tuple[Reading, ...]:
    """As many different readings as a token may have."""
    kept: dict[Reading, None] = {}
    for reading in readings:
        kept[reading] = None
        if len(kept) == MOST_READINGS:
            break
    return tuple(kept)


@cache
def _bundled(name: str) -> Entries:
    return read_file(Path(__file__).parent / "data" / f"{name}.csv")


def weak_forms(word: str) -> Sequence[Reading]:
    return _bundled("weak_forms").get(word, ())


def _standard(word: str) -> Sequence[Reading]:
    """The dictionary's readings, as corrected and added to by the bundled list."""
    corrected = _bundled("words")
    if word in corrected:
        return corrected[word]
    readings = dictionary.look_up(word)
    if readings and word not in ("a", "the"):
        readings = tuple(map(with_primary_stress, readings))
        inherited = morphology.inflections(word, lambda stem: corrected.get(stem, ()))
        # The same sounds show that the word really is that stem's inflection.
        if {tuple(map(base, r)) for r in inherited} & {tuple(map(base, r)) for r in readings}:
            return [*inherited, *readings]
    return readings


class Lexicon:
    """Pronunciations for any English word. Safe to share between threads.

    `user` is a lexicon file or a mapping such as {"Nguyen": "W IH1 N"}. Its entries replace all other readings.
    """

    def __init__(self, user: str | PathLike[str] | Mapping[str, Pronunciations] | None = None) -> None:
        if isinstance(user, str | PathLike):
            entries = read_file(user)
        elif isinstance(user, Mapping | None):
            entries = read_mapping(user or {})
        else:
            raise InputError(f"a lexicon is a file or a mapping from words to phones, not {reprlib.repr(user)}")
        # An entry also answers to its spelling without accents, unless that has an entry of its own.
        self.user: Mapping[str, Sequence[Reading]] = {fold(word): found for word, found in entries.items()} | entries
        self._remembered = lru_cache(maxsize=_WORDS_REMEMBERED)(self._pronounce)

    def __reduce__(self) -> tuple[type[Lexicon], tuple[object]]:
        return Lexicon, (self.user,)

    def is_listed(self, word: str) -> bool:
        """Whether a lower-case word has an entry."""
        return bool(self._listed(word))

    def is_known(self, word: str) -> bool:
        """Whether a lower-case word has an entry, or is a plain inflection or respelling of one that has."""
        found = self._listed
        return bool(found(word) or morphology.regular_forms(word, found) or morphology.inflections(word, found))

    def override(self, typed: str) -> Pronunciation | None:
        """The entry for an item exactly as typed, where that comes before any rule: the user's, or "résumé"."""
        word = headword(typed)
        for key in (word, fold(word)):
            if key in self.user:
                return self._remembered(key)
        return self._remembered(word) if not word.isascii() and word in _bundled("words") else None

    def pronounce(self, word: str) -> Pronunciation:
        """For a lower-case word, or a capital letter to be said by name. Either may end in 's."""
        return self._remembered(word)

    def _listed(self, word: str) -> Sequence[Reading]:
        return [_stressed(word, reading) for reading in self.user.get(word, ())] or _standard(word)

    def _pronounce(self, word: str) -> Pronunciation:
        if word in self.user:
            readings = first_distinct(self._listed(word))
            return Pronunciation(readings, readings[0], False)
        found, predicted = self._find(word)
        others = [variants(fold(word).lower(), reading) for reading in found]
        british = [next(other) for other in others]
        return Pronunciation(first_distinct(chain(found, british, *others)), british[0], predicted)

    def _find(self, word: str) -> tuple[Sequence[Reading], bool]:
        """The readings before accent rules, and whether they are predicted."""
        if word[0].isupper():
            return morphology.with_clitic(word, _letter) or _letter(word), False
        own = morphology.with_clitic(word, lambda stem: self._listed(stem) if stem in self.user else ())
        if found := own or self._listed(word):
            return found, False
        # A final apostrophe after a listed word closes a quotation: 'over the mountain'.
        if found := morphology.regular_forms(word, self._listed) or self._listed(word.rstrip("'")):
            return found, False
        if found := morphology.with_clitic(word, lambda stem: self._find(stem)[0]):
            return found, True
        if numbers := split_number_words(word):
            return [tuple(chain(*(self._listed(number)[0] for number in numbers)))], True
        if found := morphology.inflections(word, self._listed):
            return found, True
        # Parts can match by chance, so the network's best guess is right more often than a compound is.
        guessed, built = guess(word), morphology.compounds(word, self._listed)
        found = [*guessed[:1], *built] if built else guessed
        return found or [tuple(chain(*(_letter(letter)[0] for letter in word if letter != "'")))], True


def _letter(letter: str) -> Sequence[Reading]:
    return [("EY1",)] if letter.lower() == "a" else _standard(letter.lower())


def _stressed(word: str, reading: Reading) -> Reading:
    """A user's reading with a digit on every vowel. If it has none, it takes the word's usual stress."""
    if not VOWELS.intersection(reading):
        return reading
    vowels = [phone for phone in reading if is_vowel(phone)]
    if VOWELS.issuperset(vowels) and re.fullmatch("[a-z']{1,40}", word):
        for usual in _standard(word) or guess(word):
            if len(digits := [phone[-1] for phone in usual if is_vowel(phone)]) == len(vowels):
                return tuple(phone + digits.pop(0) if phone in VOWELS else phone for phone in reading)
    return with_primary_stress(reading)
