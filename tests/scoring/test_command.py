import json
import subprocess
import sys
from pathlib import Path

import pytest
from praatio import textgrid

from elocute.cli import main

EXAMPLE = Path(__file__).parents[2] / "examples" / "weather.wav"
TEXT = "I think the weather is very nice today."


def test_the_example_shows_its_mistake(capsys):
    assert main(["score", str(EXAMPLE), TEXT]) == 0
    shown = " ".join(capsys.readouterr().out.split())
    assert "/n/ sounded like /l/" in shown
    assert 'It sounded like "lice"' in shown
    assert shown.count("/ sounded like") == 1


def test_json_is_the_python_result(capsys, scorer):
    assert main(["score", str(EXAMPLE), TEXT, "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == scorer.score(EXAMPLE, TEXT).to_dict()


def test_markup_in_the_text_stays_text(capsys, clip):
    assert main(["score", str(clip("bug")), "[red]bug[/blue]", "--phones", "B AH1 G"]) == 0
    assert "red]bug[/blue" in capsys.readouterr().out


def test_textgrid(tmp_path, clip, scorer):
    path, text = tmp_path / "out.TextGrid", "Please open the big window."
    assert main(["score", str(clip("repeat")), text, "--textgrid", str(path)]) == 0
    grid = textgrid.openTextgrid(str(path), includeEmptyIntervals=False, reportingMode="error")
    words = [word for word in scorer.score(clip("repeat"), text).words if word.start is not None]
    assert [(start, end) for start, end, _ in grid.getTier("words").entries] == [(w.start, w.end) for w in words]
    assert [label for *_, label in grid.getTier("phones").entries] == [p.phone for w in words for p in w.phones]


@pytest.mark.parametrize("content", [b"", b"RIFF\0\0\0\0WAVEfmt broken", b"<html>not audio</html>"])
def test_a_file_that_is_not_audio(refusal, tmp_path, content):
    (tmp_path / "bad.wav").write_bytes(content)
    assert "bad.wav is empty, damaged or not audio" in refusal("score", tmp_path / "bad.wav", TEXT)


def test_other_bad_input(refusal, tmp_path):
    assert "missing.wav does not exist" in refusal("score", tmp_path / "missing.wav", TEXT)
    assert "directory" in refusal("score", tmp_path, TEXT)
    assert "text" in refusal("score", EXAMPLE, " ")
    assert "QQ" in refusal("score", EXAMPLE, "I", "--phones", "QQ")
    assert "not a model folder" in refusal("score", EXAMPLE, TEXT, "--model", tmp_path)
    assert "TEXT" in refusal("score", EXAMPLE)


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"numpy", "av", "onnxruntime"}),
        (["score", str(EXAMPLE), TEXT], {"torch", "transformers", "scipy", "huggingface_hub"}),
    ],
)
@pytest.mark.usefixtures("scorer")  # which caches the encoder
def test_heavy_libraries_stay_unloaded(arguments, unwanted):
    command = [sys.executable, "-X", "importtime", "-m", "elocute", *arguments]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "elocute.cli" in imported
    assert not imported & unwanted


def test_scoring_prints_no_warning_even_when_all_are_shown(clip):
    command = [sys.executable, "-W", "default", "-m", "elocute", "score", clip("bear"), "We call it bear."]
    assert subprocess.run(command, capture_output=True, check=True).stderr == b""
