import csv
import json
import shutil
import subprocess
import sys
import time
import wave

import numpy as np
import pytest
from filelock import FileLock

from elocute import InputError
from elocute.audio import RATE, load
from elocute.batch import Tally, read_results, score_batch
from elocute.cli import main
from elocute.tables import read_table

ROWS = "id,audio,text,speaker\na,bear.opus,We call it bear.,=ana\nb,bug.opus,bug,bo\nc,change.opus,kick,bo\n"
BATCH_FIELDS = ("elocute_format", "id", "audio", "speaker", "fingerprint")


def scores(record):
    return {key: value for key, value in record.items() if key not in BATCH_FIELDS}


def ids(path):
    return [json.loads(line)["id"] for line in path.read_text().splitlines()]


@pytest.fixture(scope="module")
def finished(tmp_path_factory, clip):
    folder = tmp_path_factory.mktemp("batch")
    for name in ("bear", "bug", "change"):
        shutil.copy(clip(name), folder)
    (folder / "m.csv").write_text(ROWS)
    assert score_batch(folder / "m.csv", folder / "out.jsonl", csv=folder / "out.csv", workers=2) == Tally(scored=3)
    return folder


@pytest.fixture
def here(finished, tmp_path, monkeypatch):
    """A copy of a finished batch, as the working folder."""
    shutil.copytree(finished, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def run(**options):
    return score_batch("m.csv", "out.jsonl", workers=1, **options)


def test_the_same_scores_as_python_and_the_command_line(finished, scorer, capsys):
    records = list(read_results(finished / "out.jsonl"))
    assert [(r["id"], r["audio"], r["speaker"]) for r in records] == [
        ("a", "bear.opus", "=ana"),
        ("b", "bug.opus", "bo"),
        ("c", "change.opus", "bo"),
    ]
    for record, text in zip(records, ["We call it bear.", "bug", "kick"], strict=True):
        assert scores(record) == scorer.score(finished / record["audio"], text).to_dict()
    assert main(["score", str(finished / "bear.opus"), "We call it bear.", "--json"]) == 0
    assert scores(records[0]) == json.loads(capsys.readouterr().out)


def test_the_same_file_from_a_cluster(here, scheduler):
    assert main(["batch", "m.csv", "--out", "dask.jsonl", "--scheduler", scheduler]) == 0
    assert (here / "dask.jsonl").read_bytes() == (here / "out.jsonl").read_bytes()


def test_the_summary(finished):
    table = read_table(finished / "out.csv")
    records = list(read_results(finished / "out.jsonl"))
    assert list(map(float, table.column("total"))) == [record["scores"]["total"] for record in records]
    assert table.column("words") == ["4", "1", "1"]
    assert list(csv.reader((finished / "out.csv").read_text().splitlines()))[1][1] == "'=ana"


def test_bad_rows_are_recorded_and_tried_again(here, capfd):
    (here / "late.wav").write_text("not audio")
    (here / "m.csv").write_text(ROWS + "d,gone.wav,Hi,\ne,late.wav,bug,\nf,bug.opus,...,\ng,.,Hi,\nh,bug.opus,bugs,\n")
    with pytest.raises(SystemExit, match="1"):
        main(["batch", "m.csv", "--out", "out.jsonl", "--csv", "out.csv", "--workers", "1"])
    out, err = capfd.readouterr()
    assert out == ""
    assert "1 scored, 3 already done, 4 failed" in err
    assert "d: cannot read" in err
    failures = [record for record in read_results("out.jsonl") if "failure" in record]
    assert [list(record) for record in failures] == [["elocute_format", "id", "audio", "speaker", "failure"]] * 4
    assert read_table("out.csv").column("status").count("failed") == 4

    shutil.copy("bug.opus", "late.wav")
    assert run() == Tally(scored=1, reused=4, failed=3)
    assert ids(here / "out.jsonl") == list("abcdefgh")


def test_a_finished_batch_is_left_as_it_is(here, finished):
    (here / "bug.opus").unlink()
    (here / "out.jsonl").chmod(0o600)
    assert run() == Tally(reused=3)
    assert (here / "out.jsonl").read_bytes() == (finished / "out.jsonl").read_bytes()
    assert (here / "out.jsonl").stat().st_mode & 0o777 == 0o600
    assert not list(here.glob(".*"))


@pytest.mark.parametrize(("keep", "reused"), [(5, 0), (-200, 2), (-1, 3)])
def test_a_half_written_last_line(here, keep, reused):
    whole = (here / "out.jsonl").read_bytes()
    (here / "out.jsonl").write_bytes(whole[:keep])
    assert len(list(read_results("out.jsonl"))) == reused
    assert run() == Tally(scored=3 - reused, reused=reused)
    assert (here / "out.jsonl").read_bytes() == whole


def test_resuming_after_a_kill(here):
    (here / "many.csv").write_text("audio,text\n" + "bug.opus,bug\n" * 30)
    out = here / "many.jsonl"
    command = [sys.executable, "-m", "elocute", "batch", "many.csv", "--out", out, "--workers", "1"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and not (out.exists() and out.read_bytes().count(b"\n") >= 2):
            time.sleep(0.005)
        process.kill()
    before = len(list(read_results(out)))
    assert 2 <= before < 30
    assert score_batch("many.csv", out, workers=1) == Tally(scored=30 - before, reused=before)
    assert ids(out) == ["bug", *(f"bug#{number}" for number in range(2, 31))]


def test_changed_inputs_are_scored_again_and_the_old_results_kept(here, scorer):
    before = (here / "out.jsonl").read_bytes()
    shutil.copy("change.opus", "bug.opus")
    (here / "m.csv").write_text(ROWS.replace("We call it bear.", "We call it beer.").rpartition("c,change")[0])
    assert run() == Tally(scored=2, superseded=here / "out.jsonl.old1")
    assert (here / "out.jsonl.old1").read_bytes() == before
    assert list(map(scores, read_results("out.jsonl"))) == [
        scorer.score("bear.opus", "We call it beer.").to_dict(),
        scorer.score("change.opus", "bug").to_dict(),
    ]


def test_a_new_lexicon_is_a_changed_input(here):
    (here / "out.jsonl.old1").write_text("mine")
    (here / "words.txt").write_text("bug B AE1 G\n")
    assert run(lexicon="words.txt") == Tally(scored=3, superseded=here / "out.jsonl.old2")
    assert list(read_results("out.jsonl"))[1]["words"][0]["phones"][1]["phone"] == "AE1"
    assert (here / "out.jsonl.old1").read_text() == "mine"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("m.csv --out m.csv", "would overwrite the manifest"),
        ("m.csv --out out.jsonl --csv m.csv", "would overwrite the manifest"),
        ("m.csv --out bear.opus", "not an earlier results file"),
        ("m.csv --out out.csv", "not an earlier results file"),
        ("m.csv --out theirs.jsonl", "not an earlier results file"),
        ("m.csv --out theirs.json", "not an earlier results file"),
        ("m.csv --out .", "is a folder"),
        ("m.csv --out new.jsonl --csv other.csv", "not an earlier summary"),
        ("other.csv --out out.jsonl", "results of other recordings"),
        ("m.csv --out out.jsonl --lexicon theirs.json", "theirs.json"),
        ("m.csv --out out.jsonl --model .", "model.json"),
        ("m.csv --out out.jsonl --text ...", "word"),
        ("m.csv --out out.jsonl --workers 0", "1 or more"),
        ("none.csv --out out.jsonl", "does not exist"),
    ],
)
def test_a_refusal_changes_no_file(here, refusal, arguments, cause):
    (here / "theirs.jsonl").write_text('{"id": "a", "audio": "bear.opus", "failure": "x"}\n')
    (here / "theirs.json").write_text('{"a": 1')
    (here / "other.csv").write_text("audio,text\nbug.opus,bug\n")
    before = {path: path.read_bytes() for path in here.iterdir()}
    assert cause in refusal("batch", *arguments.split())
    assert {path: path.read_bytes() for path in here.iterdir()} == before


def test_a_model_that_cannot_load_ends_the_run(here):
    with pytest.raises(InputError, match=r"model\.safetensors does not exist"):
        score_batch("m.csv", "new.jsonl", encoder=".", workers=1)
    assert not list(read_results("new.jsonl"))


def test_two_runs_cannot_share_a_file(here):
    with FileLock(here / ".out.jsonl.lock"), pytest.raises(InputError, match="another run"):
        run()


def test_kaldi_segments_are_cut_and_commands_never_run(here, scorer):
    first, second = ((load(f"{name}.opus") * 32767).astype(np.int16) for name in ("bear", "bug"))
    with wave.open("both.wav", "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes(first.tobytes() + second.tobytes())
    (here / "wav.scp").write_text("r both.wav\np touch ran |\n")
    (here / "segments").write_text(f"u1 r 0 {len(first) / RATE}\nu2 r {len(first) / RATE} -1\nu3 r 1 99\nu4 p 0 1")
    (here / "text").write_text("u1 We call it bear.\nu2 bug\nu3 A\nu4 A")
    assert score_batch(".", "kaldi.jsonl", workers=1) == Tally(scored=2, failed=2)
    one, two, three, four = read_results("kaldi.jsonl")
    assert scores(one) == scorer.score((first, RATE), "We call it bear.").to_dict()
    assert scores(two) == scorer.score((second, RATE), "bug").to_dict()
    assert "past the end" in three["failure"]
    assert "never run" in four["failure"]
    assert not (here / "ran").exists()
    assert score_batch(".", "kaldi.jsonl", workers=1) == Tally(reused=2, failed=2)


def test_joined_files_are_read_without_their_repeats(here):
    (here / "joined.jsonl").write_bytes((here / "out.jsonl").read_bytes() * 2)
    assert list(read_results("joined.jsonl")) == list(read_results("out.jsonl"))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"id": "x"', "line 4 of"),
        ('{"id": "x", "audio": "a.wav", "text": "A"}', "line 4 of"),
        ("[]", "line 4 of"),
        ('{"elocute_format": 2, "id": "x"}', "upgrade"),
    ],
)
def test_a_line_that_is_no_result_is_named(here, line, cause):
    (here / "out.jsonl").write_text((here / "out.jsonl").read_text() + line + "\n")
    with pytest.raises(InputError, match=cause):
        list(read_results("out.jsonl"))


def test_another_strictness_is_scored_afresh_and_an_unknown_one_is_refused(here):
    with pytest.raises(InputError, match="harsh"):
        run(strictness="harsh")
    assert run(strictness="lenient").scored == 3
    assert {record["strictness"] for record in read_results("out.jsonl")} == {"lenient"}
    assert run(strictness="lenient").reused == 3
    assert run(strictness="lenient", accent="gb").scored == 3
