import gc
import json
import os
import re
import shutil
import sys
import time
import weakref

import numpy as np
import pytest

from elocute.audio import RATE, load, transcode
from elocute.cli import main
from elocute.reports.page import content_security_policy, practice_page
from elocute.server import service
from elocute.server.azure.routes import PATH


def test_every_interface_gives_the_same_scores(client, scorer, clip, capsys):
    text = "We call it bare, please."
    expected = scorer.score(clip("bear"), text)
    assert main(["score", str(clip("bear")), text, "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == expected.to_dict()
    audio = clip("bear").read_bytes()
    assert client.score(audio, text).json() == expected.to_dict()

    everything = {"Dimension": "Comprehensive", "EnableMiscue": True, "EnableProsodyAssessment": True}
    (best,) = client.assess(audio, text, GradingSystem="HundredMark", **everything).json()["NBest"]
    for name in ("accuracy", "fluency", "completeness", "prosody"):
        assert best[f"{name.title()}Score"] == getattr(expected.scores, name)
    for theirs, ours in zip(best["Words"], expected.words, strict=True):
        assert theirs["AccuracyScore"] == ours.scores.accuracy
        assert [phone["AccuracyScore"] for phone in theirs["Phonemes"]] == [phone.score for phone in ours.phones]


def test_webm_labelled_as_wav_is_scored_by_its_content(client, scorer, clip):
    webm = transcode(load(clip("bug")), "webm", "libopus", rate=48_000)
    expected = scorer.score(webm, "bug")
    assert expected.scores.accuracy > 70
    assert client.score(webm).json() == expected.to_dict()
    reply = client.assess(webm, GradingSystem="HundredMark").json()
    assert reply["NBest"][0]["AccuracyScore"] == expected.scores.accuracy


def test_phones_can_be_given(client):
    result = client.score(text="the word", phones="B | AH1 G").json()
    assert [[phone["phone"] for phone in word["phones"]] for word in result["words"]] == [["B"], ["AH1", "G"]]


def test_text_comes_back_as_sent_and_never_as_a_page(client):
    text = "bug <script>alert('café')</script>\r\n"
    reply = client.score(text=text)
    assert reply.json()["text"] == text
    assert reply.headers["content-type"] == "application/json"
    assert reply.headers["x-content-type-options"] == "nosniff"


def test_a_large_upload_opens_no_file_for_writing(client, wav, clip):
    written, watching = [], True

    def watch(event, arguments):
        if watching and event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR):
            written.append(arguments[0])

    audio = wav(np.concatenate([load(clip("bug")), np.zeros(60 * RATE)]))
    assert len(audio) > 1.5 * 2**20  # past the size at which the framework would spool it
    client.score()  # imports may write bytecode
    sys.addaudithook(watch)
    try:
        assert client.score(audio).json()["status"] == "scored"
        assert client.assess(audio).status_code == 200
    finally:
        watching = False
    assert written == []


@pytest.mark.parametrize(("text", "status"), [("bug", 200), ("你好", 400)])
def test_samples_are_freed_with_the_reply_and_not_left_to_the_collector(client, monkeypatch, text, status):
    decoded = []

    def watched(*arguments, **options):
        samples = load(*arguments, **options)
        decoded.append(weakref.ref(samples))
        return samples

    monkeypatch.setattr(service, "load", watched)
    gc.disable()
    try:
        assert client.score(text=text).status_code == status
        deadline = time.monotonic() + 5
        while decoded[0]() is not None:
            assert time.monotonic() < deadline
            time.sleep(0.01)
    finally:
        gc.enable()


def test_the_page_and_the_health_check_need_no_key(serve):
    client = serve(key="a-test-key")
    page = client.get("/")
    assert (page.text, page.headers["content-security-policy"]) == (practice_page(), content_security_policy())
    assert client.get("/health").json()["status"] == "ok"


def test_the_openapi_description_covers_the_result(client):
    description = client.get("/openapi.json").json()
    form = description["paths"]["/v1/score"]["post"]["requestBody"]["content"]["multipart/form-data"]
    assert form["schema"]["required"] == ["audio", "text"]
    assert description["components"]["schemas"]["Result"]["required"] == list(client.score().json())


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_the_openapi_page_scores_a_clip_and_loads_nothing_from_elsewhere(client, clip):
    from playwright.sync_api import expect, sync_playwright

    home, elsewhere = f"http://127.0.0.1:{client.port}/", []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page()
        page.route(lambda url: not url.startswith(home), lambda route: (elsewhere.append(route.request), route.abort()))
        page.goto(home + "docs")
        page.get_by_text("/v1/score").click()
        page.get_by_role("button", name="Try it out").click()
        page.locator("input[type=file]").set_input_files(clip("bear"))
        page.get_by_role("button", name="Execute").click()
        expect(page.locator(".live-responses-table")).to_contain_text(re.compile('"status": "scored"'), timeout=30_000)
    assert elsewhere == []


def test_a_request_may_choose_its_strictness_and_accent(serve, scorer, clip):
    client, audio, text = serve(scorer.with_strictness("strict")), clip("bear").read_bytes(), "We call it beer."
    assert client.score(audio, text).json()["strictness"] == "strict"
    expected = scorer.with_strictness("lenient").score(audio, text, accent="gb").to_dict()
    assert client.score(audio, text, strictness="lenient", accent="gb").json() == expected
    assert client.score(phones="bʌɡ").json() == client.score(phones="B AH1 G").json()
    for field in ("strictness", "accent"):
        reply = client.score(**{field: "harsh"})
        assert (reply.status_code, f"{field} 'harsh'" in reply.json()["detail"]) == (400, True)
    assert client.assess(url=f"{PATH}?language=en-US&strictness=harsh").status_code == 400
