"""The results file: one JSON record a line."""

import hashlib
import json
from codecs import BOM_UTF8
from collections.abc import Iterator
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from elocute.errors import InputError

FORMAT = 1
MARK = "elocute_format"
# The mark comes first, so that even half of the first line shows whose file this is.
_START = f'{{"{MARK}": '.encode()
_MAX_LINE_BYTES = 128 * 2**20  # the longest text that can be scored gives about a fifth of this

type Record = dict[str, Any]


class NewerFormat(InputError):
    """The results are a later release's."""


@dataclass(frozen=True)
class Line:
    number: int
    start: int  # bytes into the file
    content: bytes
    record: Record


def encode(record: Record) -> bytes:
    return json.dumps({MARK: FORMAT} | record).encode() + b"\n"


def read_results(path: str | PathLike[str]) -> Iterator[Record]:
    """Each record of a file from `elocute batch`, or of several joined together.

    A half-written last line is passed over, and so is a line that repeats another.
    """
    path = Path(path)
    seen: set[bytes] = set()
    for line in read_lines(path):
        if not _is_complete(line.record):
            raise _foreign(path, line.number)
        if (digest := hashlib.sha256(line.content.strip()).digest()) not in seen:
            seen.add(digest)
            yield line.record | {name: line.record.get(name) for name in ("audio", "speaker")}


def read_lines(path: Path) -> Iterator[Line]:
    start, any_record = 0, False
    try:
        with path.open("rb") as file:
            for number, raw in enumerate(iter(lambda: file.readline(_MAX_LINE_BYTES), b""), 1):
                content = raw.removeprefix(BOM_UTF8)
                start += len(raw)
                if not content.strip():
                    continue
                try:
                    record = json.loads(content)
                except ValueError, RecursionError:
                    # A kill leaves the start of a record, and a power cut may leave zeros.
                    ours = (
                        content.startswith((b"{", b"\0")) if any_record else _START.startswith(content[: len(_START)])
                    )
                    if ours and not content.endswith(b"\n") and not file.read(1):
                        return
                    raise _foreign(path, number) from None
                if not isinstance(record, dict) or not isinstance(record.get("id"), str | int):
                    raise _foreign(path, number)
                if record.get(MARK, FORMAT) != FORMAT:
                    raise NewerFormat(f"{path} has format {record[MARK]!r}, and this release reads {FORMAT}: upgrade")
                any_record = True
                yield Line(number, start - len(content), content, record)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def _is_complete(record: Record) -> bool:
    try:
        return "failure" in record or (
            isinstance(record["text"], str)
            and isinstance(record["status"], str)
            and isinstance(record["scores"], dict)
            and all(
                isinstance(phone["phone"], str) and 0 <= phone["score"] <= 100
                for word in record["words"]
                for phone in word["phones"]
            )
        )
    except KeyError, TypeError:
        return False


def _foreign(path: Path, number: int) -> InputError:
    return InputError(f"line {number} of {path} is not a result from 'elocute batch'")
