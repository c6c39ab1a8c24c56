"""Named columns from a file, a data frame or a mapping, read as ids or as numbers."""

import re
import sys
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from elocute.errors import InputError
from elocute.irt.arrays import Array
from elocute.irt.responses import check_size
from elocute.tables import is_json_lines, json_lines, read_table

MISSING = {"", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", ".", "-", "–", "—"}
BOOLEANS = {"true": 1.0, "false": 0.0}
TEXT_COLUMN = "; if the column holds no responses, name it with --id-column or --ignore-column"


@dataclass(frozen=True)
class Columns:
    header: list[str]
    data: list[Sequence[Any] | Array]
    row: Callable[[int], str]  # how a message names a row
    labels: Sequence[Any] | None = None  # a data frame's own row names

    def cell(self, row: int, place: int) -> str:
        return f"{self.row(row)}, column {self.header[place]!r}"

    def numbers(self, place: int, whole: bool = False) -> Array:
        """A column as floats, with NaN for a missing cell. `whole` says that it should hold counts."""
        column = self.data[place]
        if isinstance(column, np.ndarray) and column.dtype.kind in "biuf":
            return column.astype(float)
        texts = self.texts(place)
        parsed = {text: parse_number(text) for text in dict.fromkeys(texts)}
        for text, number in parsed.items():
            if number is None:
                hint = "" if any(map(_is_filled, parsed.values())) else TEXT_COLUMN
                raise InputError(f"{self.cell(texts.index(text), place)}: {text[:40]!r} is not a number{hint}")
            if whole and re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text):
                raise InputError(
                    f"{self.cell(texts.index(text), place)}: {text!r} could be a decimal or thousands; "
                    "write counts with no separator"
                )
        return np.array(list(map(parsed.__getitem__, texts)), dtype=float)

    def texts(self, place: int) -> list[str]:
        column = self.data[place]
        return list(map(str, column.tolist() if isinstance(column, np.ndarray) else column))

    def ids(self, place: int) -> tuple[tuple[str, ...], Array]:
        """The distinct ids in order of appearance, and each row's place among them."""
        texts = self.texts(place)
        codes = {text: code for code, text in enumerate(dict.fromkeys(texts))}
        for blank in codes.keys() & {"", "nan", "None", "<NA>"}:
            row = texts.index(blank)
            if not blank or not isinstance(self.data[place][row], str):
                raise InputError(f"{self.cell(row, place)}: the id is missing")
        return tuple(codes), np.fromiter(map(codes.__getitem__, texts), np.intp, len(texts))


def check_spelling(table: Columns, ids: tuple[str, ...], codes: Array, partners: Array) -> None:
    """Refuse ids that differ only as a slip would, unless two of them meet the same partner and so must be distinct."""
    first: dict[str, int] = {}
    folded = (unicodedata.normalize("NFKC", id).casefold().rstrip(".") for id in ids)
    merged = np.array([first.setdefault(key, code) for code, key in enumerate(folded)], dtype=np.int64)
    if len(first) < len(ids) and len(np.unique(merged[codes] + len(ids) * partners)) == len(
        np.unique(codes + len(ids) * partners)
    ):
        row = int((merged[codes] != codes).argmax())
        raise InputError(
            f"{table.row(row)}: {ids[codes[row]]!r} looks like a slip for {ids[merged[codes[row]]]!r}; "
            "spell them alike if they are the same, or else rename one"
        )


def parse_number(text: str) -> float | None:
    """NaN for a missing cell, and None for text that is not a number."""
    text = text.strip().casefold()
    if text in MISSING:
        return np.nan
    if text in BOOLEANS:
        return BOOLEANS[text]
    try:
        number = float(text.removesuffix("%").replace(",", ".").replace("−", "-").replace("_", "?"))
    except ValueError:
        return None
    return number / 100 if text.endswith("%") else number


def is_tabular(source: object) -> bool:
    return isinstance(source, str | PathLike | Mapping) or hasattr(source, "columns")


def columns_of(source: Any) -> Columns:
    """The columns of a path, a mapping of names to columns, or a data frame such as pandas or Polars makes."""
    if isinstance(source, str | PathLike):
        return _file_columns(source)
    if not is_tabular(source):
        raise InputError(f"expected a path, a data frame or a mapping of columns, but got {type(source).__name__}")
    names = list(source if isinstance(source, Mapping) else source.columns)
    data: list[Sequence[Any] | Array] = [np.asarray(source[name]) for name in names]
    for name, column in zip(names, data, strict=True):
        if np.ndim(column) != 1 or len(column) != len(data[0]):
            raise InputError(f"column {str(name)!r} must appear once, and be as long as the others")
    labels = getattr(source, "index", None)
    return Columns([str(name) for name in names], data, lambda row: f"row {row} (from 0)", labels)


def _file_columns(path: str | PathLike[str]) -> Columns:
    if is_json_lines(Path(path)):
        return _subjects(Path(path))
    table = read_table(path, spaces=True)
    header, data, lines = table.header, table.columns, table.lines
    check_size(len(lines))
    # Names are never all valid responses, except for a data frame's numbered columns, which go past 1.
    if len(header) > 2 and all(map(_is_response, header[1:])) and any(header[1:]):
        data = [[name, *column] for name, column in zip(header, data, strict=True)]
        numbered = len(header) if _is_response(header[0]) else len(header) - 1
        header, lines = ["", *map(str, range(numbered))][-len(header) :], [table.header_line, *lines]
    return Columns(header, list(data), lambda row: f"line {lines[row]}")


def _subjects(path: Path) -> Columns:
    """py-irt's JSON lines, as a long table."""
    respondents, items, responses, lines = list[str](), list[str](), list[str](), list[int]()
    for line, entry in json_lines(path):
        subject, answers = entry.get("subject_id"), entry.get("responses")
        if not isinstance(subject, str | int) or not isinstance(answers, dict):
            raise InputError(f"line {line} must have a 'subject_id', and 'responses' with a number for each item")
        respondents += [str(subject)] * len(answers)
        items += map(sys.intern, answers)
        responses += (sys.intern(str(answer)) for answer in answers.values())
        lines += [line] * len(answers)
        check_size(len(lines))
    return Columns(
        ["respondent", "item", "response"], [respondents, items, responses], lambda row: f"line {lines[row]}"
    )


def _is_filled(number: float | None) -> bool:
    return number is not None and not np.isnan(number)


def _is_response(text: str) -> bool:
    number = parse_number(text)
    return number is not None and not (number < 0 or number > 1)
