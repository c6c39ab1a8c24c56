"""The one rule for outputs: unless forced, only an empty file or our own earlier output of that kind is replaced."""

import hashlib
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from elocute.errors import InputError

# A format with room for a comment carries this near its start. `sealed` fills it in, and any later edit then shows.
BLANK_SEAL = "Elocute sha256:" + "0" * 64
_SEAL = re.compile(rb"Elocute sha256:[0-9a-f]{64}")
_HEAD_BYTES = 2**16


@dataclass(frozen=True)
class Kind:
    name: str  # in messages: "the report"
    is_ours: Callable[[Path], bool]


def check_outputs(
    inputs: Mapping[str, Path | None], outputs: Mapping[Kind, Path | None], *, force: bool = False
) -> None:
    """Call it before the work. Inputs are named as in "the recording", and not even `force` overwrites one."""
    taken = {name: path for name, path in inputs.items() if path}
    for kind, path in outputs.items():
        if path is None:
            continue
        if path.exists() and not path.is_file():
            raise InputError(f"{kind.name} needs a file name, and {path} is a folder or a device")
        for owner, other in taken.items():
            if path.samefile(other) if path.exists() and other.exists() else path.resolve() == other.resolve():
                raise InputError(f"{kind.name} would overwrite {owner} {other}")
        taken[kind.name] = path
    for kind, path in outputs.items():
        if path and not force and path.exists() and path.stat().st_size and not kind.is_ours(path):
            raise InputError(
                f"{path} exists, and is not an earlier {kind.name.removeprefix('the ')} as Elocute wrote it: "
                "name another file, or replace it with --force"
            )


def sealed(content: bytes) -> bytes:
    """`content` with its digest in place of `BLANK_SEAL`."""
    blank = BLANK_SEAL.encode()
    return content.replace(blank, blank[:-64] + hashlib.sha256(content).hexdigest().encode(), 1)


def starting(pattern: str) -> Callable[[Path], bool]:
    """A test for a file whose start matches `pattern`, and whose seal, if it has one, is unbroken."""

    def matches(path: Path) -> bool:
        with path.open("rb") as file:
            head = file.read(_HEAD_BYTES)
            if not re.match(pattern, head.decode("utf-8-sig", "replace"), re.DOTALL):
                return False
            if not _SEAL.search(head):
                return True
            content = head + file.read()
        return content == sealed(_SEAL.sub(BLANK_SEAL.encode(), content, 1))

    return matches


def _page(mark: str) -> Callable[[Path], bool]:
    return starting(f"<!doctype html>.*{mark}")


# Without a seal, there is no telling whether someone has corrected it.
TEXTGRID = Kind("the TextGrid", starting(r'File type = "ooTextFile".*\nitem \[\]: ! ' + _SEAL.pattern.decode()))
RESULT_PAGE = Kind("the page", _page("<title>Elocute</title>"))
CLASS_REPORT = Kind("the report", _page('<p class="kind">Elocute · Class report<'))
PANEL_REPORT = Kind("the report", _page('<p class="kind">Elocute · Panel report<'))
CLASS_TABLE = Kind("the spreadsheet", starting(r"learner,ability,ability_low,[^\n]*,practice_\d(,/[^,/]+/)*\r?\n"))
# A table that was made for import has the first columns too, but not those that only an export writes.
PANEL_TABLE = Kind("the table", starting(r"utterance,reference,recognizer,transcript(\r\n\Z|,[^\n]*\bcut_short\b)"))
SCALE = Kind("the scale", starting(r'\{"format": "elocute-irt-scale"'))
PLOT = Kind("the plot", starting(r"<svg [^>]*><title>Characteristic and information curves</title>"))
