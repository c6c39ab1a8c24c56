"""From samples to frames: the pretrained encoder's features, with level and pitch."""

from dataclasses import dataclass

import numpy as np

from elocute.acoustics import pitch
from elocute.acoustics.framing import HOP, decibels, stretches, trim
from elocute.acoustics.graph import Graph
from elocute.acoustics.mel import log_mel
from elocute.audio import Floats


@dataclass(frozen=True)
class Geometry:
    """The shape of an encoder. The defaults are whisper-base's, as every format 1 folder uses it."""

    layers: int = 6
    width: int = 1024  # of a frame: the outputs of two layers, side by side
    hop: int = HOP  # samples to a frame


WIDTH = Geometry().width


@dataclass(frozen=True)
class Frames:
    """One row for each 20 ms of a recording, less its silent ends."""

    features: Floats
    level: Floats  # dB
    pitch: Floats  # semitones above 100 Hz
    periodicity: Floats
    offset: int  # frames cut from the start


def encode(samples: Floats, encoder: Graph, geometry: Geometry = Geometry()) -> Frames:
    sound = trim(samples)
    level = decibels(sound.samples)
    features = np.empty((len(level), geometry.width), np.float32)
    semitones, periodicity = np.empty((2, len(level)), np.float32)
    for stretch in stretches(level):
        rows = slice(stretch.start, stretch.stop)
        piece = sound.samples[stretch.start * HOP : stretch.stop * HOP]
        features[rows] = encoder(mel=log_mel(piece))["features"]
        semitones[rows], periodicity[rows] = pitch.track(piece)
    return Frames(features, level, semitones, periodicity, sound.offset)
