"""The scorer's training examples: a phrase's features, made as in scoring, beside its labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from elocute.acoustics.encoder import Frames
from elocute.acoustics.features import Features, describe
from elocute.acoustics.phrases import lay_out
from elocute.acoustics.posteriors import Posteriors
from elocute.acoustics.words import Costs
from elocute.training.clips import Clip
from elocute.training.corpus import Utterance
from elocute.training.loop import Batch, pad


@dataclass(frozen=True)
class Example:
    utterance: Utterance
    copy: int
    features: Features
    labels: Features  # NaN where there is none

    def __len__(self) -> int:
        return len(self.features["phone"])


def make_examples(clip: Clip, frames: Frames, posteriors: Posteriors, costs: Costs) -> list[Example]:
    utterance = clip.utterance
    assert utterance is not None
    examples = []
    for phrase in lay_out(posteriors, [[phones] for phones in utterance.phones], costs).phrases:
        words = [utterance.words[said.index] for said in phrase.words]
        word_scores = np.array([word.scores for word in words])[phrase.word]
        word_scores[np.diff(phrase.word, prepend=-1) == 0] = np.nan  # each word counts once, at its first phone
        labels = {
            "phone_scores": np.concatenate([word.phone_scores for word in words]),
            "word_scores": word_scores,
            "utterance_scores": np.array(utterance.scores),
        }
        features = describe(phrase, frames, posteriors)
        features["pooled"] = features["pooled"].astype(np.float16)
        labels = {name: values.astype(np.float32) for name, values in labels.items()}
        examples.append(Example(utterance, clip.copy, features, labels))
    return examples


def collate(examples: Sequence[Example], fields: Sequence[str]) -> Batch:
    batch = {name: pad([example.features[name] for example in examples]) for name in fields}
    batch |= {
        f"true_{name}": pad([example.labels[name] for example in examples], np.nan) for name in examples[0].labels
    }
    batch["mask"] = pad([np.ones(len(example), bool) for example in examples])
    batch["model_labelled"] = torch.tensor([example.utterance.model_labelled for example in examples])
    return batch
