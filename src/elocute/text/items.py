"""Find the items in a text that a reader says: words, numbers, abbreviations and symbols."""

import re
import unicodedata
from collections.abc import Container, Iterator
from typing import NamedTuple

from elocute.text.abbreviations import SYMBOLS
from elocute.text.characters import VULGAR_FRACTIONS, fold, headword, origins
from elocute.text.numbers import CURRENCIES

CURRENCY = f"[{''.join(CURRENCIES)}]"
_SYMBOL = f"[{''.join(symbol for symbol in SYMBOLS if symbol not in '<>#')}]"
_RUN = rf"(?:[^\W_]|{_SYMBOL})++"
_ITEM = re.compile(
    rf"""
    (?:[a-z]\.){{2,}}+(?![a-z])(?:'s\b)?                       # U.S.A.
    | (?:ph\.d(?:\.?s)?|[a-z](?:\.[a-z])++|w/o|n/a|km/h|m/s)\b | w/ | [cf]\#
    | {CURRENCY}[\d,.]++[ ](?:thousand|[mb]illion|trillion)\b  # The currency is said after the scale.
    | (?:https?://|www\.)[\w./-]*\w
    | (?<=\d[ ])[-<>](?=[ ]\d)
    | '(?:em|cause)\b
    | (?:(?<![\w.])(?:[-.]|-\.)(?={CURRENCY}?\d) | \#(?=\w))? {_RUN}
      (?: (?: ['-] | (?<=\d)[.:/–](?=\d) | (?<=\d),(?=\d\d\d(?!\d)|\d\d,\d\d\d) | (?<=\dkm)/ | (?<=\dm)/
            | (?<=\d[ap])\.(?=m\b) | \.(?=(?:com|org|net|edu|gov|io|co|uk)\b) | [._](?=[\w.]{{1,64}}@) ) {_RUN} )*+
      (?: (?<=[a-z]{{2}}in)'(?!\w) )?
    """,
    re.VERBOSE | re.IGNORECASE,
)
_WORDLESS = re.compile(rf"[^\w{VULGAR_FRACTIONS}]{{2,}}")
_PHRASE_END = re.compile(r"[.,;:!?—]")
_PUNCTUATION = "\"'()[]{}<>,;:!?*_—–-"


class Item(NamedTuple):
    span: tuple[int, int]
    typed: str
    # As typed, but without accents and typographic characters.
    plain: str
    # The spaces and punctuation up to the next item.
    gap: str
    # An apostrophe comes just before it, which opens a quotation or stands for a dropped sound.
    after_apostrophe: bool = False

    @property
    def ends_phrase(self) -> bool:
        return not self.plain or _PHRASE_END.search(self.gap) is not None


NOTHING = Item((0, 0), "", "", "")


def find_items(text: str, listed: Container[str] = ()) -> list[Item]:
    """The items in order. Whatever is in `listed` is one item, however it is spelt."""
    plain, origin = fold(text), origins(text)
    places = list(_places(plain, listed))
    items = []
    taken = 0
    for (start, end), (following, _) in zip(places, [*places[1:], (len(plain), 0)], strict=False):
        first, last = max(origin[start], taken), origin[end - 1] + 1
        while last < len(text) and unicodedata.category(text[last]) == "Mn":
            last += 1
        if first < last:
            marked = plain.endswith("'", 0, start)
            items.append(Item((first, last), text[first:last], plain[start:end], plain[end:following], marked))
            taken = last
    return items


def unspaced(item: Item) -> list[Item]:
    """An item as one for each of its typed words. In "$5 million", the second word takes the currency."""
    if " " not in item.plain or len(typed := item.typed.split()) != 2:
        return [item]
    (start, end), (price, scale) = item.span, item.plain.split()
    return [
        Item((start, start + len(typed[0])), typed[0], price[1:], " "),
        Item((end - len(typed[1]), end), typed[1], f"{scale}-{CURRENCIES[price[0]][1]}", item.gap),
    ]


def trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    """A span without the punctuation around it, or all of it if it is only punctuation."""
    inside = [place for place in range(start, end) if unicodedata.category(text[place])[0] != "P"]
    return (inside[0], inside[-1] + 1) if inside else (start, end)


def _places(plain: str, listed: Container[str]) -> Iterator[tuple[int, int]]:
    done = 0
    for chunk in re.finditer(r"\S+", plain) if listed else ():
        start = chunk.end() - len(chunk[0].lstrip(_PUNCTUATION))
        rest = plain[start : chunk.end()]
        core = len(rest.rstrip(_PUNCTUATION + "."))
        # An entry may end in a mark of its own: "Yahoo!", "U.S.".
        for candidate in (rest[: core + 1], rest[:core]):
            if not candidate.isalnum() and headword(candidate) in listed:
                yield from _matches(plain, done, start)
                yield start, (done := start + len(candidate))
                break
    yield from _matches(plain, done, len(plain))


def _matches(plain: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    for match in _ITEM.finditer(plain, start, end):
        # "=====" is a rule across the page, and the mark after "'begin" closes a quotation.
        if not _WORDLESS.fullmatch(match[0]):
            closes_quote = match[0].endswith("'") and plain[max(match.start() - 1, 0)] == "'"
            yield match.start(), match.end() - closes_quote
