"""Which of a few texts was said, as in a drill on minimal pairs."""

import reprlib
from collections.abc import Mapping, Sequence

import numpy as np

from elocute.acoustics.hearing import Heard
from elocute.acoustics.likelihood import log_likelihood
from elocute.acoustics.posteriors import find_spikes
from elocute.errors import InputError
from elocute.scoring.calibration import Calibration
from elocute.scoring.miscues import has_speech
from elocute.scoring.results import Choice
from elocute.text import Accent, Lexicon, Token, read_text

MAX_TEXTS, MAX_CHARACTERS, MAX_MINUTES = 200, 1000, 1


def read_choices(texts: Sequence[str], lexicon: Lexicon, accent: Accent) -> dict[str, list[Token]]:
    if isinstance(texts, str) or not isinstance(texts, Sequence):
        raise InputError(
            f"give the texts to choose from as a list, such as ['ship', 'sheep'], not {reprlib.repr(texts)}"
        )
    if not 2 <= len(texts) <= MAX_TEXTS:
        raise InputError(f"give from 2 to {MAX_TEXTS} texts to choose from, not {len(texts)}")
    choices = {}
    for text in texts:
        if isinstance(text, str) and len(text) > MAX_CHARACTERS:
            raise InputError(f"a text to choose may have {MAX_CHARACTERS:,} characters, not {len(text):,}")
        tokens = read_text(text, lexicon, accent)
        if text in choices:
            raise InputError(f"{reprlib.repr(text)} is given twice")
        choices[text] = tokens
    return choices


def choose(heard: Heard, choices: Mapping[str, Sequence[Token]], calibration: Calibration) -> Choice:
    """The texts are taken as equally likely beforehand."""
    heads = [(heard.posteriors, calibration.learners_weight), (heard.slips, calibration.slip_weight)]
    scores = np.array(
        [
            sum(weight * log_likelihood(head, tokens) for head, weight in heads if head and weight)
            for tokens in choices.values()
        ]
    )
    if not has_speech(find_spikes(heard.posteriors)) or scores.max() == -np.inf:
        return Choice(None, dict.fromkeys(choices, 1 / len(choices)))
    chances = np.exp(scores - scores.max())
    probabilities = dict(zip(choices, (chances / chances.sum()).tolist(), strict=True))
    return Choice(max(probabilities, key=probabilities.__getitem__), probabilities)
