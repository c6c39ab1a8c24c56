"""What the synthetic voices say: sentences, lists of words and single words, with slips planted in them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from elocute.text import Lexicon, dictionary
from elocute.text.connected import weak_forms
from elocute.text.phones import Reading, base, is_vowel
from elocute.training.slips import Spoken, move_stress, plant

_RATES = (0.04, 0.12, 0.25)
_STRESS_MOVED = 0.18  # of the words that have several syllables
_UNSTRESSED = {"the", "a", "of", "in", "is", "it", "was", "with", "on", "an", "if", "we", "she", "my", "from"}
_SELDOM_WEAK = {"been", "does", "must", "some", "us"}


@dataclass(frozen=True)
class Script:
    texts: tuple[str, ...]
    words: tuple[Spoken, ...]
    gaps: tuple[str, ...]  # the punctuation after each word


class Writer:
    def __init__(self, sentences: Sequence[str]) -> None:
        self._lexicon = Lexicon()
        split = (sentence.lower().split() for sentence in dict.fromkeys(sentences))
        listed = ([word for word in words if dictionary.look_up(word)] for words in split)
        self._sentences = [words for words in listed if words] or [["hello"]]
        self._vocabulary = sorted({word for words in self._sentences for word in words})

    def write(self, british: bool, rng: np.random.Generator) -> Script:
        draw = rng.random()
        if draw < 0.6:
            # Engines spend as long on the silence around a short sentence as on its words.
            first, second = (self._sentences[n][:12] for n in rng.integers(len(self._sentences), size=2).tolist())
            texts, gaps = first, [""] * (len(first) - 1) + [str(rng.choice([*"....?!"]))]
            if len(first) < 7:
                texts, gaps = first + second, gaps[:-1] + [","] + [""] * (len(second) - 1) + gaps[-1:]
        else:
            texts = [self._word(rng) for _ in range(1 if draw < 0.8 else rng.integers(3, 8))]
            gaps = [*rng.choice(["", "", ",", "."], len(texts) - 1).tolist(), "."]
        rate, words = float(rng.choice(_RATES)), []
        for text, gap in zip(texts, gaps, strict=True):
            phones = self.reading(text, british, weak=not gap and rng.random() < 0.7)
            moved = sum(map(is_vowel, phones)) > 1 and rng.random() < _STRESS_MOVED
            words.append(move_stress(phones, rng) if moved else plant(phones, rate, rng))
        return Script(tuple(texts), tuple(words), tuple(gaps))

    def reading(self, word: str, british: bool, weak: bool) -> Reading:
        """The usual one. Inside a phrase, a function word is `weak`."""
        if weak and word not in _UNSTRESSED | _SELDOM_WEAK and (forms := weak_forms(word, "us")):
            return forms[0]
        found = self._lexicon.pronounce(word)
        phones = found.british if british else found.readings[0]
        if weak and word in _UNSTRESSED:
            return tuple(base(phone) + "0" if is_vowel(phone) else phone for phone in phones)
        return phones

    def _word(self, rng: np.random.Generator) -> str:
        """Half are from the whole dictionary, where the encoder can guess less of a word from its start."""
        if rng.random() < 0.5:
            [(rows,)] = dictionary.query("SELECT max(id) FROM word_phonemes")
            [(word,)] = dictionary.query("SELECT word FROM word_phonemes WHERE id = ?", int(rng.integers(rows)) + 1)
            if word.isascii() and word.isalpha() and len(word) < 10 and dictionary.look_up(word):
                return str(word)
        return str(rng.choice(self._vocabulary))
