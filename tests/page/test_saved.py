"""`elocute score --html`, and the view that it shares with the practice page."""

import json
import re
from base64 import b64decode
from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect

from elocute.audio import RATE, load
from elocute.cli import main
from elocute.reports.page import result_page
from elocute.reports.page.recording import flac
from elocute.scoring.results import InsertedPhone, Quality

TEXT = "I think the weather is very nice today."
# Keeps each file that the page plays.
_LISTEN = """() => {
    const make = URL.createObjectURL;
    URL.createObjectURL = (blob) => make((window.played = blob));
}"""
# The lowest ratio of any text's colour to what lies behind it, as WCAG defines it.
_CONTRAST = """() => {
    const paint = new OffscreenCanvas(1, 1).getContext("2d", {willReadFrequently: true});
    const luminance = (colours) => {
        for (paint.fillStyle of colours) paint.fillRect(0, 0, 1, 1);
        const [r, g, b] = [...paint.getImageData(0, 0, 1, 1).data].map((c) => ((c / 255 + 0.055) / 1.055) ** 2.4);
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
    };
    const behind = (e) => (e ? [...behind(e.parentElement), getComputedStyle(e).backgroundColor] : []);
    const worded = [...document.querySelectorAll("body *")].filter(
        (e) => e.checkVisibility() && [...e.childNodes].some((node) => node.data?.trim()));
    return Math.min(...worded.map((e) => {
        const ratio = luminance(behind(e)) / luminance([getComputedStyle(e).color]);
        return Math.max(ratio, 1 / ratio);
    }));
}"""


@pytest.fixture
def view(visit, tmp_path):
    def open_page(result, samples, **options):
        path = tmp_path / "result.html"
        path.write_text(result_page(result, samples), "utf-8")
        page = visit(path.as_uri(), **options)
        expect(page.locator("#result h2")).to_be_visible()
        return page

    return open_page


@pytest.fixture(scope="module")
def example(scorer, weather):
    return scorer.score(weather, TEXT), load(weather)


@pytest.fixture(scope="module")
def passage(scorer, clip, weather):
    """Wrong sounds, a pause, a repeat, a skipped word, a number and an unknown word."""
    parts = [load(weather), load(clip("garden")), np.zeros(2 * RATE, np.float32)]
    samples = np.concatenate(parts + [load(clip(name)) for name in ("repeat", "rhymes", "year")])
    text = (
        f'{TEXT}\n"The children prayed in the garden (until their brother called them for dinner)." '
        "Please open the windoe. 🙂 Sat, mat, rat, bat, cat — he was born in 1990, and read No. 2."
    )
    return scorer.score((samples, RATE), text), samples


@pytest.mark.parametrize(("quality", "fault"), [(Quality(5, 0), "background noise"), (Quality(30, 0.3), "distorted")])
def test_a_low_score_of_a_poor_recording_names_the_microphone(view, example, quality, fault):
    result, samples = example
    for total, count in (60, 1), (90, 0):
        page = view(replace(result, quality=quality, scores=replace(result.scores, total=total)), samples)
        expect(page.get_by_text(fault)).to_have_count(count)


def test_the_command_writes_the_result_and_the_recording(capsys, tmp_path, weather, example):
    path, (result, samples) = tmp_path / "new" / "page.html", example
    assert main(["score", str(weather), TEXT, "--json", "--html", str(path)]) == 0
    data = json.loads(re.search('id="data">(.*?)</script>', path.read_text("utf-8"))[1])
    assert data["result"] == json.loads(capsys.readouterr().out) == result.to_dict()
    np.testing.assert_allclose(load(b64decode(data["recording"])), samples / np.abs(samples).max(), atol=1e-4)


@pytest.mark.parametrize("level", [1e-6, 1, 30_000])
@pytest.mark.parametrize("length", [1, 15, 1152, 1153, 4096, 4097, 16_000])
def test_a_recording_of_any_length_and_level_is_carried_whole(length, level):
    samples = np.random.default_rng(length).uniform(-level, level, length).astype(np.float32)
    np.testing.assert_allclose(load(flac(samples)), samples / np.abs(samples).max(), atol=1e-4)


def test_the_page_overwrites_nothing_else(refusal, tmp_path, weather):
    audio, other = tmp_path / "clip.wav", tmp_path / "other"
    audio.write_bytes(weather.read_bytes())
    assert "overwrite the recording" in refusal("score", audio, TEXT, "--html", audio)
    assert "overwrite the TextGrid" in refusal("score", audio, TEXT, "--html", other, "--textgrid", other)
    assert "overwrite the lexicon" in refusal("score", audio, TEXT, "--html", other, "--lexicon", other)
    assert "is a folder" in refusal("score", audio, TEXT, "--html", tmp_path)
    assert audio.read_bytes() == weather.read_bytes()


def test_a_word_plays_just_its_own_sound(view, example):
    page, (result, samples) = view(*example), example
    page.evaluate(_LISTEN)
    page.get_by_role("button", name="You", exact=True).click()
    played = load(bytes(page.evaluate("async () => [...new Uint8Array(await played.arrayBuffer())]")))
    word = result.words[6]
    expected = samples[round((word.start - 0.02) * RATE) : round((word.end + 0.02) * RATE)]
    assert np.corrcoef(played, expected)[0, 1] > 0.99
    page.get_by_role("button", name="My reading").click()
    expect(page.locator(".word.sounding")).to_have_count(1)
    expect(page.locator(".playing")).to_have_count(0)


def test_the_model_is_a_plain_voice_on_this_device(view, example):
    page = view(*example)
    card = page.locator(".card")
    card.get_by_role("switch", name="Slow").click()
    card.get_by_role("button", name="Model").click()
    assert page.evaluate("spoken") == [["nice", "Samantha", 0.65]]
    page.evaluate("voices.length = 2; speechSynthesis.dispatchEvent(new Event('voiceschanged'))")
    expect(page.get_by_role("button", name="Model")).to_have_count(0)
    expect(page.get_by_text("add an English voice")).to_be_visible()


def test_a_higher_pitch_is_drawn_higher(view, example):
    result, samples = example
    page = view(replace(result, pitch=np.geomspace(100, 200, len(result.pitch)).tolist()), samples)
    expect(page.locator(".tune")).to_have_count(8)
    heights = page.locator(".tune").evaluate_all("all => all.map((path) => path.getBBox().y)")
    assert np.all(np.diff(heights) < 0)


def test_a_passage_with_every_kind_of_slip(view, passage):
    page, result = view(*passage), passage[0]
    shown = page.locator(".word:not(.extra) .spelling").all_text_contents()
    assert "".join("".join(shown).split()) == "".join(result.text.split())
    assert {'"The', "(until", 'dinner)."', "1990,"} <= set(shown)
    expect(page.get_by_role("button", name="rat, left out")).to_be_visible()
    expect(page.get_by_role("button", name="the open, extra")).to_be_visible()
    expect(page.locator(".pause")).to_have_text([f"{p.end - p.start:.1f} s pause" for p in result.pauses])
    for word, note in ("rat", "not heard"), ("the open", "not in the text"), ("windoe", "guess from the spelling"):
        page.get_by_role("button", name=f"{word},").click()
        expect(page.locator(".card")).to_contain_text(note)
    page.get_by_role("button", name="/n/").click()
    expect(page.locator(".card h3")).to_have_text("nice")
    page.get_by_role("button", name="Next to work on").click()
    expect(page.locator(".card h3")).to_have_text("prayed")


def test_misplaced_stress_and_extra_sounds_mark_a_word(view, example):
    result, samples = example
    word = result.words[3]
    syllables = [replace(syllable, heard_stressed=not syllable.stressed) for syllable in word.syllables]
    word = replace(word, syllables=syllables, inserted_phones=[InsertedPhone("S", "s", 4, word.end, word.end)])
    page = view(replace(result, words=[*result.words[:3], word, *result.words[4:]], flat_intonation=True), samples)
    expect(page.locator(".word.almost .letters")).to_have_text(["weather"])
    expect(page.locator(".advice strong")).to_have_text(["There was an extra /s/.", "The stress fell on /ðɚ/."])
    expect(page.locator(".phone .ipa")).to_have_text(["w", "ɛ", "ð", "ɚ", "s"])
    expect(page.get_by_role("row", name="You weak stressed")).to_be_visible()
    expect(page.locator(".headline")).to_contain_text("pitch stayed flat")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_has_enough_contrast(view, passage, scheme):
    assert view(*passage, color_scheme=scheme).evaluate(_CONTRAST) >= 4.5


def test_silence(view, scorer):
    silence = np.zeros(RATE, np.float32)
    page = view(scorer.score((silence, RATE), TEXT), silence)
    expect(page.locator("#result h2")).to_have_text("No speech was heard")
    expect(page.locator(".ring, .word")).to_have_count(0)


def test_markup_stays_text(view, scorer, weather):
    text = f"{TEXT} </script><!--<script> <img/src=x> &amp; $script"
    result = scorer.score(weather, text)
    assert result.status == "scored"
    page = view(result, load(weather))
    assert "".join("".join(page.locator(".spelling").all_text_contents()).split()) == "".join(text.split())
    page.get_by_role("button", name="Model").first.click()
    assert "<" not in page.evaluate("spoken[0][0]")
    expect(page.locator("img")).to_have_count(0)
    page = view(replace(result, status="wrong_text"), load(weather))
    expect(page.locator("blockquote")).to_have_text(text)
