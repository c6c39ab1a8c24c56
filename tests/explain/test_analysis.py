"""What the analysis concludes, on studies whose truth is known."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest

from elocute import InputError
from elocute.panel.explain.analysis import explain
from elocute.panel.explain.answers import clip_difficulty
from elocute.panel.study import PhoneScore, Pronunciation, Sentence, WordScore
from elocute.reports.panel import panel_html
from elocute.reports.summaries import show_panel


def presented(study, model="counts"):
    """The analysis, once it has gone through every presentation."""
    result = explain(study, model)
    assert json.loads(json.dumps(result, allow_nan=False)) == result
    assert re.findall(r".{0,60}(?:None(?! found)|\bnan\b)", panel_html(result, "study").decode()) == []
    show_panel(result)
    return result


def by_id(rows):
    return {row["id"]: row for row in rows}


def with_cells(study, change):
    return replace(study, cells=[new for cell in study.cells if (new := change(cell))])


def failed(cell):
    return replace(cell, transcript=None, normalised=None, errors=None, failure="timed out")


@pytest.fixture(scope="module")
def study(study_of, settings):
    def effect(voice):
        return 2.0 * (voice["engine"] == "beta") + 0.6 * (voice["pitch"] > 0)

    return study_of(settings(), 30, (3.0, 2.0, 2.0), effect)


@pytest.fixture(scope="module")
def result(study):
    return presented(study)


def test_recognizers_are_ranked_with_ties_beside_plain_wer(study, result):
    rows = by_id(result["recognizers"])
    own = [cell for cell in study.cells if cell.recognizer == "r0"]
    assert rows["r0"]["wer"] == sum(cell.errors for cell in own) / sum(cell.words for cell in own)
    assert rows["r0"]["wer_interval"][0] < rows["r0"]["wer"] < rows["r0"]["wer_interval"][1]
    assert [(rows[id]["rank"], rows[id]["ties"]) for id in ("r0", "r1")] == [([1, 1], []), ([2, 3], ["r2"])]
    assert [pair["tie"] for pair in result["differences"]] == [False, False, True]
    assert result["converged"]


def test_voices_and_factors_show_the_planted_effects_and_no_others(result):
    assert {voice["attributes"]["engine"] for voice in result["voices"][:12]} == {"alpha"}
    factors = by_id(result["factors"])
    assert {name for name, row in factors.items() if row["grouped"]["p"] < 0.05} == {"engine", "pitch", "voice"}
    assert (factors["engine"]["hardest"], factors["pitch"]["hardest"]) == ("beta", "+3")
    assert factors["engine"]["anova"]["eta_squared"] > 0.5
    assert result["factors_left_out"] == [{"id": "rate", "reason": "it has one level (1)"}]
    assert [(row["voices"], row["clips"]) for row in result["gender_within_locale"]] == [(2, 180)] * 4


def test_curves_fall_as_speech_gets_harder(result):
    for curve, fingerprint in zip(result["recognizer_curves"], result["fingerprints"], strict=True):
        assert curve["points"][0][1] > curve["points"][-1][1] + 0.2
        accuracy = np.array(fingerprint["accuracy"])
        assert (accuracy[-1] > accuracy[0]).all()
        assert accuracy[:, 0].mean() > accuracy[:, -1].mean()
    assert min(clip["difficulty"] for clip in result["hardest"]) > result["distribution"]["quantiles"][-1]


def test_the_short_list_ranks_as_it_claims(study, result):
    chosen = {sentence["id"] for sentence in result["short_list"]["sentences"]}
    assert len(chosen) <= 15
    short = by_id(explain(with_cells(study, lambda cell: cell.sentence in chosen and cell))["voices"])
    pairs = [
        short[a["id"]]["wer"] < short[b["id"]]["wer"]
        for place, a in enumerate(result["voices"])
        for b in result["voices"][place + 1 :]
        if b["id"] not in a["ties"] and a["wer"] < b["wer"]
    ]
    assert result["short_list"]["pairs_in_order"]["voices"]["chosen"] == pytest.approx(np.mean(pairs))
    assert np.mean(pairs) > 0.95


def test_a_sentence_repeated_by_every_voice_is_not_fresh_evidence(study_of, settings):
    """One recognizer fails on one sentence, 24 times over. Counted as 24 clips, that would separate the two."""
    study = study_of(settings(), 12, (2.0, 2.0))
    study = with_cells(
        study, lambda c: replace(c, errors=c.words - 1) if (c.sentence, c.recognizer) == ("s0", "r1") else c
    )
    assert explain(study)["differences"][0]["tie"]


def test_a_failed_call_is_missing_and_not_a_zero(study, result):
    """The best recognizer is left with only the hard voices: its WER rises past the others', but not its place."""
    easy = {id for id, voice in study.voices.items() if voice.attributes["engine"] == "alpha"}
    gapped = presented(with_cells(study, lambda c: failed(c) if c.recognizer == "r0" and c.voice in easy else c))
    first, second, _ = gapped["recognizers"]
    assert (first["id"], first["failed"], first["rank"]) == ("r0", 360, [1, 1])
    assert first["wer"] > second["wer"] - 0.05 > result["recognizers"][0]["wer"]
    assert first["ability"] == pytest.approx(result["recognizers"][0]["ability"], abs=0.02)
    assert gapped["failures"] == [
        {"recognizer": "r0", "voice": None, "reason": "timed out", "cause": "outside", "cells": 360}
    ]


def test_a_recognizer_that_never_answered_is_listed(study):
    last = presented(with_cells(study, lambda c: failed(c) if c.recognizer == "r0" else c))["recognizers"][-1]
    assert (last["id"], last["wer"], last["ability"], last["failed"]) == ("r0", None, None, 720)
    with pytest.raises(InputError, match=r"every call in the study failed.*timed out"):
        explain(with_cells(study, failed))


def test_beta3_agrees_on_the_order(study, result):
    other = presented(study, "beta3")
    assert other["recognizers"][0]["id"] == "r0"
    qualities = [[by_id(each["voices"])[id]["quality"] for id in study.voices] for each in (result, other)]
    assert np.corrcoef(qualities)[0, 1] > 0.9


def test_one_recognizer_still_ranks_the_voices(study):
    result = presented(replace(with_cells(study, lambda c: c.recognizer == "r1" and c), recognizers=["r1"]))
    assert {voice["attributes"]["engine"] for voice in result["voices"][:10]} == {"alpha"}
    assert result["differences"] == []


def test_without_voices_a_cut_transcript_is_the_recognizers_fault_and_not_the_sentences(study_of):
    study = study_of([{}], 60, (2.0, 2.0, 2.0))
    easiest = explain(study)["sentences"][-1]["id"]

    def change(cell):
        cut = (cell.sentence, cell.recognizer) == (easiest, "r0")
        return replace(cell, voice=None, cut_short=cut, errors=cell.words - 1 if cut else cell.errors)

    result = presented(replace(with_cells(study, change), voices={}))
    assert (result["voices"], result["fingerprints"], list(by_id(result["factors"]))) == ([], [], ["length"])
    assert easiest in by_id(result["sentences"][30:])
    row = by_id(result["recognizers"])["r0"]
    assert row["cut_short"] == len(result["cut_short"]) == 1
    assert row["wer_uncut"] < row["wer"]


def test_voices_that_say_different_sentences(study):
    sentences = {cell.speech: Sentence(cell.speech, cell.speech, cell.speech) for cell in study.cells}
    result = presented(replace(with_cells(study, lambda c: replace(c, sentence=c.speech)), sentences=sentences))
    assert {voice["attributes"]["engine"] for voice in result["voices"][:12]} == {"alpha"}
    assert by_id(result["factors"])["engine"]["grouped"]["p"] < 0.01
    assert "different sentences" in result["notes"][0]


def test_noise_is_a_factor_but_no_fault_of_a_voice(study_of, settings):
    study = study_of(settings(4, (0.0,)), noises=(None, 10.0))
    result = presented(study)
    noise = by_id(result["factors"])["noise"]
    assert (noise["easiest"], noise["hardest"]) == ("clean", "10 dB")
    assert noise["grouped"]["p"] < 0.01
    assert result["voices"] == explain(with_cells(study, lambda c: c.noise is None and c))["voices"]
    assert len(clip_difficulty(study)) == 160


def test_repeated_takes_are_added_together(study_of, settings):
    study = study_of(settings(4, (0.0,)))
    twice = replace(study, cells=[*study.cells, *(replace(c, speech=c.speech + "b") for c in study.cells)])
    assert list(by_id(presented(twice)["voices"])) == list(by_id(explain(study)["voices"]))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda c: replace(c, errors=0), "every response is the same"),
        (lambda c: c.speech == "s0/0" and c, "at least two items"),
        (lambda c: (c.recognizer == "r0") == (c.sentence < "s2") and c, "disconnected"),
    ],
)
def test_a_study_that_cannot_be_fitted_still_has_its_wer(study, change, cause):
    result = presented(with_cells(study, change))
    assert all(row["ability"] is None and row["wer"] >= 0 for row in result["recognizers"])
    assert cause in result["notes"][0]


@pytest.mark.parametrize("seed", range(25))
def test_any_ragged_study_is_reported(study_of, settings, seed):
    rng = np.random.default_rng(seed)
    voices = [
        {name: value for name, value in voice.items() if rng.random() < 0.85}
        for voice in settings(rng.integers(1, 6), (-2.0, 2.0)[: rng.integers(1, 3)])
    ]
    abilities = rng.normal(2, 2, rng.integers(1, 5))
    study = study_of(voices, rng.choice([1, 2, 3, 12]), abilities, noises=(None, 5.0)[: rng.integers(1, 3)], seed=seed)
    study = with_cells(study, lambda cell: failed(cell) if cell != study.cells[0] and rng.random() < 0.3 else cell)
    result = presented(study, ("counts", "beta3")[seed % 2])
    assert sum(row["cells"] + row["failed"] for row in result["recognizers"]) == len(study.cells)
    for name, estimate in ("recognizers", "ability"), ("voices", "quality"), ("sentences", "difficulty"):
        for row in result[name]:
            assert row[estimate] is None or row[f"{estimate}_interval"][0] <= row[estimate] <= 1


def test_words_and_phones_that_a_voice_gets_wrong(study):
    def verdict(cell):
        if cell.speech == "s0/0":
            return Pronunciation("wrong_text", 0, (WordScore("Think", 0, "omission", (PhoneScore("TH", 0),)),))
        lisps = study.voices[cell.voice].attributes["speaker"] == "v1"
        first = PhoneScore("TH", 10, "substitution", "S") if lisps else PhoneScore("TH", 95)
        think = WordScore("Think", first.score, "mispronunciation" if lisps else None, (first, PhoneScore("IH1", 99)))
        return Pronunciation("scored", first.score, (think, WordScore("a", 99, None, (PhoneScore("AH0", 99),))))

    voices = study.voices | {"setting0": replace(study.voices["setting0"], trained_on=True)}
    result = presented(replace(study, voices=voices, pronunciations={c.speech: verdict(c) for c in study.cells}))
    rows = by_id(result["pronunciation"])
    assert list(rows)[-1] == "v1"
    assert [(word["word"], word["wrong"], word["said"]) for word in rows["v1"]["words"]] == [("think", 90, 90)]
    assert rows["v1"]["phones"][0]["faults"] == [{"sound": "θ", "error": "substitution", "heard": "s", "count": 90}]
    assert (rows["v0"]["words"], rows["v0"]["not_scored"]) == ([], 1)
    assert [id for id, row in rows.items() if row["trained_on"]] == ["v0"]
    assert panel_html(result, "").count(b"trained on this voice") == 1
