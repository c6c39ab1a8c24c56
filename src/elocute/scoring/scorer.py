"""The scorer that users call."""

import os
from collections.abc import Mapping, Sequence
from copy import copy
from pathlib import Path
from typing import Self

from elocute.acoustics.hearing import hear
from elocute.audio import Audio, load
from elocute.errors import InputError
from elocute.parallel import usable_cores
from elocute.scoring import choosing
from elocute.scoring.assessing import assess
from elocute.scoring.calibration import Strictness, check_strictness
from elocute.scoring.model import SHIPPED, Folder, load_model
from elocute.scoring.quality import measure_quality
from elocute.scoring.results import Choice, Result
from elocute.text import Accent, Lexicon, WordPhones, read_phones, read_text


class Scorer:
    """Load it once. It is safe to share between threads.

    Args:
        model: a folder that `elocute train` wrote; by default, the model that ships with the package.
        strictness: "lenient" marks as the corpus's experts did, "standard" marks what would change a word or confuse
            a listener, and "strict" is for accent training.
        encoder: a folder with the pretrained encoder's `model.safetensors`, instead of the hub's.
        lexicon: your own pronunciations, as a file or a mapping. They replace the dictionary's.
        threads: how many cores one call may use; by default, all that the process may use.
    """

    def __init__(
        self,
        model: Folder | None = None,
        *,
        strictness: Strictness = "standard",
        encoder: Folder | None = None,
        lexicon: Folder | Mapping[str, str | Sequence[str]] | None = None,
        threads: int | None = None,
    ) -> None:
        if threads is not None and threads < 1:
            raise InputError(f"threads must be 1 or more, not {threads}")
        self._strictness = check_strictness(strictness)
        self._lexicon = Lexicon(lexicon)
        self._model = load_model(SHIPPED if model is None else Path(model), encoder, threads or _default_threads())

    @property
    def strictness(self) -> Strictness:
        return self._strictness

    def with_strictness(self, strictness: Strictness) -> Self:
        """Another scorer, which shares this one's loaded model."""
        other = copy(self)
        other._strictness = check_strictness(strictness)
        return other

    def score(
        self, audio: Audio, text: str, *, phones: Sequence[WordPhones] | None = None, accent: Accent = "any"
    ) -> Result:
        """Score a reading of `text`. `audio` is a path, bytes, a binary file, or (samples, rate).

        With `phones`, the text is split on white space, and each word is expected to have exactly the ARPAbet or IPA
        phones given for it, or its usual ones for None. `accent` says whose readings are right: "us", "gb" or "any".
        """
        lexicon = self._lexicon
        tokens = read_text(text, lexicon, accent) if phones is None else read_phones(text, phones, lexicon, accent)
        samples = load(audio)
        heard, quality = hear(samples, self._model.ears), measure_quality(samples)
        del samples
        return assess(heard, text, tokens, quality, self._model, self._strictness)

    def choose(self, audio: Audio, texts: Sequence[str], *, accent: Accent = "any") -> Choice:
        """Which of the texts was said, such as "ship" or "sheep"."""
        choices = choosing.read_choices(texts, self._lexicon, accent)
        heard = hear(load(audio, max_minutes=choosing.MAX_MINUTES), self._model.ears)
        return choosing.choose(heard, choices, self._model.calibration)


def _default_threads() -> int:
    """0 lets ONNX Runtime choose. It counts the machine's cores, and its threads fight if the process has fewer."""
    cores = usable_cores()
    return 0 if cores == os.cpu_count() else cores
