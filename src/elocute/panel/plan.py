"""A study's plan, read from TOML and checked field by field."""

import os
import reprlib
import tomllib
from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any, Literal

from elocute.errors import InputError
from elocute.panel.engines.base import Voice
from elocute.panel.engines.registry import Recipe
from elocute.panel.fields import check_keys, field, typed
from elocute.panel.normalise import normalise
from elocute.panel.sentences import default_sentences, read_sentences, read_text_file
from elocute.panel.trained_on import training_voices, voice_key
from elocute.scoring.model import SHIPPED

DEFAULT = Path(__file__).with_name("default.toml")
MAX_CHARACTERS = 1_000  # of a sentence
MAX_CELLS = 2_000_000

_KEYS = ("sentences", "pitch", "rate", "noise", "pronunciation", "normaliser", "voices", "recognizers")
_VOICE_KEYS = ("engine", "name", "id", "locale", "gender", "pitch", "rate", "settings", "trained_on")
_RECOGNIZER_KEYS = ("engine", "id")
_LEVELS = {
    "pitch": (-12, 12, "semitones, where 0 is the voice's own"),
    "rate": (0.5, 2, "times the voice's own speed"),
    "noise": (-20, 60, "dB of speech above noise"),
}


@dataclass(frozen=True)
class PlannedVoice:
    """One voice at one pitch and rate."""

    id: str
    speaker: str  # the id of the voice, whatever its pitch and rate
    recipe: Recipe
    voice: Voice
    trained_on: bool
    field: str  # where it stands in the plan


@dataclass(frozen=True)
class PlannedRecognizer:
    id: str
    recipe: Recipe
    field: str


@dataclass(frozen=True)
class Plan:
    name: str
    sentences: list[str]
    voices: list[PlannedVoice]
    noise: list[float]  # besides the clean clip
    recognizers: list[PlannedRecognizer]
    scorer: Path | None  # the pronunciation model's folder; None to leave scoring out
    normaliser: str | None = None  # None keeps the study's

    @property
    def cells(self) -> int:
        return len(self.sentences) * len(self.voices) * (1 + len(self.noise)) * len(self.recognizers)


def read_plan(path: str | os.PathLike[str] = DEFAULT) -> Plan:
    path = Path(path)
    text, folder = read_text_file(path), path.resolve().parent
    with field(path.name):
        try:
            table = tomllib.loads(text)
        except tomllib.TOMLDecodeError as error:
            raise InputError(f"not valid TOML: {error}") from None
        check_keys(table, _KEYS)
        levels = {"pitch": _levels(table, "pitch", [0.0]), "rate": _levels(table, "rate", [1.0])}
        scored = typed("pronunciation", table.get("pronunciation", True), bool | Path)
        scorer = folder / Path(scored).expanduser() if isinstance(scored, str) else SHIPPED if scored else None
        heard = training_voices(scorer or SHIPPED)
        voices = [v for name, entry in _entries(table, "voices") for v in _voices(name, entry, levels, folder, heard)]
        recognizers = [_recognizer(name, entry, folder) for name, entry in _entries(table, "recognizers")]
        _check_ids(voices)
        _check_ids(recognizers)
        normaliser = typed("normaliser", table.get("normaliser"), Literal["elocute", "whisper"] | None)
        noise = _levels(table, "noise", [])
        plan = Plan(path.name, _sentences(table, folder), voices, noise, recognizers, scorer, normaliser)
        if plan.cells > MAX_CELLS:
            raise InputError(f"it has {plan.cells:,} cells, and the limit is {MAX_CELLS:,}: split it into studies")
        for sentence in plan.sentences:
            with field(sentence_field(sentence)):
                _check_sentence(sentence)
        return plan


def sentence_field(sentence: str) -> str:
    return f"the sentence {sentence if len(sentence) <= 60 else sentence[:57] + '...'!r}"


def _sentences(table: Mapping[str, Any], folder: Path) -> list[str]:
    default = default_sentences()
    given = typed("sentences", table.get("sentences", len(default)), int | Path | list[str])
    with field("sentences"):
        if isinstance(given, int):
            if not 1 <= given <= len(default):
                raise InputError(f"a number takes 1 to {len(default)} of the default set: for {given}, name a file")
            return default[:given]
        texts = read_sentences(folder / Path(given).expanduser()) if isinstance(given, str) else given
        if not texts:
            raise InputError("there are none: add some, or leave the key out for the default set")
        return list(dict.fromkeys(" ".join(text.split()) for text in texts))


def _check_sentence(sentence: str) -> None:
    if len(sentence) > MAX_CHARACTERS:
        raise InputError(f"it has {len(sentence):,} characters, and the limit is {MAX_CHARACTERS:,}: split it")
    if any(character < " " for character in sentence):
        raise InputError("it has a control character: remove that")
    if not normalise(sentence):
        raise InputError("it has no words: remove it")


def _entries(table: Mapping[str, Any], key: str) -> Iterator[tuple[str, dict[str, Any]]]:
    entries = table.get(key)
    if not entries or not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise InputError(f"{key}: give at least one, each under a line [[{key}]], with double brackets")
    for number, entry in enumerate(entries, 1):
        name = f"{key}[{number}]"
        # TOML gives a key to the last table above it, wherever it was meant to go.
        if misplaced := [k for k in entry if k in _KEYS and (key == "recognizers" or k not in _VOICE_KEYS)]:
            raise InputError(f"{name}: move {misplaced[0]} to the top of the plan, above the first [[...]]")
        yield name, entry


def _levels(table: Mapping[str, Any], key: str, default: list[float]) -> list[float]:
    low, high, unit = _LEVELS[key]
    given = table.get(key, default)
    levels = given if isinstance(given, list) else [given]
    for level in levels:
        if type(level) not in (int, float) or not low <= level <= high:
            raise InputError(f"{key} takes numbers from {low} to {high} ({unit}), not {reprlib.repr(level)}")
    return list(dict.fromkeys(level + 0.0 for level in levels)) or default


def _voices(
    name: str, entry: dict[str, Any], levels: dict[str, list[float]], folder: Path, heard: Set[str]
) -> list[PlannedVoice]:
    with field(name):
        recipe = Recipe.checked("synthesizer", entry, _VOICE_KEYS, folder)
        called, given_id, locale, gender = (_text(entry, key) for key in ("name", "id", "locale", "gender"))
        if called is None:
            raise InputError('name is missing: add name = "...", as the engine calls the voice')
        speaker = given_id or f"{short_name(recipe)}:{called}"
        trained_on = typed("trained_on", entry.get("trained_on", False), bool)
        trained_on |= voice_key(short_name(recipe), called) in heard
        own = {key: _levels(entry, key, default) for key, default in levels.items()}
        settings: dict[tuple[float, ...], None] = {}
        for setting in typed("settings", entry.get("settings") or [{}], list[dict]):  # type: ignore[type-arg, unused-ignore]
            with field("settings"):
                check_keys(setting, own)
                settings |= dict.fromkeys(product(*(_levels(setting, key, default) for key, default in own.items())))
        planned = []
        for pitch, rate in settings:
            setting_id = speaker + (f":p{pitch:+g}" if pitch else "") + (f":r{rate:g}" if rate != 1 else "")
            voice = Voice(called, locale, gender and gender.lower(), pitch, rate)
            planned.append(PlannedVoice(setting_id, speaker, recipe, voice, trained_on, name))
        return planned


def _recognizer(name: str, entry: dict[str, Any], folder: Path) -> PlannedRecognizer:
    with field(name):
        recipe = Recipe.checked("recognizer", entry, _RECOGNIZER_KEYS, folder)
        engine, model = short_name(recipe), Path(str(entry.get("model", ""))).name
        usual = model if engine in model else f"{engine}:{model}" if model else engine
        return PlannedRecognizer(_text(entry, "id") or usual, recipe, name)


def short_name(recipe: Recipe) -> str:
    return recipe.engine.rpartition(":")[2]


def _text(entry: Mapping[str, Any], key: str) -> str | None:
    return " ".join(typed(key, entry.get(key, ""), str).split()) or None


def _check_ids(planned: list[PlannedVoice] | list[PlannedRecognizer]) -> None:
    first: dict[str, str] = {}
    for each in planned:
        if (before := first.setdefault(each.id.casefold(), each.field)) != each.field:
            raise InputError(f'{each.field}: {each.id!r} is already the id of {before}: add id = "..." to one of them')
