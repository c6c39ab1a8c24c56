"""The pretrained encoder's weights: fetched and checked once, then read from a local cache."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_path
from safetensors import safe_open

from elocute.audio import Floats
from elocute.cached import read_arrays, write_arrays
from elocute.errors import InputError
from elocute.hub import hub_file

_FILE = "model.safetensors"
_PREFIX = "model.encoder."


@dataclass(frozen=True)
class Checkpoint:
    repository: str
    revision: str
    sha256: str


WHISPER_BASE = Checkpoint(
    "openai/whisper-base",
    "e37978b90ca9030d5170a5c07aadb050351a65bb",
    "07cadb9f25677c8d50df603e66a98fbd842cce45047139baeb16e6219a1e807b",
)
# Of the encoder's tensors, for a cached file that holds no checksum of its own.
_CHECKSUMS = {WHISPER_BASE: "b994d5f9"}


def cache_folder() -> Path:
    return Path(os.environ.get("ELOCUTE_CACHE") or user_cache_path("elocute"))


def encoder_weights(checkpoint: Checkpoint, folder: str | os.PathLike[str] | None = None) -> dict[str, Floats]:
    """The encoder's tensors, from the folder that the user names, or else the cache, or else the hub."""
    folder = folder or os.environ.get("ELOCUTE_ENCODER")
    if folder:
        return _extract(Path(folder) / _FILE, checkpoint, "name a folder that holds the hub's file")
    cached = cache_folder() / f"encoder-{checkpoint.sha256[:16]}.safetensors"
    if (weights := read_arrays(cached, _CHECKSUMS.get(checkpoint))) is None:
        weights = _extract(_download(checkpoint), checkpoint, "delete it and run again")
        write_arrays(cached, weights)
    return weights


def _download(checkpoint: Checkpoint) -> Path:
    try:
        return hub_file(checkpoint.repository, _FILE, checkpoint.revision)
    except Exception as error:  # the client's errors differ with its HTTP library and have no common base
        raise InputError(
            f"cannot download {checkpoint.repository} from Hugging Face ({type(error).__name__}): "
            f"check the connection, or name a folder that holds its {_FILE} with --encoder or ELOCUTE_ENCODER"
        ) from error


def _extract(path: Path, checkpoint: Checkpoint, remedy: str) -> dict[str, Floats]:
    if not path.is_file():
        raise InputError(f"{path} does not exist: {remedy}")
    with path.open("rb") as file:
        if hashlib.file_digest(file, "sha256").hexdigest() != checkpoint.sha256:
            raise InputError(f"{path} does not have the checksum of {checkpoint.repository}: {remedy}")
    with safe_open(path, "np") as tensors:
        names = [name for name in tensors.keys() if name.startswith(_PREFIX)]  # noqa: SIM118 (not a dict)
        return {name.removeprefix(_PREFIX): tensors.get_tensor(name) for name in names}
