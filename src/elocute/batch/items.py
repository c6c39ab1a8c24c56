"""One recording to score, whatever listed it."""

import os
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Item:
    id: str
    audio: str | None  # as the user wrote it
    path: str | None  # absolute
    text: str | None
    speaker: str | None = None
    problem: str | None = None  # why it cannot be scored
    segment: tuple[float, float | None] | None = None  # seconds within the recording; None for its end
    id_is_given: bool = True


def locate(written: str, *folders: Path) -> str:
    """The path under the first of the folders that holds it, with Windows' backslashes or without."""
    candidates = [folder / name for name in dict.fromkeys([written, written.replace("\\", "/")]) for folder in folders]
    found = (path for path in candidates if os.path.exists(path))  # noqa: PTH110 (Path.exists raises on a long name)
    return str((candidates[0] if len(candidates) == 1 else next(found, candidates[0])).absolute())


def default_id(written: str) -> str:
    return os.path.splitext(written.replace("\\", "/"))[0]  # noqa: PTH122 (Path refuses an empty name)
