"""What may differ from the reading that was matched, because another right reading of the word has it."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple

from elocute.acoustics.gop import DELETED
from elocute.text.phones import PHONE_IDS, Reading, base, is_vowel

_MOST_CHANGES = 2  # readings further apart, such as two ways to say a number, excuse nothing in each other


class Allowances(NamedTuple):
    swaps: frozenset[tuple[int, int]]  # a phone's place, and another phone or DELETED
    additions: frozenset[tuple[int, int]]  # the place that a phone may be added before, and that phone
    stresses: frozenset[int]  # places of the vowels that may carry the main stress


@lru_cache(maxsize=8192)
def allowances(readings: tuple[Reading, ...], matched: int) -> Allowances:
    own, swaps, additions = _ids(readings[matched]), set(), set()
    vowels = [place for place, phone in enumerate(readings[matched]) if is_vowel(phone)]
    stresses = set()
    for reading in readings:
        digits = [phone[-1] for phone in reading if is_vowel(phone)]
        if len(digits) == len(vowels):
            stresses |= {place for place, digit in zip(vowels, digits, strict=True) if digit == "1"}
        if (other := _ids(reading)) == own:
            continue
        changes = [change[1:] for change in SequenceMatcher(None, own, other).get_opcodes() if change[0] != "equal"]
        if sum(max(b - a, d - c) for a, b, c, d in changes) <= _MOST_CHANGES:
            for a, b, c, d in changes:
                swaps |= {(place, phone) for place in range(a, b) for phone in other[c:d] + [DELETED] * (b - a > d - c)}
                additions |= {(place, phone) for place in (a, b) for phone in other[c:d] if d - c > b - a}
    return Allowances(frozenset(swaps), frozenset(additions), frozenset(stresses))


def _ids(phones: Sequence[str]) -> list[int]:
    return [PHONE_IDS[base(phone)] for phone in phones]
