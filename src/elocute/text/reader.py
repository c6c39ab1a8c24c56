"""From a text to its tokens: each typed item with every right way to say it."""

import re
import reprlib
from bisect import bisect_right
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from operator import itemgetter

from elocute.errors import InputError
from elocute.text.accents import Accent, check_accent
from elocute.text.common import is_common
from elocute.text.connected import in_phrase, weak_forms, with_linking_r
from elocute.text.grammar import roles_in_sentence
from elocute.text.items import NOTHING, Item, find_items, trimmed, unspaced
from elocute.text.language import is_phonics_list, require_english
from elocute.text.lexicon import Lexicon, Pronunciation, first_distinct, in_accent, in_turn
from elocute.text.phones import MAX_PHONES, Reading, is_vowel
from elocute.text.phonics import sounded_out
from elocute.text.standard import ANY_ROLE, Roles, has_roles
from elocute.text.transcription import WordPhones, parse_transcription
from elocute.text.wording import Context, wordings

# About 100 minutes of reading aloud.
MAX_CHARACTERS = 100_000
MAX_ITEM_CHARACTERS = 100


@dataclass(frozen=True)
class Token:
    """One typed item, which may be spoken as several words."""

    text: str
    span: tuple[int, int]
    # Every acceptable pronunciation, the most usual first.
    readings: tuple[Reading, ...]
    # The pronunciation was guessed from spelling.
    predicted: bool


def read_text(text: str, lexicon: Lexicon, accent: Accent = "any") -> list[Token]:
    """Raises InputError for a text that is empty, too long or not English."""
    _check_text(text)
    accent = check_accent(accent)
    items = find_items(text, lexicon.user)
    if not items:
        raise InputError(f"the text has no words to say: {reprlib.repr(text)}")
    return _tokens(text, items, range(len(items)), lexicon, accent)


def read_phones(
    text: str, phones: Sequence[WordPhones], lexicon: Lexicon | None = None, accent: Accent = "any"
) -> list[Token]:
    """Tokens for the text's words, split on white space, each with exactly the phones given for it.

    Phones are ARPAbet or IPA. A word whose phones are None has the readings that `read_text` would give it.
    """
    _check_text(text)
    accent = check_accent(accent)
    if isinstance(phones, str) or not isinstance(phones, Sequence):
        raise InputError(f"phones must be a list with one list for each word, not {reprlib.repr(phones)}")
    words = [word.span() for word in re.finditer(r"\S+", text)]
    if len(words) != len(phones):
        raise InputError(f"give one list of phones for each word: the text has {len(words)}, phones has {len(phones)}")
    unwritten = {place for place, written in enumerate(phones) if written is None}
    read = _read_words(text, words, unwritten, lexicon or Lexicon(), accent) if unwritten else {}
    tokens = []
    for place, written in enumerate(phones):
        start, end = trimmed(text, *words[place])
        word = text[start:end]
        if written is not None:
            tokens.append(Token(word, (start, end), (parse_transcription(word, written),), False))
        elif parts := read.get(place):
            start, end = parts[0].span[0], parts[-1].span[1]
            said = [Pronunciation(part.readings, part.readings[0], part.predicted) for part in parts]
            readings = _sayable(word, _joined(said))
            tokens.append(Token(text[start:end], (start, end), readings, any(part.predicted for part in parts)))
        else:
            raise InputError(f"{reprlib.repr(word)} has nothing to say: give its phones, or take it out of the text")
    return tokens


def _read_words(
    text: str, words: Sequence[tuple[int, int]], wanted: Container[int], lexicon: Lexicon, accent: Accent
) -> dict[int, list[Token]]:
    """The tokens within each wanted word, read in their sentence: "and/or" has two."""
    items = [part for item in find_items(text, lexicon.user) for part in unspaced(item)]
    owners = [bisect_right(words, item.span[0], key=itemgetter(0)) - 1 for item in items]
    places = [place for place, owner in enumerate(owners) if owner in wanted]
    found: dict[int, list[Token]] = {}
    for place, token in zip(places, _tokens(text, items, places, lexicon, accent), strict=True):
        found.setdefault(owners[place], []).append(token)
    return found


def _tokens(text: str, items: Sequence[Item], places: Sequence[int], lexicon: Lexicon, accent: Accent) -> list[Token]:
    """A token for the item at each of the places."""
    for place in places:
        _check_item(items[place], lexicon)
    wanted = [items[place] for place in places]
    if not (phonics := is_phonics_list(wanted, lexicon)):
        require_english(wanted, lexicon)
    all_capitals = len(items) > 1 and text.isupper()
    padded = [NOTHING, *items, NOTHING]
    tokens = []
    for place in places:
        before, item, after = padded[place : place + 3]
        shouted = all_capitals or any(len(other.plain) > 1 and other.plain.isupper() for other in (before, after))
        roles = roles_in_sentence(items, place) if has_roles(item.plain.lower()) else ANY_ROLE
        token = _token(item, Context(before, after, shouted, lexicon.is_listed), lexicon, accent, roles)
        tokens.append(_made_up(token, lexicon, accent) if phonics else token)
    return tokens


def _made_up(token: Token, lexicon: Lexicon, accent: Accent) -> Token:
    """In a phonics list, a word is said as it is spelt, even if it happens to be a name or an abbreviation."""
    word = token.text.lower()
    if word in lexicon.user or is_common(word) or not (found := sounded_out(word)):
        return token
    regular = in_accent(word, found, found, accent, True).readings
    # The guesses for a short word would only excuse a wrong vowel.
    guessed = token.predicted and sum(map(is_vowel, found[0])) == 1
    return replace(token, readings=first_distinct(regular if guessed else regular + token.readings))


def _check_text(text: object) -> None:
    if not isinstance(text, str):
        raise InputError(f"the text must be a string, not {type(text).__name__}")
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"the text has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}")
    if not text.strip():
        raise InputError("the text is empty")


def _check_item(item: Item, lexicon: Lexicon) -> None:
    foreign = not item.plain.isascii() and any(c.isalpha() and not c.isascii() and c not in "µπ" for c in item.plain)
    if foreign and not lexicon.override(item.typed):
        raise InputError(f"the text is not English: {reprlib.repr(item.typed)} is not in the English alphabet")
    if len(item.plain) > MAX_ITEM_CHARACTERS:
        raise InputError(f"{reprlib.repr(item.typed)} is too long: a word may have {MAX_ITEM_CHARACTERS} characters")


def _token(item: Item, context: Context, lexicon: Lexicon, accent: Accent, roles: Roles) -> Token:
    if entry := lexicon.override(item.typed, accent):
        return Token(item.typed, item.span, entry.readings, False)
    ways = [_pronounced(way.split(), lexicon, accent, roles) for way in wordings(item, context)]
    if not ways:
        raise InputError(f"cannot tell how to say {reprlib.repr(item.typed)}: write it in words")
    # Each wording gets its usual reading before any gets a second one.
    alone = first_distinct(in_turn(map(_joined, ways)))
    readings = _sayable(item.typed, in_phrase(item, alone, context, accent))
    return Token(item.typed, item.span, readings, any(word.predicted for word in ways[0]))


def _sayable(typed: str, readings: Iterable[Reading]) -> tuple[Reading, ...]:
    if kept := tuple(reading for reading in first_distinct(readings) if len(reading) <= MAX_PHONES):
        return kept
    raise InputError(f"{reprlib.repr(typed)} is too long to say: a word may have {MAX_PHONES} phones")


def _pronounced(words: Sequence[str], lexicon: Lexicon, accent: Accent, roles: Roles) -> list[Pronunciation]:
    said = [lexicon.pronounce(word, accent, roles) for word in words]
    for place, word in enumerate(words[:-1]):
        if word in lexicon.user:
            continue
        # Between other words a function word is usually weak: "a hundred and one", "ten to six".
        if place and word in ("and", "to"):
            weak = weak_forms(word, accent)
            said[place] = Pronunciation((weak[0], *said[place].readings, *weak[1:]), weak[0], False)
        # The stress of "nineteen" moves to its start before another word.
        elif word.endswith("teen"):
            shifted = sorted(said[place].readings, key=lambda reading: "IY1" in reading)
            said[place] = said[place]._replace(readings=tuple(shifted))
        elif accent == "gb" and is_vowel(said[place + 1].readings[0][0]):
            said[place] = said[place]._replace(readings=tuple(with_linking_r(word, said[place].readings)))
    return said


def _joined(words: Sequence[Pronunciation]) -> Iterator[Reading]:
    """Readings of words said in a row: the usual one, the British one, then those that vary one word."""
    if len(words) == 1:
        yield from words[0].readings
        return
    usual = [word.readings[0] for word in words]
    yield tuple(chain(*usual))
    yield tuple(chain(*(word.british for word in words)))
    for rank in range(1, max(len(word.readings) for word in words)):
        for place, word in enumerate(words):
            if rank < len(word.readings):
                yield tuple(chain(*usual[:place], word.readings[rank], *usual[place + 1 :]))
