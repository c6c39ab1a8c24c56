"""Cached files that are known to be as they were written. A damaged one would load, and change every result."""

import zlib
from collections.abc import Callable, Mapping
from pathlib import Path
from shutil import rmtree
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from elocute.files import write_atomically

type Arrays = dict[str, NDArray[Any]]

_BLOCK = 4096  # bytes
_CHECKSUM = "checksum"


def checksum(arrays: Mapping[str, NDArray[Any]]) -> str:
    """A CRC of the sums of blocks. It finds accidents, not forgeries, at the speed of reading memory."""
    value = 0
    for name, array in sorted(arrays.items()):
        content = np.ascontiguousarray(array).reshape(-1).view(np.uint8)
        whole = len(content) // _BLOCK * _BLOCK
        sums = content[:whole].view("<u8").reshape(-1, _BLOCK // 8).sum(axis=1)
        label = f"{name} {array.dtype} {array.shape}".encode()
        value = zlib.crc32(label + sums.astype("<u8").tobytes() + content[whole:].tobytes(), value)
    return f"{value:08x}"


def write_arrays(path: Path, arrays: Arrays) -> None:
    arrays = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    write_atomically(path, save(arrays, {_CHECKSUM: checksum(arrays)}))


def read_arrays(path: Path, expected: str | None = None) -> Arrays | None:
    """None if the file is missing or damaged. `expected` is the checksum of a file that was written without one."""
    try:
        with safe_open(path, "np") as file:
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 (not a dict)
            expected = (file.metadata() or {}).get(_CHECKSUM, expected)
    except FileNotFoundError, SafetensorError:
        return None
    return arrays if checksum(arrays) == expected else None


def built_folder(folder: Path, build: Callable[[Path], object]) -> Path:
    """`folder`, which `build` makes, with files only, if it is missing or damaged. Processes take turns."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        record = folder / _CHECKSUM
        if not (record.is_file() and record.read_bytes() == _folder_checksum(folder)):
            with TemporaryDirectory(dir=folder.parent) as partial:
                build(new := Path(partial, "new"))
                (new / _CHECKSUM).write_bytes(_folder_checksum(new))
                rmtree(folder, ignore_errors=True)
                new.rename(folder)
    return folder


def _folder_checksum(folder: Path) -> bytes:
    files = (path for path in folder.iterdir() if path.name != _CHECKSUM and path.is_file() and path.stat().st_size)
    return checksum({path.name: np.memmap(path, np.uint8, "r") for path in files}).encode()
