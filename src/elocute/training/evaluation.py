"""Compare a scorer with the experts, through the call that users make."""

from collections.abc import Callable, Sequence
from dataclasses import astuple
from typing import Any

import numpy as np
from tqdm import tqdm

from elocute.audio import Floats
from elocute.scoring.calibration import Strictness
from elocute.scoring.results import Result
from elocute.scoring.scorer import Scorer
from elocute.training.corpus import TOP, WRONG, Utterance

WORD_COLUMNS = ("word_accuracy", "word_stress", "word_total")
UTTERANCE_COLUMNS = tuple(f"utterance_{name}" for name in ("accuracy", "completeness", "fluency", "prosody", "total"))
COLUMNS = ("phone_mse", "phone", *WORD_COLUMNS, *UTTERANCE_COLUMNS)
LEVELS: tuple[Strictness, ...] = ("lenient", "standard")
FIGURES = (*COLUMNS, "error_f1")

DETECTED_BELOW = 38.0  # for the error F1: a score under this, of 100, is a detection; chosen on training speakers

type Row = dict[str, float | None]

# On the test split of speechocean762, as their papers give them.
PUBLISHED: dict[str, Row] = {
    name: dict(zip(FIGURES, figures, strict=True))
    for name, figures in {
        "GOPT": (0.085, 0.612, 0.533, 0.291, 0.549, 0.714, 0.155, 0.753, 0.760, 0.742, None),
        "HIA": (0.076, 0.657, 0.613, 0.436, 0.628, 0.743, 0.354, 0.778, 0.784, 0.764, None),
        "HMamba": (0.062, 0.739, 0.708, 0.366, 0.718, 0.807, None, 0.848, 0.843, 0.829, 0.639),
        "MuFFIN": (0.063, 0.742, 0.705, 0.315, 0.714, 0.807, None, 0.841, 0.832, 0.830, 0.660),
        "Azure": (None, None, 0.623, None, None, 0.700, None, 0.715, 0.842, 0.782, None),
    }.items()
}

_ADULT = 18
_RESAMPLES = 1000
_GROUPS: dict[str, Callable[[Utterance], bool]] = {
    "children": lambda utterance: utterance.age is not None and utterance.age < _ADULT,
    "adults": lambda utterance: utterance.age is not None and utterance.age >= _ADULT,
    "female": lambda utterance: utterance.gender in ("f", "female"),
    "male": lambda utterance: utterance.gender in ("m", "male"),
}


def evaluate(scorer: Scorer, utterances: Sequence[Utterance]) -> dict[str, Any]:
    """The figures at two strictnesses. Those of `lenient`, which is to mark as the experts did, are also on top."""
    levels: dict[str, Any] = {level: _report(scorer.with_strictness(level), utterances) for level in LEVELS}
    return {**levels["lenient"], **levels, "published": PUBLISHED}


def _report(scorer: Scorer, utterances: Sequence[Utterance]) -> dict[str, Any]:
    """Every utterance counts, whatever its status."""
    progress = tqdm(utterances, desc=f"Scoring at {scorer.strictness}")
    pairs = [(u, scorer.score(u.audio, u.text, phones=u.phones)) for u in progress]
    groups = {name: [pair for pair in pairs if belongs(pair[0])] for name, belongs in _GROUPS.items()}
    return {
        "utterances": len(pairs),
        "not_scored": sum(result.status != "scored" for _, result in pairs),
        "words_omitted": sum(word.error == "omission" for _, result in pairs for word in result.words),
        "metrics": metrics(pairs),
        "intervals": intervals(pairs),
        "groups": {name: {"utterances": len(group), **metrics(group)} for name, group in groups.items() if group},
        "flagged": _flagged(pairs),
    }


def _flagged(pairs: Sequence[tuple[Utterance, Result]]) -> Row:
    """The shares flagged of the words whose accuracy the experts rated 5 or less, and 10."""
    ratings = np.array([word.scores[0] for utterance, _ in pairs for word in utterance.words])
    flags = np.array([word.error is not None for _, result in pairs for word in result.words if word.scores])
    kinds = {"rated_5_or_less": ratings <= TOP / 2, "rated_10": ratings == TOP}
    return {name: float(flags[rows].mean()) if rows.any() else None for name, rows in kinds.items()}


def metrics(pairs: Sequence[tuple[Utterance, Result]]) -> Row:
    """Pearson correlations over all phones, all words and all utterances; the phones' MSE (0 to 2) and F1."""
    return agreement(_side_by_side(pairs))


def intervals(pairs: Sequence[tuple[Utterance, Result]]) -> dict[str, Row]:
    """The ends of 95% intervals, from a bootstrap over speakers: one speaker's sentences are not independent."""
    by_speaker: dict[str, list[tuple[Utterance, Result]]] = {}
    for pair in pairs:
        by_speaker.setdefault(pair[0].speaker, []).append(pair)
    speakers = [_side_by_side(own) for own in by_speaker.values()]
    draws = np.random.default_rng(0).integers(len(speakers), size=(_RESAMPLES, len(speakers)))
    rows = [agreement([np.hstack(parts) for parts in zip(*(speakers[n] for n in draw), strict=True)]) for draw in draws]

    def end(column: str, percent: float) -> float | None:
        figures = [figure for row in rows if (figure := row[column]) is not None]
        return float(np.percentile(figures, percent)) if figures and len(speakers) > 1 else None

    return {name: {column: end(column, at) for column in FIGURES} for name, at in (("low", 2.5), ("high", 97.5))}


def _side_by_side(pairs: Sequence[tuple[Utterance, Result]]) -> list[Floats]:
    """For each of the nine scores, a row of the experts' and a row of ours."""
    rated = [word for utterance, _ in pairs for word in utterance.words]
    scored = [word for _, result in pairs for word in result.words if word.scores]
    true_phones = np.array([score for word in rated for score in word.phone_scores])
    phones = np.array([phone.score for word in scored for phone in word.phones]) * TOP / 100
    truths = [true_phones, *np.array([w.scores for w in rated]).T, *np.array([u.scores for u, _ in pairs]).T]
    words = np.array([astuple(word.scores) for word in scored if word.scores])
    ours = [phones, *words.T, *np.array([astuple(result.scores) for _, result in pairs]).T]
    return [np.array(rows) for rows in zip(truths, ours, strict=True)]


def agreement(scores: Sequence[Floats]) -> Row:
    """From the experts' row and ours for each of the nine scores, phones first."""
    figures = [float(np.mean(np.diff(scores[0], axis=0) ** 2)), *(correlation(*rows) for rows in scores)]
    return dict(zip(FIGURES, [*figures, error_f1(*scores[0])], strict=True))


def error_f1(experts: Floats, ours: Floats, detected_below: float = DETECTED_BELOW) -> float | None:
    """From phone scores of 0 to 2. None where there is neither an error nor a detection."""
    errors, detections = experts < WRONG, ours < detected_below * TOP / 100
    total = errors.sum() + detections.sum()
    return float(2 * (errors & detections).sum() / total) if total else None


def correlation(a: Floats, b: Floats) -> float | None:
    """None where either side is constant."""
    return float(np.corrcoef(a, b)[0, 1]) if np.ptp(a) and np.ptp(b) else None
