"""Everyday words that are fit to show to a child, and the sounds that make them.

benchmarks/text_common_words.py builds the list. A row is "hot,HH AA T,~HH AO T,": the word, its listed American
readings, and its other accepted ones. It is searched as one string, which loads far faster than a dict would.
"""

import re
from collections.abc import Sequence
from functools import cache, lru_cache

from elocute.text.phones import PHONE_IDS, base
from elocute.text.standard import DATA

LIST = DATA / "common_words.txt"


@cache
def _rows() -> str:
    return "\n" + LIST.read_text("ascii")


def common_word(phones: Sequence[str]) -> str | None:
    """The commonest everyday word that these ARPAbet phones make, whatever their stress.

    A word's listed reading comes before another's variant: HH AA T is "hot", though it is a British "heart" too.
    """
    bare = tuple(map(base, phones))
    return _search(" ".join(bare)) if bare and all(phone in PHONE_IDS for phone in bare) else None


@cache
def common_words() -> Sequence[str]:
    """The commonest first."""
    return tuple(re.findall(r"\n([^,]+),", _rows()))


def is_common(word: str) -> bool:
    return word in _known()


@cache
def _known() -> frozenset[str]:
    return frozenset(map(str.lower, common_words()))


@lru_cache(maxsize=4096)
def _search(sounds: str) -> str | None:
    rows = _rows()
    for mark in ("", "~"):
        if (found := rows.find(f",{mark}{sounds},")) >= 0:
            return rows[rows.rfind("\n", 0, found) + 1 : found].partition(",")[0]
    return None
