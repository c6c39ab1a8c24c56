"""What rooms, microphones and networks do to a recording, and sounds that are not speech."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from elocute.audio import RATE, Floats, load, transcode
from elocute.training.cache import digest


@dataclass(frozen=True)
class Background:
    """Recordings to mix in."""

    talk: Sequence[Path]
    sounds: Sequence[Path] = ()

    @cached_property
    def key(self) -> str:
        return digest(*self.talk, None, *self.sounds)


def degrade(samples: Floats, copy: int, background: Background, rng: np.random.Generator) -> Floats:
    """The same speech at the same times. Copies take turns: mainly noisy, through a channel, and over other talk."""
    if rng.random() < 0.3:
        samples = reverberate(samples, rng.uniform(0.1, 0.6), rng)
    if copy % 3 == 0:
        talk = _run_of(background.talk, len(samples), rng)
        return mix(
            samples, reverberate(talk, rng.uniform(0.1, 0.6), rng) if rng.random() < 0.3 else talk, rng.uniform(6, 18)
        )
    if rng.random() < 0.4:  # or the heads would take all quiet speech for someone else's
        samples = samples * _drift(len(samples), rng)
    if copy % 3 == 1:
        if background.sounds and rng.random() < 0.3:
            return mix(samples, _run_of(background.sounds, len(samples), rng), rng.uniform(8, 25))
        return add_noise(samples, rng.uniform(8, 25), rng.choice([0, 0, 0.5, 1]), rng)
    if rng.random() < 0.2:
        samples = add_noise(samples, rng.uniform(20, 35), rng.uniform(0, 1), rng)
    if rng.random() < 0.6:
        return telephone(samples, low_cut=float(rng.choice([0, 300])))
    container, codec = [("webm", "libopus"), ("mp3", "libmp3lame")][rng.integers(2)]
    return load(transcode(samples, container, codec, bit_rate=int(rng.choice([16_000, 24_000, 32_000]))))


def disguise(samples: Floats, rng: np.random.Generator) -> Floats:
    """Another speaker and microphone: a vocal tract from a large man's to a child's, and an uneven response."""
    samples = load((samples, 400 * int(rng.integers(35, 51))))
    size = _fft_size(len(samples))
    place = np.log1p(np.fft.rfftfreq(size, 1 / RATE) / 200)
    gains = 10 ** (np.interp(place, np.linspace(0, place[-1], 7), rng.normal(0, 4, 7)) / 20)
    return np.fft.irfft(np.fft.rfft(samples, size) * gains.astype(np.float32))[: len(samples)]


def mix(samples: Floats, other: Floats, below: float) -> Floats:
    """With `other` so many decibels below."""
    return np.asarray(samples + other * (samples.std() / (other.std() + 1e-9) * 10 ** (-below / 20)), np.float32)


def _run_of(paths: Sequence[Path], size: int, rng: np.random.Generator) -> Floats:
    """Recordings one after another, from a random moment."""
    run = load(paths[int(rng.integers(len(paths)))])
    run = run[rng.integers(len(run)) // 2 :]
    while len(run) < size:
        run = np.hstack([run, load(paths[int(rng.integers(len(paths)))])])
    return run[:size]


def _drift(size: int, rng: np.random.Generator) -> Floats:
    """The gain of a speaker who moves about."""
    knots = rng.uniform(-12, 0, 2 + size // (3 * RATE))
    return np.asarray(10 ** (np.interp(np.arange(size), np.linspace(0, size, len(knots)), knots) / 20), np.float32)


def add_noise(samples: Floats, snr: float, slope: float, rng: np.random.Generator) -> Floats:
    """Noise whose amplitude falls as frequency to the power `slope`: 0 is white, 0.5 pink, 1 brown."""
    return mix(samples, _noise(len(samples), slope, rng), snr)


def reverberate(samples: Floats, decay_time: float, rng: np.random.Generator) -> Floats:
    time = np.arange(int(decay_time * RATE)) / RATE
    response = rng.normal(size=len(time)) * 1000 ** (-time / decay_time)
    response *= rng.uniform(0.2, 1) / np.linalg.norm(response)
    response[0] = 1
    size = _fft_size(len(samples) + len(response))
    return np.fft.irfft(np.fft.rfft(samples, size) * np.fft.rfft(response, size))[: len(samples)].astype(np.float32)


def telephone(samples: Floats, low_cut: float = 300) -> Floats:
    """Sampled at 8 kHz; with a low cut, also limited to the telephone band and coded in 8-bit μ-law."""
    if not low_cut:
        return load(transcode(samples, "wav", "pcm_s16le", rate=8_000))
    size = _fft_size(len(samples))
    hertz = np.fft.rfftfreq(size, 1 / RATE).clip(1)
    band = (1 + (low_cut / hertz) ** 8) ** -0.5 * (1 + (hertz / 3400) ** 24) ** -0.5
    passed = np.fft.irfft(np.fft.rfft(samples, size) * band)[: len(samples)]
    return load(transcode(passed, "wav", "pcm_mulaw", rate=8_000))


def not_speech(rng: np.random.Generator) -> Floats:
    """A few seconds of steady noise, bursts, beeps, sweeps or a tune."""
    size = int(rng.uniform(1, 5) * RATE)
    sound = _noise(size, rng.uniform(0, 1.5), rng) * 10 ** rng.uniform(-4, -1)
    kind = rng.choice(["steady", "bursts", "tones", "tune", "tune"])
    for _ in range(0 if kind == "steady" else rng.integers(1, 20 if kind == "tune" else 6)):
        start = int(rng.integers(size - 800))
        time = np.arange(min(size - start, int(10 ** rng.uniform(-1.2, 0.6) * RATE))) / RATE
        if kind == "bursts":
            event = _noise(len(time), rng.uniform(0, 1.5), rng) * np.exp(-time * rng.uniform(0, 60))
        else:
            hertz = 10 ** rng.uniform(1.7, 3.6 if kind == "tones" else 3)
            phase = 2 * np.pi * hertz * time * (1 + time * (kind == "tones") * rng.choice([0, 0, -0.1, 0.5]))
            highest = min(int(rng.choice([1, 4, 30])), int(RATE / 2 // hertz))
            partials = np.arange(1, highest + 1, int(rng.choice([1, 2])))[:, None]
            event = (np.sin(partials * phase) / partials ** rng.uniform(0.5, 2)).sum(axis=0)
            event *= np.exp(-time * (kind == "tune") * rng.uniform(0, 8))
        sound[start : start + len(time)] += event * rng.uniform(0.03, 0.2)
    return np.asarray(sound, np.float32)


def _noise(size: int, slope: float, rng: np.random.Generator) -> Floats:
    spectrum = np.fft.rfft(rng.normal(size=_fft_size(size)))
    noise = np.fft.irfft(spectrum * np.linspace(0, RATE / 2, len(spectrum)).clip(50) ** -slope)[:size]
    return np.asarray(noise / noise.std())


def _fft_size(size: int) -> int:
    return 1 << size.bit_length()
