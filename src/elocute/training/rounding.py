"""Turn exported graphs into the 8-bit ones that users run."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial

import numpy as np
import onnx
import torch
from onnx.helper import make_node
from onnx.numpy_helper import from_array, to_array
from torch import Tensor, nn

from elocute.acoustics.framing import HOP, MAX_STRETCH, trim
from elocute.acoustics.mel import log_mel
from elocute.acoustics.quantise import LAYERS, READERS, round_matrix
from elocute.audio import Floats
from elocute.training.whisper import WhisperEncoder

_RUNTIME = "com.microsoft"  # the domain of ONNX Runtime's own operators


@torch.inference_mode()
def measure_ranges(weights: Mapping[str, Floats], recordings: Iterable[Floats]) -> dict[str, Floats]:
    """For the input of each of the encoder's matrices, each channel's mean, and a spread to divide it by."""
    network = WhisperEncoder().eval()
    network.load_state_dict({name: torch.tensor(values) for name, values in weights.items()})
    readers = {
        f"layers.{number}.{step}": [f"layers.{number}.{name}" for name in names]
        for number in range(LAYERS)
        for step, names in READERS.items()
    }
    seen: dict[str, list[Tensor]] = {source: [] for source in readers}

    def note(source: str, _: nn.Module, inputs: tuple[Tensor]) -> None:
        seen[source].append(torch.stack([inputs[0].mean(0), inputs[0].amin(0), inputs[0].amax(0)]))

    for source, names in readers.items():
        network.get_submodule(names[0]).register_forward_pre_hook(partial(note, source))
    for samples in recordings:
        network(torch.from_numpy(log_mel(trim(samples).samples[: MAX_STRETCH * HOP])))
    ranges: dict[str, Floats] = {}
    for source, names in readers.items():
        means, lows, highs = torch.stack(seen[source], dim=1).numpy()
        centre = means.mean(axis=0)
        reach = np.maximum(highs.max(axis=0) - centre, centre - lows.min(axis=0))
        weight = np.sqrt(np.square(np.vstack([weights[f"{name}.weight"] for name in names])).mean(axis=0))
        # The geometric mean shares the rounding error between a channel and its weights.
        spread = np.sqrt(reach.clip(0.1 * np.median(reach)) / weight.clip(1e-3))
        ranges |= {f"{source}.centre": centre, f"{source}.spread": spread.astype(np.float32)}
    return ranges


def round_encoder(model: onnx.ModelProto) -> None:
    """Make the graph read the tensors that `quantise` gives."""
    nodes = []
    for node in model.graph.node:
        if node.op_type != "Gemm":
            nodes.append(node)
            continue
        (x, matrix, *bias), [y] = node.input, node.output
        if not matrix.endswith("fc2.weight"):
            nodes.append(_product(x, matrix, bias, y))
            continue
        # After the activation, frames differ in size as much as channels do, so each frame is scaled too.
        nodes += [
            make_node("Mul", [x, matrix.replace("fc2.weight", "activation.gain")], [f"{x}.even"]),
            make_node("Abs", [f"{x}.even"], [f"{x}.size"]),
            make_node("Constant", [], [f"{x}.axes"], value_ints=[1]),
            make_node("ReduceMax", [f"{x}.size", f"{x}.axes"], [f"{x}.top"]),
            make_node("Div", [f"{x}.even", f"{x}.top"], [f"{x}.unit"]),
            _product(f"{x}.unit", matrix, [], f"{y}.unit"),
            make_node("Mul", [f"{y}.unit", f"{x}.top"], [f"{y}.unbiased"]),
            make_node("Add", [f"{y}.unbiased", *bias], [y]),
        ]
    _replace_nodes(model, nodes)


def round_heads(model: onnx.ModelProto) -> None:
    """Their inputs are standardised already. The small last layers, which give the logits, stay exact."""
    tensors = {tensor.name: tensor for tensor in model.graph.initializer}
    nodes = []
    for node in model.graph.node:
        if node.op_type == "MatMul" and min(tensors[node.input[1]].dims) >= 128:
            x, matrix = node.input
            rounded, scales = round_matrix(to_array(tensors[matrix]).T)
            model.graph.initializer.remove(tensors[matrix])
            model.graph.initializer.extend(
                [from_array(rounded, f"{matrix}.bytes"), from_array(scales, f"{matrix}.scales")]
            )
            node = _product(x, matrix, [], node.output[0])
        nodes.append(node)
    _replace_nodes(model, nodes)


def _product(x: str, matrix: str, bias: Sequence[str], y: str) -> onnx.NodeProto:
    inputs = [x, f"{matrix}.bytes", f"{matrix}.scales", "", *bias]
    return make_node("DynamicQuantizeMatMul", inputs, [y], domain=_RUNTIME)


def _replace_nodes(model: onnx.ModelProto, nodes: Sequence[onnx.NodeProto]) -> None:
    model.graph.ClearField("node")
    model.graph.node.extend(nodes)
    model.opset_import.append(onnx.helper.make_opsetid(_RUNTIME, 1))
