"""Tell English from other languages that are written in the Latin alphabet.

The dictionary cannot do it alone, because it lists names from everywhere. Common short words do most of the work.
"""

import re
import reprlib
from collections.abc import Sequence
from itertools import pairwise

from elocute.errors import InputError
from elocute.text.abbreviations import ALWAYS, UNITS
from elocute.text.characters import headword
from elocute.text.common import is_common
from elocute.text.items import NOTHING, Item
from elocute.text.lexicon import Lexicon
from elocute.text.numbers import split_number_words
from elocute.text.phonics import sounded_out

# Common English words that are not also common in other languages.
_ENGLISH_WORDS = """
    the and of you that it with for this they she his him from have has had are were been what when where which who why
    how not but there their your our my would could should does did said says went like likes love loves very some about
    into out up at by if or its it's i'm don't can't let's please thank thanks hello good called name named is word
    words say means meet met lives eat ate these those them than then because just got get make see know
"""
_ENGLISH = frozenset(_ENGLISH_WORDS.split())
# Everyday words of other languages, without accents. None is an everyday English word.
_FOREIGN = frozenset(
    " ".join(
        {
            "Spanish": "el la los las una uno que por para con del al es esta estas estoy muy pero como donde hola yo "
            "gracias buenos buenas dias noches tengo quiero gusta mi tu su se lo en de llamo casa perro gato",
            "French": "le les un une des du et est je il elle nous vous ils suis sont pas ne qui dans sur avec ce ces "
            "cette au aux mon ma mes tres bien bonjour merci oui beaucoup c'est j'ai s'il m'appelle j'aime avez fait",
            "German": "der das ein eine einen und ist ich sie wir nicht mit auf zu dem von im sind habe sehr wie "
            "guten morgen danke bitte mein meine heute geht ihnen dir liebe dich auch aus nach kein wo bist",
            "Italian": "di che non sono della gli io lei ciao grazie molto buongiorno questo questa stai mia mio "
            "sul nel piace chiamo bene amo si",
            "Portuguese": "o os um uma nao eu voce obrigado bom dia tudo bem muito meu minha da em com ao na estou",
            "Dutch": "het een ik niet zijn jij je hoe gaat goed dat op voor naar heb mijn te",
            "Nordic": "och og jag jeg det att ikke inte ar er pa som har hej tack takk med ett til av ja ei ole olen",
            "Slavic": "nie jest sie jak dzien dobry na ze jsem je ja za od se dobar ako",
            "Turkish": "bir bu ve cok merhaba icin degil ile",
            "Malay and Tagalog": "saya yang tidak ini itu anda apa dengan selamat untuk ke ang ng mga ako sa ka",
            "Vietnamese and Pinyin": "toi khong cua va xin chao cac duoc ni hao wo shi xie zai",
            "Romanian, Hungarian and Swahili": "sunt este nu cu az egy nem hogy ya wa kwa habari",
        }.values()
    ).split()
)
# These start names in English text too: "Los Angeles", "Leonardo da Vinci".
_PARTICLES = {"al", "da", "de", "del", "della", "des", "di", "du", "el", "la", "las", "le", "les", "los", "von"}
# How far each kind of word points to another language. A name may come from any language, so it counts for less.
_MARKER, _UNKNOWN, _ACCENTED, _CAPITALISED_MARKER, _NAME = 1.0, 0.7, 0.5, 0.5, 0.2
_ENOUGH_EVIDENCE = 1.5
_ENOUGH_SHARE = 0.36
_ENGLISH_WEIGHT = 1.5
# A made-up word may be a foreign one by chance: "dat", "som".
_FEWEST_MADE_UP, _SHARE_MADE_UP, _SHARE_REGULAR, _SHARE_BY_CHANCE = 2, 0.3, 0.85, 0.25


def require_english(items: Sequence[Item], lexicon: Lexicon) -> None:
    """Refuse a text in which foreign words are many and clearly outweigh the English ones."""
    words = [item for item in items if item.plain.replace("'", "").replace("-", "").isalpha()]
    weights = [_foreignness(*pair, pair[0] is words[0], lexicon) for pair in pairwise([*words, NOTHING])]
    foreign = {item.typed.lower(): weight for item, weight in zip(words, weights, strict=True) if weight}
    english = _ENGLISH_WEIGHT * sum(headword(item.typed) in _ENGLISH for item in words)
    if sum(foreign.values()) >= _ENOUGH_EVIDENCE and sum(weights) - english >= _ENOUGH_SHARE * len(words):
        examples = ", ".join(map(reprlib.repr, list(foreign)[:3]))
        raise InputError(f"the text does not look like English ({examples}): only English can be scored")


def is_phonics_list(items: Sequence[Item], lexicon: Lexicon) -> bool:
    """Whether the text is a list of words to sound out, some of them made up: "vap terg ulf chom"."""
    words = [headword(item.typed) for item in items if item.plain.isalpha()]
    if all(map(lexicon.is_known, words)):
        return False
    odd = [word for word in words if word not in lexicon.user and not is_common(word)]
    if len(odd) < max(_FEWEST_MADE_UP, _SHARE_MADE_UP * len(words)):
        return False
    regular = [word for word in odd if sounded_out(word)]
    return (
        len(regular) >= _SHARE_REGULAR * len(odd)
        and sum(word in _FOREIGN for word in words) <= _SHARE_BY_CHANCE * len(words)
        and not all(map(lexicon.is_known, regular))
    )


def _foreignness(item: Item, following: Item, first: bool, lexicon: Lexicon) -> float:
    word = item.plain.lower()
    if word in _ENGLISH or word in lexicon.user or len(word) == 1:
        return 0.0
    name = item.plain.istitle() and not first
    accented = _ACCENTED * (not headword(item.typed).isascii())
    if word in _PARTICLES and following.plain.istitle():
        return _NAME
    if word in _FOREIGN:
        return _CAPITALISED_MARKER if name else _MARKER + accented
    if all(lexicon.is_known(part) or _is_shorthand(part) for part in word.split("-")):
        return 0.0
    return _NAME if name else _UNKNOWN + accented


def _is_shorthand(word: str) -> bool:
    return word in ALWAYS or word in UNITS or not re.search("[aeiouy]", word) or bool(split_number_words(word))
