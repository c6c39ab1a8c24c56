"""From samples to frames: the pretrained encoder's features, with level and pitch."""

from dataclasses import dataclass

import numpy as np

from elocute.acoustics import pitch
from elocute.acoustics.framing import HOP, decibels, stretches, trim
from elocute.acoustics.graph import Graph
from elocute.acoustics.mel import log_mel
from elocute.audio import Floats

WIDTH = 1024


@dataclass(frozen=True)
class Frames:
    """One row for each 20 ms of a recording, less its silent ends."""

    features: Floats  # `WIDTH` columns
    level: Floats  # dB
    pitch: Floats  # semitones above 100 Hz
    periodicity: Floats
    offset: int  # frames cut from the start


def encode(samples: Floats, encoder: Graph) -> Frames:
    sound = trim(samples)
    level = decibels(sound.samples)
    features = np.empty((len(level), WIDTH), np.float32)
    semitones, periodicity = np.empty((2, len(level)), np.float32)
    for stretch in stretches(level):
        rows = slice(stretch.start, stretch.stop)
        piece = sound.samples[stretch.start * HOP : stretch.stop * HOP]
        features[rows] = encoder(mel=log_mel(piece))["features"]
        semitones[rows], periodicity[rows] = pitch.track(piece)
    return Frames(features, level, semitones, periodicity, sound.offset)
