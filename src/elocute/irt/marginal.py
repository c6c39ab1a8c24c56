"""The marginal likelihood of any model here, with its gradient and observed information.

Gradients follow Fisher's identity, and information follows Louis's: the information that complete data would give,
less the posterior variance of their score.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import reduce
from operator import iadd
from typing import Literal, NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import digamma, gammaln

from elocute.irt import derivatives
from elocute.irt.arrays import CHUNK, IN_CACHE, Array, Matrix, chunks, compact, expectations, normalise, selector
from elocute.irt.design import Block, split
from elocute.irt.families import Curve, Family
from elocute.irt.grid import Grid
from elocute.irt.parameters import Parameters
from elocute.irt.responses import Responses

# Polynomials converge slowly on wide two-dimensional posteriors. Those come with few parameters, so sum them exactly.
SUMMED_UP_TO = 40


class UnitPrior(NamedTuple):
    """A prior that differs between units. Its log density is `natural(parameters).T @ statistics(nodes)`."""

    places: Array  # columns by units: those of the parameters that each unit's prior takes
    natural: Callable[[Array], Array]
    statistics: Callable[[Array], Array]


@dataclass(frozen=True)
class Model:
    family: Family
    responses: Responses
    integrated: Literal["respondents", "items"]  # the units; the other side owns the parameters
    parameters: Parameters
    index: Array  # columns by owners: the places of the parameters that each owner's curve takes
    curve: Callable[[Array, Array], Curve]  # from those parameters and the nodes
    grid: Grid
    prior: UnitPrior | None = None  # standard normal if None
    # Directions in which the parameters move all units together, as parameters by directions, each one standard error
    # long. They are what slows EM, so a model that knows them can do without an early information matrix.
    gauges: Callable[[Array], Array] | None = None

    @property
    def units(self) -> int:
        return len(self.responses.items if self.integrated == "items" else self.responses.respondents)


@dataclass(frozen=True, eq=False)
class State:
    point: Array
    log_likelihood: float
    objective: float  # with the parameters' log prior
    posterior: Array  # units by nodes
    expected: list[Array] = field(default_factory=list)  # a cache, for Likelihood


class Information(NamedTuple):
    """`complete - sum(F @ F.T for F in missing)`"""

    complete: Matrix
    missing: list[Matrix]
    linear: list[Matrix]  # for each latent dimension, parameters by units: its covariance with the score, standardised


class Likelihood:
    """A model on one grid."""

    def __init__(self, model: Model, grid: Grid, blocks: list[Block] | None = None) -> None:
        self.model, self.grid = model, grid
        self._size, cells = len(model.parameters), model.responses
        if blocks is None:
            sides = (cells.item, cells.respondent) if model.integrated == "items" else (cells.respondent, cells.item)
            terms = model.family.terms(cells.values, cells.words)
            blocks = split(*sides, (model.units, model.index.shape[1]), terms, grid.table_nodes.shape[1])
        self._blocks = blocks
        self._constant = model.family.constant(cells.values, cells.words)

    def on(self, grid: Grid) -> Likelihood:
        small = max(len(block.rows) for block in self._blocks) * grid.table_nodes.shape[1] <= CHUNK
        return Likelihood(self.model, grid, self._blocks if small else None)

    def at(self, point: Array) -> State:
        model, nodes = self.model, self.grid.nodes
        parts = (block.by_unit(block.rise(gammaln, self._channels(self._own(block, point)))) for block in self._blocks)
        log_joint = self.grid.from_table(reduce(iadd, parts))
        if model.prior is None:
            statistics = -np.sum(nodes**2, axis=0) / 2
            natural, log_likelihood = None, -model.units * np.log(np.exp(statistics).sum())
        else:
            statistics = model.prior.statistics(nodes)
            natural = model.prior.natural(point[model.prior.places]).T
            log_likelihood = model.units * np.log(self.grid.spacing[0])
        for rows in chunks(model.units, self.grid.size, IN_CACHE):
            log_joint[rows] += statistics.astype(log_joint.dtype) if natural is None else natural[rows] @ statistics
            log_likelihood += normalise(log_joint[rows]).sum()
        log_likelihood = float(log_likelihood + self._constant)
        return State(point, log_likelihood, log_likelihood + model.parameters.log_prior(point)[0], log_joint)

    def gradient(self, state: State) -> Array:
        gradient = self.model.parameters.log_prior(state.point)[1]
        for block, expected in self._expected(state):
            own = self._own(block, state.point)
            slopes = derivatives.first(self._tangent(block, own, expected), own)
            gradient += np.bincount(self.model.index[:, block.owners].ravel(), slopes.ravel(), self._size)
        if prior := self.model.prior:
            slopes = derivatives.first(self._expected_prior(prior, state), state.point[prior.places])
            gradient += np.bincount(prior.places.ravel(), slopes.ravel(), self._size)
        return gradient

    def complete_information(self, state: State) -> Matrix:
        """The information if the units were known, with that of the parameters' prior."""
        information = sparse.diags_array(self.model.parameters.information(state.point)).tocsr()
        for block, expected in self._expected(state):
            own = self._own(block, state.point)
            bends = derivatives.second(self._tangent(block, own, expected), own)
            if block.counted:
                weights = block.by_channel(expected * block.rise(_trigamma, self._channels(own)))
                slopes = derivatives.first(self._channels, own)
                shape = (len(own), block.channels, block.size, -1)
                bends += np.einsum("kcoq,mcoq->kmo", (slopes * weights).reshape(shape), slopes.reshape(shape))
            information -= self._scatter(self.model.index[:, block.owners], bends)
        if prior := self.model.prior:
            bends = derivatives.second(self._expected_prior(prior, state), state.point[prior.places])
            information -= self._scatter(prior.places, bends)
        return information

    def information(self, state: State, rough: bool = False) -> Information:
        """The observed information. A rough one overstates it, but is cheaper and still scales steps well."""
        complete = self.complete_information(state)
        summed = not rough and len(self.grid.reach) > 1 and self._size <= SUMMED_UP_TO
        factors = self._factors(state, 1 if rough or summed else self._degree(state))
        linear = factors[: len(self.grid.reach)]
        if summed:
            return Information(complete - self._score_variance(state), [], linear)
        return Information(complete, factors, linear)

    def _score_variance(self, state: State) -> Array:
        """The posterior variance of the score, summed over units, one parameter at a time."""
        tables = [self._score_tables(block, state.point) for block in self._blocks]
        places = [self.model.index[:, block.owners][:, block.rows % block.size] for block in self._blocks]
        means, products = np.zeros((self._size, self.model.units)), np.zeros((self._size, self._size))
        for p in range(self._size):
            own = (np.einsum("kf,kfq->fq", place == p, table) for place, table in zip(places, tables, strict=True))
            scores = reduce(iadd, (block.by_unit(table) for block, table in zip(self._blocks, own, strict=True)))
            scores *= state.posterior
            means[p] = scores @ np.ones(self.grid.size, scores.dtype)
            for block, table, place in zip(self._blocks, tables, places, strict=True):
                sums = np.einsum("kfq,fq->kf", table, block.by_feature(scores))
                products[p] += np.bincount(place.ravel(), sums.ravel(), self._size)
        return np.asarray(products - means @ means.T)

    def _factors(self, state: State, degree: int) -> list[Matrix]:
        """Factors F, parameters by units, such that the sum of F @ F.T is the posterior variance of the score.

        Each is the score's covariance with one orthonormal polynomial of the unit's latent values. The score is
        smooth, so a few hold nearly all of its variance. The first ones are linear, in the order of the dimensions.
        """
        basis = self.grid.monomials(degree)
        # A few polynomials at a time, as each needs an array the size of the posterior.
        batches = chunks(basis.shape[1] - 1, self.model.units * self.grid.table_nodes.shape[1], 10 * CHUNK)
        return [factor for batch in batches for factor in self._project(state, self._weights(state, basis, batch))]

    def _project(self, state: State, weights: list[Array]) -> list[Matrix]:
        factors: list[Matrix] = []
        for block in self._blocks:
            tables = self._score_tables(block, state.point)
            parts = block.project(tables, self.model.index[:, block.owners], self._size, weights)
            factors = list(map(iadd, factors, parts, strict=True)) if factors else parts
        if prior := self.model.prior:
            slopes = derivatives.first(prior.natural, state.point[prior.places])
            statistics = prior.statistics(self.grid.table_nodes).astype(np.float32)
            for r, weight in enumerate(weights):
                scores = np.einsum("ksu,su->ku", slopes, statistics @ weight.T)
                own = sum(map(selector, prior.places, [self._size] * len(scores), scores, strict=True))
                factors[r] = (sparse.csr_array(factors[r]) + own).astype(np.float32)
        return [compact(factor) if sparse.issparse(factor) else factor for factor in factors]

    def _score_tables(self, block: Block, point: Array) -> Array:
        """The table's derivative along each of an owner's parameters."""
        own = self._own(block, point)
        tables = derivatives.first(self._channels, own)
        if block.counted:
            tables = tables[:, block.rows]
            tables *= block.rise(digamma, self._channels(own))
        return tables

    def _degree(self, state: State) -> int:
        """The score bends more across a wide posterior."""
        if len(self.grid.reach) > 1:
            return 3
        limits = [0.45] if self.model.prior else [0.3, 0.45]  # a fitted prior's own score is nearly quadratic
        return 2 + 2 * int(np.searchsorted(limits, np.quantile(self.grid.deviations(state.posterior), 0.9)))

    def _weights(self, state: State, basis: Array, batch: slice) -> list[Array]:
        """Units by table nodes for each polynomial: a table's product with these is its covariance with it."""
        posterior = state.posterior
        # Single precision halves the costliest products, and moves a standard error only in its fifth digit.
        shape = len(posterior), self.grid.table_nodes.shape[1]
        weights = [np.empty(shape, np.float32) for _ in range(batch.start, batch.stop)]
        for rows in chunks(len(posterior), self.grid.size, 2 * IN_CACHE):
            own = posterior[rows].astype(float, copy=False)
            for weight, polynomial in zip(weights, _orthonormal(own, basis[:, : batch.stop + 1])[batch], strict=True):
                product = polynomial @ basis[:, : batch.stop + 1].T
                product *= own
                weight[rows] = self.grid.to_table(product)
        return weights

    def _expected(self, state: State) -> Iterator[tuple[Block, Array]]:
        """Each block with its features' expected weights. Those of a single block are small enough to keep."""
        posterior = self.grid.to_table(state.posterior)
        if len(self._blocks) == 1 and not state.expected:
            state.expected.append(self._blocks[0].by_feature(posterior))
        return zip(self._blocks, state.expected or (block.by_feature(posterior) for block in self._blocks), strict=True)

    def _own(self, block: Block, point: Array) -> Array:
        return np.asarray(point[self.model.index[:, block.owners]])

    def _channels(self, own: Array) -> Array:
        """Channels and owners, flattened together, by table nodes."""
        curve = self.model.curve(own[:, :, None], self.grid.table_nodes)
        return np.concatenate(np.broadcast_arrays(*self.model.family.channels(curve, self._blocks[0].channels)))

    def _tangent(self, block: Block, own: Array, expected: Array) -> derivatives.Function:
        """Each owner's expected log-likelihood as a function of its parameters, linearised in the channels."""
        if block.counted:
            expected = block.by_channel(expected * block.rise(digamma, self._channels(own)))
        return lambda own: np.einsum("fq,fq->f", self._channels(own), expected).reshape(-1, block.size).sum(axis=0)

    def _expected_prior(self, prior: UnitPrior, state: State) -> derivatives.Function:
        means = expectations(prior.statistics(self.grid.nodes), state.posterior)
        return lambda own: np.einsum("su,su->u", prior.natural(own), means)

    def _scatter(self, index: Array, blocks: Array) -> Matrix:
        rows, columns = np.broadcast_arrays(index[:, None], index[None])
        return sparse.csr_array((blocks.ravel(), (rows.ravel(), columns.ravel())), (self._size, self._size))


def _orthonormal(posterior: Array, basis: Array) -> Array:
    """Polynomials by units by basis functions: Gram-Schmidt under each unit's posterior, without the constant."""
    size = basis.shape[1]
    gram = (posterior @ (basis[:, :, None] * basis[:, None]).reshape(len(basis), -1)).reshape(-1, size, size)
    diagonal = np.arange(1, size)
    gram[:, diagonal, diagonal] = gram[:, diagonal, diagonal] * (1 + 1e-12) + 1e-14
    lower = np.ascontiguousarray(np.linalg.cholesky(gram).transpose(1, 2, 0))
    # Forward substitution for all units at once; np.linalg.inv would spend most of its time between matrices.
    inverse = np.zeros_like(lower)
    for r in range(size):
        inverse[r, r] = 1
        inverse[r] = (inverse[r] - np.einsum("mu,mbu->bu", lower[r, :r], inverse[:r])) / lower[r, r]
    return np.ascontiguousarray(inverse[1:].transpose(0, 2, 1))


def _trigamma(x: Array) -> Array:
    """Within 1e-8, in a tenth of the time of scipy.special.polygamma."""
    r = 1 / (x + 6)
    series = r * (1 + r * (1 / 2 + r * (1 / 6 + r * r * (-1 / 30 + r * r / 42))))
    return np.asarray(series + sum(1 / (x + k) ** 2 for k in range(6)))
