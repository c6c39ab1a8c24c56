"""What the panel asks of a synthesizer or a recognizer.

An engine is a class. Its options are its constructor's annotated keyword parameters, so a dataclass will do: the
plan's other keys are checked against their names and types, and passed in. Constructing one must be quick and touch
nothing; a model or a client is loaded on first use. Each process builds its own instance and keeps it for the run.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Literal

from elocute.audio import Audio

type Control = Literal["pitch", "rate"]


class EngineError(Exception):
    """One call failed. This message is stored as the cell's reason, so it must hold no key."""


class EngineStopped(EngineError):
    """No other call could succeed either, as with a wrong key. A service's other cells are left for the next run."""


@dataclass(frozen=True)
class Voice:
    """Who speaks, and how. A control that the engine does not have is always at its neutral value here."""

    name: str
    locale: str | None = None  # such as "en-GB"
    gender: str | None = None
    pitch: float = 0.0  # semitones above the voice's own
    rate: float = 1.0  # times the voice's own speed


class Engine(ABC):
    # Options that cannot change a result. Changing any other one makes a different engine, with cells of its own.
    operational: ClassVar[Collection[str]] = ("concurrency", "timeout", "retries")

    # None: the engine computes, and runs on the workers, one call at a time in each.
    # A number: it waits on a service. It runs on threads of the main process, which share one instance, and all the
    # plan's entries for this engine together have at most that many calls in flight.
    concurrency: int | None = None

    def check(self) -> None:  # noqa: B027 (optional)
        """Before any work: raise InputError, with the remedy, if a program, model or key is missing."""

    @abstractmethod
    def version(self) -> str:
        """The program's, model's or API's version, stored with every result. Called after `check`."""

    def files(self) -> Iterable[Path]:
        """Files and folders that decide its results, such as weights. A later run notices if they have changed."""
        return ()


class Synthesizer(Engine):
    # Fields of a `Voice` that only describe it to this engine, and so may be corrected without redoing its speeches.
    labels: ClassVar[Collection[str]] = ()

    def check_voice(self, voice: Voice) -> None:
        """Before any work, for each setting: raise InputError for an unknown name, or a level out of range."""

    def check_text(self, text: str) -> None:
        """Before any work, for each sentence: raise InputError if it cannot be spoken, as when it is too long."""

    def files_for(self, text: str, voice: Voice) -> Iterable[Path]:
        """Besides `files`, those that decide this speech."""
        return ()

    def controls(self, voice: Voice) -> Collection[Control]:
        """What the engine itself can set for this voice. The rest is done by signal processing, and recorded."""
        return ()

    @abstractmethod
    def synthesize(self, text: str, voice: Voice) -> Audio:
        """The bytes of an audio file in any common format, or (samples, rate). Raises EngineError."""


class Recognizer(Engine):
    @abstractmethod
    def transcribe(self, wav: bytes) -> str:
        """What is said in a 16 kHz, mono, 16-bit WAV file; "" if no words were heard. Raises EngineError."""
