"""What scoring returns. Scores run from 0 to 100, and times are seconds from the start of the recording."""

from dataclasses import dataclass
from typing import Any, Literal

from elocute.audio import Seconds
from elocute.scoring.calibration import Strictness

type Status = Literal["scored", "no_speech", "wrong_text"]


@dataclass(frozen=True)
class Candidate:
    phone: str  # ARPAbet, without a stress digit
    ipa: str
    probability: float


@dataclass(frozen=True)
class Phone:
    phone: str  # ARPAbet, as expected
    ipa: str
    start: Seconds | None
    end: Seconds | None
    score: float
    error: Literal["substitution", "deletion"] | None
    heard: str | None  # for a substitution, unless it was no other English phone
    tip: str | None
    candidates: list[Candidate]  # what was said here, the likeliest first


@dataclass(frozen=True)
class InsertedPhone:
    phone: str
    ipa: str
    before: int  # its place in the word's `phones`; their length if it follows the last
    start: Seconds
    end: Seconds


@dataclass(frozen=True)
class Syllable:
    ipa: str
    phones: list[int]  # places in the word's `phones`
    start: Seconds | None
    end: Seconds | None
    stressed: bool  # whether it should carry the word's main stress
    heard_stressed: bool | None  # None for a word of one syllable, or where no syllable stood out


@dataclass(frozen=True)
class WordScores:
    accuracy: float
    stress: float
    total: float


@dataclass(frozen=True)
class Word:
    text: str  # as typed; for an insertion, the words that it repeats, or else its sounds in IPA
    index: int | None  # place in the text; None for an insertion
    span: tuple[int, int] | None  # characters in the text
    start: Seconds | None  # None for a word that was left out
    end: Seconds | None
    error: Literal["mispronunciation", "omission", "insertion"] | None
    scores: WordScores | None  # None for an insertion
    phones: list[Phone]
    inserted_phones: list[InsertedPhone]
    syllables: list[Syllable]
    predicted: bool  # the expected pronunciation was guessed from the spelling
    heard_word: str | None = None  # another common word that a flagged word's sounds make
    stress_error: bool = False


@dataclass(frozen=True)
class Pause:
    start: Seconds
    end: Seconds


@dataclass(frozen=True)
class UtteranceScores:
    accuracy: float
    completeness: float
    fluency: float
    prosody: float
    total: float


@dataclass(frozen=True)
class Quality:
    snr: float  # dB by which the speech is louder than the background
    clipped: float  # the share of the samples that are cut off at the top of the range, from 0 to 1


@dataclass(frozen=True)
class Result:
    text: str
    duration: Seconds
    status: Status
    scores: UtteranceScores
    words: list[Word]  # in spoken order
    pauses: list[Pause]  # the long ones
    pitch_range: float | None  # semitones; None where there is too little voice to tell
    flat_intonation: bool
    pitch: list[float | None]  # Hz for each 20 ms of the recording; None where unvoiced or outside the words
    quality: Quality
    strictness: Strictness

    def to_dict(self) -> dict[str, Any]:
        """What `elocute score --json` prints."""
        return dict(_plain(self))


@dataclass(frozen=True)
class Choice:
    text: str | None  # the likeliest; None if there was no speech
    probabilities: dict[str, float]  # for each text, in the order given

    def to_dict(self) -> dict[str, Any]:
        """What `elocute choose --json` prints."""
        return dict(_plain(self))


def _plain(value: Any) -> Any:
    """Unlike `dataclasses.asdict`, it gives lists for tuples, and spends no time on copying numbers."""
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return {name: _plain(item) for name, item in vars(value).items()} if hasattr(value, "__dict__") else value
