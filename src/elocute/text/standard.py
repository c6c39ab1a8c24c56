"""The standard readings of listed words: the dictionary's, as corrected and labelled by the bundled lists.

A row of a list is a word and its readings. A reading may start with labels, as in "noun gb: R EH1 K AO2 D": the accent
that it belongs to, and the parts of speech that have it. One without them is for all.
"""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from elocute.text import dictionary, morphology
from elocute.text.accents import Accent
from elocute.text.phones import Reading, base, with_primary_stress

# Of "noun", "adj" (adverbs too), "verb" and "past" (participles too).
type Roles = frozenset[str]
ANY_ROLE: Roles = frozenset({"noun", "adj", "verb", "past"})

DATA = Path(__file__).parent / "data"
_WEAK_VOWELS = {"AH0", "IH0", "IY0", "UH0", "UW0"}


class Entry(NamedTuple):
    reading: Reading
    accent: Accent = "any"
    roles: Roles = ANY_ROLE


@cache
def _rows(*names: str) -> dict[str, str]:
    lines = (line for name in names for line in (DATA / f"{name}.csv").read_text("utf-8").splitlines())
    return dict(line.split(", ", 1) for line in lines if line and not line.startswith("#"))


def bundled(word: str, lists: Sequence[str] = ("words", "parts_of_speech")) -> Iterator[Entry]:
    for cell in filter(None, _rows(*lists).get(word, "").split(", ")):
        written, _, phones = cell.rpartition(":")
        labels = frozenset(written.split())
        accent: Accent = "us" if "us" in labels else "gb" if "gb" in labels else "any"
        yield Entry(tuple(phones.split()), accent, labels & ANY_ROLE or ANY_ROLE)


def is_bundled(word: str) -> bool:
    return any(bundled(word))


def readings(word: str, accent: Accent = "any", roles: Roles = ANY_ROLE) -> list[Reading]:
    """For a lower-case word, before accent rules; none if it is not listed. Roles that it lacks rule nothing out."""
    found = [entry for entry in entries(word) if "any" in (accent, entry.accent) or entry.accent == accent]
    return [entry.reading for entry in [entry for entry in found if entry.roles & roles] or found]


def has_roles(word: str) -> bool:
    """Whether the word's sound depends on its part of speech."""
    return any(entry.roles != ANY_ROLE for entry in entries(word))


@lru_cache(maxsize=8192)
def entries(word: str) -> tuple[Entry, ...]:
    if own := tuple(bundled(word)):
        return own
    found = dictionary.look_up(word)
    if word not in ("a", "the"):
        found = tuple(map(with_primary_stress, found))
    return (_inherited(word, found) if found else ()) or tuple(map(Entry, found))


def _inherited(word: str, found: Sequence[Reading]) -> tuple[Entry, ...]:
    """The entries of a listed word whose stem has been corrected."""
    outlines = set(map(_outline, found))
    for way in morphology.derivations(word):
        built = [entry._replace(reading=way.said(entry.reading)) for entry in bundled(way.stem)]
        # The same sounds show that the word really is that stem's, and from which of its parts of speech.
        if alike := [entry for entry in built if _outline(entry.reading) in outlines]:
            if way.suffix in ("", "s", "es"):
                return tuple(entry for entry in built if not way.suffix or entry.roles & {"noun", "verb"})
            verbal = way.suffix in ("ed", "ing") and any("verb" in entry.roles for entry in alike)
            roles = {"verb"} if verbal else {"noun"} if way.suffix == "'s" else alike[0].roles
            return tuple(entry._replace(roles=ANY_ROLE) for entry in built if entry.roles & roles)
    return ()


def _outline(reading: Reading) -> str:
    """A reading without its weak vowels and stress, in which the dictionary is not consistent."""
    return " ".join(base(phone) for phone in reading if phone not in _WEAK_VOWELS).replace("ER", "R")
