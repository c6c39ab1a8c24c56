import io

import numpy as np
import pytest
from rich.console import Console

from elocute.audio import RATE, load
from elocute.classroom import summarise
from elocute.reports.classroom import class_html
from elocute.reports.summaries import show_class
from elocute.reports.terminal import show
from elocute.scoring.quality import measure_quality, microphone_fault
from elocute.scoring.results import Quality


@pytest.fixture(scope="module")
def speech(clip):
    return load(clip("garden"))


def noisy(samples, snr):
    return samples + np.random.default_rng(0).normal(0, samples.std() / 10 ** (snr / 20), len(samples))


@pytest.mark.parametrize("snr", [5, 10, 20])
def test_snr_follows_the_noise_whatever_the_level_or_padding(speech, snr):
    for samples in noisy(speech, snr), noisy(speech, snr) / 100, np.pad(noisy(speech, snr), 5 * RATE):
        assert measure_quality(samples).snr == pytest.approx(snr, abs=4)


def test_clipping_is_found_at_any_level(speech):
    assert measure_quality(speech).clipped == 0
    cut = (speech / np.quantile(np.abs(speech), 0.8)).clip(-1, 1)
    assert [measure_quality(x).clipped for x in (cut, cut / 10)] == pytest.approx([0.2, 0.2], abs=0.01)


def test_silence_and_a_single_sample_have_numbers():
    assert measure_quality(np.zeros(RATE)) == measure_quality(np.ones(1)) == Quality(0, 0)


def test_only_a_low_score_of_a_poor_recording_is_put_down_to_the_microphone():
    assert "noise" in microphone_fault("scored", 60, Quality(5, 0))
    assert "distorted" in microphone_fault("wrong_text", 0, Quality(30, 0.3))
    assert microphone_fault("scored", 90, Quality(5, 0.3)) is microphone_fault("scored", 20, Quality(30, 0)) is None


def test_the_terminal_and_the_class_report_say_so(scorer, speech, garden, capsys):
    text = f"{garden} Nobody read these last few words at all."
    results = {"Quiet": scorer.score((speech, RATE), text), "Noisy": scorer.score((noisy(speech, 5), RATE), text)}
    for name, result in results.items():
        show(result, Console(file=(shown := io.StringIO())))
        assert ("microphone" in shown.getvalue()) == (name == "Noisy")
    records = [{"id": name, "speaker": name} | result.to_dict() for name, result in results.items()]
    earlier = {name: value for name, value in records[1].items() if name != "quality"} | {"speaker": "Earlier"}
    summary = summarise([*records, earlier])
    assert [row["speaker"] for row in summary["poor_recordings"]] == ["Noisy"]
    assert class_html(summary, "class").count(b"check the microphone") == 1
    show_class(summary)
    assert "microphone's doing: Noisy (1)" in capsys.readouterr().out
