"""Phone boundaries from pocketsphinx. They teach the phone head where phones start, which CTC alone never learns."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
from pocketsphinx import Decoder
from tqdm import tqdm

from elocute.acoustics.framing import Ints
from elocute.audio import Floats, load
from elocute.text.phones import Reading, base
from elocute.training.cache import Arrays, Cache, digest
from elocute.training.corpus import Utterance

type Readings = Sequence[Sequence[str]]


@dataclass(frozen=True)
class Timed:
    reading: int  # which of the word's readings was said
    edges: list[int]  # where each phone starts and the last one ends, in 10 ms steps


class Aligner:
    def __init__(self) -> None:
        self._decoder = Decoder(lm=None, dict=None, bestpath=False, loglevel="FATAL")

    def align(self, samples: Floats, words: Sequence[Readings]) -> list[Timed]:
        """One entry a word, or none at all where the speech does not fit the text."""
        decoder = self._decoder
        names, numbers = [], []
        for readings in words:
            spelled = [" ".join(map(base, reading)) for reading in readings]
            name = "/".join(spelled).replace(" ", "_")
            variants = {f"{name}({number + 1})" if number else name: number for number in range(len(spelled))}
            if decoder.lookup_word(name) is None:
                for variant, number in variants.items():
                    decoder.add_word(variant, spelled[number], update=False)
            names.append(name)
            numbers.append(variants)
        pcm = (samples / np.abs(samples).max(initial=1e-6) * 20_000).astype(np.int16).tobytes()
        try:
            decoder.reinit_feat()  # its noise estimate would carry over from the previous clip
            decoder.set_align_text(" ".join(names))
            self._decode(pcm)
            decoder.set_alignment()
            self._decode(pcm)
        except RuntimeError:
            return []
        found = [
            (word.name, [*(phone.start for phone in word), word.start + word.duration])
            for word in decoder.get_alignment()
            if word.name[0].isalpha()
        ]
        if len(found) != len(words):
            return []
        return [Timed(variants[name], edges) for variants, (name, edges) in zip(numbers, found, strict=True)]

    def _decode(self, pcm: bytes) -> None:
        self._decoder.start_utt()
        try:
            self._decoder.process_raw(pcm, full_utt=True)
        finally:
            self._decoder.end_utt()


def choose_readings(audio: Path, words: Sequence[Readings], aligner: Aligner, store: Cache) -> list[Reading]:
    """The reading of each word that fits the sound best, or none at all."""
    found = store.get("readings", digest(audio, words), partial(_align, audio, words, aligner))
    said = [tuple(readings[choice]) for readings, choice in zip(words, found["said"].tolist(), strict=False)]
    store.get("places", digest(audio, said), lambda: found)  # or `phone_places` would align it again
    return said


def phone_places(utterances: Sequence[Utterance], store: Cache) -> list[Ints]:
    """For each 10 ms, a phone's number or -1. The last stands for all time before and after the recording."""
    aligner = Aligner()
    return [
        store.get("places", digest(u.audio, u.phones), partial(_align, u.audio, [[p] for p in u.phones], aligner))[
            "places"
        ]
        for u in tqdm(utterances, desc="Finding phone boundaries")
    ]


def _align(audio: Path, words: Sequence[Readings], aligner: Aligner) -> Arrays:
    timed = aligner.align(load(audio), words)
    places = np.full(timed[-1].edges[-1] + 1 if timed else 1, -1)
    for place, (start, end) in enumerate(span for word in timed for span in pairwise(word.edges)):
        places[start:end] = place
    places[0] = -1
    return {"places": places, "said": np.array([word.reading for word in timed], np.int64)}
