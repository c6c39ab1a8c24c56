"""All that a class report says, as one JSON-ready record."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from elocute.classroom.ability import calibrate
from elocute.classroom.marks import Fault, Learner, Marks, gather
from elocute.classroom.practice import Pool
from elocute.classroom.sentences import sound_out
from elocute.irt.arrays import Array
from elocute.irt.records import Record
from elocute.text import tip
from elocute.text.phones import ipa

FORMAT = 1
WEAKEST = 3
# A sound is weak for a learner who averaged less than this on it, or who got it wrong at least one time in five.
WEAK_BELOW = 80
WEAK_SHARE = 0.2
# A sound that the whole class said fewer times is not ranked.
ENOUGH_PHONES = 5
MOST_EXAMPLES = 3


def summarise(records: Iterable[Record], sentences: Sequence[str] | None = None) -> Record:
    """From batch records. Practice is chosen from `sentences`, or by default from those that the class read."""
    offered = None if sentences is None else sound_out(sentences)
    marks = gather(records)
    learners = {name: learner for name, learner in sorted(marks.learners.items()) if learner.sounds}
    sounds = tuple(sorted(marks.phones))
    standing = calibrate(learners, sounds)
    pool = Pool(offered or list(marks.sentences.values()), sounds)
    rows = [
        {"id": name, "ability": ability, "ability_interval": interval, "left_out_weight": doubt}
        | _learner(marks, learner, sounds, own, pool)
        for (name, learner), (ability, *interval), doubt, own in zip(
            learners.items(),
            standing.ability.tolist(),
            standing.unheard_weight.tolist(),
            standing.estimates,
            strict=True,
        )
    ]
    items = [
        _sound(marks, sound, list(learners.values()))
        | {"score": score, "score_interval": interval, "difficulty": difficulty}
        | {"weak_for": sum(sound in row["weak_sounds"] for row in rows)}
        for sound, (score, *interval), difficulty in zip(
            sounds, standing.sound_scores.tolist(), standing.difficulty.tolist(), strict=True
        )
    ]
    return {
        "format": FORMAT,
        "converged": standing.converged,
        "recordings": sum(learner.recordings for learner in learners.values()),
        "learners": sorted(rows, key=lambda row: -row["ability"]),
        "sounds": sorted((item | {"ranked": item["said"] >= ENOUGH_PHONES} for item in items), key=_hardest_first),
        "unscored_learners": sorted(marks.learners.keys() - learners.keys()),
        "unused": marks.unused,
        "poor_recordings": [
            {"speaker": name} | poor
            for name, learner in sorted(marks.learners.items())
            for poor in learner.poor_recordings
        ],
    }


def _hardest_first(sound: Record) -> tuple[bool, float]:
    return not sound["ranked"], sound["score"]


def _learner(marks: Marks, learner: Learner, sounds: Sequence[str], estimates: Array, pool: Pool) -> Record:
    estimate = {sounds[place]: float(estimates[place]) for place in np.argsort(estimates, kind="stable")}
    said = [_sound(marks, sound, [learner]) for sound in estimate if sound in learner.sounds]
    weak = [row for row in said if row["mean"] < WEAK_BELOW or row["wrong"] >= WEAK_SHARE * row["said"]]
    # One who has no weak sound still has some that are least good.
    needs = {row["sound"]: 100 - estimate[row["sound"]] for row in (weak or said)[:WEAKEST]}
    phones = sum(tally.said for tally in learner.sentences)
    return {
        "mean": 100 * sum(tally.total for tally in learner.sentences) / phones,
        "recordings": learner.recordings,
        "phones": phones,
        "words_left_out": learner.words_left_out,
        "weakest": [row | {"estimate": estimate[row["sound"]]} for row in weak[:WEAKEST]],
        "weak_sounds": [row["sound"] for row in weak],
        "sounds": {row["sound"]: {"said": row["said"], "mean": row["mean"]} for row in said},
        "practice": pool.choose(needs),
    }


def _sound(marks: Marks, sound: str, learners: Sequence[Learner]) -> Record:
    """What these learners made of a sound. Its tip is aimed at one fault if that makes up half of them."""
    tallies = [learner.sounds[sound] for learner in learners if sound in learner.sounds]
    faults, words = Counter[Fault](), Counter[str]()
    for learner in learners:
        faults.update(learner.faults.get(sound))
        words.update(learner.wrong_in.get(sound))
    said, phone = sum(tally.said for tally in tallies), marks.phones[sound]
    usual = faults.most_common(MOST_EXAMPLES)
    error, heard = usual[0][0] if usual and 2 * usual[0][1] >= faults.total() else (None, None)
    return {
        "sound": sound,
        "said": said,
        "wrong": faults.total(),
        "mean": 100 * sum(tally.total for tally in tallies) / said,
        "faults": [{"error": kind, "heard": other and ipa(other), "count": count} for (kind, other), count in usual],
        "words": [word for word, _ in words.most_common(MOST_EXAMPLES)],
        "tip": tip(phone, None if error == "deletion" else heard or phone),
    }
