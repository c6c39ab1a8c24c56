"""A report must never take the place of the data that it came from."""

from codecs import BOM_UTF8
from collections.abc import Mapping
from pathlib import Path

from elocute.errors import InputError
from elocute.files import check_outputs

_TABLE_START = b"learner,ability,"


def check_destinations(inputs: Mapping[str, Path | None], page: Path | None, table: Path | None = None) -> None:
    """A file that exists is replaced only if it is empty, a web page, or an earlier report's table."""
    check_outputs(inputs, {"the report": page, "the spreadsheet": table})
    for path, start in (page, b"<!doctype html>"), (table, _TABLE_START):
        if path is None or not path.exists():
            continue
        with path.open("rb") as file:
            found = file.read(64).removeprefix(BOM_UTF8)
        if found and not found.startswith(start) and not (path is page and path.suffix.lower() == ".html"):
            raise InputError(f"{path} exists and is not an earlier report: delete it, or name another file")
