"""Fit the thresholds of the three strictnesses, on speakers and voices that no network in the chain has heard."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch

from elocute.acoustics.gop import DELETED, log_sum
from elocute.audio import Floats
from elocute.scoring.calibration import NEVER, Calibration, Thresholds
from elocute.scoring.marks import mark
from elocute.scoring.verdicts import Added, Verdict
from elocute.training.cases import RIGHT, Cases, Speaker
from elocute.training.evaluation import correlation
from elocute.training.examples import Example
from elocute.training.judge import INPUTS, Judge, tensors


@dataclass(frozen=True)
class Aim:
    """What a strictness may cost. Each threshold is the lowest that keeps within all of it."""

    wrong: float  # the share of fluent readers' words with a phone marked wrong
    added: float  # with an added sound
    stress: float  # of their words of several syllables, with a stress error
    learners_stress: float  # the same for learners' words that the experts gave full marks
    agreement: float  # the fall in correlation with the experts' word totals


LENIENT = Aim(wrong=0.002, added=0.0002, stress=0.002, learners_stress=0.003, agreement=0.003)
STANDARD = Aim(wrong=0.012, added=0.002, stress=0.015, learners_stress=0.04, agreement=0.09)
STRICT = Aim(wrong=0.04, added=0.005, stress=0.03, learners_stress=1, agreement=2)
_FALSE_OMISSION = 3  # among short words that left no spike, it counts as this many omissions missed


@dataclass(frozen=True)
class Odds:
    """The judges' log odds for the rows of `Cases`, each from the judge that left its speaker out."""

    wrong: Floats
    added: Floats
    misplaced: Floats


@dataclass(frozen=True)
class Rated:
    """A learner's phrase, with the scores of an HIA network that left the speaker out."""

    example: Example
    outputs: Mapping[str, Floats]
    phrase: int  # its number in `Cases`


@torch.inference_mode()
def held_out_odds(cases: Cases, judges: Sequence[Judge]) -> Odds:
    wrong, stressed = np.empty((2, len(cases["label"])))
    added = np.empty(len(cases["gap_label"]))
    gap_fields = tuple(name for name in INPUTS if name.startswith("gap_"))
    for fold, judge in enumerate(judges):
        judge.cpu().eval()
        for rows in np.array_split(np.flatnonzero(cases["fold"] == fold), 200):
            batch = tensors(cases, tuple(name for name in INPUTS if name not in gap_fields), rows)
            wrong[rows], stressed[rows] = log_sum(judge.rivals(batch).numpy()), judge.stressed(batch).numpy()
        for rows in np.array_split(np.flatnonzero(cases["gap_fold"] == fold), 200):
            added[rows] = judge.added(tensors(cases, gap_fields, rows)).numpy()
    logits = np.where(cases["syllables"] < 0, -np.inf, stressed[cases["syllables"]])
    due = np.arange(logits.shape[1]) == cases["stress_due"][:, None]
    return Odds(wrong, added, np.where(due, -np.inf, logits).max(axis=1) - logits[due])


def calibrate(start: Calibration, cases: Cases, odds: Odds, rated: Sequence[Rated]) -> Calibration:
    """With no fluent readers among the cases, the synthetic voices' right words stand in for them."""
    firsts = np.flatnonzero(cases["first"])
    speaker = Speaker.FLUENT if (cases["speaker"] == Speaker.FLUENT).any() else Speaker.SYNTHETIC
    fluent = (cases["speaker"] == speaker) & ((cases["plain"] >= 0) | (speaker == Speaker.SYNTHETIC))
    right = np.minimum.reduceat(fluent & (cases["label"] == RIGHT), firsts)
    following = np.arange(len(fluent)) + cases["phrase"] + 1  # the gap after each phone
    wrong = np.maximum.reduceat(odds.wrong, firsts)
    added = np.maximum.reduceat(np.where(cases["gap_label"] == 0, odds.added, -NEVER)[following], firsts)
    vowel = cases["syllables"][:, 0]
    well_stressed = cases["stress_label"] == cases["stress_due"]
    learners = well_stressed & (cases["speaker"][vowel] == Speaker.LEARNER) & (cases["plain"][vowel] >= 0)
    verdicts = [_verdict(cases, odds, phrase) for phrase in rated]
    best = _agreement(rated, verdicts, Thresholds(NEVER, NEVER, NEVER))

    def fit(aim: Aim) -> Thresholds:
        stress = max(
            _top(odds.misplaced[well_stressed & fluent[vowel]], aim.stress),
            _top(odds.misplaced[learners], aim.learners_stress),
        )
        found = Thresholds(_top(wrong[right], aim.wrong), _top(added[right], aim.added), stress)
        for _ in range(40):
            if _agreement(rated, verdicts, found) >= best - aim.agreement:
                break
            found = replace(found, phone=round(found.phone + 0.2, 2), added=round(found.added + 0.2, 2))
        return found

    lenient, standard, strict = map(fit, (LENIENT, STANDARD, STRICT))
    lenient = Thresholds(*map(max, vars(lenient).values(), vars(standard).values(), strict=True))
    unheard = cases["unheard"][firsts]
    unsaid = np.minimum.reduceat(cases["planted"] & (cases["label"] != RIGHT), firsts)[unheard]
    slip_weight, learners_weight = _weights_for_choices(cases)
    return replace(
        start,
        lenient=lenient,
        standard=standard,
        strict=strict,
        shown_added=standard.added,
        unsaid=min(
            np.arange(-4, 6, 0.25).tolist(),
            key=lambda at: np.where(unsaid, wrong[unheard] <= at, _FALSE_OMISSION * (wrong[unheard] > at)).sum(),
        ),
        learners_weight=learners_weight,
        slip_weight=slip_weight,
    )


def _top(odds: Floats, share: float) -> float:
    """The threshold that this share lies above."""
    return round(float(np.quantile(odds, 1 - share)), 2) if len(odds) and share < 1 else -NEVER


def _verdict(cases: Cases, odds: Odds, rated: Rated) -> Verdict:
    start, stop = cases["phrase"].searchsorted([rated.phrase, rated.phrase + 1])
    word = rated.example.features["word"]
    gaps = odds.added[start + rated.phrase : stop + rated.phrase + 1].tolist()
    added = [Added(gap, int(word[max(n - 1, 0)]), 0, 0, 0) for n, gap in enumerate(gaps) if gap > -4]
    misplaced = np.full(word[-1] + 1, -NEVER)
    own = slice(*cases["syllables"][:, 0].searchsorted([start, stop]))
    misplaced[word[cases["syllables"][own, 0] - start]] = odds.misplaced[own]
    return Verdict(odds.wrong[start:stop], np.zeros((0, DELETED + 1)), added, np.zeros(0), misplaced)


def _agreement(rated: Sequence[Rated], verdicts: Sequence[Verdict], thresholds: Thresholds) -> float:
    if not rated:
        return 0
    pairs = zip(rated, verdicts, strict=True)
    ours = [mark(own.outputs, verdict, own.example.features["word"], thresholds).words[:, 2] for own, verdict in pairs]
    experts = np.concatenate([own.example.labels["word_scores"][:, 2] for own in rated])
    return correlation(experts[~np.isnan(experts)], np.concatenate(ours)) or 0


def _weights_for_choices(cases: Cases) -> tuple[float, float]:
    """The two heads' weights that best tell a phone that was said from the one that a text had in its place."""
    rows = np.flatnonzero(cases["label"] >= 0)
    odds = cases["rival_cues"][rows, cases["label"][rows], :2].astype(np.float32)
    grid = [(slip / 20, learners / 20) for slip in range(1, 25) for learners in range(13)]
    return min(grid, key=lambda weights: np.logaddexp(0, -np.vecdot(odds, np.float32(weights))).sum())
