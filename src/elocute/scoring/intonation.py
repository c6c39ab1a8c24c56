"""The pitch of the words that were said, and whether it is flat."""

from dataclasses import dataclass
from math import ceil, isnan

import numpy as np

from elocute.acoustics.encoder import Frames
from elocute.acoustics.features import contour
from elocute.acoustics.framing import FRAMES_PER_SECOND, percentile
from elocute.acoustics.phrases import Phrase
from elocute.acoustics.pitch import hertz
from elocute.audio import Seconds

_FLAT_BELOW = 2.0  # semitones
_FEWEST_VOICED = 40  # frames


@dataclass(frozen=True)
class Intonation:
    range: float | None  # from the 10th to the 90th percentile of the pitch, around each phrase's median
    flat: bool
    track: list[float | None]


def intonation(phrases: list[Phrase], frames: Frames, duration: Seconds) -> Intonation:
    relative = np.full(len(frames.pitch), np.nan)
    for phrase in phrases:
        relative[phrase.start[0] : phrase.end[-1]] = contour(frames, phrase.start[0], phrase.end[-1])
    voiced = np.flatnonzero(~np.isnan(relative))
    track = np.full(ceil(duration * FRAMES_PER_SECOND), np.nan)
    inside = voiced[(voiced + frames.offset >= 0) & (voiced + frames.offset < len(track))]
    track[inside + frames.offset] = hertz(frames.pitch[inside])
    values = [None if isnan(value) else value for value in track.round(1).tolist()]
    if len(voiced) < _FEWEST_VOICED:
        return Intonation(None, False, values)
    spread = round(percentile(relative[voiced], 90) - percentile(relative[voiced], 10), 1)
    return Intonation(spread, spread < _FLAT_BELOW, values)
