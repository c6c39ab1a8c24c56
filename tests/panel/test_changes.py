"""A rerun must not pass off an earlier engine's results as the present one's."""

import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

from elocute.cli import main
from elocute.errors import InputError
from elocute.panel import sound
from elocute.panel.engines.base import EngineError, Voice
from elocute.panel.engines.command import CommandRecognizer, CommandSynthesizer
from elocute.panel.engines.piper import Piper
from elocute.panel.failures import blamed
from elocute.panel.stamps import stamp
from elocute.panel.store import read_study

THREADED = {"concurrency": 2}
HEAR = "import sys; open('calls.txt', 'a').write('x'); print(open(sys.argv[1].split('=')[1]).read())"
posix = pytest.mark.skipif(sys.platform == "win32", reason="its programs are shell scripts")


def heard(study):
    return [cell.transcript for cell in study.cells]


def program(path, script="echo hello"):
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)


@pytest.mark.parametrize("changed", ["hear.py", "weights.bin", "tokens/all"])
def test_a_changed_program_or_weights_is_refused_then_redone_or_kept(bench, refusal, capfd, changed):
    (bench.folder / "tokens").mkdir()
    for name, text in {"hear.py": HEAR, "weights.bin": "red", "tokens/all": "a"}.items():
        (bench.folder / name).write_text(text)
    command = [sys.executable, "-S", "hear.py", "--weights=weights.bin", "--log", "calls.txt"]
    bench.write([THREADED], [THREADED | {"engine": "command", "command": command, "watch": ["tokens"]}])
    calls = bench.folder / "calls.txt"
    before = bench.run()
    (bench.folder / changed).touch()  # as a fresh checkout does
    assert (bench.run(), calls.read_text()) == (before, "xx")

    for option, expected in ("keep", "xx"), ("redo", "xxxx"):
        with (bench.folder / changed).open("a") as file:
            file.write("#")
        capfd.readouterr()
        assert "the recognizer 'command' has changed" in refusal(*bench.command)
        assert read_study(bench.store) == before
        bench.run("--changed", option)
        after = bench.run()
        assert calls.read_text() == expected
    assert heard(after) == [(bench.folder / "weights.bin").read_text()] * 2


def test_only_the_recording_that_changed_is_redone(bench, refusal, capfd):
    def record(name, said):
        samples = np.frombuffer(f"ann:{said}".encode(), np.uint8) * np.float32(100 / 32768)
        (bench.folder / f"{name}.wav").write_bytes(sound.to_wav(samples))

    (bench.folder / "meta.lst").write_text("u1|A prompt.|p.wav|one red fox\nu2|A prompt.|p.wav|two blue hens\n")
    record("u1", "one red fox")
    record("u2", "two blue hens")
    bench.write([{"engine": "folder", "folder": ".", "texts": "meta.lst"}], [THREADED], sentences="meta.lst").run()
    record("u2", "two blue pens")
    bench.calls()
    capfd.readouterr()
    assert "the voice 'folder:ann' has changed" in refusal(*bench.command)
    assert heard(bench.run("--workers", "1", "--changed", "redo")) == ["one red fox", "two blue pens"]
    assert bench.calls() == ["hear 0 ann:two blue pens"]


def test_pipers_weights_are_part_of_its_stamp(tmp_path):
    (tmp_path / "v.onnx.json").write_text("{}")
    stamps = set()
    for weights in b"old", b"newer", b"old":
        (tmp_path / "v.onnx").write_bytes(weights)
        stamps.add(stamp("piper", Piper(tmp_path).files_for("Hello.", Voice("v"))))
    assert len(stamps) == 2


def test_a_store_of_the_first_release_opens_whole_and_resumes(bench, refusal, capfd, monkeypatch):
    shutil.copy(Path(__file__).with_name("stored") / "study-1.db", bench.store)
    content, study = bench.store.read_bytes(), read_study(bench.store)
    assert [(cell.transcript, cell.errors, cell.failure) for cell in study.cells] == [
        ("red fox", 1, None), (None, None, "synthesis failed: lost its voice"),
    ]  # fmt: skip
    assert main(["panel", "report", str(bench.store)]) == 0
    assert bench.store.read_bytes() == content
    assert heard(bench.write([THREADED], [THREADED | {"drops": 1}]).run()) == ["red fox", "blue hens"]
    assert bench.calls() == ["hear 1 ann:two blue hens", "say ann two blue hens"]

    monkeypatch.setattr(sys.modules["toy_engines"].Ear, "version", lambda _: "ear 2")
    capfd.readouterr()
    assert "it was 'ear 1', and is 'ear 2'" in refusal(*bench.command)


def test_a_local_engine_is_blamed_for_its_own_failures_and_is_timed(bench):
    (bench.folder / "mute").touch()
    (bench.folder / "deaf").write_text("three")
    study = bench.write([{}], [{"seconds": 0.02}], sentences=["one", "two", "three"]).run()
    assert list(blamed(study).values()) == [("voice", "system"), ("recognizer", "system")]
    assert study.cells[0].seconds >= 0.02
    assert study.details[study.cells[0].speech].duration == len("ann:one") / 16_000


@posix
def test_a_program_beside_the_plan_is_started_by_its_whole_path(tmp_path):
    """Windows does not look for a relative one in the folder where it is to run."""
    program(tmp_path / "hear", 'echo "$0"')
    assert CommandRecognizer(["./hear"], folder=tmp_path).transcribe(b"") == str(tmp_path / "hear")


@posix
@pytest.mark.parametrize(
    "command",
    [["./speak.bat"], ["./Speak.CMD"], ["./cmd.exe", "/c", "speak"], ["./powershell.exe", "-NoProfile", "speak.ps1"]],
)
def test_a_sentence_never_goes_through_a_windows_shell(tmp_path, command):
    program(tmp_path / command[0], "cat")
    with pytest.raises(InputError, match=r"use \{text_file\} or standard input"):
        CommandSynthesizer([*command, "{text}"], folder=tmp_path).check()
    engine = CommandSynthesizer([*command, "{text_file}", "{name}"], folder=tmp_path)
    engine.check()
    assert engine.synthesize('Tom & "Jo" %PATH%', Voice("ann")) == b'Tom & "Jo" %PATH%'


@posix
def test_no_other_value_steers_a_batch_file(tmp_path):
    program(tmp_path / "speak.bat")
    with pytest.raises(EngineError, match=r"part of \{name\}"):
        CommandSynthesizer(["./speak.bat", "{name}"], folder=tmp_path).synthesize("Hello.", Voice("Tom&Jo"))
