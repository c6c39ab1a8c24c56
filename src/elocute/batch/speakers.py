"""Name speakers from where their recordings lie."""

from collections.abc import Iterable
from os.path import normpath
from pathlib import Path
from typing import Literal

type Naming = Literal["folder", "file"]


def shared_folder(paths: Iterable[str]) -> tuple[str, ...]:
    """The parts of the deepest folder that holds them all."""
    shared: tuple[str, ...] | None = None
    for path in paths:
        parts = _folder(path)
        shared = parts if shared is None else shared
        while shared != parts[: len(shared)]:
            shared = shared[:-1]
    return shared or ()


def speaker_of(path: str, shared: tuple[str, ...], naming: Naming | None, one_passage: bool) -> str | None:
    """Unless `naming` says, by its folder where there are several, or else by its file if all read one passage."""
    below = "/".join(_folder(path)[len(shared) :])
    if naming == "folder":
        return below or _folder(path)[-1]
    if naming is None and below:
        return below
    return Path(path).stem if naming == "file" or one_passage else None


def _folder(path: str) -> tuple[str, ...]:
    return Path(normpath(path)).parent.parts
