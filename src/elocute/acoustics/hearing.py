"""All that is heard in a recording before any text is laid over it."""

from dataclasses import dataclass

import numpy as np

from elocute.acoustics.encoder import Frames, Geometry, encode
from elocute.acoustics.framing import stretches
from elocute.acoustics.graph import Graph
from elocute.acoustics.posteriors import Posteriors, SlipPosteriors
from elocute.audio import RATE, Floats, Seconds


@dataclass(frozen=True)
class Ears:
    geometry: Geometry
    encoder: Graph
    head: Graph
    slip_head: Graph | None


@dataclass(frozen=True)
class Heard:
    duration: Seconds
    frames: Frames
    posteriors: Posteriors
    slips: SlipPosteriors | None


def hear(samples: Floats, ears: Ears) -> Heard:
    frames = encode(samples, ears.encoder, ears.geometry)
    pieces = [frames.features[None, stretch.start : stretch.stop] for stretch in stretches(frames.level)]

    def logits(head: Graph) -> Floats:
        return np.vstack([head(features=piece)["logits"][0] for piece in pieces])

    slips = SlipPosteriors.from_logits(logits(ears.slip_head)) if ears.slip_head else None
    return Heard(round(len(samples) / RATE, 3), frames, Posteriors.from_logits(logits(ears.head)), slips)
