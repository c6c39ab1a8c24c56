"""From text as people type it to the phones that they should say."""

from elocute.text.accents import ACCENTS, Accent, check_accent
from elocute.text.articulation import distance, tip
from elocute.text.common import common_word, common_words
from elocute.text.lexicon import Lexicon
from elocute.text.reader import Token, read_phones, read_text
from elocute.text.syllables import syllables
from elocute.text.transcription import WordPhones, parse_phones_option

__all__ = [
    "ACCENTS",
    "Accent",
    "Lexicon",
    "Token",
    "WordPhones",
    "check_accent",
    "common_word",
    "common_words",
    "distance",
    "parse_phones_option",
    "read_phones",
    "read_text",
    "syllables",
    "tip",
]
