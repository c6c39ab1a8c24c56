"""Write a study out: its cells as a table that `import_table` reads back, and its audio as files."""

import re
from collections.abc import Iterator
from pathlib import Path

from elocute.files import write_atomically
from elocute.outputs import PANEL_TABLE, Kind, check_outputs
from elocute.panel import database
from elocute.panel.store import CLEAN, StorePath, study_in
from elocute.panel.transcript_table import DERIVED, OPTIONAL, REQUIRED, TIMES, VERSIONS
from elocute.tables import write_table


def export_table(store: StorePath, table: StorePath, *, force: bool = False) -> int:
    """A row for each cell; returns how many. What belongs to a speech as a whole is on its first row."""
    check_outputs({"the study": Path(store)}, {PANEL_TABLE: Path(table)}, force=force)
    with database.reading(Path(store)) as connection:
        study = study_in(connection, whole=True)
        versions = {
            row[:3]: row[3] for row in connection.execute("SELECT speech, noise, recognizer, version FROM cells")
        }
        wholes = {
            speech: dict(zip(("voice_version", "scorer_version", "pronunciation"), rest, strict=True))
            for speech, *rest in connection.execute(
                "SELECT id, speeches.version, pronunciations.version, result "
                "FROM speeches LEFT JOIN pronunciations ON speech = id"
            )
        }
    rows = []
    for cell in study.cells:
        row: dict[str, object] = {name: getattr(cell, name) for name in (*DERIVED, *REQUIRED[2:], *OPTIONAL[:3])}
        row |= {"utterance": cell.speech, "reference": study.sentences[cell.sentence].text}
        row["cut_short"] = int(cell.cut_short)
        row["recognizer_version"] = versions[cell.speech, CLEAN if cell.noise is None else cell.noise, cell.recognizer]
        row["recognizer_seconds"] = cell.seconds
        if details := study.details.get(cell.speech):
            row |= {**details.conditions, "duration": details.duration, "voice_seconds": details.seconds}
        if cell.voice is not None:
            voice = study.voices[cell.voice]
            row |= {**voice.attributes, "processed": " ".join(voice.processed) or None}
            row["trained_on"] = 1 if voice.trained_on else None
        rows.append(row | wholes.pop(cell.speech, {}))
    attributes = dict.fromkeys(name for voice in study.voices.values() for name in voice.attributes)
    attributes |= dict.fromkeys(name for details in study.details.values() for name in details.conditions)
    extras = (*DERIVED, OPTIONAL[0], *attributes, *OPTIONAL[1:-1], *TIMES, *VERSIONS, OPTIONAL[-1])
    header = [*REQUIRED, *(name for name in extras if any(row.get(name) is not None for row in rows))]
    write_table(table, header, ([row.get(name) for name in header] for row in rows))
    return len(rows)


def export_audio(store: StorePath, folder: StorePath, *, force: bool = False) -> int:
    """Each speech, without noise, as VOICE/SENTENCE.wav; returns how many."""
    with database.reading(Path(store)) as connection:
        voices = [name for (name,) in connection.execute("SELECT id FROM voices ORDER BY rowid")]
        folders = dict(zip(voices, _file_names(voices), strict=True))
        count = 0
        for voice, sentence, wav in connection.execute(
            "SELECT voice, sentence, wav FROM audio JOIN speeches ON speech = id"
        ):
            path = Path(folder, folders[voice], f"{_safe(sentence)}.wav")
            check_outputs({}, {_speech(wav): path}, force=force)
            write_atomically(path, wav)
            count += 1
    return count


def _speech(wav: bytes) -> Kind:
    return Kind("the export of this speech", lambda path: path.read_bytes() == wav)


def _file_names(names: list[str]) -> Iterator[str]:
    taken = set()
    for name in map(_safe, names):
        while name.casefold() in taken:
            name += "_"
        taken.add(name.casefold())
        yield name


def _safe(name: str) -> str:
    return re.sub(r"[^\w+=.-]|^\.|\.$", "_", name)
