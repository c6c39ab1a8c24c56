"""A file that has lost sound is refused, and one that only looks odd is read whole."""

import io
import struct
from fractions import Fraction

import av
import numpy as np
import pytest

from elocute.audio import RATE, as_frame, load, transcode
from elocute.containers import Damaged

SECONDS = 6
_TIME = np.arange(SECONDS * RATE) / RATE
SOUND = (0.3 * np.sin(2 * np.pi * (200 + 40 * _TIME) * _TIME)).astype(np.float32)
WAV, MP3 = transcode(SOUND, "wav", "pcm_s16le"), transcode(SOUND, "mp3", "libmp3lame")
SIZE_AT = WAV.index(b"data") + 4


def written(container, codec, *tracks, video=0, pause=0, rate=RATE, **options):
    """With `video` seconds of pictures, and a `pause` in the middle of each track during which nothing is written."""
    file = io.BytesIO()
    with av.open(file, "w", format=container, options=options) as output:
        streams = [output.add_stream(codec, rate=rate, layout="mono") for _ in tracks]
        packets = []
        if video:
            pictures = output.add_stream({"flv": "flv", "asf": "wmv2"}.get(container, "mpeg2video"), rate=25)
            pictures.cctx.width = pictures.cctx.height = 32
            for number in range(25 * video):
                picture = av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), np.uint8), "rgb24")
                picture.pts = number
                packets += pictures.encode(picture)
            packets += pictures.encode(None)
        for stream, samples in zip(streams, tracks, strict=True):
            frame = as_frame(samples, RATE)
            frame.pts, frame.time_base = 0, Fraction(1, RATE)
            encoded = [*stream.encode(frame), *stream.encode(None)]
            for packet in encoded[len(encoded) // 2 :]:
                packet.pts = packet.dts = packet.pts + round(pause / float(packet.time_base))
            packets += encoded
        output.mux(sorted(packets, key=lambda packet: packet.dts * float(packet.time_base)))
    return file.getvalue()


def assert_whole(file, seconds=SECONDS):
    samples = load(file)
    assert len(samples) / RATE == pytest.approx(seconds, abs=0.25)
    assert samples.std() == pytest.approx(SOUND.std(), rel=0.35)


def stating(size):
    return WAV[:SIZE_AT] + struct.pack("<I", size) + WAV[SIZE_AT + 4 :]


class Pipe:
    def __init__(self, content):
        self.read = io.BytesIO(content).read


STATE_A_LENGTH = {
    "wav": lambda: WAV,
    "mp3": lambda: MP3,
    "aiff": lambda: written("aiff", "pcm_s16be", SOUND),
    "flac": lambda: written("flac", "flac", SOUND),
    "webm": lambda: written("webm", "libopus", SOUND, cluster_time_limit="1000"),
    "mp4": lambda: written("mp4", "aac", SOUND, movflags="frag_keyframe+empty_moov"),
    "mkv with video": lambda: written("matroska", "aac", SOUND, video=SECONDS),
    "avi": lambda: written("avi", "libmp3lame", SOUND, video=SECONDS),
    "wma": lambda: transcode(SOUND, "asf", "wmav2"),
}


@pytest.mark.parametrize("kind", STATE_A_LENGTH)
def test_a_cut_file_is_refused_from_every_kind_of_source(kind, tmp_path):
    whole = STATE_A_LENGTH[kind]()
    assert_whole(whole)
    (path := tmp_path / "cut").write_bytes(cut := whole[: len(whole) * 7 // 10])
    for source in cut, path, Pipe(cut):
        with pytest.raises(Damaged, match="damaged or cut short"):
            load(source)


HOLED = {name: STATE_A_LENGTH[name] for name in ("mp3", "flac", "webm", "mp4")} | {
    "ogg": lambda: written("ogg", "libopus", SOUND),
    "a browser's webm": lambda: written("webm", "libopus", SOUND, live="1", cluster_time_limit="1000"),
    "mts": lambda: written("mpegts", "mp2", SOUND, video=SECONDS),
}


@pytest.mark.parametrize("filling", [b"", b"\0"], ids=["removed", "zeroed"])
@pytest.mark.parametrize("kind", HOLED)
def test_a_hole_is_refused(kind, filling):
    whole = HOLED[kind]()
    assert_whole(whole)
    start, size = len(whole) * 4 // 10, len(whole) // 6
    with pytest.raises(Damaged):
        load(whole[:start] + filling * size + whole[start + size :])


@pytest.mark.parametrize("size", [0, 2 * RATE, 2 * RATE + 2, 2 * len(SOUND) + 44, 0x7FFFF000, 0xFFFFFFFF])
def test_a_wav_that_states_no_length_or_a_stale_one_is_read_whole(size):
    for source in stating(size), Pipe(stating(size)):
        np.testing.assert_array_equal(load(source), load(WAV))


@pytest.mark.parametrize("tail", [b"LIST" + struct.pack("<I", 9000) + b"x" * 9000, b"ID3\3" + b"x" * 9000, b"\0" * 9])
def test_tags_after_a_wav_are_not_sound(tail):
    np.testing.assert_array_equal(load(WAV + tail), load(WAV))


def test_streams_that_never_stated_a_length_are_not_damaged():
    for container, codec, options in [
        ("webm", "libopus", {"live": "1"}),
        ("ogg", "libopus", {}),
        ("mp3", "libmp3lame", {"write_xing": "0"}),
        ("adts", "aac", {}),
    ]:
        stream = written(container, codec, SOUND, **options)
        assert_whole(stream)
        assert 2 < len(load(stream[: len(stream) * 7 // 10])) / RATE < 5


@pytest.mark.parametrize(("container", "codec"), [("webm", "libopus"), ("mp4", "aac")])
def test_a_recorder_may_write_nothing_during_a_pause(container, codec):
    assert_whole(written(container, codec, SOUND, pause=2))


def test_padding_tags_and_joins():
    flac, noise = transcode(SOUND, "flac", "flac"), np.random.default_rng(0).bytes(3000)
    picture = b"ID3\3\0\0\0\x60\0\0" + bytes(0x60 << 14)  # larger than what FFmpeg looks at to tell the format
    for file in MP3 + bytes(20_000), bytes(3000) + MP3, MP3 + noise, picture + MP3, flac + noise, flac[:-3]:
        assert_whole(file)
    other, ogg = transcode(SOUND, "mp3", "libmp3lame", rate=44_100, layout="stereo"), written("ogg", "libopus", SOUND)
    for file in MP3 + MP3, MP3 + other, WAV + WAV, ogg + written("ogg", "libopus", SOUND):
        assert_whole(file, 2 * SECONDS)


@pytest.mark.parametrize(
    ("container", "codec"),
    [
        ("avi", "libmp3lame"),
        ("mpegts", "ac3"),
        ("mpeg", "mp2"),
        ("mp4", "aac"),
        ("matroska", "aac"),
        ("flv", "aac"),
        ("asf", "libmp3lame"),
    ],
)
def test_a_video_may_outlast_its_sound(container, codec):
    assert_whole(written(container, codec, SOUND, video=SECONDS + 2, rate=48_000))


def test_the_first_track_is_taken_unless_it_is_silent():
    hiss = np.random.default_rng(0).normal(0, 1e-3, len(SOUND))
    for first in 0 * SOUND, hiss:
        assert_whole(written("mp4", "aac", first, SOUND))
    assert load(written("mp4", "aac", SOUND / 4, SOUND)).std() < SOUND.std() / 3


def test_channels_in_opposite_phase_do_not_cancel():
    for gain, level in (-1, 1), (-0.8, 1), (0, 0.5), (1, 1):
        channels = np.column_stack([SOUND, gain * SOUND])
        header = struct.pack(
            "<4sI4s4sIHHIIHH4sI", b"RIFF", 0, b"WAVE", b"fmt ", 16, 3, 2, RATE, 8 * RATE, 8, 32, b"data", 0
        )
        for source in header + channels.astype("<f4").tobytes(), (channels, RATE), (channels.T, RATE):
            np.testing.assert_allclose(load(source), level * SOUND, atol=1e-6)
