"""Building blocks. `mask` is true for real positions and false for padding, which never reaches a real position."""

import torch
from torch import Tensor, nn


class Standardise(nn.Module):
    mean: Tensor
    scale: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("scale", torch.ones(width))

    def measure(self, rows: Tensor) -> None:
        self.mean.copy_(rows.float().mean(0))
        self.scale.copy_(1 / (rows.float().std(0, correction=0) + 1e-2))

    def forward(self, x: Tensor) -> Tensor:
        return (x - self.mean.to(x.dtype)) * self.scale.to(x.dtype)


def drop_channels(x: Tensor, rate: float, training: bool) -> Tensor:
    """Drop the same channels throughout a sequence: neighbouring positions would fill in for each other."""
    if not training:
        return x
    return x * nn.functional.dropout(x.new_ones(x.shape[0], 1, x.shape[2]), rate)


class Attention(nn.Module):
    """Multi-head attention with layer norm before it and a residual connection around it."""

    def __init__(self, width: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.heads = heads
        self.norm = nn.LayerNorm(width)
        self.query, self.key, self.value, self.out = (nn.Linear(width, width) for _ in range(4))
        self.dropout = nn.Dropout(dropout)

    def forward(self, x: Tensor, memory: Tensor | None = None, mask: Tensor | None = None) -> Tensor:
        """Self-attention, or attention to `memory`. `mask` is batch by keys."""
        normed = self.norm(x)
        memory = normed if memory is None else memory
        q, k, v = (
            part.unflatten(-1, (self.heads, -1)).transpose(1, 2)
            for part in (self.query(normed), self.key(memory), self.value(memory))
        )
        scores = q @ k.transpose(2, 3) * q.shape[-1] ** -0.5
        if mask is not None:
            scores = scores.masked_fill(~mask[:, None, None], -1e9)
        out: Tensor = x + self.dropout(self.out((scores.softmax(-1) @ v).transpose(1, 2).flatten(2)))
        return out


class FeedForward(nn.Module):
    def __init__(self, width: int, dropout: float, expansion: int = 4) -> None:
        super().__init__()
        inner = expansion * width
        self.layers = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, inner), nn.GELU(), nn.Linear(inner, width), nn.Dropout(dropout)
        )

    def forward(self, x: Tensor) -> Tensor:
        out: Tensor = x + self.layers(x)
        return out


class EncoderLayer(nn.Module):
    def __init__(self, width: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.attention = Attention(width, heads, dropout)
        self.feed_forward = FeedForward(width, dropout)

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        out: Tensor = self.feed_forward(self.attention(x, mask=mask))
        return out


class DecoderLayer(nn.Module):
    """Queries attend to each other, then to a sequence, then pass a feed-forward network."""

    def __init__(self, width: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.self_attention = Attention(width, heads, dropout)
        self.cross_attention = Attention(width, heads, dropout)
        self.feed_forward = FeedForward(width, dropout)

    def forward(self, queries: Tensor, memory: Tensor, mask: Tensor) -> Tensor:
        out: Tensor = self.feed_forward(self.cross_attention(self.self_attention(queries), memory, mask))
        return out


class Convolutions(nn.Module):
    """A stack of residual convolutions along the sequence; with no layers, the identity."""

    def __init__(self, width: int, kernel: int, layers: int, dropout: float) -> None:
        super().__init__()
        self.layers = nn.ModuleList(nn.Conv1d(width, width, kernel, padding=kernel // 2) for _ in range(layers))
        self.dropout = nn.Dropout(dropout)

    def forward(self, x: Tensor, mask: Tensor | None = None) -> Tensor:
        for layer in self.layers:
            real = x if mask is None else x * mask[..., None]
            # Contiguous, or the gradient of the GELU is several times as slow.
            x = x + self.dropout(nn.functional.gelu(layer(real.transpose(1, 2)).transpose(1, 2).contiguous()))
        return x
