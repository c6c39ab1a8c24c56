"""Rows in groups: their totals, and what it costs an interval that the rows of a group are alike."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from elocute.irt.arrays import Array
from elocute.irt.estimates import Z95


def encode[Key: Hashable](keys: Iterable[Key]) -> tuple[tuple[Key, ...], Array]:
    """The distinct keys in order of appearance, and each one's place among them."""
    places: dict[Key, int] = {}
    codes = np.fromiter((places.setdefault(key, len(places)) for key in keys), np.intp)
    return tuple(places), codes


@dataclass(frozen=True, eq=False)
class Groups:
    """A group for each row: `codes` holds places in `ids`."""

    ids: tuple[str, ...]
    codes: Array

    @classmethod
    def of(cls, names: Iterable[str]) -> Groups:
        return cls(*encode(names))

    @classmethod
    def bands(cls, values: Array, count: int) -> Groups:
        """Up to `count` groups of near-equal size, from low values to high. Equal values stay together."""
        distinct, codes, sizes = np.unique(values, return_inverse=True, return_counts=True)
        if len(distinct) > count:
            middles = (np.cumsum(sizes) - sizes / 2) / len(values)
            codes = np.unique((middles * count).astype(int), return_inverse=True)[1][codes]
        sign = "+" if distinct[0] < 0 else ""
        ends = ((values[codes == band].min(), values[codes == band].max()) for band in range(codes.max() + 1))
        names = (" to ".join(f"{end:{sign}g}" if end else "0" for end in dict.fromkeys(pair)) for pair in ends)
        return cls(tuple(names), codes)

    def __len__(self) -> int:
        return len(self.ids)

    def take(self, rows: Array) -> Groups:
        """The same groups, for these rows."""
        return Groups(self.ids, self.codes[rows])

    def sum(self, values: Array | None = None) -> Array:
        """Each group's total, or its number of rows."""
        return np.bincount(self.codes, values, len(self.ids))

    def mean(self, values: Array) -> Array:
        """0 for a group with no rows."""
        return np.asarray(self.sum(values) / np.maximum(self.sum(), 1))

    def cross(self, other: Groups) -> tuple[Groups, Groups, Groups]:
        """The rows grouped by both at once; then, with a row for each such pair, its group here and in the other."""
        pairs, codes = np.unique(self.codes * len(other) + other.codes, return_inverse=True)
        first, second = np.divmod(pairs, len(other))
        return Groups(("",) * len(pairs), codes), Groups(self.ids, first), Groups(other.ids, second)

    def table(self, other: Groups, values: Array | None = None) -> Array:
        """Totals, as these groups by the other's."""
        totals = np.bincount(self.codes * len(other) + other.codes, values, len(self) * len(other))
        return totals.reshape(len(self), len(other))


def clustered_variance(residuals: Array, member: Groups, cluster: Groups) -> Array:
    """The variance of each member's sum of residuals, if only clusters are independent. NaN with under two of them."""
    pair, owner, _ = member.cross(cluster)
    count = owner.sum()
    return np.asarray(owner.sum(pair.sum(residuals) ** 2) * count / np.where(count > 1, count - 1, np.nan))


def reach(member: Groups, cluster: Groups) -> Array:
    """How many standard errors each member's 95% interval spans on a side: more, if few clusters measured them."""
    return np.asarray(stdtrit(np.maximum(member.cross(cluster)[1].sum() - 1, 1), 0.975))


def design_effect(values: Array, member: Groups, cluster: Groups) -> Array:
    """The square of how much wider each member's mean's interval is over clusters than over rows. At least 1."""
    residuals, rows = values - member.mean(values)[member.codes], member.sum()
    independent = member.sum(residuals**2) * rows / np.maximum(rows - 1, 1)
    clustered = clustered_variance(residuals, member, cluster) * (reach(member, cluster) / Z95) ** 2
    return np.asarray(np.fmax(clustered / np.maximum(independent, 1e-12), 1.0))
