"""Read a user's pronunciations from a file or a mapping."""

import re
import reprlib
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path

from elocute.errors import InputError
from elocute.text.characters import headword
from elocute.text.phones import PHONE_IDS, VOWELS, Reading, base, parse_reading

type Entries = dict[str, list[Reading]]
type Pronunciations = str | Sequence[str] | Sequence[Sequence[str]]

_COMMENT = re.compile(r'^\s*"?(?:;;;|#|sep=.$).*|\s#.*')
_ROW = re.compile(r'[\s,;|]*(?:"(?P<quoted>[^"]*)"|(?P<bare>[^\s,;|]+))(?P<rest>.*)')
_HEADER = re.compile(r"(?i)\b(?:pron(?:unciation)?|phone(?:me|tic)?|arpabet|transcription|reading|sound)s?\b")
_CELL_BREAK = re.compile(r'[\t,;|"]')
_PROBABILITY = re.compile(r"(?<!\S)\d[\d.]*(?:e-?\d+)?(?!\S)")
# Kaldi and MFA list silence and noise as if they were words.
_NOT_SPEECH = {"SIL", "SPN", "NSN", "SP", "LAU"}
# Beside whole readings, a lone N or V is more likely a part of speech than a reading.
_CONSONANTS = frozenset(PHONE_IDS) - VOWELS
_LAYOUT = "a row has the word first, then its phones, and no other column"


def read_file(path: str | PathLike[str]) -> Entries:
    """A row is a word and its phones, set apart by white space, commas, semicolons or bars."""
    try:
        lines = Path(path).read_text(encoding="utf-8-sig").splitlines()
    except OSError as error:
        raise InputError(f"cannot read the lexicon {str(path)!r}: {error.strerror}") from error
    except ValueError as error:
        raise InputError(f"cannot read the lexicon {str(path)!r}: save it as UTF-8 text") from error
    entries: Entries = {}
    fault = None
    for number, line in enumerate(lines, 1):
        if not (row := _ROW.match(_COMMENT.sub("", line))) or row["rest"].strip(' \t,;|"').upper() in _NOT_SPEECH:
            continue
        word = re.sub(r"(?<=.)\(\d+\)$", "", row["quoted"] or row["bare"] or "")
        if line[0] in "\t,;|" and base(word) in PHONE_IDS:
            word = ""  # The first column is blank.
        cells = [cell for part in _CELL_BREAK.split(row["rest"]) if (cell := _PROBABILITY.sub("", part).strip())]
        try:
            if any(" " in cell for cell in cells) and (stray := _CONSONANTS.intersection(map(str.upper, cells))):
                raise InputError(f"{word!r}: a column holds only {min(stray)!r}")
            if word or cells:
                _add(entries, word, cells)
        except InputError as error:
            # A header shows that the rows above it were a title, not faulty entries.
            is_header = not entries and _HEADER.search(line)
            fault = None if is_header else fault or f"lexicon {str(path)!r}, line {number}: {error} ({_LAYOUT})"
    if fault or not entries:
        raise InputError(fault or f"the lexicon {str(path)!r} has no entries")
    return entries


def read_mapping(words: Mapping[str, Pronunciations]) -> Entries:
    """A value is "K AE1 T" or ["K", "AE1", "T"], or a list of either for a word with several readings."""
    entries: Entries = {}
    for word, value in words.items():
        if not isinstance(word, str) or not isinstance(value, Sequence):
            raise InputError(f"a lexicon maps words to phones, not {reprlib.repr(word)} to {reprlib.repr(value)}")
        _add(entries, word, [value] if isinstance(value, str) else value)
    return entries


def _add(entries: Entries, word: str, cells: Sequence[str | Sequence[str]]) -> None:
    """The cells hold one phone each, or one whole reading each."""
    if not (key := headword(word.strip())):
        raise InputError("the word is missing")
    if len(key.split()) > 1:
        raise InputError(f"{reprlib.repr(word)}: give each word an entry of its own")
    one_phone_each = all(isinstance(cell, str) and len(cell.split()) == 1 for cell in cells)
    written: Iterable[object] = [cells] if one_phone_each else (c.split() if isinstance(c, str) else c for c in cells)
    readings = [parse_reading(word, phones) for phones in written]
    entries.setdefault(key, []).extend(readings)
