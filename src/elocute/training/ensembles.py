"""Put the trained networks together as the graphs of a model folder."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from elocute.acoustics.encoder import WIDTH
from elocute.acoustics.evidence import CUE_WIDTH, GAP_WIDTH, RIVAL_WIDTH, RIVALS, STRESS_WIDTH
from elocute.acoustics.posteriors import BLANK
from elocute.training.corpus import TOP
from elocute.training.export import export
from elocute.training.hia import INPUT_WIDTHS
from elocute.training.judge import INPUTS, Judge
from elocute.training.phone_head import PhoneHead
from elocute.training.rounding import round_heads
from elocute.training.scorer import Member
from elocute.training.stress import StressHead


class Ensemble(nn.Module):
    """All that runs on one phrase: the members' mean, and the stress head."""

    def __init__(self, members: Sequence[Member], stress: StressHead, stress_gain: float) -> None:
        super().__init__()
        self.members = nn.ModuleList(members)
        self.stress = stress
        self.stress_gain = stress_gain

    def forward(
        self,
        phone: Tensor,
        word: Tensor,
        stress: Tensor,
        gop: Tensor,
        alternatives: Tensor,
        prosody: Tensor,
        pooled: Tensor,
    ) -> dict[str, Tensor]:
        inputs = {"phone": phone, "word": word, "stress": stress}
        inputs |= {"gop": gop, "alternatives": alternatives, "prosody": prosody, "pooled": pooled}
        mask = torch.ones_like(phone, dtype=torch.bool)
        means = _means([member(inputs, mask) for member in self.members])
        means["word_scores"] = TOP - (TOP - means["word_scores"]) * torch.tensor([1, self.stress_gain, 1])
        return means | {"stressed": self.stress(inputs)}


class MeanHead(nn.Module):
    """The mean of several phone heads' probabilities, as logits again."""

    def __init__(self, heads: Sequence[PhoneHead]) -> None:
        super().__init__()
        self.heads = nn.ModuleList(heads)

    def forward(self, features: Tensor) -> dict[str, Tensor]:
        logits = torch.stack([head(features)["logits"] for head in self.heads])
        phones = (logits[..., :BLANK].softmax(-1).mean(0) + 1e-14).log()
        return {"logits": torch.cat([phones, _mean_odds(logits[..., BLANK:].clamp(-20, 20).exp())], -1)}


class MeanSlipHead(MeanHead):
    """CTC alone teaches a head nothing of a frame that it leaves blank, so each head counts as much as it spikes.

    Logits are averaged, not probabilities, so that evidence is as strong as the single heads' that the judge knows.
    """

    def forward(self, features: Tensor) -> dict[str, Tensor]:
        logits = torch.stack([head(features)["logits"] for head in self.heads])
        blank = logits[..., BLANK, None].clamp(-20, 20).exp()
        spike = 1 / (1 + blank)
        mean = (logits * spike).sum(0) / spike.sum(0)
        return {"logits": torch.cat([mean[..., :BLANK], _mean_odds(blank), mean[..., BLANK + 1 :]], -1)}


def _mean_odds(odds: Tensor) -> Tensor:
    """The logit of the mean probability. Not with Sigmoid, which ONNX Runtime rounds too coarsely near 0 and 1."""
    return ((odds / (1 + odds)).sum(0) / (1 / (1 + odds)).sum(0)).log()


class MeanJudge(nn.Module):
    def __init__(self, judges: Sequence[Judge]) -> None:
        super().__init__()
        self.judges = nn.ModuleList(judges)

    def forward(
        self,
        phones: Tensor,
        rival: Tensor,
        rival_cues: Tensor,
        cues: Tensor,
        gap_phones: Tensor,
        gap_cues: Tensor,
        stress_cues: Tensor,
    ) -> dict[str, Tensor]:
        inputs = dict(zip(INPUTS, (phones, rival, rival_cues, cues, gap_phones, gap_cues, stress_cues), strict=True))
        return _means([judge(inputs) for judge in self.judges])


def _means(outputs: Sequence[dict[str, Tensor]]) -> dict[str, Tensor]:
    return {name: torch.stack([output[name] for output in outputs]).mean(0) for name in outputs[0]}


def export_judges(judges: Sequence[Judge]) -> bytes:
    shapes = [
        (20, 3),
        (20, RIVALS),
        (20, RIVALS, RIVAL_WIDTH),
        (20, CUE_WIDTH),
        (21, 3),
        (21, GAP_WIDTH),
        (20, STRESS_WIDTH),
    ]
    inputs = {
        name: torch.zeros(shape, dtype=torch.float32 if name.endswith("cues") else torch.long)
        for name, shape in zip(INPUTS, shapes, strict=True)
    }
    return bytes(export(MeanJudge(judges), inputs, time_axis=0).SerializeToString())


def export_heads(heads: Sequence[PhoneHead], mean: type[MeanHead] = MeanHead, *, rounded: bool = False) -> bytes:
    model = export(mean(heads), {"features": torch.zeros(1, 100, WIDTH)}, time_axis=1)
    if rounded:
        round_heads(model)
    return bytes(model.SerializeToString())


def export_scorer(members: Sequence[Member], stress: StressHead, stress_gain: float) -> bytes:
    inputs = {name: torch.zeros(1, 20, dtype=torch.long) for name in ("phone", "word", "stress")}
    inputs |= {name: torch.zeros(1, 20, width) for name, width in INPUT_WIDTHS.items()}
    return bytes(export(Ensemble(members, stress, stress_gain), inputs, time_axis=1).SerializeToString())
