import json
import os
import subprocess
import sys
import threading
from collections import Counter
from importlib import import_module
from itertools import count, islice
from pathlib import Path

import psutil
import pytest

from elocute import InputError, parallel
from elocute.parallel import KILLED, Executor, Fatal


@pytest.fixture(scope="module")
def work(importable):
    return import_module("parallel_jobs").work


@pytest.fixture(params=["processes", "cluster"])
def executor(request, work):
    options = {"workers": 2} if request.param == "processes" else {"scheduler": request.getfixturevalue("scheduler")}
    with Executor(**options) as executor:
        yield executor


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_values_and_failures(executor, work):
    outcomes = {done.job: (done.value, done.failure) for done in executor.run(work, [1, 0, "refuse", None, 2, 3])}
    assert outcomes.pop(0)[1].startswith("ZeroDivisionError: ")
    assert outcomes == {1: (60, None), 2: (30, None), 3: (20, None), "refuse": (None, "two lines"), None: (None, None)}


def test_jobs_are_drawn_only_as_there_is_room(executor, work):
    jobs = count(1)
    assert len(list(islice(executor.run(work, jobs), 10))) == 10
    assert next(jobs) <= 10 + 3 * 2  # for each of two workers


def test_an_object_is_loaded_once_a_worker(executor, work):
    seen = {done.value for _ in range(2) for done in executor.run(work, ["loaded"] * 10)}
    assert len(seen) == len({pid for pid, _, _ in seen}) <= 2
    assert os.getpid() not in {pid for pid, _, _ in seen}


def test_a_later_executor_on_the_cluster_loads_afresh(scheduler, work):
    def loaded():
        with Executor(scheduler=scheduler) as executor:
            return {done.value[1] for done in executor.run(work, ["loaded"] * 6)}

    assert not loaded() & loaded()


def test_a_killed_worker_loses_and_repeats_nothing(executor, work, tmp_path):
    jobs = [*range(1, 10), ("die once", str(tmp_path / "died")), *range(10, 20)]
    done = list(executor.run(work, jobs))
    assert (tmp_path / "died").exists()
    assert Counter(one.job for one in done) == Counter(jobs)
    assert not any(one.failure for one in done)


def test_a_job_that_kills_every_worker_fails_alone(executor, work):
    done = list(executor.run(work, [1, 2, "poison", *range(3, 12)]))
    assert len(done) == 12
    assert {one.job: one.failure for one in done if one.failure} == {"poison": KILLED}


def test_a_fatal_error_ends_the_run(executor, work):
    with pytest.raises(Fatal, match="no model"):
        list(executor.run(work, [1, "fatal", 2]))


def test_workers_have_one_thread_and_the_parent_keeps_its_own(work, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "7")
    monkeypatch.delenv("MKL_NUM_THREADS", raising=False)
    with Executor(1) as executor:
        assert next(executor.run(work, ["loaded"])).value[2] == "1"
    assert os.environ["OMP_NUM_THREADS"] == "7"
    assert "MKL_NUM_THREADS" not in os.environ


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="the system has no processor affinity")
def test_only_the_allowed_cores_are_used(work):
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(allowed)})
    try:
        with Executor() as executor:
            assert len({done.value[0] for done in executor.run(work, ["loaded"] * 10)}) == 1
    finally:
        os.sched_setaffinity(0, allowed)


def test_leaving_early_ends_busy_workers(work, tmp_path, wait_for):
    marker = tmp_path / "pid"
    with Executor(2) as executor:
        next(executor.run(work, [("hang", str(marker)), 1]))
        wait_for(lambda: marker.exists() and marker.read_text())
        worker = psutil.Process(int(marker.read_text()))
    assert has_ended(worker)


def test_no_process_outlives_a_killed_parent(tmp_path, wait_for):
    marker = tmp_path / "pid"
    script = "from elocute.parallel import Executor; from parallel_jobs import work; "
    script += f"list(Executor(2).run(work, [1, ('hang', {str(marker)!r})]))"
    with subprocess.Popen([sys.executable, "-c", script], cwd=Path(__file__).parent) as parent:
        try:
            wait_for(marker.exists)
            children = psutil.Process(parent.pid).children(recursive=True)
        finally:
            parent.kill()
    assert children
    wait_for(lambda: all(map(has_ended, children)))


def test_a_script_without_a_main_guard_is_told_so(tmp_path):
    script = "from elocute.parallel import Executor\nwith Executor(1) as executor: list(executor.run(abs, range(99)))"
    (tmp_path / "s.py").write_text(script)
    ended = subprocess.run([sys.executable, tmp_path / "s.py"], capture_output=True, text=True, timeout=60)
    assert "worker processes cannot start" in ended.stderr.splitlines()[-1]


@pytest.mark.parametrize("scheme", ["tcp", "http"])
def test_an_unreachable_scheduler_is_one_line(closed_port, refusal, clip, tmp_path, monkeypatch, scheme):
    monkeypatch.setattr(parallel, "CONNECT_SECONDS", 0.2)
    address = closed_port.replace("http", scheme)
    said = refusal("batch", clip("bear").parent, "--out", tmp_path / "out.jsonl", "--scheduler", address)
    assert f"no Dask scheduler answers at {address!r}" in said
    assert not list(tmp_path.iterdir())


def test_a_cluster_that_is_empty_then_unfit_then_lost(work, tmp_path, monkeypatch, capfd, wait_for):
    monkeypatch.setattr(parallel, "CONNECT_SECONDS", 2)
    card = tmp_path / "scheduler.json"
    command = [sys.executable, "-m", "distributed.cli.dask_scheduler", "--host", "127.0.0.1", "--port", "0"]
    command += ["--no-dashboard", "--dashboard-address", "127.0.0.1:0", "--scheduler-file", card]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as scheduler:
        try:
            wait_for(lambda: card.exists() and card.read_text().endswith("}"))
            with Executor(scheduler=json.loads(card.read_text())["address"]) as executor:
                with pytest.raises(Fatal, match="install this release of Elocute on the scheduler"):
                    list(executor.run(work, [1]))  # this scheduler cannot import it
                threading.Timer(0.3, scheduler.kill).start()
                with pytest.raises(Fatal, match="lost the Dask scheduler"):
                    list(executor.run(abs, count(1)))
        finally:
            scheduler.kill()
    assert [line[:20] for line in capfd.readouterr().err.splitlines()] == ["Waiting for a worker"]


@pytest.mark.parametrize("options", [{"workers": 0}, {"workers": 2, "scheduler": "tcp://127.0.0.1:1"}])
def test_wrong_options(options):
    with pytest.raises(InputError, match="workers"):
        Executor(**options)
