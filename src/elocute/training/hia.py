"""HIA: a residual hierarchy of phone, word and utterance scorers, joined by interactive attention.

Equation numbers are the paper's. `docs/method.md` lists the choices made where it is ambiguous.
"""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from elocute.acoustics.encoder import WIDTH
from elocute.acoustics.features import ALTERNATIVES_WIDTH, PROSODY_WIDTH, STRESS_CLASSES
from elocute.acoustics.phrases import MAX_PHONES
from elocute.text.phones import PHONES
from elocute.training.layers import Convolutions, DecoderLayer, EncoderLayer, Standardise, drop_channels

LEVELS = ("phone", "word", "utterance")
WORD_ASPECTS, UTTERANCE_ASPECTS = 3, 5
_POOLED_SCALE = 0.3
INPUT_WIDTHS = {"gop": 2 * len(PHONES), "alternatives": ALTERNATIVES_WIDTH, "prosody": PROSODY_WIDTH, "pooled": WIDTH}


@dataclass(frozen=True)
class HiaSettings:
    """The defaults are the paper's. Each part that it ablates is here."""

    inputs: tuple[str, ...] = ("gop",)
    width: int = 48
    heads: int = 1
    encoder_layers: int = 3
    decoder_layers: int = 3
    convolutions: int = 1
    kernel: int = 5
    dropout: float = 0.1
    interactive: tuple[str, ...] = LEVELS  # the levels that receive their interactive attention head
    residual: bool = True  # the encoder's output reaches the word and utterance levels directly
    hierarchy: bool = True  # each level's result is passed to the next
    stress_embedding: bool = False
    pooled_dropout: float = 0.3

    def __post_init__(self) -> None:
        if not (self.residual or self.hierarchy):
            raise ValueError("with neither the residual nor the hierarchy, words would have no input")
        if not self.inputs or not set(self.inputs) <= set(INPUT_WIDTHS):
            raise ValueError(f"the inputs are one or more of {', '.join(INPUT_WIDTHS)}")
        if not set(self.interactive) <= set(LEVELS):
            raise ValueError(f"the levels are {', '.join(LEVELS)}")
        if min(self.width, self.heads) < 1 or self.width % self.heads or self.kernel % 2 == 0:
            raise ValueError("the width must be a multiple of the heads, and the kernel odd")
        if max(self.dropout, self.pooled_dropout) >= 1:
            raise ValueError("dropout must be below 1")


class Embedding(nn.Module):
    """The sum of the projected features and the phone and position embeddings."""

    def __init__(self, settings: HiaSettings) -> None:
        super().__init__()
        self.pooled_dropout = settings.pooled_dropout
        self.standardise = nn.ModuleDict({name: Standardise(INPUT_WIDTHS[name]) for name in settings.inputs})
        self.project = nn.ModuleDict({name: nn.Linear(INPUT_WIDTHS[name], settings.width) for name in settings.inputs})
        self.phone = nn.Embedding(len(PHONES), settings.width)
        self.position = nn.Embedding(MAX_PHONES, settings.width)
        self.stress = nn.Embedding(len(STRESS_CLASSES), settings.width) if settings.stress_embedding else None
        nn.init.normal_(self.phone.weight, std=0.5)
        nn.init.normal_(self.position.weight, std=0.02)

    def measure(self, name: str, rows: Tensor) -> None:
        standardise = self.standardise[name]
        assert isinstance(standardise, Standardise)
        standardise.measure(rows)

    def forward(self, inputs: dict[str, Tensor]) -> Tensor:
        phone = inputs["phone"]
        # One very long word can outrun the positions.
        position = torch.arange(phone.shape[1], device=phone.device).clamp(max=MAX_PHONES - 1)
        x: Tensor = self.phone(phone) + self.position(position)
        if self.stress is not None:
            x = x + self.stress(inputs["stress"])
        for name, project in self.project.items():
            values = self.standardise[name](inputs[name].float())
            if name == "pooled":
                # Scaled down, or these many columns would be learnt, and learnt by heart, before the others.
                values = drop_channels(values, self.pooled_dropout, self.training) * _POOLED_SCALE
            x = torch.add(x, project(values))
        return x


class InteractiveAttention(nn.Module):
    """Equations 5 and 6: a query for each level; they attend to each other, then to the phones."""

    def __init__(self, settings: HiaSettings) -> None:
        super().__init__()
        self.queries = nn.Linear(settings.width, len(LEVELS) * settings.width)
        self.interact = DecoderLayer(settings.width, settings.heads, settings.dropout)
        self.heads = nn.ModuleDict({level: nn.Linear(settings.width, settings.width) for level in settings.interactive})

    def forward(self, x: Tensor, mask: Tensor) -> dict[str, Tensor]:
        mean = (x * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
        states = self.interact(self.queries(mean).unflatten(-1, (len(LEVELS), -1)), x, mask)
        return {level: head(states[:, LEVELS.index(level), None]) for level, head in self.heads.items()}


class AspectAttention(nn.Module):
    """Equation 9: each aspect has its own view of a position, and adds what it finds in the other aspects' views."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.views = nn.Linear(width, WORD_ASPECTS * width)
        self.query = nn.Linear(width, width)

    def forward(self, x: Tensor) -> Tensor:
        views: Tensor = self.views(x).unflatten(-1, (WORD_ASPECTS, -1))
        scores: Tensor = self.query(views) @ views.transpose(-1, -2) * views.shape[-1] ** -0.5
        return views + (scores - 1e9 * torch.eye(WORD_ASPECTS, device=x.device)).softmax(-1) @ views


class Regression(nn.Module):
    """Layer norm and a linear head for each aspect, along the last axis but one."""

    def __init__(self, width: int, aspects: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.weight = nn.Parameter(torch.randn(aspects, width) * 0.02)
        self.bias = nn.Parameter(torch.full((aspects,), 1.7))

    def forward(self, x: Tensor) -> Tensor:
        scores: Tensor = (self.norm(x) * self.weight).sum(-1) + self.bias
        return scores


def word_means(values: Tensor, word: Tensor, mask: Tensor) -> Tensor:
    """At each phone, the mean over its word."""
    same = ((word[:, :, None] == word[:, None]) & mask[:, None]).to(values.dtype)
    return same @ values / same.sum(-1, keepdim=True).clamp(min=1)


class Hia(nn.Module):
    def __init__(self, settings: HiaSettings) -> None:
        super().__init__()
        self.settings = settings
        width, layer = settings.width, (settings.width, settings.heads, settings.dropout)
        convolution = (width, settings.kernel, settings.convolutions, settings.dropout)
        self.embedding = Embedding(settings)
        self.encoder = nn.ModuleList(EncoderLayer(*layer) for _ in range(settings.encoder_layers))
        self.norm = nn.LayerNorm(width)
        self.interactive = InteractiveAttention(settings) if settings.interactive else None
        self.phone_convolution = Convolutions(*convolution)
        self.phone_head = Regression(width, 1)
        self.aspect_attention = AspectAttention(width)
        self.word_convolutions = nn.ModuleList(Convolutions(*convolution) for _ in range(WORD_ASPECTS))
        self.word_heads = Regression(width, WORD_ASPECTS)
        self.utterance_queries = nn.Parameter(torch.randn(UTTERANCE_ASPECTS, width))
        self.memory_norm = nn.LayerNorm(width)
        self.decoder = nn.ModuleList(DecoderLayer(*layer) for _ in range(settings.decoder_layers))
        self.utterance_convolution = Convolutions(*convolution)
        self.utterance_heads = Regression(width, UTTERANCE_ASPECTS)

    def forward(self, inputs: dict[str, Tensor], mask: Tensor) -> dict[str, Tensor]:
        """Scores from 0 to 2: one for each phone, three for its word (at each of its phones), five for the whole."""
        x = self.embedding(inputs)
        for layer in self.encoder:
            x = layer(x, mask)
        x = self.norm(x)
        heads = self.interactive(x, mask) if self.interactive else {}

        def fuse(level: str, below: Tensor) -> Tensor:  # equations 8 and 10
            parts = (x + below if self.settings.residual else below) if self.settings.hierarchy else x
            return parts + heads[level] if level in heads else parts

        phones = self.phone_convolution(x + heads.get("phone", 0), mask)  # equation 7
        aspects = self.aspect_attention(fuse("word", phones))
        words = torch.stack([conv(aspects[:, :, n], mask) for n, conv in enumerate(self.word_convolutions)], dim=2)
        memory = self.memory_norm(fuse("utterance", words.mean(2)))
        queries = self.utterance_queries.expand(x.shape[0], -1, -1)
        for layer in self.decoder:  # equation 11
            queries = layer(queries, memory, mask)
        return {
            "phone_scores": self.phone_head(phones),
            "word_scores": word_means(self.word_heads(words), inputs["word"], mask),
            "utterance_scores": self.utterance_heads(self.utterance_convolution(queries)),
        }
