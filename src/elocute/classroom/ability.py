"""A Rasch model of the marks: a learner's expected mark on a sound is sigmoid(ability - difficulty)."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from elocute.classroom.marks import Learner, Tally
from elocute.irt import continuous
from elocute.irt.arrays import Array
from elocute.irt.estimates import Z95
from elocute.irt.estimation import MAX_ITERATIONS
from elocute.irt.families import Graded
from elocute.irt.responses import Responses

# One phone counts for at most this many right-or-wrong answers, however steady the marks are.
MOST_WEIGHT = 50.0
# Until a learner has said a sound this many times, the model's expectation outweighs the learner's own mean.
PRIOR_PHONES = 8
# A word that the scorer cannot find was skipped, or else said past recognising. Its phones count as 0 in full for a
# learner whose other marks average under the first of these, and not at all over the second. In speechocean762's
# training split, 1.6% of the words of the first kind of learner go unfound, and experts give those 20 of 100.
UNHEARD_COUNTS = (0.80, 0.95)


@dataclass(frozen=True, eq=False)
class Standing:
    """Scores run from 0 to 100. Intervals are rows of a value, a low and a high."""

    ability: Array  # for each learner, the expected score on the class's own mix of sounds
    sound_scores: Array  # for each sound, the expected score of the class's learners
    difficulty: Array  # of each sound, in logits
    estimates: Array  # learners by sounds: the learner's own mean, drawn towards the model's expectation
    unheard_weight: Array  # for each learner, from 0 to 1
    converged: bool


def calibrate(learners: dict[str, Learner], sounds: tuple[str, ...]) -> Standing:
    """Every learner must have a mark."""
    tallies = [[learner.sounds.get(sound) or Tally() for sound in sounds] for learner in learners.values()]
    said, total = np.array([[(tally.said, tally.total) for tally in row] for row in tallies]).transpose(2, 0, 1)
    unheard = np.array([[learner.unheard[sound] for sound in sounds] for learner in learners.values()])
    doubt = np.interp(total.sum(axis=1) / said.sum(axis=1), UNHEARD_COUNTS, (1.0, 0.0))
    tried = said + doubt[:, None] * unheard
    variance = np.array(list(map(_variance, learners.values(), doubt, strict=True)))
    weight, excess = _weights(tried.sum(axis=1), total.sum(axis=1), variance)
    who, what = np.nonzero(tried)
    # A sound or a learner with only perfect marks would otherwise be held by the priors alone.
    means = np.clip(total[who, what] / tried[who, what], 0.002, 0.998)
    responses = Responses(tuple(learners), sounds, who, what, means, tried[who, what] * weight[who])
    fit = continuous.calibrate(responses, Graded(), MAX_ITERATIONS, discriminate=False)

    difficulty, ends = fit.difficulty.linked, np.array([0.0, -Z95, Z95])
    ability = _own_ability(tried, np.bincount(who, means * tried[who, what]), difficulty)
    expected = expit(ability[:, None] - difficulty)
    se = np.sqrt(excess / (weight * np.sum(tried * expected * (1 - expected), axis=1)))
    abilities = ability[:, None] + se[:, None] * ends
    difficulties = difficulty[:, None] - fit.difficulty.linked_se[:, None] * ends
    return Standing(
        100 * expit(abilities[:, :, None] - difficulty) @ (said.sum(axis=0) / said.sum()),
        100 * expit(ability - difficulties[:, :, None]).mean(axis=2),
        difficulty,
        100 * (total + PRIOR_PHONES * expected) / (said + PRIOR_PHONES),
        doubt,
        fit.convergence.converged,
    )


def _own_ability(tried: Array, total: Array, difficulty: Array) -> Array:
    """The logit at which each learner would be expected to earn that total.

    A class is far from normal, and a posterior mean would draw its few weak learners towards the many strong ones.
    """
    ends = np.full(len(total), -30.0), np.full(len(total), 30.0)
    for _ in range(40):
        middle = (ends[0] + ends[1]) / 2
        over = np.sum(tried * expit(middle[:, None] - difficulty), axis=1) > total
        ends = np.where(over, ends[0], middle), np.where(over, middle, ends[1])
    return np.asarray(middle)


def _weights(said: Array, total: Array, variance: Array) -> tuple[Array, Array]:
    """What one of each learner's phones is worth, and how much more than is usual that learner's marks scatter.

    The phones of a sentence rise and fall together, so scatter is measured between sentences. In logits it is much the
    same at every level, so the class shares one figure for it.
    """
    level = (total + (total.sum() + 0.5) / (said.sum() + 1)) / (said + 1)
    slope = level * (1 - level)
    weight = np.minimum(np.sum(said * slope**2) / max(variance.sum(), 1e-12) / slope, MOST_WEIGHT)
    return weight, np.maximum(variance * weight / (said * slope), 1.0)


def _variance(learner: Learner, doubt: float) -> float:
    """Of the learner's total. It is never less than if every phone were independent."""
    tried, total, squares = np.transpose([(t.said + doubt * t.unheard, t.total, t.squares) for t in learner.sentences])
    mean, count = total.sum() / tried.sum(), np.count_nonzero(tried)
    between = np.sum((total - mean * tried) ** 2) * count / max(count - 1, 1)
    return float(max(between, squares.sum() - mean * total.sum()))
