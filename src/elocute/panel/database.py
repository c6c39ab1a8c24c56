"""Open a study's SQLite file."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from importlib.resources import files
from pathlib import Path

from filelock import FileLock, Timeout

from elocute.errors import InputError

FORMAT = 1
APPLICATION = int.from_bytes(b"Eloc")


@contextmanager
def reading(path: Path) -> Iterator[sqlite3.Connection]:
    """One consistent view, even while a run is writing."""
    if not path.is_file():
        raise InputError(f"{path} does not exist: make it with 'elocute panel run' or 'elocute panel import'")
    # Not read-only, so that SQLite can tidy up after a killed run. It still opens a write-protected file.
    with _connected(path, "rw") as database:
        database.executescript("PRAGMA query_only = ON; BEGIN")
        _check_format(database, path)
        yield database


@contextmanager
def writing(path: Path) -> Iterator[sqlite3.Connection]:
    """The only writer's connection. The study is made if there is none."""
    if path.is_dir():
        raise InputError(f"{path} is a folder: name a file for the study, such as study.db")
    real = path.resolve()
    real.parent.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(real.with_name(f".{real.name}.lock"), blocking=False))
        except Timeout:
            raise InputError(f"another run or import is writing to {path}: wait for it, or stop it") from None
        database = stack.enter_context(_connected(path, "rwc"))
        if not database.execute("SELECT 1 FROM sqlite_master").fetchone():
            marks = f"PRAGMA application_id = {APPLICATION}; PRAGMA user_version = {FORMAT};"
            database.executescript(f"BEGIN; {_script('schema.sql')} {marks} COMMIT")
        _check_format(database, path)
        database.executescript(_script("additions.sql"))
        # With a write-ahead log, a commit survives a kill without waiting for the disk, and readers hold up nothing.
        database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON")
        try:
            yield database
        finally:
            database.rollback()
            with suppress(sqlite3.OperationalError):  # a reader has it open
                database.execute("PRAGMA journal_mode = DELETE")  # one file again, readable from any folder


@contextmanager
def _connected(path: Path, mode: str) -> Iterator[sqlite3.Connection]:
    try:
        uri = f"{path.resolve().as_uri()}?mode={mode}"
        with closing(sqlite3.connect(uri, uri=True, timeout=30, check_same_thread=False)) as database:
            yield database
    except sqlite3.DatabaseError as error:
        raise InputError(f"cannot use {path} as a study: {error}") from error


def _script(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")


def _check_format(database: sqlite3.Connection, path: Path) -> None:
    application, found = database.execute("SELECT * FROM pragma_application_id, pragma_user_version").fetchone()
    if application != APPLICATION:
        raise InputError(f"{path} is not an Elocute study")
    if found != FORMAT:
        raise InputError(f"{path} has study format {found}, and this release reads {FORMAT}: upgrade")
