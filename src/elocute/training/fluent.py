"""Turn recordings of fluent readers into model-labelled utterances with full marks."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from tqdm import tqdm

from elocute.audio import RATE, SUFFIXES, Floats, load
from elocute.errors import InputError
from elocute.tables import read_table
from elocute.text import Lexicon, read_text
from elocute.training.boundaries import Aligner, choose_readings
from elocute.training.cache import Arrays, Cache, digest
from elocute.training.corpus import TOP, RatedWord, Utterance
from elocute.training.loop import fast_precision

RECOGNIZER = "facebook/wav2vec2-base-960h"
MAX_SECONDS = 60


class _Recording(NamedTuple):
    name: str
    speaker: str
    audio: Path
    text: str


def audio_files(folder: Path) -> list[Path]:
    if not (paths := sorted(path for path in folder.rglob("*") if path.suffix.lower() in SUFFIXES)):
        raise InputError(f"{folder} holds no recordings")
    return paths


def read_fluent(folder: Path, store: Cache) -> list[Utterance]:
    """Untranscribed recordings. Each file counts as its own speaker."""
    recordings = []
    for path in tqdm(audio_files(folder), desc="Transcribing fluent readers"):
        text = store.get("transcripts", digest(path, RECOGNIZER), partial(_transcribe, path))["text"].tobytes()
        name = f"fluent/{path.relative_to(folder).as_posix()}"
        recordings.append(_Recording(name, name, path, text.decode().lower()))
    return _with_phones(recordings, folder, store)


def read_transcribed(manifest: Path, store: Cache) -> list[Utterance]:
    """A table with the columns audio, text and speaker."""
    table = read_table(manifest)
    rows = zip(table.lines, table.column("speaker"), table.column("audio"), table.column("text"), strict=True)
    recordings = []
    for line, speaker, audio, text in rows:
        if not (manifest.parent / audio).is_file():
            raise InputError(f"{manifest}, line {line}: {manifest.parent / audio} does not exist")
        recordings.append(_Recording(f"transcribed/{audio}", speaker, manifest.parent / audio, text))
    return _with_phones(recordings, manifest, store)


def _with_phones(recordings: Sequence[_Recording], source: Path, store: Cache) -> list[Utterance]:
    """Each word takes the reading that fits the sound best. A text that cannot be read or aligned is left out."""
    lexicon, aligner = Lexicon(), Aligner()
    utterances = []
    for name, speaker, path, text in tqdm(recordings, desc="Choosing readings"):
        try:
            tokens = read_text(text, lexicon)
        except InputError:
            continue
        if said := choose_readings(path, [token.readings for token in tokens], aligner, store):
            words = tuple(
                RatedWord(token.text, phones, (TOP,) * len(phones), (TOP,) * 3)
                for token, phones in zip(tokens, said, strict=True)
            )
            utterances.append(Utterance(name, speaker, path, words, (TOP,) * 5, model_labelled=True))
    if not utterances:
        raise InputError(f"{source} holds no recordings of English speech")
    return utterances


def _transcribe(path: Path) -> Arrays:
    samples = load(path)
    if len(samples) > MAX_SECONDS * RATE:
        raise InputError(f"{path} is longer than {MAX_SECONDS} s: cut fluent readings into sentences")
    return {"text": np.frombuffer(_recognizer()(samples).encode(), np.uint8)}


@cache
def _recognizer() -> Callable[[Floats], str]:
    from transformers import AutoModelForCTC, AutoProcessor  # seconds to import, and not needed on a resumed run

    processor = AutoProcessor.from_pretrained(RECOGNIZER)  # type: ignore[no-untyped-call]
    model = AutoModelForCTC.from_pretrained(RECOGNIZER, use_safetensors=True).eval()

    @torch.inference_mode()
    def recognize(samples: Floats) -> str:
        with fast_precision(model.device):
            logits = model(processor(samples, sampling_rate=RATE, return_tensors="pt").input_values).logits
        return str(processor.batch_decode(logits.argmax(-1))[0])

    return recognize
