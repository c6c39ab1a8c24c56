"""What counts against each voice or recognizer: its errors, and the calls that it failed by its own fault."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, replace

from elocute.panel.counting import runs_away
from elocute.panel.failures import Cause, Side
from elocute.panel.study import Cell


@dataclass(frozen=True)
class Tally:
    """A system's cells by what became of them."""

    cells: int = 0  # with a transcript
    failed: int = 0  # without one, for whatever reason
    faults: int = 0  # of those, its own: each counts as all wrong
    unexplained: int = 0  # of those, the ones that may be its own
    runaway: int = 0
    cut_short: int = 0


@dataclass(frozen=True)
class Charges:
    side: Side
    counted: list[Cell]  # transcripts; and faults, as if nothing had been heard
    doubtful: list[Cell]  # unexplained failures, in that same form
    missing: list[Cell]  # other failures

    @classmethod
    def of(cls, cells: Iterable[Cell], side: Side, blame: Mapping[Cell, tuple[Side, Cause]]) -> Charges:
        found = cls(side, [], [], [])
        for cell in cells:
            if cell.failure is None:
                found.counted.append(cell)
            elif blame[cell] == (side, "system"):
                found.counted.append(all_wrong(cell))
            elif blame[cell] == (side, "unknown"):
                found.doubtful.append(all_wrong(cell))
            else:
                found.missing.append(cell)
        return found

    def system(self, cell: Cell) -> str:
        return cell.recognizer if self.side == "recognizer" else cell.voice or ""

    def task(self, cell: Cell) -> Hashable:
        """What two systems must have in common for their cells to be a pair."""
        return (cell.speech, cell.noise) if self.side == "recognizer" else (cell.sentence, cell.noise, cell.recognizer)

    def tallies(self) -> dict[str, Tally]:
        heard, faults = ([cell for cell in self.counted if bool(cell.failure) == failed] for failed in (False, True))
        kinds = (
            heard,
            [*faults, *self.doubtful, *self.missing],
            faults,
            self.doubtful,
            filter(is_runaway, heard),
            (cell for cell in heard if cell.cut_short),
        )
        counts = [Counter(map(self.system, cells)) for cells in kinds]
        return {id: Tally(*(count[id] for count in counts)) for id in counts[0] + counts[1]}


def all_wrong(cell: Cell) -> Cell:
    return replace(cell, transcript="", normalised="", errors=cell.words)


def is_runaway(cell: Cell) -> bool:
    return runs_away(cell.normalised or "", cell.words)


def clean_cells(cells: Iterable[Cell]) -> list[Cell]:
    """Noise is no fault of a voice or a sentence, so those are judged on the clean clips, if any was heard."""
    cells = list(cells)
    clean = [cell for cell in cells if cell.noise is None]
    return clean if any(cell.failure is None for cell in clean) else cells
