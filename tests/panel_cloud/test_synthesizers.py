"""Requests and replies as each vendor's reference or SDK describes them."""

import time
from base64 import b64decode, b64encode
from xml.etree import ElementTree

import httpx
import numpy as np
import pytest

from elocute import InputError, audio
from elocute.panel.engines.base import EngineError, Voice
from elocute.panel.engines.cloud import SYNTHESIZERS

MARKUP = """Tom & Jo's "café" </speak><break time="9s"/> is <5 km away."""


def assert_is_the_tone(spoken):
    samples = audio.load(spoken)
    assert len(samples) == pytest.approx(4000, abs=20)
    assert np.abs(np.fft.rfft(samples, 16_000)).argmax() == 220
    assert samples.max() == pytest.approx(8000 / 2**15, abs=0.01)


def test_polly(fake, tone):
    fake.reply(tone()[44:], headers={"Content-Type": "audio/pcm"})
    assert_is_the_tone(fake.synthesizer("polly").synthesize(MARKUP, Voice("Amy", pitch=-2, rate=1.25)))
    (request,) = fake.requests
    sent = request.json
    (prosody,) = ElementTree.fromstring(sent.pop("Text"))
    assert (prosody.text, prosody.attrib) == (MARKUP, {"pitch": "-11%", "rate": "125%"})
    assert request.path == "/v1/speech"
    assert sent == {
        "Engine": "standard",
        "VoiceId": "Amy",
        "TextType": "ssml",
        "OutputFormat": "pcm",
        "SampleRate": "16000",
    }
    assert request.headers["Authorization"].startswith("AWS4-HMAC-SHA256 Credential=DUMMYID/")


@pytest.mark.parametrize(
    ("token", "names", "signature"),
    [
        ("", "", "05acaf1de836a70d754595ceb224840df4ccf998e6761c761cc7dbcc5863ddc4"),
        (
            "dummy-session-token",
            ";x-amz-security-token",
            "6f7769b38e1b1b6e5554e1c1240c6918846a50d37bb5a05b38ab5c8192aa37f3",
        ),
    ],
)
def test_polly_signs_as_botocore_does(fake, monkeypatch, token, names, signature):
    """The signatures are botocore 1.45's for this request, which is never sent."""
    monkeypatch.setenv("AWS_SESSION_TOKEN", token)
    monkeypatch.setattr(time, "gmtime", lambda: (2024, 1, 2, 3, 4, 5, 1, 2, 0))
    request = httpx.Request("POST", "https://polly.example.test/v1/speech", content=b'{"Text":"Hi"}')
    signed = next(fake.synthesizer("polly").credentials().auth_flow(request))
    assert signed.headers["Authorization"] == (
        "AWS4-HMAC-SHA256 Credential=DUMMYID/20240102/eu-west-1/polly/aws4_request, "
        f"SignedHeaders=host;x-amz-date{names}, Signature={signature}"
    )
    assert signed.headers.get("x-amz-security-token", "") == token


def test_google(fake, tone, keys):
    fake.reply({"audioContent": b64encode(tone(rate=24_000)).decode()})
    assert_is_the_tone(fake.synthesizer("google").synthesize(MARKUP, Voice("en-AU-Wavenet-A", pitch=3, rate=0.8)))
    (request,) = fake.requests
    assert (request.path, request.query) == ("/v1/text:synthesize", {})
    assert request.headers["X-Goog-Api-Key"] == keys["GOOGLE_API_KEY"]
    assert request.json == {
        "input": {"text": MARKUP},
        "voice": {"languageCode": "en-AU", "name": "en-AU-Wavenet-A"},
        "audioConfig": {"audioEncoding": "LINEAR16", "pitch": 3, "speakingRate": 0.8},
    }


def test_azure(fake, tone, keys):
    fake.reply(tone(rate=24_000), headers={"Content-Type": "audio/x-wav"})
    assert_is_the_tone(fake.synthesizer("azure").synthesize(MARKUP, Voice("en-GB-SoniaNeural", pitch=2, rate=0.8)))
    (request,) = fake.requests
    assert request.path == "/cognitiveservices/v1"
    assert request.headers["Ocp-Apim-Subscription-Key"] == keys["AZURE_SPEECH_KEY"]
    assert request.headers["Content-Type"] == "application/ssml+xml"
    assert request.headers["X-Microsoft-OutputFormat"] == "riff-24khz-16bit-mono-pcm"
    assert request.headers["User-Agent"]
    speak, voice, prosody = ElementTree.fromstring(request.body).iter()
    assert speak.attrib == {"version": "1.0", "{http://www.w3.org/XML/1998/namespace}lang": "en-GB"}
    assert voice.attrib == {"name": "en-GB-SoniaNeural"}
    assert (prosody.text, prosody.attrib) == (MARKUP, {"pitch": "+12%", "rate": "-20%"})


def test_names_and_control_characters_cannot_break_ssml(fake, tone):
    fake.reply(tone())
    fake.synthesizer("azure").synthesize("one\x0btwo", Voice('a"><audio src="b', locale="en'\"<"))
    _, voice = ElementTree.fromstring(fake.requests[0].body).iter()
    assert (voice.attrib, voice.text) == ({"name": 'a"><audio src="b'}, "one two")


def test_watson(fake, tone, keys):
    # Watson streams, so its header cannot give the sizes.
    wav = tone(rate=22_050)
    fake.reply(wav[:4] + b"\xff" * 4 + wav[8:40] + b"\xff" * 4 + wav[44:], headers={"Content-Type": "audio/wav"})
    engine = fake.synthesizer("watson", url=f"{fake.url}/instances/1")
    assert_is_the_tone(engine.synthesize(MARKUP, Voice("en-US_LisaV3Voice", pitch=2, rate=0.8)))
    (request,) = fake.requests
    assert request.path == "/instances/1/v1/synthesize"
    assert request.query == {"voice": "en-US_LisaV3Voice", "pitch_percentage": "12", "rate_percentage": "-20"}
    assert request.headers["Accept"] == "audio/wav"
    encoded = request.headers["Authorization"].removeprefix("Basic ")
    assert b64decode(encoded).decode() == f"apikey:{keys['TEXT_TO_SPEECH_APIKEY']}"
    assert ElementTree.fromstring(f"<speak>{request.json['text']}</speak>").text == MARKUP


def test_watson_may_not_ignore_pitch(fake, tone):
    fake.reply(tone(), headers={"Warnings": "Unknown arguments: pitch_percentage."})
    with pytest.raises(EngineError, match="ignored the pitch"):
        fake.synthesizer("watson").synthesize("Hello.", Voice("en-US_LisaV3Voice", pitch=2))


def test_openai(fake, tone, keys):
    fake.reply(tone(rate=24_000), headers={"Content-Type": "audio/wav"})
    engine = fake.synthesizer("openai", key_variable="OPENAI_API_KEY", native_rate=True)
    assert_is_the_tone(engine.synthesize(MARKUP, Voice("alloy", rate=1.2)))
    (request,) = fake.requests
    assert request.path == "/v1/audio/speech"
    assert request.headers["Authorization"] == f"Bearer {keys['OPENAI_API_KEY']}"
    assert request.json == {
        "model": "a-model",
        "voice": "alloy",
        "input": MARKUP,
        "response_format": "wav",
        "speed": 1.2,
    }


@pytest.mark.parametrize("name", SYNTHESIZERS)
def test_a_neutral_level_is_not_sent(fake, name):
    """Voices that lack a control may refuse it even at its neutral value."""
    fake.reply(status=400)
    with pytest.raises(EngineError, match="HTTP 400"):
        fake.synthesizer(name).synthesize("Hello.", Voice("someone"))
    sent = f"{fake.requests[0].body} {fake.requests[0].query}"
    assert not [word for word in ("pitch", "prosody", "speakingRate", "speed", "percentage") if word in sent]


@pytest.mark.parametrize("name", SYNTHESIZERS)
@pytest.mark.parametrize("body", [b"", b"<html>Sign in</html>"])
def test_a_page_is_not_taken_for_sound(fake, name, body):
    fake.reply(body, headers={"Content-Type": "text/html"} if body else {})
    with pytest.raises(EngineError, match="not in the service's format"):
        fake.synthesizer(name).synthesize("Hello.", Voice("someone"))


@pytest.mark.parametrize(
    ("name", "options", "voice", "controls"),
    [
        ("polly", {}, "Amy", "pitch rate"),
        ("polly", {"model": "neural"}, "Amy", "rate"),
        ("google", {}, "en-US-Neural2-A", "pitch rate"),
        ("google", {}, "en-US-Chirp3-HD-Kore", "rate"),
        ("google", {}, "en-US-Journey-D", ""),
        ("azure", {}, "en-US-JennyNeural", "pitch rate"),
        ("azure", {}, "en-US-AlloyMultilingualNeural", ""),
        ("azure", {}, "en-US-NovaMultilingualNeuralHD", ""),
        ("azure", {}, "en-US-AlloyTurboMultilingualNeural", "pitch rate"),
        ("azure", {}, "en-US-Ava:DragonHDLatestNeural", ""),
        ("watson", {}, "en-AU_HeidiExpressive", "pitch rate"),
        ("watson", {}, "en-US_EllieNatural", ""),
        ("openai", {}, "alloy", ""),
        ("openai", {"native_rate": True}, "alloy", "rate"),
    ],
)
def test_only_known_controls_are_claimed(fake, name, options, voice, controls):
    assert sorted(fake.synthesizer(name, **options).controls(Voice(voice))) == controls.split()


@pytest.mark.parametrize(
    ("name", "voice", "message"),
    [
        ("polly", Voice("Amy", pitch=9), "pitch must be from -7 to 7"),
        ("google", Voice("en-US-Standard-A", rate=2.5), "rate must be from 0.25 to 2"),
        ("azure", Voice("en-US-JennyNeural", rate=0.4), "rate must be from 0.5 to 2"),
    ],
)
def test_levels_out_of_range_are_refused(fake, name, voice, message):
    with pytest.raises(InputError, match=message):
        fake.synthesizer(name).check_voice(voice)


@pytest.mark.parametrize(
    ("name", "character", "most"),
    [("polly", "a", 3000), ("google", "é", 2500), ("azure", "a", 4000), ("watson", "&", 1000), ("openai", "a", 4096)],
)
def test_long_sentences_are_refused(fake, name, character, most):
    engine = fake.synthesizer(name)
    engine.check_text(character * most)
    with pytest.raises(InputError, match="split it"):
        engine.check_text(character * (most + 1))
