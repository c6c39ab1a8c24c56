"""Numbers, money, times and dates in words. Each function gives every usual way to say one, the likeliest first."""

import re
from collections.abc import Sequence
from itertools import product

_SMALL = (
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve",
    "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen",
)  # fmt: skip
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_SCALES = {"trillion": 10**12, "billion": 10**9, "million": 10**6, "thousand": 1000, "hundred": 100}
MONTHS = (
    "january", "february", "march", "april", "may", "june", "july", "august", "september", "october", "november",
    "december",
)  # fmt: skip
_IRREGULAR_ORDINALS = {
    "one": "first", "two": "second", "three": "third", "five": "fifth", "eight": "eighth", "nine": "ninth",
    "twelve": "twelfth",
}  # fmt: skip
# Longer runs of digits are read one digit at a time.
_MOST_DIGITS = 15
# One, several, one hundredth part, several of those.
CURRENCIES = {
    "$": ("dollar", "dollars", "cent", "cents"),
    "£": ("pound", "pounds", "penny", "pence"),
    "€": ("euro", "euros", "cent", "cents"),
    "₹": ("rupee", "rupees", "paisa", "paise"),
    "¥": ("yen", "yen", "sen", "sen"),
}
_ROMAN = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100}


def phrases(*parts: str | Sequence[str]) -> list[str]:
    """Every way to say the parts one after another. A part is one wording or a list of them."""
    choices = product(*([part] if isinstance(part, str) else part for part in parts))
    return list(dict.fromkeys(" ".join(filter(None, choice)) for choice in choices))


def _in_words(value: int, link: str = "") -> str:
    if value < 20:
        return _SMALL[value]
    if value < 100:
        return _TENS[value // 10 - 2] + (f" {_SMALL[value % 10]}" if value % 10 else "")
    name, size = next(scale for scale in _SCALES.items() if value >= scale[1])
    count, rest = divmod(value, size)
    tail = f" {link if rest < 100 else ''}{_in_words(rest, link)}" if rest else ""
    return f"{_in_words(count, link)} {name}{tail}"


def cardinal(value: int) -> list[str]:
    ways = phrases([_in_words(value), _in_words(value, "and ")])
    ways += [f"a{way[3:]}" for way in ways if way.startswith("one ") and value >= 100 and not 1100 <= value < 2000]
    if 1000 < value < 10_000 and value % 1000 and not value % 100:
        ways.append(f"{_in_words(value // 100)} hundred")
    return ways


def digits(written: str) -> list[str]:
    return phrases([" ".join(_SMALL[int(d)] if d != "0" else zero for d in written) for zero in ("zero", "oh")])


def _two_digits(value: int) -> str:
    """As in the second half of a year or a time."""
    return f"oh {_SMALL[value]}" if value < 10 else _in_words(value)


def _in_pairs(value: int) -> list[str]:
    high, low = divmod(value, 100)
    return [f"{_in_words(high)} {_two_digits(low) if low else 'hundred'}"] if value % 1000 else []


def amount(written: str) -> list[str]:
    """A quantity, with or without thousands separators and a decimal point."""
    whole, _, decimals = written.replace(",", "").partition(".")
    ways = digits(whole) if len(whole) > _MOST_DIGITS else cardinal(int(whole or "0"))
    if not decimals:
        return ways
    if not whole.strip("0"):
        ways = ["zero", "", "nought", "oh"] if whole else ["", "zero"]
    return phrases(ways, "point", digits(decimals))


def number(written: str) -> list[str]:
    """A number with no unit, which may also be a year, a room or a code."""
    if not written.isdecimal() or len(written) > _MOST_DIGITS:
        return amount(written)
    value = int(written)
    if written[0] == "0":
        return [*digits(written), *(["nought"] if written == "0" else cardinal(value) if len(written) == 2 else [])]
    ways = cardinal(value)
    if 100 < value < 10_000:
        is_year = 1100 <= value < 2000 or 2010 <= value < 2100
        ways = [*_in_pairs(value), *ways] if is_year else [*ways, *_in_pairs(value)]
        if 1100 < value < 2000 and value % 100:
            ways += phrases(_in_words(value // 100), "hundred", ["and", ""], _in_words(value % 100))
    return phrases([*ways, *(digits(written) if value > 100 and value % 100 else [])])


def ordinal(written: str) -> list[str]:
    ways = [way.rpartition(" ") for way in amount(written)]
    return [a + b + (_IRREGULAR_ORDINALS.get(last) or re.sub("y$", "ie", last) + "th") for a, b, last in ways]


def plural(written: str) -> list[str]:
    """As in "the 1990s" and "747s"."""
    ways = in_plural(number(written))
    if re.fullmatch("10{2,}", written):
        return [ways[0].removeprefix("one "), *ways[:2]]
    return ways[:1] if re.fullmatch(r"(?:1\d|20)\d0", written) else ways


def in_plural(ways: Sequence[str]) -> list[str]:
    return [re.sub("y$", "ie", way) + ("es" if way.endswith("x") else "s") for way in ways]


def fraction(top: str, bottom: str) -> list[str]:
    names = {"2": ["half"], "4": ["quarter", "fourth"]}.get(bottom) or [ordinal(bottom)[0].removeprefix("one ")]
    if top == "1":
        return phrases(["one", "an" if names[0].startswith(("eigh", "elev")) else "a"], names)
    return phrases(amount(top)[0], ["halves" if name == "half" else f"{name}s" for name in names])


def money(symbol: str, written: str, scale: str = "") -> list[str]:
    one, several, part, parts = CURRENCIES[symbol]
    whole, _, decimals = written.partition(".")
    if scale or len(decimals) not in (0, 2):
        return phrases(amount(written), scale, several)
    units = phrases(["one", "a"], one) if whole == "1" else phrases(amount(whole), several)
    if not (cents := int(decimals or "0")):
        return units
    change = f"{_in_words(cents)} {part if cents == 1 else parts}"
    if not whole.strip("0"):
        return [change]
    return [
        *phrases(units, [f"and {change}", _in_words(cents), change]),
        *phrases(amount(whole)[0], _two_digits(cents)),
    ]


def clock(hour: int, minute: int) -> list[str]:
    this, following = (_in_words((h - 1) % 12 + 1) for h in (hour, hour + 1))
    hours = phrases([_in_words(hour), this] if hour else [this, "zero"])
    if not minute:
        return [f"{this} o'clock", *hours, *([f"{_in_words(hour)} hundred"] if hour > 12 else [])]
    gap = min(minute, 60 - minute)
    gaps = {15: ["quarter", "a quarter"], 30: ["half"]}.get(gap) or [_in_words(gap)]
    spoken = phrases(gaps, f"past {this}" if minute <= 30 else f"to {following}") if gap % 5 == 0 else []
    return [*phrases(hours, _two_digits(minute)), *spoken]


def date(year: str, month: int, day: int) -> list[str]:
    """No wording for a month or a day that does not exist."""
    if not (1 <= month <= 12 and 1 <= day <= 31):
        return []
    name, nth = MONTHS[month - 1], ordinal(str(day))[0]
    return phrases([f"{name} {nth}", f"the {nth} of {name}", f"{name} the {nth}"], number(year)[:2])


def roman(written: str) -> int | None:
    """The value of a Roman numeral under 100."""
    if not written or not re.fullmatch("(?:XC|XL|L?X{0,3})(?:IX|IV|V?I{0,3})", written):
        return None
    values = [_ROMAN[letter] for letter in written]
    return sum(-value if value < after else value for value, after in zip(values, [*values[1:], 0], strict=True))


def split_number_words(word: str) -> list[str]:
    """The parts of a number written without spaces ("sixtythree"); none for any other word."""
    names = [*_SMALL, *_TENS, *_SCALES, *_IRREGULAR_ORDINALS.values(), "fourth", "sixth", "seventh"]
    parts = re.findall("|".join([*sorted(names, key=len, reverse=True), "(?<=[dn])and"]), word)
    return parts if "".join(parts) == word else []
