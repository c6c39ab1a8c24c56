"""Run another program, with no shell."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import gettempdir

from elocute.errors import InputError
from elocute.panel.engines.base import EngineError

TIMEOUT = 120.0


def require_program(name: str, remedy: str) -> Path:
    """Its whole path. On Windows, that has the suffix which the name may lack."""
    if (found := shutil.which(name)) is None:
        raise InputError(f"the program {name!r} was not found: {remedy}")
    return Path(found).absolute()


def existing(words: Iterable[str], folder: Path) -> list[Path]:
    """The files and folders that any of these words names. Those around `folder`, or for temporary files, are out."""
    paths = (folder / word for word in words if word and os.path.exists(folder / word))  # noqa: PTH110 (it never raises)
    busy = {folder.resolve(), *folder.resolve().parents, Path(gettempdir()).resolve()}
    return [path for path in paths if path.resolve() not in busy]


def run_program(
    arguments: Sequence[str],
    given: bytes = b"",
    *,
    timeout: float = TIMEOUT,
    folder: Path | None = None,
    check: bool = True,
) -> bytes:
    """Its standard output."""
    name = Path(arguments[0]).name
    try:
        done = subprocess.run(arguments, input=given, capture_output=True, timeout=timeout, cwd=folder)
    except subprocess.TimeoutExpired:
        raise EngineError(f"{name} took more than its timeout of {timeout:g} s") from None
    if check and done.returncode:
        last = _without_keys(done.stderr.decode(errors="replace"), arguments).strip().rpartition("\n")[2][:300]
        raise EngineError(f"{name} exited with status {done.returncode}" + (f": {last}" if last else ""))
    return done.stdout


def _without_keys(complaint: str, arguments: Sequence[str]) -> str:
    """A program may repeat a key that it was given, in the environment or as an argument."""
    keys = [value for name, value in os.environ.items() if re.search("(?i)key|token|secret|password", name)]
    keys += re.findall(r"(?i)(?:key|token|secret|password|bearer)[\s=:]+([^\s&'\"]+)", " ".join(arguments))
    for key in sorted(keys, key=len, reverse=True):
        complaint = complaint.replace(key, "[hidden]") if len(key) >= 8 else complaint
    return complaint
