"""The responses, laid out so that a matrix product gives every unit's log-likelihood at every node.

One side of the table is integrated out: its members are the *units*. The members of the other side *own* the
parameters. A *feature* is a term that cells can share: one owner, one channel and, in `counts`, one count. A *table*
holds a number for each feature and node. Tables are built for one block of owners at a time, to bound their memory.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import reduce
from itertools import pairwise, product
from operator import iadd

import numpy as np
from scipy import sparse

from elocute.irt.arrays import CHUNK, DENSE_SHARE, IN_CACHE, Array, Matrix, chunks, selector
from elocute.irt.families import Term

# Dense tables of so many cells are summed in single precision, twice as fast. It keeps eight digits of the
# log-likelihood and moves no estimate by a thousandth of its error, up to so many cells a unit.
SINGLE_FROM = 50_000
SINGLE_UP_TO = 2000


class Block(ABC):
    counted = False

    def __init__(self, owners: slice, units: int, channels: int) -> None:
        self.owners, self.units, self.channels = owners, units, channels
        self.size = owners.stop - owners.start
        self.rows = np.arange(channels * self.size)  # each feature's row among the channels

    def rise(self, function: Callable[[Array], Array], channels: Array) -> Array:
        """For counted terms, the table of function(channel + count) - function(channel). Otherwise, the channels."""
        return channels

    def by_channel(self, table: Array) -> Array:
        """Sum a table's features within each row of the channels."""
        return np.asarray(selector(self.rows, self.channels * self.size) @ table)

    @abstractmethod
    def by_unit(self, table: Array) -> Array:
        """Units by nodes: the table summed over each unit's cells."""

    @abstractmethod
    def by_feature(self, posterior: Array) -> Array:
        """Features by nodes: each feature's expected weight."""

    @abstractmethod
    def project(self, tables: Array, index: Array, size: int, weights: list[Array]) -> list[Matrix]:
        """For each of `weights`, parameters by units: each cell's row of `tables[k]` against its unit's weights,
        added up at the place `index[k]` of its owner."""


class DenseBlock(Block):
    def __init__(self, owners: slice, units: int, unit: Array, owner: Array, terms: list[Term]) -> None:
        super().__init__(owners, units, len(terms))
        # In a full table, a last term with a weight of one is the same for every unit: one row stands for it.
        self._shared = len(unit) == self.size * units and bool(np.all(terms[-1].weight == 1))
        self._split = (len(terms) - self._shared) * self.size
        dtype = np.float32 if SINGLE_FROM <= len(unit) <= SINGLE_UP_TO * units else np.float64
        self._weights = np.zeros((self._split + 1, units), dtype)
        self._weights[-1] = 1
        places = owner * units
        places += unit
        for channel, term in enumerate(terms[: len(terms) - self._shared]):
            self._weights[channel * self.size :].ravel()[places] = term.weight

    def by_unit(self, table: Array) -> Array:
        table = np.vstack([table[: self._split], table[self._split :].sum(axis=0)], dtype=self._weights.dtype)
        return np.asarray(self._weights.T @ table)

    def by_feature(self, posterior: Array) -> Array:
        return np.asarray((self._weights @ posterior)[np.minimum(self.rows, self._split)], dtype=float)

    def project(self, tables: Array, index: Array, size: int, weights: list[Array]) -> list[Matrix]:
        tables = tables.astype(weights[0].dtype)
        factors = [np.zeros((size, self.units), tables.dtype) for _ in weights]
        by_parameter = list(zip(index, tables, strict=True))
        for part in chunks(self.units, len(self.rows), max(2 * IN_CACHE, 100 * len(self.rows))):
            own = self._weights[:-1, part].astype(tables.dtype, copy=False)
            for (factor, weight), (places, table) in product(zip(factors, weights, strict=True), by_parameter):
                scores = table @ weight[part].T
                scores[: self._split] *= own
                if places[0] == places[-1]:  # one parameter that the owners share
                    factor[places[0], part] += scores.sum(axis=0)
                else:
                    total = reduce(iadd, scores.reshape(self.channels, self.size, -1))
                    factor[places[0] : places[-1] + 1, part] = total
        return list(factors)


class SparseBlock(Block):
    def __init__(self, owners: slice, units: int, unit: Array, owner: Array, terms: list[Term]) -> None:
        super().__init__(owners, units, len(terms))
        self._unit, self._owner = unit.astype(np.int32), owner.astype(np.int32)
        weights = np.stack([term.weight for term in terms], axis=1)
        features = np.arange(len(terms)) * self.size + owner[:, None]
        self.counted = terms[0].rise is not None
        if self.counted:
            counts = np.array([term.rise for term in terms], dtype=np.int64).T
            base = counts.max(initial=0) + 1
            keys, features = np.unique(features * base + counts, return_inverse=True)
            self.rows, self._counts = keys // base, (keys % base).astype(float)[:, None]
            weights *= counts > 0
        starts = np.arange(len(unit) + 1, dtype=np.int32) * len(terms)
        entries = weights.ravel(), features.ravel().astype(np.int32), starts
        self._by_cell = sparse.csr_array(entries, (len(unit), len(self.rows)))
        self._by_cell.eliminate_zeros()
        self._weights = (selector(unit, units) @ self._by_cell).tocsr()

    def rise(self, function: Callable[[Array], Array], channels: Array) -> Array:
        if not self.counted:
            return channels
        result = np.empty((len(self.rows), channels.shape[1]))
        last = np.searchsorted(self.rows, (self.channels - 1) * self.size)
        # Where the last channel is the same at every node, one column of it is enough.
        width = None if np.ptp(channels[-self.size :], axis=1).any() else 1
        for features, source in (slice(last), channels[: -self.size]), (slice(last, None), channels[:, :width]):
            rows = self.rows[features]
            result[features] = function(source[rows] + self._counts[features]) - function(source)[rows]
        return result

    def by_unit(self, table: Array) -> Array:
        return np.asarray(self._weights @ table)

    def by_feature(self, posterior: Array) -> Array:
        return np.asarray(self._weights.T @ posterior)

    def project(self, tables: Array, index: Array, size: int, weights: list[Array]) -> list[Matrix]:
        precision = weights[0].dtype
        scores = np.empty((len(weights), len(tables), len(self._unit)), precision)
        by_cell, tables = self._by_cell.astype(precision), tables.astype(precision)
        for part in chunks(len(self._unit), tables.shape[2], CHUNK // 16):
            cells, own = by_cell[part], [weight[self._unit[part]] for weight in weights]
            for k, table in enumerate(tables):
                values = cells @ table
                scores[:, k, part] = [np.einsum("cq,cq->c", values, weight) for weight in own]
        places = index.astype(np.int32)[:, self._owner].ravel(), np.tile(self._unit, len(tables))
        return [sparse.csr_array((score.ravel(), places), (size, self.units)) for score in scores]


def split(unit: Array, owner: Array, shape: tuple[int, int], terms: list[Term], nodes: int) -> list[Block]:
    """Blocks whose tables stay small on so many nodes. `shape` is units by owners."""
    units, owners = shape
    counted = terms[0].rise is not None
    kind = DenseBlock if not counted and len(unit) > DENSE_SHARE * units * owners else SparseBlock
    features = np.zeros(owners)
    for term in terms:
        features += 1 if term.rise is None else np.minimum(np.bincount(owner, minlength=owners), term.rise.max() + 1)
    labels = (np.cumsum(features) - features) * nodes // CHUNK
    bounds = [0, *(np.flatnonzero(np.diff(labels)) + 1).tolist(), owners]
    if len(bounds) == 2:
        return [kind(slice(0, owners), units, unit, owner, terms)]
    order = np.argsort(owner, kind="stable")
    places = np.searchsorted(owner[order], bounds)
    blocks: list[Block] = []
    for (start, stop), (first, last) in zip(pairwise(bounds), pairwise(places), strict=True):
        cells = order[first:last]
        own = [Term(weight[cells], None if count is None else count[cells]) for weight, count in terms]
        blocks.append(kind(slice(start, stop), units, unit[cells], owner[cells] - start, own))
    return blocks
