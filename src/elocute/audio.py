"""Decode a recording to 16 kHz mono."""

import io
import os
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, groupby
from numbers import Real
from pathlib import Path
from typing import Any, BinaryIO

import av
import numpy as np
from numpy.typing import ArrayLike, NDArray

from elocute.containers import SUFFIXES as SUFFIXES
from elocute.containers import Media, Track
from elocute.errors import InputError

type Floats = NDArray[np.floating[Any]]
type Seconds = float
type Audio = str | os.PathLike[str] | bytes | bytearray | memoryview | BinaryIO | tuple[ArrayLike, int]

RATE = 16_000
MAX_MINUTES = 40

_MAX_PIPED_BYTES = 2**30  # 40 minutes of stereo floats at 48 kHz are fewer
_MAX_TRACKS = 8
_SILENT_TRACK = 0.01  # of a later track's power, which is 20 dB under it
_SILENCE = 1e-7  # power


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
    """The first track, unless it is silent beside a later one."""
    try:
        media = Media(_seekable(file, name), name, MAX_MINUTES * 60)
        if not media.tracks:
            raise InputError(f"{name} has no audio track")
        samples = _read_track(media, media.tracks[0], name, max_minutes)
        for track in media.tracks[1:_MAX_TRACKS]:
            try:
                other = _read_track(media, track, name, max_minutes)
            except InputError, av.FFmpegError:
                if _power(samples) < _SILENCE:
                    raise
            else:
                samples = other if _power(samples) < _SILENT_TRACK * _power(other) else samples
        return samples
    except InputError:
        raise
    except (av.FFmpegError, ValueError, OSError) as error:
        raise InputError(f"{name} is empty, damaged or not audio (such as WAV, MP3, M4A, Ogg or a video)") from error


def _seekable(file: BinaryIO, name: str) -> BinaryIO:
    if hasattr(file, "seekable") and file.seekable():
        return file
    copy = io.BytesIO()
    while piece := file.read(2**20):
        if copy.tell() + copy.write(piece) > _MAX_PIPED_BYTES:
            raise TooLong(f"{name} is larger than the limit for a pipe, {_MAX_PIPED_BYTES >> 30} GB")
    copy.seek(0)
    return copy


def _read_track(media: Media, track: Track, name: str, max_minutes: float) -> Floats:
    _check_length(track.present or 0, name, max_minutes)
    return _mono(lambda: media.frames(track), name, max_minutes)


def _power(samples: Floats) -> float:
    return float(samples.var())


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
        axis = int(np.argmin(samples.shape))
        mixed, powers = samples.mean(axis=axis), samples.var(axis=1 - axis)
        samples = samples.take(int(powers.argmax()), axis) if _cancels(_power(mixed), powers) else mixed
    return _mono(lambda: [as_frame(samples, int(rate))], "the audio", max_minutes)


def _cancels(mixed: float, channels: Floats) -> bool:
    """Whether the mean of channels with these powers is 6 dB weaker than if they were unrelated."""
    return bool(mixed < channels.sum() / len(channels) ** 2 / 4)


def _blocks(frames: Iterable[av.AudioFrame], name: str, max_minutes: float) -> Iterator[Floats]:
    """A row for each channel, at `RATE`."""
    count = 0
    # Files that were joined may differ in these.
    for (rate, *_), run in groupby(frames, lambda frame: (frame.sample_rate, frame.format.name, frame.layout.name)):
        _check_rate(rate)  # or a few bytes at 1 Hz would become gigabytes
        resampler = av.AudioResampler(format="flt", rate=RATE)
        for block in chain.from_iterable(map(resampler.resample, chain(run, [None]))):
            count += block.samples
            _check_length(count / RATE, name, max_minutes)  # a browser's recording states no duration
            yield np.asarray(block.to_ndarray(), np.float32).reshape(block.samples, -1).T


def _mono(frames: Callable[[], Iterable[av.AudioFrame]], name: str, max_minutes: float) -> Floats:
    """The mean of the channels. Where they are in opposite phase, it is read again for the loudest alone."""
    mixes, energies = [np.zeros(0, np.float32)], np.zeros(0)
    for channels in _blocks(frames(), name, max_minutes):
        # FFmpeg mixes down only the layouts that it has a name for, and NumPy's mean is slow across so short an axis.
        mixes.append(sum(channels[1:], channels[0]) / len(channels))
        if len(channels) > len(energies):
            energies = np.pad(energies, (0, len(channels) - len(energies)))
        energies[: len(channels)] += np.vecdot(channels, channels)
    samples = np.concatenate(mixes)
    if len(energies) > 1 and _cancels(float(np.vecdot(samples, samples)), energies):
        loudest = int(energies.argmax())
        samples = np.concatenate([block[loudest % len(block)] for block in _blocks(frames(), name, max_minutes)])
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
