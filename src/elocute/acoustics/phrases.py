"""Lay a text over a recording: the words said, in phrases no longer than the scorer's sentences, with their times."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from elocute.acoustics.alignment import boundaries, force
from elocute.acoustics.framing import FRAMES_PER_SECOND, Ints
from elocute.acoustics.gop import alternatives, lpp_lpr
from elocute.acoustics.posteriors import Posteriors, Spikes, find_spikes
from elocute.acoustics.words import Costs, Match, Said, match_words
from elocute.audio import Floats
from elocute.text.phones import PHONE_IDS, base
from elocute.turns import give_way

MAX_PHONES = 48  # in a phrase of more than one word
_MAX_GAP = 5 * FRAMES_PER_SECOND  # a longer pause always ends a phrase
_EDGE = FRAMES_PER_SECOND  # how far a phrase may reach beyond its first and last spikes
SHORT_WORD = 2  # phones

type Readings = Sequence[Sequence[str]]


@dataclass(frozen=True)
class Phrase:
    """Consecutive words that were said; one with no spikes is in doubt. Arrays have a row for each phone."""

    words: list[Said]
    phones: list[str]
    word: Ints  # each phone's place in `words`
    peak: Ints
    start: Ints
    end: Ints
    gop: Floats  # LPP and LPR
    alternatives: Floats
    window: Ints  # the frames that it was aligned in


@dataclass(frozen=True)
class Extra:
    """Speech between two words of the text."""

    spikes: Ints
    start: int
    end: int


@dataclass(frozen=True)
class Layout:
    spikes: Spikes
    match: Match
    phrases: list[Phrase]
    extras: list[Extra]


def phone_ids(phones: Sequence[str]) -> Ints:
    return np.array([PHONE_IDS[base(phone)] for phone in phones], np.int64)


def lay_out(posteriors: Posteriors, words: Sequence[Readings], costs: Costs | None = None) -> Layout:
    spikes = find_spikes(posteriors)
    match = match_words(spikes, [[phone_ids(reading) for reading in readings] for readings in words], costs or Costs())
    if not match.said:
        return Layout(spikes, match, [], [])
    sizes = np.array([len(words[said.index][said.reading]) for said in match.said])
    groups = _group(match.said, sizes, spikes)

    # Phrases are aligned as if the extra speech were not there.
    spike, speech = posteriors.spike.copy(), posteriors.speech.copy()
    for run in match.extras:
        frames = slice(spikes.start[run.start], spikes.end[run.stop - 1])
        spike[frames] = speech[frames] = 1e-9
    text_only = Posteriors(posteriors.phones, spike, speech)

    firsts = np.array([spikes.start[group[0].spikes.start] for group in groups])
    lasts = np.array([spikes.end[group[-1].spikes.stop - 1] for group in groups])
    cuts = np.array([0, *(lasts[:-1] + firsts[1:]) // 2, len(spike)])
    lows, highs = np.maximum(cuts[:-1], firsts - _EDGE), np.minimum(cuts[1:], lasts + _EDGE)
    groups = _with_doubtful(groups, words)
    phones = {said.index: words[said.index][said.reading] for group in groups for said in group}
    spoken = [[phone for said in group for phone in phones[said.index]] for group in groups]
    ids = [phone_ids(phrase) for phrase in spoken]
    places = [np.repeat(np.arange(len(group)), [len(phones[said.index]) for said in group]) for group in groups]
    peaks, others, windows = [], [], []
    for numbers, low, high in zip(ids, lows, highs, strict=True):
        give_way()
        # Frames repeat in the rare phrase that has too few for its phones.
        window = np.linspace(low, high - 1, max(high - low, 2 * len(numbers))).round().astype(np.int64)
        peaks.append(window[force(text_only[window], numbers)])
        others.append(alternatives(text_only[window], numbers))
        windows.append(window)

    # Boundaries are found for the whole recording at once, extra speech included, so that no two spans overlap.
    runs = [run.start + np.flatnonzero(spikes.presence[run.start : run.stop] > 0.5) for run in match.extras]
    runs = [run for run in runs if len(run)]
    anchors = peaks + [spikes.peak[run] for run in runs]
    sounds = ids + [spikes.phones[run].argmax(axis=1) for run in runs]
    opens = [np.diff(place, prepend=-1) > 0 for place in places] + [np.ones(len(run), bool) for run in runs]
    order = np.argsort(np.concatenate(anchors), kind="stable")
    in_order = [np.hstack(parts)[order] for parts in (anchors, sounds)]
    spans = np.array(boundaries(posteriors, in_order[0], in_order[1], np.hstack(opens)[order]))
    times = np.split(spans[:, np.argsort(order)], np.cumsum([len(part) for part in anchors])[:-1], axis=1)

    phrases = [
        Phrase(group, spoken[n], places[n], peaks[n], start, end, gop, others[n], windows[n])
        for n, (group, (start, end)) in enumerate(zip(groups, times, strict=False))
        for gop in [lpp_lpr(posteriors, ids[n], start, end)]
    ]
    extras = [Extra(run, start[0], end[-1]) for run, (start, end) in zip(runs, times[len(groups) :], strict=True)]
    return Layout(spikes, match, phrases, extras)


def _with_doubtful(groups: list[list[Said]], words: Sequence[Readings]) -> list[list[Said]]:
    """Put back each short word that was skipped alone. "A" and "the" often leave no spike: the scorer will judge."""
    present = {-1, len(words), *(said.index for group in groups for said in group)}

    def doubtful(index: int) -> list[Said]:
        alone = index not in present and {index - 1, index + 1} <= present
        return [Said(index, 0, range(0))] if alone and len(words[index][0]) <= SHORT_WORD else []

    first, *rest = ([word for said in group for word in (said, *doubtful(said.index + 1))] for group in groups)
    return [doubtful(0) + first, *rest]


def _group(said: list[Said], sizes: Ints, spikes: Spikes) -> list[list[Said]]:
    """Split at the longest pause that leaves a phrase of fair size, until every phrase is short enough."""
    gaps = spikes.start[[word.spikes.start for word in said[1:]]] - spikes.end[[word.spikes[-1] for word in said[:-1]]]
    totals = np.append(0, sizes.cumsum())
    groups, first = [], 0
    for stop in [*np.flatnonzero(gaps > _MAX_GAP) + 1, len(said)]:
        while totals[stop] - totals[first] > MAX_PHONES and stop - first > 1:
            furthest = max(first + 1, int(np.searchsorted(totals, totals[first] + MAX_PHONES, "right")) - 1)
            cuts = np.arange(first + 1, furthest + 1)
            fair = np.minimum(totals[cuts] - totals[first], totals[stop] - totals[cuts]) >= MAX_PHONES // 3
            cut = int(cuts[np.argmax(gaps[cuts - 1] + fair * _MAX_GAP)])
            groups.append(said[first:cut])
            first = cut
        groups.append(said[first:stop])
        first = stop
    return groups
