"""Elocute's predictor: a logistic regression of difficulty on the voice, the words, and how the two combine."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from elocute.irt.arrays import Array
from elocute.irt.groups import encode
from elocute.panel.predict.examples import Example, Setting
from elocute.panel.predict.relevance import attribute_spreads
from elocute.panel.predict.word_risk import WordRisk

type Terms = dict[str, float]

# Each kind of term is scaled by how large its effect may be, as a standard deviation in logits. One penalty then
# shrinks them as a mixed model would, and a term for a sentence or speaker not yet seen is simply absent.
LEVEL = 0.5  # of pitch, rate or noise; for the other attributes, the study decides
SETTING = 0.15
TEXT = 0.3
TEXT_BY_ATTRIBUTE = 0.05
SENTENCE = 0.35
SENTENCE_BY_ATTRIBUTE = 0.2
DISPERSION = 0.05  # the variance of a clip's difficulty about its expectation d, over d (1 - d)
MOST_KNOTS = 5


class Predictor:
    def __init__(self, examples: Sequence[Example], *, word_features: bool = True) -> None:
        self.risk = WordRisk(examples) if word_features else None
        sentences, sentence = encode(example.sentence.normalised for example in examples)
        settings, setting = encode(example.setting for example in examples)
        self._knots = _knots(settings)
        self._spreads = attribute_spreads(examples)
        self._texts: dict[str, list[float]] = {}
        self._places = {text: place for place, text in enumerate(sentences)}
        self._scaler = StandardScaler().fit(list(map(self._text, sentences)))
        self._vectorizers = [DictVectorizer().fit(terms) for terms in zip(*map(self._voice, settings), strict=True)]
        design = self._design(sentences, sentence, settings, setting)
        # Most pairs of a sentence and a group never occur in a large, sparse study.
        self._columns = np.unique(design.indices)
        design = _only(self._columns, design)
        difficulty = np.array([example.difficulty for example in examples])
        # A fractional response is a success and a failure, weighted.
        self._regression = LogisticRegression(alpha=DISPERSION, solver="newton-cg", tol=1e-6).fit(
            sparse.vstack([design, design]), np.repeat([1, 0], len(examples)), np.r_[difficulty, 1 - difficulty]
        )

    def __call__(self, sentences: Iterable[str], settings: Iterable[Setting]) -> Array:
        """The expected difficulty of each normalised sentence in the setting beside it."""
        design = _only(self._columns, self._design(*encode(sentences), *encode(settings)))
        return np.asarray(self._regression.predict_proba(design)[:, 1])

    def _text(self, sentence: str) -> list[float]:
        if sentence not in self._texts:
            risk = [self.risk(sentence).mean()] if self.risk else []
            self._texts[sentence] = [math.log(len(sentence.split())), *risk]
        return self._texts[sentence]

    def _design(self, sentences: Sequence[str], sentence: Array, settings: Sequence[Setting], setting: Array) -> Any:
        """A row for each pair of places in the sentences and the settings."""
        voices = zip(self._vectorizers, zip(*map(self._voice, settings), strict=True), strict=True)
        alone, groups, levels = (vectorizer.transform(terms)[setting] for vectorizer, terms in voices)
        text = self._scaler.transform(list(map(self._text, sentences)))[sentence]
        # Each sentence has its own copy of the groups' columns. New sentences share one that training never fills.
        place = np.array([self._places.get(each, len(self._places)) for each in sentences])[sentence]
        shifted = groups.indices + np.repeat(place * groups.shape[1], np.diff(groups.indptr))
        shape = (len(sentence), (len(self._places) + 1) * groups.shape[1])
        blocks = [
            alone,
            TEXT * text,
            *(levels.multiply(TEXT_BY_ATTRIBUTE * column[:, None]) for column in text.T),
            sparse.csr_array((groups.data, shifted, groups.indptr), shape=shape),
        ]
        return sparse.hstack(list(map(sparse.csr_array, blocks)), format="csr")

    def _voice(self, setting: Setting) -> tuple[Terms, Terms, Terms]:
        """The terms that stand alone, those that each sentence has a copy of, and those that multiply its features."""
        groups = {
            repr((name, value)): self._spreads.get(name, 0.0)
            for name, value in setting.attributes.items()
            if isinstance(value, str)
        }
        # A number is shared between the two levels around it, since both slow and fast speech can be harder.
        numbers = {
            repr((name, knot)): share
            for name, value in _numbers(setting).items()
            for knot in self._knots.get(name, ())
            if (share := float(np.interp(value, self._knots[name], np.equal(self._knots[name], knot))))
        }
        if setting.noise is None:
            numbers["clean"] = 1.0
        levels = dict.fromkeys(groups, 1.0) | numbers
        alone = groups | {level: LEVEL * share for level, share in numbers.items()}
        alone |= {f"{group} at {level}": SETTING * share for group in groups for level, share in numbers.items()}
        if setting.id is not None:
            alone[f"setting {setting.id}"] = SETTING
        return alone, {"any voice": SENTENCE} | dict.fromkeys(groups, SENTENCE_BY_ATTRIBUTE), levels


def _only(columns: Array, design: Any) -> Any:
    """`design[:, columns]`, for sorted columns, without an index as long as the design is wide."""
    places = np.searchsorted(columns, design.indices).clip(max=len(columns) - 1)
    values = design.data * (columns[places] == design.indices)
    return sparse.csr_array((values, places, design.indptr), shape=(design.shape[0], len(columns)))


def _numbers(setting: Setting) -> dict[str | None, float]:
    """The numeric attributes by name, and the noise under None."""
    values = [*setting.attributes.items(), (None, setting.noise)]
    return {name: value for name, value in values if isinstance(value, int | float)}


def _knots(settings: Sequence[Setting]) -> dict[str | None, list[float]]:
    values = defaultdict(set)
    for setting in settings:
        for name, value in _numbers(setting).items():
            values[name].add(value)
    return {
        name: np.quantile(list(found), np.linspace(0, 1, min(len(found), MOST_KNOTS))).tolist()
        for name, found in values.items()
    }
