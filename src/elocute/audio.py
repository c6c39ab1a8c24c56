"""Decode a recording to 16 kHz mono."""

import io
import os
from collections.abc import Iterable, Iterator
from itertools import chain
from numbers import Real
from pathlib import Path
from typing import Any, BinaryIO

import av
import numpy as np
from numpy.typing import ArrayLike, NDArray

from elocute.errors import InputError

type Floats = NDArray[np.floating[Any]]
type Seconds = float
type Audio = str | os.PathLike[str] | bytes | bytearray | memoryview | BinaryIO | tuple[ArrayLike, int]

RATE = 16_000
MAX_MINUTES = 40
SUFFIXES = {".wav", ".flac", ".mp3", ".m4a", ".ogg", ".opus", ".webm"}

_OPTIONS = {
    # Playlists and scripts (HLS, concat) make FFmpeg open other files or URLs, so only plain containers are let in.
    "format_whitelist": "wav,w64,flac,mp3,mov,ogg,matroska,aac,aiff,caf,amr,asf,au,nistsphere",
    # By default FFmpeg searches a WAV's samples for a hidden DTS stream, which takes longer than decoding them.
    "max_probe_packets": "1",
    "max_size": "16384",  # bytes of a WAV at a time: the first packet is searched, and each costs a round of Python
}


class TooLong(InputError):
    """The recording is longer than the limit."""


def load(audio: Audio, *, max_minutes: float = MAX_MINUTES) -> Floats:
    """Samples at `RATE` from a path, the bytes of a file, a binary file object, or (samples, rate)."""
    if isinstance(audio, tuple) and len(audio) == 2:
        return _from_samples(*audio, max_minutes)
    if isinstance(audio, bytes | bytearray | memoryview):
        return _decode(io.BytesIO(audio), "the audio", max_minutes)
    if isinstance(audio, str | os.PathLike):
        try:
            with Path(audio).open("rb") as file:
                return _decode(file, os.fspath(audio), max_minutes)
        except OSError as error:
            raise InputError(f"cannot read {os.fspath(audio)}: {error.strerror}") from error
    if hasattr(audio, "read") and not isinstance(audio, io.TextIOBase | tuple):
        return _decode(audio, "the audio", max_minutes)
    raise InputError(f"audio must be a path, bytes, a binary file or (samples, rate), not {type(audio).__name__}")


def as_frame(samples: Floats, rate: int) -> av.AudioFrame:
    frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples[None], np.float32), format="flt", layout="mono")
    frame.sample_rate = rate
    return frame


def transcode(
    samples: Floats, container: str, codec: str, *, rate: int = RATE, layout: str = "mono", bit_rate: int = 48_000
) -> bytes:
    """The bytes of a file. Samples past full scale are scaled down, not clipped."""
    file = io.BytesIO()
    with av.open(file, "w", format=container) as output:
        stream = output.add_stream(codec, rate=rate, layout=layout)
        assert isinstance(stream, av.AudioStream)
        stream.cctx.bit_rate = bit_rate
        frame = as_frame(samples / np.abs(samples).max(initial=1), RATE)
        frame.pts = 0
        output.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()


def _decode(file: BinaryIO, name: str, max_minutes: float) -> Floats:
    try:
        with av.open(file, "r", options=_OPTIONS) as container:
            if not container.streams.audio:
                raise InputError(f"{name} has no audio track")
            _check_length((container.duration or 0) / av.time_base, name, max_minutes)
            return _resample(container.decode(audio=0), name, max_minutes)
    except InputError:
        raise
    except (av.FFmpegError, ValueError, OSError) as error:
        raise InputError(f"{name} is empty, damaged or not audio (WAV, FLAC, MP3, M4A, Ogg or WebM)") from error


def _from_samples(values: ArrayLike, rate: int, max_minutes: float) -> Floats:
    _check_rate(rate)
    try:
        samples = np.asarray(values)
    except ValueError as error:
        raise InputError(f"the samples are not an array: {error}") from error
    if samples.dtype.kind not in "fiu" or samples.ndim not in (1, 2) or samples.size == 0:
        raise InputError(f"the samples must be numbers in one or two dimensions, not {samples.dtype} {samples.shape}")
    _check_length(max(samples.shape) / rate, "the audio", max_minutes)
    if samples.dtype.kind != "f":
        # Python's own integers arrive as 64 bits, and hold 16-bit samples in practice.
        bits = 16 if samples.itemsize == 8 else 8 * samples.itemsize
        samples = samples / np.float32(2 ** (bits - 1)) - (samples.dtype.kind == "u")
    if samples.ndim == 2:
        samples = samples.mean(axis=int(np.argmin(samples.shape)))
    return _resample([as_frame(samples, int(rate))], "the audio", max_minutes)


def _resample(frames: Iterable[av.AudioFrame], name: str, max_minutes: float) -> Floats:
    def blocks() -> Iterator[Floats]:
        resampler = av.AudioResampler(format="flt", rate=RATE)
        count = 0
        for frame in chain(frames, [None]):
            if frame is not None:
                _check_rate(frame.sample_rate)  # or a few bytes at 1 Hz would become gigabytes
            for block in resampler.resample(frame):
                count += block.samples
                _check_length(count / RATE, name, max_minutes)  # a browser's recording states no duration
                # FFmpeg mixes down only the layouts that it has a name for.
                channels = block.to_ndarray().reshape(block.samples, -1).T
                yield sum(channels[1:], channels[0]) / len(channels)  # NumPy's mean is slow across so short an axis

    samples = np.concatenate([np.zeros(0, np.float32), *blocks()])
    if not samples.size:
        raise InputError(f"{name} has no samples")
    if not np.isfinite(samples).all():
        raise InputError(f"{name} has samples that are not finite numbers")
    return samples


def _check_rate(rate: object) -> None:
    if not isinstance(rate, Real) or not 1_000 <= float(rate) <= 768_000:
        raise InputError(f"the sample rate must be from 1,000 to 768,000 Hz, not {rate!r}")


def _check_length(duration: Seconds, name: str, max_minutes: float) -> None:
    if duration > max_minutes * 60:
        raise TooLong(f"{name} is longer than the limit of {max_minutes:g} minutes")
