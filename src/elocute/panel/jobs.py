"""The units of a run. Each carries all that it needs, so a worker shares no file with the store."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from elocute.audio import RATE, load
from elocute.errors import InputError
from elocute.panel import pronunciation, sound
from elocute.panel.engines.base import EngineError, EngineStopped, Recognizer, Synthesizer
from elocute.panel.engines.hub import digest
from elocute.panel.engines.registry import Recipe
from elocute.panel.preflight import Speaking
from elocute.panel.store import CLEAN, Key
from elocute.parallel import Fatal, kept
from elocute.scoring.model import MANIFEST, SHIPPED
from elocute.scoring.scorer import Scorer

MAX_SECONDS = 180  # of a speech


class Outcome(NamedTuple):
    value: Any = None
    version: str | None = None
    failure: str | None = None
    seconds: float | None = None
    stopped: bool = False  # no other call to this engine could succeed


@dataclass(frozen=True)
class Synthesis:
    speech: str
    text: str
    speaking: Speaking

    @property
    def recipe(self) -> Recipe:
        return self.speaking.recipe

    def perform(self, engine: Synthesizer) -> bytes:
        audio = engine.synthesize(self.text, self.speaking.voice)
        try:
            samples = load(audio)
        except InputError as error:
            raise EngineError(f"the audio is unusable: {error}") from error
        if not samples.any():
            raise EngineError("the audio is silent")
        if len(samples) > MAX_SECONDS * RATE * self.speaking.rate:
            raise EngineError(f"the audio is longer than the limit of {MAX_SECONDS} s")
        return sound.to_wav(sound.shift(samples, self.speaking.pitch, self.speaking.rate))


@dataclass(frozen=True)
class Recognition:
    key: Key
    text: str
    recipe: Recipe
    wav: bytes  # without the noise

    def perform(self, engine: Recognizer) -> str:
        wav = self.wav
        if self.key.noise != CLEAN:
            wav = sound.to_wav(sound.add_noise(load(wav), self.key.noise, self.key.speech))
        transcript = engine.transcribe(wav)
        if not isinstance(transcript, str):
            raise EngineError(f"the engine returned {type(transcript).__name__}, not text")
        if len(transcript) > 1_000 + 20 * len(self.text):
            raise EngineError(f"the engine returned {len(transcript):,} characters, which is no transcript")
        return transcript.encode(errors="replace").decode()  # SQLite refuses half a surrogate pair


@dataclass(frozen=True)
class Scoring:
    speech: str
    text: str
    recipe: Path | None  # the model's folder; None for the one that ships with the worker's own copy
    wav: bytes

    def perform(self, engine: Scorer) -> str:
        return pronunciation.encode(engine.score(self.wav, self.text))


type Job = Synthesis | Recognition | Scoring


class Pending(NamedTuple):
    """A job that is made only when its turn comes, since it holds audio."""

    make: Callable[[], Job]
    recipe: Recipe | None = None  # None for the scorer
    name: str = ""  # of the voice setting or the recognizer
    failed_before: bool = False


def work(job: Job) -> Outcome:
    """On a worker, which loads each engine when it first needs it."""
    return attempt(job, *kept(job.recipe, lambda: _load(job.recipe)))


def attempt(job: Job, engine: Any, release: str) -> Outcome:
    try:
        start = time.perf_counter()
        return Outcome(job.perform(engine), release, seconds=time.perf_counter() - start)
    except Fatal:
        raise
    except Exception as error:  # whatever an engine raises costs one cell, not the run
        reason = str(error) if isinstance(error, EngineError | InputError) else f"{type(error).__name__}: {error}"
        reason = " ".join(reason.split())[:500] or type(error).__name__
        return Outcome(failure=reason, stopped=isinstance(error, EngineStopped))


def scorer_model(folder: Path) -> str:
    return f"model {digest(folder / MANIFEST)}"


def _load(recipe: Recipe | Path | None) -> tuple[Any, str]:
    try:
        if not isinstance(recipe, Recipe):
            return Scorer(recipe, threads=1), f"{version('elocute')}, {scorer_model(recipe or SHIPPED)}"
        engine = recipe.build()
        engine.check()
        return engine, str(engine.version())
    except InputError as error:
        raise Fatal(f"on a worker: {error}") from error
