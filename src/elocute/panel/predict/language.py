"""How likely a word is, and what it could be mistaken for, from pocketsphinx's model of American English."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from pocketsphinx import LogMath, NGramModel, get_model_path

from elocute.text.phones import PHONES

type Sounds = tuple[str, ...]  # phones without stress

START, END = "<s>", "</s>"
UNKNOWN = -8.0  # the log probability of a word that the model lacks: about that of its rarest


@cache
def _model() -> tuple[Any, float]:
    return NGramModel.readfile(get_model_path("en-us/en-us.lm.bin")), LogMath().log_to_log10(1)


def log_probability(word: str, *before: str) -> float:
    """To base 10, after up to two words. With none, it is the word's frequency."""
    model, unit = _model()
    return max(float(model.prob([word, *reversed(before)]) * unit), UNKNOWN)


@cache
def _spellings() -> dict[Sounds, list[str]]:
    spellings = defaultdict(list)
    for line in Path(get_model_path("en-us/cmudict-en-us.dict")).read_text("utf-8").splitlines():
        word, *phones = line.split()
        spellings[tuple(phones)].append(word.partition("(")[0])
    return dict(spellings)


def homophones(word: str, sounds: Sounds) -> list[str]:
    return [other for other in _spellings().get(sounds, ()) if other != word]


@lru_cache(maxsize=65_536)
def neighbours(word: str, sounds: Sounds) -> tuple[str, ...]:
    """Words that differ by one phone, the most frequent first."""
    spellings = _spellings()
    found = {other for edited in _edits(sounds) for other in spellings.get(edited, ())}
    found -= {word, *homophones(word, sounds)}
    return tuple(sorted(found, key=lambda other: (-log_probability(other), other)))


def _edits(sounds: Sounds) -> Iterator[Sounds]:
    for place in range(len(sounds) + 1):
        head, tail = sounds[:place], sounds[place:]
        yield head + tail[1:]
        for phone in PHONES:
            yield (*head, phone, *tail)
            yield (*head, phone, *tail[1:])
