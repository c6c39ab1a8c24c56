import io
import json
import random
import socket
import struct
import urllib.error
import urllib.request

import av
import numpy as np
import pytest

from elocute.audio import RATE, load, transcode
from elocute.server.settings import Settings
from elocute.server.uploads import Form

FORM = "multipart/form-data; boundary=cut"


def form(*fields):
    parts = (b'--cut\r\nContent-Disposition: form-data; name="%s"\r\n\r\n%s\r\n' % field for field in fields)
    return b"".join(parts) + b"--cut--\r\n"


def assert_refused(reply, status, cause):
    assert reply.status_code == status
    assert cause in reply.json()["detail"]


def test_bad_audio_names_its_cause_and_the_next_request_works(client, bug_wav):
    for audio, cause in [
        (b"", "empty"),
        (b"We call it bear.\n" * 100, "not audio"),
        (random.Random(0).randbytes(5000), "not audio"),
        (bug_wav[:30], "damaged"),
        (bug_wav[:40] + bytes(4), "no samples"),
        (bug_wav[: len(bug_wav) // 2], "cut short"),
        (client.audio[:200], "damaged"),
    ]:
        assert_refused(client.score(audio), 400, cause)
        assert_refused(client.assess(audio), 400, cause)
    assert client.score().json()["status"] == "scored"


def test_a_whole_wav_is_scored_whatever_size_it_states_or_tags_it_has(serve, bug_wav):
    client = serve(max_minutes=0.05)
    expected, tags = client.score(bug_wav).json(), b"JUNK" + struct.pack("<I", 200_001) + bytes(200_002)
    for size in (0, len(bug_wav), 0x7FFFF000, 0xFFFFFFFF):
        assert client.score(bug_wav[:40] + struct.pack("<I", size) + bug_wav[44:]).json() == expected
    for tagged in (bug_wav[:12] + tags + bug_wav[12:], bug_wav + tags):
        assert client.score(tagged).json() == expected


def test_bad_forms_name_their_cause_and_the_next_request_works(client):
    audio, text = (b"audio", client.audio), (b"text", b"bug")
    for body, status, cause in [
        (b"", 400, "empty"),
        (form(text, audio)[:-200], 400, "cut short"),
        (form(audio, (b"text", b"bug bear"))[:-16], 400, "cut short"),
        (b"--cut\r\nno colon here\r\n\r\n", 400, "not valid"),
        (form(text), 400, "no field 'audio'"),
        (form(audio), 400, "no field 'text'"),
        (form(audio, audio, text), 400, "twice"),
        (form(*[(b"other", b"")] * 100), 400, "more than 20 fields"),
        (form(audio, (b"text", b" ")), 400, "text is empty"),
        (form(audio, (b"text", b"caf\xe9")), 400, "UTF-8"),
        (form(audio, (b"text", "你好".encode())), 400, "not English"),
        (form(audio, text, (b"phones", b"B Q")), 400, "unknown phone"),
        (form(audio, (b"text", b"bug " * 7000)), 413, "25,000 characters"),
    ]:
        assert_refused(client.post("/v1/score", content=body, headers={"Content-Type": FORM}), status, cause)
    assert_refused(client.post("/v1/score", json={"text": "bug"}), 415, "multipart/form-data")
    assert_refused(client.post("/v1/score", content=client.audio), 415, "multipart/form-data")
    whole = client.post("/v1/score", content=form((b"user", b"7"), text, audio), headers={"Content-Type": FORM})
    assert whole.json()["status"] == "scored"


def test_a_form_reads_the_same_however_it_is_split():
    rng = random.Random(0)
    for _ in range(200):
        audio = b"".join(rng.choices([b"\r\n", b"--", b"cu", b"\r\n--cu", b"\0", b"\xff"], k=rng.randint(1, 30)))
        body, upload = form((b"text", "naïve – café".encode()), (b"audio", audio)), Form(Settings(), FORM)
        while body:
            size = rng.randint(1, 40)
            upload.write(body[:size])
            body = body[size:]
        upload.finish()
        assert (upload.audio.read(), upload.text) == (audio, "naïve – café")


def test_a_path_or_url_in_place_of_the_audio_is_not_opened(client, clip, tmp_path, monkeypatch, bug_wav):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "private.wav").write_bytes(bug_wav)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/private.wav"
        for target in ("private.wav", str(tmp_path / "private.wav"), (tmp_path / "private.wav").as_uri(), url):
            for template in (
                "{}",
                "ffconcat version 1.0\nfile {}\n",
                "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXT-X-MEDIA-SEQUENCE:0\n#EXTINF:1,\n{}\n#EXT-X-ENDLIST\n",
                '<MPD profiles="urn:mpeg:dash:profile:isoff-on-demand:2011" type="static"><Period><AdaptationSet '
                'mimeType="audio/wav"><Representation><BaseURL>{}</BaseURL></Representation></AdaptationSet></Period></MPD>',
            ):
                playlist = template.format(target).encode()
                assert_refused(
                    client.post("/v1/score", files={"audio": ("a.m3u8", playlist), "text": (None, "bug")}),
                    400,
                    "not audio",
                )
                assert_refused(client.assess(playlist), 400, "not audio")
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def with_samples_in(m4a, name):
    """The file, changed to say through a QuickTime alias that its samples are in the file `name` beside it."""
    path = b"volume:" + name.encode().ljust(40, b"\0")
    record = bytes(130) + struct.pack(">HH", 1, 1) + bytes(16) + struct.pack(">HH", 2, len(path) + 1) + path + bytes(1)
    alias = struct.pack(">I4sI", 16 + len(record), b"alis", 0) + record + b"\xff\xff\0\0"
    changed, own = bytearray(m4a), m4a.rindex(b"url ") - 4
    for box in (b"moov", b"trak", b"mdia", b"minf", b"dinf", b"dref"):
        start = m4a.rindex(box) - 4
        struct.pack_into(">I", changed, start, struct.unpack_from(">I", m4a, start)[0] + len(alias) - 12)
    changed[own : own + 12] = alias
    return bytes(changed)


def test_a_container_that_names_another_file_is_refused(client, clip, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    private = transcode(load(clip("bug")), "ipod", "aac")
    (tmp_path / "private.m4a").write_bytes(private)
    pointer = with_samples_in(private, "private.m4a")
    with av.open(io.BytesIO(pointer), options={"enable_drefs": "1", "use_absolute_path": "1"}) as trusting:
        assert list(trusting.decode(audio=0))
    assert client.score(private).status_code == 200
    assert client.score(pointer).status_code == client.assess(pointer).status_code == 400


def test_a_stated_size_over_the_limit_is_refused_before_any_is_sent(client):
    with client.begin("Content-Length: 50000001", "Expect: 100-continue") as connection:
        assert connection.recv(1000).startswith(b"HTTP/1.1 413")
    assert client.score().status_code == 200


@pytest.mark.parametrize("limit", [{"max_megabytes": 1}, {"max_minutes": 0.1}], ids=["size", "length"])
def test_limits_apply_before_the_upload_ends(serve, wav, limit):
    client, audio = serve(**limit), wav(np.zeros(50 * RATE))
    with client.begin("Transfer-Encoding: chunked") as connection:
        connection.sendall(b"%x\r\n%s\r\n" % (len(audio), audio))
        assert connection.recv(1000).startswith(b"HTTP/1.1 413")
    assert client.score().status_code == 200


def test_a_small_file_that_decodes_past_the_limit_is_refused(serve):
    client, audio = serve(max_minutes=0.1), transcode(np.zeros(7 * RATE, np.float32), "flac", "flac")
    assert_refused(client.score(audio), 413, "longer than the limit of 0.1 minutes")


def test_a_client_that_reads_only_after_sending_everything_sees_the_reason(serve):
    client = serve(max_megabytes=1)
    request = urllib.request.Request(f"{client.base_url}/v1/score", bytes(20_000_000), {"Content-Type": FORM})
    with pytest.raises(urllib.error.HTTPError) as refused:
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request)
    assert refused.value.status == 413
    assert "limit of 1 MB" in json.load(refused.value)["detail"]


def test_a_stalled_upload_is_told_so_and_hung_up_on(serve):
    client = serve(patience=0.3)
    with client.begin("Content-Length: 1000") as connection:
        connection.sendall(b"RIFF")
        assert connection.makefile("rb").read().startswith(b"HTTP/1.1 408")


def test_uploads_that_are_abandoned_give_back_their_room(serve):
    client = serve(max_megabytes=0.1)
    for _ in range(20):
        with client.begin("Content-Length: 100000") as connection:
            connection.sendall(bytes(90_000))
            connection.shutdown(socket.SHUT_WR)
            assert connection.recv(1000) == b""
    assert client.score().status_code == 200
