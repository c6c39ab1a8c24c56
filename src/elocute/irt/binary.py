"""Rasch, 1PL, 2PL and 3PL, with a normal ability integrated out."""

from collections.abc import Callable

import numpy as np
from scipy.special import expit

from elocute.errors import InputError
from elocute.irt.arrays import Array, selector
from elocute.irt.calibration import Calibration, mean_logits
from elocute.irt.estimates import Estimates, fitted, fixed, integrated, single
from elocute.irt.estimation import Solution, maximise
from elocute.irt.families import Binary, Curve
from elocute.irt.grid import Grid
from elocute.irt.marginal import Model
from elocute.irt.parameters import Column, Parameters
from elocute.irt.priors import GUESSING
from elocute.irt.responses import ModelName, Responses

# An item with fewer responses, or with the same response from all, gets a weak prior: its maximum is often infinite.
ENOUGH_RESPONSES = 100


def calibrate(responses: Responses, name: ModelName, max_iterations: int) -> Calibration:
    items, count = responses.items, len(responses.items)
    free_slopes = name in ("2pl", "3pl")
    if free_slopes and np.count_nonzero(responses.per_item) < 3:
        raise InputError(f"two items cannot determine a {name} model: it needs three or more")
    right = np.bincount(responses.item, responses.values, count)
    thin = (responses.per_item < ENOUGH_RESPONSES) | (right == 0) | (right == responses.per_item) | (name == "3pl")

    # Other items get plain maximum likelihood: their priors are level over every plausible value.
    start = 1.2 * mean_logits(responses.item, responses.values, responses.per_item)
    intercepts, slopes = intercept_prior(start, thin), free_slope(thin)
    parameters = Parameters()
    if free_slopes:
        guessing = [GUESSING] if name == "3pl" else []
        index = parameters.add(count, intercepts, slopes, *guessing)
    else:
        own = parameters.add(count, intercepts)
        index = np.vstack([own, parameters.add_shared(count, Column(0.0, 0.0, 1.0, 0.0 if thin.all() else 1.5))])

    def curve(own: Array, nodes: Array) -> Curve:
        # An intercept stays well behaved as the slope passes zero, where a difficulty would not.
        slope = own[1] if free_slopes else np.exp(own[1])
        return Curve(own[0] + slope * nodes[0], 0.0, guessing=expit(own[2]) if name == "3pl" else 0.0)

    grid = Grid((6.0,), (min(0.3, 2.1 / np.sqrt(responses.per_respondent.mean())),), interpolate=True)
    gauges = intercept_gauges(index, len(responses.respondents), free_slopes) if name != "3pl" else None
    model = Model(Binary(), responses, "respondents", parameters, index, curve, grid, gauges=gauges)
    solution = oriented(model, index[1], max_iterations) if free_slopes else maximise(model, max_iterations)

    intercept, slope = solution.state.point[index[:2]]
    if name == "rasch":  # the common slope becomes the spread of ability
        spread, divisor, by_slope = float(np.exp(slope[0])), np.ones(count), np.zeros(count)
        discrimination = fixed(items, "identity", 1.0)
    else:
        spread, divisor = 1.0, np.where(np.abs(slope) < 1e-9, 1e-9, slope) if free_slopes else np.exp(slope)
        by_slope = intercept / (divisor**2 if free_slopes else divisor)
        discrimination = fitted(solution, items, "identity" if free_slopes else "log", index[1])
    log_sd = index[1, :1] if name == "rasch" else np.empty(0, int)
    gradients = selector(index[0], len(parameters), -1 / divisor) + selector(index[1], len(parameters), by_slope)
    return Calibration(
        model.family,
        solution.state.log_likelihood,
        solution.convergence,
        integrated(solution, responses.respondents, "identity", ability_of, list(log_sd)),
        Estimates(items, "identity", -intercept / divisor, np.zeros(count), gradients, solution.covariance),
        discrimination,
        (0.0, spread),
        parameters.free,
        guessing=fitted(solution, items, "logit", index[2]) if name == "3pl" else None,
        shared={"ability_sd": single(solution, "log", log_sd)} if name == "rasch" else {},
    )


def intercept_prior(start: Array, thin: Array) -> Column:
    return Column(start, 0.0, 3.0, np.where(thin, 0.0, 12.0))


def free_slope(thin: Array) -> Column:
    return Column(1.0, np.where(thin, 1.0, 0.0), 1.0, np.where(thin, 0.0, 5.0))


def intercept_gauges(index: Array, respondents: int, free_slopes: bool) -> Callable[[Array], Array]:
    """Shifting and stretching the abilities, where `index` starts with the intercepts and the slopes."""

    def gauges(point: Array) -> Array:
        directions = np.zeros((len(point), 2))
        directions[index[0], 0] = point[index[1]] if free_slopes else np.exp(point[index[1]])
        directions[index[1], 1] = point[index[1]] if free_slopes else 1.0
        return np.asarray(directions / np.sqrt(np.array([1, 2]) * respondents))

    return gauges


def oriented(model: Model, slopes: Array, max_iterations: int) -> Solution:
    """The mirror image of a fit is as good. This is the one in which ability raises the score."""
    solution = maximise(model, max_iterations)
    if solution.state.point[slopes].sum() >= 0:
        return solution
    mirrored = solution.state.point.copy()
    mirrored[slopes] *= -1
    return maximise(model, max_iterations, mirrored)


def ability_of(log_sd: Array, nodes: Array) -> Array:
    """A standard normal unless a spread is given."""
    return np.asarray(np.exp(log_sd.sum()) * nodes[0])
