"""The listener, which is the phone head on a frozen or an adapted encoder, and its training."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from elocute.acoustics.posteriors import BLANK, SILENCE, Posteriors
from elocute.audio import Floats
from elocute.text.phones import PHONES
from elocute.training.adaptation import AdaptedEncoder
from elocute.training.clips import UNKNOWN, Clip
from elocute.training.loop import Batch, Trainer, batches_by_length, cosine, pad
from elocute.training.phone_head import PhoneHead
from elocute.training.recipes import Recipe
from elocute.training.scorer import MODEL_LABEL_WEIGHT
from elocute.training.warping import warp

_LEARNING_RATE = 3e-3
_LISTENED = 200  # clips whose features are held at once, to be batched by length
_FRAME_WEIGHT = 0.2  # of the frame labels' loss, against CTC's
_USUAL_PHONE, _USUAL_UTTERANCE = 1.8, 1.5  # the scores that a rating of 0 stands for
_PHONE_FRAMES, _UTTERANCE_FRAMES = 12, 250  # how many frames an error in one score counts as


class Listener(nn.Module):
    def __init__(self, recipe: Recipe, weights: Mapping[str, Floats], device: torch.device) -> None:
        super().__init__()
        self.head = PhoneHead(rates=recipe.score_loss > 0)
        pace = recipe.encoder_rate / _LEARNING_RATE
        self.encoder = AdaptedEncoder(recipe.encoder, weights, pace, device) if recipe.encoder.rank else None

    def forward(self, inputs: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """The encoder's features and the head's logits. A frozen encoder's features are in the clips already."""
        features = self.encoder(inputs, mask) if self.encoder else inputs
        return features, self.head(features, mask)["logits"]

    @torch.inference_mode()
    def listen(self, clips: Sequence[Clip]) -> Iterator[tuple[Clip, Posteriors]]:
        """Each clip with this encoder's features, and its posteriors."""
        device = self.eval().head.project.weight.device
        for start in range(0, len(clips), _LISTENED):
            chunk, heard = clips[start : start + _LISTENED], {}
            for _, rows in batches_by_length([len(clip.labels) for clip in chunk], 1000, np.random.default_rng(0)):
                batch = _collate([chunk[row] for row in rows])
                outputs = self(batch["features"].to(device).float(), batch["mask"].to(device))
                heard |= dict(zip(rows, zip(*(part.cpu().numpy() for part in outputs), strict=True), strict=True))
            for row, clip in enumerate(chunk):
                features, logits = (part[: len(clip.labels)] for part in heard[row])
                yield replace(clip, frames=replace(clip.frames, features=features)), Posteriors.from_logits(logits)


def _well_said(clip: Clip) -> bool:
    """Whether the text is a fair transcript of the clip: under a tenth of its phones were rated wrong."""
    scores = [score for word in clip.utterance.words for score in word.phone_scores] if clip.utterance else [2]
    return bool(np.mean(np.array(scores) < 1) < 0.1)


def train_listener(
    clips: Sequence[Clip], recipe: Recipe, weights: Mapping[str, Floats], trainer: Trainer, name: str
) -> Listener:
    """Each epoch takes one copy of each utterance, and every excerpt and noise. The ill-said serve the score loss."""
    clips = [clip for clip in clips if _well_said(clip) or (recipe.score_loss and not clip.edit)]
    copies: dict[object, list[Clip]] = {}
    for number, clip in enumerate(clips):
        copies.setdefault(clip.utterance.id if clip.utterance and clip.edit != "excerpt" else number, []).append(clip)
    listener = trainer.create(lambda: Listener(recipe, weights, trainer.device), name)
    sample = clips[:: max(1, len(clips) // (100 if listener.encoder else 1000))]
    rows = [clip.frames.features[:: 1 if listener.encoder else 10] for clip, _ in listener.listen(sample)]
    listener.head.standardise.measure(torch.from_numpy(np.concatenate(rows)))

    def batches(rng: np.random.Generator) -> Iterator[tuple[float, Batch]]:
        chosen = [group[rng.choice(len(group), p=_chances(group))] for group in copies.values()]
        for progress, rows in batches_by_length([len(clip.labels) for clip in chosen], recipe.batch_frames, rng):
            yield progress, _collate([warp(chosen[row], rng) if listener.encoder else chosen[row] for row in rows])

    def loss(batch: Batch) -> Tensor:
        with trainer.fast_precision() as dtype:
            logits = listener(batch["features"].to(dtype), batch["mask"])[1].float()
        total = _phone_loss(logits, batch)
        if recipe.score_loss:
            total = total + recipe.score_loss * _score_loss(logits, batch)
        return total / batch["mask"].sum()

    epochs = recipe.head_epochs
    trainer.fit(listener, name, epochs, batches, loss, cosine(_LEARNING_RATE, epochs), weight_decay=0.05)
    return listener


def _chances(copies: Sequence[Clip]) -> Floats:
    weights = np.array([1.0 if clip.copy else 1.5 for clip in copies])  # degraded copies are drawn less often
    return np.asarray(weights / weights.sum())


def _collate(clips: Sequence[Clip]) -> Batch:
    rated = [clip.utterance if not clip.edit else None for clip in clips]
    scores = [[(score, word.scores[0]) for word in u.words for score in word.phone_scores] if u else [] for u in rated]
    return {
        "features": pad([clip.frames.features for clip in clips]),
        "mask": pad([np.ones(len(clip.labels), bool) for clip in clips]),
        "labels": pad([clip.labels for clip in clips], UNKNOWN),
        "places": pad([clip.places for clip in clips], -1),
        "phones": pad([np.append(clip.phones, 0) for clip in clips]),
        "counts": torch.tensor([len(clip.phones) for clip in clips]),
        "well_said": torch.tensor([_well_said(clip) for clip in clips]),
        "scores": pad([np.array([*rows, (0, 0)], np.float32) for rows in scores]),
        "utterance_scores": torch.tensor([u.scores if u else (0.0,) * 5 for u in rated]),
        "weights": torch.tensor([(MODEL_LABEL_WEIGHT if u.model_labelled else 1.0) if u else 0.0 for u in rated]),
    }


def _phone_loss(logits: Tensor, batch: Batch) -> Tensor:
    """CTC and frame classification, which share the phones' softmax: a spike then falls inside its phone."""
    phones = logits[..., :BLANK].log_softmax(-1)

    def with_class(column: int) -> Tensor:
        logit = logits[..., column, None]
        return torch.cat([phones + functional.logsigmoid(-logit), functional.logsigmoid(logit)], -1)

    spikes, lengths = with_class(BLANK).transpose(0, 1), batch["mask"].sum(1)
    ctc = functional.ctc_loss(spikes, batch["phones"], lengths, batch["counts"], BLANK, "none", zero_infinity=True)
    frames = functional.nll_loss(
        with_class(SILENCE).flatten(0, 1), batch["labels"].flatten(), ignore_index=UNKNOWN, reduction="sum"
    )
    return (ctc * batch["well_said"]).sum() + _FRAME_WEIGHT * frames


def _score_loss(logits: Tensor, batch: Batch) -> Tensor:
    """Squared errors of the ratings' means: over each phone for it and its word, and over the speech for the whole."""
    ratings, weights = logits[..., SILENCE + 1 :], batch["weights"]
    inside = (batch["places"][:, None] == torch.arange(batch["scores"].shape[1], device=logits.device)[:, None]).float()
    sizes = inside.sum(-1, keepdim=True)
    means = inside @ ratings / sizes.clamp(min=1)
    own = means.gather(2, batch["phones"][:, : means.shape[1], None]) + means[..., len(PHONES), None]
    errors = (torch.cat([own, means[..., len(PHONES) + 1, None]], -1) + _USUAL_PHONE - batch["scores"]) * (sizes > 0)
    phones = (errors[..., 0] ** 2 + errors[..., 1] ** 2 / 2).sum(1)
    speech = (batch["mask"] * (1e-6 + torch.sigmoid(-logits[..., SILENCE].detach())))[..., None]
    wholes = (ratings[..., -4:] * speech).sum(1) / speech.sum(1) + _USUAL_UTTERANCE
    utterances = (wholes - batch["utterance_scores"][:, [0, 2, 3, 4]]).square().mean(1)
    return ((_PHONE_FRAMES * phones + _UTTERANCE_FRAMES * utterances) * weights).sum()
