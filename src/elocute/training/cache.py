"""Results of slow steps, kept by a digest of all that they depend on, so that a run resumes where it stopped."""

import hashlib
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from elocute.files import write_atomically

type Arrays = dict[str, NDArray[Any]]

# Raise this when a change to the code changes what a step computes.
_VERSION = 2


def digest(*parts: object) -> str:
    """Parts are compared by `repr`, and audio files by content."""
    flat = [_content(part, part.stat().st_mtime_ns) if isinstance(part, Path) else part for part in parts]
    return hashlib.sha256(repr((_VERSION, flat)).encode()).hexdigest()[:32]


@lru_cache(maxsize=100_000)
def _content(path: Path, _modified: int) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


class Cache:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def read(self, step: str, key: str) -> Arrays | None:
        try:
            return load_file(self._folder / step / key)
        except FileNotFoundError, SafetensorError:
            return None

    def write(self, step: str, key: str, arrays: Arrays) -> None:
        write_atomically(self._folder / step / key, save({name: value.copy() for name, value in arrays.items()}))

    def get(self, step: str, key: str, compute: Callable[[], Arrays]) -> Arrays:
        arrays = self.read(step, key)
        if arrays is None:
            arrays = compute()
            self.write(step, key, arrays)
        return arrays
