"""Read a Kaldi data folder: wav.scp, text, and optionally utt2spk and segments."""

import math
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from elocute.batch.items import Item, locate
from elocute.errors import InputError
from elocute.tables import kaldi_entries


def read_kaldi(folder: Path, passage: str | None) -> Iterator[Item]:
    if passage is None and not (folder / "text").exists():
        raise InputError(f"{folder} has a wav.scp but no file named text: add one, or give the passage with --text")
    # Kaldi's paths start from the recipe's folder, which is usually two above the data's, and where one works.
    here = folder.resolve()
    roots = here, here.parent, here.parent.parent, Path.cwd()
    with closing(sqlite3.connect("")) as store:  # a temporary file, so that the files need not fit in memory
        tables = _Tables(store, folder)
        listing = "segments" if (folder / "segments").exists() else "wav.scp"
        for _, name, value in kaldi_entries(folder / listing):
            item = Item(name, None, None, None)
            try:
                item = replace(item, speaker=tables.find("utt2spk", name))
                if listing == "segments":
                    recording, segment = _segment(value)
                    item, value = replace(item, segment=segment), tables.require("wav.scp", recording)
                item = replace(item, audio=value or None)
                if not value:
                    raise InputError(f"wav.scp has nothing for {name}")
                if value.endswith("|") or value.startswith("|"):
                    raise InputError("wav.scp gives a command, and commands are never run: give the audio file's path")
                yield replace(item, path=locate(value, *roots), text=passage or tables.require("text", name))
            except InputError as error:
                yield replace(item, problem=str(error))
        if passage is None:
            for name in tables.only_in_text(listing):
                yield Item(name, None, None, None, problem=f"{listing} has nothing for {name}")


class _Tables:
    def __init__(self, store: sqlite3.Connection, folder: Path) -> None:
        self._store = store
        store.execute("CREATE TABLE entries (file, name, value)")
        for file in ("wav.scp", "text", "utt2spk", "segments"):
            if (folder / file).exists():
                rows = ((file, name, value) for _, name, value in kaldi_entries(folder / file))
                store.executemany("INSERT INTO entries VALUES (?, ?, ?)", rows)
        store.execute("CREATE INDEX by_name ON entries (file, name)")

    def find(self, file: str, name: str) -> str | None:
        query = "SELECT DISTINCT value FROM entries WHERE file = ? AND name = ? LIMIT 2"
        values = [value for (value,) in self._store.execute(query, (file, name))]
        if len(values) > 1:
            raise InputError(f"{file} has different entries for {name}")
        return (values[0] or None) if values else None

    def require(self, file: str, name: str) -> str:
        if (value := self.find(file, name)) is None:
            raise InputError(f"{file} has nothing for {name}")
        return value

    def only_in_text(self, listing: str) -> Iterator[str]:
        query = "SELECT name FROM entries WHERE file = 'text' EXCEPT SELECT name FROM entries WHERE file = ?"
        return (name for (name,) in self._store.execute(query, (listing,)))


def _segment(value: str) -> tuple[str, tuple[float, float | None]]:
    try:
        recording, first, last = value.split()
        start, end = float(first), float(last)
    except ValueError:
        start = end = math.nan
    if not (0 <= start < math.inf and (start < end < math.inf or end == -1)):
        raise InputError(f"segments must give a recording, a start and a later end, not {value!r}")
    return recording, (start, None if end == -1 else end)
