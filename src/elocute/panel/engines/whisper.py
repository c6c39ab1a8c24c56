"""Whisper, on faster-whisper. A Transformers checkpoint is converted once, without torch."""

import json
import threading
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file
from tqdm import tqdm

from elocute.acoustics.weights import cache_folder
from elocute.audio import RATE, load
from elocute.cached import built_folder
from elocute.errors import InputError, require_extra
from elocute.panel.engines.base import Recognizer
from elocute.panel.engines.hub import digest, model_folder

_COPIED = ("tokenizer.json", "preprocessor_config.json")
_FILES = ("config.json", "generation_config.json", *_COPIED, "model.safetensors")
_TOKENS_A_SECOND = 12  # far above speech; it ends the loops that a small model falls into


@dataclass
class Whisper(Recognizer):
    model: str = "openai/whisper-tiny.en"  # on the hub, or a folder
    beam: int = 1

    def check(self) -> None:
        require_extra("panel", "faster_whisper")
        if self.beam < 1:
            raise InputError(f"beam must be 1 or more, not {self.beam}")
        _ = self._converted

    def version(self) -> str:
        return f"{Path(self.model).name} {self._converted.name}, faster-whisper {version('faster-whisper')}"

    def transcribe(self, wav: bytes) -> str:
        samples = load(wav)
        segments, _ = self._model.transcribe(
            samples,
            language="en",
            beam_size=self.beam,
            temperature=0,  # no sampling, so a clip always has the same transcript
            # Past one window, time stamps tell where the next should start.
            without_timestamps=len(samples) <= 30 * RATE,
            condition_on_previous_text=False,
            max_new_tokens=min(16 + _TOKENS_A_SECOND * len(samples) // RATE, 440),
        )
        return "".join(segment.text for segment in segments).strip()

    @cached_property
    def _model(self) -> Any:
        from faster_whisper import WhisperModel

        # It makes a hidden progress bar, whose usual lock is a semaphore that a stopped worker would leave behind.
        tqdm.set_lock(threading.RLock())
        return WhisperModel(str(self._converted), device="cpu", compute_type="int8", cpu_threads=1)

    @cached_property
    def _converted(self) -> Path:
        if json.loads((model_folder(self.model, _FILES[:1]) / _FILES[0]).read_bytes()).get("model_type") != "whisper":
            raise InputError(f"{self.model} is not a Whisper checkpoint in the format of 'openai/whisper-base'")
        source = model_folder(self.model, _FILES)
        target = cache_folder() / "whisper" / digest(source / _FILES[-1])
        return built_folder(target, lambda new: _convert(source, new))


def _convert(source: Path, target: Path) -> None:
    """CTranslate2's own converter does this through torch and transformers."""
    from ctranslate2.specs import WhisperSpec
    from tokenizers import Tokenizer

    config, generation = (json.loads((source / name).read_bytes()) for name in _FILES[:2])
    weights = {name.removeprefix("model."): values for name, values in load_file(source / _FILES[-1]).items()}

    def linear(spec: Any, *names: str) -> None:
        matrices = [weights[f"{name}.weight"] for name in names]
        biases = [
            weights.get(f"{name}.bias", np.zeros(len(m), m.dtype)) for name, m in zip(names, matrices, strict=True)
        ]
        spec.weight, spec.bias = np.concatenate(matrices), np.concatenate(biases)

    def norm(spec: Any, name: str) -> None:
        spec.gamma, spec.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]

    def attention(spec: Any, name: str, *groups: str) -> None:
        for fused, group in zip(spec.linear, groups, strict=True):
            linear(fused, *(f"{name}.{part}_proj" for part in group.split()))
        norm(spec.layer_norm, f"{name}_layer_norm")

    sides = ("encoder", "decoder")
    model = WhisperSpec(*(config[f"{side}_{size}"] for side in sides for size in ("layers", "attention_heads")))
    for side in sides:
        stack = getattr(model, side)
        stack.position_encodings.encodings = weights[f"{side}.embed_positions.weight"]
        norm(stack.layer_norm, f"{side}.layer_norm")
        for place, layer in enumerate(stack.layer):
            name = f"{side}.layers.{place}"
            attention(layer.self_attention, f"{name}.self_attn", "q k v", "out")
            if side == "decoder":
                attention(layer.attention, f"{name}.encoder_attn", "q", "k v", "out")
            linear(layer.ffn.linear_0, f"{name}.fc1")
            linear(layer.ffn.linear_1, f"{name}.fc2")
            norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")
    linear(model.encoder.conv1, "encoder.conv1")
    linear(model.encoder.conv2, "encoder.conv2")
    model.decoder.embeddings.weight = weights["decoder.embed_tokens.weight"]
    model.decoder.projection.weight = weights.get("proj_out.weight", weights["decoder.embed_tokens.weight"])

    tokenizer = Tokenizer.from_file(str(source / _COPIED[0]))
    known = min(tokenizer.get_vocab_size(), config["vocab_size"])
    times = [f"<|{step / 50:.2f}|>" for step in range(config["vocab_size"] - known)]
    model.register_vocabulary([*map(tokenizer.id_to_token, range(known)), *times])
    model.config.suppress_ids = generation.get("suppress_tokens") or []
    model.config.suppress_ids_begin = generation.get("begin_suppress_tokens") or []
    model.config.lang_ids = sorted(generation.get("lang_to_id", {}).values())
    model.config.alignment_heads = generation.get("alignment_heads", [])
    model.validate()
    model.optimize(quantization="int8")
    target.mkdir()
    model.save(str(target))
    for name in _COPIED:
        (target / name).write_bytes((source / name).read_bytes())
