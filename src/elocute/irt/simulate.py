"""Tables drawn from each model, with their true parameters: for checking a design before collecting it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, logit

from elocute.irt.arrays import Array
from elocute.irt.families import Curve, beta3_shapes


@dataclass(frozen=True)
class Simulation:
    responses: Any  # what `fit` or `fit_two_level` takes
    words: Array | None
    truth: dict[str, Array]  # keyed by the fit's attribute names, on the scale that it reports


def binary(model: str, respondents: int, items: int, seed: int) -> Simulation:
    rng = np.random.default_rng(seed)
    truth = {"ability": rng.normal(size=respondents), "difficulty": rng.normal(size=items)}
    if model != "rasch":
        truth["discrimination"] = np.full(items, 1.3) if model == "1pl" else rng.lognormal(0.1, 0.3, items)
    if model == "3pl":
        truth["guessing"] = expit(rng.normal(-1.5, 0.5, items))
    slope, guessing = truth.get("discrimination", 1.0), truth.get("guessing", 0.0)
    chance = Curve(truth["ability"][:, None], truth["difficulty"], slope, guessing).expected
    return Simulation((rng.random(chance.shape) < chance) * 1.0, None, truth)


def graded(respondents: int, items: int, seed: int, ratings: int = 5) -> Simulation:
    """Ratings from 1. An item's thresholds are evenly spaced over three logits around its difficulty."""
    rng = np.random.default_rng(seed)
    ability, difficulty, slope = rng.normal(size=respondents), rng.normal(0, 0.5, items), rng.lognormal(0.3, 0.3, items)
    felt = ability[:, None] - difficulty + rng.logistic(size=(respondents, items)) / slope
    responses = 1.0 + np.searchsorted(np.linspace(-1.5, 1.5, ratings - 1), felt)
    return Simulation(responses, None, {"ability": ability, "difficulty": difficulty, "discrimination": slope})


def beta3(ability: ArrayLike, items: int, seed: int) -> Simulation:
    """Difficulty is Beta(2, 3), and discrimination LogNormal(0, 0.3)."""
    rng, ability = np.random.default_rng(seed), np.asarray(ability)
    difficulty, slope = rng.beta(2, 3, items), rng.lognormal(0, 0.3, items)
    responses = rng.beta(*beta3_shapes(Curve(logit(ability)[:, None], logit(difficulty), slope)))
    return Simulation(responses, None, {"ability": ability, "difficulty": difficulty, "discrimination": slope})


def counts(ability: ArrayLike, items: int, seed: int, item_parameters: bool = False) -> Simulation:
    """Items have 5 to 30 words, and the precision is 30.

    With `item_parameters`, as when there are many respondents, discrimination varies and the items' own mean
    difficulty is 0.5. Otherwise discrimination is 1, and 0.5 is the mean of the population that they are drawn from.
    """
    rng, ability = np.random.default_rng(seed), np.asarray(ability)
    difficulty = _centred(rng, 0.8, items) if item_parameters else rng.normal(0, 0.8, items)
    slope, words = np.exp(_centred(rng, 0.3 * item_parameters, items)), rng.integers(5, 31, items)
    truth = {"ability": ability, "difficulty": expit(difficulty), "precision": np.full(len(ability), 30.0)}
    if item_parameters:
        truth["discrimination"] = slope
    return Simulation(_errors(rng, Curve(logit(ability)[:, None], difficulty, slope), words), words, truth)


def two_level(model: str, sentences: int, voices: int, ability: ArrayLike, seed: int) -> Simulation:
    rng, ability = np.random.default_rng(seed), np.asarray(ability)
    difficulty, slope = _centred(rng, 0.7, sentences), np.exp(_centred(rng, 0.3, sentences))
    quality = _centred(rng, 0.6, voices)
    second = Curve(quality, difficulty[:, None], slope[:, None])
    recognizer, sentence, voice = np.indices((len(ability), sentences, voices)).reshape(3, -1)
    table: dict[str, Array] = {"recognizer": recognizer, "sentence": sentence, "voice": voice}
    if model == "counts":
        speech = rng.normal(-second.logit, 0.5).ravel()
        table["words"] = rng.integers(5, 21, sentences)[sentence]
        words = table["words"].reshape(len(ability), -1)
        table["errors"] = _errors(rng, Curve(logit(ability)[:, None], speech), words).ravel()
    else:
        # A Beta variable's logit is the log ratio of two Gammas, which stays finite where the variable would round.
        easy, hard = (np.log(np.maximum(rng.gamma(shape), 1e-300)) for shape in beta3_shapes(second))
        speech = (hard - easy).ravel()
        table["response"] = rng.beta(*beta3_shapes(Curve(logit(ability)[:, None], speech))).ravel()
    truth = {
        "ability": ability,
        "sentence_difficulty": expit(difficulty),
        "sentence_discrimination": slope,
        "voice_quality": expit(quality),
        "speech_difficulty": expit(speech),
    }
    return Simulation(table, None, truth)


def _centred(rng: np.random.Generator, sd: float, size: int) -> Array:
    """Normal values with a mean of exactly zero, as the anchors of `counts` assume."""
    values = rng.normal(0, sd, size)
    return np.asarray(values - values.mean())


def _errors(rng: np.random.Generator, curve: Curve, words: Array) -> Array:
    return np.asarray(rng.binomial(words, rng.beta(30 * expit(-curve.logit), 30 * expit(curve.logit)))) * 1.0
