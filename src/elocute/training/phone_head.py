"""The phone head: a small network over the encoder's frames, and its training."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from elocute.acoustics.encoder import WIDTH, Frames
from elocute.acoustics.framing import Ints
from elocute.acoustics.posteriors import BLANK, SILENCE
from elocute.audio import Floats
from elocute.training.clips import UNKNOWN, Clip
from elocute.training.frames import StoredFrames
from elocute.training.layers import FeedForward, Standardise, drop_channels
from elocute.training.loop import Batch, Trainer, batches_by_length, cosine, fast_precision, pad

_KERNEL = 5
_FRAME_WEIGHT = 0.2  # of the frame labels' loss, against CTC's


class PhoneHead(nn.Module):
    """It sees only a few frames of context, so that it reports sounds rather than what a word should sound like."""

    def __init__(self, hidden: int = 256, blocks: int = 2) -> None:
        super().__init__()
        self.standardise = Standardise(WIDTH)
        self.project = nn.Linear(WIDTH, hidden)
        self.convolutions = nn.ModuleList(
            nn.Conv2d(hidden, hidden, (1, _KERNEL), padding=(0, _KERNEL // 2), groups=hidden) for _ in range(blocks)
        )
        self.mixers = nn.ModuleList(FeedForward(hidden, 0.0, expansion=1) for _ in range(blocks))
        self.out = nn.Sequential(nn.LayerNorm(hidden), nn.Linear(hidden, SILENCE + 1))

    def forward(self, features: Tensor, mask: Tensor | None = None) -> dict[str, Tensor]:
        """Batch by frames by features in; for each frame, logits of the phones, of the blank and of silence out."""
        x = functional.gelu(self.project(drop_channels(self.standardise(features), 0.25, self.training)))
        for convolution, mixer in zip(self.convolutions, self.mixers, strict=True):
            x = drop_channels(x if mask is None else x * mask[..., None], 0.1, self.training)
            # Two-dimensional with channels last, which is several times as fast on a CPU as Conv1d.
            x = mixer(x + convolution(x[:, None].permute(0, 3, 1, 2)).permute(0, 2, 3, 1)[:, 0])
        return {"logits": self.out(x)}

    @torch.inference_mode()
    def logits(self, frames: Frames) -> Floats:
        with fast_precision(self.project.weight.device) as dtype:
            features = torch.from_numpy(frames.features)[None].to(self.project.weight.device, dtype)
            return np.asarray(self.eval()(features)["logits"][0].float().cpu().numpy())

    def measure(self, frames: Sequence[StoredFrames]) -> None:
        sample = [stored.read().features[::10] for stored in frames[:: max(1, len(frames) // 1000)]]
        self.standardise.measure(torch.from_numpy(np.concatenate(sample)))

    def batch_logits(self, batch: Batch) -> Tensor:
        with fast_precision(batch["features"].device) as dtype:
            logits: Tensor = self(batch["features"].to(dtype), batch["mask"])["logits"]
        return logits.float()


def collate_frames(frames: Sequence[StoredFrames], phones: Sequence[Ints]) -> Batch:
    return {
        "features": pad([stored.read().features for stored in frames]),
        "mask": pad([np.ones(len(stored), bool) for stored in frames]),
        "phones": torch.from_numpy(np.concatenate(phones)),
        "counts": torch.tensor([len(own) for own in phones]),
    }


def with_class(phones: Tensor, logit: Tensor) -> Tensor:
    """The log probabilities of the phones and, last, of a class that takes its share from them."""
    return torch.cat([phones + functional.logsigmoid(-logit[..., None]), functional.logsigmoid(logit[..., None])], -1)


def ctc_loss(table: Tensor, batch: Batch) -> Tensor:
    """Summed over the batch."""
    lengths = batch["mask"].sum(1)
    return functional.ctc_loss(table.transpose(0, 1), batch["phones"], lengths, batch["counts"], BLANK, "sum", True)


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
    head.measure([clip.frames for clip in clips])

    def batches(rng: np.random.Generator) -> Iterator[tuple[float, Batch]]:
        chosen = [group[rng.choice(len(group), p=_chances(group))] for group in copies.values()]
        for progress, rows in batches_by_length([len(clip.labels) for clip in chosen], 2000, rng):
            yield progress, _collate([chosen[row] for row in rows])

    def loss(batch: Batch) -> Tensor:
        return _loss(head.batch_logits(batch), batch)

    trainer.fit(head, name, epochs, batches, loss, cosine(3e-3, epochs), weight_decay=0.05)
    return head


def _chances(copies: Sequence[Clip]) -> Floats:
    weights = np.array([1.0 if clip.copy else 1.5 for clip in copies])  # degraded copies are drawn less often
    return np.asarray(weights / weights.sum())


def _collate(clips: Sequence[Clip]) -> Batch:
    batch = collate_frames([clip.frames for clip in clips], [clip.phones for clip in clips])
    return batch | {"labels": pad([clip.labels for clip in clips], UNKNOWN)}


def _loss(logits: Tensor, batch: Batch) -> Tensor:
    """CTC and frame classification, which share the phones' softmax: a spike then falls inside its phone."""
    phones = logits[..., :BLANK].log_softmax(-1)
    classes = with_class(phones, logits[..., SILENCE]).flatten(0, 1)
    frames = functional.nll_loss(classes, batch["labels"].flatten(), ignore_index=UNKNOWN, reduction="sum")
    return (ctc_loss(with_class(phones, logits[..., BLANK]), batch) + _FRAME_WEIGHT * frames) / batch["mask"].sum()
