"""The slip head's training audio: synthetic and fluent speech, in which every phone that was said is known."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from elocute.acoustics.framing import HOP, Ints
from elocute.audio import Floats, load
from elocute.text.phones import Reading, base, is_vowel
from elocute.training.augment import Background, degrade, disguise
from elocute.training.boundaries import phone_places
from elocute.training.cache import digest
from elocute.training.corpus import Utterance
from elocute.training.frames import FrameCache, StoredFrames
from elocute.training.jobs import run_jobs
from elocute.training.slips import Spoken, faultless, said
from elocute.training.splicing import Piece, cut, join, recombine
from elocute.training.synthesis.corpus import GROUPS, Synthetic, samples_of

_PAD = 15 * HOP
_CLEAR_WORD = 35  # 10 ms steps: a word that lasts this long can stand alone


@dataclass(frozen=True)
class Take:
    speaker: str
    group: int  # of speakers
    synthetic: bool
    frames: StoredFrames
    phones: Reading  # all that is said; a vowel has a digit only where its stress is known
    texts: tuple[str, ...] = ()  # none for made-up words
    words: tuple[Spoken, ...] = ()
    copy: int = 0  # 0 is the sound as it was made


def make_takes(
    synthetic: Sequence[Synthetic],
    fluent: Sequence[Utterance],
    background: Background,
    cache: FrameCache,
    threads: int,
) -> list[Take]:
    def frames_of(source: str, copy: int, sound: Callable[[], Floats]) -> StoredFrames:
        def make(rng: np.random.Generator) -> Floats:
            samples = sound()
            if not copy:
                return samples
            samples = disguise(samples, rng) if rng.random() < 0.75 else samples
            kind = int(rng.choice(4, p=[0.2, 0.35, 0.3, 0.15]))
            return degrade(np.pad(samples, _PAD), kind, background, rng) if kind else samples

        return cache.get(digest(source, copy, copy and background.key), make)

    def spoken(clip: Synthetic, copy: int) -> Take:
        frames, script = frames_of(clip.key, copy, partial(samples_of, clip, cache.store)), clip.script
        phones = _with_known_stress([said(word) for word in script.words])
        return Take(clip.voice.name, clip.group, True, frames, phones, script.texts, script.words, copy)

    def whole(utterance: Utterance, copy: int) -> Take:
        source, texts = digest(utterance.audio), tuple(word.text for word in utterance.words)
        frames, phones = frames_of(source, copy, partial(load, utterance.audio)), _with_known_stress(utterance.phones)
        words = tuple(map(faultless, utterance.phones))
        return Take(utterance.speaker, groups[utterance.speaker], False, frames, phones, texts, words, copy)

    def one_word(utterance: Utterance, place: int, piece: Piece, copy: int) -> Take:
        source, word = digest(utterance.audio, piece), utterance.words[place]
        frames = frames_of(source, copy, lambda: join(load(utterance.audio), [piece]))
        return Take(
            utterance.speaker, groups[utterance.speaker], False, frames, _with_known_stress([word.phones]), copy=copy
        )

    def made_up(utterance: Utterance, places: Ints, number: int) -> Take:
        pieces, phones = cut(places + 1), ["", *_with_known_stress(utterance.phones)]
        names = [phones[piece.label] for piece in pieces]
        runs, order = recombine(pieces, names, np.random.default_rng(int(digest(utterance.audio, number), 16)))
        source = digest(utterance.audio, runs)
        frames = frames_of(source, number % 2, lambda: join(load(utterance.audio), runs))
        heard = tuple(base(names[place]) for place in order if names[place])
        return Take(utterance.speaker, groups[utterance.speaker], False, frames, heard, copy=number % 2)

    speakers = [utterance.speaker for utterance in fluent]
    # A fluent speaker that Flite has a voice of must not be on both sides of a fold.
    groups = {speaker: rank % GROUPS for rank, speaker in enumerate(sorted(set(speakers)))}
    groups |= {clip.voice.name: clip.group for clip in synthetic if clip.engine == "flite"}
    jobs: list[Callable[[], Take]] = []
    for clip in synthetic:
        # Kokoro's speech is the most varied, and by far the dearest to make.
        copies = [0, 1, 2] if clip.engine == "kokoro" else [int(int(clip.key, 16) % 4 > 0)]
        jobs += [partial(spoken, clip, copy) for copy in copies]
    for utterance, places in zip(fluent, phone_places(fluent, cache.store), strict=True):
        # The fewer recordings a speaker has, the more is made of each.
        alone = speakers.count(utterance.speaker) == 1
        jobs += [partial(whole, utterance, copy) for copy in range(4 if alone else 2)]
        if places.max() >= 15:
            jobs += [partial(made_up, utterance, places, number) for number in range(10 if alone else 1)]
        clear = _clear_words(utterance, places)[: 5 if alone else 0]
        jobs += [partial(one_word, utterance, *word, number % 2) for number, word in enumerate(clear)]
    return [take for take in run_jobs(jobs, threads, "Encoding fluent and synthetic speech") if take.phones]


def _with_known_stress(words: Sequence[Reading]) -> Reading:
    """A dictionary does not say how strong a second stress or a word of one syllable was."""
    return tuple(
        phone if sum(map(is_vowel, word)) > 1 and not phone.endswith("2") else base(phone)
        for word in words
        for phone in word
    )


def _clear_words(utterance: Utterance, places: Ints) -> list[tuple[int, Piece]]:
    """The slowest first."""
    word_of = np.append(np.repeat(np.arange(len(utterance.words)), list(map(len, utterance.phones))), -1)
    pieces = [piece for piece in cut(word_of[places] + 1) if piece.label and piece.end - piece.start >= _CLEAR_WORD]
    pieces.sort(key=lambda piece: len(utterance.phones[piece.label - 1]) / (piece.end - piece.start))
    return [(piece.label - 1, piece) for piece in pieces]
