"""The readings that a word has only among other words: weak forms, the linking R, and "have to"."""

import re
from collections.abc import Iterator, Sequence

from elocute.text import standard
from elocute.text.accents import Accent
from elocute.text.items import Item
from elocute.text.phones import Reading
from elocute.text.wording import Context

# Other function words keep their full vowel at the end of a phrase: "Yes, I can."
_WEAK_AT_THE_END = {"he", "her", "him", "them", "us", "you"}
_BEFORE_TO = {
    "have": ["HH AE1 F"],
    "has": ["HH AE1 S"],
    "used": ["Y UW1 S T", "Y UW1 S"],
    "use": ["Y UW1 S"],
    "supposed": ["S AH0 P OW1 S T", "S AH0 P OW1 S"],
}
# Generous, since a linking R that is allowed in vain does less harm than one that is refused.
_VOWEL_FIRST = re.compile(r"(?i:[aeiou8]|1[18]|h(?:our|on|eir|(?:e|is|im|er|as|ave|ad)$))|[FHLMNRSX](?![a-z])")


def in_phrase(item: Item, readings: Sequence[Reading], context: Context, accent: Accent) -> Iterator[Reading]:
    """The readings that an item has alone, and those that its neighbours allow."""
    word = item.plain.lower()
    following = "" if item.ends_phrase else context.after.plain
    found = [*readings, *_weak(word, context.before.ends_phrase, not following, accent)]
    if following.lower() == "to":
        found += (tuple(phones.split()) for phones in _BEFORE_TO.get(word, ()))
    if accent == "gb" and _VOWEL_FIRST.match(following):
        return with_linking_r("four" if re.search("(?<!1)4$", word) else word, found)
    return iter(found)


def weak_forms(word: str, accent: Accent) -> list[Reading]:
    found = []
    for reading, *_ in standard.bundled(word, ["weak_forms"]):
        without_r = (*reading[:-1], "AH0") if reading[-1] == "ER0" else reading
        found += {"us": [reading], "gb": [without_r], "any": [reading, without_r]}[accent]
    return found


def with_linking_r(word: str, readings: Sequence[Reading]) -> Iterator[Reading]:
    """Before a vowel, a British speaker may say the R that ends a word: "far away"."""
    yield from readings
    if word.lower().endswith(("r", "re")):
        for reading in readings:
            if reading[-1] == "AH0":
                yield (*reading, "R")
                # "here is" and "water is" are then much as an American says them.
                yield (*reading[:-1], "R" if re.fullmatch("[IEU]H[12]", "".join(reading[-2:-1])) else "ER0")
            elif reading[-1].startswith(("AA", "AO", "ER")):
                yield (*reading, "R")


def _weak(word: str, starts: bool, ends: bool, accent: Accent) -> list[Reading]:
    if ends and (starts or word not in _WEAK_AT_THE_END):
        return []
    # H is dropped only inside a phrase.
    return [reading for reading in weak_forms(word, accent) if not (starts and word[0] == "h" and reading[0] != "HH")]
