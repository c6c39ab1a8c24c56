"""The phone head: a small network over the encoder's frames, and its training."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from elocute.acoustics.encoder import WIDTH
from elocute.acoustics.posteriors import BLANK, SILENCE, Posteriors
from elocute.audio import Floats
from elocute.training.clips import UNKNOWN, Clip
from elocute.training.layers import FeedForward, Standardise, drop_channels
from elocute.training.loop import Batch, Trainer, batches_by_length, cosine, pad

_HIDDEN, _KERNEL, _BLOCKS = 256, 5, 2
_FRAME_WEIGHT = 0.2  # of the frame labels' loss, against CTC's


class PhoneHead(nn.Module):
    """It sees only a few frames of context, so that it reports sounds rather than what a word should sound like."""

    def __init__(self) -> None:
        super().__init__()
        self.standardise = Standardise(WIDTH)
        self.project = nn.Linear(WIDTH, _HIDDEN)
        self.convolutions = nn.ModuleList(
            nn.Conv2d(_HIDDEN, _HIDDEN, (1, _KERNEL), padding=(0, _KERNEL // 2), groups=_HIDDEN) for _ in range(_BLOCKS)
        )
        self.mixers = nn.ModuleList(FeedForward(_HIDDEN, 0.0, expansion=1) for _ in range(_BLOCKS))
        self.out = nn.Sequential(nn.LayerNorm(_HIDDEN), nn.Linear(_HIDDEN, SILENCE + 1))

    def forward(self, features: Tensor, mask: Tensor | None = None) -> dict[str, Tensor]:
        """Batch by frames by features in; for each frame, logits of the phones, of the blank and of silence out."""
        x = functional.gelu(self.project(drop_channels(self.standardise(features), 0.25, self.training)))
        for convolution, mixer in zip(self.convolutions, self.mixers, strict=True):
            x = drop_channels(x if mask is None else x * mask[..., None], 0.1, self.training)
            # Two-dimensional with channels last, which is several times as fast on a CPU as Conv1d.
            x = mixer(x + convolution(x[:, None].permute(0, 3, 1, 2)).permute(0, 2, 3, 1)[:, 0])
        return {"logits": self.out(x)}

    @torch.inference_mode()
    def posteriors(self, clip: Clip) -> Posteriors:
        features = torch.from_numpy(clip.frames.features)[None].to(self.project.weight)
        return Posteriors.from_logits(self.eval()(features)["logits"][0].cpu().numpy())


def _well_said(clip: Clip) -> bool:
    """Whether the text is a fair transcript of the clip: under a tenth of its phones were rated wrong."""
    scores = [score for word in clip.utterance.words for score in word.phone_scores] if clip.utterance else [2]
    return bool(np.mean(np.array(scores) < 1) < 0.1)


def train_phone_head(clips: Sequence[Clip], epochs: int, trainer: Trainer, name: str) -> PhoneHead:
    """Each epoch takes one copy of each well-said utterance, and every excerpt and noise."""
    clips = [clip for clip in clips if _well_said(clip)]
    copies: dict[object, list[Clip]] = {}
    for number, clip in enumerate(clips):
        copies.setdefault(clip.utterance.id if clip.utterance and clip.edit != "excerpt" else number, []).append(clip)
    head = trainer.create(PhoneHead, name)
    sample = [clip.frames.features[::10] for clip in clips[:: max(1, len(clips) // 1000)]]
    head.standardise.measure(torch.from_numpy(np.concatenate(sample)))

    def batches(rng: np.random.Generator) -> Iterator[tuple[float, Batch]]:
        chosen = [group[rng.choice(len(group), p=_chances(group))] for group in copies.values()]
        for progress, rows in batches_by_length([len(clip.labels) for clip in chosen], 2000, rng):
            yield progress, _collate([chosen[row] for row in rows])

    def loss(batch: Batch) -> Tensor:
        with trainer.fast_precision() as dtype:
            logits = head(batch["features"].to(dtype), batch["mask"])["logits"]
        return _loss(logits.float(), batch)

    trainer.fit(head, name, epochs, batches, loss, cosine(3e-3, epochs), weight_decay=0.05)
    return head


def _chances(copies: Sequence[Clip]) -> Floats:
    weights = np.array([1.0 if clip.copy else 1.5 for clip in copies])  # degraded copies are drawn less often
    return np.asarray(weights / weights.sum())


def _collate(clips: Sequence[Clip]) -> Batch:
    return {
        "features": pad([clip.frames.features for clip in clips]),
        "mask": pad([np.ones(len(clip.labels), bool) for clip in clips]),
        "labels": pad([clip.labels for clip in clips], UNKNOWN),
        "phones": torch.from_numpy(np.concatenate([clip.phones for clip in clips])),
        "counts": torch.tensor([len(clip.phones) for clip in clips]),
    }


def _loss(logits: Tensor, batch: Batch) -> Tensor:
    """CTC and frame classification, which share the phones' softmax: a spike then falls inside its phone."""
    phones = logits[..., :BLANK].log_softmax(-1)

    def with_class(column: int) -> Tensor:
        logit = logits[..., column, None]
        return torch.cat([phones + functional.logsigmoid(-logit), functional.logsigmoid(logit)], -1)

    spikes, lengths = with_class(BLANK).transpose(0, 1), batch["mask"].sum(1)
    ctc = functional.ctc_loss(spikes, batch["phones"], lengths, batch["counts"], BLANK, "sum", zero_infinity=True)
    frames = functional.nll_loss(
        with_class(SILENCE).flatten(0, 1), batch["labels"].flatten(), ignore_index=UNKNOWN, reduction="sum"
    )
    return (ctc + _FRAME_WEIGHT * frames) / lengths.sum()
