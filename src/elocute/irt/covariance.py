"""The inverse of an information matrix, held as small blocks and a correction along a few directions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.linalg import lapack

from elocute.irt.arrays import CHUNK, Array, Matrix, chunks, dense
from elocute.irt.parameters import Parameters

# Up to this many parameters the correction has full rank, and the inverse is exact.
EXACT_UP_TO = 1000
# Past it, only the strongest directions are corrected: the scale's origin and unit, and any weak links in the design.
DIRECTIONS = 40


@dataclass(frozen=True)
class Covariance:
    """root @ root.T + directions @ diag(gains) @ directions.T"""

    root: Matrix
    directions: Array
    gains: Array
    definite: bool = True  # whether the information was that of a maximum

    def __matmul__(self, vector: Array) -> Array:
        correction = self.directions @ (self.gains * (vector @ self.directions))
        return np.asarray(self._blocks @ vector + correction)

    @cached_property
    def _blocks(self) -> Matrix:
        return self.root @ self.root.T

    def scaled(self, factor: float) -> Covariance:
        return Covariance(self.root * np.sqrt(factor), self.directions, self.gains * factor, self.definite)

    def widened(self, directions: Array) -> Covariance:
        """With one more standard error along each of these columns."""
        gains = np.append(self.gains, np.ones(directions.shape[1]))
        return Covariance(self.root, np.hstack([self.directions, directions]), gains, self.definite)

    def variances(self, gradients: Matrix) -> Array:
        """The variance of each quantity, given their gradients as parameters by quantities."""
        rows = gradients.T.tocsr() if sparse.issparse(gradients) else gradients.T
        root, directions = self.root.astype(rows.dtype), self.directions.astype(rows.dtype)
        variances = np.empty(rows.shape[0])
        for part in chunks(len(variances), len(self.gains) if sparse.issparse(rows) else len(directions), CHUNK // 4):
            whitened = root.T @ rows[part].T
            variances[part] = (whitened * whitened).sum(axis=0) + np.square(rows[part] @ directions) @ self.gains
        return np.asarray(np.maximum(variances, 0.0))

    def between(self, gradients: Matrix) -> Array:
        """The whole covariance matrix of such quantities."""
        whitened, along = self.root.T @ gradients, gradients.T @ self.directions
        return np.asarray(dense(whitened.T @ whitened) + (along * self.gains) @ along.T)


def invert_blocks(parameters: Parameters, information: Matrix) -> Covariance:
    """The inverse of each member's own block alone, within the anchors."""
    root = _block_root(parameters, information, ())
    anchors = _anchors(parameters, root)
    return Covariance(root, root @ anchors, -np.ones(anchors.shape[1]))


def invert(parameters: Parameters, complete: Matrix, missing: Sequence[Matrix]) -> Covariance:
    """The inverse of `complete - sum(F @ F.T for F in missing)`, within the anchors."""
    size = len(parameters)
    exact = size <= EXACT_UP_TO
    if exact:
        complete, missing = dense(complete) - sum(dense(factor @ factor.T) for factor in missing), ()
    root = _block_root(parameters, complete, missing)
    anchors = _anchors(parameters, root)

    def remainder(vectors: Array) -> Array:
        """What the blocks leave out, in coordinates where they are the identity."""
        vectors = vectors - anchors @ (anchors.T @ vectors)
        steps = root @ vectors
        result = (
            root.T @ (complete @ steps - sum(factor @ (factor.T @ steps.astype(factor.dtype)) for factor in missing))
            - vectors
        )
        return np.asarray(result - anchors @ (anchors.T @ result))

    if exact:
        whitened = remainder(np.eye(size))
        lower, failed = lapack.dpotrf(whitened + np.eye(size), lower=True)
        if not failed:
            directions = root @ np.hstack([lapack.dtrtri(lower, lower=True)[0].T, anchors])
            return Covariance(root[:, :0], directions, np.repeat([1.0, -1.0], [size, anchors.shape[1]]))
        values, vectors = np.linalg.eigh(whitened)
    else:
        values, vectors = _strongest(remainder, size)
    # Away from a maximum, the size of a negative curvature still gives a sound step.
    gains = 1 / np.where(values > -1, 1 + values, np.maximum(-1 - values, 0.3)) - 1
    directions = root @ np.hstack([vectors, anchors])
    return Covariance(root, directions, np.append(gains, -np.ones(anchors.shape[1])), bool(np.all(1 + values > 0)))


def _strongest(product: Callable[[Array], Array], size: int) -> tuple[Array, Array]:
    """Eigenpairs of a symmetric operator, largest in size, from a block Krylov space with a fixed start."""
    width = DIRECTIONS // 2
    latest = product(np.random.default_rng(0).standard_normal((size, width)))
    space, images = np.empty((size, 0)), np.empty((size, 0))
    for _ in range(4):
        for _ in range(2):  # twice, because once loses orthogonality to rounding
            latest = np.linalg.qr(latest - space @ (space.T @ latest))[0]
        space = np.hstack([space, latest])
        latest = product(latest)
        images = np.hstack([images, latest])
    values, vectors = np.linalg.eigh(space.T @ images)
    keep = np.argsort(-np.abs(values))[:DIRECTIONS]
    return values[keep], space @ vectors[:, keep]


def _block_root(parameters: Parameters, complete: Matrix, missing: Sequence[Matrix]) -> Matrix:
    """A block-diagonal R such that R @ R.T inverts the information's blocks."""
    entries, places = [], []
    for index in parameters.groups:
        rows, columns = (np.ravel(side.transpose(2, 0, 1)) for side in np.broadcast_arrays(index[:, None], index[None]))
        blocks = np.array(complete[rows, columns]).reshape(-1, len(index), len(index))
        for factor in missing:
            own = [factor[column[0] : column[-1] + 1] for column in index]
            for k, m in zip(*np.tril_indices(len(index)), strict=True):  # eigh reads the lower triangle
                blocks[:, k, m] -= _row_products(own[k], own[m])
        values, vectors = np.linalg.eigh(blocks)
        entries.append(np.ravel(vectors / np.sqrt(np.maximum(np.abs(values), 1e-3))[:, None]))
        places.append((rows, columns))
    return sparse.csr_array((np.concatenate(entries), tuple(np.hstack(places))), (len(parameters),) * 2)


def _row_products(first: Matrix, second: Matrix) -> Array:
    return np.asarray((first * second).sum(axis=1) if sparse.issparse(first) else np.vecdot(first, second))


def _anchors(parameters: Parameters, root: Matrix) -> Array:
    """An orthonormal basis for the directions that the anchors forbid."""
    sums = np.zeros((len(parameters), len(parameters.anchors)))
    for column, index in enumerate(parameters.anchors):
        sums[index, column] = 1
    return np.asarray(np.linalg.qr(root.T @ sums)[0])
