"""Real speech, cut at its phone boundaries and put together wrongly.

The encoder knows English, and in "I sink so" it half hears "think". A phone head trained only on right words leans on
that knowledge, and misses the very mistakes that learners make. Spliced speech is labelled with what is really there.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from elocute.acoustics.framing import HOP, Ints
from elocute.audio import Floats
from elocute.text.phones import PHONES
from elocute.training.slips import chances_of_others

STEP = HOP // 2  # samples for each label of a timeline
_SWAP, _DROP, _JUMP = 0.15, 0.03, 0.4
_LONGEST = 60  # phones and pauses in recombined speech
_FADE = np.linspace(0, 1, 32, dtype=np.float32)


@dataclass(frozen=True)
class Piece:
    """A run of one label in a timeline."""

    label: int
    start: int
    end: int

    @property
    def is_phone(self) -> bool:
        return self.label < len(PHONES)

    @property
    def middle(self) -> int:
        return (self.start + self.end) // 2


def cut(timeline: Ints) -> list[Piece]:
    starts = np.flatnonzero(np.diff(timeline, prepend=-1)).tolist()
    return [Piece(int(timeline[a]), a, b) for a, b in zip(starts, [*starts[1:], len(timeline)], strict=True)]


def mispronounce(pieces: list[Piece], rng: np.random.Generator) -> list[Piece]:
    """Some phones are dropped, and some replaced by another from the same recording, a close one if there is any."""
    donors = [piece for piece in pieces if piece.is_phone]
    edited = []
    for piece, draw in zip(pieces, rng.random(len(pieces)), strict=True):
        if not piece.is_phone or draw > _SWAP + _DROP:
            edited.append(piece)
        elif draw < _SWAP:
            chances = chances_of_others(PHONES[piece.label], True)[[donor.label for donor in donors]] + 1e-9
            edited.append(donors[rng.choice(len(donors), p=chances / chances.sum())])
    return edited


def excerpt(pieces: list[Piece], rng: np.random.Generator) -> list[Piece]:
    """One to five phones, as when a learner practises a sound or a word."""
    first = int(rng.choice([place for place, piece in enumerate(pieces) if piece.is_phone]))
    return pieces[first : first + int(rng.integers(1, 6))]


def recombine(pieces: list[Piece], names: Sequence[str], rng: np.random.Generator) -> tuple[list[Piece], list[int]]:
    """Made-up words in the speaker's voice, and the places of their phones among the `pieces`, which have `names`.

    Playback now and then jumps from the middle of a phone to the middle of another of its name, so that every passage
    from one phone to the next is a real one.
    """
    alike: dict[str, list[int]] = {}
    for place, name in enumerate(names):
        alike.setdefault(name, []).append(place)
    place = int(rng.integers(max(1, len(pieces) - _LONGEST)))
    start, runs, order = pieces[place].start, [], []
    for _ in range(min(len(pieces), _LONGEST)):
        order.append(place)
        if rng.random() < _JUMP:
            other = int(rng.choice(alike[names[place]]))
            runs.append(Piece(0, start, pieces[place].middle))
            place, start = other, pieces[other].middle
        if place == len(pieces) - 1:
            break
        place += 1
    else:
        place -= 1
    return [run for run in [*runs, Piece(0, start, pieces[place].end)] if run.end > run.start], order


def join(samples: Floats, pieces: list[Piece]) -> Floats:
    """The pieces' audio, faded for 2 ms on each side of a cut so that it does not click."""
    samples = np.pad(samples, (0, 4 * STEP))  # a timeline can end just past the audio
    parts = [samples[piece.start * STEP : piece.end * STEP].copy() for piece in pieces]
    for place, (piece, part) in enumerate(zip(pieces, parts, strict=True)):
        if place == 0 or pieces[place - 1].end != piece.start:
            part[: len(_FADE)] *= _FADE
            parts[place - 1][-len(_FADE) :] *= _FADE[::-1]
    return np.concatenate(parts)
