"""Which syllable was stressed, judged from its length, loudness, pitch and vowel quality.

It is not shown the expected phones or the encoder's frames, from which it would learn the dictionary instead.
"""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from elocute.acoustics.features import PRIMARY, PROSODY_WIDTH, UNSTRESSED
from elocute.text.phones import VOWELS
from elocute.training.corpus import TOP, Utterance
from elocute.training.examples import Example, collate
from elocute.training.hia import word_means
from elocute.training.layers import Standardise
from elocute.training.loop import Batch, Trainer, batches_by_length, cosine

_MOST_GAIN = 8


class StressHead(nn.Module):
    fields = ("prosody", "gop")

    def __init__(self) -> None:
        super().__init__()
        self.standardise = Standardise(PROSODY_WIDTH)
        width = PROSODY_WIDTH + len(VOWELS)
        self.layers = nn.Sequential(nn.Linear(width, 48), nn.GELU(), nn.Dropout(0.1), nn.Linear(48, 1))

    def forward(self, inputs: Batch) -> Tensor:
        """A logit for each phone, to be compared among the vowels of a word."""
        quality = inputs["gop"][..., : len(VOWELS)].softmax(-1)
        logits: Tensor = self.layers(torch.cat([self.standardise(inputs["prosody"]), quality], -1))[..., 0]
        return logits


def stress_gain(utterances: Sequence[Utterance], prior: float) -> float:
    """What to multiply the stress score's shortfall by, so that it is as if this share of words had wrong stress.

    Where such words are rare, a least-squares score stays near full marks even for them.
    """
    wrong = [word.scores[1] < TOP for u in utterances if not u.model_labelled for word in u.words]
    return float(np.clip(prior / max(float(np.mean(wrong)), 1e-9), 1, _MOST_GAIN))


def train_stress_head(examples: Sequence[Example], epochs: int, trainer: Trainer) -> StressHead:
    name = "stress head"
    head = trainer.create(StressHead, name)
    head.standardise.measure(torch.from_numpy(np.concatenate([example.features["prosody"] for example in examples])))

    def batches(rng: np.random.Generator) -> Iterator[tuple[float, Batch]]:
        for progress, rows in batches_by_length([len(example) for example in examples], 2000, rng):
            yield progress, collate([examples[row] for row in rows], (*head.fields, "stress", "word"))

    def loss(batch: Batch) -> Tensor:
        word, mask, logits = batch["word"], batch["mask"], head(batch).clamp(-20, 20)
        well_stressed = word_means((batch["true_word_scores"][..., 1:2] == TOP).float(), word, mask)[..., 0] > 0
        rivals = (word[:, :, None] == word[:, None]) & (batch["stress"] >= UNSTRESSED)[:, None]
        errors: Tensor = logits[:, None].masked_fill(~rivals, -1e4).logsumexp(-1) - logits
        counted = (batch["stress"] == PRIMARY) & well_stressed
        return (errors * counted).sum() / counted.sum().clamp(min=1)

    trainer.fit(head, name, epochs, batches, loss, cosine(1e-2, epochs), weight_decay=0.01)
    return head
