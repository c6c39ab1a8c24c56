"""Maximise a marginal likelihood, and check that the result is a maximum."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from elocute.irt.arrays import Array, Matrix
from elocute.irt.covariance import Covariance, invert, invert_blocks
from elocute.irt.grid import Grid
from elocute.irt.marginal import Likelihood, Model, State

MAX_ITERATIONS = 500
# Converged means that a Newton step would move no parameter by more than this many standard errors.
TOLERANCE = 0.01
# The observed information costs several iterations, so it is renewed only this often.
FIRST_ROUND = 2
ROUND = 22
# A table with many units is first fitted on a sample of about this many.
PILOT_UNITS = 1500
# No parameter moves further in one iteration; all are logits or logarithms.
LONGEST_STEP = 2.0
# Bounds on the grid: its nodes in one and in two dimensions, and the numbers in the posterior (800 MB).
MAX_NODES = {1: 30_000, 2: 6000}
MAX_POSTERIOR = 100_000_000


@dataclass(frozen=True)
class Convergence:
    converged: bool
    iterations: int
    remaining_step: float  # the most that a Newton step would move any parameter, in standard errors
    nodes: int
    reason: str


@dataclass(frozen=True)
class Solution:
    state: State
    grid: Grid
    covariance: Covariance
    linear_factors: list[Matrix]  # the missing information's factors for each latent dimension
    convergence: Convergence


def maximise(model: Model, max_iterations: int = MAX_ITERATIONS, start: Array | None = None) -> Solution:
    """Quasi-Newton ascent, scaled at first as EM would be and then by the observed information."""
    search, covariance, iterations = _begin(model, max_iterations, start)
    stalls = 0
    while True:
        steps = search.ascend(covariance, min(ROUND, max_iterations - iterations))
        iterations += max(steps, 1)
        stalls = 0 if search.refine() or steps else stalls + 1
        complete, missing, linear = search.likelihood.information(search.state)
        covariance = invert(model.parameters, complete, missing)
        remaining = float(np.sqrt(abs(search.gradient @ (covariance @ search.gradient))))
        if remaining <= TOLERANCE or stalls == 2 or iterations >= max_iterations:
            break
        if not covariance.definite:
            covariance = invert(model.parameters, search.damped(complete), missing)
        del missing, linear  # they are large, and the next round builds new ones

    if not remaining <= TOLERANCE:
        reason = "no step raises the likelihood" if stalls else f"stopped at the limit of {max_iterations} iterations"
    elif not covariance.definite:
        reason = "the likelihood is level or at a saddle: the responses do not determine the parameters"
    elif not search.resolved:
        reason = "the responses are more precise than the largest integration grid can resolve"
    else:
        reason = "converged"
    grid = search.likelihood.grid
    convergence = Convergence(reason == "converged", iterations, remaining, grid.size, reason)
    return Solution(search.state, grid, covariance, linear, convergence)


def _begin(model: Model, max_iterations: int, start: Array | None) -> tuple[_Search, Covariance, int]:
    """A search near the maximum, a stand-in for the covariance there, and the iterations that this took."""
    stride = model.units // max(PILOT_UNITS, 5 * len(model.parameters))
    if stride >= 5 and start is None and model.prior is None and model.gauges is None:
        pilot = maximise(replace(model, responses=model.responses.every(stride, model.integrated)), max_iterations)
        if pilot.convergence.converged:
            return _Search(model, pilot.state.point), pilot.covariance.scaled(1 / stride), 0
    search = _Search(model, model.parameters.start if start is None else start)
    iterations = search.ascend(search.em_scaling(), min(FIRST_ROUND, max_iterations - 1))
    search.refine()
    if model.gauges:
        return search, search.em_scaling().widened(model.gauges(search.state.point)), iterations
    return search, search.rough_scaling(), iterations


class _Search:
    """The best point so far. It holds the only reference to a posterior, so that at most two are ever in memory."""

    def __init__(self, model: Model, start: Array) -> None:
        self.likelihood = Likelihood(model, model.grid)
        self.state = self.likelihood.at(start)
        self.resolved = False
        if not self.refine():
            self.gradient = self.likelihood.gradient(self.state)

    def refine(self) -> bool:
        """Refine the grid until it suits the posteriors, or can grow no more. Say whether it changed."""
        before = self.likelihood.grid
        most = min(MAX_NODES[len(before.reach)], MAX_POSTERIOR // self.likelihood.model.units)
        while (grid := self.likelihood.grid.refined(self.state.posterior, most)) and grid != self.likelihood.grid:
            self.likelihood = self.likelihood.on(grid)
            self.state = self.likelihood.at(self.state.point)
        self.resolved = grid is not None
        if changed := self.likelihood.grid != before:
            self.gradient = self.likelihood.gradient(self.state)
        return changed

    def em_scaling(self) -> Covariance:
        information = self.likelihood.complete_information(self.state)
        return invert_blocks(self.likelihood.model.parameters, self.damped(information))

    def rough_scaling(self) -> Covariance:
        complete, missing, _ = self.likelihood.information(self.state, rough=True)
        return invert(self.likelihood.model.parameters, self.damped(complete), missing)

    def damped(self, information: Matrix) -> Matrix:
        """Far from the maximum, keep one parameter with a level likelihood from dominating the step."""
        return information + sparse.diags_array(np.abs(self.gradient) / LONGEST_STEP)

    def ascend(self, scaling: Covariance, limit: int) -> int:
        """Take L-BFGS steps, and count them. SciPy's takes no initial matrix, which is what makes these few."""
        history: list[tuple[Array, Array]] = []
        for taken in range(limit):
            before, gradient = self.state.point, self.gradient
            step = _direction(gradient, history, scaling)
            if gradient @ step < (TOLERANCE / 3) ** 2:
                return taken
            step *= min(1.0, LONGEST_STEP / np.abs(step).max())
            if not any(self._try(step / 3**shortened) for shortened in range(12)):
                return taken
            step, change = self.state.point - before, gradient - self.gradient
            if step @ change > 0:
                history.append((step, change))
        return limit

    def _try(self, step: Array) -> bool:
        """Move if the step gains enough, by Armijo's rule."""
        trial = self.likelihood.at(self.state.point + step)
        rounding = np.finfo(trial.posterior.dtype).eps * abs(self.state.objective)
        if better := bool(trial.objective + rounding > self.state.objective + 1e-4 * (self.gradient @ step)):
            self.state, self.gradient = trial, self.likelihood.gradient(trial)
        return better


def _direction(gradient: Array, history: list[tuple[Array, Array]], scaling: Covariance) -> Array:
    weights = []
    for step, change in reversed(history):
        weights.append(step @ gradient / (step @ change))
        gradient = gradient - weights[-1] * change
    direction = scaling @ gradient
    for (step, change), weight in zip(history, reversed(weights), strict=True):
        direction += step * (weight - change @ direction / (step @ change))
    return direction
