"""Phone boundaries from pocketsphinx. They teach the phone head where phones start, which CTC alone never learns."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from pocketsphinx import Decoder

from elocute.audio import Floats
from elocute.text.phones import base

type Readings = Sequence[Sequence[str]]


@dataclass(frozen=True)
class Timed:
    reading: int  # which of the word's readings was said
    edges: list[int]  # where each phone starts and the last one ends, in 10 ms steps


class Teacher:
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
