"""Round the encoder's matrices to 8 bits, which halves its time or better.

Whisper has a few huge channels, which one scale for a whole input would keep at the cost of all the others. So each
channel is first centred and scaled, by amounts measured in training (Xiao et al., 2023), and the weights undo that.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from elocute.audio import Floats

type Tensors = dict[str, NDArray[Any]]

LAYERS = 6
# In each layer: the step that makes an input, and the matrices that read it.
READERS = {
    "self_attn_layer_norm": ("self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"),
    "self_attn.v_proj": ("self_attn.out_proj",),  # attention only takes weighted means of its rows
    "final_layer_norm": ("fc1",),
    "activation": ("fc2",),  # it has no weights to take the scales, so the graph applies them
}


def round_matrix(matrix: Floats) -> tuple[NDArray[np.int8], Floats]:
    """Outputs by inputs in; bytes, inputs by outputs, and a scale for each output out.

    Without VNNI, x86 adds the products of neighbouring inputs in 16 bits. No two neighbours may sum past 128 in size,
    so that nothing overflows, and every processor gives the same result.
    """
    pairs = matrix[:, ::2] + matrix[:, 1::2]
    scales = np.maximum(np.abs(matrix).max(axis=1), np.abs(pairs).max(axis=1)).clip(1e-12) / 127
    return np.ascontiguousarray(np.rint(matrix / scales[:, None]).astype(np.int8).T), scales


def quantise(weights: Mapping[str, Floats], ranges: Mapping[str, Floats], layers: int = LAYERS) -> Tensors:
    """Each matrix of a layer becomes NAME.bytes and NAME.scales. `ranges` has each input's centre and spread."""
    tensors: Tensors = dict(weights)
    for layer in (f"layers.{number}" for number in range(layers)):
        for step, readers in READERS.items():
            source = f"{layer}.{step}"
            spread = ranges[f"{source}.spread"]
            if f"{source}.weight" in tensors:
                centre = ranges[f"{source}.centre"]
                tensors[f"{source}.weight"] = (tensors[f"{source}.weight"].T / spread).T
                tensors[f"{source}.bias"] = (tensors[f"{source}.bias"] - centre) / spread
            else:
                centre, tensors[f"{source}.gain"] = np.zeros_like(spread), 1 / spread
            for reader in (f"{layer}.{name}" for name in readers):
                matrix = tensors[f"{reader}.weight"]
                if f"{reader}.bias" in tensors:  # the keys have none, since a constant would cancel in the softmax
                    tensors[f"{reader}.bias"] = tensors[f"{reader}.bias"] + np.einsum("oi,i->o", matrix, centre)
                tensors[f"{reader}.weight"] = matrix * spread
        for name in (f"{layer}.{reader}.weight" for readers in READERS.values() for reader in readers):
            tensors[f"{name}.bytes"], tensors[f"{name}.scales"] = round_matrix(tensors.pop(name))
    return tensors
