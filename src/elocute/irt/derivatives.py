"""Central differences for a function of a few parameters, taken for many independent rows at once.

A model is then one formula. Differences are taken on small tables, never on the responses, so they cost little.
"""

from collections.abc import Callable
from itertools import combinations

import numpy as np

from elocute.irt.arrays import Array

type Function = Callable[[Array], Array]

# Balances truncation (STEP²) against rounding in second differences (1e-16 / STEP²).
STEP = 3e-4


def _pair(function: Function, point: Array, *axes: int) -> tuple[Array, Array]:
    step = np.zeros_like(point)
    step[list(axes)] = STEP
    return function(point + step), function(point - step)


def first(function: Function, point: Array) -> Array:
    """Derivatives along each `point[k]`, stacked on a new first axis."""
    return np.stack([np.subtract(*_pair(function, point, k)) / (2 * STEP) for k in range(len(point))])


def second(function: Function, point: Array) -> Array:
    """Second derivatives, on two new first axes."""
    centre = function(point)

    def bend(*axes: int) -> Array:
        return np.asarray((np.add(*_pair(function, point, *axes)) - 2 * centre) / STEP**2)

    size = len(point)
    result = np.empty((size, size, *centre.shape))
    for k in range(size):
        result[k, k] = bend(k)
    for k, m in combinations(range(size), 2):
        result[k, m] = result[m, k] = (bend(k, m) - result[k, k] - result[m, m]) / 2
    return result
