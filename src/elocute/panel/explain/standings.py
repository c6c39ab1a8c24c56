"""Rows of a league table: plain WER, an estimate with its interval, and the places that ties leave open."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from elocute.irt.arrays import Array
from elocute.irt.estimates import Estimates
from elocute.irt.groups import Groups, clustered_variance, reach
from elocute.irt.records import Record, records

# Pairs grow with the square of the members, so past this many there are intervals but no ties.
MOST_COMPARED = 500


def ratio_margins(errors: Array, words: Array, member: Groups, cluster: Groups) -> tuple[Array, Array]:
    """Each member's total errors over total words, and half its 95% interval, with the clusters as the sample."""
    total = member.sum(words)
    ratio = member.sum(errors) / total
    variance = clustered_variance(errors - ratio[member.codes] * words, member, cluster)
    return ratio, reach(member, cluster) * np.sqrt(variance) / total


def error_rates(errors: Array, words: Array, member: Groups, cluster: Groups) -> list[Record]:
    """A row for each member. The interval is symmetric in the logarithm, so that it stays above zero."""
    wer, margin = ratio_margins(errors, words, member, cluster)
    stretch = np.exp(margin / np.where(wer, wer, np.nan))
    columns = (column.tolist() for column in (wer, stretch, member.sum(), member.sum(errors), member.sum(words)))
    return [
        {
            "id": id,
            "wer": rate,
            "wer_interval": [rate / factor, rate * factor] if factor > 0 else None,
            "cells": cells,
            "errors": int(wrong),
            "words": int(total),
        }
        for id, rate, factor, cells, wrong, total in zip(member.ids, *columns, strict=True)
    ]


def add_estimates(rows: dict[str, Record], name: str, estimates: Estimates | None) -> None:
    for row in rows.values():
        row |= dict.fromkeys((name, f"{name}_se", f"{name}_interval", "rank", "ties"))
    for record in records({name: estimates}):
        rows[record["id"]] |= record


def add_places(rows: dict[str, Record], ids: Sequence[str], ahead: Array) -> None:
    """`ahead` is ids by ids. A `rank` holds the best and the worst place that its ties allow."""
    for place, id in enumerate(ids):
        rows[id]["rank"] = [1 + int(ahead[:, place].sum()), len(ids) - int(ahead[place].sum())]
        rows[id]["ties"] = [other for other in compress(ids, ~ahead[place] & ~ahead[:, place]) if other != id]
