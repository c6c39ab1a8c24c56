"""Whisper's log-mel spectrogram."""

import math
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from elocute.acoustics.framing import Ints, spectra
from elocute.audio import RATE, Floats

BANDS = 80
_WINDOW, _STEP = 400, 160
_TAPER = (_WINDOW * np.hanning(_WINDOW + 1)[:-1]).astype(np.float32)  # its height undoes the scale of `spectra`


@cache
def _filters() -> tuple[Ints, Floats]:
    """Slaney's mel bank: even below 1 kHz, logarithmic above, each triangle of unit area.

    It is sparse, so a row holds only the few bins that one band reads, and their weights.
    """
    log_step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(RATE / 2000) / log_step, BANDS + 2)
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp((mels - 15) * log_step))
    low, centre, high = edges[:-2, None], edges[1:-1, None], edges[2:, None]
    hertz = np.fft.rfftfreq(_WINDOW, 1 / RATE)
    triangles = np.minimum((hertz - low) / (centre - low), (high - hertz) / (high - centre)).clip(0)
    bank = np.asarray(triangles * 2 / (high - low), np.float32)
    bins = np.argsort(-bank, axis=1)[:, : np.count_nonzero(bank, axis=1).max()]
    return bins, np.take_along_axis(bank, bins, axis=1)


def log_mel(samples: Floats) -> Floats:
    """Bands by 10 ms steps."""
    windows = sliding_window_view(np.pad(samples, _WINDOW // 2, "reflect"), _WINDOW)[::_STEP][:-1]
    power = np.square(np.abs(spectra(windows * _TAPER)).T, order="C")
    # Each band sums its own few bins. `@` would wake a BLAS thread pool that then competes with the encoder's.
    bins, weights = _filters()
    mel = np.log(np.maximum(np.einsum("bk,bkt->bt", weights, power[bins]), 1e-10)) / math.log(10)
    return np.asarray((np.maximum(mel, mel.max() - 8) + 4) / 4, np.float32)
