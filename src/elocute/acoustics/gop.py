"""Goodness of pronunciation: how well the frames support each expected phone against every other."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from elocute.acoustics.alignment import cumulate, hold
from elocute.acoustics.framing import Ints
from elocute.acoustics.posteriors import Ctc, Posteriors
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


def alternatives(posteriors: Ctc, phones: Ints) -> Floats:
    """For each expected phone, the log posterior that each phone was said in its place, or (last) none."""
    return Edits(posteriors, phones).alternatives()


class Edits:
    """How likely each text is that differs from `phones` in one place.

    Each likelihood sums over all CTC alignments, so no boundary matters (Cao et al., 2024). It is measured against
    the path of blanks alone, so that a blank costs nothing. There must be at least twice as many frames as phones.
    """

    def __init__(self, posteriors: Ctc, phones: Ints) -> None:
        odds = against_blank(posteriors)
        states = cumulate(odds[phones])
        self._phones = phones
        # Row n is for the phones before phone n, or from it on.
        _, self._before = prefixes(states, phones)
        self._spike_next, self._after = prefixes(states[::-1, -1:] - states[::-1, ::-1], phones[::-1])[:, ::-1, ::-1]
        # runs[q, d, t]: phone q fills frames t to t + d.
        self._runs = np.zeros((DELETED, _LONGEST, odds.shape[1]))
        self._runs[:, 0] = odds
        for d in range(1, _LONGEST):
            np.multiply(self._runs[:, d - 1, :-d], odds[:, d:], out=self._runs[:, d, :-d])

    def alternatives(self) -> Floats:
        phones, before, runs = self._phones, self._before[:-1], self._runs
        # Two more frames of room allow for blanks, below.
        sums, top, room = self._fill(before, self._after[1:], _LONGEST + 2)
        # CTC needs a blank between two phones that are the same, which matters when the substitute equals a neighbour.
        left, right = np.append(-1, phones[:-1]), np.append(phones[1:], -2)
        for n, neighbours in enumerate(zip(left.tolist(), right.tolist(), strict=True)):
            for q in {*neighbours} - {-1, -2}:
                early, blanks = int(q == neighbours[0]), neighbours.count(q)
                sums[n, q] = np.vdot(room[n, blanks : blanks + _LONGEST, : runs.shape[2] - early], runs[q, :, early:])
        joined = np.where((left == right)[:, None], _then_blank(before), before) + self._spike_next[1:]
        scores = np.column_stack([np.log(sums + 1e-300) + top, log_sum(joined)])
        return np.asarray(scores - log_sum(scores)[:, None])

    def additions(self) -> Floats:
        """Before each phone, and after the last: the log odds that each phone was added. A doubled one is not."""
        sums, top, _ = self._fill(self._before, self._after, _LONGEST)
        rows = np.arange(len(self._phones))
        sums[rows, self._phones] = sums[rows + 1, self._phones] = 0
        return np.asarray(np.log(sums + 1e-300) + top - self._before[-1, -1])

    def _fill(self, before: Floats, after: Floats, longest: int) -> tuple[Floats, Floats, Floats]:
        """For each row, each phone's odds between `before` and `after`, in units of exp(top).

        room[n, d, t] is what the rest of row n scores if it leaves frames t to t + d free.
        """
        leaving = np.hstack([after[:, 1:], np.full((len(after), longest - 1), -np.inf)])
        top = (before[:, :-1] + after[:, 1:]).max(axis=1, keepdims=True, initial=-1e9)
        room = (before[:, :-1] - top)[:, None] + sliding_window_view(leaving, self._runs.shape[2], axis=1)
        np.exp(room.clip(-500, out=room), out=room)  # exp is slow where it underflows
        return np.vecdot(room[:, :_LONGEST].reshape(len(room), 1, -1), self._runs.reshape(DELETED, -1)), top, room


def against_blank(posteriors: Ctc) -> Floats:
    """Phones by frames."""
    return np.asarray(posteriors.phones.T * (posteriors.spike / (1 - posteriors.spike)))


def log_sum(values: Floats) -> Floats:
    """Along the last axis. Several times as fast as `np.logaddexp.reduce`."""
    top = values.max(axis=-1, initial=-1e9)
    return np.asarray(np.log(np.exp((values - top[..., None]).clip(-500)).sum(axis=-1)) + top)


def prefixes(states: Floats, phones: Ints, start: Floats | float = 0) -> Floats:
    """Log odds of the first 0, 1, ... phones, by frames used: ending on a spike, and ending anyhow."""
    sums = np.full((2, len(phones) + 1, states.shape[1]), -np.inf)
    spike, anyhow = sums
    spike[0, 0], anyhow[0] = 0, start
    for n in range(len(phones)):
        repeated = n and phones[n] == phones[n - 1]
        spike[n + 1] = hold(_then_blank(anyhow[n]) if repeated else anyhow[n], states[n], np.logaddexp)
        np.logaddexp.accumulate(spike[n + 1], out=anyhow[n + 1])
    return sums


def _then_blank(scores: Floats) -> Floats:
    later = np.full(scores.shape, -np.inf)
    later[..., 1:] = scores[..., :-1]
    return later
