"""A result in Azure's fields."""

import re
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from elocute.audio import Seconds
from elocute.scoring.results import Phone, Result, UtteranceScores, Word
from elocute.server.azure.parameters import Parameters
from elocute.text.phones import base, ipa

type Fields = dict[str, Any]

MISPRONOUNCED_BELOW = 60
_TICKS = 10_000_000  # a second
_FAILURES = {"no_speech": "InitialSilenceTimeout", "wrong_text": "NoMatch"}
_SAPI = {"HH": "h", "AH0": "ax"}  # the rest are ARPAbet in lower case
_PUNCTUATION = re.compile(r"[.,;:!?…—–()\n]|\s-+\s")


def reply(result: Result, asked: Parameters) -> Fields:
    if result.status != "scored":
        return {"RecognitionStatus": _FAILURES[result.status], **_span(0, result.duration)}
    shown = [word for word in result.words if asked.miscues or word.error not in ("omission", "insertion")]
    said = [word for word in shown if word.error != "omission"]
    typed = " ".join(word.text for word in said)
    as_written = result.scores.completeness == 100 and all(word.error != "insertion" for word in said)
    display = result.text.strip() if as_written else typed
    best = {
        "Confidence": round(result.scores.completeness / 100, 4),
        **dict.fromkeys(("Lexical", "ITN", "MaskedITN"), typed.lower()),
        "Display": display,
        **_overall(result.scores, asked),
    }
    if asked.granularity != "FullText":
        best["Words"] = [_word(word, asked) for word in shown]
        if asked.prosody:
            for fields, feedback in zip(best["Words"], _prosody(shown, result), strict=True):
                fields["Feedback"] = {"Prosody": feedback}
    return {
        "RecognitionStatus": "Success",
        **_span(said[0].start, said[-1].end),
        "DisplayText": display,
        "NBest": [best],
    }


def pron_score(scores: Sequence[float]) -> float:
    """Azure's formula: each score weighs 0.2, and the lowest takes the rest."""
    return 0.2 * sum(scores) + (1 - 0.2 * len(scores)) * min(scores)


def _overall(scores: UtteranceScores, asked: Parameters) -> Fields:
    fields = {"AccuracyScore": scores.accuracy}
    if asked.prosody:
        fields["ProsodyScore"] = scores.prosody
    if asked.comprehensive:
        fields |= {"FluencyScore": scores.fluency, "CompletenessScore": scores.completeness}
        fields["PronScore"] = pron_score(list(fields.values()))
    return {name: _graded(score, asked) for name, score in fields.items()}


def _word(word: Word, asked: Parameters) -> Fields:
    accuracy = word.scores.accuracy if word.scores else 0.0
    fields = {"Word": word.text.lower(), **_span(word.start, word.end), "Confidence": 0.0}
    fields["AccuracyScore"] = _graded(accuracy, asked)
    if asked.comprehensive or asked.miscues:
        error = word.error or ("mispronunciation" if accuracy < MISPRONOUNCED_BELOW else "none")
        fields["ErrorType"] = error.capitalize()
    if asked.granularity == "Phoneme":
        syllables = ([word.phones[place] for place in syllable.phones] for syllable in word.syllables)
        fields["Syllables"] = [_sounds("Syllable", phones, asked) for phones in syllables]
        fields["Phonemes"] = [_sounds("Phoneme", [phone], asked) | _candidates(phone, asked) for phone in word.phones]
    return fields


def _sounds(kind: str, phones: Sequence[Phone], asked: Parameters) -> Fields:
    return {
        kind: "".join(_symbol(phone.phone, asked) for phone in phones),
        **_span(phones[0].start, phones[-1].end),
        "AccuracyScore": _graded(fmean(phone.score for phone in phones), asked),
    }


def _candidates(phone: Phone, asked: Parameters) -> Fields:
    if not asked.candidates:
        return {}
    listed = []
    for candidate in phone.candidates[: asked.candidates]:
        name = phone.phone if candidate.phone == base(phone.phone) else candidate.phone  # a schwa stays one
        listed.append({"Phoneme": _symbol(name, asked), "Score": _graded(100 * candidate.probability, asked)})
    return {"NBestPhonemes": listed}


def _prosody(words: Sequence[Word], result: Result) -> list[Fields]:
    """For each word, the break before it and the intonation of the whole."""
    pauses = {pause.end: pause for pause in result.pauses}
    flat = result.flat_intonation
    intonation = {"ErrorTypes": ["Monotone"] if flat else [], "Monotone": {"Confidence": float(flat)}}
    feedback = []
    read_up_to = 0
    for word in words:
        pause = None if word.start is None else pauses.get(word.start)
        unexpected = bool(pause and word.span and not _PUNCTUATION.search(result.text, read_up_to, word.span[0]))
        gap = {
            "ErrorTypes": ["UnexpectedBreak" if unexpected else "None"],
            "UnexpectedBreak": {"Confidence": float(unexpected)},
            "MissingBreak": {"Confidence": 0.0},
            "BreakLength": _span(pause.start, pause.end)["Duration"] if pause else 0,
        }
        feedback.append({"Break": gap, "Intonation": intonation})
        if word.span and word.error != "omission":
            read_up_to = word.span[1]
    return feedback


def _symbol(phone: str, asked: Parameters) -> str:
    if asked.ipa:
        return ipa(phone).replace("\N{LATIN SMALL LETTER SCRIPT G}", "g")
    return _SAPI.get(phone, base(phone).lower())


def _graded(score: float, asked: Parameters) -> float:
    return round(score, 2) if asked.hundred_mark else round(score / 20, 4)


def _span(start: Seconds | None, end: Seconds | None) -> Fields:
    offset = round((start or 0) * _TICKS)
    return {"Offset": offset, "Duration": round((end or 0) * _TICKS) - offset}
