"""Compare the paper's recipes with Elocute's predictor, on the same held-out clips."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from tqdm import tqdm

from elocute.errors import InputError
from elocute.irt.arrays import Array
from elocute.irt.groups import Groups
from elocute.irt.responses import ModelName
from elocute.panel.predict import paper
from elocute.panel.predict.examples import Example, examples_of
from elocute.panel.predict.folds import SCHEMES, folds, groups_of, held_out
from elocute.panel.predict.word_risk import WordRisk
from elocute.panel.study import Study

FORMAT = 1
MAX_REPEATS = 100
OURS = {("Elocute", "no word features"): False, ("Elocute", "all"): True}
PAPERS = list(product(paper.MODELS, paper.FEATURE_SETS))
_RESAMPLES = 1000


def evaluate(
    study: Study,
    *,
    model: ModelName = "counts",
    schemes: Sequence[str] = SCHEMES,
    repeats: int = 3,
    seed: int = 0,
    workers: int = 1,
    progress: bool = False,
) -> dict[str, Any]:
    """What `panel predict --evaluate --json` prints. A scheme is None if the study has nothing to hold out for it."""
    if not 1 <= repeats <= MAX_REPEATS:
        raise InputError(f"repeats must be from 1 to {MAX_REPEATS}, not {repeats}")
    if workers < 1:
        raise InputError(f"the number of workers must be 1 or more, not {workers}")
    if not 0 <= seed < 2**31:
        raise InputError(f"the seed must be from 0 to {2**31 - 1}, not {seed}")
    if unknown := set(schemes) - set(SCHEMES):
        raise InputError(f"folds are {', '.join(SCHEMES)}, not {min(unknown)!r}")
    examples = examples_of(study, model)
    difficulty, columns = np.array([example.difficulty for example in examples]), paper.features(examples)
    groups = {scheme: found for scheme in schemes if len(found := groups_of(examples, scheme)) > 1}
    jobs = [
        (scheme, repeat, test)
        for scheme, repeat in product(groups, range(repeats))
        for test in folds(groups[scheme], seed + repeat)
    ]
    done = Parallel(workers, return_as="generator")(
        delayed(_errors)(examples, columns, difficulty, test, seed + repeat) for _, repeat, test in jobs
    )
    errors = {scheme: np.empty((repeats, len(examples), len(PAPERS) + len(OURS))) for scheme in groups}
    shown = tqdm(done, total=len(jobs), unit="fold", disable=None if progress else True)
    for (scheme, repeat, test), found in zip(jobs, shown, strict=True):
        errors[scheme][repeat, test] = found
    return {
        "format": FORMAT,
        "model": model,
        "clips": len(examples),
        "repeats": repeats,
        "folds": {s: _compared(errors[s], difficulty, groups[s], seed) if s in groups else None for s in schemes},
        "importances": paper.importances(columns, difficulty, seed),
        "word_weights": dict(sorted(WordRisk(examples).weights().items(), key=lambda pair: -abs(pair[1]))),
    }


def _errors(examples: Sequence[Example], columns: dict[str, Array], difficulty: Array, test: Array, seed: int) -> Array:
    """Held-out clips by recipes."""
    predictions = []
    for model, feature_set in PAPERS:
        rows = paper.matrix(columns, feature_set)
        predictions.append(paper.fit(model, rows[~test], difficulty[~test], seed).predict(rows[test]))
    predictions += [held_out(examples, test, word_features=words) for words in OURS.values()]
    return np.asarray(np.column_stack(predictions).clip(0, 1) - difficulty[test, None])


def _compared(errors: Array, difficulty: Array, groups: Groups, seed: int) -> dict[str, Any]:
    """From errors by repeat, clip and recipe."""
    squared = (errors**2).mean(axis=0)
    mse, r2 = squared.mean(axis=0), 1 - (errors**2).mean(axis=1) / difficulty.var()
    spread_of_target = float(difficulty.std())
    recipes = [
        {
            "model": model,
            "features": features,
            "r2": fit,
            "r2_sd": spread,
            "mae": absolute,
            "normalised_mae": absolute / spread_of_target,
            "mse": square,
        }
        for (model, features), (fit, spread, absolute, square) in zip(
            [*PAPERS, *OURS],
            np.column_stack([r2.mean(axis=0), r2.std(axis=0), np.abs(errors).mean(axis=(0, 1)), mse]).tolist(),
            strict=True,
        )
    ]
    totals = np.column_stack([groups.sum(column) for column in squared.T])
    generator = np.random.default_rng(seed)
    resampled = [_reduction(generator.choice(totals, len(totals)).sum(axis=0)) for _ in range(_RESAMPLES)]
    return {
        "groups": len(groups),
        "recipes": recipes,
        "papers_best": recipes[int(mse[: len(PAPERS)].argmin())],
        "reduction": _reduction(mse),
        "reduction_interval": np.quantile(resampled, [0.025, 0.975]).tolist(),
    }


def _reduction(squared: Array) -> float:
    """The share by which our squared error is below that of whichever of the paper's recipes did best."""
    return float(1 - squared[-1] / squared[: len(PAPERS)].min())
