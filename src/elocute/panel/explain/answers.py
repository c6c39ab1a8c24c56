"""A study's answered cells as arrays, and the first level of IRT: recognizers answer clips."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from elocute.errors import InputError
from elocute.irt.arrays import Array
from elocute.irt.fitting import Fit, fit_responses
from elocute.irt.groups import Groups, encode
from elocute.irt.responses import ModelName, Responses
from elocute.panel.study import Cell, Study

NO_VOICE = "(no voice)"


class Clip(NamedTuple):
    """A speech at one level of noise: an item of the first level."""

    speech: str
    sentence: str
    voice: str | None
    noise: float | None


class Answers:
    """The cells that have a count of errors. Arrays have a row for each cell."""

    def __init__(self, cells: Iterable[Cell]) -> None:
        self.cells = [cell for cell in cells if cell.errors is not None]
        if not self.cells:
            raise InputError("the study holds no transcripts")
        self.clips, codes = encode(Clip(cell.speech, cell.sentence, cell.voice, cell.noise) for cell in self.cells)
        self.clip = Groups(tuple(clip.speech for clip in self.clips), codes)
        self.recognizer = Groups.of(cell.recognizer for cell in self.cells)
        self.sentence = Groups.of(cell.sentence for cell in self.cells)
        self.voice = Groups.of(cell.voice or NO_VOICE for cell in self.cells)
        self.errors = np.array([cell.errors for cell in self.cells], dtype=float)
        self.words = np.array([cell.words for cell in self.cells], dtype=float)
        self.cut_short = np.array([cell.cut_short for cell in self.cells])

    @cached_property
    def accuracy(self) -> Array:
        """Word accuracy, with errors capped at the words."""
        return np.asarray(1 - np.minimum(self.errors, self.words) / self.words)

    def responses(self, respondent: Groups, item: Groups) -> Responses:
        """The table for any two groupings of the cells. Cells that share both groups are added together."""
        cell, first, second = respondent.cross(item)
        words = cell.sum(self.words)
        accuracy = 1 - cell.sum(np.minimum(self.errors, self.words)) / words
        return Responses(respondent.ids, item.ids, first.codes, second.codes, accuracy, words)

    def wer(self, groups: Groups) -> Array:
        """Total errors over total words, uncapped. NaN for a group with no cells."""
        words = groups.sum(self.words)
        return np.asarray(groups.sum(self.errors) / np.where(words, words, np.nan))


def level_one(answers: Answers, model: ModelName = "counts") -> Fit:
    """Recognizers by clips, with every discrimination 1. Its items are in the order of `answers.clips`.

    A clip's difficulty comes from its own transcripts, with nothing pooled over its sentence or its voice.
    """
    return fit_responses(answers.responses(answers.recognizer, answers.clip), model, False, alone=True)


def clip_difficulty(study: Study, model: ModelName = "counts") -> dict[Clip, float]:
    """Level-1 difficulty, from 0 to 1, of each clip that has a transcript."""
    answers = Answers(study.cells)
    return dict(zip(answers.clips, level_one(answers, model).difficulty.value.tolist(), strict=True))
