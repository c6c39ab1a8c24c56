"""Evenly spaced quadrature nodes, refined until they resolve the narrowest posteriors.

The trapezoid rule's error on a bell of deviation s is about exp(-2π² s² / spacing²), so a spacing near s is enough.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np

from elocute.irt.arrays import Array, expectations

# Tables are smooth, so on a finer grid they are computed at this spacing and interpolated, from this many neighbours.
TABLE_SPACING = 0.15
NEIGHBOURS = 8


@dataclass(frozen=True)
class Grid:
    """The nodes within an ellipse about zero, in one or two dimensions."""

    reach: tuple[float, ...]
    spacing: tuple[float, ...]
    interpolate: bool = False  # for terms that grow no faster than linearly, on one dimension

    @cached_property
    def nodes(self) -> Array:
        """Dimensions by nodes."""
        axes = [h * np.arange(-(r // h), r // h + 1) for r, h in zip(self.reach, self.spacing, strict=True)]
        nodes = np.stack(np.meshgrid(*axes, indexing="ij")).reshape(len(axes), -1)
        return nodes[:, np.sum((nodes.T / self.reach) ** 2, axis=1) <= 1 + 1e-9]

    @property
    def size(self) -> int:
        return int(self.nodes.shape[1])

    @cached_property
    def table_nodes(self) -> Array:
        """Where the likelihood's terms are computed."""
        end = self.reach[0] // TABLE_SPACING + NEIGHBOURS // 2
        if not self.interpolate or self.size < 3 * end:
            return self.nodes
        return TABLE_SPACING * np.arange(-end, end + 1)[None]

    def from_table(self, values: Array) -> Array:
        """Rows of values at the table nodes, interpolated to the nodes."""
        return values if self.table_nodes is self.nodes else values @ self._interpolation.T.astype(values.dtype)

    def to_table(self, weights: Array) -> Array:
        """Rows of weights on the nodes, moved to the table nodes so that they give the same weighted sums."""
        return weights if self.table_nodes is self.nodes else weights @ self._interpolation.astype(weights.dtype)

    @cached_property
    def _interpolation(self) -> Array:
        """Nodes by table nodes: Lagrange's weights."""
        count, steps = self.table_nodes.shape[1], np.arange(NEIGHBOURS)
        places = (self.nodes[0] - self.table_nodes[0, 0]) / TABLE_SPACING
        first = np.clip(places.astype(int) - NEIGHBOURS // 2 + 1, 0, count - NEIGHBOURS)
        matrix = np.zeros((self.size, count))
        for step in steps:
            others = steps[steps != step]
            ratios = ((places - first)[:, None] - others) / (step - others)
            matrix[np.arange(self.size), first + step] = ratios.prod(axis=1)
        return matrix

    def monomials(self, degree: int) -> Array:
        """Nodes by monomials up to a total degree. The constant is first, then each coordinate."""
        powers = sorted(product(range(degree + 1), repeat=len(self.reach)), key=lambda p: (sum(p), p[::-1]))
        return np.stack([np.prod(self.nodes.T**p, axis=1) for p in powers if sum(p) <= degree], axis=1)

    def deviations(self, posterior: Array) -> Array:
        """Dimensions by units: each posterior's deviation, the first one conditional on the second."""
        moments = expectations(self.monomials(2).T, posterior)
        if len(self.reach) == 1:
            variances = [moments[2] - moments[1] ** 2]
        else:
            _, x, y, xx, xy, yy = moments
            variances = [xx - x * x - (xy - x * y) ** 2 / np.maximum(yy - y * y, 1e-12), yy - y * y]
        return np.sqrt(np.array(variances).clip(0))

    def refined(self, posterior: Array, most: int) -> Grid | None:
        """This grid if it is fine enough, or else a finer one. None if that would pass `most` nodes."""
        narrow = np.quantile(self.deviations(posterior), 0.1, axis=1)
        spacing = np.array(self.spacing)
        # The information is a difference of terms that grow as 1 / s², so narrow posteriors need a smaller error.
        widest = narrow * np.pi * np.sqrt(2 / np.log(1000 / np.clip(narrow, 1e-3, 1) ** 2))
        coarse = spacing > widest
        if not coarse.any():
            return self
        # A posterior that falls between nodes looks narrower than it is, hence the floor.
        wanted = np.where(coarse, np.maximum(0.85 * widest, spacing / 2), spacing)
        if self.size * np.prod(spacing / wanted) > most:
            return None
        return replace(self, spacing=tuple(wanted.tolist()))
