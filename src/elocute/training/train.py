"""From a corpus to a model folder."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path

import torch
from safetensors.numpy import save
from tqdm import tqdm

from elocute.acoustics.quantise import quantise
from elocute.acoustics.weights import WHISPER_BASE, cache_folder, encoder_weights
from elocute.audio import Floats, load
from elocute.errors import InputError
from elocute.scoring.model import ENCODER, HEAD, RANGES, SCORER, check_destination, save_model
from elocute.training.cache import Cache, digest
from elocute.training.clips import Clip, make_clips
from elocute.training.corpus import Utterance, read_corpus, speaker_folds
from elocute.training.examples import Example, make_examples
from elocute.training.export import as_graph, export_encoder, export_heads, export_scorer
from elocute.training.fluent import read_fluent
from elocute.training.loop import Trainer
from elocute.training.phone_head import PhoneHead, train_phone_head
from elocute.training.planting import as_rated, plant
from elocute.training.recipes import Recipe
from elocute.training.respelling import respell_half
from elocute.training.rounding import measure_ranges
from elocute.training.scorer import train_member
from elocute.training.stress import stress_gain, train_stress_head


def train(
    corpus: Path,
    out: Path,
    recipe: Recipe,
    *,
    fluent: Path | None = None,
    seed: int = 0,
    device: str = "cpu",
    threads: int | None = None,
    encoder: Path | None = None,
) -> None:
    """Reads only the corpus's training split. Run it again after an interruption, and it resumes."""
    utterances = read_corpus(corpus, "train")
    if (speakers := len({utterance.speaker for utterance in utterances})) < recipe.folds:
        raise InputError(f"training needs at least {recipe.folds} speakers, and {corpus} has {speakers}")
    if device == "cuda" and not torch.cuda.is_available():
        raise InputError("PyTorch finds no CUDA device: use --device cpu")
    check_destination(out)
    threads = threads or os.cpu_count() or 1
    torch.set_num_threads(min(threads, 4))  # the networks are small, and more threads only wait for each other
    store = Cache(cache_folder() / "training")
    weights = encoder_weights(WHISPER_BASE, encoder)
    utterances = respell_half(utterances) if recipe.respell else utterances
    utterances += read_fluent(fluent, store) if fluent else []

    clips = make_clips(utterances, recipe, as_graph(export_encoder(), weights), store, threads)

    data = digest(*(part for u in utterances for part in (u.audio, u.speaker, u.words, u.scores, u.model_labelled)))
    acoustics = digest(data, recipe.copies, recipe.splice, recipe.noises, recipe.folds, recipe.head_epochs)
    scoring = digest(acoustics, replace(recipe, members=1, stress_prior=0))  # neither changes how a member trains
    head_trainer, trainer = (Trainer(store, key, seed, torch.device(device)) for key in (acoustics, scoring))
    heads, examples = cross_fit(utterances, clips, recipe, head_trainer)
    del clips

    fifths = speaker_folds([utterance for utterance in utterances if not utterance.model_labelled], 5)
    checked = {speaker for speaker, fold in fifths.items() if fold == 0 and recipe.hold_out}
    fitted = [example for example in examples if example.utterance.speaker not in checked]
    held_out = [e for e in examples if e.utterance.speaker in checked and not e.copy and not e.planted]
    members = [train_member(fitted, held_out, recipe, trainer, f"scorer {n + 1}") for n in range(recipe.members)]
    stress = train_stress_head(fitted, recipe.head_epochs, trainer)
    gain = stress_gain(utterances, recipe.stress_prior)

    files = encoder_files(weights, utterances)
    files |= {HEAD: export_heads(heads, rounded=True), SCORER: export_scorer(members, stress, gain)}
    fluent_count = sum(utterance.model_labelled for utterance in utterances)
    counts = {"rated": len(utterances) - fluent_count, "fluent": fluent_count}
    save_model(out, files, WHISPER_BASE, {"recipe": asdict(recipe), "seed": seed, "utterances": counts})


def encoder_files(weights: Mapping[str, Floats], utterances: Sequence[Utterance]) -> dict[str, bytes]:
    """The 8-bit graph, and the ranges that its weights are rounded for."""
    ranges = measure_ranges(weights, (load(u.audio) for u in utterances[:: max(1, len(utterances) // 64)]))
    return {ENCODER: export_encoder(quantise(weights, ranges)), RANGES: save(ranges)}


def cross_fit(
    utterances: Sequence[Utterance], clips: Sequence[Clip], recipe: Recipe, trainer: Trainer
) -> tuple[list[PhoneHead], list[Example]]:
    """A phone head for each fold, and examples whose posteriors come from the one that never heard their speaker."""
    folds = speaker_folds(utterances, recipe.folds)
    vocabulary = [phones for utterance in utterances for phones in utterance.phones]
    heads, examples = [], []
    for fold in range(recipe.folds):
        name = f"fold {fold + 1} of {recipe.folds}"
        seen: list[Clip] = []
        unseen: list[Clip] = []
        for clip in clips:
            (unseen if clip.utterance and folds[clip.utterance.speaker] == fold else seen).append(clip)
        head = train_phone_head(seen, recipe.head_epochs, trainer, f"phone head, {name}")
        heads.append(head)
        rng = trainer.rng("planting", fold)
        for clip in tqdm([clip for clip in unseen if not clip.edit], desc=f"Aligning {name}"):
            assert clip.utterance is not None
            words, posteriors = clip.utterance.words, head.posteriors(clip)
            examples += make_examples(clip, posteriors, [as_rated(word) for word in words])
            for _ in range(recipe.plantings):
                planted = make_examples(clip, posteriors, plant(words, vocabulary, rng))
                examples += [example for example in planted if example.planted]
    if not examples:
        raise InputError("no word of the corpus could be aligned: it is too small, or its texts do not fit its audio")
    return heads, examples
