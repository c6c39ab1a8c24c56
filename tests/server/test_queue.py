import select
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import httpx
import pytest

from elocute.server import scheduler
from elocute.server.app import create_app
from elocute.server.listening import listen, web_server
from elocute.server.service import LARGEST_UPLOADS_HELD
from elocute.server.settings import Settings


class Gated:
    """The real scorer, behind a gate that the test opens."""

    def __init__(self, scorer):
        self.scorer, self.gate, self.entered, self.calls = scorer, threading.Event(), threading.Event(), 0

    def score(self, *arguments, **options):
        self.calls += 1
        self.entered.set()
        assert self.gate.wait(30)
        return self.scorer.score(*arguments, **options)


@pytest.fixture
def gated(scorer):
    return Gated(scorer)


def send_whole(client):
    connection = client.begin(f"Content-Length: {len(client.audio)}")
    connection.sendall(client.audio)
    return connection


def test_a_full_queue_says_when_to_retry_and_the_server_still_answers(serve, gated, scorer):
    client, texts = serve(gated, workers=2, queue=1), ["bug", "bugs", "bag"]
    with ThreadPoolExecutor(3) as threads:
        replies = threads.map(lambda text: client.score(text=text), texts)
        client.wait_for_pending(3)
        for refused in client.score(), client.assess():
            assert (refused.status_code, refused.headers["retry-after"]) == (503, "1")
        assert client.get("/").status_code == 200
        gated.gate.set()
        assert [reply.json() for reply in replies] == [scorer.score(client.audio, text).to_dict() for text in texts]
    assert client.score().status_code == 200


def test_a_client_that_leaves_the_queue_frees_its_place_and_is_not_scored(serve, gated):
    client = serve(gated, workers=1, queue=1)
    with send_whole(client):
        assert gated.entered.wait(30)
        with send_whole(client):
            client.wait_for_pending(2)
        client.wait_for_pending(1)
    assert client.get("/health").json()["pending"] == 1  # the first has left too, but its worker is still busy
    gated.gate.set()
    client.wait_for_pending(0)
    assert client.score().status_code == 200
    assert gated.calls == 2


def test_slow_uploads_take_no_place_in_the_queue(serve):
    client = serve(workers=1, queue=0)
    with ExitStack() as stack:
        for _ in range(10):
            stack.enter_context(client.begin("Content-Length: 100000")).sendall(b"RIFF")
        assert client.score().status_code == 200


def test_the_bytes_held_for_all_uploads_together_are_bounded(serve):
    client = serve(workers=1, max_megabytes=0.1)
    with ExitStack() as stack:
        connections = [
            stack.enter_context(client.begin("Content-Length: 100000")) for _ in range(LARGEST_UPLOADS_HELD + 1)
        ]
        for connection in connections:
            connection.sendall(bytes(90_000))
        (refused,) = select.select(connections, [], [], 30)[0]
        assert refused.recv(1000).startswith(b"HTTP/1.1 503")
        assert client.score().status_code == 200


def test_only_a_request_that_finds_the_server_idle_gets_the_idle_scorer(serve, gated, scorer):
    client = serve(scorer, gated, workers=2)
    with send_whole(client) as first:
        assert gated.entered.wait(30)
        assert client.score().status_code == 200
        gated.gate.set()
        assert first.recv(1000).startswith(b"HTTP/1.1 200")
    assert gated.calls == 1


class Endless:
    """The real scorer, which scores a long text again and again until it is told to stop."""

    def __init__(self, scorer):
        self.scorer, self.entered, self.stop = scorer, threading.Event(), threading.Event()

    def score(self, audio, text, **options):
        while len(text) > 100 and not self.stop.is_set():
            self.entered.set()
            self.scorer.score(audio, "bug")
        return self.scorer.score(audio, text, **options)


def test_a_short_clip_is_answered_though_long_ones_fill_every_place(serve, scorer):
    client = serve(endless := Endless(scorer), workers=1, queue=1)
    with ThreadPoolExecutor(2) as threads:
        try:
            long = [threads.submit(client.score, text="bug " * 200) for _ in range(2)]
            client.wait_for_pending(2)
            assert client.score(text="bug " * 200).status_code == 503
            assert client.score().json() == scorer.score(client.audio, "bug").to_dict()
        finally:
            endless.stop.set()
        assert [call.result().status_code for call in long] == [200, 200]


def test_scoring_stops_when_its_client_leaves(serve, scorer):
    client = serve(endless := Endless(scorer))
    with client.begin(f"Content-Length: {len(client.audio)}", text="bug " * 200) as connection:
        connection.sendall(client.audio)
        assert endless.entered.wait(30)
    client.wait_for_pending(0)


def test_stopping_does_not_wait_for_a_long_recording(scorer, clip, wait_for):
    settings, endless = Settings(stop_seconds=0), Endless(scorer)
    server = web_server(create_app(endless, settings), settings)
    before = set(threading.enumerate())
    with listen("127.0.0.1", 0, settings) as listener, ThreadPoolExecutor(2) as threads:
        url, form = f"http://127.0.0.1:{listener.getsockname()[1]}/v1/score", {"text": "bug " * 200}
        running = threads.submit(server.run, [listener])
        call = threads.submit(
            httpx.post, url, files={"audio": clip("bug").read_bytes()}, data=form, trust_env=False, timeout=60
        )
        entered, server.should_exit = endless.entered.wait(30), True
        assert entered
        running.result(30)
        assert (call.result().status_code, call.result().headers["retry-after"]) == (503, "1")
    wait_for(lambda: set(threading.enumerate()) <= before)


def test_a_recording_that_proves_long_waits_for_room_and_is_scored_whole(serve, gated, monkeypatch, scorer):
    monkeypatch.setattr(scheduler, "LONG", 0.5)  # over the guess at this clip's length, and under the truth
    monkeypatch.setattr(scheduler, "LONG_PER_WORKER", 0.5)
    client = serve(gated, workers=2)
    with ThreadPoolExecutor(2) as threads:
        calls = [threads.submit(client.score) for _ in range(2)]
        client.wait_for_pending(2)
        assert gated.entered.wait(30)
        assert gated.calls == 1
        gated.gate.set()
        assert [call.result().json() for call in calls] == [scorer.score(client.audio, "bug").to_dict()] * 2
