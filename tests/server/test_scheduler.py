"""On a clock that moves only when a job takes a step, so the order of events is exact."""

import threading

import pytest

from elocute.server.scheduler import LONG, LONG_PER_WORKER, TURN, Abandoned, Job, Scheduler
from elocute.turns import give_way


class Bench:
    def __init__(self):
        self.steps = []
        self.scheduler = Scheduler(1, 100, lambda: 2 * TURN * len(self.steps))

    def submit(self, name, seconds, steps, at_step=lambda step: None):
        def work(_):
            for step in range(steps):
                self.steps.append(name)
                at_step(step)
                give_way()
            return name

        self.scheduler.submit(job := Job(work, seconds))
        return job


@pytest.fixture
def bench():
    bench = Bench()
    yield bench
    bench.scheduler.close()


def test_a_short_job_goes_ahead_at_the_next_step_of_a_long_one(bench):
    others = []

    def arrive(step):
        if step == 2:
            others.extend([bench.submit("later", 420, 5), bench.submit("short", 3, 1)])

    assert bench.submit("long", 420, 10, arrive).reply.result(30) == "long"
    assert [job.reply.result(30) for job in others] == ["later", "short"]
    assert bench.steps == ["long"] * 3 + ["short"] + ["long"] * 7 + ["later"] * 5


@pytest.mark.parametrize("seconds", [3, 2 * LONG])
def test_a_stream_of_shorter_jobs_does_not_starve_a_long_one(bench, seconds):
    def another(_=None):
        if len(bench.steps) < 200:
            bench.submit("short", seconds, 1, another)

    bench.submit("long", 420, 10, lambda step: step or another()).reply.result(30)
    assert len(bench.steps) - bench.steps[::-1].index("long") < 60


def test_few_long_jobs_are_under_way_however_they_arrive(bench):
    jobs = []

    def shorter(name):
        jobs.append(bench.submit(name, 600 - 50 * name, 6, lambda step: step or name == 5 or shorter(name + 1)))

    shorter(0)
    for job in jobs:
        job.reply.result(30)
    assert len(bench.steps) == 36
    assert max(len(set(bench.steps[:n]) & set(bench.steps[n:])) for n in range(36)) == LONG_PER_WORKER


def test_an_abandoned_job_stops_whether_it_runs_is_set_aside_or_waits(bench):
    jobs, submitted = {}, threading.Event()

    def arrive(step):
        assert submitted.wait(30)
        jobs["running"] = bench.submit("running", 3, 9, leave)
        jobs["waiting"] = bench.submit("waiting", 5, 9)

    def leave(step):
        for job in jobs.values():
            bench.scheduler.abandon(job)

    jobs["aside"] = bench.submit("aside", 420, 9, arrive)
    submitted.set()
    for name in "aside", "running", "waiting":
        assert isinstance(jobs[name].reply.exception(30), Abandoned)
    assert bench.steps == ["aside", "running"]
