"""Lists of sentences: the default one, and the user's files."""

from importlib.resources import files
from pathlib import Path

from elocute.errors import InputError
from elocute.panel.sources import REFERENCE, is_spreadsheet, read_listing
from elocute.tables import open_text, read_table

MAX_BYTES = 16 * 2**20


def default_sentences() -> list[str]:
    """100 of them. Lengths and kinds are mixed all the way through, so the first N are a fair sample."""
    return files(__package__).joinpath("sentences.txt").read_text("utf-8").splitlines()


def read_sentences(path: Path) -> list[str]:
    """One a line, or a column of a table or of one of the field's listings, or one in each .txt file of a folder."""
    if path.is_dir():
        lines = [read_text_file(file) for file in sorted(path.glob("[!.]*.[tT][xX][tT]"))]
    elif table := read_listing(path) or (read_table(path) if is_spreadsheet(path) else None):
        lines = table.column("sentence", "text", *REFERENCE)
        if "NA" in lines:
            raise InputError(f"line {table.lines[lines.index('NA')]} of {path.name} has no text")
    else:
        lines = read_text_file(path).splitlines()
    return [" ".join(line.split()) for line in lines if line.strip()]


def read_text_file(path: Path) -> str:
    with open_text(path) as file:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is larger than the limit of {MAX_BYTES >> 20} MB")
        return file.read()
