"""Find roughly where in a long recording each part of a text was read, however much lies between the parts.

Runs of a few phones are looked up in the text. A block of speech whose runs agree on one place is a candidate, and the
anchors are the best chain of candidates that goes forward through both.
"""

from bisect import bisect_left, bisect_right
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from elocute.acoustics.framing import Ints
from elocute.acoustics.posteriors import Spikes
from elocute.text.phones import PHONES

_RUN = 4  # phones
_BLOCK = 64  # phones heard
_BAND = 8  # offsets between the text and the speech that count as one; a candidate takes two neighbouring bands
_FEWEST_VOTES = 5
# Votes that it costs to leave a band for a distant one: more than a common phrase gets by chance.
_JUMP = 12
_NEAR_BANDS = range(-3, 4)
# For each phone heard. The commonest runs are left out to stay within it, which makes the work linear.
_MOST_HITS = 48


class _Link(NamedTuple):
    votes: int  # of the best chain that ends here
    phone: int
    spike: int
    before: _Link | None


def find_anchors(spikes: Spikes, text: Ints) -> tuple[Ints, Ints]:
    """Places in the text's phones, in order, and the spike at which each was said."""
    clear = np.flatnonzero(spikes.presence > 0.5)
    start = _Link(0, -1, -1, None)
    # The best chain that ends in each band, and those that no chain ending earlier in the text is as good as.
    in_band, stairs = {0: start}, [start]
    found = _candidates(spikes.phones[clear].argmax(axis=1), text) if min(len(clear), len(text)) >= _RUN else []
    for _, block in groupby(found, key=lambda candidate: candidate[0] // _BLOCK):
        links = []
        for heard, phone, band, votes in block:
            far = stairs[bisect_left(stairs, phone, key=_phone) - 1]
            near = (link for step in _NEAR_BANDS if (link := in_band.get(band + step)) and link.phone < phone)
            total, before = max([(far.votes - _JUMP, far), *((link.votes, link) for link in near)], key=_first)
            links.append((band, _Link(total + votes, phone, int(clear[heard]), before)))
        for band, link in links:
            in_band[band] = max(in_band.get(band, link), link, key=_first)
            place = bisect_right(stairs, link.phone, key=_phone)
            if link.votes > stairs[place - 1].votes:
                stairs[place : bisect_right(stairs, link.votes, key=_first)] = [link]
    chain, link = [], stairs[-1]
    while link.before:
        chain.append((link.phone, link.spike))
        link = link.before
    phones, places = np.array(chain[::-1], np.int64).reshape(-1, 2).T
    return phones, places


def _phone(link: _Link) -> int:
    return link.phone


def _first(scored: tuple[int, *tuple[object, ...]]) -> int:
    return scored[0]


def _candidates(heard: Ints, text: Ints) -> list[list[int]]:
    """Rows of a place in the speech, its place in the text, their band and its votes, block by block."""
    in_speech, in_text = _hits(heard, text)
    bands = (in_text - in_speech) // _BAND
    cells = in_speech // _BLOCK * (2 * (len(heard) + len(text))) + bands
    cells, first, votes = np.unique(cells, return_index=True, return_counts=True)
    votes[:-1] += votes[1:] * (np.diff(cells) == 1)
    rows = np.stack([in_speech[first], in_text[first], bands[first], votes], axis=1)
    return list(rows[votes >= _FEWEST_VOTES].tolist())


def _hits(heard: Ints, text: Ints) -> tuple[Ints, Ints]:
    """Each pair of places at which the speech and the text have the same run."""
    said, written = (sliding_window_view(phones, _RUN) @ len(PHONES) ** np.arange(_RUN) for phones in (heard, text))
    order = np.argsort(written, kind="stable")
    first, stop = (np.searchsorted(written[order], said, side) for side in ("left", "right"))
    counts = stop - first
    rarest_first = np.sort(counts)
    if len(too_common := rarest_first[rarest_first.cumsum() > _MOST_HITS * len(heard)]):
        counts[counts >= too_common[0]] = 0
    places = np.arange(counts.sum()) + np.repeat(first + counts - counts.cumsum(), counts)
    return np.repeat(np.arange(len(said)), counts), order[places]
