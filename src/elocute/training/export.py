"""Export the PyTorch networks as the ONNX graphs that users run."""

import logging
import tempfile
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import onnx
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from elocute.acoustics.graph import Graph
from elocute.acoustics.mel import BANDS
from elocute.training.rounding import round_encoder
from elocute.training.whisper import WhisperEncoder


def export(network: nn.Module, example: Mapping[str, Tensor], time_axis: int) -> onnx.ModelProto:
    """A graph of any length along `time_axis`, for a network that takes and returns named tensors."""
    network = network.cpu().eval()
    for chatty in ("torch.onnx", "onnxscript"):
        logging.getLogger(chatty).setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            network,
            kwargs=dict(example),
            input_names=list(example),
            output_names=list(network(**example)),
            dynamic_shapes={name: {time_axis: torch.export.Dim.DYNAMIC} for name in example},
            opset_version=20,
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    graph = model.graph
    # The exporter's notes hold stack traces, with the paths of the machine that trained the model.
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.value_info, *graph.initializer):
        part.ClearField("metadata_props")
    return model


def as_graph(content: bytes, weights: Mapping[str, NDArray[Any]] | None = None) -> Graph:
    """An export that is in no model folder, ready to run on one thread."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "graph.onnx"
        path.write_bytes(content)
        return Graph(path, 1, weights)


def export_encoder(rounded: Mapping[str, NDArray[Any]] | None = None) -> bytes:
    """The encoder's graph in float32, or in 8 bits for the `rounded` tensors.

    The weights are not ours to ship: the graph has only their names and shapes, and they are filled in at load.
    """
    network = WhisperEncoder()
    for parameter in network.parameters():
        nn.init.normal_(parameter, std=0.02)  # the exporter merges tensors that are equal
    model = export(network, {"mel": torch.zeros(BANDS, 200)}, time_axis=1)
    weights = {name: tensor.numpy() for name, tensor in network.state_dict().items()}
    own = [tensor for tensor in model.graph.initializer if tensor.name not in weights]
    blanks = [onnx.numpy_helper.from_array(values, name) for name, values in (rounded or weights).items()]
    for blank in blanks:
        onnx.external_data_helper.set_external_data(blank, "pretrained")
        blank.ClearField("raw_data")
    model.graph.ClearField("initializer")
    model.graph.initializer.extend(own + blanks)
    if rounded:
        round_encoder(model)
    return bytes(model.SerializeToString())
