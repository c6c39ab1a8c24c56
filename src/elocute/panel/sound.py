"""The panel's signal processing: pitch, rate and noise, and the WAV files that recognizers are given."""

import io
import wave
import zlib
from fractions import Fraction

import av
import numpy as np
from av.filter import Graph

from elocute.audio import RATE, Floats, as_frame, load

_FRAME = RATE // 50
_SPEECH_RANGE = 1e-3  # frames within 30 dB of the loudest are speech


def to_wav(samples: Floats) -> bytes:
    """16-bit mono at `RATE`. What would clip is turned down instead."""
    scaled = samples * 32768 / max(1.0, float(np.abs(samples).max()))
    content = io.BytesIO()
    with wave.open(content, "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes(scaled.round().clip(-32768, 32767).astype(np.int16).tobytes())
    return content.getvalue()


def pcm(wav: bytes) -> bytes:
    with wave.open(io.BytesIO(wav), "rb") as file:
        return file.readframes(file.getnframes())


def duration(wav: bytes) -> float:
    with wave.open(io.BytesIO(wav)) as file:
        return float(file.getnframes() / file.getframerate())


def shift(samples: Floats, pitch: float, rate: float) -> Floats:
    """Raise the pitch by so many semitones, formants and all, and multiply the speed by `rate`."""
    ratio = 2 ** (pitch / 12)
    if pitch:
        samples = load((samples, round(RATE * ratio / 10) * 10))
    return samples if rate == ratio else _change_tempo(samples, rate / ratio)


def add_noise(samples: Floats, snr: float, name: str) -> Floats:
    """White noise, `snr` dB below the speech, not counting its pauses. The same name gives the same noise."""
    power = np.square(np.pad(samples, (0, -len(samples) % _FRAME))).reshape(-1, _FRAME).mean(axis=1)
    level = np.sqrt(power[power >= power.max() * _SPEECH_RANGE].mean() / 10 ** (snr / 10))
    noise = np.random.default_rng(zlib.crc32(name.encode())).standard_normal(len(samples), np.float32)
    return np.asarray(samples + level * noise, np.float32)


def _change_tempo(samples: Floats, tempo: float) -> Floats:
    """FFmpeg's waveform-similarity overlap-add, whose steps are best from half to twice the speed."""
    steps = [tempo] if 0.5 <= tempo <= 2 else [tempo**0.5] * 2
    graph = Graph()
    source = graph.add_abuffer(sample_rate=RATE, format="flt", layout="mono", time_base=Fraction(1, RATE))
    graph.link_nodes(source, *(graph.add("atempo", str(step)) for step in steps), graph.add("abuffersink")).configure()
    graph.push(as_frame(np.pad(samples, (0, RATE // 4)), RATE))  # or the filter may drop the last sound
    graph.push(None)
    blocks = []
    while True:
        try:
            blocks.append(graph.pull().to_ndarray()[0])
        except av.EOFError:
            return np.asarray(np.concatenate(blocks)[: round(len(samples) / tempo)], np.float32)
