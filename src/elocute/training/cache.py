"""Results of slow steps, kept by a digest of all that they depend on, so that a run resumes where it stopped."""

import hashlib
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

from elocute.cached import Arrays as Arrays
from elocute.cached import read_arrays, write_arrays
from elocute.errors import InputError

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
        return read_arrays(self._folder / step / key)

    def require(self, step: str, key: str) -> Arrays:
        """What this run has already stored."""
        if (arrays := self.read(step, key)) is None:
            raise InputError(f"{self._folder / step / key} was deleted or damaged during training: run it again")
        return arrays

    def write(self, step: str, key: str, arrays: Arrays) -> None:
        write_arrays(self._folder / step / key, arrays)

    def get(self, step: str, key: str, compute: Callable[[], Arrays]) -> Arrays:
        arrays = self.read(step, key)
        if arrays is None:
            arrays = compute()
            self.write(step, key, arrays)
        return arrays
