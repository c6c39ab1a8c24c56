"""The result for each word of the text: its marks, and what went wrong."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import exp

import numpy as np

from elocute.acoustics.framing import seconds
from elocute.acoustics.gop import DELETED
from elocute.acoustics.phrases import Phrase
from elocute.acoustics.posteriors import Spikes
from elocute.audio import Floats, Seconds
from elocute.scoring.calibration import Calibration, Thresholds
from elocute.scoring.marks import WRONG_BELOW, Marks
from elocute.scoring.results import Candidate, InsertedPhone, Phone, Syllable, Word, WordScores
from elocute.scoring.verdicts import Added, Verdict
from elocute.text import Token, common_word, syllables, tip
from elocute.text.phones import PHONE_IDS, PHONES, base, ipa, is_vowel

CANDIDATES = 5
_LEAST_ODDS = exp(-4)  # against the expected phone, for another to be named
_UNSAID_BELOW = 75.0  # the experts' mean phone score under which a word that left no spike was left out
_CLEAR_STRESS = 0.75
_IPA = [ipa(phone) for phone in PHONES]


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
    phrase: Phrase,
    marks: Marks,
    verdict: Verdict,
    tokens: Sequence[Token],
    clock: Clock,
    calibration: Calibration,
    thresholds: Thresholds,
) -> Iterator[Word]:
    all_phones = _phones(phrase, marks, verdict, clock)
    edges = phrase.word.searchsorted(np.arange(len(phrase.words) + 1)).tolist()
    shown = [added for added in verdict.added if added.odds > min(calibration.shown_added, thresholds.added)]
    for place, said in enumerate(phrase.words):
        token, rows = tokens[said.index], slice(edges[place], edges[place + 1])
        if not said.spikes and (
            verdict.wrong[rows].max() > calibration.unsaid or marks.expert[rows].mean() < _UNSAID_BELOW
        ):
            continue
        phones, stress_error = all_phones[rows], bool(marks.stress_errors[place])
        added = [_inserted(sound, clock) for sound in shown if sound.word == place]
        yield Word(
            text=token.text,
            index=said.index,
            span=token.span,
            start=phones[0].start,
            end=phones[-1].end,
            error="mispronunciation" if marks.flagged[place] else None,
            scores=WordScores(*rounded(marks.words[place])),
            phones=phones,
            inserted_phones=added,
            syllables=_syllables(phones, verdict.stressed[rows], stress_error),
            predicted=token.predicted,
            heard_word=_heard_word(token, phones, added, verdict.chances[rows]) if marks.flagged[place] else None,
            stress_error=stress_error,
        )


def omitted_word(token: Token, index: int) -> Word:
    phones = [Phone(phone, ipa(phone), None, None, 0.0, "deletion", None, None, []) for phone in token.readings[0]]
    scores, parts = WordScores(0.0, 0.0, 0.0), _syllables(phones, None, False)
    return Word(token.text, index, token.span, None, None, "omission", scores, phones, [], parts, token.predicted)


def heard_phone(spikes: Spikes, spike: int, clock: Clock) -> InsertedPhone:
    phone = PHONES[spikes.phones[spike].argmax()]
    return InsertedPhone(phone, ipa(phone), 0, clock(spikes.start[spike]), clock(spikes.end[spike]))


def _inserted(added: Added, clock: Clock) -> InsertedPhone:
    return InsertedPhone(
        PHONES[added.phone], _IPA[added.phone], added.before, clock(added.frame), clock(added.frame + 1)
    )


def _phones(phrase: Phrase, marks: Marks, verdict: Verdict, clock: Clock) -> list[Phone]:
    ranked = np.argsort(-verdict.chances[:, :DELETED], axis=1, kind="stable")[:, :CANDIDATES]
    likeliest = np.take_along_axis(verdict.chances, ranked, axis=1).round(4).tolist()
    phones = []
    for row, (phone, score, others) in enumerate(
        zip(phrase.phones, marks.phones.tolist(), ranked.tolist(), strict=True)
    ):
        expected, symbol = PHONE_IDS[base(phone)], ipa(phone)
        candidates = [
            Candidate(PHONES[other], symbol if other == expected else _IPA[other], chance)
            for other, chance in zip(others, likeliest[row], strict=True)
        ]
        place = (phone, symbol, clock(phrase.start[row]), clock(phrase.end[row]), score)
        if score >= WRONG_BELOW:
            phones.append(Phone(*place, None, None, None, candidates))
            continue
        chances = verdict.chances[row].copy()
        chances[expected] *= 0 if marks.refuted[row] else _LEAST_ODDS
        if (best := int(chances.argmax())) == DELETED:
            phones.append(Phone(*place, "deletion", None, tip(phone, None), candidates))
        else:
            heard = None if best == expected else PHONES[best]
            phones.append(Phone(*place, "substitution", heard, heard and tip(phone, heard), candidates))
    return phones


def _heard_word(token: Token, phones: Sequence[Phone], added: Sequence[InsertedPhone], chances: Floats) -> str | None:
    """The word that the faults found make, with the other phones as they were likeliest said, or else as expected."""
    own = {tuple(map(base, reading)) for reading in token.readings}
    likeliest = [PHONES[best] if best < DELETED else None for best in chances.argmax(axis=1).tolist()]
    for rest in (likeliest, [base(phone.phone) for phone in phones]):
        pairs = zip(phones, rest, strict=True)
        sounds = [None if phone.error == "deletion" else phone.heard or other for phone, other in pairs]
        for sound in reversed(added):
            sounds.insert(sound.before, sound.phone)
        heard = tuple(filter(None, sounds))
        if heard not in own and (word := common_word(heard)) and word.lower() != token.text.lower():
            return word
    return None


def _syllables(phones: Sequence[Phone], stressed: Floats | None, stress_error: bool) -> list[Syllable]:
    """Another syllable than the expected one is heard as stressed only after a stress error."""
    parts = syllables([phone.phone for phone in phones])
    expected = [len(parts) == 1 or any(phones[row].phone.endswith("1") for row in part) for part in parts]
    heard: list[bool | None] = [None] * len(parts)
    if stressed is not None and len(parts) > 1 and sum(expected) == 1:
        vowels = [row for row, phone in enumerate(phones) if is_vowel(phone.phone)]
        chances = np.exp(stressed[vowels] - stressed[vowels].max())
        due = np.array([phones[row].phone.endswith("1") for row in vowels])
        if stress_error:
            heard = [vowels[np.where(due, -1, chances).argmax()] in part for part in parts]
        elif chances[due].sum() >= _CLEAR_STRESS * chances.sum():
            heard = [*expected]
    return [
        Syllable(
            "".join(phones[row].ipa for row in part), list(part), phones[part[0]].start, phones[part[-1]].end, due, was
        )
        for part, due, was in zip(parts, expected, heard, strict=True)
    ]
