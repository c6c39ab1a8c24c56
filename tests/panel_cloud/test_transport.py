import threading
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest

from elocute.panel.engines.base import EngineError
from elocute.panel.engines.cloud import transport

HEARD = {"text": "hello", "is_final": True}


@pytest.fixture
def reasons(tone):
    """Why each of several calls failed."""

    def reason(engine):
        with pytest.raises(EngineError) as caught:
            engine.transcribe(tone())
        return str(caught.value)

    return lambda engine, times=1: [reason(engine) for _ in range(times)]


@pytest.mark.parametrize(
    ("status", "headers"),
    [
        *((status, {}) for status in (408, 429, 500, 502, 503, 504)),
        (400, {"x-amzn-ErrorType": "ThrottlingException:"}),
        (429, {"Retry-After": "soon"}),
        (429, {"Retry-After": "-5"}),
        (429, {"Retry-After": "Wed, 21 Oct 2015 07:28:00 GMT"}),
        (429, {"Retry-After": "Wed, 21 Oct 99999 07:28:00 GMT"}),
        (200, {"Content-Length": "999"}),
    ],
)
def test_a_passing_failure_is_retried(fake, tone, status, headers):
    fake.reply(b"{", status, headers).reply(HEARD)
    assert fake.recognizer("wit").transcribe(tone()) == "hello"
    assert [request.body for request in fake.requests] == [tone(), tone()]


@pytest.mark.parametrize("status", [307, 400, 404, 413])
def test_other_failures_are_not_retried_or_followed(fake, reasons, status):
    fake.reply(b"no such\r\n\x1bmodel", status, {"Location": f"{fake.url}/elsewhere"})
    assert reasons(fake.recognizer("wit")) == [f"HTTP {status}: no such model"]
    assert len(fake.requests) == 1


def test_waits_double_until_the_retries_are_spent(fake, reasons, monkeypatch):
    monkeypatch.setattr(transport, "FIRST_WAIT", 0.04)
    assert reasons(fake.reply(status=503).recognizer("wit", retries=3)) == ["HTTP 503: Service Unavailable"]
    gaps = [later.time - earlier.time for earlier, later in pairwise(fake.requests)]
    assert all(gap >= least for gap, least in zip(gaps, [0.02, 0.04, 0.08], strict=True))


@pytest.mark.parametrize(
    "headers",
    [{"Retry-After": "1"}, {"Date": "Wed, 21 Oct 2015 07:28:00 GMT", "Retry-After": "Wed, 21 Oct 2015 07:28:01 GMT"}],
)
def test_retry_after_is_honoured(fake, tone, headers):
    assert fake.reply(b"", 429, headers).reply(HEARD).recognizer("wit").transcribe(tone()) == "hello"
    assert fake.requests[1].time - fake.requests[0].time >= 1


def test_retry_after_holds_for_other_calls(fake, tone, reasons):
    engine = fake.reply(b"", 429, {"Retry-After": "0.3"}).reply(HEARD).recognizer("wit", retries=0)
    reasons(engine)
    engine.transcribe(tone())
    assert fake.requests[1].time - fake.requests[0].time >= 0.3


@pytest.mark.parametrize(
    ("status", "headers", "calls", "reason"),
    [
        (401, {}, 1, "the key was refused"),
        (429, {"Retry-After": "86400"}, 1, "a pause of 86,400 s"),
        (503, {}, 2 * transport.MAX_OUTAGES, "HTTP 503"),
        (500, {}, 2 * 20, "HTTP 500"),  # this may be the clip's fault, so other clips are still sent
    ],
)
def test_a_service_that_cannot_answer_is_left_alone(fake, reasons, status, headers, calls, reason):
    found = reasons(fake.reply(b"", status, headers).recognizer("wit", retries=1), times=20)
    assert all(reason in each for each in found)
    assert len(fake.requests) == calls


def test_scattered_outages_do_not_add_up(fake, tone, reasons):
    for _ in range(transport.MAX_OUTAGES + 1):
        fake.reply(status=503).reply(HEARD)
    engine = fake.recognizer("wit", retries=0)
    for _ in range(transport.MAX_OUTAGES + 1):
        reasons(engine)
        assert engine.transcribe(tone()) == "hello"


@pytest.mark.parametrize("pause", [0.02, 0.5])
def test_a_stalled_or_trickling_reply_times_out(fake, reasons, pause):
    fake.reply(lambda request: (time.sleep(pause) or b" " for _ in range(1000)))
    assert reasons(fake.recognizer("wit", timeout=0.2, retries=0)) == ["no reply within 0.2 s"]


def test_a_huge_reply_is_dropped(fake, reasons, monkeypatch):
    monkeypatch.setattr(transport, "MAX_REPLY_BYTES", 2**20)
    assert reasons(fake.reply(b" " * 2**21).recognizer("wit")) == ["the reply is over 1 MB"]


def test_a_refused_connection_is_a_reason(fake, reasons, closed_port):
    assert "the connection to 127.0.0.1 failed" in reasons(fake.recognizer("wit", url=closed_port, retries=1))[0]


def test_a_local_server_is_not_reached_through_a_proxy(fake, tone, closed_port, monkeypatch):
    monkeypatch.setenv("http_proxy", closed_port)
    monkeypatch.setenv("no_proxy", "")
    assert fake.reply(HEARD).recognizer("wit", retries=0).transcribe(tone()) == "hello"


def test_calls_in_flight_reach_the_cap_and_stay_within_it(fake, tone):
    together, inside, counts = threading.Barrier(3, timeout=10), [], []

    def reply(request):
        inside.append(None)
        together.wait()
        time.sleep(0.02)
        counts.append(len(inside))
        inside.pop()
        return HEARD

    engine = fake.reply(reply).recognizer("wit", concurrency=3, retries=0)
    with ThreadPoolExecutor(12) as pool:
        assert list(pool.map(engine.transcribe, [tone()] * 12)) == ["hello"] * 12
    assert max(counts) == 3
