"""A calibrated scale: score new respondents on it, choose its most informative items, and read its curves."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import logit

from elocute.errors import InputError
from elocute.irt.arrays import Array, normal_rule
from elocute.irt.calibration import Calibration
from elocute.irt.estimates import Z95, Estimate, Estimates, Ids, Link, unlink
from elocute.irt.families import Family, Ordinal
from elocute.irt.items import Items
from elocute.irt.reading import Layout, read_responses
from elocute.irt.responses import SPEECH_MODELS, ModelName, Responses
from elocute.irt.scoring import posterior_ability
from elocute.irt.selection import choose


@dataclass(frozen=True, eq=False)
class Curves:
    """Items by abilities. Information is about the logit of ability, so that 1 / sqrt(total) is a standard error."""

    items: Ids
    ability: Array
    expected: Array
    information: Array

    @property
    def total_information(self) -> Array:
        return np.asarray(self.information.sum(axis=0))


@dataclass(frozen=True, eq=False)
class Scale:
    model: ModelName
    ids: Ids
    items: Items
    family: Family
    population: tuple[float, float]  # the mean and deviation of ability, in logits
    log_precision: tuple[float, float]  # the same for a new respondent's precision, in counts

    @classmethod
    def of(cls, model: ModelName, responses: Responses, calibration: Calibration) -> Scale:
        """The items that had responses."""
        size, rough = len(responses.items), float(calibration.items_integrated)
        items = Items(
            calibration.difficulty.linked,
            calibration.discrimination.value,
            calibration.guessing.value if calibration.guessing else np.zeros(size),
            np.full(size, calibration.taper),
            np.bincount(responses.item, responses.words, size) / np.maximum(responses.per_item, 1),
            rough * np.sqrt(calibration.difficulty.own_variance),
            rough * np.sqrt(calibration.discrimination.own_variance),
            np.empty((size, 0)) if calibration.offsets is None else calibration.offsets.T,
        )
        log_precision = (float(np.median(calibration.precision.linked)), rough) if calibration.precision else (0.0, 0.0)
        seen = np.flatnonzero(responses.per_item)
        ids = tuple(responses.items[place] for place in seen)
        return cls(model, ids, items.take(seen), calibration.family, calibration.population, log_precision)

    @property
    def link(self) -> Link:
        return "logit" if self.model in SPEECH_MODELS else "identity"

    def score(self, responses: Any, **layout: Unpack[Layout]) -> Estimates:
        """The abilities of new respondents, from any table that `fit` reads. Items are matched by id."""
        ratings = self.family.ratings if isinstance(self.family, Ordinal) else ()
        table, _ = read_responses(responses, self.model, ratings, **layout)
        places = np.zeros(len(table.items), dtype=int)
        answered = np.flatnonzero(table.per_item)
        places[answered] = self._places(table.items[place] for place in answered)
        items = self.items.take(places)
        mean, variance = posterior_ability(table, items, self.family, self.population, self.log_precision)
        return Estimates(table.respondents, self.link, mean, variance)

    def select(
        self,
        count: int,
        ability: Estimate | float | None = None,
        exclude: Iterable[str] = (),
        balanced: bool | None = None,
    ) -> list[str]:
        """The `count` items that most shrink the expected error, best first.

        They serve the scale's whole population, or else one ability, which may be an estimate from `score`.
        `balanced` takes one item from each band of length and difficulty. It is the default for a population when
        few respondents made the scale: its most informative items are then largely those respondents' quirks.
        """
        left = np.ones(len(self.ids), dtype=bool)
        left[self._places(exclude)] = False
        if not 1 <= count <= left.sum():
            raise InputError(f"cannot choose {count} items from the {left.sum()} that are available")
        mean, sd = self.population
        if isinstance(ability, Estimate):
            low, mean, high = self._logits([ability.low, ability.value, ability.high])
            sd = (high - low) / (2 * Z95)
        elif ability is not None:
            mean, sd = self._logits([ability])[0], 0.0
        if balanced is None:
            balanced = ability is None and bool(self.items.difficulty_sd.any())
        nodes, weights = normal_rule(9)
        information = self._information(self.items, mean + sd * nodes)
        prior = (sd or self.population[1]) ** -2.0
        places = choose(self.items, np.flatnonzero(left), count, information, weights, prior, balanced)
        return [self.ids[place] for place in places]

    def next_item(self, ability: Estimate | float | None = None, answered: Iterable[str] = ()) -> str:
        """The best item to ask next in an adaptive test."""
        return self.select(1, ability, answered)[0]

    def curves(self, items: Iterable[str] | None = None, ability: ArrayLike | None = None) -> Curves:
        """Characteristic and information curves, by default of every item and over the usual range."""
        ids = self.ids if items is None else tuple(map(str, items))
        if ability is None:
            usual = np.linspace(-4, 4, 101) * self.population[1]
            ability = usual if self.link == "identity" else np.linspace(0.005, 0.995, 100)
        logits, chosen = self._logits(ability), self.items.take(self._places(ids))
        expected = self.family.expected(chosen.curve(logits, 1.0))
        return Curves(ids, unlink(self.link, logits), expected, self._information(chosen, logits))

    def _information(self, items: Items, logits: Array) -> Array:
        information = self.family.information(items.curve(logits, np.exp(self.log_precision[0])), items.words[:, None])
        # An item can place a respondent no better than it is placed itself.
        return np.asarray(information / (1 + information * items.difficulty_sd[:, None] ** 2))

    def _logits(self, ability: ArrayLike) -> Array:
        values = np.ravel(np.asarray(ability, dtype=float))
        logits = np.asarray(logit(values)) if self.link == "logit" else values
        if not np.isfinite(logits).all():
            rule = "between 0 and 1" if self.link == "logit" else "finite"
            raise InputError(f"a {self.model} ability must be {rule}, but found {values[~np.isfinite(logits)][0]:g}")
        return logits

    @cached_property
    def _place(self) -> dict[str, int]:
        return {id: place for place, id in enumerate(self.ids)}

    def _places(self, ids: Iterable[str]) -> Array:
        try:
            return np.array([self._place[str(id)] for id in ids], dtype=int)
        except KeyError as error:
            raise InputError(f"item {error.args[0]!r} is not on the scale, which starts with {self.ids[0]!r}") from None
