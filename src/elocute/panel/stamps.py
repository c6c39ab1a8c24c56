"""A stamp says what made a result: the engine's version, and a digest of the files that it can be seen to use."""

import hashlib
import os
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path

from elocute.panel.engines.hub import digest

_MARK = "; files "
_LONGEST_LOG = 2**28
_NEVER_READ = (".log", ".lock", ".pyc", ".db", ".db-wal", ".db-shm")  # what a run or an engine writes as it goes


def stamp(version: str, paths: Iterable[Path]) -> str:
    """Only the contents count, so a fresh checkout or a moved folder is no change."""
    digests = [_digest(file) for path in paths for file in _files(path)]
    return version + (_MARK + hashlib.sha256(" ".join(digests).encode()).hexdigest()[:12] if digests else "")


def snapshot(paths: Iterable[Path]) -> dict[Path, tuple[int, str]]:
    return {file: (file.stat().st_size, _digest(file)) for path in paths for file in _files(path)}


def only_grew(before: Mapping[Path, tuple[int, str]]) -> bool:
    """Whether each file still starts as it did, as a log or a cache does, and new weights do not."""
    for file, (size, was) in before.items():
        if not file.is_file():
            return False
        if _digest(file) != was:
            with file.open("rb") as opened:
                if size > _LONGEST_LOG or not hashlib.sha256(opened.read(size)).hexdigest().startswith(was):
                    return False
    return True


def version_in(stamp: str) -> str:
    return stamp.partition(_MARK)[0]


def is_stale(stored: str, current: str) -> bool:
    """A result that was stored with no digest can be judged only by its version."""
    return stored not in (current, version_in(current))


def _files(path: Path) -> Iterator[Path]:
    for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
        hidden = any(part.startswith(".") for part in file.relative_to(path).parts)
        if file.is_file() and os.access(file, os.R_OK) and not hidden and file.suffix not in _NEVER_READ:
            yield file


def _digest(file: Path) -> str:
    status = file.stat()
    return _digest_at(file, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


@lru_cache(maxsize=4096)
def _digest_at(file: Path, *_: int) -> str:
    """Weights are read once, though every speech asks."""
    return digest(file)
