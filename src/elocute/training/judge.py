"""The judge: it turns both heads' evidence into probabilities. Each row is one phone, or one gap between phones."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from elocute.acoustics.evidence import CUE_WIDTH, GAP_WIDTH, NO_PHONE, RIVAL_WIDTH, STRESS_WIDTH
from elocute.text import distance
from elocute.text.phones import PHONES
from elocute.training.cases import ANY_RIVAL, RIGHT, Cases
from elocute.training.layers import Standardise
from elocute.training.loop import Batch, Trainer, cosine

INPUTS = ("phones", "rival", "rival_cues", "cues", "gap_phones", "gap_cues", "stress_cues")
_WIDTH, _KINDS = 48, NO_PHONE + 1
_BATCH = 1024


def _embedding(rows: int) -> nn.Embedding:
    embedding = nn.Embedding(rows, _WIDTH)
    nn.init.normal_(embedding.weight, std=0.05)
    return embedding


def _to_logit() -> nn.Sequential:
    return nn.Sequential(nn.GELU(), nn.Linear(_WIDTH, _WIDTH), nn.GELU(), nn.Linear(_WIDTH, 1), nn.Flatten(-2))


class Judge(nn.Module):
    distances: Tensor
    offsets: Tensor

    def __init__(self) -> None:
        super().__init__()
        widths = {"rival_cues": RIVAL_WIDTH, "cues": CUE_WIDTH, "gap_cues": GAP_WIDTH, "stress_cues": STRESS_WIDTH}
        self.standardise = {name: Standardise(width) for name, width in widths.items()}
        self.read = nn.ModuleDict(
            {name: nn.Sequential(self.standardise[name], nn.Linear(width, _WIDTH)) for name, width in widths.items()}
        )
        self.context, self.gap_context = _embedding(3 * _KINDS), _embedding(3 * _KINDS)
        self.rival, self.pair, self.distance = _embedding(_KINDS), _embedding(_KINDS**2), nn.Linear(1, _WIDTH)
        self.weigh, self.weigh_gap, self.weigh_stress = _to_logit(), _to_logit(), _to_logit()
        distances = torch.tensor([[distance(a, b) for b in PHONES] for a in PHONES])
        self.register_buffer("distances", functional.pad(distances, (0, 1, 0, 1), value=0.5).reshape(-1, 1))
        self.register_buffer("offsets", _KINDS * torch.arange(3))

    def rivals(self, inputs: Batch) -> Tensor:
        """Each rival's log odds against the expected phone. Any pair can win: its own prior only adds to the rest."""
        own = self.read["cues"](inputs["cues"]) + self.context(inputs["phones"] + self.offsets).sum(1)
        pair = inputs["phones"][:, :1] * _KINDS + inputs["rival"]
        x = own[:, None] + self.read["rival_cues"](inputs["rival_cues"]) + self.rival(inputs["rival"])
        logits: Tensor = self.weigh(x + self.pair(pair) + self.distance(self.distances[pair]))
        return logits + 0.4 * inputs["rival_cues"][..., 0] - 3  # it starts from the slip head's opinion

    def added(self, inputs: Batch) -> Tensor:
        x = self.read["gap_cues"](inputs["gap_cues"]) + self.gap_context(inputs["gap_phones"] + self.offsets).sum(1)
        logits: Tensor = self.weigh_gap(x)
        return logits + 0.4 * inputs["gap_cues"][:, 0] - 3

    def stressed(self, inputs: Batch) -> Tensor:
        logits: Tensor = self.weigh_stress(self.read["stress_cues"](inputs["stress_cues"]))
        return logits

    def forward(self, inputs: Batch) -> dict[str, Tensor]:
        return {"rivals": self.rivals(inputs), "added": self.added(inputs), "stressed": self.stressed(inputs)}


def tensors(cases: Cases, names: tuple[str, ...], rows: np.ndarray | slice = slice(None)) -> Batch:
    """Cases are stored in small types."""
    stored = {name: torch.from_numpy(cases[name][rows]) for name in names}
    return {name: values.float() if values.is_floating_point() else values.long() for name, values in stored.items()}


def train_judge(cases: Cases, left_out: int, epochs: int, trainer: Trainer) -> Judge:
    """On every fold of speakers but one."""
    name = f"judge {left_out + 1}"
    judge = trainer.create(Judge, name)
    for field, standardise in judge.standardise.items():
        standardise.measure(torch.from_numpy(cases[field][::7]).flatten(0, -2))
    phones = np.flatnonzero((cases["fold"] != left_out) & (cases["weight"] > 0))
    gaps = np.flatnonzero((cases["gap_fold"] != left_out) & (cases["gap_weight"] > 0))
    words = np.flatnonzero(cases["fold"][cases["syllables"][:, 0]] != left_out)

    def batches(rng: np.random.Generator) -> Iterator[tuple[float, Batch]]:
        steps = len(phones) // _BATCH + 1
        for step, (a, b, c) in enumerate(
            zip(*(np.array_split(rng.permutation(x), steps) for x in (phones, gaps, words)), strict=True)
        ):
            batch = tensors(cases, ("phones", "rival", "rival_cues", "cues", "label", "weight"), a)
            batch |= tensors(cases, ("gap_phones", "gap_cues", "gap_label", "gap_weight"), b)
            batch |= tensors(cases, ("syllables", "stress_label"), c)
            yield step / steps, batch | tensors(cases, ("stress_cues",), cases["syllables"][c].ravel())

    def loss(batch: Batch) -> Tensor:
        logits, label = judge.rivals(batch), batch["label"]
        wrong = logits.logsumexp(1)
        named = logits.gather(1, label.clamp(min=0)[:, None])[:, 0]
        said = torch.where(label == RIGHT, 0, torch.where(label == ANY_RIVAL, wrong, named))
        total = ((functional.softplus(wrong) - said) * batch["weight"]).sum()
        added, truth = judge.added(batch), batch["gap_label"].float()
        total += functional.binary_cross_entropy_with_logits(added, truth, batch["gap_weight"], reduction="sum")
        stressed = judge.stressed(batch).view(batch["syllables"].shape).masked_fill(batch["syllables"] < 0, -1e4)
        return (total + functional.cross_entropy(stressed, batch["stress_label"], reduction="sum")) / _BATCH

    trainer.fit(judge, name, epochs, batches, loss, cosine(6e-3, epochs), weight_decay=0.05)
    return judge
