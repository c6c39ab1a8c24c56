"""Words to pronunciations: the user's entries, then the dictionary, then word formation, then a guess."""

import re
import reprlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from itertools import chain, islice, zip_longest
from os import PathLike
from typing import NamedTuple

from elocute.errors import InputError
from elocute.text import accents, morphology, standard
from elocute.text.accents import Accent
from elocute.text.characters import fold, headword
from elocute.text.letter_to_sound import guess
from elocute.text.lexicon_file import Pronunciations, read_file, read_mapping
from elocute.text.numbers import split_number_words
from elocute.text.phones import VOWELS, Reading, is_vowel, with_primary_stress
from elocute.text.phonics import sounded_out
from elocute.text.standard import ANY_ROLE, Roles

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


def in_turn(sources: Iterable[Iterable[Reading]]) -> Iterator[Reading]:
    """The first reading of each source, then the second of each, and so on."""
    return filter(None, chain.from_iterable(zip_longest(*sources)))


def in_accent(
    word: str, in_america: Sequence[Reading], in_britain: Sequence[Reading], accent: Accent, predicted: bool
) -> Pronunciation:
    """Apply an accent's rules to the readings that are listed for each country."""
    american = in_turn(accents.american(word, reading) for reading in in_america)
    british = in_turn(accents.british(word, reading) for reading in in_britain)
    if accent != "any":
        readings = first_distinct(british if accent == "gb" else american)
        return Pronunciation(readings, readings[0], predicted)
    usual = list(islice(british, len(in_britain)))
    between = (other for reading in (*in_america, *in_britain) for other in accents.mixed(word, reading))
    others = in_turn([islice(american, len(in_america), None), british])
    return Pronunciation(first_distinct(chain(in_america, usual, others, between)), usual[0], predicted)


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

    def override(self, typed: str, accent: Accent = "any") -> Pronunciation | None:
        """The entry for an item exactly as typed, where that comes before any rule: the user's, or "résumé"."""
        word = headword(typed)
        for key in (word, fold(word)):
            if key in self.user:
                return self.pronounce(key)
        return self.pronounce(word, accent) if not word.isascii() and standard.is_bundled(word) else None

    def pronounce(self, word: str, accent: Accent = "any", roles: Roles = ANY_ROLE) -> Pronunciation:
        """For a lower-case word, or a capital letter to be said by name. Either may end in 's.

        `roles` are the parts of speech that the word may be, where its sentence rules some out.
        """
        return self._remembered(word, accent, roles)

    def _listed(self, word: str, accent: Accent = "any", roles: Roles = ANY_ROLE) -> Sequence[Reading]:
        own = [_stressed(word, reading) for reading in self.user.get(word, ())]
        return own or standard.readings(word, accent, roles)

    def _pronounce(self, word: str, accent: Accent, roles: Roles) -> Pronunciation:
        if word in self.user:
            readings = first_distinct(self._listed(word))
            return Pronunciation(readings, readings[0], False)
        found, predicted = self._find(word, "us", roles)
        return in_accent(fold(word).lower(), found, self._find(word, "gb", roles)[0], accent, predicted)

    def _find(self, word: str, accent: Accent, roles: Roles = ANY_ROLE) -> tuple[Sequence[Reading], bool]:
        """The readings before accent rules, and whether they are predicted."""
        listed, letter = partial(self._listed, accent=accent), partial(_letter, accent=accent)
        if word[0].isupper():
            return morphology.with_clitic(word, letter) or letter(word), False
        own = morphology.with_clitic(word, lambda stem: listed(stem) if stem in self.user else ())
        if found := own or listed(word, roles=roles):
            return found, False
        if word.startswith("'") and (found := listed(f"h{word[1:]}")):
            return [reading[reading[0] == "HH" :] for reading in found], False
        if word.endswith("in'") and (found := listed(f"{word[:-1]}g")):
            return [(*reading[:-1], "N") for reading in found], False
        # A final apostrophe after a listed word closes a quotation: 'over the mountain'.
        if found := morphology.regular_forms(word, listed) or listed(word.rstrip("'")):
            return found, False
        if found := morphology.with_clitic(word, lambda stem: self._find(stem, accent)[0]):
            return found, True
        if numbers := split_number_words(word):
            return [tuple(chain(*(listed(number)[0] for number in numbers)))], True
        if found := morphology.inflections(word, listed):
            return found, True
        # Parts can match by chance, so the network's best guess is right more often than a compound is.
        guessed, built = guess(word), morphology.compounds(word, listed)
        found = [*guessed[:1], *built] if built else [*guessed[:1], *sounded_out(word), *guessed[1:]]
        return found or [tuple(chain(*(letter(name)[0] for name in word if name != "'")))], True


def _letter(letter: str, accent: Accent) -> Sequence[Reading]:
    return [("EY1",)] if letter.lower() == "a" else standard.readings(letter.lower(), accent)


def _stressed(word: str, reading: Reading) -> Reading:
    """A user's reading with a digit on every vowel. If it has none, it takes the word's usual stress."""
    if not VOWELS.intersection(reading):
        return reading
    vowels = [phone for phone in reading if is_vowel(phone)]
    if VOWELS.issuperset(vowels) and re.fullmatch("[a-z']{1,40}", word):
        for usual in standard.readings(word) or guess(word):
            if len(digits := [phone[-1] for phone in usual if is_vowel(phone)]) == len(vowels):
                return tuple(phone + digits.pop(0) if phone in VOWELS else phone for phone in reading)
    return with_primary_stress(reading)
