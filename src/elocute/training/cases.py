"""The judge's training cases: the evidence for a phrase, made as in scoring, beside what was really said."""

from collections.abc import Iterator, Sequence
from enum import IntEnum

import numpy as np

from elocute.acoustics.encoder import Frames
from elocute.acoustics.evidence import evidence, without_extras
from elocute.acoustics.features import describe
from elocute.acoustics.gop import DELETED
from elocute.acoustics.phrases import Phrase, lay_out
from elocute.acoustics.posteriors import Posteriors, SlipPosteriors
from elocute.acoustics.words import Costs
from elocute.text.phones import PHONE_IDS, base, is_vowel
from elocute.training.cache import Arrays
from elocute.training.planting import NOT_KNOWN, SOMETHING_ELSE, Reference
from elocute.training.slips import Sound, faultless

type Cases = Arrays  # rows of phones, of gaps, and of words that have several syllables

# A phone's label is one of these, or the place of what was said among its rivals.
RIGHT, ANY_RIVAL, UNLABELLED = -1, -2, -3
MOST_SYLLABLES = 6


class Speaker(IntEnum):
    SYNTHETIC, FLUENT, LEARNER = range(3)


def phrase_cases(
    references: Sequence[Reference], frames: Frames, posteriors: Posteriors, slips: SlipPosteriors, costs: Costs
) -> Iterator[Cases]:
    tokens = [reference.token for reference in references]
    layout = lay_out(posteriors, [token.readings for token in tokens], costs)
    slips = without_extras(slips, layout)
    for phrase in layout.phrases:
        found = evidence(phrase, describe(phrase, frames, posteriors), slips, layout, tokens)
        yield found | _labels(phrase, references, found["rival"].tolist())


def _labels(phrase: Phrase, references: Sequence[Reference], rivals: Sequence[list[int]]) -> Cases:
    labels: list[int] = []
    gaps = np.zeros(len(phrase.word) + 1, np.int8)
    syllables, stress_labels = [], []
    for said in phrase.words:
        reference, start = references[said.index], len(labels)
        sounds = faultless(reference.token.readings[said.reading]) if said.reading else reference.sounds
        vowels = []
        for sound in sounds:
            if sound.meant is None:
                gaps[len(labels)] = 1
                continue
            if is_vowel(sound.meant):
                vowels.append((len(labels), sound))
            labels.append(_label(sound, rivals[len(labels)]))
        if not reference.whole:
            gaps[start : len(labels) + 1] = UNLABELLED
        due, heard = (
            [n for n, (_, sound) in enumerate(vowels) if (sound[side] or "").endswith("1")] for side in (0, 1)
        )
        if reference.stress_known and 1 < len(vowels) <= MOST_SYLLABLES and len(due) == len(heard) == 1:
            syllables.append([row for row, _ in vowels] + [-1] * (MOST_SYLLABLES - len(vowels)))
            stress_labels.append([heard[0], due[0]])
    stresses = np.array(stress_labels, np.int64).reshape(-1, 2)
    return {
        "label": np.array(labels),
        "first": np.diff(phrase.word, prepend=-1) > 0,
        "planted": np.array([references[said.index].planted for said in phrase.words])[phrase.word],
        "unheard": np.array([not said.spikes for said in phrase.words])[phrase.word],
        "gap_label": gaps,
        "syllables": np.array(syllables, np.int64).reshape(-1, MOST_SYLLABLES),
        "stress_label": stresses[:, 0],
        "stress_due": stresses[:, 1],
    }


def _label(sound: Sound, rivals: list[int]) -> int:
    assert sound.meant
    if sound.said in (NOT_KNOWN, SOMETHING_ELSE):
        return UNLABELLED if sound.said == NOT_KNOWN else ANY_RIVAL
    if sound.said and base(sound.said) == base(sound.meant):
        return RIGHT
    if sound.said and is_vowel(sound.said) and {sound.said[-1], sound.meant[-1]} == {"0", "1"}:
        return UNLABELLED  # the vowel changed only because the stress moved
    heard = PHONE_IDS[base(sound.said)] if sound.said else DELETED
    return rivals.index(heard) if heard in rivals else ANY_RIVAL


def joined(phrases: Sequence[Cases]) -> Cases:
    """One table of each kind. `syllables` still gives rows of the phones' table."""
    starts = np.cumsum([0, *(len(phrase["label"]) for phrase in phrases)])
    cases = {name: np.concatenate([phrase[name] for phrase in phrases]) for name in phrases[0]}
    shifts = np.repeat(starts[:-1], [len(phrase["syllables"]) for phrase in phrases])[:, None]
    return cases | {"syllables": np.where(cases["syllables"] < 0, -1, cases["syllables"] + shifts)}


def compact(cases: Cases) -> Cases:
    return {name: rows.astype(np.float16) if rows.dtype.kind == "f" else rows for name, rows in cases.items()}
