import io
import wave

import av
import numpy as np
import pytest

from elocute import InputError, audio
from elocute.audio import RATE, as_frame, load, transcode

TONE = (0.3 * np.sin(2 * np.pi * 440 * np.arange(RATE) / RATE)).astype(np.float32)


def assert_is_the_tone(samples):
    assert abs(len(samples) - RATE) < 0.08 * RATE
    assert np.abs(np.fft.rfft(samples, RATE)).argmax() == 440


def wav(samples, rate=RATE, channels=1):
    file = io.BytesIO()
    with wave.open(file, "wb") as out:
        out.setparams((channels, 2, rate, 0, "NONE", ""))
        out.writeframes(np.repeat(samples * 32767, channels).astype("<i2").tobytes())
    return file.getvalue()


@pytest.mark.parametrize(
    ("container", "codec", "rate", "layout"),
    [
        ("wav", "pcm_u8", 8_000, "mono"),
        ("wav", "pcm_s24le", 96_000, "5.1"),
        ("flac", "flac", 44_100, "stereo"),
        ("mp3", "libmp3lame", 22_050, "stereo"),
        ("ipod", "aac", 44_100, "mono"),
        ("ogg", "libopus", 48_000, "stereo"),
        ("webm", "libopus", 48_000, "mono"),
    ],
)
def test_content_decides_the_format_not_the_name(tmp_path, container, codec, rate, layout):
    path = tmp_path / "recording: é.wav"
    path.write_bytes(transcode(TONE, container, codec, rate=rate, layout=layout))
    assert_is_the_tone(load(path))


@pytest.mark.parametrize("channels", [2, 3, 4, 7, 8, 9, 12, 32])
def test_any_channel_count(channels):
    assert_is_the_tone(load(wav(TONE, channels=channels)))


def test_every_kind_of_source_gives_the_same_samples(tmp_path):
    path = tmp_path / "tone.wav"
    path.write_bytes(wav(TONE))
    integers = (TONE * 32767).astype(np.int16)
    stereo = np.stack([TONE, TONE])
    sources = [str(path), wav(TONE), io.BytesIO(wav(TONE))]
    sources += [(samples, RATE) for samples in (TONE, TONE.tolist(), integers, integers.tolist(), stereo, stereo.T)]
    for source in sources:
        np.testing.assert_allclose(load(source), TONE, atol=1e-4)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (b"", "empty, damaged or not audio"),
        (b"We call it bear.\n" * 100, "not audio"),
        (wav(TONE)[:30], "damaged"),
        (wav(TONE[:0]), "no samples"),
        ((np.array([0.0, np.nan]), RATE), "not finite"),
        ((TONE, 0), "sample rate"),
        ((TONE, "16000"), "sample rate"),
        (([], RATE), "samples must be"),
        ((["a"], RATE), "samples must be"),
        (TONE, r"\(samples, rate\)"),
        (io.StringIO("text"), "binary file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_audio_names_its_cause(source, message):
    with pytest.raises(InputError, match=message):
        load(source)


def test_a_playlist_does_not_open_the_file_that_it_names(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "private.wav").write_bytes(wav(TONE))
    (tmp_path / "list.wav").write_text("ffconcat version 1.0\nfile private.wav\n")
    with pytest.raises(InputError, match="not audio"):
        load("list.wav")


def test_too_long_is_refused_from_the_header_or_the_count():
    for source in (wav(TONE), (TONE, RATE)):
        with pytest.raises(audio.TooLong, match="longer than the limit"):
            load(source, max_minutes=0.01)
    decoded = []
    endless = (decoded.append(1) or audio.as_frame(TONE[:1600], RATE) for _ in range(1000))
    with pytest.raises(InputError, match="longer than the limit"):
        audio._mono(lambda: endless, "a stream with no stated duration", 0.01)
    assert len(decoded) < 10


def test_a_title_that_is_not_utf8_does_not_matter():
    file = io.BytesIO()
    with av.open(file, "w", format="wav") as output:
        output.metadata["title"] = "cafe"
        stream = output.add_stream("pcm_s16le", rate=RATE, layout="mono")
        output.mux([*stream.encode(as_frame(np.full(RATE, 0.1), RATE)), *stream.encode(None)])
    assert b"cafe" in file.getvalue()
    assert len(load(file.getvalue().replace(b"cafe", b"caf\xe9"))) == RATE


def test_an_absurd_rate_is_refused_before_it_is_resampled():
    file = io.BytesIO()
    with av.open(file, "w", format="matroska", options={"live": "1"}) as output:
        stream = output.add_stream("flac", rate=1, layout="mono", options={"frame_size": "4096"})
        output.mux([*stream.encode(as_frame(np.zeros(4096), 1)), *stream.encode(None)])
    with pytest.raises(InputError, match="sample rate must be"):
        load(file.getvalue())
