"""Training audio as encoder frames: each utterance, its degraded and spliced copies, and sounds that are not speech."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from elocute.acoustics.framing import HOP, Ints
from elocute.acoustics.phrases import phone_ids
from elocute.audio import Floats, load
from elocute.text.phones import PHONES
from elocute.training.augment import Background, degrade, not_speech
from elocute.training.boundaries import phone_places
from elocute.training.cache import digest
from elocute.training.corpus import Utterance
from elocute.training.frames import FrameCache, StoredFrames
from elocute.training.jobs import run_jobs
from elocute.training.recipes import Recipe
from elocute.training.splicing import cut, excerpt, join, mispronounce

SILENCE, UNKNOWN = len(PHONES), -100
type Edit = Literal["mispronounce", "excerpt"]
_LEAD = 25  # frames of digital silence around a degraded copy


@dataclass(frozen=True)
class Clip:
    utterance: Utterance | None  # None for a sound that is not speech
    copy: int  # 0 is the recording as it was made
    frames: StoredFrames
    labels: Ints  # for each frame: a phone, SILENCE or UNKNOWN
    phones: Ints  # what is said
    edit: Edit | None = None  # an edited clip no longer has the utterance's text or scores


def make_clips(
    utterances: Sequence[Utterance], recipe: Recipe, background: Background, cache: FrameCache, threads: int
) -> list[Clip]:
    places = phone_places(utterances, cache.store)
    timed = [(utterance, _timeline(utterance, own)) for utterance, own in zip(utterances, places, strict=True)]

    def speech(utterance: Utterance, timeline: Ints, copy: int) -> Clip:
        def make(rng: np.random.Generator) -> Floats:
            samples = load(utterance.audio)
            return degrade(np.pad(samples, _LEAD * HOP), copy, background, rng) if copy else samples

        frames = cache.get(digest(utterance.audio, copy, copy and background.key), make, _LEAD if copy else 0)
        phones = phone_ids([phone for word in utterance.phones for phone in word])
        return Clip(utterance, copy, frames, _on_frames(timeline, frames), phones)

    def spliced(utterance: Utterance, timeline: Ints, edit: Edit, number: int) -> Clip:
        rng = np.random.default_rng(int(digest(utterance.audio, edit, number), 16))
        pieces = (mispronounce if edit == "mispronounce" else excerpt)(cut(timeline), rng)
        frames = cache.get(digest(utterance.audio, pieces), lambda _: join(load(utterance.audio), pieces))
        labels = np.concatenate([*(timeline[piece.start : piece.end] for piece in pieces), [SILENCE]])
        phones = np.array([piece.label for piece in pieces if piece.is_phone], np.int64)
        return Clip(utterance, 0, frames, _on_frames(labels, frames), phones, edit)

    def noise(number: int) -> Clip:
        frames = cache.get(digest("not speech", number), not_speech)
        return Clip(None, 0, frames, np.full(len(frames), SILENCE), phone_ids([]))

    jobs = [partial(speech, *pair, copy) for copy in range(recipe.copies + 1) for pair in timed]
    jobs += [partial(noise, number) for number in range(recipe.noises)]
    for place, (utterance, timeline) in enumerate(timed):
        if recipe.splice and UNKNOWN not in timeline:
            # Fluent readers' boundaries are the more exact, and their clips the longer.
            counts: dict[Edit, int] = {"mispronounce": 1, "excerpt": place % 2}
            counts = {"mispronounce": 2, "excerpt": 3} if utterance.model_labelled else counts
            jobs += [partial(spliced, utterance, timeline, edit, n) for edit in counts for n in range(counts[edit])]
    return run_jobs(jobs, threads, "Encoding audio")


def _on_frames(timeline: Ints, frames: StoredFrames) -> Ints:
    steps = 2 * (np.arange(len(frames)) + frames.offset)
    return np.asarray(np.where(steps < 0, timeline[-1], timeline[steps.clip(0, len(timeline) - 1)]))


def _timeline(utterance: Utterance, places: Ints) -> Ints:
    """A label for each 10 ms. Nobody knows what was said in place of a phone that was rated wrong."""
    scores = np.concatenate([word.phone_scores for word in utterance.words])
    said = np.where(scores >= 1, phone_ids([phone for word in utterance.phones for phone in word]), UNKNOWN)
    return np.asarray(np.append(said, SILENCE if len(places) > 1 else UNKNOWN)[places])
