"""The 20 ms frame grid: where the sound is in a recording, how loud it is, and where it can be cut."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from elocute.audio import RATE, Floats, Seconds

type Ints = NDArray[np.int64]

HOP = 320
FRAMES_PER_SECOND = RATE // HOP
# Attention costs the square of a stretch's length, and the heads are trained on sentences.
MAX_STRETCH = 15 * FRAMES_PER_SECOND

_MARGIN = 12  # frames kept around the sound, for soft onsets and releases
_SHORTEST = 75  # frames; the encoder makes little of a lone word unless silence surrounds it
_RANGE_DB = 35.0  # quieter than the loud frames by this much counts as silence
_ABOVE_NOISE_DB = 6.0  # and so does what is no louder than this over the room's noise
_TARGET_DB = -20.0


def seconds(frame: float) -> Seconds:
    return float(frame) / FRAMES_PER_SECOND


def decibels(samples: Floats) -> Floats:
    """The level of each whole frame, relative to full scale."""
    frames = samples.reshape(-1, HOP)
    frames = frames - frames.mean(axis=1, keepdims=True)
    level: Floats = 10 * np.log10(np.vecdot(frames, frames) / HOP + 1e-12)
    return level


def percentile(values: Floats, percent: float) -> float:
    """NumPy's own takes ten times as long on a sentence's frames."""
    return float(np.interp(percent / 100 * (len(values) - 1), np.arange(len(values)), np.sort(values)))


def spectra(windows: Floats) -> NDArray[np.complexfloating[Any, Any]]:
    """Each row's Fourier transform, divided by its length: with no scale, NumPy takes seven times as long."""
    return np.fft.rfft(windows, norm="forward")


@dataclass(frozen=True)
class Sound:
    """A recording without its silent ends, at a standard level, so that neither moves a score."""

    samples: Floats
    offset: int  # frames cut from the start; negative if silence was added


def trim(samples: Floats) -> Sound:
    samples = np.pad(samples - samples.mean(), (0, -len(samples) % HOP))
    level = decibels(samples)
    # A click can be far louder than speech, but it does not last for ten frames.
    loud = np.sort(level)[-10:][0]
    threshold, room = loud - _RANGE_DB, percentile(level, 10) + _ABOVE_NOISE_DB
    if threshold < room < loud - 20:  # louder noise is kept: scores are better when the encoder also hears it alone
        threshold = room
    lasting = np.convolve(level >= threshold, np.ones(3))[1:-1]
    active = np.flatnonzero(lasting == lasting.max())  # sound that lasts three frames, which a tap does not
    start, end = max(0, int(active[0]) - 1 - _MARGIN), int(active[-1]) + 2 + _MARGIN
    speech = percentile(level[level >= loud - 20], 75)
    gain = 10 ** (min(_TARGET_DB - speech, 70) / 20)
    kept = samples[start * HOP : end * HOP] * np.float32(gain)
    lacking = max(0, _SHORTEST - len(kept) // HOP)
    return Sound(np.pad(kept, (lacking // 2 * HOP, (lacking - lacking // 2) * HOP)), start - lacking // 2)


def stretches(level: Floats) -> list[range]:
    """Frame ranges of at most `MAX_STRETCH` that cover the sound, each cut in the middle of its quietest pause."""
    quiet = np.convolve(level, np.hanning(15), "same")
    shortest = MAX_STRETCH // 4
    found, start = [], 0
    while len(level) - start > MAX_STRETCH:
        low, high = start + shortest, min(start + MAX_STRETCH, len(level) - shortest)
        cut = low + int(np.argmin(quiet[low:high]))
        found.append(range(start, cut))
        start = cut
    return [*found, range(start, len(level))]
