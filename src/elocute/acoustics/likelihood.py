"""How well a whole text explains what a head heard."""

from collections.abc import Sequence

import numpy as np

from elocute.acoustics.alignment import cumulate
from elocute.acoustics.gop import against_blank, prefixes
from elocute.acoustics.phrases import phone_ids
from elocute.acoustics.posteriors import Ctc
from elocute.text import Token
from elocute.turns import give_way

_OTHER_SPEECH = 0.05  # the odds of each spike before and after the text, as in "say ... again"


def log_likelihood(posteriors: Ctc, tokens: Sequence[Token]) -> float:
    """Over all CTC alignments of each word's best reading, against silence. It is -inf if the text cannot fit."""
    odds = against_blank(posteriors)
    other = cumulate(np.maximum(odds.max(axis=0) * _OTHER_SPEECH, 1))
    states, scores = cumulate(odds), other
    for token in tokens:
        give_way()
        readings = {tuple(phone_ids(reading).tolist()) for reading in token.readings}
        ends = [prefixes(states[list(ids)], np.array(ids), scores)[1, -1] for ids in readings]
        scores = np.max(ends, axis=0)
    return float((scores + other[-1] - other).max())
