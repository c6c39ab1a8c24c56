"""Batch records, boiled down as they are read to what each learner scored on each sound."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache

from elocute.classroom.sentences import Sentence, Spoken, split_sentences
from elocute.errors import InputError
from elocute.irt.records import Record
from elocute.scoring.quality import microphone_fault
from elocute.scoring.results import Quality
from elocute.text.phones import ipa, parse_phone

MOST_LEARNERS = 5_000
MOST_RECORDINGS = 500_000

type Fault = tuple[str, str | None]  # the kind of error, and the phone heard


@dataclass(slots=True)
class Tally:
    """Phone scores, as marks from 0 to 1."""

    said: int = 0
    total: float = 0.0
    squares: float = 0.0
    unheard: int = 0  # phones of words that the scorer did not find

    def add(self, mark: float) -> None:
        self.said += 1
        self.total += mark
        self.squares += mark * mark


@dataclass
class Learner:
    recordings: int = 0
    words_left_out: int = 0
    poor_recordings: list[Record] = field(default_factory=list)  # whose low score may be the microphone's doing
    sounds: dict[str, Tally] = field(default_factory=lambda: defaultdict(Tally))
    unheard: Counter[str] = field(default_factory=Counter)  # by sound
    sentences: list[Tally] = field(default_factory=list)
    faults: dict[str, Counter[Fault]] = field(default_factory=lambda: defaultdict(Counter))  # by sound
    wrong_in: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))  # by sound, the words


@dataclass
class Marks:
    learners: dict[str, Learner] = field(default_factory=lambda: defaultdict(Learner))
    phones: dict[str, str] = field(default_factory=dict)  # from each sound, which is an IPA symbol, to its ARPAbet
    sentences: dict[str, Sentence] = field(default_factory=dict)  # all that were set, by text
    unused: list[Record] = field(default_factory=list)


def gather(records: Iterable[Record]) -> Marks:
    marks = Marks()
    for count, record in enumerate(records, 1):
        if count > MOST_RECORDINGS or len(marks.learners) > MOST_LEARNERS:
            raise InputError(f"a report takes up to {MOST_LEARNERS:,} learners and {MOST_RECORDINGS:,} recordings")
        name = None if record.get("speaker") in (None, "") else str(record["speaker"])
        try:
            if name is not None and "failure" not in record and record["status"] != "no_speech":
                _add(marks, marks.learners[name], record)
                if record["status"] == "scored":
                    continue
        except (KeyError, TypeError, AttributeError, InputError) as error:
            raise InputError(f"record {record.get('id')!r} is not a result from 'elocute batch': {error!r}") from None
        if name is not None:
            marks.learners.setdefault(name, Learner())
        marks.unused.append({"id": record.get("id"), "speaker": name, "reason": _reason(record, name)})
    if not marks.learners and marks.unused:
        raise InputError("no record names its speaker: give 'elocute batch' a manifest with a 'speaker' column")
    if not marks.phones:
        why = (
            f": {marks.unused[0]['id']}, the first, was not scored: {marks.unused[0]['reason']}" if marks.unused else ""
        )
        raise InputError(f"the results hold no scored recording{why}")
    return marks


def _reason(record: Record, name: str | None) -> str:
    if "failure" in record:
        return str(record["failure"])
    if name is None:
        return "it names no speaker"
    return "no speech was heard" if record["status"] == "no_speech" else "its text could not be made out"


def _add(marks: Marks, learner: Learner, record: Record) -> None:
    scored = record["status"] == "scored"
    learner.recordings += scored
    quality = record.get("quality")  # an earlier release's results have none
    if quality and (fault := microphone_fault(record["status"], record["scores"]["total"], Quality(**quality))):
        learner.poor_recordings.append({"id": record.get("id"), "fault": fault} | quality)
    words = [word for word in record["words"] if word.get("error") != "insertion"]
    spoken = [Spoken(word["text"], tuple(_sound(phone["phone"]) for phone in word["phones"])) for word in words]
    remaining = iter(words)
    for sentence in split_sentences(record["text"], spoken):
        marks.sentences.setdefault(sentence.text, sentence)
        tally, unheard = Tally(), Counter[str]()
        for (text, sounds), word in zip(sentence.words, remaining, strict=False):
            if word.get("error") == "omission" or not scored:
                learner.words_left_out += 1
                unheard.update(sounds)
                continue
            for sound, phone in zip(sounds, word["phones"], strict=True):
                marks.phones.setdefault(sound, phone["phone"])
                tally.add(phone["score"] / 100)
                learner.sounds[sound].add(phone["score"] / 100)
                if phone.get("error"):
                    learner.faults[sound][phone["error"], phone.get("heard") and parse_phone(phone["heard"])] += 1
                    learner.wrong_in[sound][text.casefold()] += 1
        # A whole sentence missing from a passage that was otherwise followed was simply not read.
        if tally.said or not scored:
            tally.unheard = unheard.total()
            learner.unheard += unheard
            learner.sentences.append(tally)


@cache
def _sound(phone: str) -> str:
    return ipa(parse_phone(phone))
