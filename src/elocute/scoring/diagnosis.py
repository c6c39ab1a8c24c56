"""The result for each word of the text: its marks, and what went wrong."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from elocute.acoustics.framing import seconds
from elocute.acoustics.gop import DELETED
from elocute.acoustics.phrases import Phrase
from elocute.acoustics.posteriors import Spikes
from elocute.audio import Floats, Seconds
from elocute.scoring.marks import Marks
from elocute.scoring.results import InsertedPhone, Phone, Syllable, Word, WordScores
from elocute.text import Token, syllables, tip
from elocute.text.phones import PHONE_IDS, PHONES, base, ipa, is_vowel

WRONG_BELOW = 50.0  # a phone or a word that scores less is an error
GOOD_FROM = 80  # reports show a lower score as one to work on
_HEARD_ODDS = -4.0  # log odds against the expected phone below which no other is named
_UNSAID_BELOW = 75.0  # the mean phone score under which a word that left no spike was left out
_CLEAR_SPIKE = 0.8
_CLEAR_STRESS = 0.75


@dataclass(frozen=True)
class Clock:
    """Turns frames of the trimmed sound into seconds of the recording."""

    offset: int
    duration: Seconds

    def __call__(self, frame: int) -> Seconds:
        return round(min(seconds(max(int(frame) + self.offset, 0)), self.duration), 3)


def rounded(scores: Floats) -> list[float]:
    return [round(score, 2) for score in scores.tolist()]


def said_words(
    phrase: Phrase, marks: Marks, stressed: Floats, spikes: Spikes, tokens: Sequence[Token], clock: Clock
) -> Iterator[Word]:
    scores = rounded(marks.phones)
    for place, said in enumerate(phrase.words):
        token, rows = tokens[said.index], np.flatnonzero(phrase.word == place)
        if not said.spikes and marks.phones[rows].mean() < _UNSAID_BELOW:
            continue
        phones = [_phone(phrase, row, scores[row], clock) for row in rows.tolist()]
        word_scores = WordScores(*rounded(marks.words[place]))
        wrong = word_scores.accuracy < WRONG_BELOW or any(phone.error for phone in phones)
        yield Word(
            text=token.text,
            index=said.index,
            span=token.span,
            start=phones[0].start,
            end=phones[-1].end,
            error="mispronunciation" if wrong else None,
            scores=word_scores,
            phones=phones,
            inserted_phones=list(_added(phrase, place, spikes, clock)),
            syllables=_syllables(phones, stressed[rows]),
            predicted=token.predicted,
        )


def omitted_word(token: Token, index: int) -> Word:
    phones = [Phone(phone, ipa(phone), None, None, 0.0, "deletion", None, None) for phone in token.readings[0]]
    scores, parts = WordScores(0.0, 0.0, 0.0), _syllables(phones, None)
    return Word(token.text, index, token.span, None, None, "omission", scores, phones, [], parts, token.predicted)


def heard_phone(spikes: Spikes, spike: int, before: int, clock: Clock) -> InsertedPhone:
    phone = PHONES[spikes.phones[spike].argmax()]
    return InsertedPhone(phone, ipa(phone), before, clock(spikes.start[spike]), clock(spikes.end[spike]))


def _phone(phrase: Phrase, row: int, score: float, clock: Clock) -> Phone:
    phone, start, end = phrase.phones[row], clock(phrase.start[row]), clock(phrase.end[row])
    if score >= WRONG_BELOW:
        return Phone(phone, ipa(phone), start, end, score, None, None, None)
    expected = PHONE_IDS[base(phone)]
    odds = phrase.alternatives[row] - phrase.alternatives[row, expected]
    odds[expected] = _HEARD_ODDS
    best = int(odds.argmax())
    if best == DELETED:
        return Phone(phone, ipa(phone), start, end, score, "deletion", None, tip(phone, None))
    heard = None if best == expected else PHONES[best]
    return Phone(phone, ipa(phone), start, end, score, "substitution", heard, heard and tip(phone, heard))


def _added(phrase: Phrase, place: int, spikes: Spikes, clock: Clock) -> Iterator[InsertedPhone]:
    """Clear spikes that no expected phone took, and that are not the echo of a neighbour."""
    for spike in phrase.words[place].spikes:
        after = int(phrase.peak.searchsorted(spikes.start[spike]))
        taken = after < len(phrase.peak) and phrase.peak[after] < spikes.end[spike]
        if taken or spikes.presence[spike] * spikes.phones[spike].max() < _CLEAR_SPIKE:
            continue
        added = heard_phone(spikes, spike, int(np.sum(phrase.word[:after] == place)), clock)
        if added.phone not in map(base, phrase.phones[max(after - 1, 0) : after + 1]):
            yield added


def _syllables(phones: Sequence[Phone], stressed: Floats | None) -> list[Syllable]:
    parts = syllables([phone.phone for phone in phones])
    vowels = [row for row, phone in enumerate(phones) if is_vowel(phone.phone)]
    expected = [len(parts) == 1 or any(phones[row].phone.endswith("1") for row in part) for part in parts]
    heard: list[bool | None] = [None] * len(parts)
    # Numbers and acronyms have several main stresses, so no one syllable is to stand out.
    if stressed is not None and len(parts) > 1 and sum(expected) <= 1:
        chances = np.exp(stressed[vowels] - stressed[vowels].max())
        if chances.sum() * _CLEAR_STRESS <= 1:
            heard = [vowels[chances.argmax()] in part for part in parts]
    return [
        Syllable(
            "".join(phones[row].ipa for row in part), list(part), phones[part[0]].start, phones[part[-1]].end, due, was
        )
        for part, due, was in zip(parts, expected, heard, strict=True)
    ]
