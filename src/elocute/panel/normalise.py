"""Reduce a sentence and its transcripts to the words that were said, so that only real errors are counted."""

import re
from collections.abc import Iterator
from functools import lru_cache

from elocute.text import abbreviations
from elocute.text.items import NOTHING, Item, find_items
from elocute.text.wording import Context, wordings

# Raise it with any change to what is counted, here, in `counting` or in `elocute.text.wording`. Stores then recount.
VERSION = "2"

# What recognizers write for sounds that are not words.
_TAG = re.compile(r"%HESITATION|<[\w|/-]{1,20}>|\[[A-Za-z_ ]{1,20}\]")
_LETTERS = re.compile(r"(?<=\b[A-Z]) (?=[A-Z]\b)")
_SPECIAL = {*abbreviations.ALWAYS, *abbreviations.BEFORE_NUMBER, *abbreviations.UNITS, "x"}
_AMERICAN = [
    (r"(col|fav|flav|harb|hon|hum|lab|neighb|od|parl|rum|sav|splend|vap|vig|arm|behavi|endeav)our", r"\1or"),
    (r"(cent|fib|lit|theat|somb|\w*met)re(?='?s?$)", r"\1er"),
    (r"(apolog|critic|emphas|memor|organ|real|recogn|special|summar)is(?=e|ing|ation)", r"\1iz"),
    (r"(cancel|label|marvel|model|travel)l(?=ed|ing|er|ous)", r"\1"),
    (r"(defen|licen|offen)ce", r"\1se"),
    (r"(gr)ey(?='?s?$)", r"\1ay"),
    (r"(program)me(?=s?$)", r"\1"),
]


def normalise(sentence: str) -> str:
    """Lower-case words with no punctuation; numbers, symbols and abbreviations in their likeliest wording."""
    return _reference(sentence)[0]


def normalise_transcript(transcript: str, sentence: str) -> str:
    """The same, but what can be worded in several ways, like "1906", takes the wording of the sentence."""
    reference, alternatives = _reference(sentence)
    padded = f" {reference} "
    chosen = (
        ways[0] if len(ways) == 1 else max(ways, key=lambda way: len(way) * (f" {way} " in padded))
        for _, ways in _worded(_TAG.sub(lambda tag: tag[0] if tag[0] in sentence else " ", transcript))
    )
    text = " ".join(chosen)
    if not alternatives:
        return text
    pattern = "|".join(map(re.escape, sorted(alternatives, key=len, reverse=True)))
    return re.sub(rf"(?<!\S)(?:{pattern})(?!\S)", lambda found: alternatives[found[0]], text)


@lru_cache(maxsize=4096)
def _reference(sentence: str) -> tuple[str, dict[str, str]]:
    """Its words, and a map from each right wording of its numbers and initials to the one that it uses."""
    worded = list(_worded(sentence))
    text = " ".join(ways[0] for _, ways in worded)
    alternatives: dict[str, str] = {}
    for item, ways in worded:
        numeric = any(map(str.isdecimal, item.plain))
        for way in ways[1:]:
            if (numeric or way.replace(" ", "") == ways[0]) and f" {way} " not in f" {text} ":
                alternatives |= {way: ways[0], ways[0]: ways[0]}
    return text, alternatives


def _worded(text: str) -> Iterator[tuple[Item, list[str]]]:
    items = find_items(text.lower() if text.isupper() else text)
    for before, item, after in zip([NOTHING, *items], items, [*items[1:], NOTHING], strict=False):
        plain = item.plain
        # "DVDs" is said as "DVD's" is, but a recognizer writes "dvds".
        as_written = plain[1:].islower() or re.fullmatch("[A-Z]{2,}s", plain)
        if plain.isalpha() and as_written and plain.lower() not in _SPECIAL:
            yield item, [_spelt(plain)]
            continue
        ways = wordings(item, Context(before, after, False, lambda _: True)) or [plain]
        if plain.isalpha() and plain.isupper() and len(plain) > 1:
            ways = [*ways, " ".join(plain)]
        # Initials are one word, "fbi", though they may be written apart.
        forms = (form for way in ways for form in (_LETTERS.sub("", way), way))
        if found := [form for form in dict.fromkeys(" ".join(map(_spelt, form.split())) for form in forms) if form]:
            yield item, found


@lru_cache(maxsize=65_536)
def _spelt(word: str) -> str:
    word = word.casefold().strip("'")
    for british, american in _AMERICAN:
        word = re.sub(f"^{british}", american, word)
    return word
