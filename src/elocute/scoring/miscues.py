"""What happened around the words: no speech or another text, extra words and long pauses."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import pairwise, product
from typing import Self

import numpy as np

from elocute.acoustics.phrases import Extra, Layout
from elocute.acoustics.posteriors import Spikes
from elocute.acoustics.words import Match
from elocute.scoring.calibration import Calibration
from elocute.scoring.diagnosis import Clock, heard_phone
from elocute.scoring.results import Pause, Status, Word
from elocute.text import Token
from elocute.text.phones import base

LONG_PAUSE = 1.0  # seconds
_LEAST_LIKENESS = 0.7  # of extra speech to the words that it is said to repeat
# Where it is unclear that the text was read at all: the highest total at these nats a phone past the least gain.
_GAINS, CEILINGS = (-0.08, 0.15), (19.0, 100.0)


def has_speech(spikes: Spikes) -> bool:
    return bool((spikes.presence > 0.5).any())


@dataclass(frozen=True)
class Fit:
    """How well a text explains the speech."""

    gain: float  # nats
    fewer: float  # of the numbers of phones heard and expected
    more: float

    @classmethod
    def of(cls, match: Match, spikes: Spikes, tokens: Sequence[Token]) -> Self:
        return cls(match.gain, *sorted([float(spikes.presence.sum()), sum(len(token.readings[0]) for token in tokens)]))

    def is_wrong(self, calibration: Calibration) -> bool:
        return self.gain < calibration.least_gain * self.fewer - calibration.allowance

    def ceiling(self, calibration: Calibration) -> float:
        """The most that the total can be. HIA has never seen a wrong text, and would score its chance matches."""
        # The more there is to choose from, the more matches by chance.
        size = min((self.fewer + self.more) / 2, 1.5 * self.fewer)
        return float(np.interp(self.gain / max(size, 1e-6) - calibration.least_gain, _GAINS, CEILINGS))


def status(spikes: Spikes, fit: Fit, faults: Sequence[bool], calibration: Calibration) -> Status:
    """`faults` says of each phone that was attempted whether it was wrong."""
    if not has_speech(spikes):
        return "no_speech"
    if not faults or fit.is_wrong(calibration):
        return "wrong_text"
    # The allowance lets any single word pass, so that is judged by its phones. A lone sound always gets a diagnosis.
    hopeless = 3 <= len(faults) <= 7 and 3 * sum(faults) >= 2 * len(faults)
    return "wrong_text" if hopeless and fit.ceiling(calibration) == CEILINGS[0] else "scored"


def inserted_word(extra: Extra, layout: Layout, before: list[Word], after: list[Word], clock: Clock) -> Word:
    """Named after the words beside it that it repeats, if it does."""
    phones = [heard_phone(layout.spikes, spike, clock) for spike in extra.spikes]
    heard = [phone.phone for phone in phones]
    text, best = "/" + "".join(phone.ipa for phone in phones) + "/", _LEAST_LIKENESS
    # A restart runs on through some words that come after this place, then goes back to some that came before.
    for ahead, back in product(range(len(after) + 1), range(len(before) + 1)):
        repeated = after[:ahead] + before[back:]
        expected = [base(phone.phone) for word in repeated for phone in word.phones]
        matcher = SequenceMatcher(None, heard, expected, autojunk=False)
        if matcher.real_quick_ratio() > best and matcher.ratio() > best:
            text, best = " ".join(word.text for word in repeated), matcher.ratio()
    return Word(text, None, None, clock(extra.start), clock(extra.end), "insertion", None, [], phones, [], False)


def long_pauses(words: Sequence[Word]) -> list[Pause]:
    spans = [(word.start, word.end) for word in words if word.start is not None and word.end is not None]
    return [Pause(end, start) for (_, end), (start, _) in pairwise(spans) if start - end >= LONG_PAUSE]
