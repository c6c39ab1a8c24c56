"""A model folder: three ONNX graphs, the ranges of the encoder's channels, and a manifest."""

import hashlib
import json
import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from safetensors.numpy import load_file

from elocute.acoustics.graph import Graph
from elocute.acoustics.quantise import quantise
from elocute.acoustics.weights import Checkpoint, encoder_weights
from elocute.errors import InputError
from elocute.files import write_atomically

FORMAT = 1
SHIPPED = Path(__file__).parent.parent / "model"
MANIFEST, ENCODER, HEAD, SCORER = "model.json", "encoder.onnx", "head.onnx", "scorer.onnx"
RANGES = "ranges.safetensors"

type Folder = str | os.PathLike[str]


@dataclass(frozen=True)
class Model:
    encoder: Graph
    head: Graph
    scorer: Graph


def load_model(folder: Path, encoder: Folder | None, threads: int) -> Model:
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if manifest["format"] != FORMAT:
            raise InputError(
                f"{folder} has model format {manifest['format']}, and this release reads {FORMAT}: upgrade"
            )
        checkpoint = Checkpoint(**manifest["encoder"])
        for name in (ENCODER, RANGES, HEAD, SCORER):
            # Graphs from two runs fit together and give nonsense, as after an interrupted copy.
            if hashlib.sha256((folder / name).read_bytes()).hexdigest() != manifest["sha256"][name]:
                raise InputError(f"{folder / name} is damaged, or belongs to another model")
    except OSError as error:
        raise InputError(f"{folder} is not a model folder: cannot read {error.filename}") from error
    except (json.JSONDecodeError, UnicodeDecodeError, KeyError, TypeError) as error:
        raise InputError(f"{folder / MANIFEST} is not an Elocute manifest") from error
    weights = quantise(encoder_weights(checkpoint, encoder), load_file(folder / RANGES))
    # The head and the scorer are too small to gain from more threads.
    return Model(Graph(folder / ENCODER, threads, weights), Graph(folder / HEAD, 1), Graph(folder / SCORER, 1))


def check_destination(folder: Path) -> None:
    """Before hours of work, make sure that the result can be saved and that no model is lost."""
    if (folder / MANIFEST).exists():
        raise InputError(f"{folder} already holds a model: name another folder, or delete that one")
    folder.mkdir(parents=True, exist_ok=True)
    if not os.access(folder, os.W_OK):
        raise InputError(f"cannot write to {folder}")


def save_model(folder: Path, files: Mapping[str, bytes], encoder: Checkpoint, training: Mapping[str, Any]) -> None:
    for name, content in files.items():
        write_atomically(folder / name, content)
    digests = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    manifest = {"format": FORMAT, "encoder": asdict(encoder), "sha256": digests, "training": training}
    write_atomically(folder / MANIFEST, json.dumps(manifest, indent=2).encode() + b"\n")
