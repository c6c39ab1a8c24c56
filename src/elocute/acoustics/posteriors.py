"""What the phone heads say about each frame."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from elocute.acoustics.framing import Ints
from elocute.audio import Floats
from elocute.text.phones import PHONES

# Columns of a head's output that follow the phones. The slip head's last is for an unstressed vowel.
BLANK = len(PHONES)
SILENCE = WEAK = BLANK + 1


@dataclass(frozen=True)
class Ctc:
    """Probabilities for each frame. CTC marks a phone with a spike of a frame or two, and blanks fill the rest."""

    phones: Floats  # frames by phones; each row sums to 1, without the blank
    spike: Floats  # of not being CTC's blank

    @classmethod
    def from_logits(cls, logits: Floats) -> Self:
        """After the phones, each column gives the log odds against one of the other fields."""
        logits = logits.astype(np.float64)
        phones = np.exp((logits[:, :BLANK] - logits[:, :BLANK].max(axis=1, keepdims=True)).clip(-30))
        return cls(phones / phones.sum(axis=1, keepdims=True), *1 / (1 + np.exp(logits[:, BLANK:].clip(-20, 20).T)))

    def __getitem__(self, frames: slice | Ints) -> Self:
        return type(self)(*(values[frames] for values in vars(self).values()))


@dataclass(frozen=True)
class Posteriors(Ctc):
    """The learners' head's. It also learns which phone every frame belongs to, which boundaries and LPP need."""

    speech: Floats  # of not being silence


@dataclass(frozen=True)
class SlipPosteriors(Ctc):
    """The slip head's. It learns only from speech in which every phone is known, so no slip is passed off as right."""

    stressed: Floats  # of a vowel's having its word's main stress


@dataclass(frozen=True)
class Spikes:
    """The phones heard with no text in mind, faint ones included."""

    start: Ints
    peak: Ints
    end: Ints
    presence: Floats  # the probability that a phone is there at all
    phones: Floats  # spikes by phones

    def __len__(self) -> int:
        return len(self.peak)


def find_spikes(posteriors: Posteriors, faintest: float = 0.02) -> Spikes:
    best = np.where(posteriors.spike > faintest, posteriors.phones.argmax(axis=1), BLANK)
    start = np.flatnonzero(np.diff(best, prepend=-1))
    end = np.append(start[1:], len(best))
    weighted = np.add.reduceat(posteriors.phones * posteriors.spike[:, None], start)
    # Summed, because heads that put one spike in neighbouring frames each give it a part of their mean.
    presence = np.add.reduceat(posteriors.spike, start).clip(max=1 - 1e-6)
    peak = np.lexsort((-posteriors.spike, np.repeat(start, end - start)))[start]
    keep = best[start] != BLANK
    phones = weighted[keep] / weighted[keep].sum(axis=1, keepdims=True)
    return Spikes(start[keep], peak[keep], end[keep], presence[keep], phones)
