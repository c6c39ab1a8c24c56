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
from elocute.panel import database, pronunciation
from elocute.panel.counting import count
from elocute.panel.normalisers import USUAL, Normaliser, normaliser_named
from elocute.panel.stamps import version_in
from elocute.panel.study import Cell, Details, Sentence, Study, Version, VoiceSetting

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
        self._normaliser = _counted_by(connection)[0]

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._lock, self._connection:
            yield

    def rows(self, statement: str, *values: object) -> list[Any]:
        with self._lock:
            return self._connection.execute(statement, values).fetchall()

    def count_with(self, name: str | None) -> None:
        """Before adding transcripts. None keeps the study's normaliser; any other, or a new version, counts again."""
        normaliser = normaliser_named(name or self._normaliser)
        self._normaliser = normaliser.name
        if _is_current(self._connection, normaliser):
            return
        for row, sentence, transcript in self.rows(
            "SELECT cells.rowid, text, transcript FROM cells JOIN speeches ON speech = speeches.id "
            "JOIN sentences ON sentence = sentences.id WHERE failure IS NULL"
        ):
            counted = count(sentence, transcript, normaliser.name)
            self.rows("UPDATE cells SET normalised = ?, errors = ?, cut_short = ? WHERE rowid = ?", *counted, row)
        prefix = "" if normaliser.name == USUAL else f"{normaliser.name}: "
        self.rows("REPLACE INTO settings VALUES ('normaliser', ?)", prefix + normaliser.version)

    def add_sentences(self, texts: Iterable[str]) -> dict[str, str]:
        """The id of every sentence in the store, by its text."""
        ids: dict[str, str] = dict(self.rows("SELECT text, id FROM sentences"))
        for text in texts:
            if text not in ids:
                ids[text] = f"s{len(ids) + 1:03}"
                self.rows("INSERT INTO sentences VALUES (?, ?)", ids[text], text)
        return ids

    def add_voice(self, voice: VoiceSetting, definition: str | None, redo: bool = False) -> None:
        if self._is_other("voices", voice.id, definition):
            finished = "SELECT speech FROM audio UNION SELECT speech FROM cells WHERE failure IS NULL"
            results = self.rows(f"SELECT 1 FROM speeches WHERE voice = ? AND id IN ({finished}) LIMIT 1", voice.id)
            self._vacate("voice", voice.id, bool(results), redo)
        labels = json.dumps(dict(voice.attributes)), " ".join(voice.processed), voice.trained_on
        self.rows(
            "INSERT INTO voices VALUES (?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET "
            "attributes = excluded.attributes, processed = excluded.processed, trained_on = excluded.trained_on",
            *(voice.id, definition, *labels),
        )

    def add_recognizer(self, name: str, definition: str | None, redo: bool = False) -> None:
        if self._is_other("recognizers", name, definition):
            results = self.rows("SELECT 1 FROM cells WHERE recognizer = ? AND failure IS NULL LIMIT 1", name)
            self._vacate("recognizer", name, bool(results), redo)
        self.rows("INSERT OR IGNORE INTO recognizers VALUES (?, ?)", name, definition)

    def add_speech(self, speech: str, sentence: str, voice: str | None, version: str | None) -> None:
        self.rows(
            "INSERT INTO speeches VALUES (?, ?, ?, ?) "
            "ON CONFLICT (id) DO UPDATE SET version = coalesce(excluded.version, version)",
            *(speech, sentence, voice, version),
        )

    def add_details(self, speech: str, details: Details) -> None:
        """What the store already knows of the speech stays."""
        self.rows(
            "INSERT INTO details VALUES (?, ?, ?, ?) ON CONFLICT (speech) DO UPDATE SET "
            "duration = coalesce(duration, excluded.duration), seconds = coalesce(seconds, excluded.seconds), "
            "conditions = json_patch(excluded.conditions, conditions)",
            *(speech, details.duration, details.seconds, json.dumps(dict(details.conditions))),
        )

    def add_audio(self, speech: str, wav: bytes) -> None:
        """Cells that failed for want of this audio are open again."""
        self.rows("INSERT INTO audio VALUES (?, ?)", speech, wav)
        self.rows("DELETE FROM cells WHERE speech = ? AND failure NOT NULL", speech)

    def add_transcript(
        self, key: Key, sentence: str, transcript: str, version: str | None, seconds: float | None
    ) -> None:
        """`sentence` is its text."""
        counted = count(sentence, transcript, self._normaliser)
        self.rows("REPLACE INTO cells VALUES (?, ?, ?, ?, ?, NULL, ?, ?, ?)", *key, version, transcript, *counted)
        if seconds is not None:
            self.rows("REPLACE INTO timings VALUES (?, ?, ?, ?)", *key, seconds)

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

    def _vacate(self, kind: str, name: str, has_results: bool, redo: bool) -> None:
        """Results that were imported could not be made again, so they are never replaced."""
        if has_results:
            taken = f"the store already has results for a {kind} {name!r} that"
            if self.rows(f"SELECT 1 FROM {kind}s WHERE id = ? AND definition IS NULL", name):
                raise InputError(f"{taken} was imported: give this one another id, or use a new store")
            if not redo:
                raise InputError(f"{taken} was set up differently: give this one another id, or add --changed redo")
        self.rows(f"DELETE FROM {kind}s WHERE id = ?", name)

    def _is_other(self, table: str, name: str, definition: str | None) -> bool:
        return bool(self.rows(f"SELECT 1 FROM {table} WHERE id = ? AND definition IS NOT ?", name, definition))


@contextmanager
def open_store(path: StorePath) -> Iterator[Store]:
    """Open a study for writing, or make it."""
    with database.writing(Path(path)) as connection:
        yield Store(connection)


def read_study(path: StorePath, normaliser: str | None = None) -> Study:
    """Everything but the audio. Sentences, voices and recognizers that have no cell yet are left out.

    Errors are counted by the study's own normaliser, unless another is named.
    """
    with database.reading(Path(path)) as connection:
        return study_in(connection, normaliser)


def study_in(connection: sqlite3.Connection, normaliser: str | None = None, *, whole: bool = False) -> Study:
    """Unless `whole`, a sentence of which the normaliser leaves no word, such as "Um.", is left out."""
    select, rules = connection.execute, normaliser_named(normaliser or _counted_by(connection)[0])
    sentences = {
        name: Sentence(name, text, normalised)
        for name, text in select(
            "SELECT id, text FROM sentences "
            "WHERE id IN (SELECT sentence FROM speeches JOIN cells ON speech = speeches.id) ORDER BY rowid"
        )
        if (normalised := rules.sentence(text)) or whole
    }
    words = {name: len(sentence.normalised.split()) for name, sentence in sentences.items()}
    current = _is_current(connection, rules)
    timings = {row[:3]: row[3] for row in _added(connection, "timings")}
    cells = []
    for speech, sentence, voice, noise, recognizer, transcript, heard, errors, cut, failure in select(_CELLS):
        if sentence not in sentences:
            continue
        if not current and failure is None:
            heard, errors, cut = count(sentences[sentence].text, transcript, rules.name)
        place = speech, sentence, voice, None if noise == CLEAN else noise, recognizer
        seconds = timings.get((speech, noise, recognizer))
        cells.append(Cell(*place, words[sentence], transcript, heard, errors, bool(cut), failure, seconds))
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
    engines = dict.fromkeys(Version(role, name, version_in(stamp)) for role, name, stamp in select(_VERSIONS))
    versions = [*engines, Version("normaliser", rules.name, rules.version)]
    spoken = {speech for (speech,) in select("SELECT id FROM speeches WHERE version NOT NULL")}
    details = details_in(_added(connection, "details"))
    return Study(sentences, voices, recognizers, cells, pronunciations, versions, details, spoken, rules.name)


def details_in(rows: Iterable[Any]) -> dict[str, Details]:
    return {speech: Details(duration, seconds, json.loads(others)) for speech, duration, seconds, others in rows}


def _added(connection: sqlite3.Connection, table: str) -> Iterable[Any]:
    """The rows of a table that a study may lack."""
    present = connection.execute("SELECT 1 FROM sqlite_master WHERE name = ?", (table,)).fetchone()
    return connection.execute(f"SELECT * FROM {table}") if present else ()


def _counted_by(connection: sqlite3.Connection) -> tuple[str, str]:
    """The name and the version of the normaliser behind the stored counts."""
    (stored,) = connection.execute("SELECT value FROM settings WHERE name = 'normaliser'").fetchone() or ("",)
    name, _, version = stored.rpartition(": ")
    return name or USUAL, version


def _is_current(connection: sqlite3.Connection, normaliser: Normaliser) -> bool:
    return _counted_by(connection) == (normaliser.name, normaliser.version)
