"""The encoder with low-rank updates that training can move."""

from collections.abc import Mapping
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional

from elocute.acoustics.mel import BANDS
from elocute.acoustics.updates import DOWN, UP
from elocute.audio import Floats
from elocute.training.whisper import EncoderSettings, WhisperEncoder


class AdaptedEncoder(nn.Module):
    """Its parameters are the updates alone, so checkpoints hold none of the pretrained weights."""

    def __init__(
        self, settings: EncoderSettings, weights: Mapping[str, Floats], pace: float, device: torch.device
    ) -> None:
        super().__init__()
        encoder = WhisperEncoder(settings, weights).requires_grad_(False).to(device)
        self._run = encoder.forward
        self._pace = pace  # the updates' learning rate against the head's: Adam's steps are the same at any scale
        parts = {name: part for name, part in encoder.named_modules() if isinstance(part, nn.Linear | nn.Conv1d)}
        self._names = [f"{name}.weight" for name in parts]
        shapes = [part.weight.flatten(1).shape for part in parts.values()]
        self.ups = nn.ParameterList(torch.zeros(rows, settings.rank) for rows, _ in shapes)
        self.downs = nn.ParameterList(torch.randn(settings.rank, size) * size**-0.5 / pace for _, size in shapes)
        for number, part in enumerate(parts.values()):
            part.register_forward_hook(partial(self._add_update, number))

    def _add_update(self, number: int, part: nn.Module, inputs: tuple[Tensor], output: Tensor) -> Tensor:
        """Beside the matrix rather than added to it, which spares the gradient of a whole matrix."""
        up, down = self.ups[number], self.downs[number]
        if isinstance(part, nn.Conv1d):
            low = functional.conv1d(inputs[0], down.unflatten(1, (-1, 3)), None, part.stride, part.padding)
            return output.add(up @ low, alpha=self._pace**2)
        return output.addmm(inputs[0] @ down.T, up.T, alpha=self._pace**2)

    def factors(self) -> dict[str, Floats]:
        return {
            name + side: factor.detach().cpu().numpy() * self._pace
            for side, factors in ((UP, self.ups), (DOWN, self.downs))
            for name, factor in zip(self._names, factors, strict=True)
        }

    def forward(self, spectra: Tensor, mask: Tensor) -> Tensor:
        """Batch by frames by two steps of the spectrogram in; batch by frames by features out."""
        return self._run(spectra.float().reshape(len(spectra), -1, BANDS).mT, mask)["features"]
