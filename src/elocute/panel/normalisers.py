"""The normalisers that a study may count its errors with."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.metadata import version
from typing import Any

from elocute.errors import InputError, require_extra
from elocute.panel import normalise

USUAL = "elocute"


@dataclass(frozen=True, eq=False)
class Normaliser:
    name: str
    version: str
    sentence: Callable[[str], str]
    transcript: Callable[[str, str], str]  # of a transcript, given its sentence


@cache
def normaliser_named(name: str) -> Normaliser:
    if name == USUAL:
        return Normaliser(name, normalise.VERSION, normalise.normalise, normalise.normalise_transcript)
    if name != "whisper":
        raise InputError(f"the normaliser is 'elocute' or 'whisper', not {name!r}")
    require_extra("panel", "whisper_normalizer")
    return Normaliser(name, f"whisper-normalizer {version('whisper-normalizer')}", _whisper, lambda t, _: _whisper(t))


@lru_cache(maxsize=4096)
def _whisper(text: str) -> str:
    return " ".join(_english()(text).split())


@cache
def _english() -> Any:
    from whisper_normalizer.english import EnglishTextNormalizer

    return EnglishTextNormalizer(compat="whisper")  # its default has rules of its own, which published tables lack
