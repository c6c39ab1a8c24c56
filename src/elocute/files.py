"""Write files so that a reader, or a run that resumes, never sees half of one."""

import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from elocute.errors import InputError


def check_outputs(inputs: Mapping[str, Path | None], outputs: Mapping[str, Path | None]) -> None:
    """Each output must be a file of its own. The keys name the files in messages, as in "the recording"."""
    taken = {name: path for name, path in inputs.items() if path}
    for name, path in outputs.items():
        if path is None:
            continue
        if path.exists() and not path.is_file():
            raise InputError(f"{name} needs a file name, and {path} is a folder or a device")
        for owner, other in taken.items():
            if path.samefile(other) if path.exists() and other.exists() else path.resolve() == other.resolve():
                raise InputError(f"{name} would overwrite {owner} {other}")
        taken[name] = path


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` if the block ends well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex}.part")
    try:
        with partial.open("wb") as file:
            yield file
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_atomically(path: Path, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)
