"""Match the words of a text to the spikes heard, allowing for skipped words, extra words and several readings.

This is an edit distance over a graph. Repeats, restarts and fillers are all "extra speech between two words", so the
graph has no loops, and each of its states is one vector operation over the spikes.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import zip_longest

import numpy as np

from elocute.acoustics.anchors import find_anchors
from elocute.acoustics.framing import Ints
from elocute.acoustics.posteriors import Spikes
from elocute.audio import Floats
from elocute.text import distance
from elocute.text.phones import PHONES, VOWELS
from elocute.turns import give_way

# Spikes kept in view on each side of the best place so far: about two minutes of speech. It makes the work linear.
_REACH = 1500
# Nats that a place must gain for each spike that it is ahead, or chance matches would pull the view along.
_DRAG = 0.7
# For this many phones before an anchor, the view stretches to it, however far it is. Each spike is in few such views.
_APPROACH = 400


@dataclass(frozen=True)
class Costs:
    """In nats. Starting a skip and starting extra speech are dear, so that a bad attempt stays an attempt."""

    near_phone: float = 2.5  # hearing a phone that is close to the expected one
    far_phone: float = 5.5
    dropped_phone: float = 5.0
    # Between two words, a lone consonant is cheaper as part of a word, and a lone vowel as a word of its own.
    added_consonant: float = 5.2
    added_vowel: float = 6.5
    skip: float = 3.5  # to start skipping words
    skipped_phone: float = 2.0
    extra: float = 3.3  # to start saying something else
    extra_phone: float = 2.0
    other_reading: float = 0.3


@dataclass(frozen=True)
class Said:
    index: int  # of the word in the text
    reading: int
    spikes: range


@dataclass(frozen=True)
class Match:
    said: list[Said]
    extras: list[range]  # runs of spikes that belong to no word
    gain: float  # nats by which the text explains the spikes better than no text does


@cache
def _confusions(near: float, far: float) -> Floats:
    distances = np.array([[distance(a, b) for b in PHONES] for a in PHONES])
    return np.where(distances > 0, np.exp(-near - (far - near) * (2 * distances).clip(0, 1)), 1.0)


class _View:
    """The spikes among which a word of a long recording is sought.

    They follow the best place so far. Anchors lead them across an interruption, and hold them while text is skipped.
    """

    def __init__(self, spikes: Spikes, words: Sequence[Sequence[Ints]]) -> None:
        text = np.concatenate([np.zeros(0, np.int64), *(readings[0] for readings in words)])
        ends = np.cumsum([len(readings[0]) for readings in words], dtype=np.int64)
        phones, places = find_anchors(spikes, text)
        phones, places = np.r_[-1, phones, len(text)], np.r_[0, places, len(spikes)]
        # For each word, the spikes of the last anchor before it, the first after it, and the last that it approaches.
        self._behind = places[np.searchsorted(phones, np.append(0, ends)[:-1]) - 1].tolist()
        self._ahead = places[np.searchsorted(phones, ends)].tolist()
        self._approached = places[np.searchsorted(phones, ends + _APPROACH, "right") - 1].tolist()
        self._drag = _DRAG * np.append(0, spikes.presence.cumsum())
        self._count = len(spikes)

    def before_word(self, index: int, low: int, scores: Floats) -> tuple[int, int]:
        """The view's new ends, from the scores in the last one, which starts at `low`. Neither end moves back."""
        high = low + len(scores) - 1
        first = min(max(self._behind[index], low), high)
        centre = first + int((scores[first - low :] - self._drag[first : high + 1]).argmax())
        centre = min(centre, self._ahead[index])
        high = min(max(high, centre + _REACH, self._approached[index] + _REACH // 4), self._count)
        return max(low, min(centre - _REACH, high - 2 * _REACH)), high


def _fitted(scores: Floats, size: int) -> Floats:
    return np.append(scores, np.full(size - len(scores), -np.inf))


def match_words(spikes: Spikes, words: Sequence[Sequence[Ints]], costs: Costs = Costs()) -> Match:
    """`words` gives each word's readings as phone numbers."""
    # Scores are gains over "all is skipped and all is extra", so that places in the audio can be compared.
    as_extra = np.log(1 - spikes.presence * (1 - np.exp(-costs.extra_phone)))
    vowel = spikes.phones[:, : len(VOWELS)].sum(axis=1)
    added_cost = vowel * costs.added_vowel + (1 - vowel) * costs.added_consonant
    added = np.log(1 - spikes.presence * (1 - np.exp(-added_cost))) - as_extra
    likeness = np.einsum("sa,ab->bs", spikes.phones, _confusions(costs.near_phone, costs.far_phone))
    matched = np.log(likeness * spikes.presence) - as_extra + costs.skipped_phone
    dropped = costs.skipped_phone - costs.dropped_phone
    # What a phone gains by taking a spike, over being dropped. The last row is no phone, and pads short readings.
    taking = np.vstack([matched - added - dropped, np.full(len(spikes), -np.inf)])

    def advance(entry: Floats, readings: Sequence[Ints], window: slice, step: int = 1) -> Floats:
        """From the best scores before a word to each reading's after it, at each gap between spikes.

        It runs backwards if step is -1.
        """
        give_way()
        passed = np.zeros(len(entry))
        added[window][::step].cumsum(out=passed[1:])
        scores = np.maximum.accumulate(entry[::step] - passed)[None].repeat(len(readings), axis=0)
        for gains in taking[list(zip_longest(*readings, fillvalue=-1)), window][::step, :, ::step]:
            np.maximum(scores[:, 1:], np.maximum.accumulate(scores[:, :-1] + gains, axis=1), out=scores[:, 1:])
        return np.asarray(scores + passed + [[dropped * len(reading)] for reading in readings])[:, ::step]

    def enter(ended: Floats, skipping: Floats) -> Floats:
        best = np.maximum(ended, skipping)
        return np.asarray(np.maximum(best, np.maximum.accumulate(best) - costs.extra))

    # `ended`: the last word was said; `skipping`: it was skipped. Both start at spike `low`.
    view = _View(spikes, words) if len(spikes) > 2 * _REACH else None
    low, high = 0, min(len(spikes), 2 * _REACH)
    ended, skipping = np.append(0, added[:high].cumsum()), np.full(high + 1, -np.inf)
    history = []
    for index, readings in enumerate(words):
        if view:
            old, (low, high) = low, view.before_word(index, low, np.maximum(ended, skipping))
            ended, skipping = (_fitted(scores[low - old :], high - low + 1) for scores in (ended, skipping))
        entry = enter(ended, skipping)
        exits = advance(entry, readings, slice(low, high))
        exits[1:] -= costs.other_reading
        history.append((low, ended.astype(np.float32), skipping.astype(np.float32), exits.argmax(0).astype(np.uint8)))
        ended, skipping = exits.max(axis=0), np.maximum(skipping, entry - costs.skip)

    said, extras = [], []

    def retrace(place: int, low: int, ended: Floats, skipping: Floats) -> tuple[int, bool]:
        """Undo `enter`: where the word before ended, and whether it was skipped."""
        best = np.maximum(ended, skipping)[: place - low + 1]
        before = int(best.argmax())
        if place - low < len(best) and best[-1] >= best[before] - costs.extra:
            before = place - low
        else:
            extras.append(range(low + before, place))
        return low + before, bool(skipping[before] > ended[before])

    gain = float(max(enter(ended, skipping)[-1], np.maximum(ended, skipping).max() - costs.extra))
    place, skipped = retrace(len(spikes), low, ended, skipping)
    for index in reversed(range(len(words))):
        low, ended, skipping, choices = history[index]
        entry = enter(ended, skipping)[: place - low + 1]
        if skipped:
            if skipping[place - low] >= entry[-1] - costs.skip:
                continue
        else:
            reading = int(choices[place - low])
            leaving = np.append(np.full(place - low, -np.inf), 0)
            [through] = entry + advance(leaving, [words[index][reading]], slice(low, place), -1)
            # Of equal starts the last, so that a stray sound between two words goes with the word before it.
            start = place - int((through[::-1] > through.max() - 1e-2).argmax())
            said.append(Said(index, reading, range(start, place)))
            place = start
        place, skipped = retrace(place, low, ended, skipping)
    return Match([word for word in said[::-1] if word.spikes], extras[::-1], gain)
