"""From an array, a data frame or a file, wide or long, to checked responses."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike

from elocute.errors import InputError
from elocute.irt.arrays import Array
from elocute.irt.columns import Columns, check_spelling, columns_of, is_tabular, parse_number
from elocute.irt.responses import Cells, ModelName, Responses, checked, choose_model
from elocute.tables import find_column, require_column

RESPONDENT = ("respondent", "recognizer")
ID_NAMES = {"", "id", "unnamed: 0", "respondent", "item"}
SUMMARY_NAMES = {"total", "totals", "grand total", "sum", "mean", "average"}


class Layout(TypedDict, total=False):
    """How to read a wide table."""

    items_in_rows: bool
    id_column: str | None
    ignore: Sequence[str]  # columns that hold no responses
    words: ArrayLike | str | None  # makes the cells errors: a column's name, or numbers that broadcast to the table


@dataclass(frozen=True)
class _Wide:
    values: Array
    rows: tuple[str, ...]
    columns: tuple[str, ...]
    where: Callable[[int, int], str]
    words: ArrayLike | None


def read_responses(
    source: Any, model: str | None = None, ratings: tuple[float, ...] = (), /, **layout: Unpack[Layout]
) -> tuple[Responses, ModelName]:
    if unknown := layout.keys() - Layout.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    if not is_tabular(source):
        cells = _unpivot(_wide_array(source, layout), layout)
    elif _is_long(table := columns_of(source)):
        if layout.get("items_in_rows") or layout.get("id_column"):
            raise InputError("this is a long table, whose columns name the ids: leave out the options for wide tables")
        cells = long_cells(table, table.ids(require_column(table.header, "item")), model, layout.get("words"))
        check_spelling(table, cells.items, cells.item, cells.respondent)
    else:
        cells = _unpivot(_wide_table(table, layout), layout)
    name = choose_model(model, cells)
    return checked(cells, name, ratings), name


def long_cells(table: Columns, items: tuple[tuple[str, ...], Array], model: str | None, words: object = None) -> Cells:
    """A row is a cell. `items` holds the item ids and each row's place among them."""
    header, (item_ids, item) = table.header, items
    respondents, respondent = table.ids(require_column(header, *RESPONDENT))
    keys = respondent.astype(np.int64) * len(item_ids) + item
    order = np.argsort(keys, kind="stable")
    if (repeats := np.flatnonzero(np.diff(keys[order]) == 0)).size:
        at = repeats[order[repeats + 1].argmin()]
        first, again = order[at], order[at + 1]
        raise InputError(
            f"{table.row(again)} repeats the cell on {table.row(first)}: "
            f"respondent {respondents[respondent[first]]!r}, item {item_ids[item[first]]!r}"
        )
    check_spelling(table, respondents, respondent, item)
    if not isinstance(words, str | None):
        raise InputError("a long table takes its word counts from a column: give words= as that column's name")
    counted = find_column(header, "errors") is not None and (
        find_column(header, "response") is None or str(model).lower() in ("counts", "none")
    )
    values = table.numbers(require_column(header, "errors" if counted else "response"), whole=counted)
    lengths = table.numbers(require_column(header, words or "words"), whole=True) if counted else None
    return Cells(respondents, item_ids, respondent, item, values, lengths, table.row)


def _is_long(table: Columns) -> bool:
    """Two of a long table's three kinds of column are enough, so that a missing third is reported as such."""
    kinds = RESPONDENT, ("item",), ("response", "errors")
    return sum(find_column(table.header, *names) is not None for names in kinds) >= 2


def _wide_array(source: Any, layout: Layout) -> _Wide:
    if layout.get("id_column") or layout.get("ignore") or isinstance(layout.get("words"), str):
        raise InputError("an array has no named columns")
    if hasattr(source, "tocoo"):
        raise InputError("a sparse matrix cannot tell 0 from missing: give the columns respondent, item and response")
    values = _floats(source, "the responses")
    if values.ndim != 2:
        raise InputError(f"the responses must have two dimensions, respondents by items, not the shape {values.shape}")
    rows, columns = (tuple(map(str, range(size))) for size in values.shape)
    return _Wide(values, rows, columns, lambda row, column: f"row {row}, column {column} (from 0)", layout.get("words"))


def _floats(source: Any, name: str) -> Array:
    try:
        if np.ma.isMaskedArray(source):
            return np.asarray(np.ma.filled(source.astype(float), np.nan))
        return np.asarray(source, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be a rectangle of numbers, with NaN for a missing cell: {error}") from None


def _wide_table(table: Columns, layout: Layout) -> _Wide:
    header, words, ignore = table.header, layout.get("words"), layout.get("ignore", ())
    if not table.data or not len(table.data[0]):
        raise InputError("the table has no rows of responses")
    unused = {require_column(header, name) for name in ([ignore] if isinstance(ignore, str) else ignore)}
    if isinstance(words, str):
        unused.add(place := require_column(header, words))
        words = table.numbers(place, whole=True)[:, None]

    id_place = None
    if (id_column := layout.get("id_column")) is not None:
        id_place = require_column(header, id_column)
    elif 0 not in unused and _holds_ids(table):
        id_place = 0
    if id_place is None:
        rows = tuple(map(str, range(len(table.data[0])) if table.labels is None else table.labels))
    else:
        unused.add(id_place)
        distinct, codes = table.ids(id_place)
        rows = tuple(distinct[code] for code in codes)
    places = [place for place in range(len(header)) if place not in unused]
    if not places:
        raise InputError("the table has no columns of responses; are they separated by commas, semicolons or tabs?")
    columns = tuple(header[place] for place in places)
    _check_ids(rows, table.row)
    _check_ids(columns, lambda column: f"column {places[column] + 1}")

    def where(row: int, column: int) -> str:
        hint = " (if it holds ids, name it with --id-column)" if places[column] == 0 else ""
        return table.cell(row, places[column]) + hint

    values = np.column_stack([table.numbers(place, whole=words is not None) for place in places])
    return _Wide(values, rows, columns, where, words)


def _holds_ids(table: Columns) -> bool:
    """Whether the first column is text. A slip among responses must not turn a whole item into ids."""
    if table.header[0].casefold() in ID_NAMES:
        return True
    counts = Counter(table.texts(0))
    numbers = {text: parse_number(text) for text in counts}
    text = sum(count for cell, count in counts.items() if numbers[cell] is None)
    responses = sum(count for cell, count in counts.items() if (n := numbers[cell]) is not None and 0 <= n <= 1)
    return text > responses


def _check_ids(ids: tuple[str, ...], where: Callable[[int], str]) -> None:
    seen: dict[str, int] = {}
    for place, id in enumerate(ids):
        if not id:
            raise InputError(f"{where(place)} has no name")
        if seen.setdefault(id, place) != place:
            raise InputError(f"{where(place)} repeats the id {id!r} of {where(seen[id])}")
    if ids[-1].casefold().rstrip(":") in SUMMARY_NAMES:
        raise InputError(f"{where(len(ids) - 1)} is named {ids[-1]!r}: remove it if it is a summary, or else rename it")


def _unpivot(wide: _Wide, layout: Layout) -> Cells:
    filled = ~np.isnan(wide.values)
    # Faster than np.nonzero, whose strided results also slow every later pass.
    row = np.arange(len(filled)).repeat(filled.sum(axis=1))
    column = np.broadcast_to(np.arange(filled.shape[1]), filled.shape)[filled]
    words = None
    if wide.words is not None:
        words = _floats(wide.words, "words")
        if words.ndim == 1 and layout.get("items_in_rows"):
            words = words[:, None]
        try:
            words = np.broadcast_to(words, filled.shape)[filled]
        except ValueError:
            raise InputError(f"words has the shape {words.shape}, which does not fit {filled.shape}") from None

    def where(cell: int) -> str:
        return wide.where(int(row[cell]), int(column[cell]))

    cells = Cells(wide.rows, wide.columns, row, column, wide.values[filled], words, where)
    if layout.get("items_in_rows"):
        return replace(cells, respondents=wide.columns, items=wide.rows, respondent=column, item=row)
    return cells
