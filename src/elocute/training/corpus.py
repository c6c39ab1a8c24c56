"""Read a corpus in the layout of speechocean762. Every score is put on the phone scale, 0 to 2."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from elocute.errors import InputError
from elocute.tables import kaldi_entries, open_text
from elocute.text import read_phones

TOP = 2.0
WRONG = 0.5  # experts' scores below this are errors


@dataclass(frozen=True)
class RatedWord:
    text: str
    phones: tuple[str, ...]
    phone_scores: tuple[float, ...]
    scores: tuple[float, ...]  # accuracy, stress, total


@dataclass(frozen=True)
class Utterance:
    id: str
    speaker: str
    audio: Path
    words: tuple[RatedWord, ...]
    scores: tuple[float, ...]  # accuracy, completeness, fluency, prosody, total
    age: float | None = None
    gender: str | None = None
    model_labelled: bool = False

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @property
    def phones(self) -> list[tuple[str, ...]]:
        return [word.phones for word in self.words]


def read_corpus(root: Path, split: str) -> list[Utterance]:
    folder, labels = root / split, root / "resource" / "scores.json"
    if not (folder / "wav.scp").exists():
        raise InputError(f"{folder / 'wav.scp'} does not exist: expected the layout of speechocean762")
    audio, speakers = _table(folder / "wav.scp"), _table(folder / "utt2spk")
    ages, genders = (_table(path) if path.exists() else {} for path in (folder / "spk2age", folder / "spk2gender"))
    try:
        with open_text(labels) as file:
            ratings = json.load(file)
    except json.JSONDecodeError as error:
        raise InputError(f"{labels} is not JSON: {error}") from error
    utterances = []
    for name, path in audio.items():
        for source, table in ((folder / "utt2spk", speakers), (labels, ratings)):
            if name not in table:
                raise InputError(f"{source} has no entry for utterance {name}")
        if not (root / path).is_file():
            raise InputError(f"{folder / 'wav.scp'}: the audio of {name}, {root / path}, does not exist")
        speaker = speakers[name]
        try:
            words = tuple(_word(word) for word in ratings[name]["words"])
            scores = _tens(ratings[name], "accuracy", "completeness", "fluency", "prosodic", "total")
            read_phones(" ".join(word.text for word in words), [word.phones for word in words])
        except KeyError as error:
            raise InputError(f"{labels}: utterance {name} lacks {error}") from error
        except (TypeError, ValueError) as error:
            raise InputError(f"{labels}: utterance {name}: {error}") from error
        try:
            age = float(ages[speaker]) if speaker in ages else None
        except ValueError as error:
            raise InputError(f"{folder / 'spk2age'}: the age of {speaker} is not a number") from error
        gender = genders[speaker].lower() if speaker in genders else None
        utterances.append(Utterance(name, speaker, root / path, words, scores, age, gender))
    if not utterances:
        raise InputError(f"{folder / 'wav.scp'} lists no utterances")
    return utterances


def speaker_folds(utterances: Sequence[Utterance], count: int) -> dict[str, int]:
    """Speakers are dealt to the folds in order of their mean total score, so that every fold has all levels."""
    totals: dict[str, list[float]] = {}
    for utterance in utterances:
        totals.setdefault(utterance.speaker, []).append(utterance.scores[-1])
    ranked = sorted(totals, key=lambda speaker: (fmean(totals[speaker]), speaker))
    return {speaker: (rank + count // 2) % count for rank, speaker in enumerate(ranked)}


def _word(entry: dict[str, Any]) -> RatedWord:
    # Releases of the corpus differ: some give a list, some one string.
    phones, marks = (
        value.split() if isinstance(value, str) else value for value in (entry["phones"], entry["phones-accuracy"])
    )
    if len(phones) != len(marks):
        raise ValueError(f"{entry['text']} has {len(phones)} phones and {len(marks)} phone scores")
    phone_scores = tuple(_scaled(mark, TOP) for mark in marks)
    return RatedWord(str(entry["text"]), tuple(phones), phone_scores, _tens(entry, "accuracy", "stress", "total"))


def _tens(entry: dict[str, Any], *aspects: str) -> tuple[float, ...]:
    return tuple(_scaled(entry[aspect], 10) for aspect in aspects)


def _scaled(score: Any, top: float) -> float:
    if not 0 <= float(score) <= top:
        raise ValueError(f"the score {score} is outside 0 to {top:g}")
    return float(score) * TOP / top


def _table(path: Path) -> dict[str, str]:
    table: dict[str, str] = {}
    for number, key, value in kaldi_entries(path):
        if not value:
            raise InputError(f"{path}, line {number}: expected a key, white space and a value")
        if key in table:
            raise InputError(f"{path}, line {number}: {key} is listed twice")
        table[key] = value
    return table
