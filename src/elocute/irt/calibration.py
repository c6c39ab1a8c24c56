"""What each model's fit hands back, and the starting values that they share."""

from dataclasses import dataclass, field

import numpy as np
from scipy.special import expit, logit

from elocute.irt.arrays import Array
from elocute.irt.estimates import Estimate, Estimates
from elocute.irt.estimation import Convergence
from elocute.irt.families import Curve, Family


@dataclass(frozen=True, eq=False)
class Calibration:
    family: Family
    log_likelihood: float
    convergence: Convergence
    ability: Estimates
    difficulty: Estimates
    discrimination: Estimates
    population: tuple[float, float]  # the mean and deviation of ability, in logits
    parameters: int  # that were free to vary
    guessing: Estimates | None = None
    precision: Estimates | None = None  # for each respondent
    shared: dict[str, Estimate] = field(default_factory=dict)  # parameters of the table as a whole
    items_integrated: bool = False
    thresholds: tuple[Estimates, ...] = ()  # for each rating but the lowest
    offsets: Array | None = None  # as `Curve` has them, by items

    @property
    def taper(self) -> float:
        return self.shared["taper"].value if "taper" in self.shared else 0.0

    def curve(self, respondent: Array, item: Array) -> Curve:
        """The estimated curve for these pairs of places."""
        return Curve(
            self.ability.linked[respondent],
            self.difficulty.linked[item],
            self.discrimination.value[item],
            self.guessing.value[item] if self.guessing else 0.0,
            self.precision.value[respondent] if self.precision else 1.0,
            self.taper,
            () if self.offsets is None else self.offsets[:, item],
        )


def mean_logits(member: Array, values: Array, counts: Array) -> Array:
    """The logit of each member's mean response, with one response at the overall mean added to keep it finite."""
    overall = (values.sum() + 0.5) / (len(values) + 1)
    return np.asarray(logit((np.bincount(member, values, len(counts)) + overall) / (counts + 1)))


def starting_slopes(item: Array, ability: Array, values: Array, ease: Array) -> Array:
    """Each item's log discrimination, from a regression of its responses on rough abilities, shrunk towards 1.

    Difficulty and discrimination trade off along a curve, which a quasi-Newton search is slow to follow from afar.
    """
    ability, expected = ability - ability.mean(), expit(ease[item])
    cross = np.bincount(item, ability * (values - expected), len(ease))
    spread = np.bincount(item, ability**2 * expected * (1 - expected), len(ease))
    usual = max(cross.sum() / (spread.sum() + 1e-9), 1e-3)
    slopes = np.log(np.clip((cross / usual + 0.5) / (spread + 0.5), 0.3, 3))
    return np.asarray(slopes - slopes.mean())
