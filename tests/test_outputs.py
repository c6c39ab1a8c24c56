"""Every output replaces only an empty file or its own earlier self, unless it is forced."""

import json
import re
import shutil

import pytest

from elocute.cli import main

COMMANDS = [
    "score bug.opus bug --html",
    "score bug.opus bug --textgrid",
    "batch class --text bug --workers 1 --out",
    "batch class --text bug --workers 1 --out out.jsonl --csv",
    "class-report results.jsonl --out",
    "class-report results.jsonl --csv",
    "irt fit table.csv --model rasch --save-scale",
    "irt fit table.csv --model rasch --plot",
    "panel export study.db --out",
    "panel report study.db --out",
]


@pytest.fixture
def run(tmp_path, monkeypatch, clip, scorer):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("elocute.scoring.scorer.Scorer", lambda *_, **__: scorer)
    (tmp_path / "class").mkdir()
    for name in "bug.opus", "class/bug.opus":
        shutil.copy(clip("bug"), name)
    record = {"id": "a", "speaker": "Ana"} | scorer.score(clip("bug"), "bug").to_dict()
    (tmp_path / "results.jsonl").write_text(json.dumps(record) + "\n")
    (tmp_path / "table.csv").write_text("a,b,c\n1,0,0\n1,1,0\n0,1,1\n1,0,1\n")
    rows = [f"{n},we call it {'bear ' * n},{who},we call {'it ' * who}" for n in range(1, 5) for who in range(2)]
    (tmp_path / "cells.csv").write_text("\n".join(["utterance,reference,recognizer,transcript", *rows]))
    assert main(["panel", "import", "cells.csv", "--store", "study.db"]) == 0
    return lambda command: main(command.split())


@pytest.mark.parametrize("command", COMMANDS)
def test_the_rule(run, tmp_path, command, capsys):
    for theirs in b"PK\3\4 my notes", b"<!doctype html>\n<p>My page", (tmp_path / "cells.csv").read_bytes():
        (path := tmp_path / "notes.html").write_bytes(theirs)
        assert run(f"{command} notes.html") == 2
        assert "--force" in capsys.readouterr().err
        assert path.read_bytes() == theirs
    path.chmod(0o600)
    assert run(f"{command} notes.html --force") == run(f"{command} notes.html") == 0
    assert path.read_bytes() != theirs
    assert path.stat().st_mode & 0o777 == 0o600
    path.write_bytes(b"")
    assert run(f"{command} notes.html") == 0


@pytest.mark.parametrize("command", [*COMMANDS[:2], COMMANDS[4]])
def test_a_corrected_output_is_theirs(run, tmp_path, command):
    assert run(f"{command} out") == 0
    written = (path := tmp_path / "out").read_bytes()
    path.write_bytes(corrected := written.replace(b"bug", b"bag"))
    assert (run(f"{command} out"), path.read_bytes()) == (2, corrected)
    # An earlier release wrote no seal, and Praat drops it.
    path.write_bytes(re.sub(rb"Elocute sha256:\w+", b"", written))
    assert run(f"{command} out") == (2 if "textgrid" in command else 0)


def test_another_kind_of_output_is_kept_and_no_force_overwrites_an_input(run):
    assert run("score bug.opus bug --html page.html") == 0
    assert run("class-report results.jsonl --out page.html") == 2
    assert run("score bug.opus bug --html bug.opus --force") == 2


def test_a_folder_batch_takes_videos_and_names_what_it_passes_over(run, tmp_path, capsys):
    for name in "video.AVI", "voice.dss", *(f"{n}.jpg" for n in range(12)):
        shutil.copy("bug.opus", tmp_path / "class" / name)
    assert run("batch class --text bug --workers 1 --out class/out.jsonl") == 0
    said = capsys.readouterr().err
    assert "and 2 more such; 'voice.dss'" in said
    assert "2 scored, 0 already done, 0 failed, 13 passed over" in said
