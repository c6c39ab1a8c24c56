"""The scorers that the paper compares, and one run: train a scorer from a seed, and measure it on the test split."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np
import torch
from controls import Gopt, Lstm
from inputs import RECIPE, Split
from torch import nn

from elocute.audio import Floats
from elocute.training.cache import Cache
from elocute.training.corpus import speaker_folds
from elocute.training.evaluation import COLUMNS, agreement
from elocute.training.hia import Hia, HiaSettings
from elocute.training.loop import Trainer
from elocute.training.recipes import with_changes
from elocute.training.scorer import Member, predict, train_member

type Scores = dict[str, Floats]  # for each level, a row for every phone, word or utterance of a split
LEVELS = ("phone_scores", "word_scores", "utterance_scores")


@dataclass(frozen=True)
class System:
    change: str | None = None  # to the recipe, as `elocute train --set` takes it
    seeds: int = 3
    network: Callable[[HiaSettings], nn.Module] = Hia


SYSTEMS = {
    "HIA": System(seeds=5),
    "GOPT": System("hia.width=24", 5, Gopt),
    "LSTM": System("hia.width=24", 5, Lstm),
    "no interactive heads": System("hia.interactive="),
    "no phone head": System("hia.interactive=word,utterance"),
    "no word head": System("hia.interactive=phone,utterance"),
    "no utterance head": System("hia.interactive=phone,word"),
    "no residual": System("hia.residual=false"),
    "no hierarchy": System("hia.hierarchy=false"),
    "0 convolutions": System("hia.convolutions=0"),
    "2 convolutions": System("hia.convolutions=2"),
    "3 convolutions": System("hia.convolutions=3"),
    "width 24": System("hia.width=24"),
    "width 96": System("hia.width=96"),
    "2 heads": System("hia.heads=2"),
    "4 heads": System("hia.heads=4"),
}


def plan() -> list[tuple[str, int]]:
    """Seed by seed, so that the runs finished at any time make whole tables."""
    runs = [(name, seed) for name, system in SYSTEMS.items() for seed in range(system.seeds)]
    return sorted(runs, key=lambda run: run[1])


def run(name: str, seed: int, epochs: int, train: Split, test: Split, store: Cache, key: str) -> Floats:
    """The figures of `evaluation.COLUMNS`. A fifth of the training speakers choose the epoch."""
    system = SYSTEMS[name]
    recipe = with_changes(replace(RECIPE, epochs=epochs), [system.change] if system.change else [])
    fifths = speaker_folds(train.utterances, 5)
    fitted = [example for example in train.examples if fifths[example.utterance.speaker]]
    # Sorted, so that batches have little padding.
    held_out = sorted((example for example in train.examples if not fifths[example.utterance.speaker]), key=len)
    trainer = Trainer(store, key, seed, torch.device("cpu"))
    member = train_member(fitted, held_out, recipe, trainer, f"{name}, seed {seed}", system.network)
    return figures(ratings(test), score(member, test, unaligned_means(train)))


def ratings(split: Split) -> Scores:
    words = [word for utterance in split.utterances for word in utterance.words]
    return {
        "phone_scores": np.concatenate([word.phone_scores for word in words]),
        "word_scores": np.array([word.scores for word in words]),
        "utterance_scores": np.array([utterance.scores for utterance in split.utterances]),
    }


def unaligned_means(train: Split) -> Scores:
    """The experts' mean for what could not be aligned in training; where all was, their mean for everything."""
    aligned = {level: [example.labels[level] for example in train.examples] for level in LEVELS[:2]}
    aligned["utterance_scores"] = [[u.scores for u in {example.utterance for example in train.examples}]]
    means = {}
    for level, rated in ratings(train).items():
        rows = np.concatenate(aligned[level], dtype=np.float64)  # NaN at all of a word's phones but the first
        left = len(rated) - (~np.isnan(rows)).sum(0)
        means[level] = (rated.sum(0) - np.nansum(rows, 0)) / left if left.all() else rated.mean(0)
    return means


def score(member: Member, test: Split, unaligned: Scores) -> Scores:
    """In the order of `ratings`. An utterance's scores are the mean over its phrases, weighted by their phones."""
    scores = {level: np.full_like(rated, unaligned[level]) for level, rated in ratings(test).items()}
    places = {utterance.id: place for place, utterance in enumerate(test.utterances)}
    first_words = _starts(len(utterance.words) for utterance in test.utterances)
    first_phones = _starts(len(word.phones) for utterance in test.utterances for word in utterance.words)
    weights = np.zeros(len(places))
    outputs = (
        rows
        for out, _ in predict(member, test.examples)
        for rows in zip(*(out[k].numpy() for k in LEVELS), strict=True)
    )
    for example, (phones, words, whole) in zip(test.examples, outputs, strict=True):
        place, count = places[example.utterance.id], len(example)
        word = first_words[place] + example.features["word"]
        within = np.arange(count) - np.searchsorted(word, word)
        scores["phone_scores"][first_phones[word] + within] = phones[:count]
        scores["word_scores"][word] = words[:count]
        weights[place] += count
        scores["utterance_scores"][place] += (whole - scores["utterance_scores"][place]) * count / weights[place]
    return scores


def figures(rated: Scores, scored: Scores) -> Floats:
    """NaN where there is no correlation."""
    columns = ([row for level in LEVELS for row in np.atleast_2d(side[level].T)] for side in (rated, scored))
    row = agreement([np.array(pair) for pair in zip(*columns, strict=True)])
    return np.array([row[column] for column in COLUMNS], np.float64)


def _starts(sizes: Iterable[int]) -> Floats:
    return np.cumsum([0, *sizes])
