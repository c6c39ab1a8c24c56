"""Which parts of speech a word can be, from the function words around it: "a record", but "please record it".

A wrong answer would blame a learner for a right reading, so each rule gives up wherever English allows another parse.
"""

from collections.abc import Sequence

from elocute.text.items import Item
from elocute.text.standard import ANY_ROLE, Roles


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


_NOUN, _ADJECTIVE, _VERB, _PAST = map(_words, ("noun", "adj", "verb", "past"))
_NOMINAL, _FINITE = _NOUN | _ADJECTIVE, _VERB | _PAST

_DETERMINERS = _words("a an the my your his its our their every whose")
_OBJECT_PRONOUNS = _words("me him us them myself yourself himself herself ourselves themselves")
_OBJECTS = _DETERMINERS | _OBJECT_PRONOUNS | _words("it her this these those some something anything everything")
_MODALS = _words("""
    can could will would shall should may might must cannot can't couldn't won't wouldn't shouldn't mustn't don't
    doesn't didn't i'll you'll he'll she'll it'll we'll they'll
""")
_DO = _words("do does did")
_BE = _words("am is are was were be been being isn't aren't wasn't weren't i'm you're we're they're")
_HAVE = _words("have has had having haven't hasn't hadn't i've you've we've they've")
_QUESTION_WORDS = _words("what when where why how which who")
_CONJUNCTIONS = _words("and but or so if when because that while where how why what then as unless")
_PREPOSITIONS = _words("of for with without from into at by in on under against during between")
_ADVERBS = _words("not never always often usually sometimes also just still really already ever only now all both")
_DEGREES = _words("very quite too so pretty fairly extremely")
# These take "to" and a verb, and seldom "to" and a noun.
_BEFORE_INFINITIVE = _words("""
    want wants wanted need needs needed have has had like likes liked love loves try tries tried trying able unable
    going how ought decide decides decided plan plans planned hope hopes hoped wish learn learns learned learning
    forget forgot remember begin began start started easy hard difficult ready allowed supposed refuse refused not
    me him us them you
""")
# None of these is used for a group of people, as in "the poor live here".
_ADJECTIVES = _words("""
    new good bad great big small little large long short strong cold warm hot high low nice lovely beautiful special
    important main whole same own huge major final official personal perfect terrible serious sharp heavy gentle
    birthday christmas wedding
""")
_AFTER_NOUN = _BE | _words("of for from in on at with by has will can")
_WORDS_SEEN = 5


def roles_in_sentence(items: Sequence[Item], place: int) -> Roles:
    """All of them where the sentence does not settle it."""
    before: list[str] = []  # within the phrase, the nearest first
    for item in reversed(items[max(place - _WORDS_SEEN, 0) : place]):
        if item.ends_phrase or item.gap.strip():
            break
        before.append(item.plain.lower())
    item = items[place]
    after = items[place + 1].plain.lower() if place + 1 < len(items) and not item.gap.strip() else ""
    word = item.plain.lower()
    has_s = word.endswith("s") and not word.endswith("ss")
    return _nominal(before, after, has_s) or _verbal(before, after, has_s) or _by_next(before, after, has_s) or ANY_ROLE


def _nominal(before: Sequence[str], after: str, has_s: bool) -> Roles | None:
    first, second, third, *_ = [*before, "", "", ""]
    described = first in _ADJECTIVES and (second in _DETERMINERS or third in _DETERMINERS or has_s)
    # A letter or a pronoun may stand before a verb: "plan A uses", "a friend of his lives here".
    if (first in _DETERMINERS and not (has_s and (first in ("a", "an") or (first, second) == ("his", "of")))) or (
        described and after not in _OBJECTS
    ):
        return _NOUN if not after or after in _AFTER_NOUN else _NOMINAL
    if after in _OBJECTS:
        return None
    if first in _PREPOSITIONS or (first in ("this", "no", "another") and not has_s and second not in _MODALS | _DO):
        return _NOMINAL | _PAST
    if first == "very" or (first in _DEGREES and second in _BE):
        return _ADJECTIVE | _PAST
    first, *rest = [*_without_adverbs(before), ""]
    # "All you do is record."
    if (first in _BE and not {"all", "what", "do", "did", "done"}.intersection(rest)) or first in _HAVE:
        return _NOMINAL | _PAST
    return None


def _verbal(before: Sequence[str], after: str, has_s: bool) -> Roles | None:
    first, second, *_ = [*_without_adverbs(before), "", ""]
    asks = second in _MODALS | _DO
    if second in _BE and first not in _MODALS and first != "to":
        return None  # "Are they present?"
    if first in ("he", "she") or (first == "it" and (asks or not second or second in _CONJUNCTIONS)):
        # "He read" is in the past, but "we ask that he read" is not.
        return _VERB if asks or has_s else _PAST if not second or second in ("and", "but", "then", "when") else _FINITE
    if has_s:
        return _VERB if first == "who" else None
    if first in ("i", "we", "they", "who") or (first == "you" and (asks or not second or second in _CONJUNCTIONS)):
        return (
            _PAST
            if second in _HAVE - {"had"} and len(before) == 2
            else _VERB
            if asks and second not in _DO
            else _FINITE
        )
    if first in _HAVE:
        return _PAST
    if first in ("please", "let's") or (first in _DO and "not" in before[:2]) or (first == "don't" and not second):
        return _VERB
    # A modal that opens a question comes before its subject, and "the can" and "her will" are nouns.
    if first in _MODALS and (first.endswith("'ll") or (second and second not in _QUESTION_WORDS | _DETERMINERS)):
        return _VERB
    if first == "to" and (second in _BEFORE_INFINITIVE or after in _OBJECTS):
        return _VERB
    return None


def _by_next(before: Sequence[str], after: str, has_s: bool) -> Roles | None:
    if after in _OBJECT_PRONOUNS or (after in _OBJECTS and not _without_adverbs(before) and not has_s):
        return _FINITE
    return _NOMINAL if after == "of" else None


def _without_adverbs(before: Sequence[str]) -> Sequence[str]:
    return before[next((place for place, word in enumerate(before) if word not in _ADVERBS), len(before)) :]
