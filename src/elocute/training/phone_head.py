"""The phone head: a small network over the encoder's frames."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from elocute.acoustics.encoder import WIDTH
from elocute.acoustics.posteriors import RATINGS, SILENCE
from elocute.training.layers import FeedForward, Standardise, drop_channels

_HIDDEN, _KERNEL, _BLOCKS = 256, 5, 2


class PhoneHead(nn.Module):
    """It sees only a few frames of context, so that it reports sounds rather than what a word should sound like."""

    def __init__(self, rates: bool = False) -> None:
        super().__init__()
        self.standardise = Standardise(WIDTH)
        self.project = nn.Linear(WIDTH, _HIDDEN)
        self.convolutions = nn.ModuleList(
            nn.Conv2d(_HIDDEN, _HIDDEN, (1, _KERNEL), padding=(0, _KERNEL // 2), groups=_HIDDEN) for _ in range(_BLOCKS)
        )
        self.mixers = nn.ModuleList(FeedForward(_HIDDEN, 0.0, expansion=1) for _ in range(_BLOCKS))
        self.out = nn.Sequential(nn.LayerNorm(_HIDDEN), nn.Linear(_HIDDEN, SILENCE + 1))
        self.rater = (
            nn.Sequential(nn.Dropout(0.2), nn.Linear(WIDTH, 128), nn.GELU(), nn.Linear(128, RATINGS)) if rates else None
        )

    def forward(self, features: Tensor, mask: Tensor | None = None) -> dict[str, Tensor]:
        """Batch by frames by features in; for each frame, the columns that `Posteriors.from_logits` reads out."""
        standard = self.standardise(features)
        x = functional.gelu(self.project(drop_channels(standard, 0.25, self.training)))
        for convolution, mixer in zip(self.convolutions, self.mixers, strict=True):
            x = drop_channels(x if mask is None else x * mask[..., None], 0.1, self.training)
            # Two-dimensional with channels last, which is several times as fast on a CPU as Conv1d.
            x = mixer(x + convolution(x[:, None].permute(0, 3, 1, 2)).permute(0, 2, 3, 1)[:, 0])
        return {"logits": self.out(x) if self.rater is None else torch.cat([self.out(x), self.rater(standard)], -1)}
