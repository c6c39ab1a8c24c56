"""Whisper's encoder (Radford et al., 2022), run on a clip's own length rather than 30 s of padding."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from elocute.acoustics.mel import BANDS
from elocute.acoustics.quantise import LAYERS

_WIDTH, _HEADS, _POSITIONS = 512, 8, 1500
_TAP = 4


class _Attention(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.q_proj = nn.Linear(_WIDTH, _WIDTH)
        self.k_proj = nn.Linear(_WIDTH, _WIDTH, bias=False)
        self.v_proj = nn.Linear(_WIDTH, _WIDTH)
        self.out_proj = nn.Linear(_WIDTH, _WIDTH)

    def forward(self, x: Tensor) -> Tensor:
        size = _WIDTH // _HEADS
        # Without a bias, a Linear exports as a transpose of its weight, which costs memory at load.
        keys = functional.linear(x, self.k_proj.weight, torch.zeros(_WIDTH))
        q, k, v = (part.reshape(-1, _HEADS, size).transpose(0, 1) for part in (self.q_proj(x), keys, self.v_proj(x)))
        mixed = (q @ k.transpose(1, 2) * size**-0.5).softmax(-1) @ v
        out: Tensor = self.out_proj(mixed.transpose(0, 1).reshape(-1, _WIDTH))
        return out


class _Layer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.self_attn_layer_norm = nn.LayerNorm(_WIDTH)
        self.self_attn = _Attention()
        self.final_layer_norm = nn.LayerNorm(_WIDTH)
        self.fc1 = nn.Linear(_WIDTH, 4 * _WIDTH)
        self.fc2 = nn.Linear(4 * _WIDTH, _WIDTH)

    def forward(self, x: Tensor) -> Tensor:
        x = x + self.self_attn(self.self_attn_layer_norm(x))
        out: Tensor = x + self.fc2(functional.gelu(self.fc1(self.final_layer_norm(x))))
        return out


class WhisperEncoder(nn.Module):
    """Attribute names are those of the published checkpoint, whose tensors are filled in by name."""

    def __init__(self) -> None:
        super().__init__()
        self.conv1 = nn.Conv1d(BANDS, _WIDTH, 3, padding=1)
        self.conv2 = nn.Conv1d(_WIDTH, _WIDTH, 3, stride=2, padding=1)
        self.embed_positions = nn.Embedding(_POSITIONS, _WIDTH)
        self.layers = nn.ModuleList(_Layer() for _ in range(LAYERS))
        self.layer_norm = nn.LayerNorm(_WIDTH)

    def forward(self, mel: Tensor) -> dict[str, Tensor]:
        """Bands by steps in; frames by the outputs of the fourth and the last layer out."""
        x = functional.gelu(self.conv2(functional.gelu(self.conv1(mel[None]))))[0].T
        x = x + self.embed_positions(torch.arange(x.shape[0]))
        outputs = []
        for layer in self.layers:
            x = layer(x)
            outputs.append(x)
        return {"features": torch.cat([outputs[_TAP - 1], self.layer_norm(x)], dim=1)}
