"""The field's files of sentences and transcripts, each read as a table."""

import json
import re
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from elocute.errors import InputError
from elocute.tables import SAMPLE_LINES, Table, is_json_lines, json_lines, kaldi_entries, open_text, read_table

# The names that a column may have, the likeliest first.
UTTERANCE = (
    "utterance", "utterance_id", "utt_id", "utt", "id", "audio_filepath", "audio_path", "audio", "file", "filename",
    "path", "wav",
)  # fmt: skip
REFERENCE = ("reference", "ref", "text", "ground_truth", "target", "sentence")
RECOGNIZER = ("recognizer", "recogniser", "model", "model_id", "asr", "system")
TRANSCRIPT = ("transcript", "hypothesis", "hyp", "pred_text", "prediction", "pred", "transcription")

_TRN = re.compile(r"(.*)\((\S+)(?: -?\d+)?\)")  # Sphinx puts a score after the id
# Such as u1, 1272-128104-0000, arctic_a0001 or 000010011; but no word, number, time or date that starts a sentence.
_ID = re.compile(r"[\w./:+-]*\w_\w[\w./:+-]*|[\w./-]*[A-Za-z][\w./-]*\d|\d+-\d{3,}-\d+|0\d\d+|\d{7,}")


def is_spreadsheet(path: Path) -> bool:
    return path.suffix.lower() in (".csv", ".tsv")


def read_listing(path: Path) -> Table | None:
    """NeMo's JSON lines, sclite's trn, a meta.lst or Kaldi's text. None for any other file."""
    if is_json_lines(path):
        return _json(path)
    with open_text(path) as file:
        sample = list(islice(filter(None, map(str.strip, file)), SAMPLE_LINES))
    suffix = path.suffix.lower()
    # One line is too little to go by, in a file that is named as plain text.
    telling = len(sample) > (suffix == ".txt")
    if suffix == ".trn" or (telling and _are_ids(found and found[2] for found in map(_TRN.fullmatch, sample))):
        return _one_side(path, _trn(path))
    if suffix == ".lst" and sample and "|" in sample[0]:
        return _one_side(path, _meta(path))
    few_tabs = all(line.count("\t") <= 1 for line in sample)
    if path.name == "text" or (telling and few_tabs and _are_ids(line.split()[0] for line in sample)):
        return _one_side(path, kaldi_entries(path))
    return None


def read_keyed(path: Path) -> Table:
    """A file that is known to give each text an id."""
    return read_listing(path) or (read_table(path) if is_spreadsheet(path) else _one_side(path, kaldi_entries(path)))


def _are_ids(words: Iterable[str | None]) -> bool:
    found = list(words)
    if found[0] in UTTERANCE:  # a table's header
        return False
    return len(set(found)) > len(found) / 2 and all(word and _ID.fullmatch(word) for word in found)


def _one_side(path: Path, entries: Iterable[tuple[int, str, str]]) -> Table:
    rows = list(entries)
    if not rows:
        raise InputError(f"{path.name} is empty")
    lines, ids, texts = map(list, zip(*rows, strict=True))
    return Table(["utterance", "text"], [ids, texts], lines)


def _lines(path: Path) -> Iterable[tuple[int, str]]:
    with open_text(path) as file:
        yield from ((number, line) for number, line in enumerate(map(str.strip, file), 1) if line)


def _trn(path: Path) -> Iterable[tuple[int, str, str]]:
    for number, line in _lines(path):
        if line.startswith(";;"):
            continue
        if not (found := _TRN.fullmatch(line)):
            raise InputError(f"line {number} of {path.name} does not end in its id, as in 'some words (id)'")
        yield number, found[2], found[1].strip()


def _meta(path: Path) -> Iterable[tuple[int, str, str]]:
    """Seed-TTS's list: an id, perhaps a prompt's text and audio, the text to speak, and perhaps more audio."""
    for number, line in _lines(path):
        fields = [field.strip() for field in line.split("|")]
        if not 2 <= len(fields) <= 5:
            raise InputError(f"line {number} of {path.name} is not of the form 'id|prompt text|prompt audio|text'")
        yield number, fields[0], fields[1 if len(fields) < 4 else 3]


def _json(path: Path) -> Table:
    lines, columns = list[int](), dict[str, list[str]]()
    for line, entry in json_lines(path):
        if entry.get("offset") and "audio_filepath" in entry:  # one of several segments of a recording
            entry["audio_filepath"] = f"{entry['audio_filepath']}@{entry['offset']}"
        for name, value in entry.items():
            if not isinstance(value, list | dict):
                if name not in columns:
                    columns[name] = ["NA"] * len(lines)
                text = "NA" if value is None else value.strip() if isinstance(value, str) else json.dumps(value)
                columns[name].append(text.encode(errors="replace").decode())  # SQLite refuses half a surrogate pair
        lines.append(line)
        for column in columns.values():
            column += ["NA"] * (len(lines) - len(column))
    return Table(list(columns), list(columns.values()), lines)
