"""Lay a text over what was heard, and mark it."""

from bisect import bisect
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from elocute.acoustics.evidence import evidence, without_extras
from elocute.acoustics.features import describe
from elocute.acoustics.hearing import Heard
from elocute.acoustics.phrases import Layout, lay_out
from elocute.scoring import miscues
from elocute.scoring.calibration import Strictness
from elocute.scoring.diagnosis import Clock, omitted_word, rounded, said_words
from elocute.scoring.intonation import intonation
from elocute.scoring.marks import WRONG_BELOW, mark
from elocute.scoring.model import Model
from elocute.scoring.results import Quality, Result, UtteranceScores, Word
from elocute.scoring.verdicts import judged, unjudged
from elocute.text import Token

_NEARBY = 4  # words on each side of an insertion that it may be repeating
_NOTHING_SAID = UtteranceScores(0.0, 0.0, 0.0, 0.0, 0.0)


def assess(
    heard: Heard, text: str, tokens: Sequence[Token], quality: Quality, model: Model, strictness: Strictness
) -> Result:
    clock = Clock(heard.frames.offset, heard.duration)
    layout = lay_out(heard.posteriors, [token.readings for token in tokens], model.calibration.costs)
    said, scores, faults = _score_phrases(layout, heard, tokens, clock, model, strictness)
    fit = miscues.Fit.of(layout.match, layout.spikes, tokens)
    status = miscues.status(layout.spikes, fit, faults if said else [], model.calibration)
    if status == "scored":
        scores = replace(scores, total=round(min(scores.total, fit.ceiling(model.calibration)), 2))
        phrases, words = layout.phrases, _in_spoken_order(said, layout, tokens, clock)
    else:
        phrases, words = [], [omitted_word(token, index) for index, token in enumerate(tokens)]
        scores = _NOTHING_SAID
    pauses, tune = miscues.long_pauses(words), intonation(phrases, heard.frames, clock.duration)
    return Result(
        text, clock.duration, status, scores, words, pauses, tune.range, tune.flat, tune.track, quality, strictness
    )


def _score_phrases(
    layout: Layout, heard: Heard, tokens: Sequence[Token], clock: Clock, model: Model, strictness: Strictness
) -> tuple[list[Word], UtteranceScores, list[bool]]:
    """The last says of each phone whether it is wrong at the standard strictness, which decides the status."""
    if not layout.phrases:
        return [], _NOTHING_SAID, []
    calibration, thresholds = model.calibration, model.calibration.at(strictness)
    slips = heard.slips and without_extras(heard.slips, layout)
    words: list[Word] = []
    wholes, faults = [], []
    for phrase in layout.phrases:
        features = describe(phrase, heard.frames, heard.posteriors)
        batch = model.scorer(**{name: rows[None] for name, rows in features.items()})
        outputs = {name: rows[0] for name, rows in batch.items()}
        if model.judge and slips:
            found = evidence(phrase, features, slips, layout, tokens)
            verdict = judged(phrase, found, model.judge(**{name: found[name] for name in model.judge.inputs}), tokens)
        else:
            verdict = unjudged(phrase, layout.spikes, outputs, tokens)
        marks = mark(outputs, verdict, phrase.word, thresholds)
        words += said_words(phrase, marks, verdict, tokens, clock, calibration, thresholds)
        wholes.append(marks.utterance)
        faults += ((verdict.wrong > calibration.standard.phone) | (marks.expert < WRONG_BELOW)).tolist()
    accuracy, _, fluency, prosody, total = np.average(wholes, 0, [len(phrase.phones) for phrase in layout.phrases])
    # The corpus has almost no skipped words, so HIA's own completeness is always near full marks.
    share = len(words) / len(tokens)
    scores = np.array([accuracy, 100 * share, fluency, prosody, total * share])
    return words, UtteranceScores(*rounded(scores)), faults


def _in_spoken_order(said: list[Word], layout: Layout, tokens: Sequence[Token], clock: Clock) -> list[Word]:
    """Every word of the text, with each insertion after the word said before it."""
    by_index = {word.index: word for word in said}
    starts = [word.start or 0.0 for word in said]
    following: dict[int | None, list[Word]] = {}
    for extra in layout.extras:
        place = bisect(starts, clock(extra.start))
        before, after = said[max(place - _NEARBY, 0) : place], said[place : place + _NEARBY]
        inserted = miscues.inserted_word(extra, layout, before, after, clock)
        following.setdefault(said[place - 1].index if place else None, []).append(inserted)
    words = following.get(None, [])
    for index, token in enumerate(tokens):
        words += [by_index.get(index) or omitted_word(token, index), *following.get(index, [])]
    return words
