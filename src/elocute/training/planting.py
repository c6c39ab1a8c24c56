"""Errors planted in the reference: the speaker was right, so against the changed text they were surely wrong."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from elocute.acoustics.phrases import SHORT_WORD
from elocute.text import Token
from elocute.text.phones import Reading, base, is_vowel
from elocute.training.corpus import TOP, WRONG, RatedWord
from elocute.training.slips import Sound, Spoken, faultless, meant, move_stress, other_way_round, plant, said

WELL_SAID = 1.6
SOMETHING_ELSE, NOT_KNOWN = "?", "-"  # in place of the phone that was said
_SLIPS, _SWAP_WORD, _REMOVE_WORD, _MOVE_STRESS = 0.06, 0.02, 0.02, 0.15
_ADD_WORD = 0.06  # before each word; it counts only when the word drawn is short


@dataclass(frozen=True)
class Reference:
    """A word of a text, with what is known of how it was said."""

    text: str
    sounds: Spoken
    whole: bool = True  # no sound was added but those in `sounds`
    stress_known: bool = True
    others: tuple[Reading, ...] = ()  # further right readings
    planted: bool = False

    @property
    def token(self) -> Token:
        return Token(self.text, (0, 0), (meant(self.sounds), *self.others), False)


def as_rated(word: RatedWord) -> Reference:
    """Experts say that a phone was wrong, but not what took its place."""
    sounds = tuple(
        Sound(phone, phone if score >= WELL_SAID else SOMETHING_ELSE if score < WRONG else NOT_KNOWN)
        for phone, score in zip(word.phones, word.phone_scores, strict=True)
    )
    return Reference(word.text, sounds, word.scores[0] == TOP, min(word.scores) == TOP)


def with_errors(
    words: Sequence[Reference], vocabulary: Sequence[Reference], rng: np.random.Generator
) -> list[Reference]:
    """A text with some well-said words changed, some words taken out, and some short ones added."""
    references: list[Reference] = []
    for word in words:
        other = vocabulary[int(rng.integers(len(vocabulary)))]
        if rng.random() < _ADD_WORD and len(other.sounds) <= SHORT_WORD and other.text != word.text:
            unsaid = tuple(Sound(phone, None) for phone in meant(other.sounds))
            references.append(Reference(other.text, unsaid, False, False, planted=True))
        if len(words) > 3 and references and rng.random() < _REMOVE_WORD:
            references[-1] = replace(references[-1], whole=False)
        else:
            references.append(change(word, vocabulary[int(rng.integers(len(vocabulary)))], len(words), rng))
    return references


def change(word: Reference, other: Reference, among: int, rng: np.random.Generator) -> Reference:
    """The word as it is, or with slips or moved stress, or `other` in its place. Few words get more slips each."""
    phones = meant(word.sounds)
    if said(word.sounds) != phones or not word.whole:
        return word
    if among > 1 and rng.random() < _SWAP_WORD:
        heard = set(map(base, phones))
        sounds = tuple(Sound(p, NOT_KNOWN if base(p) in heard else SOMETHING_ELSE) for p in meant(other.sounds))
        return Reference(other.text, sounds, False, False, planted=True)
    moved = word.stress_known and sum(map(is_vowel, phones)) > 1 and rng.random() < _MOVE_STRESS
    sounds = other_way_round(move_stress(phones, rng) if moved else plant(phones, _SLIPS * (1 + 1 / among), rng))
    right = {tuple(map(base, reading)) for reading in word.others}
    if sounds == faultless(phones) or (not moved and tuple(map(base, meant(sounds))) in right):
        return word
    return Reference(word.text, sounds, True, word.stress_known, planted=True)
