"""Guess a pronunciation from spelling alone.

A small network gives each letter a sound (none, one or two phones), from the last letter to the first, because
English stress is counted from the end. benchmarks/text_letter_to_sound.py trains it.
"""

import re
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from elocute.text.phones import Reading, is_vowel, with_primary_stress

MODEL = Path(__file__).parent / "data" / "letter_to_sound.npz"
ALPHABET = " abcdefghijklmnopqrstuvwxyz'"

_LETTERS_EACH_SIDE = 6
_SOUNDS_REMEMBERED = 4
_LARGEST_COUNT = 5
# All features share one table of embeddings: letters, then counts, then sounds.
_FIRST_COUNT = len(ALPHABET)
FIRST_SOUND = _FIRST_COUNT + _LARGEST_COUNT + 1

_BEAM = 5
_MOST_GUESSES = 3
# A runner-up is kept if it is at least this likely, relative to the best guess.
_CLOSE = 0.3


def letter_features(word: str) -> list[list[int]]:
    """For each letter: its neighbours, the word's last two letters and the number of vowel groups before it."""
    margin = " " * _LETTERS_EACH_SIDE
    ids = [ALPHABET.index(letter) for letter in margin + word + margin]
    ending = ids[-_LETTERS_EACH_SIDE - 2 : -_LETTERS_EACH_SIDE]
    return [
        [*ids[place : place + 2 * _LETTERS_EACH_SIDE + 1], *ending, _count(len(re.findall("[aeiouy]+", word[:place])))]
        for place in range(len(word))
    ]


def sound_features(later: Sequence[int], sounds: Sequence[str]) -> list[int]:
    """What is known from the sounds of the later letters, nearest first. Sound 0 is silence."""
    said = "".join([sounds[sound] for sound in later])
    nearest = [*later, *[0] * _SOUNDS_REMEMBERED][:_SOUNDS_REMEMBERED]
    counts = said.count("1"), sum(map(said.count, "012"))
    return [*(FIRST_SOUND + sound for sound in nearest), *map(_count, counts)]


def _count(number: int) -> int:
    return _FIRST_COUNT + min(number, _LARGEST_COUNT)


def logits(weights: Mapping[str, Any], features: Any) -> Any:
    """The network, for NumPy arrays in use and PyTorch tensors in training."""
    hidden = weights["embedding"][features].reshape(len(features), -1)
    for layer in "12":
        hidden = (hidden @ weights[f"weight{layer}"] + weights[f"bias{layer}"]).clip(min=0)
    return hidden @ weights["weight3"] + weights["bias3"]


@cache
def _model() -> tuple[dict[str, Any], list[str]]:
    with np.load(MODEL) as stored:
        return {name: stored[name].astype(np.float32) for name in stored if name != "sounds"}, stored["sounds"].tolist()


@lru_cache(maxsize=256)
def guess(word: str) -> tuple[Reading, ...]:
    """The likeliest readings of a word spelt with a-z and apostrophes, best first; none if no guess has a vowel."""
    weights, sounds = _model()
    paths: list[tuple[int, ...]] = [()]
    scores = np.zeros(1)
    for letters in reversed(letter_features(word)):
        step = logits(weights, np.array([letters + sound_features(path, sounds) for path in paths]))
        step -= step.max(axis=1, keepdims=True)
        totals = (scores[:, None] + step - np.log(np.exp(step).sum(axis=1, keepdims=True))).ravel()
        best = np.argsort(-totals)[:_BEAM]
        paths = [(choice % len(sounds), *paths[choice // len(sounds)]) for choice in best.tolist()]
        scores = totals[best]
    odds: dict[Reading, float] = {}
    for path, score in zip(paths, scores - scores[0], strict=True):
        phones = tuple(" ".join(sounds[sound] for sound in path).split())
        if any(map(is_vowel, phones)):
            reading = with_primary_stress(phones)
            odds[reading] = odds.get(reading, 0.0) + float(np.exp(score))
    ranked = sorted(odds, key=lambda reading: -odds[reading])[:_MOST_GUESSES]
    return tuple(reading for reading in ranked if odds[reading] >= _CLOSE * odds[ranked[0]])
