"""Ready-made audio as a voice."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from elocute.audio import SUFFIXES
from elocute.errors import InputError
from elocute.panel.engines.base import Synthesizer, Voice
from elocute.panel.normalise import normalise
from elocute.panel.sentences import read_text_file
from elocute.panel.sources import REFERENCE, UTTERANCE, read_keyed


@dataclass
class Folder(Synthesizer):
    """Each recording has its sentence in a text file of the same name: 001.wav and 001.txt."""

    folder: Path
    texts: Path | None = None  # or else in this listing, such as a meta.lst, under the id 001

    labels = ("locale", "gender")

    def check(self) -> None:
        if not self.folder.is_dir():
            raise InputError(f"there is no folder {self.folder}")
        _ = self._recordings

    def version(self) -> str:
        return "recordings"

    def check_text(self, text: str) -> None:
        self._find(text)

    def files_for(self, text: str, voice: Voice) -> list[Path]:
        return [self._find(text)]

    def synthesize(self, text: str, voice: Voice) -> bytes:
        return self._find(text).read_bytes()

    def _find(self, text: str) -> Path:
        found = self._recordings.get(normalise(text), [])
        if len(found) > 1:
            found = [(typed, path) for typed, path in found if typed == text] or found
        if not found:
            raise InputError(f"{self.folder} has no recording of it: add one, with the text in a .txt file beside it")
        if len(found) > 1:
            raise InputError(f"{found[0][1].name} and {found[1][1].name} are both recordings of it: keep one")
        return found[0][1]

    @cached_property
    def _recordings(self) -> dict[str, list[tuple[str, Path]]]:
        files = sorted(path for path in self.folder.iterdir() if not path.name.startswith("."))
        if self.texts:
            table = read_keyed(self.texts)
            texts = dict(zip(table.column(*UTTERANCE), table.column(*REFERENCE), strict=True))
            texts = {Path(id).stem: text for id, text in texts.items()} | texts
        else:
            stems = {path.stem for path in files if path.suffix.lower() in SUFFIXES}
            texts = {p.stem: read_text_file(p) for p in files if p.suffix.lower() == ".txt" and p.stem in stems}
        recordings: dict[str, list[tuple[str, Path]]] = {}
        for path in files:
            if path.suffix.lower() in SUFFIXES and path.stem in texts:
                text = " ".join(texts[path.stem].split())
                recordings.setdefault(normalise(text), []).append((text, path))
        return recordings
