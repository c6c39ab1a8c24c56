"""The two scorers of Gong et al. (2022), from their description. They take HIA's inputs and give its outputs."""

import torch
from torch import Tensor, nn

from elocute.training.hia import UTTERANCE_ASPECTS, WORD_ASPECTS, Embedding, HiaSettings, Regression, word_means
from elocute.training.layers import EncoderLayer


class Parallel(nn.Module):
    """One encoder, from which every score is read directly: no level sees another's result."""

    def __init__(self, settings: HiaSettings) -> None:
        super().__init__()
        self.embedding = Embedding(settings)
        self.phone_head = Regression(settings.width, 1)
        self.word_heads = Regression(settings.width, WORD_ASPECTS)
        self.utterance_heads = Regression(settings.width, UTTERANCE_ASPECTS)

    def encode(self, x: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """A state for each phone, and the utterance's: one for each aspect, or one for all."""
        raise NotImplementedError

    def forward(self, inputs: dict[str, Tensor], mask: Tensor) -> dict[str, Tensor]:
        phones, utterance = self.encode(self.embedding(inputs), mask)
        return {
            "phone_scores": self.phone_head(phones),
            "word_scores": word_means(self.word_heads(phones[:, :, None]), inputs["word"], mask),
            "utterance_scores": self.utterance_heads(utterance),
        }


class Gopt(Parallel):
    """A Transformer encoder, with a learnt token before the phones for each of the utterance's aspects."""

    def __init__(self, settings: HiaSettings) -> None:
        super().__init__(settings)
        self.tokens = nn.Parameter(torch.randn(UTTERANCE_ASPECTS, settings.width) * 0.02)
        layer = (settings.width, settings.heads, settings.dropout)
        self.layers = nn.ModuleList(EncoderLayer(*layer) for _ in range(settings.encoder_layers))

    def encode(self, x: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        x = torch.cat([self.tokens.expand(len(x), -1, -1), x], dim=1)
        mask = nn.functional.pad(mask, (UTTERANCE_ASPECTS, 0), value=True)
        for layer in self.layers:
            x = layer(x, mask)
        return x[:, UTTERANCE_ASPECTS:], x[:, :UTTERANCE_ASPECTS]


class Lstm(Parallel):
    """A forward LSTM, whose state at the last phone stands for the utterance."""

    def __init__(self, settings: HiaSettings) -> None:
        super().__init__(settings)
        width = settings.width
        self.lstm = nn.LSTM(width, width, settings.encoder_layers, batch_first=True, dropout=settings.dropout)

    def encode(self, x: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        states = self.lstm(x)[0]
        return states, states[torch.arange(len(x)), mask.sum(1) - 1, None]
