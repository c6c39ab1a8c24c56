"""The encoder's frames for training audio. They stay in the cache, and are read each time that they are needed."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from safetensors.numpy import load as load_tensors
from safetensors.numpy import save

from elocute.acoustics.encoder import Frames, encode
from elocute.acoustics.quantise import quantise
from elocute.acoustics.weights import Checkpoint
from elocute.audio import Floats, load
from elocute.scoring.model import ENCODER, RANGES
from elocute.training.cache import Arrays, Cache, digest
from elocute.training.corpus import Utterance
from elocute.training.export import as_graph, export_encoder
from elocute.training.rounding import measure_ranges


@dataclass(frozen=True)
class StoredFrames:
    store: Cache
    key: str
    length: int
    offset: int

    def __len__(self) -> int:
        return self.length

    def read(self) -> Frames:
        row = self.store.require("frames", self.key)
        return Frames(row["features"], row["level"], row["pitch"], row["periodicity"], self.offset)


class FrameCache:
    """Runs the same 8-bit encoder that users do. Its ranges are measured on some of the `utterances`."""

    def __init__(
        self, checkpoint: Checkpoint, weights: Mapping[str, Floats], utterances: Sequence[Utterance], store: Cache
    ) -> None:
        sample = [utterance.audio for utterance in utterances[:: max(1, len(utterances) // 64)]]

        def export() -> Arrays:
            ranges = measure_ranges(weights, map(load, sample))
            files = {ENCODER: export_encoder(quantise(weights, ranges)), RANGES: save(ranges)}
            return {name: np.frombuffer(content, np.uint8) for name, content in files.items()}

        self.store = store
        self.files = {
            name: row.tobytes() for name, row in store.get("encoders", digest(checkpoint, *sample), export).items()
        }
        self.key = digest(checkpoint, self.files[ENCODER], self.files[RANGES])
        self.encoder = as_graph(self.files[ENCODER], quantise(weights, load_tensors(self.files[RANGES])))

    def get(self, sound: str, make: Callable[[np.random.Generator], Floats], lead: int = 0) -> StoredFrames:
        """`sound` is a digest of all that `make` depends on, and seeds it. It puts `lead` frames in front."""

        def compute() -> Arrays:
            frames = encode(make(np.random.default_rng(int(sound, 16))), self.encoder)
            # Half precision halves the cache; it is far finer than the heads' input dropout.
            return vars(frames) | {"features": frames.features.astype(np.float16), "offset": np.array([frames.offset])}

        key = digest(self.key, sound)
        row = self.store.get("frames", key, compute)
        return StoredFrames(self.store, key, len(row["level"]), int(row["offset"][0]) - lead)
