"""Train the slip head: a phone head that hears only speech whose phones are known, and that also hears stress."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from elocute.acoustics.framing import Ints
from elocute.acoustics.phrases import phone_ids
from elocute.acoustics.posteriors import BLANK, WEAK
from elocute.text.phones import VOWELS, Reading
from elocute.training.loop import Batch, Trainer, batches_by_length, cosine
from elocute.training.phone_head import PhoneHead, collate_frames, ctc_loss, with_class
from elocute.training.recipes import Recipe
from elocute.training.takes import Take

# In CTC's table, the blank is followed by the stressed vowels, and those by the unstressed ones.
_SHIFTS = {"1": BLANK + 1, "0": BLANK + 1 + len(VOWELS)}
_SHARE = 0.5  # of the takes, in one epoch


def train_slip_head(takes: Sequence[Take], recipe: Recipe, trainer: Trainer, name: str) -> PhoneHead:
    head = trainer.create(lambda: PhoneHead(recipe.slip_width, recipe.slip_blocks), name)
    head.measure([take.frames for take in takes])
    targets = [_targets(take.phones) for take in takes]

    def batches(rng: np.random.Generator) -> Iterator[tuple[float, Batch]]:
        chosen = rng.permutation(len(takes))[: round(_SHARE * len(takes))].tolist()
        for progress, rows in batches_by_length([len(takes[n].frames) for n in chosen], 2000, rng):
            numbers = [chosen[row] for row in rows]
            yield progress, collate_frames([takes[n].frames for n in numbers], [targets[n] for n in numbers])

    def loss(batch: Batch) -> Tensor:
        return slip_loss(head.batch_logits(batch), batch)

    trainer.fit(head, name, recipe.slip_epochs, batches, loss, cosine(3e-3, recipe.slip_epochs), weight_decay=0.05)
    return head


def _targets(phones: Reading) -> Ints:
    return phone_ids(phones) + np.array([_SHIFTS.get(phone[-1], 0) for phone in phones], np.int64)


def slip_loss(logits: Tensor, batch: Batch) -> Tensor:
    """CTC, in which a vowel's label may also say whether it was stressed."""
    table = with_class(logits[..., :BLANK].log_softmax(-1), logits[..., BLANK])
    weak, vowels = logits[..., WEAK, None], table[..., : len(VOWELS)]
    split = torch.cat([vowels + functional.logsigmoid(-weak), vowels + functional.logsigmoid(weak)], -1)
    # PyTorch's gradient is right only for a table that sums to 1, and this one counts each vowel twice.
    excess = (split.exp().sum(-1) * batch["mask"]).sum()
    return (ctc_loss(torch.cat([table, split], -1), batch) - excess + excess.detach()) / batch["mask"].sum()
