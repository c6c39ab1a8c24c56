"""The scorer's inputs for a phrase. Training and scoring both get them here."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from elocute.acoustics.encoder import Frames
from elocute.acoustics.framing import Ints, percentile
from elocute.acoustics.gop import DELETED, span_means
from elocute.acoustics.phrases import Phrase, phone_ids
from elocute.acoustics.pitch import VOICED
from elocute.acoustics.posteriors import Posteriors
from elocute.audio import Floats
from elocute.text.phones import is_vowel

type Features = dict[str, NDArray[Any]]

CONSONANT, ONLY_VOWEL, UNSTRESSED, PRIMARY, SECONDARY = STRESS_CLASSES = range(5)
ALTERNATIVES_WIDTH, PROSODY_WIDTH = DELETED + 5, 24


def stress_classes(word: Sequence[str]) -> list[int]:
    """The one stress convention: the digit of a one-syllable word is ignored, and a missing digit means 0."""
    several = sum(map(is_vowel, word)) > 1
    marked = {"1": PRIMARY, "2": SECONDARY}
    return [
        (marked.get(phone[-1], UNSTRESSED) if several else ONLY_VOWEL) if is_vowel(phone) else CONSONANT
        for phone in word
    ]


def contour(frames: Frames, start: int, end: int) -> Floats:
    """The voiced frames' pitch in semitones around their median, NaN where unvoiced or an octave away."""
    voiced = (frames.periodicity[start:end] > VOICED) & (frames.level[start:end] > -45)
    pitch = frames.pitch[start:end] - (percentile(frames.pitch[start:end][voiced], 50) if voiced.any() else 0)
    return np.where(voiced & (np.abs(pitch) < 9), pitch, np.nan)


def describe(phrase: Phrase, frames: Frames, posteriors: Posteriors) -> Features:
    """A row for each phone."""
    ids = phone_ids(phrase.phones)
    edges = np.searchsorted(phrase.word, np.arange(len(phrase.words) + 1))
    stress = np.concatenate([stress_classes(phrase.phones[a:b]) for a, b in pairwise(edges)])
    rows = np.arange(len(ids))
    others = phrase.alternatives.copy()
    own, others[rows, ids] = others[rows, ids], -np.inf
    odds = own - np.logaddexp.reduce(others, axis=1)
    summary = [odds.clip(-20, 20), np.exp(own), np.log(posteriors.spike[phrase.peak]), phrase.gop[rows, ids]]
    return {
        "phone": ids,
        "stress": stress,
        "word": phrase.word,
        "gop": phrase.gop.astype(np.float32),
        "alternatives": np.column_stack([phrase.alternatives.clip(-20), *summary]).astype(np.float32),
        "pooled": span_means(frames.features, phrase.start, phrase.end),
        "prosody": _prosody(phrase, frames, posteriors, stress, edges).astype(np.float32),
    }


def _prosody(phrase: Phrase, frames: Frames, posteriors: Posteriors, stress: Ints, edges: Ints) -> Floats:
    low, high = phrase.start[0], phrase.end[-1]
    start, end, word = phrase.start - low, phrase.end - low, phrase.word
    pitch = contour(frames, low, high)
    voiced = np.flatnonzero(~np.isnan(pitch))
    filled = np.interp(np.arange(high - low), voiced, pitch[voiced]) if len(voiced) else np.zeros(high - low)
    level = frames.level[low:high].clip(-60)
    tracks = np.column_stack([level, filled, frames.periodicity[low:high], posteriors.spike[low:high]])
    loudness, height, periodicity, spiking = span_means(tracks, start, end).T
    duration = np.log(end - start)
    pauses = np.log1p((start[1:] - end[:-1]).clip(0))
    peak = np.maximum.reduceat(level, start)

    # Stress is heard against the word's other vowels.
    vowel = stress != CONSONANT
    syllables = np.bincount(word, vowel)[word]
    cues = [duration, loudness, peak, height]
    contrasts = [vowel * (cue - np.bincount(word, cue * vowel)[word] / syllables.clip(1)) for cue in cues]
    syllable = np.cumsum(vowel) - np.append(0, np.cumsum(vowel))[edges[word]]
    place = np.arange(len(word))
    whole = [np.log((high - low) / len(word)), np.log(len(word)), filled.std(), 1 - (end - start).sum() / (high - low)]
    return np.column_stack(
        [
            *cues,
            *contrasts,
            periodicity,
            np.log1p(spiking * (end - start)),
            filled[end - 1] - filled[start],
            level[end - 1] - level[start],
            np.append(0, pauses),
            np.append(pauses, 0),
            place == edges[word],
            place == edges[word + 1] - 1,
            word == word[-1],
            syllables.clip(0, 5),
            vowel & (syllable == 1),
            vowel & (syllable == syllables),
            np.tile(whole, (len(word), 1)),
        ]
    )
