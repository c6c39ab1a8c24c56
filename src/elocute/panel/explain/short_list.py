"""A few sentences that would rank the systems as the whole study does."""

from collections.abc import Callable

import numpy as np

from elocute.irt.arrays import Array
from elocute.irt.fitting import fit_responses
from elocute.irt.groups import Groups
from elocute.irt.records import Record
from elocute.panel.explain.answers import Answers
from elocute.panel.study import Study

SIZES = (5, 10, 15, 20, 30, 50, 100, 200, 500)
# The share of the separated pairs that a list must keep in order.
ENOUGH = 0.98
RANDOM_LISTS = 100

type Check = Callable[[Array], float]


def short_list(study: Study, answers: Answers, recognizers: list[Record], voices: list[Record]) -> Record | None:
    """`voices` is empty unless they are crossed with the sentences. None if there is nothing to shorten or to rank.

    A list chosen from these answers flatters itself on them, so its length must also do for random lists, on average.
    """
    count = len(answers.sentence)
    sizes = [size for size in SIZES if 2 * size <= count]
    members = {"recognizers": (answers.recognizer, recognizers), "voices": (answers.voice, voices)}
    checks = {name: check for name, pair in members.items() if (check := _order_check(answers, *pair))}
    if not sizes or not checks:
        return None
    # Each pairing of a recognizer with a voice is a respondent, so that a sentence is valued for telling both apart.
    system = answers.recognizer.cross(answers.voice)[0] if voices else answers.recognizer
    scale = fit_responses(answers.responses(system, answers.sentence), "counts", None).scale
    places, rng = {id: place for place, id in enumerate(answers.sentence.ids)}, np.random.default_rng(0)
    for size in sizes:
        ids = scale.select(size, balanced=True)
        draws = [rng.choice(count, size, replace=False) for _ in range(RANDOM_LISTS)]
        chosen = np.array([places[id] for id in ids])
        kept = {
            name: {"chosen": check(chosen), "random": float(np.mean(list(map(check, draws))))}
            for name, check in checks.items()
        }
        if enough := all(min(shares.values()) >= ENOUGH for shares in kept.values()):
            break
    sentences = [{"id": id, "text": study.sentences[id].text} for id in ids]
    return {"sentences": sentences, "pairs_in_order": kept, "enough": enough}


def _order_check(answers: Answers, members: Groups, rows: list[Record]) -> Check | None:
    """From some sentences, the share of the separated pairs whose WERs keep their order. None if there are none.

    A pair is separated if it is no tie, and its estimates and its WERs agree on which is better.
    """
    ties = {row["id"]: set(row["ties"]) for row in rows if row["ties"] is not None}
    if not ties:
        return None
    place = {id: number for number, id in enumerate(ties)}  # the rows are best first
    ahead = np.array(
        [
            [a in ties and b in ties and place[a] < place[b] and b not in ties[a] for b in members.ids]
            for a in members.ids
        ]
    )
    wer = answers.wer(members)
    better, worse = np.nonzero(ahead & (wer[:, None] < wer))
    errors, words = (members.table(answers.sentence, values) for values in (answers.errors, answers.words))

    def check(sentences: Array) -> float:
        wrong, total = errors[:, sentences].sum(axis=1), words[:, sentences].sum(axis=1)
        return float(np.mean(wrong[better] * total[worse] < wrong[worse] * total[better]))

    return check if len(better) else None
