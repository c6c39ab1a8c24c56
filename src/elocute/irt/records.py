"""Estimates as JSON-ready rows."""

from collections.abc import Sequence
from dataclasses import asdict
from itertools import combinations
from math import isnan
from typing import Any

from elocute.irt.estimates import Estimates

type Record = dict[str, Any]

# Pairs grow with the square of the respondents, so past this many they are given only on request.
ALL_PAIRS_UP_TO = 20


def records(estimates: dict[str, Estimates | None], **others: Sequence[Any]) -> list[Record]:
    """A row for each id, with each estimate as `name`, `name_se` and `name_interval`."""
    columns: dict[str, Sequence[Any]] = {}
    for name, estimate in estimates.items():
        if estimate is not None:
            columns["id"] = estimate.ids
            columns[name] = estimate.value.tolist()
            columns[f"{name}_se"] = estimate.se.tolist()
            columns[f"{name}_interval"] = list(
                map(list, zip(estimate.low.tolist(), estimate.high.tolist(), strict=True))
            )
    columns |= others
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def listed(name: str, steps: Sequence[Estimates]) -> dict[str, list[Any]]:
    """Columns for `records` in which each id has a list, with None for an estimate that is NaN."""
    rows = list(zip(*(records({name: step}) for step in steps), strict=True))
    keys = (name, f"{name}_se", f"{name}_interval") if steps else ()
    return {key: [[None if isnan(step[name]) else step[key] for step in row] for row in rows] for key in keys}


def differences(estimates: Estimates) -> list[Record]:
    pairs = combinations(estimates.ids, 2) if len(estimates) <= ALL_PAIRS_UP_TO else ()
    return [asdict(estimates.compare(*pair)) for pair in pairs]
