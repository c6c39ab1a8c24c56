"""β³, counts and graded marks, with parameters for each item and a normal ability integrated out."""

from collections.abc import Callable

import numpy as np

from elocute.irt.arrays import Array
from elocute.irt.calibration import Calibration, mean_logits
from elocute.irt.estimates import fitted, fixed, integrated
from elocute.irt.estimation import maximise
from elocute.irt.families import Beta3, Counts, Curve, Family
from elocute.irt.grid import Grid
from elocute.irt.marginal import Model
from elocute.irt.parameters import Column, Parameters
from elocute.irt.priors import (
    LOG_DISCRIMINATION,
    LOG_PRECISION,
    LOG_SPREAD,
    LOGIT_SD,
    describe,
    latent,
)
from elocute.irt.responses import Responses


def calibrate(responses: Responses, family: Family, max_iterations: int, discriminate: bool) -> Calibration:
    items, respondents = responses.items, responses.respondents
    counts, parameters = isinstance(family, Counts), Parameters()
    ease = mean_logits(responses.item, responses.values, responses.per_item)
    spread = max(float(mean_logits(responses.respondent, responses.values, responses.per_respondent).std()), 0.1)
    shape = LOG_SPREAD._replace(start=np.log(spread)), Column(ease.mean(), ease.mean(), LOGIT_SD)
    prior = parameters.add_shared(len(items), *shape)
    own = parameters.add(len(items), Column(ease.mean() - ease, 0.0, LOGIT_SD), *[LOG_DISCRIMINATION] * discriminate)
    precision = parameters.add_shared(len(items), *[LOG_PRECISION] * counts)
    if counts:
        parameters.adjust(precision[:, 0], _restriction(responses, ease, spread * discriminate))
    if not isinstance(family, Beta3):  # whose likelihood finds its own origin
        for column in own:
            parameters.anchor(column[responses.per_item > 0])

    def curve(columns: Array, nodes: Array) -> Curve:
        slope = np.exp(columns[3]) if discriminate else 1.0
        return Curve(latent(columns[:2], nodes), columns[2], slope, precision=np.exp(columns[-1]) if counts else 1.0)

    grid = Grid((6.0,), (0.3,), interpolate=counts)
    model = Model(family, responses, "respondents", parameters, np.vstack([prior, own, precision]), curve, grid)
    solution = maximise(model, max_iterations)
    shared = describe(solution, "ability", prior[:, 0])
    return Calibration(
        family,
        solution.state.log_likelihood,
        solution.convergence,
        integrated(solution, respondents, "logit", latent, list(prior[:, 0])),
        fitted(solution, items, "logit", own[0]),
        fitted(solution, items, "log", own[1]) if discriminate else fixed(items, "log", 0.0),
        (shared["ability_mean"].value, shared["ability_sd"].value),
        parameters.free,
        precision=fitted(solution, respondents, "log", precision[0, 0]) if counts else None,
        shared=shared,
    )


def _restriction(responses: Responses, ease: Array, spread: float) -> Callable[[Array], Array]:
    """Cox and Reid's term for the precision: fitted items absorb some scatter, which would otherwise inflate it.

    It is half the log determinant of each item's information, taken at the starting values.
    """
    words = np.bincount(responses.item, responses.words, len(ease)) / np.maximum(responses.per_item, 1)

    def adjustment(log_precision: Array) -> Array:
        curve = Curve(ease, 0.0, precision=np.exp(log_precision[0]))
        information = responses.per_item * Counts().information(curve, words)
        determinants = (information + LOGIT_SD**-2) * (information * spread**2 + LOG_DISCRIMINATION.sd**-2)
        return np.asarray(-np.log(determinants).sum() / 2)

    return adjustment
