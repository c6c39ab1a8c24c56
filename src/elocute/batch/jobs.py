"""What a worker does with one item, and the fingerprint that tells whether it must be done again."""

import hashlib
import json
import os
import stat
from dataclasses import dataclass
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path

from elocute.audio import RATE, Audio, Floats, load
from elocute.batch.items import Item
from elocute.batch.results import Record, encode
from elocute.errors import InputError
from elocute.parallel import Fatal, kept
from elocute.scoring.calibration import Strictness
from elocute.scoring.model import MANIFEST, SHIPPED
from elocute.scoring.scorer import Scorer
from elocute.text import Accent

_OVERSHOOT = 0.5  # seconds by which Kaldi lets a segment pass the end of its recording


@dataclass(frozen=True)
class Settings:
    model: Path | None
    encoder: Path | None
    lexicon: Path | None
    strictness: Strictness
    accent: Accent

    def load(self) -> Scorer:
        return Scorer(self.model, strictness=self.strictness, encoder=self.encoder, lexicon=self.lexicon, threads=1)

    def digest(self) -> str:
        """Of all that decides a score, other than the item. The model's manifest holds the checksums of its parts."""
        files = [(self.model or SHIPPED) / MANIFEST, *([self.lexicon] if self.lexicon else [])]
        return _digest([version("elocute"), self.strictness, self.accent, *map(_file_digest, files)])


def score_item(settings: Settings, digest: str, job: tuple[int, Item]) -> bytes:
    """The item's line of results. It is encoded here, so that the parent has only to write it."""
    _, item = job
    scorer = kept(digest, lambda: _load(settings, digest))
    assert item.path and item.text
    path = Path(item.path)
    if not path.exists():  # it did a moment ago, where the run began
        raise InputError(f"the worker cannot find {path}: a cluster must see the same files at the same paths")
    # Taken first, so that a recording that changes meanwhile is scored again by the next run.
    recording = _file_digest(path)
    audio: Audio = path if item.segment is None else _cut(_recording(path, recording), *item.segment)
    result = scorer.score(audio, item.text, accent=settings.accent).to_dict()
    return encode(_names(item) | result | {"fingerprint": f"{_item_digest(item, digest)}-{recording}"})


def failure_line(item: Item, failure: str) -> bytes:
    return encode(_names(item) | {"failure": failure})


def is_current(record: Record, item: Item, digest: str) -> bool:
    """Whether scoring the item would give this record again. A recording that is gone leaves its result standing."""
    inputs, _, recording = str(record.get("fingerprint")).partition("-")
    if item.path is None or inputs != _item_digest(item, digest):
        return False
    try:
        return recording == _file_digest(Path(item.path))
    except InputError:
        return True


def problem_with(item: Item) -> str | None:
    """What can be seen to be wrong without a worker."""
    try:
        if item.path and not item.problem:
            _status(Path(item.path))
    except InputError as error:
        return str(error)
    return item.problem


def _load(settings: Settings, digest: str) -> Scorer:
    try:
        if settings.digest() != digest:
            raise InputError("a worker has another release of Elocute, model or lexicon than this run began with")
        return settings.load()
    except (InputError, OSError) as error:
        raise Fatal(str(error)) from error


def _names(item: Item) -> Record:
    return {"id": item.id, "audio": item.audio, "speaker": item.speaker}


def _item_digest(item: Item, digest: str) -> str:
    return _digest([digest, _names(item), item.text, item.segment, item.problem])


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]


def _status(path: Path) -> os.stat_result:
    try:
        status = path.stat()
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', error)}") from None
    if not stat.S_ISREG(status.st_mode):  # a pipe or a device might never end
        raise InputError(f"{path} is not a file")
    return status


def _file_digest(path: Path) -> str:
    status = _status(path)
    return _content_digest(path, (status.st_ino, status.st_size, status.st_ctime_ns, status.st_mtime_ns))


@lru_cache(maxsize=1)  # the segments of a recording usually come together
def _content_digest(path: Path, _version: object) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:16]
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


@lru_cache(maxsize=1)
def _recording(path: Path, _version: object) -> Floats:
    return load(path)


def _cut(samples: Floats, start: float, end: float | None) -> tuple[Floats, int]:
    duration = len(samples) / RATE
    if start >= duration or (end or 0) > duration + _OVERSHOOT:
        raise InputError(f"the segment runs past the end of its recording, at {duration:.2f} s")
    return samples[round(start * RATE) : None if end is None else round(end * RATE)].copy(), RATE
