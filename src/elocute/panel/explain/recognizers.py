"""Which recognizer is better, and how sure that is. The sentences are the sample, and the voices are given."""

from itertools import combinations

import numpy as np

from elocute.irt.fitting import Fit
from elocute.irt.groups import Groups, design_effect
from elocute.irt.records import Record
from elocute.panel.explain.answers import Answers
from elocute.panel.explain.charges import Charges
from elocute.panel.explain.league import league


def rank_recognizers(charges: Charges, answers: Answers, fit: Fit | None) -> tuple[list[Record], list[Record]]:
    """The recognizers, best first, and the difference within each pair. `answers` are the cells that count."""
    recognizer, whole = answers.recognizer, ~answers.cut_short
    ability = fit.ability.widened(design_effect(answers.accuracy, recognizer, answers.sentence)) if fit else None
    table = league(charges, "ability", ability)
    errors, words = recognizer.sum(answers.errors * whole), recognizer.sum(answers.words * whole)
    uncut = {id: float(wrong / total) for id, wrong, total in zip(recognizer.ids, errors, words, strict=True) if total}
    rows: list[Record] = [row | {"wer_uncut": uncut.get(row["id"])} for row in table.rows]

    assert table.contest, "a report has fewer recognizers than can be compared"
    places = {id: place for place, id in enumerate(recognizer.ids)}
    gaps = [table.contest.gaps(place) for place in places.values()]
    pairs = []
    for first, second in combinations(rows[: len(places)], 2):
        a, b = places[first["id"]], places[second["id"]]
        gap = gaps[a][b]
        pairs.append(
            {
                "first": first["id"],
                "second": second["id"],
                **_in_ability(answers, fit, a, b),
                "tie": second["id"] in first["ties"],
                "shared_clips": gap.tasks if gap else 0,
                "wer_difference": gap and gap.difference,
                "wer_difference_interval": list(gap.interval) if gap and gap.interval else None,
            }
        )
    return rows, pairs


def _in_ability(answers: Answers, fit: Fit | None, first: int, second: int) -> dict[str, float | None]:
    if fit is None:
        return dict.fromkeys(("difference", "low", "high"))
    own = [np.flatnonzero(answers.recognizer.codes == place) for place in (first, second)]
    _, left, right = np.intersect1d(*(answers.clip.codes[rows] for rows in own), return_indices=True)  # type: ignore[call-overload]
    a, b = own[0][left], own[1][right]
    effect = 1.0
    if len(a):
        both = Groups(("",), np.zeros(len(a), np.intp))
        effect = design_effect(answers.accuracy[a] - answers.accuracy[b], both, answers.sentence.take(a)).item()
    gap = fit.compare(answers.recognizer.ids[first], answers.recognizer.ids[second])
    margin = (gap.high - gap.difference) * effect**0.5
    return {"difference": gap.difference, "low": gap.difference - margin, "high": gap.difference + margin}
