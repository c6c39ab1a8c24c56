"""The `paper` recipe's GOP features for both splits of a corpus. They are made once, and all runs share them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from tqdm import tqdm

from elocute.acoustics.encoder import encode
from elocute.acoustics.features import describe
from elocute.acoustics.phrases import lay_out
from elocute.acoustics.posteriors import Posteriors
from elocute.acoustics.weights import WHISPER_BASE, encoder_weights
from elocute.audio import load
from elocute.training.augment import Background
from elocute.training.cache import Arrays, Cache, digest
from elocute.training.clips import make_clips
from elocute.training.corpus import Utterance, read_corpus
from elocute.training.ensembles import export_heads
from elocute.training.examples import Example
from elocute.training.export import as_graph
from elocute.training.frames import FrameCache
from elocute.training.loop import Trainer
from elocute.training.recipes import RECIPES
from elocute.training.train import align, cross_fit

RECIPE = RECIPES["paper"]
_KEPT = ("phone", "word", "gop")


@dataclass(frozen=True)
class Split:
    """An example is a phrase that was aligned. An utterance has one, or rarely none or several."""

    utterances: Sequence[Utterance]
    examples: Sequence[Example]


def read_splits(corpus: Path, store: Cache) -> tuple[Split, Split, str]:
    """The training split, the test split, and a digest of both."""
    train, test = read_corpus(corpus, "train"), read_corpus(corpus, "test")
    key = digest(*(part for u in train + test for part in (u.audio, u.speaker, u.words, u.scores)))
    arrays = store.get("paper-features", key, lambda: _extract(train, test, store, key))
    return unpack(arrays, train, "train"), unpack(arrays, test, "test"), key


def _extract(train: list[Utterance], test: list[Utterance], store: Cache, key: str) -> Arrays:
    """Training features are cross-fitted. Test features are a user's: from the heads' mean."""
    cache = FrameCache(WHISPER_BASE, encoder_weights(WHISPER_BASE), train, store)
    clips = make_clips(train, RECIPE, Background([]), cache, 1)
    learners = cross_fit(train, clips, RECIPE, Trainer(store, key, 0, torch.device("cpu")))
    head = as_graph(export_heads(learners.heads, rounded=True))
    phrases = []
    for utterance in tqdm(test, desc="Aligning the test split"):
        frames = encode(load(utterance.audio), cache.encoder)
        posteriors = Posteriors.from_logits(head(features=frames.features[None])["logits"][0])
        for phrase in lay_out(posteriors, [[phones] for phones in utterance.phones]).phrases:
            features = describe(phrase, frames, posteriors)
            # Numbered as in the text, so that scores find their words when others were skipped.
            features["word"] = np.array([said.index for said in phrase.words])[phrase.word]
            phrases.append(Example(utterance, 0, {name: features[name] for name in _KEPT}, {}))
    return pack(Split(train, align(learners)), "train") | pack(Split(test, phrases), "test")


def pack(split: Split, name: str) -> Arrays:
    numbers = {utterance.id: number for number, utterance in enumerate(split.utterances)}
    rows = [
        {f"features/{field}": example.features[field] for field in _KEPT}
        | {f"labels/{field}": values for field, values in example.labels.items()}
        for example in split.examples
    ]
    arrays = {f"{name}/utterance": np.array([numbers[example.utterance.id] for example in split.examples])}
    for field in rows[0]:
        arrays[f"{name}/{field}"] = np.concatenate([row[field] for row in rows])
        arrays[f"ends/{name}/{field}"] = np.cumsum([len(row[field]) for row in rows])
    return arrays


def unpack(arrays: Arrays, utterances: Sequence[Utterance], name: str) -> Split:
    examples = [Example(utterances[number], 0, {}, {}) for number in arrays[f"{name}/utterance"]]
    for path in sorted(arrays):
        if path.startswith(f"{name}/") and f"ends/{path}" in arrays:
            _, kind, field = path.split("/")
            for example, rows in zip(examples, np.split(arrays[path], arrays[f"ends/{path}"][:-1]), strict=True):
                getattr(example, kind)[field] = rows
    return Split(utterances, examples)
