"""What there is to score and what is done, in a temporary database, so that memory does not grow with the batch."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from elocute.batch.folders import name_passed_over, read_folder
from elocute.batch.items import Item
from elocute.batch.kaldi import read_kaldi
from elocute.batch.manifests import read_manifest
from elocute.batch.speakers import Naming, shared_folder, speaker_of
from elocute.errors import InputError

_SCHEMA = """
CREATE TABLE items (place INTEGER PRIMARY KEY, id UNIQUE, item);
CREATE TABLE repeats (id PRIMARY KEY, count);
CREATE TABLE done (place INTEGER PRIMARY KEY, start, length);
"""


class Worklist:
    """Items have a place, from 1, in the source's order. Ids are stored as JSON: a file's name may be any bytes."""

    def __init__(self, source: Path, passage: str | None, naming: Naming | None) -> None:
        self._store = sqlite3.connect("")
        self._store.executescript(_SCHEMA)
        self._naming, self._one_passage = naming, passage is not None
        self.passed_over: list[Path] = []
        kaldi = source.parent if source.name == "wav.scp" else source
        if is_kaldi := (kaldi / "wav.scp").is_file():
            items = read_kaldi(kaldi, passage)
        else:
            items = (
                read_folder(source, passage, self.passed_over) if source.is_dir() else read_manifest(source, passage)
            )
        self._names_speakers = bool(naming or passage) or (source.is_dir() and not is_kaldi)
        self.size = 0
        try:
            self._shared = shared_folder(item.path for item in map(self._add, items) if item.path)
            if not self.size:
                others = f", only {name_passed_over(source, self.passed_over)}" if self.passed_over else ""
                raise InputError(f"there are no recordings in {source}{others}")
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._store.close()

    def find(self, id: object) -> tuple[int, Item] | None:
        query = "SELECT place, item FROM items WHERE id = ?"
        return next(self._items(self._store.execute(query, (json.dumps(id),))), None)

    def pending(self) -> Iterator[tuple[int, Item]]:
        query = "SELECT place, item FROM items WHERE NOT EXISTS (SELECT 1 FROM done WHERE done.place = items.place)"
        return self._items(self._store.execute(query + " ORDER BY place"))

    def finish(self, place: int, start: int, length: int) -> None:
        """Note where an item's record lies in the results file."""
        self._store.execute("INSERT OR REPLACE INTO done VALUES (?, ?, ?)", (place, start, length))

    def is_done(self, place: int) -> bool:
        return self._store.execute("SELECT 1 FROM done WHERE place = ?", (place,)).fetchone() is not None

    def done(self) -> Iterator[tuple[int, int, int]]:
        """Each finished item's place, and the start and length of its record, in order of place."""
        place = 0
        query = "SELECT * FROM done WHERE place > ? ORDER BY place LIMIT 1000"
        while rows := self._store.execute(query, (place,)).fetchall():  # in pages, so that `finish` may be called
            yield from rows
            place = rows[-1][0]

    def _add(self, item: Item) -> Item:
        name = item.id
        while not self._insert(item):
            query = "INSERT INTO repeats VALUES (?, 2) ON CONFLICT DO UPDATE SET count = count + 1 RETURNING count"
            [(count,)] = self._store.execute(query, (json.dumps(name),))
            item = replace(item, id=f"{name}#{count}")
            if item.id_is_given:
                item = replace(item, problem=f"an earlier row has the id {name!r}")
        self.size += 1
        return item

    def _insert(self, item: Item) -> bool:
        row = self.size + 1, json.dumps(item.id), json.dumps(vars(item))
        return self._store.execute("INSERT OR IGNORE INTO items VALUES (?, ?, ?)", row).rowcount == 1

    def _items(self, rows: Iterable[tuple[int, str]]) -> Iterator[tuple[int, Item]]:
        for place, stored in rows:
            item = Item(**json.loads(stored))
            if item.speaker is None and item.path and self._names_speakers:
                item = replace(item, speaker=speaker_of(item.path, self._shared, self._naming, self._one_passage))
            yield place, item
