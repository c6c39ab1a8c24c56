"""The results as a table, a row a recording."""

from pathlib import Path

from elocute.batch.results import Record, read_lines
from elocute.outputs import Kind, starting
from elocute.tables import write_table

_SCORES = ("total", "accuracy", "completeness", "fluency", "prosody")
_ERRORS = {"mispronounced": "mispronunciation", "omitted": "omission", "inserted": "insertion"}
HEADER = ("id", "speaker", "audio", "status", *_SCORES, "duration", "words", *_ERRORS, "text", "failure")
SUMMARY = Kind("the summary", starting(",".join(HEADER) + r"\r?\n"))  # not one with a column of the user's


def write_summary(results: Path, path: Path) -> None:
    rows = (_row(line.record) for line in read_lines(results))
    write_table(path, HEADER, (map(row.get, HEADER) for row in rows))


def _row(record: Record) -> Record:
    if "failure" in record:
        return record | {"status": "failed"}
    words = record["words"]
    flagged = {name: " ".join(w["text"] for w in words if w["error"] == error) for name, error in _ERRORS.items()}
    return record | dict(record["scores"]) | flagged | {"words": sum(word["index"] is not None for word in words)}
