"""From a recording and its text to a result."""

import os
from bisect import bisect
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from elocute.acoustics.encoder import Frames, encode
from elocute.acoustics.features import describe
from elocute.acoustics.framing import stretches
from elocute.acoustics.phrases import Layout, lay_out
from elocute.acoustics.posteriors import Posteriors
from elocute.audio import RATE, Audio, load
from elocute.errors import InputError
from elocute.parallel import usable_cores
from elocute.scoring import miscues
from elocute.scoring.diagnosis import Clock, omitted_word, rounded, said_words
from elocute.scoring.intonation import intonation
from elocute.scoring.marks import mark
from elocute.scoring.model import SHIPPED, Folder, load_model
from elocute.scoring.quality import measure_quality
from elocute.scoring.results import Result, UtteranceScores, Word
from elocute.text import Lexicon, Token, read_phones, read_text

_NEARBY = 4  # words on each side of an insertion that it may be repeating
_NOTHING_SAID = UtteranceScores(0.0, 0.0, 0.0, 0.0, 0.0)


class Scorer:
    """Load it once. It is safe to share between threads.

    Args:
        model: a folder that `elocute train` wrote; by default, the model that ships with the package.
        encoder: a folder with the pretrained encoder's `model.safetensors`, instead of the hub's.
        lexicon: your own pronunciations, as a file or a mapping. They replace the dictionary's.
        threads: how many cores one call may use; by default, all that the process may use.
    """

    def __init__(
        self,
        model: Folder | None = None,
        *,
        encoder: Folder | None = None,
        lexicon: Folder | Mapping[str, str | Sequence[str]] | None = None,
        threads: int | None = None,
    ) -> None:
        if threads is not None and threads < 1:
            raise InputError(f"threads must be 1 or more, not {threads}")
        self._lexicon = Lexicon(lexicon)
        self._model = load_model(SHIPPED if model is None else Path(model), encoder, threads or _default_threads())

    def score(self, audio: Audio, text: str, *, phones: Sequence[Sequence[str]] | None = None) -> Result:
        """Score a reading of `text`. `audio` is a path, bytes, a binary file, or (samples, rate).

        With `phones`, one list of ARPAbet phones for each word, the text is split on white space
        and each word is expected to have exactly those phones.
        """
        tokens = read_text(text, self._lexicon) if phones is None else read_phones(text, phones)
        samples = load(audio)
        frames = encode(samples, self._model.encoder)
        clock = Clock(frames.offset, round(len(samples) / RATE, 3))
        quality = measure_quality(samples)
        del samples
        pieces = (frames.features[None, stretch.start : stretch.stop] for stretch in stretches(frames.level))
        posteriors = Posteriors.from_logits(np.vstack([self._model.head(features=x)["logits"][0] for x in pieces]))
        layout = lay_out(posteriors, [token.readings for token in tokens])

        said: list[Word] = []
        scores = _NOTHING_SAID
        if layout.phrases:
            said, scores = self._score_phrases(layout, frames, posteriors, tokens, clock)
        status = miscues.status(layout, tokens, said)
        if status == "scored":
            phrases, words = layout.phrases, _in_spoken_order(said, layout, tokens, clock)
        else:
            phrases, words = [], [omitted_word(token, index) for index, token in enumerate(tokens)]
            scores = _NOTHING_SAID
        pauses, tune = miscues.long_pauses(words), intonation(phrases, frames, clock.duration)
        return Result(text, clock.duration, status, scores, words, pauses, tune.range, tune.flat, tune.track, quality)

    def _score_phrases(
        self, layout: Layout, frames: Frames, posteriors: Posteriors, tokens: Sequence[Token], clock: Clock
    ) -> tuple[list[Word], UtteranceScores]:
        words: list[Word] = []
        wholes = []
        for phrase in layout.phrases:
            inputs = {name: rows[None] for name, rows in describe(phrase, frames, posteriors).items()}
            outputs = {name: rows[0] for name, rows in self._model.scorer(**inputs).items()}
            marks = mark(outputs, phrase.word)
            words += said_words(phrase, marks, outputs["stressed"], layout.spikes, tokens, clock)
            wholes.append(marks.utterance)
        accuracy, _, fluency, prosody, total = np.average(wholes, 0, [len(phrase.phones) for phrase in layout.phrases])
        # The corpus has almost no skipped words, so HIA's own completeness is always near full marks.
        share, ceiling = len(words) / len(tokens), miscues.ceiling(layout, tokens)
        scores = np.array([accuracy, 100 * share, fluency, prosody, min(total * share, ceiling)])
        return words, UtteranceScores(*rounded(scores))


def _default_threads() -> int:
    """0 lets ONNX Runtime choose. It counts the machine's cores, and its threads fight if the process has fewer."""
    cores = usable_cores()
    return 0 if cores == os.cpu_count() else cores


def _in_spoken_order(said: list[Word], layout: Layout, tokens: Sequence[Token], clock: Clock) -> list[Word]:
    """Every word of the text, with each insertion after the word said before it."""
    by_index = {word.index: word for word in said}
    starts = [word.start or 0.0 for word in said]
    following: dict[int | None, list[Word]] = {}
    for extra in layout.extras:
        place = bisect(starts, clock(extra.start))
        before, after = said[max(place - _NEARBY, 0) : place], said[place : place + _NEARBY]
        inserted = miscues.inserted_word(extra, layout, before, after, clock)
        following.setdefault(said[place - 1].index if place else None, []).append(inserted)
    words = following.get(None, [])
    for index, token in enumerate(tokens):
        words += [by_index.get(index) or omitted_word(token, index), *following.get(index, [])]
    return words
