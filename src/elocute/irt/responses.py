"""A table of responses as a list of filled cells, checked once on the way in."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, get_args

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from elocute.errors import InputError
from elocute.irt.arrays import Array

type ModelName = Literal["beta3", "counts", "rasch", "1pl", "2pl", "3pl", "graded"]
MODELS: tuple[ModelName, ...] = get_args(ModelName.__value__)
BINARY_MODELS = MODELS[2:6]
SPEECH_MODELS = MODELS[:2]  # whose abilities run from 0 to 1

MAX_RESPONSES = 20_000_000
MAX_IDS = 1_000_000
MAX_WORDS = 1_000_000
MAX_RATINGS = 21


@dataclass(frozen=True, eq=False)
class Responses:
    respondents: tuple[str, ...]
    items: tuple[str, ...]
    respondent: Array  # for each cell, a place in `respondents`
    item: Array
    values: Array  # from 0 to 1, higher is better; for counts, word accuracy with errors capped at the words
    words: Array  # ones if the table had none
    ratings: tuple[float, ...] = ()  # in a graded table, where a value is a position between the first and the last

    @cached_property
    def per_item(self) -> Array:
        return np.bincount(self.item, minlength=len(self.items))

    @cached_property
    def per_respondent(self) -> Array:
        return np.bincount(self.respondent, minlength=len(self.respondents))

    def every(self, stride: int, side: Literal["respondents", "items"]) -> Responses:
        """The cells of evenly spaced members of one side."""
        down, across = (1, stride) if side == "items" else (stride, 1)
        keep = (self.respondent % down == 0) & (self.item % across == 0)
        places = self.respondent[keep] // down, self.item[keep] // across
        return Responses(
            self.respondents[::down], self.items[::across], *places, self.values[keep], self.words[keep], self.ratings
        )


@dataclass(frozen=True)
class Cells:
    """Unchecked cells, where NaN is missing. `where` describes a cell's place in the user's table."""

    respondents: tuple[str, ...]
    items: tuple[str, ...]
    respondent: Array
    item: Array
    values: Array  # responses, or errors if there are words
    words: Array | None
    where: Callable[[int], str]


def check_size(cells: int) -> None:
    if cells > MAX_RESPONSES:
        raise InputError(f"the table has {cells:,} responses, and the limit is {MAX_RESPONSES:,}")


def choose_model(model: str | None, cells: Cells) -> ModelName:
    """The named model, or else the one that suits the responses."""
    if model is None:
        if cells.words is not None:
            return "counts"
        # A slip, or a column of ids, must not turn another table into ratings.
        above = cells.values > 1
        if 2 * len(np.unique(cells.item[above])) > len(cells.items) and above.mean() > 0.1:
            return "graded"
        return "beta3" if np.any((cells.values > 0) & (cells.values < 1)) else "2pl"
    for name in MODELS:
        if name == str(model).lower():
            return name
    raise InputError(f"unknown model {model!r}: choose from {', '.join(MODELS)}")


def checked(cells: Cells, model: ModelName, ratings: tuple[float, ...] = ()) -> Responses:
    """The filled cells, if each is valid for the model. A graded table has `ratings`, or else those that it uses."""
    values, words = cells.values, cells.words
    filled = ~np.isnan(values)
    check_size(int(filled.sum()))
    if not filled.any():
        raise InputError("the table holds no responses")
    if (most := max(len(cells.respondents), len(cells.items))) > MAX_IDS:
        raise InputError(f"the table has {most:,} respondents or items, and the limit is {MAX_IDS:,}")

    def require(valid: Array, shown: Array, rule: str) -> None:
        if (bad := filled & ~valid).any():
            cell = int(bad.argmax())
            found = "nothing" if np.isnan(shown[cell]) else f"{shown[cell]:.12g}"
            raise InputError(f"{cells.where(cell)}: {rule}, but found {found}")

    if words is None:
        if model == "counts":
            raise InputError(
                "the counts model needs word counts: give the columns respondent, item, errors and words, "
                "or the words of a wide table (--words-column, or words= in Python)"
            )
        if model == "beta3":
            require((values >= 0) & (values <= 1), values, "a beta3 response must be from 0 to 1")
        elif model == "graded":
            require(np.isfinite(values), values, "a rating must be finite")
            ratings = ratings or tuple(np.unique(values[filled]).tolist())
            if len(ratings) > MAX_RATINGS:
                raise InputError(
                    f"the table has {len(ratings):,} different ratings, and the limit is {MAX_RATINGS}: name any "
                    "column of ids with --id-column, and fit shares from 0 to 1 with beta3"
                )
            require(np.isin(values, ratings), values, f"the ratings are {', '.join(f'{r:g}' for r in ratings)}")
            values = (values - ratings[0]) / (ratings[-1] - ratings[0] or 1)
        else:
            require((values == 0) | (values == 1), values, f"a {model} response must be 0 or 1")
    else:
        if model not in SPEECH_MODELS:
            taken = "ratings" if model == "graded" else "responses of 0 or 1"
            raise InputError(f"{model} takes {taken}, not errors and words: use the counts model")
        whole = np.isfinite(values) & (values == np.rint(values))
        require(whole & (values >= 0), values, "errors must be a whole number, 0 or more")
        valid = (words >= 1) & (words <= MAX_WORDS) & (words == np.rint(words))
        require(valid, words, f"words must be a whole number from 1 to {MAX_WORDS:,}")

    keep = slice(None) if filled.all() else filled
    values = values[keep]
    if words is not None:
        words = words[keep]
        values = 1 - np.minimum(values, words) / words
    return Responses(
        cells.respondents,
        cells.items,
        cells.respondent[keep],
        cells.item[keep],
        values,
        np.broadcast_to(1.0, len(values)) if words is None else words,
        ratings,
    )


def check_connected(responses: Responses, names: tuple[str, str] = ("respondent", "item"), alone: bool = False) -> None:
    """Require that the cells link all their respondents and items: two or more of each, or one respondent `alone`."""
    first, second, ids = responses.respondent, responses.item, responses.respondents
    counts = responses.per_respondent, responses.per_item
    present = [np.count_nonzero(side) for side in counts]
    for count, name, least in zip(present, names, (1 if alone else 2, 2), strict=True):
        if count < least:
            raise InputError(f"a fit needs at least two {name}s with responses, and the table has {count}")
    if counts[0].max() == present[1] or counts[1].max() == present[0]:
        return  # one member meets the whole of the other side
    size = len(counts[0]) + len(counts[1])
    links = sparse.coo_array((np.ones(len(first), bool), (first, second + len(counts[0]))), (size, size))
    parts = connected_components(links, directed=False)[1][first]
    if (apart := parts != parts[0]).any():
        raise InputError(
            f"the design is in {len(np.unique(parts))} disconnected parts: no chain of shared {names[1]}s links "
            f"{names[0]} {ids[first[0]]!r} to {ids[first[apart.argmax()]]!r}, so they cannot be put on one scale"
        )
