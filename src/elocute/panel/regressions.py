"""The sentences and words on which a candidate does worse than its baseline."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from elocute.panel.counting import missed_words
from elocute.panel.explain.charges import is_runaway
from elocute.panel.study import Cell, Study

MOST_LISTED = 100


class Pair(NamedTuple):
    """Two systems' cells for one task. There are several only if a voice said a sentence more than once."""

    baseline: list[Cell]
    candidate: list[Cell]

    @property
    def words(self) -> int:
        return self.baseline[0].words

    @property
    def errors(self) -> tuple[float, float]:
        before, after = (sum(cell.errors or 0 for cell in cells) / len(cells) for cells in self)
        return before, after


@dataclass(frozen=True)
class WorseSentence:
    text: str
    baseline_errors: float  # over all its cells
    candidate_errors: float
    baseline_transcript: str  # of the cell that got most worse
    candidate_transcript: str
    failure: str | None  # of the candidate, in that cell
    runaway: bool


@dataclass(frozen=True)
class WorseWord:
    word: str
    said: int
    baseline_errors: float
    candidate_errors: float


def worse_sentences(study: Study, pairs: Sequence[Pair]) -> list[WorseSentence]:
    by_sentence = defaultdict(list)
    for pair in pairs:
        by_sentence[pair.baseline[0].sentence].append((*pair.errors, pair))
    found = []
    for sentence, rows in by_sentence.items():
        before, after = sum(row[0] for row in rows), sum(row[1] for row in rows)
        if after > before:
            worst = max(rows, key=lambda row: row[1] - row[0])[2]
            old, new = (max(cells, key=lambda cell: cell.errors or 0) for cells in worst)
            heard = old.transcript or "", new.transcript or ""
            found.append(
                WorseSentence(study.sentences[sentence].text, before, after, *heard, new.failure, is_runaway(new))
            )
    return sorted(found, key=lambda row: row.baseline_errors - row.candidate_errors)[:MOST_LISTED]


def worse_words(study: Study, pairs: Sequence[Pair]) -> list[WorseWord]:
    """A failed call or a runaway is no fault of any one word, so those pairs are left out."""
    totals: dict[str, list[float]] = defaultdict(lambda: [0, 0, 0])
    for pair in pairs:
        if any(cell.failure or is_runaway(cell) for cells in pair for cell in cells):
            continue
        words = (reference := study.sentences[pair.baseline[0].sentence].normalised).split()
        for word in words:
            totals[word][2] += 1
        for side, cells in enumerate(pair):
            for cell in cells:
                for place in missed_words(reference, cell.normalised or ""):
                    totals[words[place]][side] += 1 / len(cells)
    found = (WorseWord(word, int(said), old, new) for word, (old, new, said) in totals.items() if new > old)
    # By how far the rise is beyond chance, or the commonest words would always lead.
    return sorted(found, key=_surprise, reverse=True)[:MOST_LISTED]


def _surprise(word: WorseWord) -> float:
    return float((word.candidate_errors - word.baseline_errors) / (word.candidate_errors + word.baseline_errors) ** 0.5)
