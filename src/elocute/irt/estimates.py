"""Estimates with 95% intervals, and differences between them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, reduce
from operator import add
from typing import Literal

import numpy as np
from scipy import sparse
from scipy.special import expit, ndtri

from elocute.errors import InputError
from elocute.irt import derivatives
from elocute.irt.arrays import Array, Matrix, expectations, selector
from elocute.irt.covariance import Covariance
from elocute.irt.estimation import Solution

Z95 = 1.959963984540054

type Link = Literal["identity", "logit", "log", "tanh"]
type Ids = tuple[str, ...]

# From each link's scale to the reported one, and the slope of that.
LINKS: dict[Link, tuple[Callable[[Array], Array], Callable[[Array], Array]]] = {
    "identity": (np.asarray, np.ones_like),
    "logit": (expit, lambda x: expit(x) * expit(-x)),
    "log": (lambda x: np.exp(np.minimum(x, 700)), np.exp),
    "tanh": (np.tanh, lambda x: 1 - np.tanh(x) ** 2),
}


@dataclass(frozen=True)
class Estimate:
    value: float
    se: float
    low: float
    high: float


@dataclass(frozen=True)
class Difference:
    """The first less the second. It is a tie when the interval includes zero."""

    first: str
    second: str
    difference: float
    low: float
    high: float
    tie: bool


@dataclass(frozen=True, eq=False)
class Estimates:
    """One parameter for each id. An interval is symmetric on the link's scale, so it never leaves the range."""

    ids: Ids = field(repr=False)
    link: Link
    linked: Array  # the estimates on the link's scale
    own_variance: Array = field(repr=False)  # the part that is independent between ids
    gradients: Matrix = field(default=None, repr=False)  # the part they share: fitted parameters by ids
    covariance: Covariance | None = field(default=None, repr=False)

    @cached_property
    def linked_se(self) -> Array:
        shared = self.covariance.variances(self.gradients) if self.covariance else 0.0
        return np.asarray(np.sqrt(self.own_variance + shared))

    @cached_property
    def value(self) -> Array:
        return unlink(self.link, self.linked)

    @cached_property
    def se(self) -> Array:
        return np.asarray(self.linked_se * self._slope)

    @cached_property
    def low(self) -> Array:
        return unlink(self.link, self.linked - Z95 * self.linked_se)

    @cached_property
    def high(self) -> Array:
        return unlink(self.link, self.linked + Z95 * self.linked_se)

    def __len__(self) -> int:
        return len(self.ids)

    def __iter__(self) -> Iterator[str]:
        return iter(self.ids)

    def __getitem__(self, id: str | int) -> Estimate:
        place = self._place(id)
        return Estimate(*(float(column[place]) for column in (self.value, self.se, self.low, self.high)))

    def compare(self, first: str | int, second: str | int) -> Difference:
        """The difference of two estimates. Error that they share cancels, so their intervals alone cannot tell."""
        places = [self._place(first), self._place(second)]
        weights = self._slope[places] * [1, -1] * (places[0] != places[1])
        variance = weights**2 @ self.own_variance[places]
        if self.covariance:
            variance += self.covariance.variances(self.gradients[:, places] @ weights[:, None])[0]
        difference, margin = float(self.value[places[0]] - self.value[places[1]]), float(Z95 * np.sqrt(variance))
        low, high = difference - margin, difference + margin
        return Difference(str(first), str(second), difference, low, high, low <= 0 <= high)

    def ties(self, *, jointly: bool = False) -> Array:
        """Ids by ids: whether `compare` would find a tie. `jointly`, the 5% of error is shared among all the pairs."""
        reach = -ndtri(0.05 / max(len(self) * (len(self) - 1), 2)) if jointly else Z95
        covariance = np.diag(self.own_variance) + (self.covariance.between(self.gradients) if self.covariance else 0.0)
        covariance *= self._slope[:, None] * self._slope
        variances = covariance.diagonal()[:, None] + covariance.diagonal() - 2 * covariance
        return np.asarray(np.abs(self.value[:, None] - self.value) <= reach * np.sqrt(np.maximum(variances, 0.0)))

    def widened(self, factor: Array | float) -> Estimates:
        """These estimates on their own, with each variance multiplied by a design effect."""
        return Estimates(self.ids, self.link, self.linked, self.linked_se**2 * factor)

    @cached_property
    def _slope(self) -> Array:
        return LINKS[self.link][1](self.linked)

    @cached_property
    def _places(self) -> dict[str, int]:
        return {id: place for place, id in enumerate(self.ids)}

    def _place(self, id: str | int) -> int:
        if str(id) not in self._places:
            raise InputError(f"there is no estimate for {str(id)!r}")
        return self._places[str(id)]


def unlink(link: Link, linked: Array) -> Array:
    return LINKS[link][0](linked)


def fixed(ids: Ids, link: Link, linked: float) -> Estimates:
    """A parameter that the model sets."""
    return Estimates(ids, link, np.full(len(ids), linked), np.zeros(len(ids)))


def fitted(solution: Solution, ids: Ids, link: Link, index: Array) -> Estimates:
    """The parameters at these places, or one place that all the ids share."""
    point, index = solution.state.point, np.broadcast_to(index, len(ids))
    return Estimates(ids, link, point[index], np.zeros(len(ids)), selector(index, len(point)), solution.covariance)


def single(solution: Solution, link: Link, place: Array) -> Estimate:
    return fitted(solution, ("",), link, place)[""]


def integrated(
    solution: Solution, ids: Ids, link: Link, function: Callable[[Array, Array], Array], places: Sequence[int] = ()
) -> Estimates:
    """The posterior means of `function(parameters, nodes)`, for the parameters at those places.

    Error in the fitted parameters moves such a mean directly, and by the function's covariance with their score.
    """
    point, posterior, nodes = solution.state.point, solution.state.posterior, solution.grid.nodes
    own = point[list(places)]
    variables = np.vstack([nodes, function(own, nodes)])
    size = len(variables)
    products = (variables[:, None] * variables).reshape(size * size, -1)
    direct = [derivatives.first(lambda own: function(own, nodes), own)] if len(own) else []
    moments = expectations(np.vstack([variables, products, *direct]), posterior)
    means, products, slopes = np.split(moments, [size, size + size * size])
    covariances = products.reshape(size, size, -1) - means[:, None] * means
    variance = np.maximum(covariances[-1, -1], 0.0)
    parts = []
    for axis, factor in enumerate(solution.linear_factors):
        # The factors belong to orthonormalised dimensions, so take each one's share out in turn, as Cholesky does.
        loadings = covariances[axis] / np.sqrt(np.maximum(covariances[axis, axis], 1e-14))
        covariances = covariances - loadings[:, None] * loadings
        parts.append(factor * loadings[-1].astype(factor.dtype))
    gradients = reduce(add, parts)
    for place, slope in zip(places, slopes, strict=True):
        if sparse.issparse(gradients):
            gradients = gradients + selector(np.full(len(ids), place), len(point), slope)
        else:
            gradients[place] += slope
    matrix = sparse.csc_array(gradients) if sparse.issparse(gradients) else gradients
    return Estimates(ids, link, means[-1], variance, matrix, solution.covariance)
