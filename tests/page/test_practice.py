"""The practice page in Chromium, against the real server and scorer."""

import re
import struct
from base64 import b64encode

import numpy as np
import pytest
from playwright.sync_api import expect

from elocute.audio import RATE, load, transcode
from elocute.text import Lexicon, read_text

TEXT = "I think the weather is very nice today."
SLIP = "/n/ sounded like /l/."


def upload(page, path, text=None):
    if text is not None:
        page.get_by_role("textbox").fill(text)
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Upload").click()
    with page.expect_response("**/v1/score"):
        chooser.value.set_files(path)


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def watch_microphones(page):
    page.evaluate("""() => {
        const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
        navigator.mediaDevices.getUserMedia = async (wanted) => (window.microphone = await open(wanted));
    }""")


def test_record_and_explore_by_keyboard_alone(visit, address):
    page = visit(address, permissions=["microphone"])
    watch_microphones(page)
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("timer")).to_have_text(re.compile("0:(0[5-9]|[1-5])"))
    expect(page.get_by_role("button", name="Stop")).to_be_focused()
    page.keyboard.press("Space")
    expect(page.locator("#result h2")).to_be_focused()
    assert not page.evaluate("microphone.active")
    expect(page.locator(".word.wrong .letters")).to_have_text(["nice"])
    expect(page.locator(".card")).to_contain_text(SLIP)

    for _ in ("My reading", "Model", "Slow", "the word to work on"):
        page.keyboard.press("Tab")
    expect(page.get_by_role("button", name=re.compile(r"nice, \d+, needs work"))).to_be_focused()
    for _ in range(3):
        page.keyboard.press("ArrowLeft")
    expect(page.locator(".card h3")).to_have_text("weather")
    expect(page.get_by_role("row", name="Aim for stressed weak")).to_be_visible()
    page.keyboard.press("Tab")
    expect(page.get_by_role("button", name="You", exact=True)).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.locator(".card")).to_have_count(0)
    page.keyboard.press("Home")
    page.keyboard.press("Enter")
    expect(page.locator(".card h3")).to_have_text("I")


def test_cancel_lets_go_of_the_microphone_and_sends_nothing(visit, address):
    page, sent = visit(address, permissions=["microphone"]), []
    page.on("request", lambda request: sent.append(request.url))
    watch_microphones(page)
    press(page, "Record")
    expect(page.get_by_role("button", name="Stop")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.get_by_role("button", name="Record")).to_be_focused()
    page.evaluate("async () => { while (microphone.active) await new Promise(requestAnimationFrame); }")
    page.wait_for_timeout(300)
    assert sent == []


def test_a_refused_microphone_is_explained(visit, address):
    page = visit(address, permissions=[])
    press(page, "Record")
    expect(page.get_by_role("alert")).to_contain_text("The microphone is blocked")
    page.evaluate("delete Navigator.prototype.mediaDevices")  # as at a plain http:// address of another computer
    press(page, "Record")
    expect(page.get_by_role("alert")).to_contain_text("https://")


def test_an_upload_shows_the_scorers_numbers_and_a_second_try_the_change(visit, address, scorer, clip):
    page, text = visit(address), "Please open the window. We call it bear."
    upload(page, clip("repeat"), text)
    first = scorer.score(clip("repeat"), text)
    expect(page.locator(".ring")).to_have_text(str(int(first.scores.total + 0.5)))
    said = [word for word in first.words if word.error is None]
    expect(page.locator(".word.good .mark")).to_have_text([str(int(word.scores.total + 0.5)) for word in said])

    upload(page, clip("bear"))
    expect(page.get_by_role("group", name="Your tries").get_by_role("button")).to_have_count(2)
    expect(page.locator(".headline")).to_contain_text("You fixed 4 words.")
    bear = int(scorer.score(clip("bear"), text).words[-1].scores.total + 0.5)
    page.get_by_role("button", name=f"bear, {bear}, good, up {bear}").click()
    expect(page.locator(".card")).to_contain_text("last try left out")
    page.get_by_role("button", name="Try 1").click()
    expect(page.locator(".word.omitted .letters")).to_have_text(["We", "call", "it", "bear"])


def test_practising_a_word_and_going_back(visit, address, weather):
    page = visit(address)
    upload(page, weather)
    press(page, "Practise this word")
    expect(page.get_by_role("textbox")).to_have_value("nice")
    expect(page.locator("#result")).to_be_hidden()
    press(page, "Back to the sentence")
    expect(page.locator(".card")).to_contain_text(SLIP)
    press(page, "Next sentence")
    expect(page.get_by_role("textbox")).not_to_have_value(TEXT)


def test_every_sentence_on_offer_is_in_the_dictionary(visit, address):
    texts = visit(address).evaluate("""() => [...document.querySelectorAll("#topics button")].flatMap((topic) =>
        Array.from({length: 10}, () => (topic.click(), document.getElementById("text").value)))""")
    assert len(set(texts)) > 20
    assert [token.text for token in read_text(" ".join(set(texts)), Lexicon()) if token.predicted] == []


def test_the_wrong_text_can_be_put_right_without_recording_again(visit, address, clip, garden):
    page = visit(address)
    upload(page, clip("garden"))
    expect(page.locator("#result h2")).to_have_text("That sounded like a different text")
    page.get_by_role("textbox").fill(garden)
    press(page, "Score it against the text above")
    expect(page.locator(".spelling")).to_have_text(garden.split())


def test_a_format_that_only_the_scorer_reads(visit, address, weather):
    page, samples = visit(address), load(weather).astype(">f4").tobytes()
    sun_audio = struct.pack(">4s5I", b".snd", 24, len(samples), 6, RATE, 1) + samples
    upload(page, {"name": "a.au", "mimeType": "audio/basic", "buffer": sun_audio})
    expect(page.locator(".card")).to_contain_text(SLIP)
    expect(page.get_by_text("cannot play or draw")).to_be_visible()
    expect(page.get_by_role("button", name="You", exact=True)).to_have_count(0)


def test_the_key_is_asked_for_and_not_stored(visit, serve, weather):
    key = "a-dummy-key-for-this-test"
    page = visit(serve(key=key))
    upload(page, weather)
    press(page, "Not now")
    press(page, "Send again")
    for typed, reason in ("wrong", "can give you one"), (key, "was not accepted"):
        expect(page.get_by_role("dialog")).to_contain_text(reason)
        page.get_by_label("Key", exact=True).fill(typed)
        page.keyboard.press("Enter")
    expect(page.locator(".card")).to_contain_text(SLIP)
    upload(page, weather)
    expect(page.get_by_role("button", name="Try 2")).to_be_visible()
    assert page.evaluate("localStorage.length + sessionStorage.length + document.cookie.length") == 0
    assert page.url.endswith("/")


def test_bad_input_is_named_and_the_next_upload_works(visit, address, weather):
    page = visit(address)
    upload(page, {"name": "a.wav", "mimeType": "audio/wav", "buffer": b"not audio"})
    expect(page.get_by_role("alert")).to_contain_text("damaged or not audio")
    page.get_by_role("textbox").fill(" ")
    press(page, "Record")
    expect(page.get_by_role("alert")).to_contain_text("nothing to read")
    upload(page, weather, TEXT)
    expect(page.locator(".card")).to_contain_text(SLIP)
    expect(page.get_by_role("alert", include_hidden=True)).to_be_empty()


@pytest.mark.parametrize("status", [429, 503])
def test_a_busy_server_is_waited_for(visit, address, weather, status):
    page = visit(address)
    busy = {"status": status, "headers": {"Retry-After": "1"}, "json": {"detail": "the queue is full"}}
    page.route("**/v1/score", lambda route: route.fulfill(**busy), times=1)
    upload(page, weather)
    expect(page.get_by_role("alert")).to_contain_text("The server is busy")
    expect(page.locator(".card")).to_contain_text(SLIP)


def test_a_recording_outlives_a_failing_server(visit, address, weather):
    page = visit(address)
    page.route("**/v1/score", lambda route: route.fulfill(status=502, body="<h1>Bad gateway</h1>"), times=1)
    upload(page, weather)
    expect(page.get_by_role("alert")).to_contain_text("could not score the recording")
    page.route("**/v1/score", lambda route: route.abort(), times=1)
    press(page, "Send again")
    expect(page.get_by_role("alert")).to_contain_text("could not be reached")
    press(page, "Send again")
    expect(page.locator(".card")).to_contain_text(SLIP)


def test_it_fits_a_small_phone(visit, address, clip):
    page = visit(address, viewport={"width": 320, "height": 568}, is_mobile=True, has_touch=True, color_scheme="dark")
    upload(page, clip("automobile"), "She drives an automobile, Pneumonoultramicroscopicsilicovolcanoconiosis.")
    expect(page.locator(".word")).to_have_count(5)
    for word in page.locator(".word").all():
        word.tap()
        assert page.evaluate("document.documentElement.scrollWidth") == 320
        tile, card = word.bounding_box(), page.locator(".card").bounding_box()
        assert 0 <= card["y"] - (tile["y"] + tile["height"]) < 20
    sizes = page.locator("button:visible").evaluate_all(
        "all => all.map((b) => Math.min(b.offsetWidth, b.offsetHeight))"
    )
    assert min(sizes) >= 44


def asks_before_leaving(page):
    return page.evaluate("!dispatchEvent(new Event('beforeunload', {cancelable: true}))")


def hold_requests(page):
    """Until `release()` is called in the page, no recording gets an answer."""
    page.evaluate("""() => {
        const send = fetch;
        window.fetch = (_, {signal}) => new Promise((_, reject) => (signal.onabort = () => reject(signal.reason)));
        window.release = () => (window.fetch = send);
    }""")


def drop(page, name, content):
    page.evaluate(
        """([name, content]) => {
            const event = new Event("drop", {cancelable: true});
            event.dataTransfer = {files: [new File([Uint8Array.fromBase64(content)], name)]};
            dispatchEvent(event);
        }""",
        [name, b64encode(content).decode()],
    )


def test_typed_texts_outlast_topics_edits_and_a_reload(visit, address):
    page, first = visit(address), "My own <b>long</b> text. " * 20 + "The end."
    box = page.get_by_role("textbox")
    box.fill(first)
    press(page, "Stress")
    box.fill("A second one.")
    page.reload()
    expect(box).to_have_value("A second one.")
    page.get_by_role("button", name="My own <b>long</b> text.").click()
    expect(box).to_have_value(first)
    expect(page.get_by_role("group", name="Your texts").get_by_role("button")).to_have_text(["A second one."])
    assert not asks_before_leaving(page)


def test_a_recording_that_is_cancelled_while_it_is_scored_can_be_sent_again(visit, address):
    page = visit(address, permissions=["microphone"])
    hold_requests(page)
    press(page, "Record")
    expect(page.get_by_role("timer")).to_have_text(re.compile("0:(0[3-9]|[1-5])"))
    assert asks_before_leaving(page)
    press(page, "Stop")
    press(page, "Cancel")
    expect(page.get_by_text("Your recording is not scored yet")).to_be_visible()
    assert asks_before_leaving(page)
    page.evaluate("() => { release(); }")
    press(page, "Stress")
    with page.expect_response("**/v1/score") as reply:
        press(page, "Send again")
    assert reply.value.status == 200
    expect(page.locator("#result h2")).to_be_visible()
    expect(page.get_by_role("textbox")).to_have_value(TEXT)
    assert not asks_before_leaving(page)


def test_a_cancelled_recording_can_be_saved(visit, address):
    page = visit(address, permissions=["microphone"])
    page.route("**/v1/score", lambda route: route.fulfill(status=503, headers={"Retry-After": "30"}))
    press(page, "Record")
    expect(page.get_by_role("timer")).to_have_text(re.compile("0:(0[1-9]|[1-5])"))
    press(page, "Stop")
    expect(page.get_by_role("alert")).to_contain_text("Sending again in 30 s")
    press(page, "Cancel")
    with page.expect_download() as download:
        press(page, "Save")
    assert len(load(download.value.path())) > RATE / 2
    press(page, "Discard")
    assert not asks_before_leaving(page)


def test_a_file_that_is_dropped_on_a_busy_page_waits(visit, address, weather):
    page = visit(address)
    hold_requests(page)
    for name in "first.wav", "second.wav":
        drop(page, name, weather.read_bytes())
    expect(page.get_by_role("alert")).to_contain_text("still being scored")
    press(page, "Cancel")
    page.evaluate("() => { release(); }")
    press(page.get_by_role("listitem").filter(has_text="second.wav"), "Send again")
    expect(page.locator("#result h2")).to_be_visible()
    expect(page.locator("#unscored strong")).to_have_text(["first.wav is not scored yet"])


def test_refusals_are_in_a_learners_words(visit, serve, weather):
    page = visit(serve(max_minutes=0.05))
    alert = page.get_by_role("alert")
    drop(page, "long.wav", transcode(np.zeros(4 * RATE), "wav", "pcm_s16le"))
    expect(alert).to_contain_text("Record it in shorter parts")
    upload(page, weather, "Say 你好 now.")
    expect(alert).to_contain_text(re.compile("你好.*Change the text"))
    page.get_by_role("textbox").fill(TEXT)
    refusal = {"status": 403, "json": {"detail": "see its --allow-origin option"}}
    page.route("**/v1/score", lambda route: route.fulfill(**refusal), times=1)
    press(page, "Send again")
    expect(alert).to_contain_text("Ask whoever runs the server")
    expect(alert).not_to_contain_text("--")
    press(page, "Send again")
    expect(page.locator(".spelling")).to_have_text(TEXT.split())


def test_the_learner_chooses_how_strictly_to_be_marked(visit, address, clip):
    page = visit(address)
    marking = page.get_by_label("Mark the next try")
    expect(marking).to_have_value("standard")
    marking.select_option("strict")
    with page.expect_response("**/v1/score") as reply:
        upload(page, clip("bug"), "bug")
    assert reply.value.json()["strictness"] == "strict"
