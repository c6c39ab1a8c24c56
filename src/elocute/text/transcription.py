"""Read the phones that a user gives for a word, in ARPAbet or in the IPA of British and American dictionaries."""

import re
import reprlib
import unicodedata
from collections.abc import Iterator, Sequence

from elocute.errors import InputError
from elocute.text.phones import PHONES, VOWELS, Reading, base, ipa, is_phone, is_vowel, parse_reading

# A list of ARPAbet or IPA symbols, one IPA string, or None for the readings that the text gives.
type WordPhones = Sequence[str] | None

_SYMBOLS = {ipa(phone): phone for phone in PHONES} | {
    # ARPAbet has no British "lot" vowel, and writes the glides of "here", "hair" and "tour" as two phones.
    "ɒ": "AO", "ɒː": "AO", "ɪə": "IH AH0", "eə": "EH AH0", "ɛə": "EH AH0", "ɛː": "EH AH0", "ʊə": "UH AH0",
    "əʊ": "OW", "o": "OW", "oː": "AO", "oɪ": "OY", "ʌɪ": "AY", "ɑɪ": "AY", "ɑʊ": "AW", "ɛɪ": "EY",
    "e": "EH", "eː": "EY", "a": "AE", "aː": "AA", "ɐ": "AH", "ɜ": "ER", "əː": "ER",
    "ə": "AH0", "ᵊ": "AH0", "ɚ": "ER0", "ᵻ": "IH0", "ɨ": "IH0", "ᵿ": "UH0",
    "ʧ": "CH", "ʤ": "JH", "g": "G", "ɫ": "L", "ʍ": "W", "ɾ": "T", "ʔ": "T", "y": "Y",
    "l̩": "AH0 L", "m̩": "AH0 M", "n̩": "AH0 N", "ɜɹ": "ER", "ɜːɹ": "ER", "ɝɹ": "ER", "ɝːɹ": "ER",
}  # fmt: skip
# Where no vowel follows, these are American vowels with their R.
_R_COLOURED = {"əɹ": "ER0", "ɪəɹ": "IH R", "eəɹ": "EH R", "ɛəɹ": "EH R", "ʊəɹ": "UH R"}
_STRESS = {"ˈ": "1", "ˌ": "2"}
_SAME_AS = str.maketrans("'’,:rɻ", "ˈˈˌːɹɹ")
# Brackets, tie bars, fine detail, and the R that a British dictionary shows as said only before a vowel.
_IGNORED = re.compile(r"\(ɹ\)|[/\[\]()ʳʰʲʷˑ\u0361\u035c\u032c\u032f\u031a\u0303\u0325\u032a]")
_VOWEL_LETTERS = "".join(sorted({symbol[0] for symbol, phones in _SYMBOLS.items() if is_vowel(phones.split()[-1])}))
_SYMBOL = re.compile(
    rf"(?:{'|'.join(_R_COLOURED)})(?![{_VOWEL_LETTERS}])|{'|'.join(sorted(_SYMBOLS, key=len, reverse=True))}|[^ː.·‿\s-]"
)
_MOST_CHARACTERS = 2000


def parse_phones_option(written: str) -> list[list[str] | None]:
    """From "W IY1 | K AO1 L" to what `read_phones` takes. A word may be IPA, or empty or "-" for None."""
    return [None if word.strip() in ("", "-") else word.split() for word in written.split("|")]


def parse_transcription(word: str, written: object) -> Reading:
    """ARPAbet is kept as it is. Raises InputError, naming the word and the symbol."""
    # A lone "W" is refused as a string: it is most likely from one flat list of all the words' phones.
    if isinstance(written, str) and not (written.isupper() and is_phone(written)):
        written = written.split()
    is_text = isinstance(written, list | tuple) and all(isinstance(part, str) for part in written)
    if not isinstance(written, Sequence) or not is_text or all(map(is_phone, written)):
        return parse_reading(word, written)
    if sum(map(len, written)) > _MOST_CHARACTERS:
        raise InputError(f"{reprlib.repr(word)}: its phones may have {_MOST_CHARACTERS:,} characters")
    symbols = [symbol for part in written for symbol in _symbols(part, alone=len(written) == 1)]
    return parse_reading(word, _stressed(symbols))


def _symbols(part: str, alone: bool) -> Iterator[str]:
    """ARPAbet phones and stress marks. What is unknown passes through, to be named in the error."""
    if not part.strip() or (part.isascii() and re.search(r"[A-Z\d]", part)):
        yield part
    elif is_phone(part):
        yield part.strip().upper()
    else:
        found = _SYMBOL.findall(_IGNORED.sub("", unicodedata.normalize("NFC", part).translate(_SAME_AS)))
        # Among other symbols, "ax" or "zz" is a slip in ARPAbet.
        if not alone and part.isascii() and part.isalpha() and len(found) > 1:
            yield part
            return
        for symbol in found:
            known = _R_COLOURED.get(symbol) or _SYMBOLS.get(symbol) or (symbol in _STRESS and symbol)
            yield from known.split() if known else [part if is_phone(symbol) else symbol]


def _stressed(symbols: Sequence[str]) -> list[str]:
    """Each mark goes to the next vowel. With no mark, only a word of one full vowel is known to be stressed on it."""
    phones: list[str] = []
    mark = ""
    for symbol in symbols:
        if symbol in _STRESS:
            mark = _STRESS[symbol]
        elif symbol == "R" and phones and phones[-1] in ("ER", "ER1", "ER2"):
            continue
        elif is_vowel(symbol):
            phones.append(base(symbol) + mark if mark else symbol)
            mark = ""
        else:
            phones.append(symbol)
    marked = any(phone.endswith(("1", "2")) for phone in phones)
    digit = "0" if marked else "1" if sum(phone in VOWELS for phone in phones) == 1 else ""
    return [phone + digit if phone in VOWELS else phone for phone in phones]
