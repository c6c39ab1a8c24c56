"""Read a user's pronunciations from a file or a mapping."""

import csv
import re
import reprlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product
from os import PathLike
from pathlib import Path

from elocute.errors import InputError
from elocute.tables import SAMPLE_LINES, open_text
from elocute.text.characters import headword
from elocute.text.phones import PHONE_IDS, Reading, base, is_phone, parse_reading
from elocute.text.transcription import parse_transcription

type Entries = dict[str, list[Reading]]
type Pronunciations = str | Sequence[str] | Sequence[Sequence[str]]

_COMMENT = re.compile(r'^\s*"?(?:;;;|#|sep=.$).*|\s#.*')
_ROW = re.compile(r'[\s,;|]*(?:"(?P<quoted>[^"]*)"|(?P<bare>[^\s,;|]+))(?P<rest>.*)')
_PHONES_NAME = r"(?:pron(?:unciation)?|phone(?:me|tic)?|arpabet|ipa|transcription|reading|sound)s?"
_HEADER = re.compile(rf"(?i)\b{_PHONES_NAME}\b")
_WORD_COLUMN = re.compile(r"(?i)(?:head)?words?|terms?|spelling|entry|text|names?|graphemes?|orthography")
_PHONES_COLUMN = re.compile(rf"(?i)(?:\w+[\W_]+)?{_PHONES_NAME}[\W_]*(?:\d+|\(.*\)|us|uk|gb)?|alt\w*|variant ?\d*")
_SEPARATORS = "\t,;|"
_CELL_BREAK = re.compile(f'[{_SEPARATORS}"]')
_MORE_WORDS = re.compile(r"[^\S\t]+[^\W\d]")
_PROBABILITY = re.compile(r"(?<!\S)\d[\d.]*(?:e-?\d+)?(?!\S)")
_LIKE_A_PHONE = re.compile(r"[A-Za-z]{1,2}\d?|[A-Z]{3}\d")
# Kaldi and MFA list silence and noise as if they were words.
_NOT_SPEECH = {"SIL", "SPN", "NSN", "SP", "LAU"}
_LAYOUT = "a row has the word first and then its phones, unless a header names the columns 'word' and 'phones'"

type _Row = tuple[int, str, list[str]]  # a line number, a word and the cells with its phones


def read_file(path: str | PathLike[str]) -> Entries:
    """A row is a word and its phones, set apart by white space, commas, semicolons or bars. Notes are passed over."""
    with open_text(Path(path)) as file:
        lines = file.read().splitlines()
    entries: Entries = {}
    fault = None
    for number, word, cells in _named_rows(lines) or _plain_rows(lines):
        try:
            if (word or cells) and " ".join(cells).upper() not in _NOT_SPEECH:
                _add(entries, re.sub(r"(?<=.)\(\d+\)$", "", word), cells)
        except InputError as error:
            # A header shows that the rows above it were a title, not faulty entries.
            is_header = not entries and _HEADER.search(lines[number - 1])
            fault = None if is_header else fault or f"lexicon {str(path)!r}, line {number}: {error} ({_LAYOUT})"
    if fault or not entries:
        raise InputError(fault or f"the lexicon {str(path)!r} has no entries")
    return entries


def _named_rows(lines: Sequence[str]) -> Iterator[_Row] | None:
    """The rows under a header that names other columns too, or puts the word's after another; None without one."""
    for (start, line), separator in product(enumerate(lines[:SAMPLE_LINES]), _SEPARATORS):
        header = [name.strip(' "') for name in line.split(separator)]
        named = [place for place, name in enumerate(header) if _WORD_COLUMN.fullmatch(name)]
        phones = [place for place, name in enumerate(header) if _PHONES_COLUMN.fullmatch(name)]
        if named and phones:
            word = min(named, key=lambda place: "word" not in header[place].lower())
            is_plain = word == 0 and sum(map(bool, header)) == 2 and "ipa" not in line.lower()
            return None if is_plain else _columns(lines, start, separator, word, phones)
    return None


def _columns(lines: Sequence[str], start: int, separator: str, word: int, phones: Sequence[int]) -> Iterator[_Row]:
    # Strict, because a stray quotation mark would otherwise swallow the rows after it.
    reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True, strict=True)
    try:
        header = next(reader)
        in_ipa = {place for place in phones if "ipa" in "".join(header[place : place + 1]).lower()}
        for row in reader:
            cells = {place: cell.strip() for place, cell in enumerate(row) if cell.strip()}
            if row != header and not (row and _COMMENT.match(row[0])):
                written = [cells[place] for place in phones if place in cells and place not in in_ipa]
                written = written or [f"/{cells[place]}/" for place in in_ipa if place in cells]
                parts = [part.strip() for cell in written for part in _CELL_BREAK.split(cell) if part.strip()]
                yield start + reader.line_num, cells.get(word, ""), parts
    except csv.Error as error:
        raise InputError(f"the lexicon's line {start + reader.line_num} is not valid CSV: {error}") from error


def _plain_rows(lines: Sequence[str]) -> Iterator[_Row]:
    for number, line in enumerate(lines, 1):
        if row := _ROW.match(_COMMENT.sub("", line)):
            word = row["quoted"] or row["bare"] or ""
            if line[0] in _SEPARATORS and base(word) in PHONE_IDS:
                word = ""  # The first column is blank.
            cells = [cell for part in _CELL_BREAK.split(row["rest"]) if (cell := _PROBABILITY.sub("", part).strip())]
            # In "ice cream,AY1 S K R IY1 M", "cream" is no note, nor is "cat" in "K AE1 T,cat".
            goes_on = (
                cells and _MORE_WORDS.match(row["rest"]) and (is_phone(word) or not _mostly_phones(cells[0].split()))
            )
            yield number, word, cells if goes_on else _without_notes(cells)


def _without_notes(cells: list[str]) -> list[str]:
    """The cells that are meant as phones, right or wrong, so that a slip in one is reported and not passed over."""
    whole = [cell for cell in cells if len(cell.split()) > 1 and _mostly_phones(cell.split())]
    if whole:
        # Beside whole readings, a lone N or V is a part of speech.
        return [cell for cell in cells if cell in whole or (is_phone(cell) and cell[-1].isdecimal())]
    return [cell for cell in cells if _LIKE_A_PHONE.fullmatch(cell)] if cells and is_phone(cells[0]) else cells


def _mostly_phones(parts: Sequence[str]) -> bool:
    return any(map(is_phone, parts)) and 2 * sum(bool(_LIKE_A_PHONE.fullmatch(part)) for part in parts) > len(parts)


def read_mapping(words: Mapping[str, Pronunciations]) -> Entries:
    """A value is "K AE1 T" or ["K", "AE1", "T"], or a list of either for a word with several readings."""
    entries: Entries = {}
    for word, value in words.items():
        if not isinstance(word, str) or not isinstance(value, Sequence):
            raise InputError(f"a lexicon maps words to phones, not {reprlib.repr(word)} to {reprlib.repr(value)}")
        _add(entries, word, [value] if isinstance(value, str) else value)
    return entries


def _add(entries: Entries, word: str, cells: Sequence[str | Sequence[str]]) -> None:
    """The cells hold one phone each, or one whole reading each. IPA is told by its symbols or its slashes."""
    if not (key := headword(word.strip())):
        raise InputError("the word is missing")
    if len(key.split()) > 1:
        raise InputError(f"{reprlib.repr(word)}: give each word an entry of its own")
    if cells and all(isinstance(cell, str) and re.search(r"^[/\[]|[^\0-\x7f]", cell) for cell in cells):
        entries.setdefault(key, []).extend(parse_transcription(word, cell) for cell in cells)
        return
    one_phone_each = all(isinstance(cell, str) and len(cell.split()) == 1 for cell in cells)
    written: Iterable[object] = [cells] if one_phone_each else (c.split() if isinstance(c, str) else c for c in cells)
    readings = [parse_reading(word, phones) for phones in written]
    entries.setdefault(key, []).extend(readings)
