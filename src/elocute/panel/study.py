"""A study as plain, read-only data: what `store.read_study` returns, and all that analysis needs."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import Literal

type Attribute = str | float


@dataclass(frozen=True, slots=True)
class Sentence:
    id: str
    text: str
    normalised: str


@dataclass(frozen=True, slots=True)
class VoiceSetting:
    """One voice at one pitch and rate."""

    id: str
    # From a plan: "engine", "speaker" (the voice, whatever its pitch and rate), "pitch" (semitones), "rate" (a
    # multiple), and "locale" and "gender" if given. From a table: its own columns. One is numeric for all or for none.
    attributes: Mapping[str, Attribute] = field(default_factory=dict)
    processed: tuple[str, ...] = ()  # which of "pitch" and "rate" were applied by signal processing
    trained_on: bool = False  # the pronunciation scorer was trained on this voice's speech


@dataclass(frozen=True, slots=True)
class Cell:
    """One recognizer's answer to one clip. A failed call has `failure`, and None for what it did not yield."""

    speech: str  # a sentence as one voice setting said it; with `noise`, it names the clip
    sentence: str  # a key of `Study.sentences`
    voice: str | None  # a key of `Study.voices`; None in a table imported without voices
    noise: float | None  # signal-to-noise ratio in dB; None for the clean clip
    recognizer: str
    words: int  # in the normalised sentence; at least 1
    transcript: str | None
    normalised: str | None
    errors: int | None  # substitutions, deletions and insertions; may exceed `words`
    cut_short: bool = False
    failure: str | None = None
    seconds: float | None = None  # that the recognizer took


@dataclass(frozen=True, slots=True)
class Details:
    """What is known of a speech as a whole."""

    duration: float | None = None  # of its audio, in seconds
    seconds: float | None = None  # that synthesis took
    conditions: Mapping[str, Attribute] = field(default_factory=dict)  # an imported table's further columns


@dataclass(frozen=True, slots=True)
class PhoneScore:
    phone: str  # ARPAbet, with the vowel's stress
    score: float
    error: str | None = None  # "substitution" or "deletion"
    heard: str | None = None


@dataclass(frozen=True, slots=True)
class WordScore:
    text: str
    score: float  # accuracy, from 0 to 100
    error: str | None  # "mispronunciation" or "omission"
    phones: tuple[PhoneScore, ...]


@dataclass(frozen=True, slots=True)
class Pronunciation:
    """The pronunciation scorer's verdict on a clean speech. Unless the status is "scored", every word is omitted."""

    status: str  # "scored", "no_speech" or "wrong_text"
    accuracy: float
    words: tuple[WordScore, ...]  # each word of the sentence, in order


@dataclass(frozen=True, slots=True)
class Version:
    role: Literal["synthesizer", "recognizer", "scorer", "normaliser"]
    name: str
    version: str


@dataclass(frozen=True)
class Study:
    sentences: Mapping[str, Sentence]
    voices: Mapping[str, VoiceSetting]
    recognizers: Sequence[str]
    cells: Sequence[Cell]  # those not yet attempted are absent
    pronunciations: Mapping[str, Pronunciation] = field(default_factory=dict)  # by `Cell.speech`, where scored
    versions: Sequence[Version] = ()
    details: Mapping[str, Details] = field(default_factory=dict)  # by `Cell.speech`, where known
    spoken: Set[str] = frozenset()  # the speeches whose synthesis is known to have succeeded
    normaliser: str = "elocute"
