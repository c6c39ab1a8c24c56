"""Whisper's encoder (Radford et al., 2022), run on a clip's own length rather than 30 s of padding."""

from collections.abc import Mapping
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from elocute.acoustics.mel import BANDS
from elocute.audio import Floats

_WIDTH, _HEADS, _POSITIONS, _LAYERS = 512, 8, 1500, 6


@dataclass(frozen=True)
class EncoderSettings:
    """The defaults are the published encoder. Layers are counted from 1, and 0 stands for the convolutions."""

    layers: int = _LAYERS  # how many are run
    full_rate: int = _LAYERS  # the layers after this one see pairs of frames, which halves their cost
    tap: int = 4  # this layer's output joins the last one's in the features
    rank: int = 0  # of the update that each matrix learns; with 0 the encoder is frozen

    def __post_init__(self) -> None:
        if not 1 <= self.layers <= _LAYERS or self.tap > min(self.layers, self.full_rate):
            raise ValueError(f"the encoder has 1 to {_LAYERS} layers, and its tap is one that runs at the full rate")


class _Keys(nn.Linear):
    def forward(self, x: Tensor) -> Tensor:
        """Without a bias, a Linear exports as a transpose of its weight, which costs memory at load."""
        return functional.linear(x, self.weight, torch.zeros(_WIDTH, device=x.device))


class _Attention(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.q_proj = nn.Linear(_WIDTH, _WIDTH)
        self.k_proj = _Keys(_WIDTH, _WIDTH, bias=False)
        self.v_proj = nn.Linear(_WIDTH, _WIDTH)
        self.out_proj = nn.Linear(_WIDTH, _WIDTH)

    def forward(self, x: Tensor, mask: Tensor | None) -> Tensor:
        rows, size = x.flatten(0, 1), _WIDTH // _HEADS
        q, k, v = (
            part.reshape(x.shape[0], -1, _HEADS, size).transpose(1, 2)
            for part in (self.q_proj(rows), self.k_proj(rows), self.v_proj(rows))
        )
        scores = q @ k.transpose(2, 3) * size**-0.5
        if mask is not None:
            scores = scores.masked_fill(~mask[:, None, None], -1e9)
        out: Tensor = self.out_proj((scores.softmax(-1) @ v).transpose(1, 2).reshape(-1, _WIDTH))
        return out.view_as(x)


class _Layer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.self_attn_layer_norm = nn.LayerNorm(_WIDTH)
        self.self_attn = _Attention()
        self.final_layer_norm = nn.LayerNorm(_WIDTH)
        self.fc1 = nn.Linear(_WIDTH, 4 * _WIDTH)
        self.fc2 = nn.Linear(4 * _WIDTH, _WIDTH)

    def forward(self, x: Tensor, mask: Tensor | None) -> Tensor:
        x = x + self.self_attn(self.self_attn_layer_norm(x), mask)
        out: Tensor = x + self.fc2(functional.gelu(self.fc1(self.final_layer_norm(x).flatten(0, 1)))).view_as(x)
        return out


class WhisperEncoder(nn.Module):
    """Attribute names are those of the published checkpoint, whose tensors are filled in by name."""

    def __init__(self, settings: EncoderSettings, weights: Mapping[str, Floats] | None = None) -> None:
        super().__init__()
        self.settings = settings
        self.conv1 = nn.Conv1d(BANDS, _WIDTH, 3, padding=1)
        self.conv2 = nn.Conv1d(_WIDTH, _WIDTH, 3, stride=2, padding=1)
        self.embed_positions = nn.Embedding(_POSITIONS, _WIDTH)
        self.layers = nn.ModuleList(_Layer() for _ in range(settings.layers))
        self.layer_norm = nn.LayerNorm(_WIDTH)
        if weights is not None:
            self.load_state_dict({name: torch.tensor(weights[name]) for name in self.state_dict()})

    def forward(self, mel: Tensor, mask: Tensor | None = None) -> dict[str, Tensor]:
        """Bands by steps in, and frames by features out. With a `mask` of the real frames, a batch of each."""
        x = functional.gelu(self.conv2(functional.gelu(self.conv1(mel[None] if mask is None else mel)))).mT
        frames = torch.arange(x.shape[1], device=x.device)
        x = tapped = x.contiguous() + self.embed_positions(frames % _POSITIONS)
        for done, layer in enumerate(self.layers):
            if done == self.settings.full_rate:
                x = (x[:, ::2] + x.index_select(1, (frames[::2] + 1).minimum(frames[-1]))) / 2
                mask = None if mask is None else mask[:, ::2]
            x = layer(x, mask)
            tapped = x if done + 1 == self.settings.tap else tapped
        x = self.layer_norm(x)
        if self.settings.full_rate < self.settings.layers:
            x = x.index_select(1, frames // 2)
        features = torch.cat([tapped, x], dim=2)
        return {"features": features[0] if mask is None else features}
