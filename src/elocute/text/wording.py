"""The words that a person says for a typed item, given its neighbours.

A wording is a string of words, in which a lone capital is a letter said by name: "F B I", "three dollars fifty".
"""

import re
import unicodedata
from collections.abc import Callable
from typing import NamedTuple

from elocute.text import abbreviations, numbers
from elocute.text.abbreviations import ALWAYS, SYMBOLS, UNITS
from elocute.text.characters import VULGAR_FRACTIONS, fold
from elocute.text.items import CURRENCY, NOTHING, Item
from elocute.text.numbers import phrases

MOST_WORDINGS = 12

_AMOUNT = r"(?:\d+(?:,\d{2,3})*(?:\.\d+)?|\.\d+)"
_SCALES = {"k": "thousand", "m": "million", "b": "billion", "bn": "billion"}
_PIECE = re.compile(
    rf"""
    (?P<currency>{CURRENCY})(?P<price>{_AMOUNT})(?i:[ ]?(?P<scale>thousand|[mb]illion|trillion|bn|[kmb])\b)?
    | (?P<cost>{_AMOUNT})(?P<sign>{CURRENCY})
    | (?P<date>\d{{4}}[-/]\d\d?[-/]\d\d?|\d\d?(?P<mark>[-/.])\d\d?(?P=mark)\d{{4}}|\d\d?/\d\d?/\d\d)(?!\d)
    | (?P<hour>[01]?\d|2[0-4])(?::|\.(?=\d\d(?i:[ap]\.?m)))(?P<minute>[0-5]\d)(?!\d)
    | (?P<top>\d+)/(?P<bottom>\d+)(?i:(?:rd|th)s?\b)?
    | (?P<version>\d+(?:\.\d+){{2,}})
    | (?P<nth>\d+(?:,\d{{3}})*)(?i:st|nd|rd|th)(?P<nths>'?s)?\b
    | (?P<plural>\d+(?:,\d{{3}})*)'?[sS]\b
    | (?P<number>{_AMOUNT})
    | (?P<unit>(?<=\d)(?i:[ap]\.m|km/h|m/s|[ck]?m[²³]|µ[gm])|°[CFcf]\b)
    | (?P<word>[A-Za-z]+(?:'[A-Za-z]*)*)
    | (?P<other>.)
    """,
    re.VERBOSE,
)
_IN_ADDRESS = {".": ["dot"], "/": ["slash"], ":": ["colon"], "_": ["underscore"], "-": ["dash", "hyphen"]}
_BETWEEN_NUMBERS = {"-": ["to", ""], "–": ["to", ""], ":": ["to", ""], "/": ["slash", ""], ".": ["point"]}
# These have an entry that ends in an apostrophe.
_CLIPPED = {"d", "fo", "i", "jus", "mo", "n", "o", "ol", "t", "th", "wi", "y"}
_LONGEST_INITIALISM = 5
_ALWAYS_PLAUSIBLE_INITIALISM = 3


class Context(NamedTuple):
    before: Item
    after: Item
    # The item stands among other capitals, so its own say nothing about it.
    shouted: bool
    is_listed: Callable[[str], bool]


def wordings(item: Item, context: Context) -> list[str]:
    """The likeliest first. There are none if the item has a character that English has no word for."""
    plain = item.plain
    key = plain.lower()
    if item.gap.startswith("'") and key in _CLIPPED and plain != "I":
        # The mark may also close a quotation.
        return [f"{key}'", *(_as_written(item, context) if item.after_apostrophe or len(key) == 1 else [])]
    if item.after_apostrophe and key == "n":
        return ["n'", *_as_written(item, context)]
    if item.after_apostrophe and plain.isalpha() and key[0] in "aeiou" and context.is_listed(f"h{key}"):
        ways = [f"'{key}", *_as_written(item, context)]
        return ways if key in ALWAYS or not context.is_listed(key) else [*ways[1:], ways[0]]
    return _as_written(item, context)


def _as_written(item: Item, context: Context) -> list[str]:
    plain = item.plain
    if found := _in_context(item, context) or ALWAYS.get(plain.lower().removesuffix(".")):
        return found
    if plain.isalpha() and plain.isascii():
        return _word(plain, context)
    if plain.lower() in ("'em", "'cause"):
        return [plain.lower()]
    if degrees := re.fullmatch(r"((?:[A-Z]h?\.)+[A-Z])\.?s", plain):
        return [_letters(degrees[1].replace(".", "")) + "'s"]
    if dotted := re.fullmatch(r"((?:[A-Za-z]\.)+[A-Za-z]\.?|[A-Za-z]\.)('[sS])?", plain):
        return [_letters(dotted[1].replace(".", "")) + (dotted[2] or "").lower()]
    if re.fullmatch(r"(?:\d+-)?\d{3}-\d{3,4}-\d{4}|\d{3}-\d{4}", plain):
        return numbers.digits(plain.replace("-", ""))
    ways = [""]
    for piece in _PIECE.finditer(plain):
        ways = phrases(ways, _piece(piece, context))[:MOST_WORDINGS]
    return [way for way in ways if way]


def _in_context(item: Item, context: Context) -> list[str]:
    """Wordings that depend on the neighbours; none where they change nothing."""
    plain, key = item.plain, item.plain.lower()
    before = context.before.plain if context.before.gap.isspace() else ""
    after = context.after.plain if item.gap.strip() in ("", ".") else ""
    after_number = before[-1:].isdecimal() or (before[-1:] or "-") in VULGAR_FRACTIONS
    full_stop = item.gap.startswith(".")
    if after_number and key in UNITS:
        return _unit(key, before)
    if after_number and after[:1].isdecimal() and key in ("-", "x"):
        return ["minus", "to", "dash"] if key == "-" else ["times", "by", "X"]
    if key in abbreviations.BEFORE_NUMBER and after[:1].isdecimal():
        ways = abbreviations.BEFORE_NUMBER[key]
        if key != "no":
            return [*ways, key]
        # "No. 2" is a number, "No 2 are alike" is not, and "I said no. 2 left" is the end of a sentence.
        return [*ways, key] if full_stop or plain == "No" else []
    if key in abbreviations.WITH_FULL_STOP and full_stop and plain.istitle():
        return [key, *abbreviations.WITH_FULL_STOP[key]]
    if key in abbreviations.TITLE_OR_ROAD and not context.shouted:
        names_next, named = after[:1].isupper(), before[:1].isupper() or before[:1].isdecimal()
        return ALWAYS[key][:1] if names_next and not named else ALWAYS[key][::-1] if named and not names_next else []
    if plain.isdecimal() and len(plain) <= 2 and 1 <= int(plain) <= 31:
        nth, count = numbers.ordinal(plain), numbers.number(plain)
        if _is_month(context.before.plain) and context.before.gap.strip() in ("", "."):
            return [*phrases(["", "the"], nth), *count]
        if _is_month(after):
            return [*phrases(["the", ""], nth, "of"), *nth, *count]
    if after_number and re.fullmatch(rf"[1-9]/\d|[{VULGAR_FRACTIONS}]", plain):
        top, bottom = fold(unicodedata.normalize("NFKD", plain)).split("/")
        return phrases(["and", ""], numbers.fraction(top, bottom)[::-1])
    return _roman(plain, before, context) if plain.isupper() else []


def _roman(plain: str, before: str, context: Context) -> list[str]:
    if not (value := numbers.roman(plain)):
        return []
    count, nth = numbers.cardinal(value), phrases("the", numbers.ordinal(str(value)))
    if before.lower() in abbreviations.NUMBERED:
        # "the book I read" has the pronoun.
        if len(plain) > 1:
            return count
        return [*count, plain] if before.istitle() else [plain, *count] if context.shouted else []
    if len(plain) == 1:
        return [plain, *nth] if before.lower() in abbreviations.REGNAL_NAMES else []
    ways = [*nth, *count] if before[:1].isupper() else [*count, *nth]
    return [*ways, _letters(plain)] if "L" not in plain and "C" not in plain else []


def _is_month(word: str) -> bool:
    return len(word) >= 3 and word[0].isupper() and any(word.lower() in (m, m[:3], m[:4]) for m in numbers.MONTHS)


def _unit(key: str, count: str) -> list[str]:
    plural = "" if count.lstrip("-") == "1" else "s"
    # A unit is singular before a noun too: "a 5 km run".
    return phrases([way.replace("(s)", ending) for ending in (plural, "") for way in UNITS[key]])


def _letters(word: str) -> str:
    return " ".join(word.upper().replace("'", ""))


def _word(word: str, context: Context) -> list[str]:
    key = word.lower()
    if key in ALWAYS:
        return ALWAYS[key]
    if len(word) == 1:
        # "vitamin A" has the letter, which is also the article's strong form.
        return [word] if word == "A" and context.before.gap.isspace() and not context.shouted else [key]
    listed, letters = context.is_listed(key), _letters(word)
    if re.fullmatch("[A-Z]s", word):
        # "three As" and "Ps and Qs", but "As I said" and "Ms Lee".
        if listed and key[0] in "aimu":
            return [key, f"{word[0]}'s"] if context.before.gap.isspace() else [key]
        return [f"{word[0]}'s", key if listed else letters]
    if stem := re.fullmatch(r"(\w*[A-Z]\w*[A-Z])'?s", word):
        return [*(f"{way}'s" for way in _word(stem[1], context)), *([key] if listed else [])]
    if not listed and (stem := re.fullmatch(r"(\w+)'[sS]", word)):
        return [f"{way}'s" for way in _word(stem[1], context)]
    if not listed and "'" in key and (ways := _elided(key, context)):
        return ways
    if not listed and not re.search("[aeiouy]", key):
        return [letters, *(_unit(key, "") if key in UNITS else [])]
    if not word.isupper():
        parts = re.findall("[A-Z]?[a-z']+|[A-Z]+(?![a-z])", word)
        if listed or len(parts) == 1 or word.startswith(("Mc", "Mac")) or "'" in word:
            return [key]
        return [" ".join(part.upper() if len(part) == 1 else _word(part, context)[0] for part in parts)]
    short = len(word) <= _ALWAYS_PLAUSIBLE_INITIALISM and "'" not in word
    if listed:
        if context.shouted:
            return [key, letters] if key in abbreviations.LETTERS_FIRST and context.before.plain == "THE" else [key]
        return [letters, key] if key in abbreviations.LETTERS_FIRST else [key, letters] if short else [key]
    if context.shouted:
        return [key, letters] if short else [key]
    if len(word) > _LONGEST_INITIALISM:
        return [key]
    # "NASDAQ" and "FIFA" can be said as words; "NCAA" and "IMF" cannot.
    sayable = re.fullmatch("(?:[^aeiou]|[bcfgps][lr]|s[cmnptw]|[cst]h|[dt]r)?(?:[aeiouy]{1,2}[^aeiou]{0,2})+", key)
    return [letters] if not sayable else [letters, key] if short else [key, letters]


def _elided(word: str, context: Context) -> list[str]:
    """For an unlisted word with an apostrophe inside: "rock'n'roll", "th'other", "heav'n"."""
    first, _, rest = word.partition("'")
    if rest.startswith("n'") and rest[2:]:
        return [f"{first} n' {rest[2:]}"]
    if first in _CLIPPED and context.is_listed(rest) and len(rest) > 2:
        return [f"{first}' {rest}", word]
    whole = (first + letter + rest for letter in "eiaouv" if rest)
    return next(([found, word] for found in whole if context.is_listed(found)), [])


def _piece(piece: re.Match[str], context: Context) -> list[str]:
    """The wordings of one piece of an item such as "7:30pm", "COVID-19" or "$5-$10"."""
    item = piece.string
    before, after = item[: piece.start()], item[piece.end() :]
    if piece["currency"]:
        scale = (piece["scale"] or "").lower()
        return numbers.money(piece["currency"], piece["price"], _SCALES.get(scale, scale))
    if piece["sign"]:
        return numbers.money(piece["sign"], piece["cost"])
    if piece["date"]:
        return _date(re.findall(r"\d+", piece[0]))
    if piece["hour"]:
        return numbers.clock(int(piece["hour"]), int(piece["minute"]))
    if piece["top"]:
        return _slashed(piece["top"], piece["bottom"])
    if piece["version"]:
        return [f" {point} ".join(numbers.number(n)[0] for n in piece[0].split(".")) for point in ("point", "dot")]
    if piece["nth"]:
        dated = not before and not after and _is_month(context.before.plain)
        ways = phrases(["", "the"] if dated else "", numbers.ordinal(piece["nth"]))
        return numbers.in_plural(ways) if piece["nths"] else ways
    if piece["plural"]:
        return _plural_number(piece["plural"], piece[0], before)
    if piece["number"]:
        return _number(piece[0], after or context.after.plain)
    if piece["unit"] or piece["word"]:
        key = piece[0].lower().replace(".", "")
        if key in UNITS and (piece["unit"] or before.removesuffix("-")[-1:].isdecimal()):
            return _unit(key, before)
        if before[-1:].isdecimal() and (stem := re.fullmatch("([a-z]{1,3})'?s", key)):
            if len(stem[1]) == 1:
                return [f"{stem[1].upper()}'s"]
            if stem[1] in UNITS:
                return _unit(stem[1], "")
        if key == "x" and before[-1:].isdecimal():
            return ["by", "times", "X"] if after else ["times", "X"]
        if len(key) == 1 and not (before.endswith("-") and after.startswith("-") and key == "a"):
            return [key.upper()]
        if piece[0].isupper() and len(key) == 2 and "&" in item:
            return [_letters(key)]
        return _word(piece[0], context._replace(before=NOTHING))
    return _symbol(piece[0], before, after)


def _plural_number(digits: str, written: str, before: str) -> list[str]:
    """The s of "30s" may also mean seconds, and in "iPhone 5S" it is a letter."""
    ways, amount = numbers.plural(digits), numbers.amount(digits)[0]
    if "'" in written or len(digits) > 3:
        return ways
    letter = [f"{amount} S"] if (len(digits) == 1 and not before) or written.endswith("S") else []
    if before and not re.search(r"\d(?:[-–]|m|min)$", before):
        return [*ways, *letter]
    seconds = phrases(amount, _unit("s", digits)[:1])
    return [*ways, *seconds, *letter] if digits.endswith("0") or len(digits) == 3 else [*seconds, *ways, *letter]


def _number(written: str, following: str) -> list[str]:
    if following.lower().replace(".", "") in ("am", "pm") and (time := re.fullmatch(r"(1?\d)\.([0-5]\d)", written)):
        return numbers.clock(int(time[1]), int(time[2]))
    return numbers.number(written)


def _date(fields: list[str]) -> list[str]:
    first, second, third = fields
    if len(first) == 4:
        ways = numbers.date(first, int(second), int(third))
    else:
        american, british = numbers.date(third, int(first), int(second)), numbers.date(third, int(second), int(first))
        ways = [*american, *british]
    return [*ways[: MOST_WORDINGS - 1], " ".join(numbers.number(field)[0] for field in fields)]


def _slashed(top: str, bottom: str) -> list[str]:
    ways = phrases(numbers.number(top)[0], ["out of", "over", "", "slash"], numbers.number(bottom)[0])
    is_fraction = len(bottom) <= 3 and len(top) <= 3 and 0 < int(top) < int(bottom) and "0" not in (top[0], bottom[0])
    return [*numbers.fraction(top, bottom), *ways] if is_fraction else ways


def _symbol(symbol: str, before: str, after: str) -> list[str]:
    if symbol in VULGAR_FRACTIONS:
        ways = numbers.fraction(*fold(unicodedata.normalize("NFKD", symbol)).split("/"))
        return phrases("and", ways[::-1]) if before[-1:].isdecimal() else ways
    if symbol == "°" and before:
        return _unit(symbol, before)
    if symbol in SYMBOLS:
        return SYMBOLS[symbol]
    if symbol == "-" and not before:
        return ["minus", "negative"]
    if re.match(rf"\d{CURRENCY}?\d", before.rstrip("%apmAPM")[-1:] + after[:2]):
        return _BETWEEN_NUMBERS.get(symbol, [""])
    if symbol in _IN_ADDRESS and re.search("[.@]", before + symbol + after):
        return _IN_ADDRESS[symbol] if symbol != "-" else ["", "dash"]
    return [] if symbol.isalnum() else [""]
