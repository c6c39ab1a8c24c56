"""Measure spoken English, by people or machines."""

import os
import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

from elocute.errors import InputError

if TYPE_CHECKING:
    from elocute.scoring.results import Choice, Result
    from elocute.scoring.scorer import Scorer

# Both libraries report on their use unless these are set when they load. Any worker process imports this file first.
os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")
if "onnxruntime" in sys.modules:  # too late for the variable, but not for the events of our own models
    sys.modules["onnxruntime"].disable_telemetry_events()

__all__ = ["Choice", "InputError", "Result", "Scorer"]

# Imported on first use, so that `elocute --help` and `elocute.irt` do not pay for the audio libraries.
_LAZY = {"Choice": "elocute.scoring.results", "Result": "elocute.scoring.results", "Scorer": "elocute.scoring.scorer"}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'elocute' has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)
