"""The network that scores a phrase, and its training: HIA."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from elocute.training.corpus import TOP
from elocute.training.examples import Example, collate
from elocute.training.hia import Hia, HiaSettings
from elocute.training.loop import Batch, Trainer, batches_by_length, cosine
from elocute.training.recipes import Recipe

_MODEL_LABEL_WEIGHT = 0.3
# How likely an example is to be drawn, against a rated recording as it was made.
_DEGRADED, _FLUENT = 0.35, 0.2


class Member(nn.Module):
    def __init__(self, settings: HiaSettings, network: Callable[[HiaSettings], Hia] = Hia) -> None:
        super().__init__()
        self.fields = ("phone", "word", *(["stress"] if settings.stress_embedding else []), *settings.inputs)
        self.hia = network(settings)

    def forward(self, inputs: Batch, mask: Tensor) -> dict[str, Tensor]:
        outputs: dict[str, Tensor] = self.hia(inputs, mask)
        return outputs


def score_loss(outputs: dict[str, Tensor], batch: Batch, low_weight: float = 0.0) -> Tensor:
    """Equation 13: over the levels, the sum of the mean of their aspects' squared errors."""
    weights = torch.where(batch["model_labelled"], _MODEL_LABEL_WEIGHT, 1.0)
    total = torch.zeros((), device=weights.device)
    for name, output in outputs.items():
        truth = batch[f"true_{name}"]
        counted = ~truth.isnan() * weights.view(-1, *[1] * (truth.ndim - 1))
        truth = truth.nan_to_num()
        rare = name != "utterance_scores"  # low scores are rare among phones and words only
        errors = (output - truth) ** 2 * (1 + rare * low_weight * (TOP - truth))
        total = total + (errors * counted).sum() / counted.sum().clamp(min=1)
    return total


@torch.inference_mode()
def predict(member: Member, examples: Sequence[Example]) -> Iterator[tuple[dict[str, Tensor], Batch]]:
    device = next(member.eval().parameters()).device
    for start in range(0, len(examples), 100):
        batch = {
            name: value.to(device) for name, value in collate(examples[start : start + 100], member.fields).items()
        }
        yield member(batch, batch["mask"]), batch


def train_member(
    examples: Sequence[Example],
    held_out: Sequence[Example],
    recipe: Recipe,
    trainer: Trainer,
    name: str,
    network: Callable[[HiaSettings], Hia] = Hia,
) -> Member:
    """With `held_out` examples, keeps the epoch whose phone scores fit them best. `network` may be a control."""
    member = trainer.create(lambda: Member(recipe.hia, network), name)
    sample = examples[:: max(1, len(examples) // 2000)]
    for field in recipe.hia.inputs:
        member.hia.embedding.measure(field, torch.from_numpy(np.concatenate([e.features[field] for e in sample])))

    # An epoch is as long as the rated utterances, drawn from all their forms: degraded and fluent.
    plain = [e.copy == 0 and not e.utterance.model_labelled for e in examples]
    chances = np.array([_chance(example) for example in examples])

    def batches(rng: np.random.Generator) -> Iterator[tuple[float, Batch]]:
        drawn = rng.choice(len(examples), sum(plain), replace=False, p=chances / chances.sum())
        chosen = [examples[n] for n in drawn.tolist()]
        for progress, rows in batches_by_length([len(example) for example in chosen], recipe.batch_phones, rng):
            yield progress, collate([chosen[row] for row in rows], member.fields)

    def loss(batch: Batch) -> Tensor:
        return score_loss(member(batch, batch["mask"]), batch, recipe.low_weight)

    def phone_error() -> float:
        errors = [(out["phone_scores"] - b["true_phone_scores"])[b["mask"]] for out, b in predict(member, held_out)]
        return float(torch.cat(errors).square().mean())

    def halving(done: float) -> float:
        return recipe.learning_rate * 0.5 ** max(0, (int(done) - 15) // 5)

    schedule = halving if recipe.schedule == "halving" else cosine(recipe.learning_rate, recipe.epochs)
    validate = phone_error if held_out else None
    trainer.fit(member, name, recipe.epochs, batches, loss, schedule, recipe.weight_decay, validate)
    return member


def _chance(example: Example) -> float:
    return (_DEGRADED if example.copy else 1) * (_FLUENT if example.utterance.model_labelled else 1)
