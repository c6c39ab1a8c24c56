"""From a corpus to a model folder."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from zlib import crc32

import numpy as np
import torch
from tqdm import tqdm

from elocute.acoustics.posteriors import Posteriors, find_spikes
from elocute.acoustics.weights import WHISPER_BASE, cache_folder, encoder_weights
from elocute.acoustics.words import Costs
from elocute.errors import InputError
from elocute.scoring.calibration import Calibration
from elocute.scoring.model import HEAD, JUDGE, SCORER, SLIP_HEAD, check_destination, save_model
from elocute.text import Lexicon, read_text
from elocute.training.augment import Background
from elocute.training.cache import Arrays, Cache, digest
from elocute.training.calibrating import calibrate, held_out_odds
from elocute.training.clips import Clip, make_clips
from elocute.training.corpus import Utterance, read_corpus, speaker_folds
from elocute.training.ensembles import MeanSlipHead, export_heads, export_judges, export_scorer
from elocute.training.examples import Example, make_examples
from elocute.training.fluent import audio_files, read_fluent, read_transcribed
from elocute.training.frames import FrameCache
from elocute.training.loop import Trainer
from elocute.training.matching import Reading, fit_matching
from elocute.training.phone_head import train_phone_head
from elocute.training.recipes import Recipe
from elocute.training.respelling import respell_half
from elocute.training.scorer import Member, train_member
from elocute.training.slip_stage import Learners, rated_phrases, train_judges, train_slip_heads
from elocute.training.stress import stress_gain, train_stress_head
from elocute.training.synthesis.corpus import make_engines, synthesize
from elocute.training.takes import make_takes

_PARTS = 10  # for calibration, each HIA network leaves out one of so many parts of the learners


@dataclass(frozen=True)
class Sources:
    corpus: Path
    fluent: Path | None = None  # a folder of untranscribed recordings by fluent readers
    transcribed: Path | None = None  # a table of transcribed ones, for the slip head alone
    kokoro: Path | None = None  # a folder of Kokoro's voices
    sounds: Path | None = None  # a folder of noises to mix in


def train(
    sources: Sources,
    out: Path,
    recipe: Recipe,
    *,
    seed: int = 0,
    device: str = "cpu",
    threads: int | None = None,
    encoder: Path | None = None,
) -> None:
    """Reads only the corpus's training split. Run it again after an interruption, and it resumes."""
    rated = read_corpus(sources.corpus, "train")
    if (speakers := len({utterance.speaker for utterance in rated})) < recipe.folds:
        raise InputError(f"training needs at least {recipe.folds} speakers, and {sources.corpus} has {speakers}")
    if device == "cuda" and not torch.cuda.is_available():
        raise InputError("PyTorch finds no CUDA device: use --device cpu")
    engines = make_engines(recipe.engines, sources.kokoro) if recipe.plantings else []
    talk = [*(audio_files(sources.fluent) if sources.fluent else []), *(utterance.audio for utterance in rated[::10])]
    background = Background(talk, audio_files(sources.sounds) if sources.sounds else [])
    check_destination(out)
    threads = threads or os.process_cpu_count() or 1
    torch.set_num_threads(min(threads, 4))  # the networks are small, and more threads only wait for each other
    store = Cache(cache_folder() / "training")
    trainer = Trainer(store, "", seed, torch.device(device))
    transcribed = read_transcribed(sources.transcribed, store) if sources.transcribed else []
    fluent = read_fluent(sources.fluent, store) if sources.fluent else []
    cache = FrameCache(WHISPER_BASE, encoder_weights(WHISPER_BASE, encoder), rated, store)

    utterances = (respell_half(rated) if recipe.respell else rated) + fluent
    learners = cross_fit(utterances, make_clips(utterances, recipe, background, cache, threads), recipe, trainer)
    calibration = fit_costs(learners, trainer)
    learners = replace(learners, costs=calibration.costs)
    examples = align(learners)
    members, left_out = train_members(rated, examples, learners, recipe, trainer)
    stress = train_stress_head(examples, recipe.head_epochs, replace(trainer, key=digest(learners.key, learners.costs)))
    gain = stress_gain(utterances, recipe.stress_prior)
    files = cache.files | {
        HEAD: export_heads(learners.heads, rounded=True),
        SCORER: export_scorer(members, stress, gain),
    }

    synthetic = []
    if recipe.plantings:
        count = round(recipe.synthetic * len(rated))
        synthetic = synthesize(engines, [utterance.text for utterance in rated], count, store, threads)
        takes = make_takes(synthetic, fluent + transcribed, background, cache, threads)
        slip_heads, key = train_slip_heads(takes, recipe, trainer)
        judges, cases = train_judges(learners, takes, slip_heads, recipe, replace(trainer, key=key))
        pairs = zip(members, left_out, strict=True)
        phrases = [phrase for member, own in pairs for phrase in rated_phrases(member, own, learners.clips, cases)]
        calibration = calibrate(calibration, cases, held_out_odds(cases, judges), phrases)
        files |= {SLIP_HEAD: export_heads(slip_heads, MeanSlipHead, rounded=True), JUDGE: export_judges(judges)}

    counts = {"rated": len(rated), "fluent": len(fluent), "transcribed": len(transcribed), "synthetic": len(synthetic)}
    voices = {
        f"{clip.engine}/{name}" for clip in synthetic for name in (clip.voice.name, *(clip.voice.blend or ())[:1])
    }
    training = {"recipe": asdict(recipe), "seed": seed, "utterances": counts, "voices": sorted(voices)}
    save_model(out, files, WHISPER_BASE, calibration, training)


def cross_fit(utterances: Sequence[Utterance], clips: Sequence[Clip], recipe: Recipe, trainer: Trainer) -> Learners:
    """A phone head for each fold of speakers, trained on the others."""
    data = digest([(u.speaker, u.words, u.scores, u.model_labelled) for u in utterances], [c.frames.key for c in clips])
    trainer = replace(trainer, key=digest(data, recipe.folds, recipe.head_epochs))
    folds = speaker_folds(utterances, recipe.folds)
    heads = []
    for fold in range(recipe.folds):
        seen = [clip for clip in clips if not clip.utterance or folds[clip.utterance.speaker] != fold]
        heads.append(
            train_phone_head(seen, recipe.head_epochs, trainer, f"phone head, fold {fold + 1} of {recipe.folds}")
        )

    def head_of(speaker: str) -> int:
        return folds.get(speaker, crc32(speaker.encode()) % recipe.folds)

    return Learners(clips, heads, head_of, Costs(), digest(trainer.key, trainer.seed))


def fit_costs(learners: Learners, trainer: Trainer) -> Calibration:
    def fit() -> Arrays:
        lexicon, readings = Lexicon(), []
        for clip in tqdm([clip for clip in learners.clips if not clip.copy and not clip.edit], desc="Fitting costs"):
            if clip.utterance:
                logits = learners.heads[learners.head_of(clip.utterance.speaker)].logits(clip.frames.read())
                with suppress(InputError):  # a corpus may have texts that only its own phones make readable
                    readings.append(
                        Reading(find_spikes(Posteriors.from_logits(logits)), read_text(clip.utterance.text, lexicon))
                    )
        found = fit_matching(readings, trainer.rng("matching"))
        return {"numbers": np.array([found.least_gain, *vars(found.costs).values()])}

    least_gain, *costs = trainer.store.get("costs", learners.key, fit)["numbers"].tolist()
    return Calibration(costs=Costs(*costs), least_gain=least_gain)


def align(learners: Learners) -> list[Example]:
    """Examples whose posteriors come from the head that never heard their speaker."""
    examples = []
    for clip in tqdm([clip for clip in learners.clips if not clip.edit], desc="Aligning"):
        if clip.utterance:
            frames = clip.frames.read()
            logits = learners.heads[learners.head_of(clip.utterance.speaker)].logits(frames)
            examples += make_examples(clip, frames, Posteriors.from_logits(logits), learners.costs)
    if not examples:
        raise InputError("no word of the corpus could be aligned: it is too small, or its texts do not fit its audio")
    return examples


def train_members(
    rated: Sequence[Utterance], examples: Sequence[Example], learners: Learners, recipe: Recipe, trainer: Trainer
) -> tuple[list[Member], list[list[Example]]]:
    """The HIA networks, and for each the phrases of the learners that it left out."""
    settings = (recipe.hia, recipe.epochs, recipe.batch_phones, recipe.learning_rate, recipe.schedule)
    settings_too = (recipe.weight_decay, recipe.low_weight, recipe.hold_out, bool(recipe.plantings))
    trainer = replace(trainer, key=digest(learners.key, learners.costs, settings, settings_too))
    parts = speaker_folds(rated, 5 if recipe.hold_out else _PARTS)
    members, left_out = [], []
    for number in range(recipe.members):
        part = 0 if recipe.hold_out else number % _PARTS if recipe.plantings else -1
        fitted = [example for example in examples if parts.get(example.utterance.speaker) != part]
        own = [example for example in examples if parts.get(example.utterance.speaker) == part and not example.copy]
        members.append(train_member(fitted, own if recipe.hold_out else [], recipe, trainer, f"scorer {number + 1}"))
        left_out.append(own if number < (1 if recipe.hold_out else _PARTS) else [])
    return members, left_out
