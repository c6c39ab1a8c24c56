"""Read a CSV, TSV or JSON Lines manifest, a row at a time."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from elocute.batch.items import Item, default_id, locate
from elocute.containers import SUFFIXES
from elocute.errors import InputError
from elocute.tables import SEPARATORS, find_column, open_text, stream_table

COLUMNS = {
    "audio": ("audio", "path", "file", "filename"),
    "text": ("text", "sentence", "transcript"),
    "id": ("id",),
    "speaker": ("speaker", "speaker_id", "student", "learner"),
}
_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
# A quotation that opens in one row and closes in a later one is valid CSV, and would hide the rows between.
_SWALLOWED_ROW = re.compile(rf"[\r\n].*({'|'.join(map(re.escape, SUFFIXES))})\s*[{SEPARATORS}]", re.IGNORECASE)


def read_manifest(path: Path, passage: str | None) -> Iterator[Item]:
    if path.suffix.lower() in SUFFIXES:
        raise InputError(f"{path} is one recording: name its folder, or use 'elocute score'")
    is_json = path.suffix.lower() in _JSON_SUFFIXES
    for line, row in _json_rows(path) if is_json else stream_table(path, COLUMNS):
        if isinstance(row, InputError):
            yield Item(f"line {line}", None, None, None, problem=f"{path.name}: {row}", id_is_given=False)
            continue
        if not is_json and passage is None and "text" not in row:
            raise InputError(f"{path} has no column named 'text': add one, or give the passage with --text")
        if not is_json and any(map(_SWALLOWED_ROW.search, row.values())):
            raise InputError(
                f"line {line}: a quotation mark runs on into other rows; quote the cell, and double its own"
            )
        audio, text = row.get("audio"), passage or row.get("text")
        lacks = "audio" if not audio else None if text else "text"
        yield Item(
            row.get("id") or (default_id(audio) if audio else f"line {line}"),
            audio or None,
            locate(audio, path.parent) if audio else None,
            text,
            row.get("speaker") or None,
            lacks and f"{path.name}: line {line} has no {lacks}",
            id_is_given=bool(row.get("id")),
        )


def _json_rows(path: Path) -> Iterator[tuple[int, dict[str, str] | InputError]]:
    usable = False
    with open_text(path) as file:
        for line, content in enumerate(file, 1):
            if line == 1 and content.lstrip().startswith("["):
                raise InputError(f"{path} is a JSON array: write JSON Lines, with one object on each line")
            if content.strip():
                try:
                    row = _json_row(content)
                except InputError as error:
                    yield line, InputError(f"line {line}: {error}")
                else:
                    usable = usable or "audio" in row
                    yield line, row
    if not usable:
        raise InputError(f'no line of {path} is a JSON object such as {{"audio": "one.wav", "text": "Hello."}}')


def _json_row(content: str) -> dict[str, str]:
    try:
        # Numbers stay as they were typed: they are names here.
        entry = json.loads(content, parse_int=str, parse_float=str, parse_constant=lambda _: None)
    except ValueError, RecursionError:
        entry = None
    if not isinstance(entry, dict):
        raise InputError("this is not a JSON object")
    keys, values, row = list(entry), list(entry.values()), {}
    for column, names in COLUMNS.items():
        place = find_column(keys, *names)
        if place is not None and values[place] is not None:
            if not isinstance(values[place], str):
                raise InputError(f"{keys[place]!r} must be text")
            row[column] = values[place].strip()
    return row
