"""wav2vec 2.0 with a CTC head (Baevski et al., 2020), run in NumPy from a Transformers checkpoint."""

import json
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from safetensors.numpy import load_file

from elocute.audio import RATE, Floats, load
from elocute.errors import InputError
from elocute.panel.engines.base import Recognizer
from elocute.panel.engines.hub import digest, model_folder

_FILES = ("config.json", "preprocessor_config.json", "vocab.json", "model.safetensors")
_POSITIONS = "encoder.pos_conv_embed.conv"


@dataclass
class Wav2Vec2(Recognizer):
    model: str = "facebook/wav2vec2-base-960h"  # on the hub, or a folder

    def check(self) -> None:
        config = json.loads((model_folder(self.model, _FILES[:1]) / _FILES[0]).read_bytes())
        plain = not config.get("add_adapter") and not config.get("adapter_attn_dim")
        activations = {config.get(name, "gelu") for name in ("hidden_act", "feat_extract_activation")}
        if config.get("architectures") != ["Wav2Vec2ForCTC"] or not plain or activations != {"gelu"}:
            raise InputError(f"{self.model} is not a plain Wav2Vec2ForCTC checkpoint, like {Wav2Vec2.model!r}")
        model_folder(self.model, _FILES)

    def version(self) -> str:
        return f"{Path(self.model).name} {digest(model_folder(self.model, _FILES) / _FILES[-1])}"

    def transcribe(self, wav: bytes) -> str:
        network, symbols = self._loaded
        best = network.logits(load(wav)).argmax(axis=1)
        return " ".join("".join(symbols.get(int(symbol), "") for symbol, _ in groupby(best)).split())

    @cached_property
    def _loaded(self) -> tuple[Network, dict[int, str]]:
        folder = model_folder(self.model, _FILES)
        config, preprocessor, vocabulary = (json.loads((folder / name).read_bytes()) for name in _FILES[:-1])
        symbols = {place: text.replace("|", " ") for text, place in vocabulary.items() if text[0] not in "<["}
        symbols.pop(config["pad_token_id"], None)  # the blank
        return Network(config | preprocessor, load_file(folder / _FILES[-1])), symbols


class Network:
    """Arrays are frames by channels throughout, so that every layer is one matrix product."""

    def __init__(self, config: dict[str, Any], tensors: dict[str, Floats]) -> None:
        self._config = config
        weights = {name.removeprefix("wav2vec2."): np.asarray(values, np.float32) for name, values in tensors.items()}
        # Checkpoints name the two parts of a normalised weight in two ways.
        length, direction = (
            weights.get(f"{_POSITIONS}.weight_{old}", weights.get(f"{_POSITIONS}.parametrizations.weight.{new}"))
            for old, new in (("g", "original0"), ("v", "original1"))
        )
        assert length is not None and direction is not None
        weights[f"{_POSITIONS}.weight"] = length * direction / np.sqrt((direction**2).sum((0, 1), keepdims=True))
        self._weights = {
            name: values.transpose(0, 2, 1).reshape(len(values), -1) if values.ndim == 3 else values
            for name, values in weights.items()
        }

    def logits(self, samples: Floats) -> Floats:
        if self._config.get("do_normalize", True):
            samples = (samples - samples.mean()) / np.sqrt(samples.var() + np.float32(1e-7))
        x = self._features(np.pad(samples, (0, max(RATE // 10 - len(samples), 0))))
        x = self._linear(self._norm(x, "feature_projection.layer_norm"), "feature_projection.projection")
        x += self._positions(x)
        norm_first = self._config.get("do_stable_layer_norm", False)
        if not norm_first:
            x = self._norm(x, "encoder.layer_norm")
        for layer in range(self._config["num_hidden_layers"]):
            name = f"encoder.layers.{layer}"
            for block, norm in ((self._attend, f"{name}.layer_norm"), (self._feed, f"{name}.final_layer_norm")):
                x = x + block(self._norm(x, norm), name) if norm_first else self._norm(x + block(x, name), norm)
        return self._linear(self._norm(x, "encoder.layer_norm") if norm_first else x, "lm_head")

    def _features(self, samples: Floats) -> Floats:
        x = samples[:, None]
        for layer, shape in enumerate(zip(self._config["conv_kernel"], self._config["conv_stride"], strict=True)):
            name = f"feature_extractor.conv_layers.{layer}"
            x = self._linear(_windows(x, *shape), f"{name}.conv")
            if self._config["feat_extract_norm"] == "layer":
                x = self._norm(x, f"{name}.layer_norm")
            elif layer == 0:
                x = self._norm(x, f"{name}.layer_norm", axis=0)
            x = _gelu(x)
        return x

    def _positions(self, x: Floats) -> Floats:
        size, groups = self._config["num_conv_pos_embeddings"], self._config["num_conv_pos_embedding_groups"]
        parts = np.split(np.pad(x, ((size // 2, size // 2), (0, 0))), groups, axis=1)
        kernels = np.split(self._weights[f"{_POSITIONS}.weight"], groups)
        mixed = [_windows(part, size, 1)[: len(x)] @ kernel.T for part, kernel in zip(parts, kernels, strict=True)]
        return _gelu(np.hstack(mixed) + self._weights[f"{_POSITIONS}.bias"])

    def _attend(self, x: Floats, name: str) -> Floats:
        heads = self._config["num_attention_heads"]
        projections = (np.split(self._linear(x, f"{name}.attention.{part}_proj"), heads, axis=1) for part in "qkv")
        mixed = []
        for query, key, value in zip(*projections, strict=True):
            scores = query @ key.T * query.shape[1] ** -0.5
            shares = np.exp(scores - scores.max(axis=1, keepdims=True))
            mixed.append(shares @ value / shares.sum(axis=1, keepdims=True))
        return self._linear(np.hstack(mixed), f"{name}.attention.out_proj")

    def _feed(self, x: Floats, name: str) -> Floats:
        inner = _gelu(self._linear(x, f"{name}.feed_forward.intermediate_dense"))
        return self._linear(inner, f"{name}.feed_forward.output_dense")

    def _linear(self, x: Floats, name: str) -> Floats:
        y: Floats = x @ self._weights[f"{name}.weight"].T
        if f"{name}.bias" in self._weights:
            y += self._weights[f"{name}.bias"]
        return y

    def _norm(self, x: Floats, name: str, axis: int = 1) -> Floats:
        y: Floats = x - x.mean(axis, keepdims=True)
        y /= np.sqrt(np.square(y).mean(axis, keepdims=True) + self._config["layer_norm_eps"])
        y *= self._weights[f"{name}.weight"]
        y += self._weights[f"{name}.bias"]
        return y


def _windows(x: Floats, size: int, stride: int) -> Floats:
    """A row for each place of a convolution's kernel."""
    width = x.shape[1]
    return np.ascontiguousarray(sliding_window_view(x.ravel(), size * width)[:: stride * width])


def _gelu(x: Floats) -> Floats:
    """In place, and in its tanh form, which is within 0.0005 and several times as fast as the error function."""
    for rows in np.array_split(x, x.size // 65_536 + 1):  # pieces that stay in the cache
        rows *= 0.5 + 0.5 * np.tanh(rows * (0.7978846 + 0.0356774 * rows * rows))
    return x
