"""Run an exported network on ONNX Runtime."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import onnxruntime
from numpy.typing import NDArray

from elocute.audio import Floats
from elocute.errors import InputError
from elocute.turns import give_way


class Graph:
    """Safe to call from several threads. `weights` fills in the tensors that the file leaves out."""

    def __init__(self, path: Path, threads: int, weights: Mapping[str, NDArray[Any]] | None = None) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 4
        # Idle threads that spin would take the core from the NumPy steps between graphs.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        # Every clip has its own length, so a memory plan for one never serves the next.
        options.enable_mem_pattern = False
        values = {name: onnxruntime.OrtValue.ortvalue_from_numpy(array) for name, array in (weights or {}).items()}
        if values:
            options.add_external_initializers(list(values), list(values.values()))
        try:
            # That fusion is three times as slow as the two steps that it replaces.
            self._session = onnxruntime.InferenceSession(
                path, options, providers=["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
            )
        except Exception as error:  # ONNX Runtime's errors have no common base
            raise InputError(f"{path} is missing or damaged") from error
        self.inputs = [node.name for node in self._session.get_inputs()]
        self._outputs = [node.name for node in self._session.get_outputs()]

    def __call__(self, **inputs: NDArray[Any]) -> dict[str, Floats]:
        give_way()
        outputs = self._session.run(None, inputs)
        return dict(zip(self._outputs, outputs, strict=True))
