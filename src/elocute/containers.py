"""The sound tracks of a media file, whole or not at all. FFmpeg parses; the lengths that it gives back are checked."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, BinaryIO

import av
from av.container import InputContainer

from elocute.errors import InputError
from elocute.turns import give_way

# FFmpeg's names, with the suffixes that such files have. Playlists and scripts (HLS, concat) make FFmpeg open other
# files or URLs, so only plain containers are let in.
_FORMATS = {
    "wav": "wav wave",
    "w64": "w64",
    "flac": "flac",
    "mp3": "mp3 mpga mp2",
    "mov": "m4a m4b m4v mp4 mov 3gp 3gpp 3g2",
    "ogg": "ogg oga ogv opus spx",
    "matroska": "webm weba mka mkv",
    "aac": "aac",
    "aiff": "aif aiff aifc",
    "caf": "caf",
    "amr": "amr",
    "asf": "wma wmv asf",
    "au": "au",
    "nistsphere": "sph",
    "avi": "avi",
    "flv": "flv",
    "mpegts": "mts m2ts ts",
    "mpeg": "mpg mpeg vob",
}
SUFFIXES = frozenset(f".{suffix}" for suffixes in _FORMATS.values() for suffix in suffixes.split())

_OPTIONS = {
    "format_whitelist": ",".join(_FORMATS),
    # By default FFmpeg searches a WAV's samples for a hidden DTS stream, which takes longer than decoding them.
    "max_probe_packets": "1",
    "max_size": "16384",  # bytes of a WAV at a time: the first packet is searched, and each costs a round of Python
}
_NO_LENGTH = {"aac", "amr", "mpeg", "mpegts"}  # FFmpeg's figure is a guess
_MAY_PAUSE = {"avi", "flv", "matroska", "ogg"}  # a recorder may write nothing while there is silence
_SLACK = 0.15  # seconds; codecs' delays and padding are shorter
_FRAMING_BYTES = 64  # a container's own, between two packets
_STRAY_BYTES = 1024  # after the samples of a WAV, they are too few to be speech
_TAG = re.compile(rb"ID3|TAG|APETAGEX")


class Damaged(InputError):
    """Part of the recording is lost, and would be scored as words that the speaker left out."""


@dataclass(frozen=True)
class Track:
    number: int  # among the sound tracks
    stated: float | None  # seconds, if the file says
    present: float | None  # seconds, if that is known without decoding


class Media:
    """`file` must be seekable, as it is opened again for each track. A length past `longest` is a placeholder."""

    def __init__(self, file: BinaryIO, name: str, longest: float) -> None:
        self._file, self._name, self._start = file, name, file.tell()
        self._size = file.seek(0, io.SEEK_END) - self._start
        with self._open(self._size) as container:
            self._format = container.format.name.partition(",")[0]
            lengths = {n: _length(container, n) for n, s in enumerate(container.streams.audio) if s.cctx}
            self._stale = self._format == "wav" and bool(lengths) and self._samples_follow(container, lengths[0])
        self.tracks = []
        for number, length in lengths.items():
            stated = self._stated(number, length)
            guessed = self._format in {*_NO_LENGTH, "mp3"} and stated is None
            self.tracks.append(Track(number, stated if (stated or 0) <= longest else None, None if guessed else length))

    def frames(self, track: Track) -> Iterator[av.AudioFrame]:
        """All of the track. It raises `Damaged` at the latest when they run out."""
        audit = _Audit(self._format)
        with self._open(self._size, ignore_length=str(int(self._stale))) as container:
            yield from audit.decode(container, track.number)
        if (lost := audit.lost(track.stated)) > _SLACK:
            raise Damaged(f"{self._name} is damaged or cut short: about {lost:.1f} s of it is missing")

    def _open(self, size: int | None, **options: str) -> InputContainer:
        view: Any = _View(self._file, self._start, size)
        container: InputContainer = av.open(view, "r", options=_OPTIONS | options)
        return container

    def _stated(self, number: int, length: float | None) -> float | None:
        """FFmpeg fits some lengths to the file's size. Shown another size, it gives what the header says."""
        sizes = {"wav": 2**40, "avi": 2**40, "asf": None, "mp3": self._size + self._size // 100 + 1}
        if self._format not in sizes:
            return None if self._format in _NO_LENGTH else length
        with self._open(sizes[self._format]) as container:
            stated = _length(container, number)
        return None if self._format == "mp3" and stated != length else stated

    def _samples_follow(self, wav: InputContainer, length: float | None) -> bool:
        """A recorder that was stopped may leave a header that covers only the start. Tags are not samples."""
        stream, first = wav.streams.audio[0], next(wav.demux(audio=0))
        if not length or first.pos is None or not stream.cctx.name.startswith("pcm_"):
            return False
        end = first.pos + round(length * (stream.cctx.bit_rate or 0) / 8)
        self._file.seek(self._start + end + end % 2)
        following, left = self._file.read(8), self._size - end
        is_chunk = re.match(rb"(?!RIFF)[ -~]{4}", following) and int.from_bytes(following[4:], "little") <= left
        return left > _STRAY_BYTES and not is_chunk and not _TAG.match(following)


class _Audit:
    """Counts the time that a track lacks, as it is decoded."""

    def __init__(self, format: str) -> None:
        self._format = format
        self._bytes_read = 0  # to the end of the furthest packet
        self._passed_over = [0, 0]  # bytes in no packet, before the last frame and since: Ogg's times jump a frame late
        self._holes = self._undecoded = self._reach = 0.0
        self._end: float | None = None

    def lost(self, stated: float | None) -> float:
        return max(self._holes, (stated or 0) - self._reach)

    def decode(self, container: InputContainer, number: int) -> Iterator[av.AudioFrame]:
        stream = container.streams.audio[number]
        if self._format == "flac":
            stream.cctx.options = {"err_detect": "crccheck+explode"}
        for packet in container.demux():
            give_way()
            if packet.size and packet.pos is not None:
                self._passed_over[1] = max(self._passed_over[1], packet.pos - self._bytes_read)
                self._bytes_read = max(self._bytes_read, packet.pos + packet.size)
            if packet.stream_index == stream.index:
                yield from map(self._counted, self._decoded(packet, stream))
            elif (
                self._format != "mov" and packet.pts is not None and packet.stream
            ):  # the stated length is then the longest track's
                self._reach = max(self._reach, _seconds(packet.pts + (packet.duration or 0), packet.stream))

    def _decoded(self, packet: av.Packet[Any], stream: av.AudioStream) -> list[av.AudioFrame]:
        try:
            return stream.decode(packet)
        except av.FFmpegError:
            # At the end it is padding or a tag. Only if sound follows does it count as a hole.
            if self._format == "mp3" and stream.cctx.bit_rate and not _TAG.search(bytes(packet)):
                self._undecoded += 8 * len(bytes(packet).strip(b"\0")) / stream.cctx.bit_rate
            elif self._format != "mp3":
                self._undecoded += _seconds(packet.duration or 0, stream)
            return []

    def _counted(self, frame: av.AudioFrame) -> av.AudioFrame:
        start = (self._end or 0.0) if frame.time is None else frame.time
        jump = 0.0 if self._end is None else start - self._end
        paused = self._format == "mov" or (self._format in _MAY_PAUSE and max(self._passed_over) <= _FRAMING_BYTES)
        self._holes += max(self._undecoded, jump if jump > _SLACK and not paused else 0)
        self._end = start + frame.samples / frame.sample_rate
        self._reach = max(self._reach, self._end)
        self._undecoded, self._passed_over = 0.0, [self._passed_over[1], 0]
        return frame


class _View:
    """A file from `start`, with no name to sway FFmpeg, that claims to have `size` bytes. With None, it is a pipe."""

    def __init__(self, file: BinaryIO, start: int, size: int | None) -> None:
        self._file, self._start, self._size, self._place = file, start, size, 0

    def read(self, count: int) -> bytes:
        if self._start + self._place >= self._file.seek(0, io.SEEK_END):
            return b""
        self._file.seek(self._start + self._place)
        content = self._file.read(count)
        self._place += len(content)
        return content

    def seekable(self) -> bool:
        return self._size is not None

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._place = max(0, offset + (0, self._place, self._size or 0)[whence])
        return self._place

    def tell(self) -> int:
        return self._place


def _length(container: InputContainer, number: int) -> float | None:
    stream = container.streams.audio[number]
    if stream.duration:
        return _seconds(stream.duration, stream)
    return container.duration / av.time_base if container.duration else None


def _seconds(ticks: int, stream: av.stream.Stream) -> float:
    return ticks * float(stream.time_base or 0)
