"""Find the recordings in a folder and its subfolders, with the text beside each."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from elocute.batch.items import Item, default_id
from elocute.containers import SUFFIXES
from elocute.errors import InputError
from elocute.tables import open_text

_TEXT_SUFFIXES = (".txt", ".lab")
_NAMED = 10
_MAX_TEXT_CHARACTERS = 2**20
_TIMED_LABELS = re.compile(r"(?:\d[\d.]*[ \t]+\d[\d.]*[ \t]+\S.*(?:\n|\Z)){2}")


def read_folder(root: Path, passage: str | None, passed_over: list[Path]) -> Iterator[Item]:
    """Files that are named as neither recordings nor texts are added to `passed_over`."""
    for folder, names in _walk(root, frozenset()):
        texts = {name.casefold(): name for name in names if name.lower().endswith(_TEXT_SUFFIXES)}
        for name in names:
            if Path(name).suffix.lower() not in SUFFIXES:
                passed_over += [] if name.lower().endswith(_TEXT_SUFFIXES) else [folder / name]
                continue
            text, problem = passage, None
            if passage is None:
                try:
                    text = _text(folder, name, texts)
                except InputError as error:
                    problem = str(error)
            path = folder / name
            audio = path.relative_to(root).as_posix()
            yield Item(default_id(audio), audio, str(path.absolute()), text, problem=problem, id_is_given=False)


def name_passed_over(root: Path, paths: list[Path]) -> str:
    """The first few of each kind, so that a thousand pictures do not hide one recording."""
    kinds: dict[str, list[str]] = {}
    for path in paths:
        kinds.setdefault(path.suffix.lower(), []).append(repr(path.relative_to(root).as_posix()))
    return "; ".join(
        ", ".join(names[:_NAMED]) + (f" and {len(names) - _NAMED:,} more such" if names[_NAMED:] else "")
        for names in kinds.values()
    )


def _walk(folder: Path, above: frozenset[Path]) -> Iterator[tuple[Path, list[str]]]:
    """Links are followed, unless they lead back up. Hidden files, such as the "._" copies from a Mac, are not seen."""
    if (real := folder.resolve()) in above:
        return
    files: list[str] = []
    folders: list[str] = []
    with os.scandir(folder) as entries:
        for entry in entries:
            if not entry.name.startswith("."):
                (folders if entry.is_dir() else files).append(entry.name)
    files.sort()
    yield folder, files
    for name in sorted(folders):
        yield from _walk(folder / name, above | {real})


def _text(folder: Path, audio: str, texts: dict[str, str]) -> str:
    stem = Path(audio).stem
    for name in (start + suffix for suffix in _TEXT_SUFFIXES for start in (audio, stem)):
        path = folder / name
        # Letter case is forgiven, unless that would take the text of another recording.
        if not path.is_file() and (other := texts.get(name.casefold())):
            twin = folder / (Path(other).stem + Path(audio).suffix)
            if not twin.exists() or twin.samefile(folder / audio):
                path = folder / other
        if path.is_file():
            with open_text(path) as file:
                text = file.read(_MAX_TEXT_CHARACTERS + 1)
            if len(text) > _MAX_TEXT_CHARACTERS:
                raise InputError(f"{path.name} is too long to be the text of one recording")
            text = "\n".join(text.strip().splitlines())
            if not text:
                raise InputError(f"{path.name} is empty")
            if path.suffix.lower() == ".lab" and _TIMED_LABELS.match(text):
                raise InputError(f"{path.name} holds timed labels: it must hold only the text that was read")
            return text
    raise InputError(f"there is no {stem}.txt or {stem}.lab beside it: add one, or give the passage with --text")
