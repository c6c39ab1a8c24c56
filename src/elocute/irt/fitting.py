"""Fit one table of responses."""

from dataclasses import asdict
from functools import cached_property
from typing import Any, Unpack

import numpy as np

from elocute.errors import InputError
from elocute.irt import binary, continuous, diagnostics, graded, many_items
from elocute.irt.arrays import Array, chunks, normal_rule
from elocute.irt.calibration import Calibration
from elocute.irt.estimates import Difference
from elocute.irt.estimation import MAX_ITERATIONS
from elocute.irt.families import Beta3, Binary, Counts, Family, Ordinal
from elocute.irt.reading import Layout, read_responses
from elocute.irt.records import Record, differences, listed, records
from elocute.irt.responses import BINARY_MODELS, MAX_RESPONSES, SPEECH_MODELS, ModelName, Responses, check_connected
from elocute.irt.scale import Scale


class Fit:
    """A fitted model. Each parameter is an `Estimates`, in the table's own order."""

    def __init__(self, model: ModelName, responses: Responses, calibration: Calibration) -> None:
        self.model = model
        self.responses = responses
        self.log_likelihood = calibration.log_likelihood
        self.convergence = calibration.convergence
        self.converged = calibration.convergence.converged
        self.ability = calibration.ability
        self.difficulty = calibration.difficulty
        self.discrimination = calibration.discrimination
        self.guessing = calibration.guessing
        self.precision = calibration.precision
        self.shared = calibration.shared
        self.ratings = responses.ratings
        self.thresholds = calibration.thresholds  # for each rating but the lowest; NaN for an item that lacks it
        self.parameters = calibration.parameters
        # The sample is the side that was integrated out, whose members are the likelihood's independent terms.
        sample = np.count_nonzero(responses.per_item if calibration.items_integrated else responses.per_respondent)
        self.aic = 2 * self.parameters - 2 * self.log_likelihood
        self.bic = float(np.log(sample)) * self.parameters - 2 * self.log_likelihood
        self._calibration = calibration

    def __repr__(self) -> str:
        return (
            f"Fit({self.model}, {len(self.ability)} respondents, {len(self.difficulty)} items, "
            f"log_likelihood={self.log_likelihood:.3f}, converged={self.converged})"
        )

    @cached_property
    def scale(self) -> Scale:
        return Scale.of(self.model, self.responses, self._calibration)

    @cached_property
    def items(self) -> list[Record]:
        fit = diagnostics.item_fit(self.responses, self._calibration)
        return records(
            {"difficulty": self.difficulty, "discrimination": self.discrimination, "guessing": self.guessing},
            **listed("thresholds", self.thresholds),
            responses=self.responses.per_item.tolist(),
            infit=[value if np.isfinite(value) else None for value in fit.infit.tolist()],
            flags=list(map(list, fit.flags)),
        )

    @cached_property
    def respondents(self) -> list[Record]:
        return records(
            {"ability": self.ability, "precision": self.precision},
            responses=self.responses.per_respondent.tolist(),
            flags=list(map(list, diagnostics.respondent_flags(self.responses))),
        )

    def compare(self, first: str | int, second: str | int) -> Difference:
        """The difference in ability between two respondents, and whether it is a tie."""
        return self.ability.compare(first, second)

    def predict(self) -> Array:
        """The expected response in every cell, respondents by items, averaged over the estimates' uncertainty."""
        shape = len(self.ability), len(self.difficulty)
        if shape[0] * shape[1] > 5 * MAX_RESPONSES:
            raise InputError(f"{shape[0]:,} by {shape[1]:,} predictions are too many: use scale.curves for some items")
        result, family = np.zeros(shape), self._calibration.family
        for rows in chunks(*shape):
            curve = self._calibration.curve(np.arange(shape[0])[rows, None], np.arange(shape[1])[None])
            sd = np.sqrt(self.ability.own_variance[rows, None] + self.difficulty.own_variance)
            for node, weight in zip(*normal_rule(9), strict=True):
                result[rows] += weight * family.expected(curve._replace(ability=curve.ability + node * sd))
        return self.ratings[0] + result * (self.ratings[-1] - self.ratings[0]) if self.ratings else result

    def to_dict(self) -> Record:
        return {
            "model": self.model,
            "log_likelihood": self.log_likelihood,
            "parameters": self.parameters,
            "aic": self.aic,
            "bic": self.bic,
            **({"ratings": list(self.ratings)} if self.ratings else {}),
            "converged": self.converged,
            "convergence": asdict(self.convergence),
            "shared": {name: asdict(estimate) for name, estimate in self.shared.items()},
            "items": self.items,
            "respondents": self.respondents,
            "differences": differences(self.ability),
        }


def fit(
    responses: Any,
    model: str | None = None,
    *,
    discrimination: bool | None = None,
    max_iterations: int = MAX_ITERATIONS,
    **layout: Unpack[Layout],
) -> Fit:
    """Fit a model to an array (respondents by items, NaN for missing), a data frame, a mapping of columns or a file.

    With no model named, errors and words get `counts`, zeros and ones get `2pl`, other shares get `beta3`, and ratings
    get `graded`.
    `discrimination` says whether `beta3` and `counts` estimate one for each item, or set all to 1.
    """
    table, name = read_responses(responses, model, **layout)
    return fit_responses(table, name, discrimination, max_iterations)


def fit_responses(
    responses: Responses,
    model: ModelName,
    discrimination: bool | None,
    max_iterations: int = MAX_ITERATIONS,
    alone: bool = False,
) -> Fit:
    """`alone` admits one respondent. Its responses order the items, but only the priors say how far apart they are."""
    check_fittable(responses, max_iterations, alone)
    if model not in SPEECH_MODELS and discrimination is not None:
        raise InputError("discrimination is a choice for beta3 and counts; among binary models, choose 1pl or 2pl")
    if model == "graded":
        return Fit(model, responses, graded.calibrate(responses, Ordinal(responses.ratings), max_iterations))
    family, few = family_for(responses, model), _has_few_respondents(responses, model)
    if discrimination is None:
        # A few counts cannot tell an item's discrimination from its difficulty. In β³ it also sets the scatter.
        discrimination = not few if model == "counts" else model not in ("rasch", "1pl")
    if few:
        calibration = many_items.calibrate(responses, family, max_iterations, discrimination, model == "3pl")
    elif model in BINARY_MODELS:
        calibration = binary.calibrate(responses, model, max_iterations)
    else:
        calibration = continuous.calibrate(responses, family, max_iterations, discrimination)
    return Fit(model, responses, calibration)


def family_for(responses: Responses, model: ModelName) -> Family:
    if model != "beta3":
        return Counts() if model == "counts" else Binary()
    if np.all((responses.values == 0) | (responses.values == 1)):
        raise InputError("every response is 0 or 1, which cannot determine beta3: use rasch, 1pl, 2pl or counts")
    return Beta3.for_values(responses.values)


def _has_few_respondents(responses: Responses, model: ModelName) -> bool:
    """Whether the bias from estimating each item would be large beside the abilities' standard errors."""
    items, respondents = np.count_nonzero(responses.per_item), np.count_nonzero(responses.per_respondent)
    # Binary models keep their usual form, which other programs share, until the table is very lopsided.
    items_each, enough = {"counts": (1, 20), "beta3": (1, 100)}.get(model, (10, 100))
    return bool(items > items_each * respondents and len(responses.values) < enough * items)


def check_fittable(responses: Responses, max_iterations: int, alone: bool) -> None:
    if max_iterations < 1:
        raise InputError(f"max_iterations must be 1 or more, but found {max_iterations}")
    check_connected(responses, alone=alone)
    if responses.values.min() == responses.values.max():
        raise InputError("every response is the same, so nothing separates the respondents or the items")
