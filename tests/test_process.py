"""What a new process leaves behind, and what it can print."""

import os
import subprocess
import sys

import pytest

from elocute.acoustics.weights import cache_folder


@pytest.fixture
def run(tmp_path, scorer):
    """With an empty home, and none of the variables that turn telemetry off. `scorer` has filled the cache."""
    (home := tmp_path / "home").mkdir()
    kept = {name: os.environ[name] for name in ("PATH", "PYTHONPATH", "SYSTEMROOT") if name in os.environ}
    kept |= {"HOME": home, "USERPROFILE": home, "ELOCUTE_CACHE": cache_folder(), "OMP_NUM_THREADS": "1"}

    def run(*arguments, **variables):
        done = subprocess.run([sys.executable, *arguments], env=kept | variables, capture_output=True, cwd=tmp_path)
        assert done.returncode == 0, done.stderr
        assert list(home.iterdir()) == []
        return done.stdout

    return run


def test_scoring_leaves_the_home_empty_and_prints_to_a_pipe_without_ipa(run, clip):
    shown = run("-m", "elocute", "score", clip("bear"), "We call it bear.", PYTHONIOENCODING="cp1252").decode("cp1252")
    assert "bear" in shown
    assert "\\u026a" in shown


def test_workers_leave_the_home_empty(run, clip, tmp_path):
    (tmp_path / "list.csv").write_text(f"audio,text\n{clip('bug')},bug\n")
    run("-m", "elocute", "batch", "list.csv", "--out", "out.jsonl", "--workers", "1")
    assert '"scored"' in (tmp_path / "out.jsonl").read_text()


def test_other_engines_on_the_same_runtime_leave_the_home_empty(run):
    code = "import elocute.panel.engines.piper, piper, faster_whisper.vad as vad; print(vad.get_vad_model())"
    assert b"Silero" in run("-c", code)
