"""The judge's inputs for a phrase: what both heads make of each phone's rivals, of added sounds and of stress.

Training and scoring both get them here.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from elocute.acoustics.allowances import allowances
from elocute.acoustics.features import CONSONANT, PROSODY_WIDTH, STRESS_CLASSES, Features
from elocute.acoustics.framing import Ints
from elocute.acoustics.gop import DELETED, Edits
from elocute.acoustics.phrases import Layout, Phrase
from elocute.acoustics.posteriors import SlipPosteriors
from elocute.audio import Floats
from elocute.text import Token
from elocute.text.phones import VOWELS

RIVALS = 6  # the likeliest of all other phones and of deletion; the judge gives the rest no chance
NO_PHONE = DELETED  # beside a pause
RIVAL_WIDTH, GAP_WIDTH = 6, 14
CUE_WIDTH = PROSODY_WIDTH + len(STRESS_CLASSES) + 20
STRESS_WIDTH = PROSODY_WIDTH + len(STRESS_CLASSES) + 5

_SURE = 20.0  # nats; evidence beyond this says no more
_PAUSE = 6  # frames
# Fluent speakers swallow these, so their sounds are judged apart.
FUNCTION_WORDS = frozenset(
    "a am an and are as at be been but by can could did do does for from had has have he her him his i if in is it "  # noqa: SIM905
    "its me must my not of on or our shall she should so some than that the their them then there they this to us "
    "was we were what when which who will with would you your".split()
)


def without_extras(slips: SlipPosteriors, layout: Layout) -> SlipPosteriors:
    spike = slips.spike.copy()
    for extra in layout.extras:
        spike[extra.start : extra.end] = np.minimum(spike[extra.start : extra.end], 0.3)
    return replace(slips, spike=spike)


def evidence(
    phrase: Phrase, features: Features, slips: SlipPosteriors, layout: Layout, tokens: Sequence[Token]
) -> Features:
    """`features` are the scorer's, and `slips` is `without_extras`. A gap's row comes before each phone, and last."""
    ids, word, rows = features["phone"], phrase.word, np.arange(len(phrase.word))
    edits = Edits(slips[phrase.window], ids)
    heads = np.stack([edits.alternatives(), phrase.alternatives])
    additions = edits.additions()

    allowed = np.zeros(heads.shape[1:], bool)
    allowed[rows, ids] = True
    first = word.searchsorted(np.arange(len(phrase.words)))
    for said, start in zip(phrase.words, first.tolist(), strict=True):
        own = allowances(tokens[said.index].readings, said.reading)
        for place, phone in own.swaps:
            allowed[start + place, phone] = True
        for place, phone in own.additions:
            additions[start + place, phone] = -_SURE
    right = np.log((np.exp(heads.clip(-_SURE)) * allowed).sum(axis=2))
    odds = np.where(allowed, -np.inf, heads.clip(-2 * _SURE) - right[..., None])
    rival = np.argsort(-(2 * odds[0] + odds[1]), axis=1)[:, :RIVALS]
    doubt = odds.max(axis=2).clip(-_SURE, _SURE)

    apart = np.concatenate([[True], phrase.start[1:] - phrase.end[:-1] >= _PAUSE, [True]])
    left, following = np.where(apart, NO_PHONE, [np.append(0, ids), np.append(ids, 0)])
    beside_extra = _beside_extra(phrase, layout)
    additions[beside_extra] = -_SURE
    added = additions.argmax(axis=1)
    adding = additions.max(axis=1).clip(-_SURE, _SURE)

    # How far the heads doubt the speaker's other words, and this word's other phones.
    size, lost = np.bincount(word)[word], -right.clip(-6)
    in_word = np.array([np.bincount(word, row)[word] for row in lost])
    elsewhere = (lost.sum(axis=1, keepdims=True) - in_word + 0.6) / (len(word) - size + 2)
    around = np.pad(doubt, ((0, 0), (1, 1)), constant_values=-_SURE / 2)
    weak = np.array([tokens[said.index].text.lower() in FUNCTION_WORDS for said in phrase.words])[word]
    unheard = np.array([not said.spikes for said in phrase.words])[word]
    shared = np.vstack([features["prosody"].T, np.eye(len(STRESS_CLASSES))[:, features["stress"]]])
    cues = [shared, doubt, right, around[:, :-2], around[:, 2:], elsewhere, (in_word - lost) / size]
    cues += [np.array([adding[:-1], adding[1:], beside_extra[:-1], beside_extra[1:], np.log(size), weak, unheard])]
    cues += [features["alternatives"][:, DELETED + 3]]

    lpr = np.column_stack([features["gop"][:, DELETED:].clip(-_SURE), np.zeros(len(word))])
    pairs = np.vstack([odds.clip(-_SURE, _SURE), heads.clip(-_SURE), lpr[None]])[:, rows[:, None], rival]
    doubled = (rival == left[:-1, None]) | (rival == following[1:, None])

    between = np.concatenate([[True], np.diff(word) > 0, [True]])
    frame, spiked = _added_at(phrase, slips, layout, added)
    near = np.append(0, rows)
    gap_cues = [adding, spiked, between, apart, around[:, :-1], around[:, 1:], elsewhere[:, near], weak[near]]
    gap_cues += [features["prosody"][np.append(rows, -1), 0], features["prosody"][near, 0], np.log(size[near])]

    vowel = features["stress"] != CONSONANT
    strength = _stress_at(phrase, slips) * vowel
    rest = (np.bincount(word, strength)[word] - strength) / (np.bincount(word, vowel)[word] - 1).clip(1)
    columns = {
        "rival_cues": np.dstack([*pairs, doubled]),
        "cues": np.vstack(cues).T,
        "gap_cues": np.vstack(gap_cues).T,
        "stress_cues": np.vstack([shared, strength, rest, doubt[0], elsewhere]).T,
    }
    return {name: values.astype(np.float32, order="C") for name, values in columns.items()} | {
        "phones": np.column_stack([ids, left[:-1], following[1:]]),
        "rival": rival,
        "gap_phones": np.column_stack([added, left, following]),
        "gap_frame": frame,
    }


def _beside_extra(phrase: Phrase, layout: Layout) -> NDArray[np.bool_]:
    """For each gap, whether extra speech fills it."""
    found = np.zeros(len(phrase.word) + 1, bool)
    for extra in layout.extras:
        if extra.end > phrase.window[0] and extra.start <= phrase.window[-1]:
            found[phrase.peak.searchsorted(extra.start)] = True
    return found


def _added_at(phrase: Phrase, slips: SlipPosteriors, layout: Layout, added: Ints) -> tuple[Ints, Floats]:
    """For each gap: the frame most like the phone that may have been added, and how far the learners' head agrees."""
    frames = np.arange(phrase.window[0], phrase.window[-1] + 1)
    edges = np.concatenate([frames[:1], phrase.peak, frames[-1:]])
    inside = (frames >= edges[:-1, None]) & (frames <= edges[1:, None])
    frame = frames[((slips.phones[frames[None], added[:, None]] * slips.spike[frames] + 1e-30) * inside).argmax(axis=1)]
    spikes = layout.spikes
    near = slice(*spikes.peak.searchsorted([frames[0], frames[-1] + 1]))
    close = np.abs(spikes.peak[near] - frame[:, None]) <= 3
    return frame, np.log((spikes.phones[near].T[added] * spikes.presence[near] * close).sum(axis=1) + 1e-3)


def _stress_at(phrase: Phrase, slips: SlipPosteriors) -> Floats:
    """The log odds of main stress, at the slip head's vowel spikes in and just around each phone."""
    frames = np.arange(phrase.window[0], phrase.window[-1] + 1)
    outside = np.maximum(phrase.start[:, None] - frames, frames + 1 - phrase.end[:, None]).clip(0, 12)
    weights = 0.1**outside * (slips.spike[frames] * slips.phones[frames, : len(VOWELS)].sum(axis=1) + 1e-4)
    odds = np.log(slips.stressed[frames] / (1 - slips.stressed[frames])).clip(-10, 10)
    return np.asarray(np.vecdot(weights, odds) / weights.sum(axis=1))
