"""Random halves of a study's sentences, from which the paired test and its interval both follow.

If two systems are equal, either might have made each sentence's errors. So the differences on a random half of the
sentences could as well have had the other sign, which gives an exact test (Fisher). Inverted, it says that the true
difference is as likely to lie in any gap between the differences that the halves show (Hartigan, 1969).
"""

from functools import lru_cache

import numpy as np

from elocute.irt.arrays import Array

HALVES = 4096  # with up to 12 sentences, that is every one of them
LEVEL = 0.05
_BLOCK = 1024  # sentences


def half_sums(values: Array, sentences: Array, count: int) -> Array:
    """Rows by halves. The columns of `values` belong to `sentences`, which are ascending places among `count`."""
    sums = np.zeros((len(values), min(HALVES, 2 ** min(count, 32))), np.float32)
    for block in np.unique(sentences // _BLOCK).tolist():
        own = slice(*np.searchsorted(sentences, [block * _BLOCK, (block + 1) * _BLOCK]))
        members = np.unpackbits(_members(count, block)[sentences[own] % _BLOCK], axis=1, count=sums.shape[1])
        sums += values[:, own].astype(np.float32) @ members.astype(np.float32)
    return sums


def ratio_intervals(errors: Array, words: Array, sentences: Array, count: int) -> Array:
    """Rows by two: the 95% interval of each row's errors over its words. Infinite with under six sentences."""
    wrong, total = np.split(half_sums(np.vstack([errors, words]), sentences, count), 2)
    # A half with no sentence in it, which is how the sample itself appears among them, rules out nothing.
    place = int(LEVEL / 2 * wrong.shape[1])
    ratios = np.divide(wrong, total, out=np.full(wrong.shape, np.nan), where=total > 0, dtype=float)
    ends = [
        sign * np.partition(np.nan_to_num(sign * ratios, nan=-np.inf, neginf=-np.inf), place, axis=1)[:, place]
        for sign in (1, -1)
    ]
    return np.column_stack(ends)


@lru_cache(maxsize=32)
def _members(count: int, block: int) -> Array:
    """Sentences by halves, as packed bits. They are seeded, so that a study always gets the same verdict."""
    if 2 ** min(count, 32) <= HALVES:
        return np.packbits(np.arange(2**count) >> np.arange(count)[:, None] & 1, axis=1)
    return np.random.default_rng(block).integers(256, size=(_BLOCK, HALVES // 8), dtype=np.uint8)
