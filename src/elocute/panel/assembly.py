"""Bring a file of transcripts, and what the user says of it, to one table with the importer's own column names."""

from collections import Counter
from pathlib import Path

from elocute.errors import InputError
from elocute.panel.fields import field
from elocute.panel.normalise import normalise
from elocute.panel.sources import RECOGNIZER, REFERENCE, TRANSCRIPT, UTTERANCE, is_spreadsheet, read_keyed, read_listing
from elocute.tables import Table, read_table, require_column


def assemble(path: Path, reference: Path | None, labels: dict[str, str | None]) -> Table:
    """`labels` gives every row a recognizer, a voice or a dataset."""
    listing = read_listing(path)
    table = listing or (read_keyed(path) if reference else read_table(path))
    if not table.lines:
        raise InputError(f"{path} has a header but no rows")
    if reference:
        table = _paired(table, reference)
    elif listing and table.find(*TRANSCRIPT) is None:
        raise InputError(f"{path.name} holds one side only: import the transcripts with --reference FILE")
    table = _renamed(table, reference=REFERENCE, transcript=TRANSCRIPT)
    if table.find(*RECOGNIZER) is None and not labels["recognizer"]:
        if not listing and (is_spreadsheet(path) or not reference):
            raise InputError("there is no column named 'recognizer' or 'model': add one, or give --recognizer ID")
        labels = labels | {"recognizer": path.stem}
    for name, label in labels.items():
        if label is not None:
            if table.find(name) is not None:
                raise InputError(f"the table has a column named {name!r}: leave out --{name}")
            table = _with(table, name, [label.strip()] * len(table.lines))
    if table.find(*UTTERANCE) is None:
        table = _with(table, "utterance", _numbered(_renamed(table, recognizer=RECOGNIZER)))
    return _renamed(table, utterance=UTTERANCE, recognizer=RECOGNIZER)


def _renamed(table: Table, **columns: tuple[str, ...]) -> Table:
    names = {table.find(*aliases): name for name, aliases in columns.items()}
    return Table([names.get(place, name) for place, name in enumerate(table.header)], table.columns, table.lines)


def _with(table: Table, name: str, cells: list[str]) -> Table:
    return Table([*table.header, name], [*table.columns, cells], table.lines)


def _numbered(table: Table) -> list[str]:
    """With no ids, a clip is known by its reference, and by its turn among those that say the same."""
    names = [
        name for name in ("recognizer", "voice", "dataset", "noise", "pitch", "rate") if table.find(name) is not None
    ]
    turns, ids = Counter[tuple[str, ...]](), []
    for key in zip(table.column("reference"), *map(table.column, names), strict=True):
        turns[key] += 1
        ids.append(key[0] + (f" #{turns[key]}" if turns[key] > 1 else ""))
    return ids


def _paired(table: Table, path: Path) -> Table:
    """Each transcript with the reference that has its id."""
    references = _references(path)
    table = _renamed(table, utterance=UTTERANCE, transcript=(*TRANSCRIPT, "text"))
    require_column(table.header, "transcript")
    ids = [id if id in references else Path(id).stem for id in table.column("utterance")]
    for line, id, written in zip(table.lines, ids, table.column("utterance"), strict=True):
        if id not in references:
            raise InputError(f"line {line}: {path.name} has no {written!r}; its first id is {next(iter(references))!r}")
    table.column("utterance")[:] = ids
    if len(table.header) == 2:
        # A decoder that crashes on a clip writes no line for it, which must not pass for a smaller test.
        given = set(ids)
        absent = [id for id in references if id not in given]
        columns = [ids + absent, table.column("transcript") + ["NA"] * len(absent)]
        table = Table(["utterance", "transcript"], columns, table.lines + table.lines[-1:] * len(absent))
    if table.find("reference") is not None:
        raise InputError("the table has a column named 'reference': leave out --reference")
    return _with(table, "reference", [references[id] for id in table.column("utterance")])


def _references(path: Path) -> dict[str, str]:
    table, found = read_keyed(path), dict[str, str]()
    with field(path.name):
        for line, id, text in zip(table.lines, table.column(*UTTERANCE), table.column(*REFERENCE), strict=True):
            if not normalise(text):
                raise InputError(f"line {line}: the reference has no words")
            if found.setdefault(id, text) != text:
                raise InputError(f"line {line}: {id!r} is already the id of another reference")
        if not found:
            raise InputError("it has a header but no rows")
    return found
