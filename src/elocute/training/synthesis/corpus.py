"""A corpus of synthetic speech, kept in the cache."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from elocute.audio import Floats
from elocute.training.cache import Arrays, Cache, digest
from elocute.training.jobs import run_jobs
from elocute.training.synthesis.engines import Engine, Espeak, Flite, Kokoro, Piper, Voice
from elocute.training.synthesis.scripts import Script, Writer

ENGINES = {engine.name: engine for engine in (Flite, Espeak, Piper)}
GROUPS = 6  # of voices, from which folds are made


@dataclass(frozen=True)
class Synthetic:
    engine: str
    voice: Voice
    group: int
    script: Script
    key: str  # of its samples in the cache


def make_engines(names: Sequence[str], kokoro: Path | None) -> list[Engine]:
    return [*(ENGINES[name]() for name in names), *([Kokoro(kokoro)] if kokoro else [])]


def synthesize(
    engines: Sequence[Engine], sentences: Sequence[str], count: int, store: Cache, threads: int
) -> list[Synthetic]:
    """Each engine speaks its share of `count` clips. No voice is in two groups, not even as part of a blend."""
    writer = Writer(sentences)

    def make(engine: Engine, voices: Sequence[Voice], number: int) -> Synthetic | None:
        rng = np.random.default_rng(int(digest(engine.name, number), 16))
        place = int(rng.integers(len(voices)))
        voice = engine.vary(voices[place], voices[place % GROUPS :: GROUPS], rng)
        script = writer.write(voice.british, rng)
        key = digest(engine.name, number, voice, script)
        spoken = store.get("speech", key, partial(_speak, engine, script, voice, rng))
        return Synthetic(engine.name, voice, place % GROUPS, script, key) if len(spoken["samples"]) else None

    jobs = [
        partial(make, engine, voices, number)
        for engine in engines
        for voices in [engine.voices()]
        for number in range(round(count * engine.share))
    ]
    return list(filter(None, run_jobs(jobs, threads, "Synthesizing")))


def samples_of(clip: Synthetic, store: Cache) -> Floats:
    return np.asarray(store.require("speech", clip.key)["samples"], np.float32)


def _speak(engine: Engine, script: Script, voice: Voice, rng: np.random.Generator) -> Arrays:
    return {"samples": engine.speak(script, voice, rng).astype(np.float16)}
