"""Samejima's graded response model for ratings, with a normal ability integrated out."""

from dataclasses import replace

import numpy as np

from elocute.errors import InputError
from elocute.irt.arrays import Array, selector
from elocute.irt.binary import ENOUGH_RESPONSES, ability_of, free_slope, intercept_gauges, intercept_prior, oriented
from elocute.irt.calibration import Calibration, mean_logits
from elocute.irt.estimates import Estimates, fitted, integrated
from elocute.irt.families import Curve, Ordinal
from elocute.irt.grid import Grid
from elocute.irt.marginal import Model
from elocute.irt.parameters import Column, Parameters
from elocute.irt.responses import Responses

FAR = 40.0  # logits to a step that nobody takes


def calibrate(responses: Responses, family: Ordinal, max_iterations: int) -> Calibration:
    """Each item is fitted on the ratings that it was given, as R's mirt does: the others have no chance."""
    items, count, steps = responses.items, len(responses.items), len(family.ratings) - 1
    if np.count_nonzero(responses.per_item) < 3:
        raise InputError("two items cannot determine a graded model: it needs three or more")
    rating = family.codes(responses.values)
    given = np.bincount(responses.item * (steps + 1) + rating, minlength=count * (steps + 1)).reshape(count, -1) > 0
    thin = (responses.per_item < ENOUGH_RESPONSES) | (given.sum(axis=1) < 2)
    for item in np.flatnonzero(given.sum(axis=1) < 2):  # a constant item gets one step, towards the middle
        only = given[item].argmax()
        given[item, [only, only + 1 if 2 * only < steps else only - 1]] = True
    rank = given.cumsum(axis=1) - 1
    own_rating, used = rank[responses.item, rating], np.arange(steps)[:, None] < rank[:, -1]

    # The first step has an intercept, and each later one the logarithm of its gap, which keeps them in order.
    starts = 1.2 * np.array([mean_logits(responses.item, own_rating > k, responses.per_item) for k in range(steps)])
    gaps = [
        Column(
            np.log(np.where(real, np.maximum(gap, 0.05), FAR)),
            np.where(real, 0.0, np.log(FAR)),
            1.0,
            np.where(real & ~thin, 8.0, 0.0),
        )
        for gap, real in zip(-np.diff(starts, axis=0), used[1:], strict=True)
    ]
    parameters = Parameters()
    index = parameters.add(count, intercept_prior(starts[0], thin), free_slope(thin), *gaps)

    def curve(own: Array, nodes: Array) -> Curve:
        return Curve(own[0] + own[1] * nodes[0], 0.0, offsets=_offsets(own[2:]))

    packed = replace(responses, values=family.positions[own_rating])
    grid = Grid((6.0,), (min(0.3, 1.5 / np.sqrt(responses.per_respondent.mean())),), interpolate=True)
    gauges = intercept_gauges(index, len(responses.respondents), free_slopes=True)
    model = Model(family, packed, "respondents", parameters, index, curve, grid, gauges=gauges)
    solution = oriented(model, index[1], max_iterations)
    own = solution.state.point[index]
    intercepts, slope = own[0] + _offsets(own[2:]), np.where(np.abs(own[1]) < 1e-9, 1e-9, own[1])

    def location(shares: Array) -> Estimates:
        """The ability at a weighted mean of each item's steps. `shares` is steps by items."""
        intercept, later = (shares * intercepts).sum(axis=0), shares[::-1].cumsum(axis=0)[-2::-1]
        slopes = [-1 / slope, intercept / slope**2, *(later * np.exp(own[2:]) / slope)]
        gradients = sum(selector(place, len(parameters), by) for place, by in zip(index, slopes, strict=True))
        return Estimates(items, "identity", -intercept / slope, np.zeros(count), gradients, solution.covariance)

    difficulty, step = location(used / used.sum(axis=0)), rank[:, :-1].T  # the item's own step below each rating
    thresholds = []
    for below, real in zip(step, given.T[1:] & (step >= 0), strict=True):
        found = location((np.arange(steps)[:, None] == below) * 1.0)
        thresholds.append(replace(found, linked=np.where(real, found.linked, np.nan)))
    offsets = np.take_along_axis(intercepts, step.clip(0, steps - 1), axis=0) + slope * difficulty.linked
    return Calibration(
        family,
        solution.state.log_likelihood,
        solution.convergence,
        integrated(solution, responses.respondents, "identity", ability_of),
        difficulty,
        fitted(solution, items, "identity", index[1]),
        (0.0, 1.0),
        int(used.sum()) + count,
        thresholds=tuple(thresholds),
        offsets=np.select([step < 0, step >= rank[:, -1]], [FAR, -FAR], offsets),
    )


def _offsets(log_gaps: Array) -> Array:
    first = np.zeros((1, *log_gaps.shape[1:]))
    return np.concatenate([first, -np.exp(log_gaps).cumsum(axis=0)])
