"""Systems side by side on the same tasks: how far apart their error rates are, and which are surely ahead.

Every system meets the same sentences, and a word that it lacks costs it once for each voice or recognizer. So the
sentences are the sample, and each gives one difference for a pair of systems.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import stdtr

from elocute.irt.arrays import Array, Matrix
from elocute.irt.groups import Groups, clustered_variance, encode
from elocute.panel.explain.halves import LEVEL, half_sums, ratio_intervals
from elocute.panel.study import Cell

# A system that fails this share of its cells, on this many sentences, is behind one that never fails, however small
# the study is.
BROKEN_SHARE, BROKEN_SENTENCES = 1 / 3, 3
# A sample may lack a rare error altogether, so an interval reaches at least this many to each side: the rule of three.
UNSEEN_ERRORS = 3


class Entries(NamedTuple):
    """A row for each cell. The doubtful ones count only at worst."""

    system: Groups
    task: Array  # a code, which systems share; a task has one sentence
    sentence: Array
    errors: Array
    words: Array
    fault: Array
    doubtful: Array

    @classmethod
    def of(
        cls,
        counted: Sequence[Cell],
        doubtful: Sequence[Cell],
        system: Callable[[Cell], str],
        task: Callable[[Cell], Hashable],
    ) -> Entries:
        cells = [*counted, *doubtful]
        in_doubt = np.arange(len(cells)) >= len(counted)
        return cls(
            Groups.of(map(system, cells)),
            encode(map(task, cells))[1],
            encode(cell.sentence for cell in cells)[1],
            np.array([cell.errors for cell in cells], float),
            np.array([cell.words for cell in cells], float),
            np.array([cell.failure is not None for cell in cells], bool) & ~in_doubt,
            in_doubt,
        )


@dataclass(frozen=True)
class Gap:
    """One system's WER less another's, on the tasks that both have."""

    difference: float
    interval: tuple[float, float] | None  # 95%; None with too few sentences
    standard_error: float
    sentences: int
    tasks: int


class _Versus(NamedTuple):
    """Systems by sentences: one system's errors less each other's, and the words and tasks that they share."""

    sentences: Array
    excess: Array
    words: Array
    tasks: Array


class Contest:
    def __init__(self, entries: Entries) -> None:
        self.ids, self._entries = entries.system.ids, entries
        self._sentences = int(entries.sentence.max()) + 1
        first = np.unique(entries.task, return_index=True)[1]
        order = np.argsort(entries.sentence[first], kind="stable")
        self._column = np.argsort(order)[entries.task]  # tasks, sentence by sentence
        self._sentence, self._words = entries.sentence[first[order]], entries.words[first[order]]
        self._known, self._worst = self._table(~entries.doubtful), self._table(np.ones_like(entries.doubtful))

    def gaps(self, system: int, *, at_worst: bool = False) -> list[Gap | None]:
        """This system against each; None where they share nothing. `at_worst`, its doubtful cells are all wrong."""
        sentences, excess, words, tasks = self._versus(system, self._worst if at_worst else self._known, self._known)
        found: list[Gap | None] = []
        for row, (low, high) in enumerate(ratio_intervals(excess, words, sentences, self._sentences).tolist()):
            if not (total := words[row].sum().item()):
                found.append(None)
                continue
            difference, least = excess[row].sum().item() / total, UNSEEN_ERRORS / total
            interval = min(low, difference - least), max(high, difference + least)
            count = int(np.count_nonzero(words[row]))
            error = np.linalg.norm(excess[row] - difference * words[row]) / total * (count / max(count - 1, 1)) ** 0.5
            bounded = bool(np.isfinite(interval).all())
            found.append(Gap(difference, interval if bounded else None, float(error), count, int(tasks[row].sum())))
        return found

    def ahead(self, *, unpaired: bool = False) -> Array:
        """Systems by systems: whether the row's is surely the better, even with its doubtful cells all wrong.

        The chance of any false lead in the whole table is `LEVEL`, since each lead is judged against the largest that
        chance gives to any pair. With `unpaired`, systems that share few tasks are compared as independent samples.
        """
        size, apart = len(self.ids), self._apart & unpaired
        leads, by_chance = np.zeros((size, size)), np.zeros(1, np.float32)
        for system in range(size):
            sentences, excess, _, _ = self._versus(system, self._worst, self._known)
            rivals = np.flatnonzero(excess.any(axis=1) & ~apart[system] & (np.arange(size) != system))
            if len(rivals):
                norms, totals = np.linalg.norm(excess[rivals], axis=1), excess[rivals].sum(axis=1)
                leads[system, rivals] = -totals / norms
                swapped = half_sums(2 * excess[rivals], sentences, self._sentences) - totals[:, None].astype(np.float32)
                by_chance = np.maximum(by_chance, (swapped / norms[:, None].astype(np.float32)).max(axis=0))
        # Counts of errors tie often. Half of the ties count, or the test would be far stricter than it says.
        by_chance = np.sort(by_chance)
        beyond = sum(len(by_chance) - np.searchsorted(by_chance, leads + slack) for slack in (-1e-5, 1e-5))
        pairs = max(size * (size - 1), 1)
        sure = (leads > 0) & (beyond / (2 * len(by_chance)) < LEVEL * (1 - apart.sum() / pairs))
        if apart.any():
            sure |= apart & (self._welch() < LEVEL / pairs)
        return np.asarray(sure | ((leads > 0) & self.outlasts))

    def order(self) -> Array:
        """Best first, by WER at worst. With cells missing, by the rates that best explain the gaps on shared tasks."""
        excess, words = (table * ~self._apart for table in self._totals)
        entries = self._entries
        rates = entries.system.sum(entries.errors) / entries.system.sum(entries.words)
        # A system's own rate weighs as one word, which decides only where it shares nothing.
        fitted = np.linalg.solve(np.diag(words.sum(axis=1) + 1) - words, excess.sum(axis=1) + rates)
        return np.argsort(fitted.round(8), kind="stable")

    @cached_property
    def outlasts(self) -> Array:
        """Systems by systems: whether the row's never fails, and the column's is broken."""
        system, _, sentence, _, _, fault, doubtful = self._entries
        failing = system.take(fault).cross(Groups(("",) * self._sentences, sentence[fault]))[1].sum()
        broken = (system.mean(fault) >= BROKEN_SHARE) & (failing >= BROKEN_SENTENCES)
        return np.asarray((system.sum(fault | doubtful) == 0)[:, None] & broken)

    @cached_property
    def complete(self) -> Array:
        """Whether each system has a result for every task."""
        return np.asarray(np.bincount(self._known.indices, minlength=len(self.ids)) == len(self._words))

    @cached_property
    def _totals(self) -> Array:
        """Systems by systems, at worst: the excess of errors, and the shared words."""
        rows = (self._versus(system, self._worst, self._worst) for system in range(len(self.ids)))
        return np.array([[row.excess.sum(axis=1), row.words.sum(axis=1)] for row in rows]).swapaxes(0, 1)

    @cached_property
    def _apart(self) -> Array:
        """Whether two systems share under half of the words of whichever has fewer."""
        words = self._totals[1]
        return np.asarray(2 * words < np.minimum.outer(words.diagonal(), words.diagonal()))

    def _welch(self) -> Array:
        """Systems by systems: the one-sided p that the row's rate, at worst, is the lower."""
        entries, sides = self._entries, []
        for rows in np.ones_like(entries.doubtful), ~entries.doubtful:
            system, sentence = entries.system.take(rows), Groups(("",) * self._sentences, entries.sentence[rows])
            words = np.maximum(system.sum(entries.words[rows]), 1)
            rate = system.sum(entries.errors[rows]) / words
            variance = clustered_variance(
                entries.errors[rows] - rate[system.codes] * entries.words[rows], system, sentence
            )
            sides.append(np.array([rate, np.maximum(variance, 1) / words**2, system.cross(sentence)[1].sum() - 1]))
        (rate, variance, freedom), (other_rate, other_variance, other_freedom) = sides[0][..., None], sides[1]
        both = variance + other_variance
        freedom = both**2 / (variance**2 / np.maximum(freedom, 1) + other_variance**2 / np.maximum(other_freedom, 1))
        return np.asarray(stdtr(freedom, (rate - other_rate) / np.sqrt(both)))

    def _table(self, rows: Array) -> Matrix:
        """Systems by tasks: the errors plus one, so that only a missing cell is zero. Repeated takes are averaged."""
        tasks = Groups(("",) * len(self._words), self._column[rows])
        cell, system, task = self._entries.system.take(rows).cross(tasks)
        values = cell.mean(self._entries.errors[rows]) + 1
        return sparse.csc_array((values, (system.codes, task.codes)), (len(self.ids), len(tasks)))

    def _versus(self, system: int, own: Matrix, others: Matrix) -> _Versus:
        row = own[[system]].toarray()[0]
        tasks = np.flatnonzero(row)
        rivals = others[:, tasks].toarray()
        shared = (rivals > 0) * 1.0
        sentences, starts = np.unique(self._sentence[tasks], return_index=True)
        tables = (row[tasks] - rivals) * shared, self._words[tasks] * shared, shared
        return _Versus(sentences, *(np.add.reduceat(table, starts, axis=1) for table in tables))
