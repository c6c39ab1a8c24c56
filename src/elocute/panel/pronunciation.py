"""The scorer's word and phone results as one short line of JSON, for the store and for tables."""

import json
from typing import TYPE_CHECKING, Any

from elocute.panel.study import PhoneScore, Pronunciation, WordScore

if TYPE_CHECKING:
    from elocute.scoring.results import Result


def encode(result: Result) -> str:
    """[status, accuracy, words]. A word is [text, score, error, phones], and a phone [phone, score, error, heard]."""
    words = [
        [word.text, word.scores.accuracy, word.error, [_cut(p.phone, p.score, p.error, p.heard) for p in word.phones]]
        for word in result.words
        if word.scores is not None
    ]
    return json.dumps([result.status, result.scores.accuracy, words], ensure_ascii=False, separators=(",", ":"))


def decode(text: str) -> Pronunciation:
    """Raises ValueError or TypeError for any other text."""
    status, accuracy, words = json.loads(text)
    scores = (WordScore(str(w), _score(s), _name(e), tuple(_phone(*p) for p in phones)) for w, s, e, phones in words)
    return Pronunciation(str(status), _score(accuracy), tuple(scores))


def _cut(*fields: object) -> list[object]:
    return [field for field in fields if field is not None]


def _phone(phone: Any, score: Any, error: Any = None, heard: Any = None) -> PhoneScore:
    return PhoneScore(str(phone), _score(score), _name(error), _name(heard))


def _score(value: Any) -> float:
    if not 0 <= value <= 100:
        raise ValueError(f"{value} is not a score")
    return float(value)


def _name(value: Any) -> str | None:
    return None if value is None else str(value)
