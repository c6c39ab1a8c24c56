"""Export the PyTorch networks as the ONNX graphs that users run."""

import logging
import tempfile
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import onnx
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from elocute.acoustics.encoder import WIDTH
from elocute.acoustics.graph import Graph
from elocute.acoustics.mel import BANDS
from elocute.acoustics.posteriors import BLANK
from elocute.training.corpus import TOP
from elocute.training.hia import INPUT_WIDTHS
from elocute.training.phone_head import PhoneHead
from elocute.training.rounding import round_encoder, round_heads
from elocute.training.scorer import Member
from elocute.training.stress import StressHead
from elocute.training.whisper import WhisperEncoder


class Ensemble(nn.Module):
    """All that runs on one phrase: the members' mean, and the stress head."""

    def __init__(self, members: Sequence[Member], stress: StressHead, stress_gain: float) -> None:
        super().__init__()
        self.members = nn.ModuleList(members)
        self.stress = stress
        self.stress_gain = stress_gain

    def forward(
        self,
        phone: Tensor,
        word: Tensor,
        stress: Tensor,
        gop: Tensor,
        alternatives: Tensor,
        prosody: Tensor,
        pooled: Tensor,
    ) -> dict[str, Tensor]:
        inputs = {"phone": phone, "word": word, "stress": stress}
        inputs |= {"gop": gop, "alternatives": alternatives, "prosody": prosody, "pooled": pooled}
        mask = torch.ones_like(phone, dtype=torch.bool)
        outputs = [member(inputs, mask) for member in self.members]
        means = {name: torch.stack([output[name] for output in outputs]).mean(0) for name in outputs[0]}
        means["word_scores"] = TOP - (TOP - means["word_scores"]) * torch.tensor([1, self.stress_gain, 1])
        return means | {"stressed": self.stress(inputs)}


class MeanHead(nn.Module):
    """The mean of several phone heads' probabilities, as logits again."""

    def __init__(self, heads: Sequence[PhoneHead]) -> None:
        super().__init__()
        self.heads = nn.ModuleList(heads)

    def forward(self, features: Tensor) -> dict[str, Tensor]:
        logits = torch.stack([head(features)["logits"] for head in self.heads])
        phones = (logits[..., :BLANK].softmax(-1).mean(0) + 1e-14).log()
        # Not with Sigmoid, which ONNX Runtime approximates too coarsely near 0 and 1.
        odds = logits[..., BLANK:].clamp(-20, 20).exp()
        return {"logits": torch.cat([phones, ((odds / (1 + odds)).sum(0) / (1 / (1 + odds)).sum(0)).log()], -1)}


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


def export_heads(heads: Sequence[PhoneHead], *, rounded: bool = False) -> bytes:
    model = export(MeanHead(heads), {"features": torch.zeros(1, 100, WIDTH)}, time_axis=1)
    if rounded:
        round_heads(model)
    return bytes(model.SerializeToString())


def export_scorer(members: Sequence[Member], stress: StressHead, stress_gain: float) -> bytes:
    inputs = {name: torch.zeros(1, 20, dtype=torch.long) for name in ("phone", "word", "stress")}
    inputs |= {name: torch.zeros(1, 20, width) for name, width in INPUT_WIDTHS.items()}
    return bytes(export(Ensemble(members, stress, stress_gain), inputs, time_axis=1).SerializeToString())
