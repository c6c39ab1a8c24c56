"""Slips planted in a word's phones.

A voice can say the changed phones while the text stays right. Or the text can take them while a real speaker stays
right, which is the same slip the other way round.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from elocute.audio import Floats
from elocute.text import distance
from elocute.text.phones import PHONES, VOWELS, Reading, base, is_vowel

# The contrasts that learners practise.
_PAIRS = (
    "TH S, TH T, TH F, DH D, DH Z, R L, V W, V B, N L, N NG, S SH, SH CH, "
    "P B, T D, K G, F V, S Z, CH JH, TH DH, "
    "IY IH, AE EH, UW UH, EY EH, AH AA, OW AO"
)
NEAR = {
    phone: tuple(
        other for pair in _PAIRS.split(", ") if phone in pair.split() for other in pair.split() if other != phone
    )
    for phone in PHONES
}
_ENDINGS, _LAST_SOUNDS = ("S", "Z", "T", "D"), ("AH0", "AH0", "UW0", "IH0", "K", "G", "N", "L", "R")
_FULL_VOWELS = ("AE", "EH", "AA", "AH", "IH", "OW")


class Sound(NamedTuple):
    """One place in a word. None stands for a phone that was dropped, or for the room that an added one took."""

    meant: str | None
    said: str | None


type Spoken = tuple[Sound, ...]


def meant(word: Spoken) -> Reading:
    return tuple(sound.meant for sound in word if sound.meant)


def said(word: Spoken) -> Reading:
    return tuple(sound.said for sound in word if sound.said)


def faultless(phones: Sequence[str]) -> Spoken:
    return tuple(Sound(phone, phone) for phone in phones)


def other_way_round(word: Spoken) -> Spoken:
    return tuple(Sound(sound.said, sound.meant) for sound in word)


def other_phone(phone: str, rng: np.random.Generator, confusable: bool) -> str:
    """Any other phone, or one that is likelier the closer it is. A vowel keeps its stress."""
    return in_place_of(phone, PHONES[rng.choice(len(PHONES), p=chances_of_others(base(phone), confusable))])


def in_place_of(phone: str, other: str) -> str:
    return other + (phone[len(base(phone)) :] or "0") if other in VOWELS else other


@cache
def chances_of_others(phone: str, confusable: bool) -> Floats:
    weights = np.array([(other != phone) * np.exp(-7 * confusable * distance(phone, other)) for other in PHONES])
    return np.asarray(weights / weights.sum())


def is_slip(phones: Sequence[str], place: int, other: str) -> bool:
    """Whether a listener could tell, and no fluent speaker says it so: not a flap, a weak vowel or cot for caught."""
    phone, pair = phones[place], {base(phones[place]), base(other)}
    before, after = (phones[n] if 0 <= n < len(phones) else "" for n in (place - 1, place + 1))
    if base(other) in (base(phone), base(before), base(after)) or pair == {"AA", "AO"}:
        return False
    if is_vowel(phone) and is_vowel(other):
        weak = (phone.endswith("0") and sum(map(is_vowel, phones)) > 1) or phone == "AH0"
        merged = after in ("R", "NG") and base(other) in NEAR[base(phone)]  # "hear" and "sing" have no rival vowel
        return not merged and not (weak and pair <= {"AH", "IH", "IY", "EH", "UH", "ER"})
    flapped = pair == {"T", "D"} and (is_vowel(before) or before == "R") and is_vowel(after) and after.endswith("0")
    unaspirated = before == "S" and pair in ({"P", "B"}, {"T", "D"}, {"K", "G"})
    return not (flapped or unaspirated or (pair == {"N", "NG"} and after in ("K", "G")))


def plant(phones: Sequence[str], rate: float, rng: np.random.Generator) -> Spoken:
    """About this share of the phones are swapped, most for a near one. Fewer are dropped or added."""
    sounds = []
    for place, phone in enumerate(phones):
        draw, last = rng.random(), place == len(phones) - 1
        consonants = not is_vowel(phone) and not last and not is_vowel(phones[place + 1])
        if draw < rate * (1.4 if is_vowel(phone) else 0.8):
            other = _rival(phone, rng)
            sounds.append(Sound(phone, other if is_slip(phones, place, other) else phone))
        elif draw > 1 - rate * (0.4 if last else 0.1) and not is_vowel(phone) and len(phones) > 2:
            sounds.append(Sound(phone, None))
        else:
            sounds.append(Sound(phone, phone))
        if rng.random() < rate * (0.4 if last else 0.3 if consonants else 0.03):
            added = "AH0" if consonants else str(rng.choice(_ENDINGS if last and rng.random() < 0.5 else _LAST_SOUNDS))
            beside = [sounds[-1].said or phone, *phones[place : place + 2]]
            if all(distance(added, other) > 0.2 and not (is_vowel(added) and is_vowel(other)) for other in beside):
                sounds.append(Sound(None, added))
    return tuple(sounds) if said(tuple(sounds)) else faultless(phones)


def _rival(phone: str, rng: np.random.Generator) -> str:
    draw, near = rng.random(), NEAR[base(phone)]
    if near and draw < 0.6:
        return in_place_of(phone, str(rng.choice(near)))
    others = (other_phone(phone, rng, confusable=draw < 0.9) for _ in range(4))
    return next((other for other in others if is_vowel(other) == is_vowel(phone)), phone)


def move_stress(phones: Sequence[str], rng: np.random.Generator) -> Spoken:
    """The main stress goes to another syllable. A schwa that takes it becomes a full vowel, and the reverse may too."""
    vowels = [place for place, phone in enumerate(phones) if is_vowel(phone)]
    main = [place for place in vowels if phones[place].endswith("1")]
    if len(vowels) < 2 or len(main) != 1:
        return faultless(phones)
    moved, to = list(phones), int(rng.choice([place for place in vowels if place != main[0]]))
    moved[to] = (str(rng.choice(_FULL_VOWELS)) if phones[to] == "AH0" else base(phones[to])) + "1"
    reduced = base(phones[main[0]]) in _FULL_VOWELS and rng.random() < 0.5
    moved[main[0]] = "AH0" if reduced else base(phones[main[0]]) + "0"
    return tuple(map(Sound, phones, moved, strict=True))
