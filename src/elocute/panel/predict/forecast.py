"""The difficulty of new sentences, with intervals from the predictor's errors on sentences that it had not seen."""

import reprlib
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from scipy.special import expit, logit

from elocute.errors import InputError
from elocute.irt.arrays import Array
from elocute.irt.responses import ModelName
from elocute.panel.normalisers import normaliser_named
from elocute.panel.predict.choice import choose
from elocute.panel.predict.examples import Example, Setting, examples_of
from elocute.panel.predict.folds import folds, groups_of, held_out
from elocute.panel.predict.model import Predictor
from elocute.panel.predict.word_risk import WordRisk
from elocute.panel.study import Attribute, Study
from elocute.text import Lexicon, read_text

FORMAT = 1
COVERAGE = 0.8
MAX_WORDS = 250_000
MAX_PREDICTIONS = 1_000_000
HARD_WORDS = 3
_LEAST_ERRORS = 10  # for an interval


def predict(
    study: Study,
    sentences: Sequence[str],
    *,
    voices: Sequence[str] = (),
    attributes: Mapping[str, Attribute] | None = None,
    noise: float | None = None,
    model: ModelName = "counts",
) -> dict[str, Any]:
    """What `panel predict --json` prints."""
    if isinstance(sentences, str) or isinstance(voices, str):
        raise InputError("sentences and voices must be lists, even of one")
    normalised = _normalised(sentences, normaliser_named(study.normaliser).sentence)
    examples = examples_of(study, model)
    settings = choose(list(dict.fromkeys(example.setting for example in examples)), voices, attributes or {}, noise)
    if len(sentences) * len(settings) > MAX_PREDICTIONS:
        raise InputError(
            f"{len(sentences):,} sentences in {len(settings):,} voice settings are over the limit of "
            f"{MAX_PREDICTIONS:,} predictions: name fewer voices"
        )
    predictor = Predictor(examples)
    expected = np.column_stack([predictor(normalised, [setting] * len(normalised)) for setting in settings])

    actual, guessed = np.array([example.difficulty for example in examples]), np.empty(len(examples))
    groups = groups_of(examples, "sentence")
    for test in folds(groups, 0):
        guessed[test] = held_out(examples, test)
    rows = _rows_of(examples, settings)
    measured = np.flatnonzero(np.isin(np.arange(len(examples)), np.concatenate(rows)))
    clips = groups.take(measured)
    means = (clips.mean(values[measured])[clips.sum() > 0] for values in (actual, guessed))
    overall = _intervals(expected.mean(axis=1), *means) if all(map(len, rows)) else [None] * len(sentences)
    each = [_intervals(column, actual[own], guessed[own]) for column, own in zip(expected.T, rows, strict=True)]

    assert predictor.risk is not None
    return {
        "format": FORMAT,
        "model": model,
        "study": {"sentences": len(groups), "clips": len(examples), "mean_difficulty": float(actual.mean())},
        "unseen_sentences": {
            "r2": float(1 - np.mean((actual - guessed) ** 2) / actual.var()),
            "mae": float(np.abs(actual - guessed).mean()),
        },
        "coverage": COVERAGE,
        "voices": [{"id": s.id, "attributes": dict(s.attributes), "noise": s.noise} for s in settings],
        "predictions": [
            {
                "sentence": sentence,
                "difficulty": float(expected[row].mean()),
                "difficulty_interval": overall[row],
                "hard_words": _hard_words(normalised[row], predictor.risk),
                "by_voice": [
                    {"voice": setting.id, "difficulty": value, "difficulty_interval": intervals[row]}
                    for setting, value, intervals in zip(settings, expected[row].tolist(), each, strict=True)
                ],
            }
            for row, sentence in enumerate(sentences)
        ],
    }


def _normalised(sentences: Sequence[str], normalise: Callable[[str], str]) -> list[str]:
    if not sentences:
        raise InputError("there are no sentences to predict")
    if (words := sum(len(sentence.split()) for sentence in sentences)) > MAX_WORDS:
        raise InputError(f"the sentences have {words:,} words, and the limit is {MAX_WORDS:,}")
    lexicon = Lexicon()
    for number, sentence in enumerate(sentences, 1):
        try:
            read_text(sentence, lexicon)
            if not normalise(sentence):
                raise InputError("it has no words to say")
        except InputError as error:
            raise InputError(f"sentence {number}, {reprlib.repr(sentence)}: {error}") from None
    return list(map(normalise, sentences))


def _rows_of(examples: Sequence[Example], settings: Sequence[Setting]) -> list[Array]:
    """The study's clips in each setting: none, for a setting that is new."""
    rows: dict[Setting, list[int]] = {}
    for row, example in enumerate(examples):
        rows.setdefault(example.setting, []).append(row)
    by_value = {(known.id, known.noise, repr(known.attributes)): found for known, found in rows.items()}
    return [np.array(by_value.get((s.id, s.noise, repr(s.attributes)), []), int) for s in settings]


def _intervals(expected: Array, actual: Array, guessed: Array) -> Sequence[list[float] | None]:
    """Each prediction, moved by the quantiles of the held-out errors in logits."""
    if len(actual) < _LEAST_ERRORS:
        return [None] * len(expected)
    # Weibull's positions are those that a new error falls below with just that probability.
    shifts = np.quantile(logit(actual) - logit(guessed), [(1 - COVERAGE) / 2, (1 + COVERAGE) / 2], method="weibull")
    return list(expit(logit(expected)[:, None] + shifts).tolist())


def _hard_words(sentence: str, risk: WordRisk) -> list[str]:
    """Those likeliest to be misheard, if likelier than the average word."""
    ranked = sorted(zip(risk(sentence).tolist(), sentence.split(), strict=True), reverse=True)
    return list(dict.fromkeys(word for excess, word in ranked if excess > 0))[:HARD_WORDS]
