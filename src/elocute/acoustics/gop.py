"""Goodness of pronunciation: how well the frames support each expected phone against every other."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from elocute.acoustics.alignment import cumulate, hold
from elocute.acoustics.framing import Ints
from elocute.acoustics.posteriors import Posteriors
from elocute.audio import Floats
from elocute.text.phones import PHONES

DELETED = len(PHONES)  # the column of `alternatives` after the phones
_LONGEST = 8  # frames that a substitute's spike may last; real ones last one to three


def span_means(values: Floats, start: Ints, end: Ints) -> Floats:
    sums = np.empty((len(start), values.shape[1]), np.float32)
    for row, a, b in zip(sums, start.tolist(), end.tolist(), strict=True):
        np.add.reduce(values[a:b], out=row)
    return np.asarray(sums / (end - start)[:, None].astype(np.float32))


def lpp_lpr(posteriors: Posteriors, phones: Ints, start: Ints, end: Ints) -> Floats:
    """Hu et al. (2015): every phone's mean log posterior over the span, then each less the expected phone's."""
    lpp = span_means(np.log(posteriors.phones[start[0] : end[-1]]), start - start[0], end - start[0])
    return np.hstack([lpp, lpp - lpp[np.arange(len(phones)), phones, None]])


def alternatives(posteriors: Posteriors, phones: Ints) -> Floats:
    """For each expected phone, the log posterior that each phone was said in its place, or (last) none.

    Each alternative's likelihood sums over all CTC alignments, so no boundary matters (Cao et al., 2024).
    There must be at least twice as many frames as phones.
    """
    # Every path is measured against the one of blanks alone, so that a blank costs nothing.
    odds = posteriors.phones.T * (posteriors.spike / (1 - posteriors.spike))
    states = cumulate(odds[phones])
    _, before = _prefixes(states, phones)
    after_spike, after = _prefixes(states[::-1, -1:] - states[::-1, ::-1], phones[::-1])[:, ::-1, ::-1]
    frames = len(posteriors.spike)

    # runs[q, d, t]: phone q fills frames t to t + d.
    runs = np.zeros((DELETED, _LONGEST, frames))
    runs[:, 0] = odds
    for d in range(1, _LONGEST):
        np.multiply(runs[:, d - 1, :-d], runs[:, 0, d:], out=runs[:, d, :-d])
    # room[n, d, t]: the other phones leave frames t to t + d to phone n. Two more frames allow for blanks, below.
    leaving = np.hstack([after[:, 1:], np.full((len(phones), _LONGEST + 1), -np.inf)])
    top = (before[:, :-1] + after[:, 1:]).max(axis=1, keepdims=True, initial=-1e9)
    room = (before[:, :-1] - top)[:, None] + sliding_window_view(leaving, frames, axis=1)
    np.exp(room.clip(-500, out=room), out=room)  # exp is slow where it underflows
    sums = np.vecdot(room[:, :_LONGEST].reshape(len(phones), 1, -1), runs.reshape(DELETED, -1))

    # CTC needs a blank between two phones that are the same, which matters when the substitute equals a neighbour.
    left, right = np.append(-1, phones[:-1]), np.append(phones[1:], -2)
    for n, neighbours in enumerate(zip(left.tolist(), right.tolist(), strict=True)):
        for q in {*neighbours} - {-1, -2}:
            early, blanks = int(q == neighbours[0]), neighbours.count(q)
            sums[n, q] = np.vdot(room[n, blanks : blanks + _LONGEST, : frames - early], runs[q, :, early:])
    joined = np.where((left == right)[:, None], _then_blank(before), before) + after_spike
    scores = np.column_stack([np.log(sums + 1e-300) + top, np.logaddexp.reduce(joined, axis=1)])
    return np.asarray(scores - np.logaddexp.reduce(scores, axis=1, keepdims=True))


def _prefixes(states: Floats, phones: Ints) -> Floats:
    """Log odds of the phones before each phone, by frames used: ending on a spike, and ending anyhow."""
    sums = np.full((2, *states.shape), -np.inf)
    spike, anyhow = sums
    spike[0, 0] = anyhow[0] = 0
    for n in range(len(phones) - 1):
        repeated = n and phones[n] == phones[n - 1]
        spike[n + 1] = hold(_then_blank(anyhow[n]) if repeated else anyhow[n], states[n], np.logaddexp)
        np.logaddexp.accumulate(spike[n + 1], out=anyhow[n + 1])
    return sums


def _then_blank(scores: Floats) -> Floats:
    later = np.full(scores.shape, -np.inf)
    later[..., 1:] = scores[..., :-1]
    return later
