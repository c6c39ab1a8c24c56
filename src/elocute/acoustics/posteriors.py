"""What the phone head says about each frame."""

from dataclasses import dataclass

import numpy as np

from elocute.acoustics.framing import Ints
from elocute.audio import Floats
from elocute.text.phones import PHONES

# Columns of the head's output that follow the phones.
BLANK, SILENCE = len(PHONES), len(PHONES) + 1


@dataclass(frozen=True)
class Posteriors:
    """Probabilities for each frame.

    CTC marks each phone with a spike of a frame or two, and the blank fills the rest. The head also learns
    which phone every frame belongs to, and whether it is silence, which is what boundaries and LPP need.
    """

    phones: Floats  # frames by phones; each row sums to 1, without the blank
    spike: Floats  # of not being CTC's blank
    speech: Floats  # of not being silence

    @classmethod
    def from_logits(cls, logits: Floats) -> Posteriors:
        logits = logits.astype(np.float64)
        phones = np.exp((logits[:, :BLANK] - logits[:, :BLANK].max(axis=1, keepdims=True)).clip(-30))
        spike, speech = 1 / (1 + np.exp(logits[:, BLANK:].clip(-20, 20).T))
        return cls(phones / phones.sum(axis=1, keepdims=True), spike, speech)

    def __getitem__(self, frames: slice | Ints) -> Posteriors:
        return Posteriors(self.phones[frames], self.spike[frames], self.speech[frames])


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
