"""Reduce typed characters to a plain form, keeping track of where each came from."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

_SAME_AS = {
    "'": "’‘‛ʼʻʹ′´`＇", '"': "“”„‟«»″", "-": "‐‑−", "–": "‒", "—": "―", " ": "\u200b", "°": "º˚", "/": "⁄∕",
    "#": "№", "µ": "μ", "ss": "ßẞ", "ae": "æ", "Ae": "Æ", "oe": "œ", "Oe": "Œ", "o": "ø", "O": "Ø", "l": "ł",
    "L": "Ł", "d": "đ", "D": "ĐÐ", "th": "þð", "Th": "Þ", "i": "ı", "h": "ħ", "H": "Ħ", "e": "ə", "": "\ufe0f",
    " 10 ": "🔟",
}  # fmt: skip
_PLAIN = {typed: plain for plain, group in _SAME_AS.items() for typed in group}
VULGAR_FRACTIONS = "¼½¾⅐⅑⅒⅓⅔⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"
# These mean more than the characters that they decompose into.
_KEPT = VULGAR_FRACTIONS + "²³µ"


@lru_cache(maxsize=1024)
def _plain(character: str) -> str:
    if character in _PLAIN or character in _KEPT:
        return _PLAIN.get(character, character)
    category = unicodedata.category(character)
    if category in ("Mn", "Me", "Cf"):
        return ""
    if category == "Nd":
        return str(unicodedata.decimal(character))
    name = unicodedata.name(character, "")
    if category == "No" and "SUPERSCRIPT" not in name and unicodedata.numeric(character).is_integer():
        # A subscript is part of its word, as in "H₂O". A circled or bracketed number stands alone.
        number = str(int(unicodedata.numeric(character)))
        return number if "SUBSCRIPT" in name else f" {number} "
    if category == "So" and (letter := re.fullmatch("NEGATIVE .* LATIN .* LETTER (.)", name)):
        return letter[1]
    parts = unicodedata.normalize("NFKD", character)
    if category[0] == "L" or category == "Nl":
        return "".join(_PLAIN.get(part, part) for part in parts if part.isalpha())
    # Footnote marks and the trade mark sign decompose into digits and letters that nobody reads out.
    return " " if category == "No" or character in "™℠" else parts


def fold(text: str) -> str:
    """The text without accents, ligatures, invisible characters or typographic quotes. Other scripts remain."""
    return text if text.isascii() else "".join(map(_plain, text))


def origins(text: str) -> Sequence[int]:
    """For each character of fold(text), its offset in the text."""
    if text.isascii():
        return range(len(text))
    return [offset for offset, character in enumerate(text) for _ in _plain(character)]


def headword(word: str) -> str:
    """The form under which a lexicon lists a word: lower case with straight apostrophes, and its accents kept."""
    if word.isascii():
        return word.lower()
    return "".join(c if _plain(c).isalpha() else _plain(c) for c in unicodedata.normalize("NFC", word.lower()))
