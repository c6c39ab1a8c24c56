"""Read a CSV or TSV file as a spreadsheet saves it, and write one that a spreadsheet can safely open.

Cells are read as text: each caller knows what its columns mean.
"""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any, TextIO

from elocute.errors import InputError
from elocute.files import replacing

MAX_BYTES = 256 * 2**20
SEPARATORS = "\t;,|"
# The separator and the header are found in the first lines.
SAMPLE_LINES = 50
# Text that a spreadsheet would run is written after an apostrophe. So is text that already looks so, to read back.
_FORMULA = re.compile(r"['\s]*[=+@-]")

type Row = tuple[int, list[str]]  # a line number and its cells


@dataclass(frozen=True)
class Table:
    header: list[str]
    columns: list[list[str]]
    lines: list[int]  # each row's line in the file
    header_line: int = 1

    def find(self, *names: str) -> int | None:
        """The place of the column with the first of these names that is present, in any case or spacing."""
        return find_column(self.header, *names)

    def column(self, *names: str) -> list[str]:
        return self.columns[require_column(self.header, *names)]


def find_column(header: list[str], *names: str) -> int | None:
    keys = [_key(name) for name in header]
    for name in names:
        if keys.count(_key(name)) > 1:
            raise InputError(f"two columns are named {name!r}")
        if _key(name) in keys:
            return keys.index(_key(name))
    return None


def require_column(header: list[str], *names: str) -> int:
    place = find_column(header, *names)
    if place is None:
        shown = ", ".join(map(repr, header[:8])) + (", ..." if len(header) > 8 else "")
        raise InputError(f"there is no column named {names[0]!r}; the columns are {shown}")
    return place


def read_table(path: str | PathLike[str], *, spaces: bool = False) -> Table:
    """Read a UTF-8 table. Titles above the header, empty rows, empty unnamed columns and repeated headers go.

    With `spaces`, those may separate the cells too, as R's write.table has them.
    """
    path = Path(path)
    with open_text(path, "CSV UTF-8") as file:
        _check_size(path)
        return _parse(file, path.name, spaces)


def is_json_lines(path: Path) -> bool:
    with open_text(path) as file:
        return path.suffix.lower() in (".jsonl", ".jsonlines", ".ndjson") or bool(re.match(r'\s*\{\s*"', file.read(99)))


def json_lines(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each line that is not empty: its number, and the JSON object on it."""
    with open_text(path) as file:
        _check_size(path)
        for number, line in enumerate(file, 1):
            if line.strip():
                try:
                    entry = json.loads(line, parse_constant=lambda _: None)
                except ValueError, RecursionError:
                    entry = None
                if not isinstance(entry, dict):
                    raise InputError(f"line {number} of {path.name} is not one whole JSON object")
                yield number, entry


def _check_size(path: Path) -> None:
    if (size := path.stat().st_size) > MAX_BYTES:
        raise InputError(f"{path} holds {size / 2**20:,.0f} MB, and the limit for a table is {MAX_BYTES >> 20} MB")


def stream_table(path: Path, columns: Mapping[str, Sequence[str]]) -> Iterator[tuple[int, dict[str, str] | InputError]]:
    """Each row's line and its cells, or what is wrong with it, from a table of any size.

    `columns` gives the names that each wanted column may have. The first must be there, and marks the header.
    """
    key = next(iter(columns.values()))
    with open_text(path, "CSV UTF-8") as file:
        first, rest = _split(file, path.name, forgiving=True)
        headers = (place for place, (_, cells) in enumerate(first) if find_column(cells, *key) is not None)
        start = next(headers, _header_place(first))
        # A title may be that one word.
        if start + 1 < len(first) and find_column(first[start + 1][1], *key) is not None:
            start += 1
        header = first[start][1]
        require_column(header, *key)
        places = {name: find_column(header, *names) for name, names in columns.items()}
        for line, cells in chain(first[start + 1 :], rest):
            if cells != header:
                try:
                    cells = _fit(line, cells, header)
                except InputError as error:
                    yield line, error
                else:
                    yield line, {name: cells[place] for name, place in places.items() if place is not None}


def kaldi_entries(path: Path) -> Iterator[tuple[int, str, str]]:
    """Each line of a Kaldi table that is not empty: its number, its key, and its value, which may be empty."""
    with open_text(path) as file:
        for number, line in enumerate(file, 1):
            if parts := line.strip().split(maxsplit=1):
                yield number, parts[0], "".join(parts[1:])


@contextmanager
def open_text(path: Path, save_as: str = "UTF-8") -> Iterator[TextIO]:
    """A UTF-8 file, with its line ends as they are. What stops it from being read is an InputError."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            yield file
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text: save it as '{save_as}'") from None
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def write_table(path: str | PathLike[str], header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    """Write a CSV file, whole or not at all. Text stays text in a spreadsheet; None and NaN are empty cells."""
    # Without the byte-order mark, Excel misreads IPA and accented names.
    with replacing(Path(path)) as raw, io.TextIOWrapper(raw, "utf-8-sig", "backslashreplace", newline="") as file:
        csv.writer(file).writerows(map(_shielded, row) for row in chain([header], rows))


def _shielded(cell: object) -> object:
    if cell is None or isinstance(cell, Real):
        return cell if cell == cell else None
    text = str(cell)
    return f"'{text}" if _FORMULA.match(text) else text


def _unshielded(cell: str) -> str:
    return cell[1:].lstrip() if cell.startswith("'") and _FORMULA.match(cell) else cell


def _key(name: str) -> str:
    return re.sub(r"[\s_-]+", "", name).casefold()


def _split(
    file: Iterator[str], name: str, forgiving: bool = False, spaces: bool = False
) -> tuple[list[Row], Iterator[Row]]:
    """The first rows, and the rest."""
    sample = list(islice(file, SAMPLE_LINES))
    if any("\0" in line for line in sample):
        raise InputError(f"{name} is not UTF-8 text: save it as 'CSV UTF-8'")
    if sample and (declared := re.fullmatch(r'"?sep=(.)"?\s*', sample[0], re.IGNORECASE)):
        separator, sample[0] = declared[1], "\n"
    else:
        separator = max(SEPARATORS, key=lambda separator: _evidence(sample, separator))
        quoted_names = any(re.fullmatch(r'"[^"]*"( "[^"]*")+\s*', line) for line in sample[:5])
        if spaces and (quoted_names or not _evidence(sample, separator)[0]):
            separator = " "
    lines: Iterable[str] = chain(sample, file)
    rows = _rows(map(str.strip, lines) if separator == " " else lines, separator, forgiving)
    first = list(islice(rows, SAMPLE_LINES))
    if not first:
        raise InputError(f"{name} is empty")
    return first, rows


def _parse(file: Iterator[str], name: str, spaces: bool) -> Table:
    first, rows = _split(file, name, spaces=spaces)
    start = _header_place(first)
    (header_line, header), first = first[start], first[start + 1 :]
    if first and all(len(cells) == len(header) + 1 for _, cells in first) and any(cells[-1] for _, cells in first):
        header = ["", *header]  # R leaves its column of row names out of the header

    columns: list[list[str]] = [[] for _ in header]
    lines: list[int] = []
    distinct: dict[str, str] = {}  # one string for each value takes a fraction of the memory
    body = (row for row in chain(first, rows) if row[1] != header or _is_number(header[-1]))
    while batch := list(islice(body, 1000)):
        lines += (line for line, _ in batch)
        fitted = (cells if len(cells) == len(header) else _fit(line, cells, header) for line, cells in batch)
        for column, cells in zip(columns, zip(*fitted, strict=True), strict=True):
            column += map(distinct.setdefault, cells, cells, strict=True)
    keep = [place for place, column in enumerate(columns) if header[place] or any(column)]
    return Table([header[place] for place in keep], [columns[place] for place in keep], lines, header_line)


def _evidence(sample: list[str], separator: str) -> tuple[int, int]:
    """How many rows share a width above one, and how few quotation marks are left unexplained."""
    try:
        rows = list(csv.reader(sample, delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return 0, 0
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    return max(widths.values(), default=0), -sum(cell.count('"') for cells in rows for cell in cells)


def _rows(lines: Iterable[str], separator: str, forgiving: bool) -> Iterator[Row]:
    """If `forgiving`, quotation marks that make no sense as CSV within one line are part of its text."""
    latest = ""
    # Strict, because a stray quotation mark would otherwise swallow the rows after it.
    reader = csv.reader((latest := text for text in lines), delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        line = reader.line_num + 1
        try:
            raw = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            if not forgiving or reader.line_num > line:
                raise InputError(
                    f"line {line}: {error}; a cell with quotation marks must be quoted, and its own doubled"
                ) from None
            raw = latest.split(separator)
        cells = list(map(str.strip, raw))
        if any(cells):
            yield line, list(map(_unshielded, cells)) if "'" in "".join(cells) else cells


def _header_place(rows: list[Row]) -> int:
    """The first row that is not a title: one cell of text, or a label and a value above a wider table."""
    width = len({place for _, cells in rows for place, cell in enumerate(cells) if cell})
    usual = Counter(len(cells) for _, cells in rows).most_common(1)[0][0]
    for place, (_, cells) in enumerate(rows):
        filled = [cell for cell in cells if cell]
        short = len(filled) <= min(2, width - 2) or len(filled) == 1 < width or len(cells) < usual - 1
        # A label and a value above three columns is as short as R's header, but a full header follows it.
        labelled = len(filled) == 2 < width and cells[0] and _is_header(rows[place + 1 : place + 2], width)
        if _is_number(filled[0]) or not (short or labelled):
            return place
    return 0


def _is_header(rows: list[Row], width: int) -> bool:
    return any(sum(bool(cell) and not _is_number(cell) for cell in cells) == width for _, cells in rows)


def _is_number(cell: str) -> bool:
    return re.fullmatch(r"[-+]?\d*[.,]?\d+(e[-+]?\d+)?%?", cell, re.IGNORECASE) is not None


def _fit(line: int, cells: list[str], header: list[str]) -> list[str]:
    """A row at the header's width, if it differs only by separators at its end."""
    if any(cells[len(header) :]) or any(header[len(cells) :]):
        raise InputError(f"line {line} has {len(cells)} cells, but the header has {len(header)}")
    return (cells + [""] * len(header))[: len(header)]
