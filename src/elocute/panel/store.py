"""A study's store: write to it in transactions, or read all of it as a `Study`."""

import json
import math
import os
import sqlite3
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from elocute.errors import InputError
from elocute.panel import database, normalise, pronunciation
from elocute.panel.counting import count
from elocute.panel.study import Cell, Sentence, Study, Version, VoiceSetting

CLEAN = math.inf  # the signal-to-noise ratio of a clip with no noise added

type StorePath = str | os.PathLike[str]

_CELLS = """
    SELECT speech, sentence, voice, noise, recognizer, transcript, normalised, errors, cut_short, failure
    FROM cells JOIN speeches ON speech = speeches.id JOIN sentences ON sentence = sentences.id
    LEFT JOIN voices ON voice = voices.id JOIN recognizers ON recognizer = recognizers.id
    ORDER BY sentences.rowid, voices.rowid, speech, noise DESC, recognizers.rowid
"""
_VERSIONS = """
    SELECT 'synthesizer', coalesce(json_extract(attributes, '$.speaker'), voice), version
    FROM speeches JOIN voices ON voice = voices.id WHERE version NOT NULL
    UNION SELECT 'recognizer', recognizer, version FROM cells WHERE version NOT NULL
    UNION SELECT 'scorer', 'elocute', version FROM pronunciations WHERE version NOT NULL
"""


class Key(NamedTuple):
    """Names a cell."""

    speech: str
    noise: float
    recognizer: str


class Store:
    """From `open_store`. Threads may share it; each change belongs inside `transaction`."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._lock = threading.RLock()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._lock, self._connection:
            yield

    def rows(self, statement: str, *values: object) -> list[Any]:
        with self._lock:
            return self._connection.execute(statement, values).fetchall()

    def add_sentences(self, texts: Iterable[str]) -> dict[str, str]:
        """The id of every sentence in the store, by its text."""
        ids: dict[str, str] = dict(self.rows("SELECT text, id FROM sentences"))
        for text in texts:
            if text not in ids:
                ids[text] = f"s{len(ids) + 1:03}"
                self.rows("INSERT INTO sentences VALUES (?, ?)", ids[text], text)
        return ids

    def add_voice(self, voice: VoiceSetting, definition: str | None) -> None:
        if self._is_other("voices", voice.id, definition):
            finished = "SELECT speech FROM audio UNION SELECT speech FROM cells WHERE failure IS NULL"
            if self.rows(f"SELECT 1 FROM speeches WHERE voice = ? AND id IN ({finished}) LIMIT 1", voice.id):
                raise _taken("voice", voice.id)
            self.rows("DELETE FROM voices WHERE id = ?", voice.id)
        labels = json.dumps(dict(voice.attributes)), " ".join(voice.processed), voice.trained_on
        self.rows(
            "INSERT INTO voices VALUES (?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET "
            "attributes = excluded.attributes, processed = excluded.processed, trained_on = excluded.trained_on",
            *(voice.id, definition, *labels),
        )

    def add_recognizer(self, name: str, definition: str | None) -> None:
        if self._is_other("recognizers", name, definition):
            if self.rows("SELECT 1 FROM cells WHERE recognizer = ? AND failure IS NULL LIMIT 1", name):
                raise _taken("recognizer", name)
            self.rows("DELETE FROM recognizers WHERE id = ?", name)
        self.rows("INSERT OR IGNORE INTO recognizers VALUES (?, ?)", name, definition)

    def add_speech(self, speech: str, sentence: str, voice: str | None, version: str | None) -> None:
        self.rows(
            "INSERT INTO speeches VALUES (?, ?, ?, ?) "
            "ON CONFLICT (id) DO UPDATE SET version = coalesce(excluded.version, version)",
            *(speech, sentence, voice, version),
        )

    def add_audio(self, speech: str, wav: bytes) -> None:
        """Cells that failed for want of this audio are open again."""
        self.rows("INSERT INTO audio VALUES (?, ?)", speech, wav)
        self.rows("DELETE FROM cells WHERE speech = ? AND failure NOT NULL", speech)

    def add_transcript(self, key: Key, sentence: str, transcript: str, version: str | None) -> None:
        """`sentence` is its text."""
        counted = count(sentence, transcript)
        self.rows("REPLACE INTO cells VALUES (?, ?, ?, ?, ?, NULL, ?, ?, ?)", *key, version, transcript, *counted)

    def add_failure(self, key: Key, reason: str) -> None:
        self.rows(
            "INSERT INTO cells VALUES (?, ?, ?, NULL, NULL, ?, NULL, NULL, 0) ON CONFLICT (speech, noise, recognizer) "
            "DO UPDATE SET failure = excluded.failure WHERE transcript IS NULL",
            *(*key, reason),
        )

    def add_pronunciation(self, speech: str, result: str, version: str | None) -> None:
        self.rows("REPLACE INTO pronunciations VALUES (?, ?, ?)", speech, version, result)

    def audio(self, speech: str) -> bytes:
        wav: bytes = self.rows("SELECT wav FROM audio WHERE speech = ?", speech)[0][0]
        return wav

    def _is_other(self, table: str, name: str, definition: str | None) -> bool:
        return bool(self.rows(f"SELECT 1 FROM {table} WHERE id = ? AND definition IS NOT ?", name, definition))


@contextmanager
def open_store(path: StorePath) -> Iterator[Store]:
    """Open a study for writing, or make it. If another normaliser counted its errors, they are counted again."""
    with database.writing(Path(path)) as connection:
        store = Store(connection)
        if not _is_current(connection):
            with store.transaction():
                for *key, sentence, transcript, version in store.rows(
                    "SELECT speech, noise, recognizer, text, transcript, cells.version FROM cells "
                    "JOIN speeches ON speech = speeches.id JOIN sentences ON sentence = sentences.id "
                    "WHERE failure IS NULL"
                ):
                    store.add_transcript(Key(*key), sentence, transcript, version)
                store.rows("REPLACE INTO settings VALUES ('normaliser', ?)", normalise.VERSION)
        yield store


def read_study(path: StorePath) -> Study:
    """Everything but the audio. Sentences, voices and recognizers that have no cell yet are left out."""
    with database.reading(Path(path)) as connection:
        return study_in(connection)


def study_in(connection: sqlite3.Connection) -> Study:
    select = connection.execute
    sentences = {
        name: Sentence(name, text, normalise.normalise(text))
        for name, text in select(
            "SELECT id, text FROM sentences "
            "WHERE id IN (SELECT sentence FROM speeches JOIN cells ON speech = speeches.id) ORDER BY rowid"
        )
    }
    words = {name: len(sentence.normalised.split()) for name, sentence in sentences.items()}
    current = _is_current(connection)
    cells = []
    for speech, sentence, voice, noise, recognizer, transcript, heard, errors, cut, failure in select(_CELLS):
        if not current and failure is None:
            heard, errors, cut = count(sentences[sentence].text, transcript)
        place = speech, sentence, voice, None if noise == CLEAN else noise, recognizer
        cells.append(Cell(*place, words[sentence], transcript, heard, errors, bool(cut), failure))
    used_voices, used_recognizers = {cell.voice for cell in cells}, {cell.recognizer for cell in cells}
    voices = {
        name: VoiceSetting(name, json.loads(attributes), tuple(processed.split()), bool(trained_on))
        for name, _, attributes, processed, trained_on in select("SELECT * FROM voices ORDER BY rowid")
        if name in used_voices
    }
    recognizers = [name for (name,) in select("SELECT id FROM recognizers ORDER BY rowid") if name in used_recognizers]
    speeches = {cell.speech for cell in cells}
    scored = select("SELECT speech, result FROM pronunciations")
    pronunciations = {speech: pronunciation.decode(result) for speech, result in scored if speech in speeches}
    versions = [*(Version(*row) for row in select(_VERSIONS)), Version("normaliser", "elocute", normalise.VERSION)]
    return Study(sentences, voices, recognizers, cells, pronunciations, versions)


def _is_current(connection: sqlite3.Connection) -> bool:
    stored = connection.execute("SELECT value FROM settings WHERE name = 'normaliser'").fetchone()
    return bool(stored == (normalise.VERSION,))


def _taken(kind: str, name: str) -> InputError:
    return InputError(
        f"the store already has results for a {kind} {name!r} that was set up differently or came from elsewhere: "
        "give this one another id, or use a new store"
    )
