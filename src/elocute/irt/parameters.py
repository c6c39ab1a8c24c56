"""The vector of parameters that a model estimates: where each starts, its prior, and what anchors the scale."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from elocute.irt import derivatives
from elocute.irt.arrays import Array


class Column(NamedTuple):
    """One parameter for each member of a group. Its prior is level within `flat` of `centre`, with normal tails."""

    start: Array | float
    centre: Array | float
    sd: Array | float
    flat: Array | float = 0.0


class Parameters:
    def __init__(self) -> None:
        self._table = np.empty((len(Column._fields), 0))
        self.groups: list[Array] = []
        self.anchors: list[Array] = []
        self._adjustments: list[tuple[Array, Callable[[Array], Array]]] = []

    def __len__(self) -> int:
        return int(self._table.shape[1])

    @property
    def free(self) -> int:
        return len(self) - len(self.anchors)

    @property
    def start(self) -> Array:
        start = np.array(self._table[0])
        for index in self.anchors:
            start[index] -= start[index].mean()
        return start

    def add(self, count: int, *columns: Column) -> Array:
        """Add `count` members with these parameters each. Return their places, as columns by members."""
        index: Array = len(self) + np.arange(len(columns) * count).reshape(len(columns), count)
        added = [np.array([np.broadcast_to(field, count) for field in column]) for column in columns]
        self._table = np.hstack([self._table, *added])
        self.groups.append(index)
        return index

    def add_shared(self, count: int, *columns: Column) -> Array:
        """Add parameters that `count` members have in common. Return their places, as for `add`."""
        return self.add(1, *columns).repeat(count, axis=1) if columns else np.empty((0, count), int)

    def anchor(self, index: Array) -> None:
        """Hold the mean of these parameters at zero."""
        self.anchors.append(index)

    def adjust(self, place: Array, function: Callable[[Array], Array]) -> None:
        """Add a function of one parameter to the log prior. Its curvature is left out of the information."""
        self._adjustments.append((place, function))

    def _excess(self, point: Array) -> Array:
        _, centre, _, flat = self._table
        return np.asarray(point - np.clip(point, centre - flat, centre + flat))

    def log_prior(self, point: Array) -> tuple[float, Array]:
        """The log prior, up to a constant, and its gradient."""
        excess = self._excess(point)
        gradient = -excess / self._table[2] ** 2
        value = gradient @ excess / 2
        for place, function in self._adjustments:
            value += function(point[place])
            gradient[place] += derivatives.first(function, point[place])
        return float(value), gradient

    def information(self, point: Array) -> Array:
        _, _, sd, flat = self._table
        return np.asarray(((flat == 0) | (self._excess(point) != 0)) / sd**2)
