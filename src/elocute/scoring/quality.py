"""How good a recording is as a recording, and when that explains a low score."""

import numpy as np

from elocute.acoustics.framing import HOP, decibels, percentile
from elocute.audio import Floats
from elocute.scoring.marks import GOOD_FROM
from elocute.scoring.results import Quality

# Past these, good readers lose two points or more on average: see benchmarks/quality.py.
NOISY_BELOW = 15.0  # dB
CLIPPED_FROM = 0.15
_BLAME = "so the low score may be the microphone's doing, not the speaker's."
NOISY = f"The recording has a lot of background noise, {_BLAME} Move closer to it, or find a quieter place."
DISTORTED = f"The recording was so loud that it is distorted, {_BLAME} Move back from it, or turn its level down."

_DIGITAL_SILENCE = -100.0  # dB; it is padding or a muted microphone, not the room


def measure_quality(samples: Floats) -> Quality:
    return Quality(round(_snr(samples), 1), round(_clipped(samples), 3))


def microphone_fault(status: str, total: float, quality: Quality) -> str | None:
    """Advice, if the score is low and the recording is poor enough to be the likelier cause."""
    if status == "no_speech" or total >= GOOD_FROM:
        return None
    return DISTORTED if quality.clipped >= CLIPPED_FROM else NOISY if quality.snr < NOISY_BELOW else None


def _snr(samples: Floats) -> float:
    """The frames that stand out from the quietest, against those."""
    level = decibels(samples[: len(samples) // HOP * HOP])
    level = level[level > _DIGITAL_SILENCE]
    if not len(level):
        return 0.0
    noise = percentile(level, 5)
    loud = np.sort(level)[-10:][0]  # a click does not last for ten frames
    speech = np.minimum(level[level >= max(noise + 3, loud - 30)], loud + 3)
    return float(10 * np.log10(max(np.mean(10 ** ((speech - noise) / 10)) - 1, 1))) if len(speech) else 0.0


def _clipped(samples: Floats) -> float:
    """Samples at full scale, or at the recording's own peak: it may have been turned down since."""
    top, bottom = (0.98 * min(float(peak), 1) for peak in (samples.max(), -samples.min()))
    if min(top, bottom) <= 0:
        return 0.0
    return int(np.count_nonzero(samples >= top) + np.count_nonzero(samples <= -bottom)) / len(samples)
