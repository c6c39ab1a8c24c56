"""Recognizers and speeches; then speeches as sentences and voices (Oliveira et al., Speech Communication, 2022)."""

from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
from scipy.special import betaln

from elocute.errors import InputError
from elocute.irt.arrays import Array, log_sigmoid
from elocute.irt.calibration import mean_logits, starting_slopes
from elocute.irt.columns import check_spelling, columns_of
from elocute.irt.estimates import Estimate, Estimates, Ids, fitted, integrated, single
from elocute.irt.estimation import MAX_ITERATIONS, Convergence, maximise
from elocute.irt.families import Curve, beta3_shapes
from elocute.irt.fitting import check_fittable, family_for, fit_responses
from elocute.irt.grid import Grid
from elocute.irt.many_items import add_respondents, respondent_curve
from elocute.irt.marginal import Model, UnitPrior
from elocute.irt.parameters import Column, Parameters
from elocute.irt.priors import LOG_DISCRIMINATION, LOGIT_SD
from elocute.irt.reading import long_cells
from elocute.irt.records import Record, differences, records
from elocute.irt.responses import SPEECH_MODELS, ModelName, Responses, check_connected, checked, choose_model
from elocute.tables import require_column

# Speeches vary at least this much, in logits, about their sentence and voice. It bounds the size of the grid.
LEAST_RESIDUAL = 0.1


@dataclass(frozen=True, eq=False)
class TwoLevelFit:
    model: ModelName
    joint: bool
    log_likelihood: float  # in two stages, that of the first
    convergence: Convergence
    ability: Estimates  # of recognizers
    precision: Estimates | None
    sentence_difficulty: Estimates
    sentence_discrimination: Estimates
    voice_quality: Estimates
    speech_difficulty: Estimates
    speeches: tuple[tuple[str, str], ...]  # each speech's sentence and voice
    shared: dict[str, Estimate]  # parameters of the study as a whole

    @property
    def converged(self) -> bool:
        return self.convergence.converged

    def to_dict(self) -> Record:
        sentences, voices = zip(*self.speeches, strict=True)
        return {
            "model": self.model,
            "joint": self.joint,
            "log_likelihood": self.log_likelihood,
            "converged": self.converged,
            "convergence": asdict(self.convergence),
            "shared": {name: asdict(estimate) for name, estimate in self.shared.items()},
            "recognizers": records({"ability": self.ability, "precision": self.precision}),
            "sentences": records(
                {"difficulty": self.sentence_difficulty, "discrimination": self.sentence_discrimination}
            ),
            "voices": records({"quality": self.voice_quality}),
            "speeches": records({"difficulty": self.speech_difficulty}, sentence=sentences, voice=voices),
            "differences": differences(self.ability),
        }


@dataclass(frozen=True)
class _Study:
    responses: Responses  # recognizers by speeches
    model: ModelName
    sentences: Ids
    voices: Ids
    sentence: Array  # for each speech
    voice: Array
    speeches: tuple[tuple[str, str], ...]

    def second_level(self, ease: Array) -> Responses:
        """Voices by sentences, from a value for each speech."""
        heard = self.responses.per_item > 0
        ones = np.ones(heard.sum())
        return Responses(self.voices, self.sentences, self.voice[heard], self.sentence[heard], ease[heard], ones)


def fit_two_level(
    table: Any, model: str | None = None, *, joint: bool = True, max_iterations: int = MAX_ITERATIONS
) -> TwoLevelFit:
    """Fit a long table of `recognizer`, `sentence`, `voice`, and either `errors` and `words` or `response`.

    By default both levels are one likelihood, with each speech's difficulty integrated out. `joint=False` gives the
    paper's two stages, whose second takes the first's estimates as exact.
    """
    study = _read(table, model)
    check_fittable(study.responses, max_iterations, alone=True)
    check_connected(study.second_level(np.zeros(len(study.speeches))), ("voice", "sentence"))
    return _jointly(study, max_iterations) if joint else _in_stages(study, max_iterations)


def _read(source: Any, model: str | None) -> _Study:
    table = columns_of(source)
    sentences, sentence = table.ids(require_column(table.header, "sentence"))
    voices, voice = table.ids(require_column(table.header, "voice"))
    check_spelling(table, sentences, sentence, voice)
    check_spelling(table, voices, voice, sentence)
    keys, speech = np.unique(sentence.astype(np.int64) * len(voices) + voice, return_inverse=True)
    sentence, voice = np.divmod(keys, max(len(voices), 1))
    pairs = tuple((sentences[j], voices[k]) for j, k in zip(sentence.tolist(), voice.tolist(), strict=True))
    cells = long_cells(table, (tuple(map(" / ".join, pairs)), speech), model)
    name = choose_model(model or ("beta3" if cells.words is None else "counts"), cells)
    if name not in SPEECH_MODELS:
        raise InputError(f"the two-level model is counts or beta3, not {name}")
    return _Study(checked(cells, name), name, sentences, voices, sentence, voice, pairs)


def _jointly(study: _Study, max_iterations: int) -> TwoLevelFit:
    responses, parameters, counts = study.responses, Parameters(), study.model == "counts"
    family = family_for(responses, study.model)
    own = add_respondents(parameters, responses, family)
    sentence_of, voice_of = study.sentence[responses.item], study.voice[responses.item]
    ease = mean_logits(sentence_of, responses.values, np.bincount(sentence_of, minlength=len(study.sentences)))
    quality = mean_logits(voice_of, responses.values, np.bincount(voice_of, minlength=len(study.voices)))
    slopes = starting_slopes(sentence_of, quality[voice_of], responses.values, ease)
    difficulty = Column((ease.mean() - ease) / np.exp(slopes), 0.0, LOGIT_SD)
    sentences = parameters.add(len(ease), difficulty, LOG_DISCRIMINATION._replace(start=slopes))
    voices = parameters.add(len(quality), Column(quality - quality.mean(), 0.0, LOGIT_SD))
    index = np.vstack([sentences[:, study.sentence], voices[:, study.voice]])
    if counts:
        index = np.vstack([index, parameters.add_shared(len(study.speeches), Column(-0.5, -0.7, 1.0))])
        for column, member in (sentences[0], sentence_of), (sentences[1], sentence_of), (voices[0], voice_of):
            parameters.anchor(column[np.unique(member)])
        prior, grid = UnitPrior(index, _normal_natural, _normal_statistics), Grid((12.0,), (0.3,), interpolate=True)
    else:
        # The logit of a Beta variable has long tails when a shape is small.
        prior, grid = UnitPrior(index, _beta_natural, _beta_statistics), Grid((40.0,), (0.55,))

    def curve(own: Array, nodes: Array) -> Curve:
        return respondent_curve(own, nodes[0])

    solution = maximise(Model(family, responses, "items", parameters, own, curve, grid, prior), max_iterations)
    shared = {}
    if counts:
        shared = {"taper": single(solution, "tanh", own[2, 0]), "residual_sd": single(solution, "log", index[3, 0])}
    return TwoLevelFit(
        study.model,
        True,
        solution.state.log_likelihood,
        solution.convergence,
        fitted(solution, responses.respondents, "logit", own[0]),
        fitted(solution, responses.respondents, "log", own[1]) if counts else None,
        fitted(solution, study.sentences, "logit", sentences[0]),
        fitted(solution, study.sentences, "log", sentences[1]),
        fitted(solution, study.voices, "logit", voices[0]),
        integrated(solution, responses.items, "logit", lambda _, nodes: nodes[0]),
        study.speeches,
        shared,
    )


def _level_two(own: Array) -> Curve:
    """The curve for 1 - δ: a voice answers a sentence."""
    return Curve(own[2], own[0], np.exp(own[1]))


def _normal_natural(own: Array) -> Array:
    mean, variance = -_level_two(own).logit, LEAST_RESIDUAL**2 + np.exp(2 * own[3])
    return np.stack([mean / variance, -0.5 / variance, -(mean**2 / variance + np.log(2 * np.pi * variance)) / 2])


def _normal_statistics(nodes: Array) -> Array:
    return np.stack([nodes[0], nodes[0] ** 2, np.ones_like(nodes[0])])


def _beta_natural(own: Array) -> Array:
    alpha, beta = beta3_shapes(_level_two(own))
    return np.stack([alpha, beta, -betaln(alpha, beta)])


def _beta_statistics(nodes: Array) -> Array:
    return np.stack([log_sigmoid(-nodes[0]), log_sigmoid(nodes[0]), np.ones_like(nodes[0])])


def _in_stages(study: _Study, max_iterations: int) -> TwoLevelFit:
    first = fit_responses(study.responses, study.model, False, max_iterations, alone=True)
    second = fit_responses(study.second_level(1 - first.difficulty.value), "beta3", True, max_iterations)
    worse = max(first.convergence, second.convergence, key=lambda stage: (not stage.converged, stage.remaining_step))
    return TwoLevelFit(
        study.model,
        False,
        first.log_likelihood,
        replace(worse, iterations=first.convergence.iterations + second.convergence.iterations),
        first.ability,
        first.precision,
        second.difficulty,
        second.discrimination,
        second.ability,
        first.difficulty,
        study.speeches,
        first.shared,
    )
