"""The recording, for a saved page to carry."""

import numpy as np

from elocute.audio import Floats, transcode


def flac(samples: Floats) -> bytes:
    """FLAC plays in every browser and adds no delay. Encoding anew leaves the file's tags and any video behind."""
    peak = float(np.abs(samples).max()) or 1.0  # floats may be too quiet or too loud for 16 bits
    return transcode(samples / peak, "flac", "flac")
