"""How good a recording is as a recording, whatever was said in it."""

import numpy as np

from elocute.acoustics.framing import HOP, decibels, percentile
from elocute.audio import Floats
from elocute.scoring.results import Quality


def measure_quality(samples: Floats) -> Quality:
    level = decibels(np.pad(samples, (0, -len(samples) % HOP)))
    loud = np.sort(level)[-10:][0]
    snr = percentile(level[level >= loud - 20], 75) - percentile(level, 5)
    return Quality(round(snr, 1), round(float(np.mean(np.abs(samples) > 0.99)), 4))
