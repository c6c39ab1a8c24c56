"""What a predictor learns from: each clip of a study, with its level-1 difficulty."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from elocute.errors import InputError
from elocute.irt.arrays import Array
from elocute.irt.responses import ModelName
from elocute.panel.counting import missed_words
from elocute.panel.explain.answers import Clip, clip_difficulty
from elocute.panel.explain.factors import speakers
from elocute.panel.study import Attribute, Sentence, Study

LEAST_SENTENCES = 10


@dataclass(frozen=True, eq=False)
class Setting:
    """How a sentence is spoken. The id is None unless it is one of the study's voice settings."""

    id: str | None
    attributes: Mapping[str, Attribute]
    noise: float | None = None


@dataclass(frozen=True, eq=False)
class Example:
    sentence: Sentence
    setting: Setting
    difficulty: float
    missed: Array  # for each word, the share of recognizers that got it wrong


def examples_of(study: Study, model: ModelName = "counts") -> list[Example]:
    heard = defaultdict(list)
    for cell in study.cells:
        if cell.normalised is not None:
            heard[Clip(cell.speech, cell.sentence, cell.voice, cell.noise)].append(cell.normalised)
    if (count := len({study.sentences[clip.sentence].normalised for clip in heard})) < LEAST_SENTENCES:
        raise InputError(f"the study has transcripts of {count} sentences, and prediction needs {LEAST_SENTENCES}")

    speaker = speakers(study)
    settings = {
        (id, noise): Setting(id, {} if id is None else {**study.voices[id].attributes, "speaker": speaker[id]}, noise)
        for id, noise in {(clip.voice, clip.noise) for clip in heard}
    }
    examples = []
    for clip, difficulty in clip_difficulty(study, model).items():
        sentence = study.sentences[clip.sentence]
        missed = np.mean([_missed(sentence.normalised, transcript) for transcript in heard[clip]], axis=0)
        examples.append(Example(sentence, settings[clip.voice, clip.noise], difficulty, missed))
    return examples


def _missed(reference: str, transcript: str) -> Array:
    return np.bincount(list(missed_words(reference, transcript)), minlength=len(reference.split()))
