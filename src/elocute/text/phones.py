"""The 39 ARPAbet phones, their IPA symbols and their stress marks."""

import reprlib
from collections.abc import Sequence

from elocute.errors import InputError

# One way to say a word.
type Reading = tuple[str, ...]
MAX_PHONES = 200

_VOWEL_IPA = {
    "AA": "ɑ", "AE": "æ", "AH": "ʌ", "AO": "ɔ", "AW": "aʊ", "AY": "aɪ", "EH": "ɛ", "ER": "ɝ",
    "EY": "eɪ", "IH": "ɪ", "IY": "i", "OW": "oʊ", "OY": "ɔɪ", "UH": "ʊ", "UW": "u",
}  # fmt: skip
_CONSONANT_IPA = {
    "B": "b", "CH": "tʃ", "D": "d", "DH": "ð", "F": "f", "G": "ɡ", "HH": "h", "JH": "dʒ",
    "K": "k", "L": "l", "M": "m", "N": "n", "NG": "ŋ", "P": "p", "R": "ɹ", "S": "s",
    "SH": "ʃ", "T": "t", "TH": "θ", "V": "v", "W": "w", "Y": "j", "Z": "z", "ZH": "ʒ",
}  # fmt: skip
_IPA = _VOWEL_IPA | _CONSONANT_IPA | {"AH0": "ə", "ER0": "ɚ"}
_FROM_IPA = {symbol: phone for phone, symbol in _IPA.items()}

VOWELS = frozenset(_VOWEL_IPA)
# Trained models depend on this order.
PHONES = (*_VOWEL_IPA, *_CONSONANT_IPA)
PHONE_IDS = {phone: number for number, phone in enumerate(PHONES)}


def base(phone: str) -> str:
    """The phone without its stress digit."""
    return phone.rstrip("012")


def is_vowel(phone: str) -> bool:
    return base(phone) in VOWELS


def ipa(phone: str) -> str:
    return _IPA.get(phone) or _IPA[base(phone)]


def from_ipa(symbol: str) -> str:
    """The phone for one IPA symbol, which may start with a stress mark. Raises KeyError for an unknown symbol."""
    phone = base(_FROM_IPA[symbol.lstrip("ˈˌ").replace("\N{COMBINING DOUBLE INVERTED BREVE}", "")])
    return phone + {"ˈ": "1", "ˌ": "2"}.get(symbol[0], "0") if phone in VOWELS else phone


def is_phone(written: str) -> bool:
    """Whether it is ARPAbet, in either letter case and with or without a stress digit."""
    phone = written.strip().upper()
    return phone in PHONE_IDS or (phone[:-1] in VOWELS and phone[-1] in "012")


def parse_phone(written: object) -> str:
    if not isinstance(written, str) or not is_phone(written):
        raise InputError(f"unknown phone {reprlib.repr(written)}: use an English phone, such as K, AO1 or L")
    return written.strip().upper()


def parse_reading(word: str, written: object) -> Reading:
    """The list of phones that a user gave for a word."""
    if isinstance(written, str) or not isinstance(written, Sequence):
        problem = f"give its phones as a list, such as ['W', 'IY1'], not {reprlib.repr(written)}"
    elif not 0 < len(written) <= MAX_PHONES:
        problem = f"a word needs from 1 to {MAX_PHONES} phones, not {len(written)}"
    else:
        try:
            return tuple(map(parse_phone, written))
        except InputError as error:
            problem = str(error)
    raise InputError(f"{reprlib.repr(word)}: {problem}")


def with_primary_stress(phones: Reading) -> Reading:
    """The phones, with primary stress on the likeliest vowel if none has it, and no vowel left without a digit."""
    marked = [phone + "0" if phone in VOWELS else phone for phone in phones]
    vowels = [place for place, phone in enumerate(marked) if is_vowel(phone)]
    if vowels and not any(phone.endswith("1") for phone in marked):
        place = max(vowels, key=lambda place: (marked[place][-1], marked[place] != "AH0"))
        marked[place] = base(marked[place]) + "1"
    return tuple(marked)
