"""Take over a results file from an earlier run, without losing a result."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count, islice
from pathlib import Path
from tempfile import TemporaryFile

from filelock import FileLock, Timeout

from elocute.batch.items import Item
from elocute.batch.results import MARK, Line, NewerFormat, Record, read_lines
from elocute.batch.worklist import Worklist
from elocute.errors import InputError
from elocute.files import replacing
from elocute.outputs import Kind


def is_results(path: Path) -> bool:
    """Whether it starts with a record of ours. A later line that is not is found when the run resumes."""
    try:
        return all(MARK in line.record for line in islice(read_lines(path), 1))
    except NewerFormat:
        raise
    except InputError:
        return False


RESULTS = Kind("the results file", is_results)


@contextmanager
def locked(out: Path) -> Iterator[None]:
    out.parent.mkdir(parents=True, exist_ok=True)
    lock_path = out.with_name(f".{out.name}.lock")
    try:
        held = FileLock(lock_path).acquire(timeout=0)
    except Timeout:
        raise InputError(f"another run is writing to {out}") from None
    except OSError as error:
        raise InputError(f"cannot write to {out.parent}: {error.strerror}") from None
    with held:
        try:
            yield
        finally:
            with suppress(OSError):  # Windows removes it on release
                lock_path.unlink()


def resume(
    out: Path, worklist: Worklist, is_current: Callable[[Record, Item], bool], check: Callable[[], object]
) -> Path | None:
    """Leave in `out` only the results that still hold, and mark them done. Failures go, to be tried again.

    Results whose inputs changed or went are moved to a new file, which is returned. `check` may first object.
    """
    if not out.exists():
        return None
    scored = known = 0
    moved = None
    with TemporaryFile(dir=out.parent) as superseded:
        for line in _own_lines(out):
            if "failure" in line.record:
                continue
            found = worklist.find(line.record["id"])
            scored, known = scored + 1, known + (found is not None)
            if found and not worklist.is_done(found[0]) and is_current(line.record, found[1]):
                worklist.finish(found[0], line.start, len(line.content))
            else:
                superseded.write(_ended(line.content))
        if scored and not known:
            raise InputError(f"{out} holds the results of other recordings: name another file with --out")
        if superseded.tell():
            check()
            names = (out.with_name(f"{out.name}.old{number}") for number in count(1))
            moved = next(name for name in names if not name.exists())
            superseded.seek(0)
            with replacing(moved) as file:
                shutil.copymode(out, file.name)
                shutil.copyfileobj(superseded, file)
    put_in_order(out, worklist)
    return moved


def put_in_order(out: Path, worklist: Worklist) -> None:
    """Rewrite `out` as the finished records, in the source's order."""
    with replacing(out) as new, out.open("rb") as old:
        for place, start, length in worklist.done():
            old.seek(start)
            line = _ended(old.read(length))
            worklist.finish(place, new.tell(), len(line))
            new.write(line)


def _own_lines(out: Path) -> Iterator[Line]:
    try:
        for line in read_lines(out):
            if MARK not in line.record:
                raise InputError(f"line {line.number} of {out} was not written by 'elocute batch'")
            yield line
    except InputError as error:
        raise InputError(f"{error}; the file is left as it is, so name another with --out") from None


def _ended(line: bytes) -> bytes:
    return line.rstrip() + b"\n"
