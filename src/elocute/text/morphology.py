"""Build the readings of an unlisted word from listed words: endings, prefixes, compounds and British spellings."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, product
from typing import NamedTuple

from elocute.text.phones import Reading, is_vowel

type LookUp = Callable[[str], Sequence[Reading]]

_SIBILANTS = {"S", "Z", "SH", "ZH", "CH", "JH"}
_VOICELESS = {"P", "T", "K", "F", "TH", "S", "SH", "CH"}
# "Z" and "D" stand for the plural and past endings, whose sound depends on the stem's last phone.
_CLITICS = {"'s": "Z", "'d": "AH0 D", "'ll": "AH0 L", "'ve": "AH0 V", "'re": "ER0", "n't": "AH0 N T"}
_SUFFIXES = {
    "s": "Z", "es": "Z", "ed": "D", "ing": "IH0 NG", "in'": "IH0 N", "er": "ER0", "ers": "ER0 Z", "est": "AH0 S T",
    "ings": "IH0 NG Z", "ly": "L IY0", "ness": "N AH0 S", "less": "L AH0 S", "ful": "F AH0 L", "ish": "IH0 SH",
    "ment": "M AH0 N T", "able": "AH0 B AH0 L",
}  # fmt: skip
_PREFIXES = {
    "un": "AH0 N", "re": "R IY0", "pre": "P R IY0", "non": "N AA2 N", "mis": "M IH0 S", "dis": "D IH0 S",
    "anti": "AE2 N T IY0", "multi": "M AH2 L T IY0", "inter": "IH2 N T ER0", "over": "OW2 V ER0",
    "under": "AH2 N D ER0", "super": "S UW2 P ER0", "sub": "S AH2 B",
}  # fmt: skip
_AMERICAN_SPELLINGS = (
    (r"(?<=...[iy])s(?=e[dsr]?$|ers$|ing$|ation|able$)", "z"),
    (r"(?<=..[^aeiou])our", "or"),
    (r"(?<=..[tb])re(?=s?$)", "er"),
    (r"(?<=..[aeiou])ll(?=ed$|ing$|[eo]rs?$|ous)", "l"),
    (r"(?<=[fc]en)c(?=e)", "s"),
    (r"(?<=[a-z])[ao]e(?=[a-z]{3})", "e"),
)
# The dictionary lists so many short names that shorter parts match by chance.
_SHORTEST_STEM = 3
_SHORTEST_PART = 4


class Derivation(NamedTuple):
    """One way in which a word may be built from another."""

    stem: str
    suffix: str = ""
    sound: str = ""

    def said(self, stem: Reading) -> Reading:
        return add_ending(stem, self.sound) if self.sound else stem


def derivations(word: str) -> Iterator[Derivation]:
    """Every stem that the word may be a respelling, a possessive, a contraction or an inflection of."""
    return chain(_respellings(word), _clitics(word), _inflections(word))


def regular_forms(word: str, look_up: LookUp) -> list[Reading]:
    """Readings that are as sure as the dictionary's: a British spelling, a possessive or a contraction."""
    return _first(chain(_respellings(word), _clitics(word)), look_up)


def with_clitic(word: str, look_up: LookUp) -> list[Reading]:
    return _first(_clitics(word), look_up)


def inflections(word: str, look_up: LookUp) -> list[Reading]:
    return _first(_inflections(word), look_up)


def _first(ways: Iterable[Derivation], look_up: LookUp) -> list[Reading]:
    return next((list(map(way.said, found)) for way in ways if (found := look_up(way.stem))), [])


def _respellings(word: str) -> Iterator[Derivation]:
    for pattern, american in _AMERICAN_SPELLINGS:
        if (respelt := re.sub(pattern, american, word)) != word:
            yield Derivation(respelt)


def _clitics(word: str) -> Iterator[Derivation]:
    for clitic, sound in _CLITICS.items():
        if word.endswith(clitic) and (stem := word.removesuffix(clitic)):
            yield Derivation(stem, clitic, sound)


def _inflections(word: str) -> Iterator[Derivation]:
    for suffix, sound in _SUFFIXES.items():
        if word.endswith(suffix):
            for stem in _stems(word.removesuffix(suffix), suffix):
                if len(stem) >= _SHORTEST_STEM:
                    yield Derivation(stem, suffix, sound)


def compounds(word: str, look_up: LookUp) -> list[Reading]:
    for prefix, sound in _PREFIXES.items():
        stem = word.removeprefix(prefix)
        if stem != word and len(stem) >= _SHORTEST_PART and (found := look_up(stem) or inflections(stem, look_up)):
            return [(*sound.split(), *reading) for reading in found]
    for cut in sorted(range(_SHORTEST_PART, len(word) - _SHORTEST_PART + 1), key=lambda cut: abs(2 * cut - len(word))):
        if (heads := look_up(word[:cut])) and (tails := look_up(word[cut:])):
            return [(*head, *(phone.replace("1", "2") for phone in tail)) for head, tail in product(heads, tails)]
    return []


def add_ending(stem: Reading, sound: str) -> Reading:
    last = stem[-1]
    if sound == "Z":
        sound = "IH0 Z" if last in _SIBILANTS else "S" if last in _VOICELESS else "Z"
    elif sound == "D":
        sound = "IH0 D" if last in ("T", "D") else "T" if last in _VOICELESS else "D"
    elif is_vowel(last) and sound in _CLITICS.values():
        sound = sound.removeprefix("AH0 ")
    elif last == "L":
        sound = sound.removeprefix("L ")
    return (*stem, *sound.split())


def _stems(rest: str, suffix: str) -> Iterator[str]:
    """The words that may have been respelt as `rest` to take the suffix, the likeliest first."""
    if rest.endswith("i") and suffix != "s":
        yield rest[:-1] + "y"
    if suffix[0] not in "aei":
        if not (suffix == "s" and rest.endswith("s")):
            yield rest
    elif suffix == "es":
        if rest.endswith(("s", "x", "z", "ch", "sh", "o")):
            yield rest
    else:
        # "hoping" is from "hope", "hopping" from "hop" and "jumping" from "jump".
        yield from (
            (rest + "e", rest) if re.search("[^aeiou][aeiouy][^aeiouwxy]$|[cgsuv]$", rest) else (rest, rest + "e")
        )
        if rest[-2:-1] == rest[-1:]:
            yield rest[:-1]
