"""The release gate: whether a candidate voice or recognizer is no worse than a baseline."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import asdict, dataclass
from statistics import median
from typing import Any, Literal

from elocute.errors import InputError
from elocute.irt.estimates import Z95
from elocute.panel.explain.charges import Charges, Tally, all_wrong, clean_cells
from elocute.panel.explain.contest import Contest, Entries, Gap
from elocute.panel.explain.factors import speakers
from elocute.panel.failures import Side, blamed
from elocute.panel.fields import remedy
from elocute.panel.regressions import Pair, WorseSentence, WorseWord, worse_sentences, worse_words
from elocute.panel.study import Cell, Details, Study
from elocute.plurals import counted

type Verdict = Literal["no_worse", "worse", "undecided"]

FORMAT = 1
MARGIN = 0.01
_SAME = 1e-9
_LEAST_SENTENCES = 6  # for an interval
_FOUR_IN_FIVE = 2.8  # standard errors between a difference and the margin, for that chance of a verdict


@dataclass(frozen=True)
class System:
    id: str
    wer: float | None  # on the cells that both systems have
    counts: Tally
    not_run: int  # cells that only the other system was given
    failures: dict[str, int]  # the commonest reasons
    seconds: float | None  # the median call
    real_time_factor: float | None  # the median of a call's time over its audio's


@dataclass(frozen=True)
class Comparison:
    """Rates and the margin are fractions. The difference is the candidate's WER less the baseline's."""

    kind: Side
    verdict: Verdict
    reason: str
    margin: float
    difference: float | None
    interval: tuple[float, float] | None
    sentences: int
    more_sentences: int | None  # for a four in five chance of a verdict, if the difference stays as it is
    baseline: System
    candidate: System
    worse_sentences: list[WorseSentence]
    worse_words: list[WorseWord]
    normaliser: str

    @property
    def at_margin(self) -> bool:
        return self.difference is not None and abs(self.difference - self.margin) < _SAME

    def to_dict(self) -> dict[str, Any]:
        return {"format": FORMAT} | asdict(self)


def compare(
    study: Study, baseline: str, candidate: str, margin: float = MARGIN, kind: Side | None = None
) -> Comparison:
    """Both are recognizers, or both are voice settings or speakers. `kind` says which, if the ids could be either."""
    if not 0 <= margin <= 1:
        raise InputError(f"the margin must be from 0 to 100 points of WER, not {100 * margin:g}")
    ids = baseline, candidate
    side, owner = _owners(study, ids, kind)
    cells = study.cells if side == "recognizer" else clean_cells(study.cells)
    whole = Charges.of(cells, side, blamed(study))
    task = _task(study, whole, matching_levels=len(owner) > 2 or not owner.keys() >= set(ids))
    old, new = (_only(whole, {name for name in owner if owner[name] == id}) for id in ids)
    given = [{task(cell) for cell in (*own.counted, *own.doubtful, *own.missing)} for own in (old, new)]
    if given[0].isdisjoint(given[1]):
        raise InputError(f"{baseline!r} and {candidate!r} have no sentence in common under the same conditions")
    # A candidate must not pass by leaving out what it could not do.
    skipped = [all_wrong(cell) for cell in old.counted if task(cell) not in given[1]]

    pairs = _pairs(old.counted, new.counted, task)
    gap, at_worst, broken = _gaps(old, new, skipped, task) if pairs else (None, None, False)
    verdict, reason, more = _decide(gap, at_worst, broken, margin, len(new.doubtful) + len(skipped))
    words = sum(pair.words for pair in pairs)
    rates = [sum(pair.errors[place] for pair in pairs) / words if words else None for place in (0, 1)]
    return Comparison(
        side,
        verdict,
        reason,
        margin,
        gap.difference if gap else None,
        gap.interval if gap else None,
        gap.sentences if gap else 0,
        more,
        _system(study, baseline, old, rates[0], len(given[1] - given[0])),
        _system(study, candidate, new, rates[1], len(given[0] - given[1])),
        worse_sentences(study, pairs),
        worse_words(study, pairs),
        study.normaliser,
    )


def _owners(study: Study, ids: tuple[str, str], kind: Side | None) -> tuple[Side, dict[str, str]]:
    """The kind of the two systems, and which of them each recognizer or voice setting belongs to."""
    speaker = {setting: name for setting, name in speakers(study).items() if setting is not None}
    known: dict[Side, list[str]] = {"recognizer": [*study.recognizers], "voice": [*speaker, *speaker.values()]}
    known = {side: names for side, names in known.items() if kind in (None, side)}
    names = list(dict.fromkeys(name for own in known.values() for name in own))
    for id in ids:
        if id not in names:
            hint = remedy(id, names) if names else "it has none"
            raise InputError(f"the study has no {' or '.join(known)} {id!r}: {hint}"[:400])
    sides = [side for side, own in known.items() if set(ids) <= set(own)]
    if len(sides) != 1:
        raise InputError(
            "those ids name both voices and recognizers: add --kind voice or --kind recognizer"
            if sides
            else "one of the two is a voice and the other a recognizer: name two of a kind"
        )
    first, second = (
        [id] if sides[0] == "recognizer" or id in speaker else [s for s in speaker if speaker[s] == id] for id in ids
    )
    if set(first) & set(second):
        raise InputError("the baseline and the candidate are the same: name two systems")
    return sides[0], dict.fromkeys(first, ids[0]) | dict.fromkeys(second, ids[1])


def _task(study: Study, charges: Charges, matching_levels: bool) -> Callable[[Cell], Hashable]:
    """Whole speakers are compared at the same pitch and rate."""
    levels = {id: (v.attributes.get("pitch"), v.attributes.get("rate")) for id, v in study.voices.items()}
    return (lambda cell: (charges.task(cell), levels[charges.system(cell)])) if matching_levels else charges.task


def _only(charges: Charges, systems: set[str]) -> Charges:
    kinds = charges.counted, charges.doubtful, charges.missing
    return Charges(charges.side, *([cell for cell in cells if charges.system(cell) in systems] for cells in kinds))


def _pairs(old: Sequence[Cell], new: Sequence[Cell], task: Callable[[Cell], Hashable]) -> list[Pair]:
    by_task: dict[Hashable, Pair] = defaultdict(lambda: Pair([], []))
    for place, cells in enumerate((old, new)):
        for cell in cells:
            by_task[task(cell)][place].append(cell)
    return [pair for pair in by_task.values() if all(pair)]


def _gaps(
    old: Charges, new: Charges, skipped: list[Cell], task: Callable[[Cell], Hashable]
) -> tuple[Gap | None, Gap | None, bool]:
    """As measured; with the candidate's doubtful and skipped cells all wrong; and whether it is broken."""
    baseline = set(map(id, (*old.counted, *old.doubtful)))
    cells, doubtful = [*old.counted, *new.counted], [*old.doubtful, *new.doubtful, *skipped]
    contest = Contest(Entries.of(cells, doubtful, lambda cell: "old" if id(cell) in baseline else "new", task))
    return contest.gaps(1)[0], contest.gaps(1, at_worst=True)[0], bool(contest.outlasts[0, 1])


def _decide(
    gap: Gap | None, at_worst: Gap | None, broken: bool, margin: float, in_doubt: int
) -> tuple[Verdict, str, int | None]:
    if gap is None or at_worst is None:
        return "undecided", "no cell has a result from both, so run the failed ones again", None
    if broken and gap.difference > margin:
        return "worse", "it fails a third of its cells or more by its own fault, and the baseline fails none", None
    if gap.interval and gap.interval[0] > margin:
        return "worse", "the whole interval is above the margin", None
    if at_worst.interval and at_worst.interval[1] <= margin:
        return "no_worse", "the whole interval is within the margin", None
    if gap.interval and gap.interval[1] <= margin:
        lacking = f"it lacks {counted(in_doubt, 'cell')} for no known reason, which could make it worse"
        return "undecided", f"{lacking}, so supply the results or the reasons", None
    reason = "the interval reaches to both sides of the margin" if gap.interval else "there are too few sentences"
    return "undecided", reason, _more_sentences(gap, margin)


def _more_sentences(gap: Gap, margin: float) -> int | None:
    """None if the difference is the margin itself, which no number of sentences would settle."""
    if (distance := abs(gap.difference - margin)) < _SAME:
        return None
    reach = abs(gap.interval[gap.difference < margin] - gap.difference) if gap.interval else 0.0
    error = max(gap.standard_error, reach / Z95)
    needed = math.ceil(gap.sentences * (_FOUR_IN_FIVE * error / distance) ** 2)
    return max(needed, _LEAST_SENTENCES, gap.sentences + 1) - gap.sentences


def _system(study: Study, id: str, own: Charges, wer: float | None, not_run: int) -> System:
    tallies = [asdict(tally) for tally in own.tallies().values()]
    counts = Tally(**{name: sum(tally[name] for tally in tallies) for name in asdict(Tally())})
    failures = Counter(cell.failure for cell in (*own.counted, *own.doubtful, *own.missing) if cell.failure)
    if own.side == "recognizer":
        calls = [(cell.seconds, study.details.get(cell.speech, Details()).duration) for cell in own.counted]
    else:
        speeches = {cell.speech for cell in own.counted} & study.details.keys()
        calls = [(study.details[speech].seconds, study.details[speech].duration) for speech in speeches]
    # Medians, since a first call may load a model.
    seconds = [spent for spent, _ in calls if spent is not None]
    factors = [spent / duration for spent, duration in calls if spent is not None and duration]
    speed = (median(values) if values else None for values in (seconds, factors))
    return System(id, wer, counts, not_run, dict(failures.most_common(5)), *speed)
