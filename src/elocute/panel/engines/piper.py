"""Piper's neural voices."""

import json
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from elocute.audio import Audio
from elocute.errors import InputError, require_extra
from elocute.panel.engines.base import Control, EngineError, Synthesizer, Voice
from elocute.panel.engines.hub import model_folder

REPOSITORY = "rhasspy/piper-voices"
# Durations are rounded up to whole frames, so speech follows only about this share of a change in the length scale.
_RESPONSE = 0.8
_NAME = re.compile(r"(?P<locale>(?P<language>[a-z]+)_[A-Z]+)-(?P<speaker>\w+)-(?P<quality>\w+)")


@dataclass
class Piper(Synthesizer):
    """A voice's name is one of the hub's, such as "en_US-john-medium", or of a file in `folder`."""

    folder: Path | None = None
    speaker: int | None = None  # in a model that has several
    _found: dict[str, tuple[Path, Any]] = field(default_factory=dict, init=False)
    _loaded: dict[str, Any] = field(default_factory=dict, init=False)

    labels = ("locale", "gender")

    def check(self) -> None:
        require_extra("panel", "piper_tts")

    def version(self) -> str:
        return f"piper-tts {version('piper-tts')}"

    def check_voice(self, voice: Voice) -> None:
        speakers = self._files(voice.name)[1]["num_speakers"]
        if not 0 <= (self.speaker or 0) < speakers:
            raise InputError(f"{voice.name} has speakers 0 to {speakers - 1}, not {self.speaker}")

    def files_for(self, text: str, voice: Voice) -> list[Path]:
        model = self._files(voice.name)[0]
        return [model, model.with_suffix(".onnx.json")]

    def controls(self, voice: Voice) -> Collection[Control]:
        return ["rate"] if 0.75 <= voice.rate <= 1.35 else []

    def synthesize(self, text: str, voice: Voice) -> Audio:
        from piper_tts import PiperConfig, PiperVoice, SynthesisConfig

        if voice.name not in self._loaded:
            model, config = self._files(voice.name)
            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads = 1  # `PiperVoice.load` would take every core in every worker
            session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
            self._loaded[voice.name] = PiperVoice(session=session, config=PiperConfig.from_dict(config))
        plain = re.sub(r"\[(?=\[)", "[ ", text)  # "[[" would start phonemes
        loaded = self._loaded[voice.name]
        scale = loaded.config.length_scale * (1 + (1 / voice.rate - 1) / _RESPONSE)
        chunks = list(loaded.synthesize(plain, SynthesisConfig(speaker_id=self.speaker, length_scale=scale)))
        if not chunks:
            raise EngineError("Piper found nothing to say")
        return np.concatenate([chunk.audio_float_array for chunk in chunks]), chunks[0].sample_rate

    def _files(self, name: str) -> tuple[Path, Any]:
        if name in self._found:
            return self._found[name]
        if self.folder:
            source, file = str(self.folder), f"{name}.onnx"
        elif parts := _NAME.fullmatch(name):
            source, file = (
                REPOSITORY,
                "/".join([*parts.group("language", "locale", "speaker", "quality"), f"{name}.onnx"]),
            )
        else:
            raise InputError(f"{name!r} is not a name like 'en_US-john-medium': correct it, or give its 'folder'")
        folder = model_folder(source, [f"{file}.json", file])
        return self._found.setdefault(name, (folder / file, json.loads((folder / f"{file}.json").read_bytes())))
