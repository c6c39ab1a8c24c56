"""Another voice, pace and microphone for a clip, made anew from its spectrogram each time that it is drawn."""

from dataclasses import replace

import numpy as np

from elocute.acoustics.mel import BANDS
from elocute.audio import Floats
from elocute.training.clips import Clip

_SPEED = _PITCH = 0.15  # the greatest changes, as logarithms
_MASK = 5  # bands hidden on each side of one, at most
_COLOUR = 0.05  # the deviation of each of four ripples across the bands; 2 dB
_BANDS = np.arange(BANDS)
# Low bands are even in hertz and move in proportion; high ones are logarithmic and move alike; the top one stays.
_MOBILITY = np.minimum(_BANDS, 25) * np.minimum(1, _BANDS[::-1] / 30)
_RIPPLES = np.cos(np.pi * np.arange(4)[:, None] * _BANDS / (BANDS - 1))


def warp(clip: Clip, rng: np.random.Generator) -> Clip:
    """Only the spectrogram and the frames' labels follow the change."""
    speed, pitch = np.exp(rng.uniform(-1, 1, 2) * [_SPEED, _PITCH])
    size = int(len(clip.labels) / speed)
    mel = _between(
        clip.frames.features.reshape(-1, BANDS).astype(np.float32), (np.arange(2 * size) + 0.5) * speed - 0.5
    )
    mel = _between(mel.T, _BANDS + (pitch - 1) * _MOBILITY).T
    mel[:, np.abs(_BANDS - rng.uniform(0, BANDS)) < rng.uniform(0, _MASK)] = mel.mean()
    mel += rng.normal(0, _COLOUR, len(_RIPPLES)) @ _RIPPLES
    rows = ((np.arange(size) + 0.5) * speed).astype(np.int64)
    frames = replace(clip.frames, features=np.ascontiguousarray(mel).reshape(size, -1))
    return replace(clip, frames=frames, labels=clip.labels[rows], places=clip.places[rows])


def _between(rows: Floats, positions: Floats) -> Floats:
    positions = positions.clip(0, len(rows) - 1.001)
    low = positions.astype(np.int64)
    return np.asarray(rows[low] + (rows[low + 1] - rows[low]) * (positions - low).astype(np.float32)[:, None])
