"""The league table of a study's recognizers or voices, by WER, with the places that the paired test leaves open."""

from dataclasses import asdict, dataclass

import numpy as np

from elocute.irt.arrays import Array
from elocute.irt.estimates import Estimates
from elocute.irt.groups import Groups
from elocute.irt.records import Record
from elocute.panel.explain.charges import Charges
from elocute.panel.explain.contest import Contest, Entries
from elocute.panel.explain.standings import MOST_COMPARED, add_estimates, add_places, error_rates


@dataclass(frozen=True)
class League:
    rows: list[Record]  # best first
    contest: Contest | None  # None with too many systems to compare


def league(charges: Charges, name: str, estimates: Estimates | None) -> League:
    """`name` is that of the IRT estimate, which is shown beside WER and has no say in the order."""
    entries = Entries.of(charges.counted, charges.doubtful, charges.system, charges.task)
    known = slice(len(charges.counted))
    systems = Groups.of(map(charges.system, charges.counted))
    sentences = Groups.of(cell.sentence for cell in charges.counted)
    rated = {row["id"]: row for row in error_rates(entries.errors[known], entries.words[known], systems, sentences)}
    unrated = {"wer": None, "wer_interval": None, "errors": 0, "words": 0}
    rows = {id: {"id": id} | rated.get(id, unrated) | asdict(tally) for id, tally in charges.tallies().items()}
    add_estimates(rows, name, estimates)
    contest = Contest(entries) if len(entries.system) <= MOST_COMPARED else None
    if contest:
        # Those with no WER come last among the contest's systems, and get no place.
        ahead = contest.ahead(unpaired=charges.side == "voice")[: len(rated), : len(rated)]
        add_places(rows, systems.ids, ahead)
        order = [systems.ids[place] for place in _listed(contest, ahead)]
    else:
        order = sorted(rated, key=lambda id: rated[id]["wer"])
    return League([rows[id] for id in (*order, *(id for id in rows if id not in rated))], contest)


def _listed(contest: Contest, ahead: Array) -> list[int]:
    """A system with cells missing comes first only if it is ahead of every complete one."""
    order = [place for place in contest.order().tolist() if place < len(ahead)]
    complete = np.flatnonzero(contest.complete[order])
    if len(complete) and not ahead[order[0], order[complete[0]]]:
        order.insert(0, order.pop(complete[0]))
    return order
