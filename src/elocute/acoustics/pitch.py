"""Pitch on the frame grid, by YIN (de Cheveigné and Kawahara, 2002)."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from elocute.acoustics.framing import HOP, spectra
from elocute.audio import RATE, Floats

_RATE = RATE // 2  # half the samples is half the work, and pitch lies far below 4 kHz
_WINDOW = 256
_MIN_LAG, _MAX_LAG = _RATE // 600, _RATE // 62
_FFT = 400  # holds the window at its longest lag
_LOW_PASS = np.hanning(9).astype(np.float32) / 4
_REFERENCE = 100  # Hz
VOICED = 0.7  # frames more periodic than this have a pitch


def hertz(semitones: Floats) -> Floats:
    return np.asarray(_REFERENCE * 2 ** (semitones / 12))


def track(samples: Floats) -> tuple[Floats, Floats]:
    """For each frame: pitch in semitones above 100 Hz, and periodicity from 0 to 1."""
    low = np.convolve(samples, _LOW_PASS, "same")[::2]
    size, hop = _WINDOW + _MAX_LAG + 1, HOP // 2
    frames = sliding_window_view(np.pad(low, ((size - hop) // 2, _FFT)), _FFT)[::hop][: len(samples) // HOP]
    window = frames * (np.arange(_FFT) < _WINDOW)
    product = _FFT**2 * np.fft.irfft(spectra(frames) * spectra(window).conj())[:, 1 : _MAX_LAG + 2]
    # With each lag, the shifted window gains one sample's energy and loses another's.
    gained = np.cumsum(frames[:, _WINDOW:size] ** 2 - frames[:, : _MAX_LAG + 1] ** 2, axis=1)
    difference = (2 * (np.vecdot(window, window)[:, None] - product) + gained).clip(0) + 1e-9
    curve = (difference * np.arange(1, _MAX_LAG + 2, dtype=np.float32) / difference.cumsum(axis=1))[:, _MIN_LAG - 2 :]
    before, dip, after = curve[:, :-2], curve[:, 1:-1], curve[:, 2:]
    # The first dip that is nearly the deepest: the deepest alone is often an octave too low.
    first = np.argmax((dip <= dip.min(axis=1, keepdims=True) + 0.1) & (dip <= after), axis=1)
    before, dip, after = (part[np.arange(len(frames)), first] for part in (before, dip, after))
    vertex = ((before - after) / (2 * (before - 2 * dip + after).clip(1e-6))).clip(-0.5, 0.5)
    semitones = 12 * np.log2(_RATE / (first + _MIN_LAG + vertex) / _REFERENCE)
    return semitones.astype(np.float32), (1 - dip).clip(0, 1)
