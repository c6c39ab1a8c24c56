"""Faults that users report in other pronunciation scorers, each with its right result."""

import numpy as np
import pytest

from elocute.audio import RATE, load, transcode


def flagged(result):
    return [(word.text, word.error) for word in result.words if word.error]


def test_only_changed_words_drop(scorer, clip, garden):
    result = scorer.score(clip("garden"), garden.replace("garden", "kitchen").replace("mother", "uncle"))
    assert [text for text, _ in flagged(result)] == ["kitchen", "uncle"]
    assert all((word.scores.total < 60) if word.error else (word.scores.total > 80) for word in result.words)


def test_another_word_gets_no_good_phone(scorer, clip):
    result = scorer.score(clip("change"), "kick")
    assert all(phone.score < 50 for phone in result.words[0].phones)


@pytest.mark.parametrize("name", ["spanish", "year"])
def test_another_language_or_sentence_is_the_wrong_text(scorer, clip, garden, name):
    result = scorer.score(clip(name), garden)
    assert result.status == "wrong_text"
    assert set(vars(result.scores).values()) == {0}
    assert [word.text for word in result.words] == garden[:-1].split()
    assert all(word.phones and word.scores.total == 0 for word in result.words)


@pytest.mark.parametrize(
    "sound",
    [
        np.zeros(1),
        np.zeros(RATE),
        np.random.default_rng(0).normal(size=2 * RATE) / 10,
        np.sin(2 * np.pi * 440 * np.arange(2 * RATE) / RATE),
    ],
    ids=["one sample", "silence", "noise", "tone"],
)
def test_no_speech(scorer, sound):
    result = scorer.score((sound, RATE), "We call it bear.")
    assert (result.status, result.scores.total, len(result.words)) == ("no_speech", 0, 4)


def test_half_of_the_text_read(scorer, clip):
    result = scorer.score(clip("bear"), "We call it bear, though nobody knows why.")
    assert flagged(result) == [(text, "omission") for text in ("though", "nobody", "knows", "why")]
    assert result.scores.completeness == 50
    assert all(word.start is None and word.scores.total == 0 for word in result.words[4:])


def test_one_rhyme_skipped(scorer, clip):
    assert flagged(scorer.score(clip("rhymes"), "sat mat rat bat cat")) == [("rat", "omission")]


def test_a_restart_is_an_insertion_and_costs_no_word(scorer, clip):
    result = scorer.score(clip("repeat"), "Please open the window.")
    assert flagged(result) in ([("open the", "insertion")], [("the open", "insertion")])
    assert result.scores.completeness == 100


def test_one_wrong_syllable_leaves_the_others(scorer, clip):
    word = scorer.score(clip("automobile"), "She drives an automobile.").words[-1]
    assert (word.phones[0].error, word.phones[0].heard) == ("substitution", "IY")
    assert all(word.phones[place].score > 70 for syllable in word.syllables[1:] for place in syllable.phones)


def test_a_dropped_ending(scorer, clip):
    [word] = scorer.score(clip("bug"), "bugs").words
    assert [phone.error for phone in word.phones] == [None, None, None, "deletion"]


def test_an_added_sound_is_kept_apart(scorer, clip, garden):
    word = scorer.score(clip("garden"), garden.replace("played", "paid")).words[2]
    assert [phone.phone for phone in word.phones] == ["P", "EY1", "D"]
    assert [(added.phone, added.before) for added in word.inserted_phones] == [("L", 1)]


def test_webm_named_wav(scorer, clip, garden, tmp_path):
    samples = load(clip("garden"))
    (tmp_path / "blob.wav").write_bytes(transcode(samples, "webm", "libopus", rate=48_000))
    plain, webm = scorer.score((samples, RATE), garden), scorer.score(tmp_path / "blob.wav", garden)
    assert webm.scores.total == pytest.approx(plain.scores.total, abs=2)


def test_silence_in_the_middle(scorer, clip, garden):
    bear = load(clip("bear"))
    samples = np.concatenate([bear, np.zeros(2 * RATE), load(clip("garden"))])
    result = scorer.score((samples, RATE), f"We call it bear. {garden}")
    assert not flagged(result)
    [pause] = result.pauses
    assert (pause.start, pause.end) == pytest.approx((len(bear) / RATE, len(bear) / RATE + 2), abs=0.3)


def test_a_passage_of_over_a_minute(scorer, clip, garden):
    samples = np.concatenate([load(clip("garden")), load(clip("bear"))])
    result = scorer.score((np.tile(samples, 13), RATE), f"{garden} We call it bear. " * 13)
    assert result.duration > 60
    assert not flagged(result)
    assert result.words[-1].end == pytest.approx(result.duration, abs=0.4)


def test_numbers_and_the_reading_that_was_said(scorer, clip):
    result = scorer.score(clip("year"), "He was born in 1990, and read No. 2.")
    assert not flagged(result)
    assert [phone.phone for phone in result.words[4].phones][:3] == ["N", "AY1", "N"]


def test_a_single_sound(scorer, clip):
    samples = load(clip("change"))
    vowel = scorer.score((samples, RATE), "change").words[0].phones[1]
    sound = samples[int(vowel.start * RATE) : int(vowel.end * RATE)]
    right, wrong = (scorer.score((sound, RATE), "a", phones=[[phone]]).words[0].phones[0] for phone in ("EY1", "S"))
    assert right.score > 50 > wrong.score
