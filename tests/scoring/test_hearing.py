"""The shipped model hears what was really said."""

import json
import shutil
import subprocess
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from elocute import InputError, Scorer
from elocute.audio import RATE, load
from elocute.cli import main
from elocute.scoring.calibration import STRICTNESSES
from elocute.scoring.model import JUDGE, MANIFEST, SHIPPED, SLIP_HEAD

SHARED = Path(__file__).parents[3] / "shared"
missed = pytest.mark.xfail(reason="the shipped model gets this wrong", strict=True)
PAIRS = [
    ("ship", "sheep", "IY1", "IH"),
    ("bed", "bad", "AE1", "EH"),
    pytest.param("sink", "think", "TH", "S", marks=missed),
    ("back", "bag", "G", "K"),
    ("light", "right", "R", "L"),
]


@pytest.fixture(scope="module")
def say(tmp_path_factory):
    if not shutil.which("flite"):
        pytest.skip("needs flite")

    @cache
    def spoken(text):
        path = tmp_path_factory.mktemp("speech") / "speech.wav"
        subprocess.run(["flite", "-voice", "rms", "-t", text, "-o", path], check=True)
        return path

    return spoken


@pytest.fixture(scope="module")
def recording():
    if not (SHARED / "failing" / "hearing").exists():
        pytest.skip("needs the shared recordings")
    return lambda name: SHARED / "failing" / "hearing" / name


def check_slip(result, said, phone, heard):
    word = result.words[1]
    assert [other.error for other in result.words] == [None, "mispronunciation", None]
    assert (word.heard_word, max(word.scores.accuracy, word.scores.total) < 60) == (said, True)
    [wrong] = [own for own in word.phones if own.error]
    assert (wrong.phone, wrong.heard, wrong.candidates[0].phone) == (phone, heard, heard)


@pytest.mark.parametrize(("said", "meant", "phone", "heard"), [PAIRS[0], PAIRS[-1]])
def test_a_near_sound_is_caught_and_named(scorer, say, said, meant, phone, heard):
    check_slip(scorer.score(say(f"Say {said} again."), f"Say {meant} again."), said, phone, heard)
    for word in (said, meant):
        audio = say(f"Say {word} again.")
        assert not any(own.error or own.heard_word for own in scorer.score(audio, f"Say {word} again.").words)
        assert scorer.choose(audio, [said, meant]).text == word


@pytest.mark.parametrize(("said", "meant", "phone", "heard"), PAIRS)
def test_the_same_in_a_neural_voice(scorer, recording, said, meant, phone, heard):
    check_slip(scorer.score(recording(f"john_Say_{said}_again.wav"), f"Say {meant} again."), said, phone, heard)


@missed
@pytest.mark.parametrize(
    ("name", "text", "heard"),
    [("030230086.WAV", "the case is steal on appeal", "still"), ("014180166.WAV", "yes i see the horse", "house")],
)
def test_a_learner_s_near_vowel(scorer, recording, name, text, heard):
    assert heard in [word.heard_word for word in scorer.score(recording(name), text).words]


@missed
def test_a_word_that_runs_into_extra_speech_is_not_charged_with_it(scorer, recording):
    result = scorer.score(recording("extra-slt.wav"), "The girl is very kind.")
    assert [word.error for word in result.words if word.error] == ["insertion"]


def test_a_learner_s_added_sound(scorer, recording):
    like = scorer.score(recording("014470060.WAV"), "he like cake").words[1]
    assert (like.error, [(added.phone, added.before) for added in like.inserted_phones]) == (
        "mispronunciation",
        [("S", 3)],
    )


def test_can_is_not_cannot(scorer, recording):
    assert scorer.score(recording("john_I_can_go.wav"), "I can't go").words[1].error


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("lj_carrier_banana_moved.wav", "Say banana again."),
        ("john_please_record_nounstress.wav", "Please record it now."),
    ],
)
def test_moved_stress(scorer, recording, name, text):
    words = scorer.score(recording(name), text).words
    assert [word.text for word in words if word.stress_error] == [text.split()[1]]
    assert words[1].scores.stress < 60
    assert [(part.stressed, part.heard_stressed) for part in words[1].syllables[:2]] == [(False, True), (True, False)]


def test_stress_is_judged_against_the_phones_given(scorer, clip):
    right, moved = (
        scorer.score(
            clip("garden"),
            "The children played in the garden until their mother called them for dinner.",
            phones=[None, word, *[None] * 11],
        ).words[1]
        for word in ("ˈtʃɪldɹən", "tʃɪlˈdɹɛn")
    )
    assert (right.stress_error, moved.stress_error, moved.scores.stress < 60) == (False, True, True)


def test_extra_words_are_one_insertion(scorer, say):
    result = scorer.score(say("The girl and the boy is very kind."), "The girl is very kind.")
    assert [word.error for word in result.words] == [None, None, "insertion", None, None, None]


def test_quieter_talk_is_not_the_speaker(scorer, clip, garden):
    own = np.pad(load(clip("garden")), RATE // 2)
    talk = np.resize(load(clip("spanish")), len(own))
    clean, mixed = (scorer.score((own + gain * talk * own.std() / talk.std(), RATE), garden) for gain in (0, 10**-0.5))
    assert mixed.scores.total == pytest.approx(clean.scores.total, abs=5)
    assert all(word.error not in ("insertion", "omission") for word in mixed.words)


def test_a_stricter_scorer_flags_more_and_every_flagged_word_fails(scorer, clip):
    text = "The children prayed in the garden until there mutter cold then four thinner."
    results = [scorer.with_strictness(level).score(clip("garden"), text) for level in STRICTNESSES]
    lenient, standard, strict = ({word.text for word in result.words if word.error} for result in results)
    assert lenient <= standard <= strict
    assert {"prayed", "thinner"} <= standard
    assert [result.strictness for result in results] == [*STRICTNESSES]
    assert scorer.strictness == "standard"
    for word in (word for result in results for word in result.words):
        assert not word.error or word.scores.total < 60
        for phone in word.phones:
            chances = [candidate.probability for candidate in phone.candidates]
            assert chances == sorted(chances, reverse=True)
            assert 0 <= sum(chances) <= 1.001


def test_an_accent_narrows_the_right_readings(scorer, clip):
    american, british = (scorer.score(clip("bear"), "We call it bear.", accent=accent) for accent in ("us", "gb"))
    assert (american.words[3].phones[-1].phone, american.words[3].error) == ("R", None)
    assert "R" not in [phone.phone for phone in british.words[3].phones]


def test_choosing(scorer, clip, capsys):
    texts = ["bag", "bug", "buck"]
    choice = scorer.choose(clip("bug"), texts)
    assert (choice.text, list(choice.probabilities)) == ("bug", texts)
    assert sum(choice.probabilities.values()) == pytest.approx(1)
    assert main(["choose", str(clip("bug")), *texts, "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == choice.to_dict()
    assert scorer.choose(clip("bear"), ["We call it beer.", "We call it bear."]).text == "We call it bear."
    assert scorer.choose(clip("bear"), ["bear", "bare"]).probabilities == {"bear": 0.5, "bare": 0.5}
    assert scorer.choose((np.zeros(RATE), RATE), texts).text is None


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ("bug", "as a list"),
        (["bug"], "not 1"),
        (["bug", "bug"], "twice"),
        (["bug", ""], "empty"),
        (["bug", "a " * 501], "1,000"),
    ],
)
def test_choices_that_cannot_be_used(scorer, clip, texts, message):
    with pytest.raises(InputError, match=message):
        scorer.choose(clip("bug"), texts)


def test_unknown_settings_are_named(scorer, clip, refusal):
    with pytest.raises(InputError, match="harsh"):
        Scorer(strictness="harsh")
    with pytest.raises(InputError, match="'au'"):
        scorer.score(clip("bug"), "bug", accent="au")
    assert "harsh" in refusal("score", clip("bug"), "bug", "--strictness", "harsh")


def test_the_model_folder_decides_the_thresholds(tmp_path, clip):
    folder = shutil.copytree(SHIPPED, tmp_path / "model")
    manifest = json.loads((folder / MANIFEST).read_text())
    manifest["calibration"]["strict"]["phone"] = -50
    (folder / MANIFEST).write_text(json.dumps(manifest))
    assert all(word.error for word in Scorer(folder, strictness="strict").score(clip("bear"), "We call it bear.").words)


def test_a_format_1_folder_scores_with_no_slip_head(tmp_path, clip):
    folder = shutil.copytree(SHIPPED, tmp_path / "model", ignore=shutil.ignore_patterns(JUDGE, SLIP_HEAD))
    manifest = json.loads((folder / MANIFEST).read_text())
    checksums = {name: value for name, value in manifest["sha256"].items() if (folder / name).exists()}
    (folder / MANIFEST).write_text(json.dumps({"format": 1, "encoder": manifest["encoder"], "sha256": checksums}))
    scorer = Scorer(folder)
    result = scorer.score(clip("bear"), "We call it bear.")
    assert (result.scores.total > 80, result.words[3].phones[0].candidates[0].phone) == (True, "B")
    assert scorer.choose(clip("bug"), ["bug", "dog"]).text == "bug"
