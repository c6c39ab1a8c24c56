import logging
import traceback

import pytest

from elocute import InputError
from elocute.panel.engines.base import EngineError, EngineStopped, Voice
from elocute.panel.engines.cloud import RECOGNIZERS, SYNTHESIZERS
from elocute.panel.engines.cloud.keys import redact
from elocute.panel.failures import cause_of

ENGINES = [*(("synthesizer", name) for name in SYNTHESIZERS), *(("recognizer", name) for name in RECOGNIZERS)]
KEY_HEADERS = ("Authorization", "X-Goog-Api-Key", "Ocp-Apim-Subscription-Key", "x-amz-security-token")


@pytest.mark.parametrize(("role", "name"), ENGINES)
@pytest.mark.parametrize("status", [200, 401, 403, 500])
def test_a_key_that_the_service_repeats_goes_no_further(fake, tone, caplog, monkeypatch, role, name, status):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setenv("AWS_SESSION_TOKEN", "dummy-session-token")
    fake.reply(lambda request: {"error": " ".join(request.headers.get(h, "") for h in KEY_HEADERS)}, status)
    engine = getattr(fake, role)(name, retries=1, **({"key_variable": "OPENAI_API_KEY"} if name == "openai" else {}))
    with pytest.raises(EngineError) as caught:
        engine.transcribe(tone()) if role == "recognizer" else engine.synthesize("Hello.", Voice("someone"))
    assert caught.value.__context__ is None
    shown = "".join([*traceback.format_exception(caught.value), caplog.text, repr(engine), engine.version()])
    secrets = engine.credentials().secrets
    assert any(secret in str(fake.requests[0].headers) for secret in secrets)
    assert not [secret for secret in secrets if secret in shown + repr(engine.credentials())]


@pytest.mark.parametrize(
    ("name", "status", "headers", "body"),
    [
        ("google", 400, {}, {"error": {"status": "INVALID_ARGUMENT", "details": [{"reason": "API_KEY_INVALID"}]}}),
        ("google", 403, {}, {"error": {"status": "PERMISSION_DENIED"}}),
        ("wit", 400, {}, {"error": "Bad auth, check token/params", "code": "no-auth"}),
        ("wit", 200, {}, {"error": "Bad auth, check token/params", "code": "no-auth"}),
        ("watson", 400, {}, {"errorCode": "BXNIM0415E"}),
        ("azure", 401, {}, b""),
        ("azure", 403, {}, b""),
        ("openai", 429, {}, {"error": {"code": "insufficient_quota"}}),
        ("polly", 400, {"x-amzn-ErrorType": "IncompleteSignatureException:"}, b""),
    ],
)
def test_a_refused_key_is_sent_once_whatever_the_status(fake, tone, name, status, headers, body):
    fake.reply(body, status, headers)
    engine = fake.synthesizer(name) if name == "polly" else fake.recognizer(name)
    for _ in range(3):
        with pytest.raises(EngineStopped, match="the key was refused") as caught:
            engine.synthesize("Hello.", Voice("Amy")) if name == "polly" else engine.transcribe(tone())
        assert cause_of(str(caught.value)) == "outside"
    assert len(fake.requests) == 1


def test_pieces_of_a_key_are_hidden():
    assert redact("bad key abcdefgh... or ab***yz", ["abcdefghijklmnopqrstuvwxyz"]) == "bad key [key] or [key]"


def test_the_key_for_openai_is_not_sent_to_other_servers(fake, tone):
    fake.reply({"text": "hello"}).recognizer("openai").transcribe(tone())
    assert "Authorization" not in fake.requests[0].headers


@pytest.mark.parametrize(("role", "name"), [engine for engine in ENGINES if engine[1] != "openai"])
def test_a_missing_key_is_named_before_any_call(fake, monkeypatch, role, name):
    engine = getattr(fake, role)(name)
    engine.check()
    monkeypatch.setenv(engine.usual_key_variable, " ")
    with pytest.raises(InputError, match=f"set the environment variable {engine.usual_key_variable}"):
        engine.check()
    assert not fake.requests


def test_a_pasted_key_loses_its_newline(fake, tone, monkeypatch):
    monkeypatch.setenv("SECOND_APP", "dummy-token\n")
    fake.reply({"text": ""}).recognizer("wit", key_variable="SECOND_APP").transcribe(tone())
    assert fake.requests[0].headers["Authorization"] == "Bearer dummy-token"


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("wit", {"key_variable": "hush"}, "key_variable names"),
        ("wit", {"key_variable": "BROKEN"}, "the key alone"),
        ("wit", {"url": "https://me:hush@example.test"}, "no password"),
        ("wit", {"url": "https://example.test?key=hush"}, "no password"),
        ("wit", {"url": "http://example.test"}, "https://"),
        ("wit", {"url": "http://127.0.0.1.example.test"}, "https://"),
        ("wit", {"url": "hush"}, "an address such as"),
        ("wit", {"url": "https://example.test:hush"}, "an address such as"),
        ("wit", {"concurrency": 0}, "concurrency must be from 1"),
        ("wit", {"timeout": float("nan")}, "timeout must be"),
        ("wit", {"retries": -1}, "retries must be"),
        ("azure", {}, "AZURE_SPEECH_REGION"),
        ("azure", {"region": "example.test/hush"}, "region must be"),
        ("watson", {}, "SPEECH_TO_TEXT_URL"),
    ],
)
def test_wrong_options_are_refused_without_being_quoted(monkeypatch, name, options, message):
    """`check` makes no connection."""
    monkeypatch.setenv("BROKEN", "hush\r\nX-Other: 1")
    with pytest.raises(InputError, match=message) as caught:
        RECOGNIZERS[name](**options).check()
    assert "hush" not in str(caught.value)
