"""How a response is distributed around the curve: right or wrong, a rating, a share, or errors out of words.

Each family writes a cell's log-likelihood as a sum of terms, `weight * f(channel)`. A channel depends on the
parameters alone and a weight on the response alone, which lets one matrix product serve a whole table.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import betainc, betaln, expit, gammaln, polygamma

from elocute.irt.arrays import Array, log_sigmoid


class Curve(NamedTuple):
    """Parameters that broadcast together. Ability and difficulty are logits."""

    ability: Array
    difficulty: Array | float
    discrimination: Array | float = 1.0
    guessing: Array | float = 0.0
    precision: Array | float = 1.0  # of counts, at a difficulty of zero
    taper: Array | float = 0.0  # how fast the log of that precision falls as difficulty rises
    offsets: Array | tuple[()] = ()  # for each rating but the lowest: added to the logit, for that rating or more

    @property
    def logit(self) -> Array:
        return np.asarray(self.discrimination * (self.ability - self.difficulty))

    @property
    def expected(self) -> Array:
        return np.asarray(self.guessing + (1 - self.guessing) * expit(self.logit))


class Term(NamedTuple):
    """For each cell, `weight * channel`; with a rise, `weight * (lgamma(channel + rise) - lgamma(channel))`."""

    weight: Array
    rise: Array | None = None


class Family(ABC):
    @abstractmethod
    def terms(self, values: Array, words: Array) -> list[Term]:
        """One term for each channel."""

    @abstractmethod
    def channels(self, curve: Curve, used: int) -> list[Array]:
        """The first `used` channels at least. They broadcast together."""

    @abstractmethod
    def moments(self, curve: Curve, words: Array) -> tuple[Array, Array]:
        """The response's second and fourth central moments."""

    @abstractmethod
    def information(self, curve: Curve, words: Array) -> Array:
        """What one response says about the logit of ability."""

    def expected(self, curve: Curve) -> Array:
        """The mean response, from 0 to 1."""
        return curve.expected

    def constant(self, values: Array, words: Array) -> float:
        """The part of the log-likelihood that no parameter touches."""
        return 0.0

    def log_density(self, curve: Curve, values: Array, words: Array) -> Array:
        """Each cell's log-likelihood, less the constant."""
        terms = self.terms(values, words)
        parts = (
            weight * (channel if count is None else gammaln(channel + count) - gammaln(channel))
            for (weight, count), channel in zip(terms, self.channels(curve, len(terms)), strict=False)
        )
        return np.asarray(sum(parts))


@dataclass(frozen=True)
class Binary(Family):
    def terms(self, values: Array, words: Array) -> list[Term]:
        return [Term(values), Term(np.broadcast_to(1.0, values.shape))]

    def channels(self, curve: Curve, used: int) -> list[Array]:
        """The log odds of a right answer, and the log probability of a wrong one."""
        odds = curve.logit
        wrong = log_sigmoid(-odds)
        if np.any(curve.guessing):
            right = np.log(curve.guessing + (1 - curve.guessing) * np.exp(odds + wrong))
            wrong = wrong + np.log1p(-curve.guessing)
            odds = right - wrong
        return [odds, wrong]

    def moments(self, curve: Curve, words: Array) -> tuple[Array, Array]:
        variance = curve.expected * (1 - curve.guessing) * expit(-curve.logit)
        return variance, variance * (1 - 3 * variance)

    def information(self, curve: Curve, words: Array) -> Array:
        wrong_odds = (1 - curve.guessing) * expit(-curve.logit) / np.maximum(curve.expected, 1e-300)
        return np.asarray((curve.discrimination * expit(curve.logit)) ** 2 * wrong_odds)


@dataclass(frozen=True)
class Graded(Binary):
    """A quasi-likelihood for mean marks from 0 to 1, each worth as many right-or-wrong answers as it has `words`.

    It assumes nothing of how the marks are distributed, and makes fitted means match observed ones.
    """

    def terms(self, values: Array, words: Array) -> list[Term]:
        return [Term(values * words), Term(words)]


@dataclass(frozen=True)
class Ordinal(Family):
    """Ratings. A response is its rating's position from the lowest, at 0, to the highest, at 1."""

    ratings: tuple[float, ...]

    @cached_property
    def positions(self) -> Array:
        return np.asarray((np.array(self.ratings) - self.ratings[0]) / (self.ratings[-1] - self.ratings[0]))

    def codes(self, values: Array) -> Array:
        return np.asarray(np.searchsorted(self.positions, values - 1e-9))

    def terms(self, values: Array, words: Array) -> list[Term]:
        codes = self.codes(values)
        return [Term((codes == code) * 1.0) for code in range(len(self.ratings))]

    def channels(self, curve: Curve, used: int) -> list[Array]:
        """Each rating's log probability. A difference of two sigmoids is a product, which loses no precision."""
        logits = curve.logit + np.asarray(curve.offsets)
        reached = log_sigmoid(logits)
        missed = reached - logits
        # With the floor, a rating that an item was never given still says that ability is near its neighbours.
        widths = np.log(np.maximum(-np.expm1(np.diff(curve.offsets, axis=0)), 1e-12))
        return [missed[0], *(reached[:-1] + missed[1:] + widths), reached[-1]]

    def expected(self, curve: Curve) -> Array:
        return np.tensordot(self.positions, self._chances(curve), 1)

    def moments(self, curve: Curve, words: Array) -> tuple[Array, Array]:
        chances = self._chances(curve)
        squares = np.subtract.outer(self.positions, np.tensordot(self.positions, chances, 1)) ** 2
        return (chances * squares).sum(axis=0), (chances * squares**2).sum(axis=0)

    def information(self, curve: Curve, words: Array) -> Array:
        reached = expit(curve.logit + np.asarray(curve.offsets))
        bounds = np.concatenate([np.ones_like(reached[:1]), reached, np.zeros_like(reached[:1])])
        scores = curve.discrimination * (1 - bounds[:-1] - bounds[1:])
        return np.asarray((self._chances(curve) * scores**2).sum(axis=0))

    def _chances(self, curve: Curve) -> Array:
        return np.asarray(np.exp(self.channels(curve, len(self.ratings))))


@dataclass(frozen=True)
class Beta3(Family):
    """The Beta likelihood of β³-IRT. Its density is infinite at 0 and 1, so responses there are censored.

    A response within `edges[0]` of 0, or `edges[1]` of 1, counts by the probability of falling that close.
    """

    edges: tuple[float, float]

    @classmethod
    def for_values(cls, values: Array) -> Beta3:
        def edge(gaps: Array) -> float:
            exact = gaps <= 1e-10
            if exact.all():
                return 0.05
            # Half the table's resolution. A low quantile, so that one stray 0.99999 cannot move every estimate.
            nearest = np.quantile(gaps[~exact], 0.01) if exact.any() else gaps.min()
            return float(np.clip(nearest / 2, 1e-10, 0.05))

        return cls((edge(values), edge(1 - values)))

    def terms(self, values: Array, words: Array) -> list[Term]:
        low, high = values <= self.edges[0], 1 - values <= self.edges[1]
        inside = ~(low | high)
        safe = np.where(inside, values, 0.5)
        weights = [inside * np.log(safe), inside * np.log1p(-safe), inside * 1.0]
        if not inside.all():
            weights += [low * 1.0, high * 1.0]
        return [Term(weight) for weight in weights]

    def channels(self, curve: Curve, used: int) -> list[Array]:
        alpha, beta = beta3_shapes(curve)
        log_norm = betaln(alpha, beta)
        channels = [alpha - 1, beta - 1, -log_norm]
        if used > len(channels):
            channels.append(_log_tail(alpha, beta, log_norm, self.edges[0]))
            channels.append(_log_tail(beta, alpha, log_norm, self.edges[1]))
        return channels

    def moments(self, curve: Curve, words: Array) -> tuple[Array, Array]:
        return _beta_binomial_moments(*beta3_shapes(curve), np.zeros(1))

    def information(self, curve: Curve, words: Array) -> Array:
        alpha, beta = beta3_shapes(curve)
        up = curve.discrimination * alpha * expit(-curve.ability)
        down = curve.discrimination * beta * expit(curve.ability)
        shared = (up - down) ** 2 * polygamma(1, alpha + beta)
        return np.asarray(np.maximum(up**2 * polygamma(1, alpha) + down**2 * polygamma(1, beta) - shared, 0.0))


@dataclass(frozen=True)
class Counts(Family):
    """A beta-binomial on the words that were right."""

    def terms(self, values: Array, words: Array) -> list[Term]:
        right, one = np.rint(values * words), np.ones_like(values)
        return [Term(one, right), Term(one, words - right), Term(-one, words)]

    def channels(self, curve: Curve, used: int) -> list[Array]:
        logit = np.clip(curve.logit, -200, 200)
        precision = self._precision(curve)
        return [precision * expit(logit), precision * expit(-logit), precision]

    def constant(self, values: Array, words: Array) -> float:
        right = np.rint(values * words)
        return float(np.sum(gammaln(words + 1) - gammaln(right + 1) - gammaln(words - right + 1)))

    def moments(self, curve: Curve, words: Array) -> tuple[Array, Array]:
        alpha, beta, _ = self.channels(curve, 2)
        return _beta_binomial_moments(alpha, beta, 1 / words)

    def information(self, curve: Curve, words: Array) -> Array:
        """The quasi-likelihood form: a close lower bound, where the exact one needs a sum over every count."""
        precision = self._precision(curve)
        return np.asarray(Binary().information(curve, words) * words * (precision + 1) / (precision + words))

    def _precision(self, curve: Curve) -> Array:
        """Levelling off at a million, past which differences of log-gammas would be lost to rounding."""
        return np.asarray(1 / (np.exp(np.clip(curve.taper * curve.difficulty, -50, 50)) / curve.precision + 1e-6))


def beta3_shapes(curve: Curve) -> tuple[Array, Array]:
    """(θ/δ)^a and ((1-θ)/(1-δ))^a."""
    log_alpha = curve.discrimination * (log_sigmoid(curve.ability) - log_sigmoid(np.asarray(curve.difficulty)))
    return np.exp(np.clip(log_alpha, -60, 60)), np.exp(np.clip(log_alpha - curve.logit, -60, 60))


def _log_tail(near: Array, far: Array, log_norm: Array, edge: float) -> Array:
    """log P(x < edge) for x ~ Beta(near, far)."""
    # Two terms of the series are exact to rounding for a thin edge, and stand in where betainc underflows.
    ratio = (near + far) * edge / (near + 1)
    result = near * np.log(edge) + far * np.log1p(-edge) - np.log(near) - log_norm + np.log1p(ratio)
    wide = ratio > 1e-6
    exact = betainc(near[wide], far[wide], edge)
    result[wide] = np.where(exact > 1e-280, np.log(np.maximum(exact, 1e-280)), np.minimum(result[wide], -640.0))
    return np.asarray(result)


def _beta_binomial_moments(alpha: Array, beta: Array, step: Array) -> tuple[Array, Array]:
    """Central moments of the share of successes in 1 / step trials. A step of 0 gives the Beta's own."""
    total = alpha + beta
    spread = alpha * beta / total**2
    variance = spread * (1 + total * step) / (total + 1)
    by_trials = 6 + 6 * total * step + total * (total - 1) * step**2
    by_mean = 3 * (total - 6) + 3 * total * (total - 6) * step - 6 * (total * step) ** 2
    return variance, variance * (by_trials + spread * by_mean) / ((total + 2) * (total + 3))
