"""Array types, and the helpers that let dense and sparse matrices share code."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

type Array = NDArray[Any]
type Matrix = Any  # an Array or a SciPy sparse array

# Above this share of filled entries, BLAS on the whole matrix beats sparse products.
DENSE_SHARE = 0.15
# Numbers in one temporary array: 16 MB.
CHUNK = 2_000_000
# And in one that several passes should find in the processor's cache.
IN_CACHE = 50_000


def dense(matrix: Matrix) -> Array:
    return np.asarray(matrix.toarray() if sparse.issparse(matrix) else matrix)


def compact(matrix: Matrix) -> Matrix:
    """A sparse matrix in whichever form multiplies faster."""
    return dense(matrix) if matrix.nnz > DENSE_SHARE * matrix.shape[0] * matrix.shape[1] else matrix


def chunks(length: int, width: int, size: int = CHUNK) -> Iterator[slice]:
    """Slices of range(length), short enough that each one's rows of `width` numbers fit in a temporary."""
    step = max(1, size // max(width, 1))
    return (slice(start, min(start + step, length)) for start in range(0, length, step))


def selector(index: Array, size: int, weights: Array | float = 1.0) -> Matrix:
    """A `size` by len(index) matrix whose column n holds weights[n] in row index[n]."""
    count = len(index)
    values = np.ones(count) * weights
    return sparse.csc_array((values, np.array(index), np.arange(count + 1)), shape=(size, count))


def log_sigmoid(logit: Array) -> Array:
    """Several times as fast as scipy.special.log_expit, because NumPy vectorises exp and log1p."""
    return np.asarray(np.minimum(logit, 0.0) - np.log1p(np.exp(-np.abs(logit))))


def normalise(log_weights: Array) -> Array:
    """Turn each row of log weights into probabilities, in place. Return the log of each row's total."""
    peak = log_weights[np.arange(len(log_weights)), log_weights.argmax(axis=1)]  # twice as fast as max on short rows
    log_weights -= peak[:, None]
    # Negligible weights become zeros: subnormal numbers would slow every later product many times over.
    np.maximum(log_weights, -50.0, out=log_weights)
    np.exp(log_weights, out=log_weights)
    log_weights -= np.exp(np.full(1, -50.0, log_weights.dtype))
    total = log_weights @ np.ones(log_weights.shape[1], log_weights.dtype)
    log_weights *= (1 / total)[:, None]
    return np.asarray(peak + np.log(total, dtype=float))


def expectations(functions: Array, posterior: Array) -> Array:
    """Functions by units: the mean of each row of `functions` under each row of `posterior`, in double precision."""
    parts = chunks(len(posterior), posterior.shape[1], IN_CACHE)
    return np.hstack([functions @ posterior[rows].astype(float, copy=False).T for rows in parts])


def normal_rule(points: int) -> tuple[Array, Array]:
    """Gauss-Hermite nodes and weights for a standard normal variable."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(points)
    return nodes, weights / weights.sum()
