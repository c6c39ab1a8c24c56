"""Which items and respondents do not behave as the model says."""

from dataclasses import dataclass

import numpy as np

from elocute.irt.arrays import Array, chunks
from elocute.irt.calibration import Calibration
from elocute.irt.families import Curve
from elocute.irt.responses import Responses

# A misfit must be both large and unlikely by chance.
MISFIT_MEAN_SQUARE = 1.2
MISFIT_Z = 3.0


@dataclass(frozen=True, eq=False)
class ItemFit:
    infit: Array  # squared residuals over their expected total: near 1 for an item that fits, NaN with no responses
    flags: tuple[tuple[str, ...], ...]


def item_fit(responses: Responses, calibration: Calibration) -> ItemFit:
    size = len(responses.items)
    squares, variance, spread = totals = np.zeros((3, size))
    for cells in chunks(len(responses.values), 10):
        curve = calibration.curve(responses.respondent[cells], responses.item[cells])
        for total, part in zip(totals, _residuals(responses, calibration, curve, cells), strict=True):
            total += np.bincount(responses.item[cells], part, size)
    with np.errstate(divide="ignore", invalid="ignore"):
        infit, sd = squares / variance, np.sqrt(spread) / variance
        z = (np.cbrt(infit) - 1) * 3 / sd + sd / 3  # Wilson and Hilferty's normal approximation

    slope = calibration.discrimination
    negative = (slope.value < 0) | _falls_with_ability(responses)
    flags = _extremes(responses.item, responses.values, size, "constant", "constant")
    flags += [
        ("misfit", (infit > MISFIT_MEAN_SQUARE) & (z > MISFIT_Z)),
        ("negative_discrimination", negative),
        ("weak_discrimination", ~negative & (slope.high < np.median(slope.value) / 2)),
    ]
    return ItemFit(infit, _names(flags, size))


def respondent_flags(responses: Responses) -> tuple[tuple[str, ...], ...]:
    size = len(responses.respondents)
    return _names(_extremes(responses.respondent, responses.values, size, "zero", "perfect"), size)


def _residuals(responses: Responses, calibration: Calibration, curve: Curve, cells: slice) -> tuple[Array, ...]:
    """Each cell's squared residual, with its expectation and variance."""
    second, fourth = calibration.family.moments(curve, responses.words[cells])
    return (
        (responses.values[cells] - calibration.family.expected(curve)) ** 2,
        second,
        np.maximum(fourth - second**2, 0.0),
    )


def _falls_with_ability(responses: Responses) -> Array:
    """Whether responses to each item clearly fall as the same respondents' other responses rise."""
    size = len(responses.items)

    def centred(values: Array) -> Array:
        means = np.bincount(responses.item, values, size) / np.maximum(responses.per_item, 1)
        return np.asarray(values - means[responses.item])

    own = centred(responses.values)
    others = np.maximum(responses.per_respondent - 1, 1)[responses.respondent]
    rest = centred((np.bincount(responses.respondent, own)[responses.respondent] - own) / others)
    cross, own_sum, rest_sum = (np.bincount(responses.item, part, size) for part in (own * rest, own**2, rest**2))
    correlation = np.clip(cross / np.sqrt(own_sum * rest_sum + 1e-20), -0.99, 0.99)
    # Fisher's z, one-sided at 0.1%. The clip keeps four responses from ever being enough.
    return np.asarray(np.arctanh(correlation) * np.sqrt(np.maximum(responses.per_item - 3, 0)) < -3.09)


def _extremes(member: Array, values: Array, size: int, lowest: str, highest: str) -> list[tuple[str, Array]]:
    count, total = np.bincount(member, minlength=size), np.bincount(member, values, size)
    some = count > 0
    return [("no_responses", ~some), (lowest, some & (total == 0)), (highest, some & (total == count))]


def _names(flags: list[tuple[str, Array]], size: int) -> tuple[tuple[str, ...], ...]:
    names: list[tuple[str, ...]] = [()] * size
    for name, flagged in flags:
        for place in np.flatnonzero(flagged):
            names[place] += (name,)
    return tuple(names)
