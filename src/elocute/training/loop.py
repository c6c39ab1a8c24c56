"""One seeded training loop for every network, which resumes from its last finished epoch."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from tqdm import trange

from elocute.training.cache import Cache, digest

type Batch = dict[str, Tensor]
type Schedule = Callable[[float], float]  # the learning rate after so many epochs


def cosine(peak: float, epochs: int) -> Schedule:
    return lambda done: peak * min(1, 0.05 + done / 0.5) * (1 + math.cos(math.pi * done / epochs)) / 2


def pad(rows: Sequence[NDArray[Any]], value: float = 0) -> Tensor:
    return nn.utils.rnn.pad_sequence([torch.from_numpy(row) for row in rows], batch_first=True, padding_value=value)


def batches_by_length(lengths: Sequence[int], size: int, rng: np.random.Generator) -> Iterator[tuple[float, list[int]]]:
    """Rows of like length, about `size` positions a batch, in random order, each with the share of the epoch done."""
    order = np.argsort(lengths * rng.uniform(0.85, 1.15, len(lengths)))
    edges = np.flatnonzero(np.diff(np.cumsum(np.array(lengths)[order]) // size)) + 1
    groups = np.split(order, edges)
    for done, number in enumerate(rng.permutation(len(groups))):
        yield done / len(groups), groups[number].tolist()


@contextmanager
def fast_precision(device: torch.device) -> Iterator[torch.dtype]:
    """bfloat16 on a processor that has it, where it is three times as fast. Elsewhere it is much slower."""
    native = device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    with torch.autocast("cpu", torch.bfloat16, enabled=native):
        yield torch.bfloat16 if native else torch.float32


@dataclass(frozen=True)
class Trainer:
    store: Cache
    key: str  # a digest of the data and the settings, under which checkpoints are kept
    seed: int
    device: torch.device

    def rng(self, *names: object) -> np.random.Generator:
        """A generator, and PyTorch's state, that depend on the seed and the names alone."""
        seed = int(digest(self.seed, *names)[:15], 16)
        torch.manual_seed(seed)
        return np.random.default_rng(seed)

    def create[Network: nn.Module](self, make: Callable[[], Network], name: str) -> Network:
        self.rng(name)
        return make().to(self.device)

    def fit(
        self,
        network: nn.Module,
        name: str,
        epochs: int,
        batches: Callable[[np.random.Generator], Iterator[tuple[float, Batch]]],
        loss: Callable[[Batch], Tensor],
        schedule: Schedule,
        weight_decay: float,
        validate: Callable[[], float] | None = None,
    ) -> None:
        """Leaves the network with the weights of the last epoch, or of the one that `validate` scores lowest."""
        optimizer = torch.optim.AdamW(network.parameters(), weight_decay=weight_decay, fused=True)
        key = digest(self.key, self.seed, name)
        done, lowest, kept = 0, math.inf, {}
        if saved := self.store.read("checkpoints", key):
            done, lowest = int(saved["done"][0]), float(saved["lowest"][0])
            kept = _part(saved, "kept")
            network.load_state_dict(_part(saved, "network"))
            state = {n: _part(saved, f"adam{n}") for n, _ in enumerate(network.parameters())}
            optimizer.load_state_dict(optimizer.state_dict() | {"state": {n: s for n, s in state.items() if s}})
        for epoch in trange(done, epochs, initial=done, total=epochs, desc=f"Training {name}", unit="epoch"):
            network.train()
            for progress, batch in batches(self.rng(name, epoch)):
                optimizer.param_groups[0]["lr"] = schedule(epoch + progress)
                optimizer.zero_grad()
                loss({field: value.to(self.device) for field, value in batch.items()}).backward()  # type: ignore[no-untyped-call]
                nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
                optimizer.step()
            network.eval()
            error = validate() if validate else 0.0
            if error <= lowest:
                lowest, kept = error, {field: value.clone() for field, value in network.state_dict().items()}
            parts = {"network": network.state_dict(), "kept": kept}
            parts |= {f"adam{n}": state for n, state in optimizer.state_dict()["state"].items()}
            arrays = {f"{part}/{k}": v.cpu().numpy() for part, tensors in parts.items() for k, v in tensors.items()}
            self.store.write("checkpoints", key, arrays | {"done": np.array([epoch + 1]), "lowest": np.array([lowest])})
        network.load_state_dict(kept)
        network.eval()


def _part(arrays: dict[str, NDArray[Any]], part: str) -> dict[str, Tensor]:
    prefix = f"{part}/"
    return {name.removeprefix(prefix): torch.tensor(value) for name, value in arrays.items() if name.startswith(prefix)}
