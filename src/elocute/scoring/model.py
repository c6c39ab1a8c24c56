"""A model folder: ONNX graphs, the ranges of the encoder's channels, and a manifest with the thresholds."""

import hashlib
import json
import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from safetensors.numpy import load_file

from elocute.acoustics.encoder import Geometry
from elocute.acoustics.framing import HOP
from elocute.acoustics.graph import Graph
from elocute.acoustics.hearing import Ears
from elocute.acoustics.quantise import quantise
from elocute.acoustics.weights import Checkpoint, encoder_weights
from elocute.errors import InputError
from elocute.files import write_atomically
from elocute.scoring.calibration import Calibration

FORMAT = 2
SHIPPED = Path(__file__).parent.parent / "model"
MANIFEST, ENCODER, HEAD, SCORER = "model.json", "encoder.onnx", "head.onnx", "scorer.onnx"
RANGES, SLIP_HEAD, JUDGE = "ranges.safetensors", "slip_head.onnx", "judge.onnx"

type Folder = str | os.PathLike[str]


@dataclass(frozen=True)
class Model:
    ears: Ears
    scorer: Graph
    judge: Graph | None
    calibration: Calibration


def load_model(folder: Path, encoder: Folder | None, threads: int) -> Model:
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if manifest["format"] not in (1, FORMAT):
            raise InputError(
                f"{folder} has model format {manifest['format']}, and this release reads 1 and {FORMAT}: upgrade"
            )
        checkpoint, geometry, calibration = Checkpoint(**manifest["encoder"]), Geometry(), Calibration()
        if manifest["format"] > 1:
            geometry, calibration = Geometry(**manifest["geometry"]), Calibration.from_dict(manifest["calibration"])
        if geometry.hop != HOP:
            raise InputError(f"{folder} has frames of {geometry.hop} samples, and this release needs {HOP}: upgrade")
        judges = JUDGE in manifest["sha256"]
        for name in (ENCODER, RANGES, HEAD, SCORER, *(SLIP_HEAD, JUDGE) * judges):
            # Graphs from two runs fit together and give nonsense, as after an interrupted copy.
            if hashlib.sha256((folder / name).read_bytes()).hexdigest() != manifest["sha256"][name]:
                raise InputError(f"{folder / name} is damaged, or belongs to another model")
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"{folder} is not a model folder: cannot read {error.filename}") from error
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{folder / MANIFEST} is not an Elocute manifest") from error
    weights = quantise(encoder_weights(checkpoint, encoder), load_file(folder / RANGES), geometry.layers)
    # All but the encoder are too small to gain from more threads.
    slip_head, judge = (Graph(folder / name, 1) if judges else None for name in (SLIP_HEAD, JUDGE))
    ears = Ears(geometry, Graph(folder / ENCODER, threads, weights), Graph(folder / HEAD, 1), slip_head)
    return Model(ears, Graph(folder / SCORER, 1), judge, calibration)


def check_destination(folder: Path) -> None:
    """Before hours of work, make sure that the result can be saved and that no model is lost."""
    if (folder / MANIFEST).exists():
        raise InputError(f"{folder} already holds a model: name another folder, or delete that one")
    folder.mkdir(parents=True, exist_ok=True)
    if not os.access(folder, os.W_OK):
        raise InputError(f"cannot write to {folder}")


def save_model(
    folder: Path, files: Mapping[str, bytes], encoder: Checkpoint, calibration: Calibration, training: Mapping[str, Any]
) -> None:
    for name, content in files.items():
        write_atomically(folder / name, content)
    digests = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    manifest = {"format": FORMAT, "encoder": asdict(encoder), "geometry": asdict(Geometry()), "sha256": digests}
    manifest |= {"calibration": asdict(calibration), "training": training}
    write_atomically(folder / MANIFEST, json.dumps(manifest, indent=2).encode() + b"\n")
