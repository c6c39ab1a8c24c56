"""Any model on many items with few responses each. Estimating those would bias the abilities: integrate them out."""

from itertools import accumulate, pairwise

import numpy as np
from scipy.special import expit

from elocute.irt.arrays import Array
from elocute.irt.calibration import Calibration, mean_logits
from elocute.irt.estimates import Link, fitted, fixed, integrated, single
from elocute.irt.estimation import maximise
from elocute.irt.families import Beta3, Binary, Counts, Curve, Family
from elocute.irt.grid import Grid
from elocute.irt.marginal import Model
from elocute.irt.parameters import Column, Parameters
from elocute.irt.priors import (
    GUESSING,
    KURTOSIS,
    LOG_DISCRIMINATION_SPREAD,
    LOG_PRECISION,
    LOG_SPREAD,
    LOGIT_SD,
    SKEW,
    TAPER,
    describe,
    latent,
)
from elocute.irt.responses import Responses


def add_respondents(parameters: Parameters, responses: Responses, family: Family) -> Array:
    """Each respondent's ability; for counts, also its log precision and the taper that all share."""
    count = len(responses.respondents)
    start = mean_logits(responses.respondent, responses.values, responses.per_respondent)
    ability = Column(start, start.mean(), LOGIT_SD)
    if not isinstance(family, Counts):
        return parameters.add(count, ability)
    return np.vstack([parameters.add(count, ability, LOG_PRECISION), parameters.add_shared(count, TAPER)])


def respondent_curve(own: Array, difficulty: Array, discrimination: Array | float = 1.0) -> Curve:
    """The curve for the parameters of `add_respondents`."""
    curve = Curve(own[0], difficulty, discrimination)
    return curve if len(own) == 1 else curve._replace(precision=np.exp(own[1]), taper=np.tanh(own[2]))


def calibrate(
    responses: Responses, family: Family, max_iterations: int, discriminate: bool, guess: bool
) -> Calibration:
    items, respondents = responses.items, responses.respondents
    counts, beta, parameters = isinstance(family, Counts), isinstance(family, Beta3), Parameters()
    link: Link = "identity" if isinstance(family, Binary) else "logit"
    own = add_respondents(parameters, responses, family)
    # The Beta likelihood finds its own origin, and needs the shape of the difficulties to find it without bias.
    # The others see only differences, so their mean difficulty is set to zero.
    shape = [LOG_SPREAD, Column(0.0, 0.0, LOGIT_SD), SKEW, KURTOSIS] if beta else [LOG_SPREAD]
    floor = parameters.add_shared(len(respondents), *[GUESSING] * guess)
    prior = parameters.add_shared(len(respondents), *shape)
    spread = parameters.add_shared(len(respondents), *[LOG_DISCRIMINATION_SPREAD] * discriminate)

    parts = [slice(*ends) for ends in pairwise(accumulate(map(len, (own, floor, prior, spread)), initial=0))]

    def curve(columns: Array, nodes: Array) -> Curve:
        respondent, guessing, difficulty, log_sd = (columns[part] for part in parts)
        slope = np.exp(_log_discrimination(log_sd, nodes)) if discriminate else 1.0
        curve = respondent_curve(respondent, latent(difficulty, nodes), slope)
        return curve._replace(guessing=expit(guessing[0])) if guess else curve

    grid = Grid((5.5, 3.9), (0.45, 1.25)) if discriminate else Grid((6.0,), (0.3,), interpolate=not beta)
    model = Model(family, responses, "items", parameters, np.vstack([own, floor, prior, spread]), curve, grid)
    solution = maximise(model, max_iterations)
    ability, discrimination = fitted(solution, respondents, link, own[0]), fixed(items, "log", 0.0)
    shared = describe(solution, "difficulty", prior[:, 0])
    if counts:
        shared["taper"] = single(solution, "tanh", own[2, 0])
    if discriminate:
        discrimination = integrated(solution, items, "log", _log_discrimination, list(spread[:, 0]))
        shared["log_discrimination_sd"] = single(solution, "log", spread[0, 0])
    return Calibration(
        family,
        solution.state.log_likelihood,
        solution.convergence,
        ability,
        integrated(solution, items, link, latent, list(prior[:, 0])),
        discrimination,
        # A handful of respondents says little of the spread of new ones, hence the floor.
        (float(ability.linked.mean()), max(float(ability.linked.std()), 1.0)),
        parameters.free,
        guessing=fitted(solution, items, "logit", floor[0, 0]) if guess else None,
        precision=fitted(solution, respondents, "log", own[1]) if counts else None,
        shared=shared,
        items_integrated=True,
    )


def _log_discrimination(log_sd: Array, nodes: Array) -> Array:
    return np.asarray(np.exp(np.minimum(log_sd[0], 3.0)) * nodes[1])  # the bound only guards against overflow
