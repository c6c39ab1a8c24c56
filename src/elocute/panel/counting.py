"""Count a transcript's errors, and notice one that stops early or runs away."""

import re
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from elocute.panel.normalisers import USUAL, normaliser_named

LEAST_MISSING = 3  # words; fewer than that go missing by ordinary mishearing
LEAST_EXTRA = 8  # words, for a runaway
_LOOP = re.compile(r"(?<!\S)((?:\S+ ){1,12}?)\1{3}")


class Count(NamedTuple):
    normalised: str
    errors: int
    cut_short: bool


@lru_cache(maxsize=4096)  # most transcripts of a sentence are the same
def count(sentence: str, transcript: str, normaliser: str = USUAL) -> Count:
    rules = normaliser_named(normaliser)
    reference, heard = rules.sentence(sentence).split(), rules.transcript(transcript, sentence)
    errors = Levenshtein.distance(reference, words := heard.split())
    return Count(heard, errors, errors >= LEAST_MISSING and _stops_early(reference, words))


@lru_cache(maxsize=4096)
def missed_words(reference: str, heard: str) -> frozenset[int]:
    """The places of the words that were wrong, for normalised texts. An insertion is charged to the word before it."""
    edits = Levenshtein.editops(reference.split(), heard.split())
    return frozenset(max(edit.src_pos - (edit.tag == "insert"), 0) for edit in edits)


def runs_away(heard: str, words: int) -> bool:
    """Whether a normalised transcript goes on well past its sentence: to twice the length, or in a loop."""
    extra = heard.count(" ") + 1 - words
    return extra >= LEAST_EXTRA and (extra >= words or bool(_LOOP.search(f"{heard} ")))


def _stops_early(reference: list[str], heard: list[str]) -> bool:
    """Whether the transcript is at least half right for a beginning of the sentence, and has nothing of the rest."""
    if not 0 < len(heard) < len(reference):
        return False
    # Longest first, so that a tie does not count as cut short.
    distances = {end: Levenshtein.distance(reference[:end], heard) for end in range(len(reference), 0, -1)}
    end = min(distances, key=distances.__getitem__)
    least_right = 1 if end == 1 and heard[0] not in ("the", "a") else max(end / 2, 2)  # one may be right by chance
    return len(reference) - end >= LEAST_MISSING and end - distances[end] >= least_right
