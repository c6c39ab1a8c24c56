"""Fit the costs of matching words, and the least gain of a right text, on speakers that the head never heard."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from statistics import fmean

import numpy as np

from elocute.acoustics.phrases import SHORT_WORD, phone_ids
from elocute.acoustics.posteriors import Spikes
from elocute.acoustics.words import Costs, Match, match_words
from elocute.scoring.calibration import Calibration
from elocute.scoring.miscues import CEILINGS, Fit
from elocute.text import Token

# Against the share of planted omissions found, and that of insertions: what a false one in every word would cost.
_FALSE_OMISSION, _FALSE_INSERTION = 20, 5
_STEP, _ROUNDS = 1.2, 2
_CLEAR_GAIN = 0.015  # a cost moves only for more than chance would give
_FEWEST = 100  # readings; with fewer, the starting values stay
_UNSCORED = 4  # an honest attempt that is refused counts as this many wrong texts that are scored


@dataclass(frozen=True)
class Reading:
    spikes: Spikes
    tokens: Sequence[Token]

    def match(self, costs: Costs) -> Match:
        return match_words(self.spikes, [list(map(phone_ids, token.readings)) for token in self.tokens], costs)


def fit_matching(readings: Sequence[Reading], rng: np.random.Generator) -> Calibration:
    if len(readings) < _FEWEST:
        return Calibration()
    costs = _fit_costs([reading for reading in readings if len(reading.tokens) > 2][:: len(readings) // 500 + 1], rng)
    others = [readings[number] for number in rng.permutation(len(readings)).tolist()]
    wrong = [
        Reading(own.spikes, other.tokens)
        for own, other in zip(readings, others, strict=True)
        if own.tokens != other.tokens
    ]
    honest, swapped = (
        [Fit.of(own.match(costs), own.spikes, own.tokens) for own in group] for group in (readings, wrong)
    )

    def faults(calibration: Calibration) -> float:
        def passed(fits: Sequence[Fit]) -> float:
            """A text that is held to a lower total counts in part."""
            ceilings = [0 if fit.is_wrong(calibration) else fit.ceiling(calibration) for fit in fits]
            return float(np.interp(ceilings, CEILINGS, (0, 1)).mean())

        return _UNSCORED * (1 - passed(honest)) + passed(swapped)

    gains = np.arange(0.5, 1.3, 0.05).round(2).tolist()
    return min((Calibration(costs=costs, least_gain=gain) for gain in gains), key=faults)


def _fit_costs(readings: Sequence[Reading], rng: np.random.Generator) -> Costs:
    """One cost at a time, for the most planted omissions and insertions found, less the false ones."""
    vocabulary = [token for reading in readings for token in reading.tokens]
    longer, shorter = [], []
    for reading in readings:
        tokens, place = list(reading.tokens), int(rng.integers(len(reading.tokens)))
        added = vocabulary[int(rng.integers(len(vocabulary)))]
        longer.append((Reading(reading.spikes, [*tokens[:place], added, *tokens[place:]]), place))
        shorter.append((Reading(reading.spikes, tokens[:place] + tokens[place + 1 :]), place))
    words = sum(len(reading.tokens) for reading in readings)

    def merit(costs: Costs) -> float:
        false = 0
        for reading in readings:
            match = reading.match(costs)
            said = {word.index for word in match.said}
            # A short word that is skipped is judged again later.
            skipped = sum(n not in said and len(t.readings[0]) > SHORT_WORD for n, t in enumerate(reading.tokens))
            false += _FALSE_OMISSION * skipped + _FALSE_INSERTION * len(match.extras)
        omissions = fmean(all(word.index != place for word in reading.match(costs).said) for reading, place in longer)
        return omissions + fmean(_has_extra(reading.match(costs), place) for reading, place in shorter) - false / words

    best = Costs()
    most = merit(best)
    for name in [field.name for field in fields(Costs)] * _ROUNDS:
        for factor in (_STEP, 1 / _STEP):
            tried = replace(best, **{name: round(getattr(best, name) * factor, 2)})
            if (found := merit(tried)) > most + _CLEAR_GAIN:
                best, most = tried, found
                break
    return best


def _has_extra(match: Match, place: int) -> bool:
    return any(sum(word.spikes.start < extra.start for word in match.said) == place for extra in match.extras)
