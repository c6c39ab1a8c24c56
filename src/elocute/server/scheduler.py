"""Share the workers among recordings, so that a short one never waits for a long one to end.

A job runs in a thread of its own, and only while it holds a worker. Wherever scoring gives way, the worker may pass to
a shorter job. The oldest job is still owed a share of the time, so a stream of short ones cannot starve it.
"""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from elocute.turns import supervisor

LONG = 30.0  # seconds of audio, from which a job that is set aside holds much memory
LONG_PER_WORKER = 2  # long jobs that may be under way
TURN = 0.15  # seconds that a job keeps its worker, which is enough for a sentence
_OWED = 1 / 3  # seconds to the oldest job, for each that another takes while it waits
_SPEED = 50  # seconds of audio scored in a second, roughly


class Abandoned(Exception):
    """Nobody waits for the result any more."""


@dataclass(eq=False)
class Job:
    work: Callable[[Job], Any]
    seconds: float  # of audio: a guess, until `Scheduler.measured`
    reply: Future[Any] = field(default_factory=Future)
    go: threading.Event = field(default_factory=threading.Event)  # set while it holds a worker
    started: bool = False
    has_room: bool = False  # to be one of the long jobs under way
    abandoned: bool = False
    used: float = 0.0
    since: float = 0.0  # the start of its turn

    @property
    def size(self) -> float:
        return max(self.seconds, self.used * _SPEED)


class Scheduler:
    def __init__(self, workers: int, most_jobs: int, clock: Callable[[], float] = time.monotonic) -> None:
        self._workers, self._clock = workers, clock
        # Nearly all of a call is spent outside the GIL, so threads fill the cores, and share one copy of the model.
        self._threads = ThreadPoolExecutor(most_jobs + workers, "scoring")
        self._lock = threading.Lock()
        self._jobs: list[Job] = []  # oldest first
        self._owed = 0.0

    def submit(self, job: Job) -> None:
        job.reply.set_running_or_notify_cancel()  # only `abandon` may end it
        with self._lock:
            self._jobs.append(job)
            self._dispatch()

    def abandon(self, job: Job) -> None:
        """Its reply is `Abandoned`: at once if it has not started, or else when it next gives way."""
        with self._lock:
            if job not in self._jobs:
                return
            job.abandoned = True
            if job.started:
                job.go.set()  # to unwind, which takes no time
            else:
                self._jobs.remove(job)
                job.reply.set_exception(Abandoned())

    def measured(self, job: Job, seconds: float) -> bool:
        """Correct the guess. If False, there is no room yet: let go of memory, and `wait`."""
        with self._lock:
            job.seconds = seconds
            job.has_room = seconds > LONG and self._may_run(job)
            self._dispatch()
            return self._may_run(job)

    def wait(self, job: Job) -> None:
        """Offer the worker to the others, and return when it is this job's turn."""
        with self._lock:
            if not job.abandoned:
                self._end_turn(job)
                self._dispatch()
        job.go.wait()
        if job.abandoned:
            raise Abandoned

    def close(self) -> None:
        for job in self._jobs[::-1]:
            self.abandon(job)
        self._threads.shutdown(wait=False)

    def _give_way(self, job: Job) -> None:
        if job.abandoned or self._clock() - job.since >= TURN:
            self.wait(job)

    def _run(self, job: Job) -> None:
        try:
            with supervisor.set(partial(self._give_way, job)):
                finish = partial(job.reply.set_result, job.work(job))
        except Abandoned:  # a new one, as its traceback would keep the recording in memory
            finish = partial(job.reply.set_exception, Abandoned())
        except BaseException as error:
            finish = partial(job.reply.set_exception, error)
        with self._lock:
            self._end_turn(job)
            self._jobs.remove(job)
            self._dispatch()
        finish()

    def _end_turn(self, job: Job) -> None:
        took, oldest = self._clock() - job.since, self._oldest()
        job.used += took
        if job is oldest:
            self._owed = min(self._owed - took, 0) if self._owed > 0 else self._owed
        elif oldest and not oldest.go.is_set():
            self._owed += _OWED * took
        job.go.clear()

    def _oldest(self) -> Job | None:
        return next(filter(self._may_run, self._jobs), None)

    def _may_run(self, job: Job) -> bool:
        if job.has_room or job.seconds <= LONG:
            return True
        # The last room is the oldest's, or a stream of shorter ones would keep it out.
        oldest = next(other for other in self._jobs if other.seconds > LONG)
        taken = sum(other.has_room for other in self._jobs) + (job is not oldest and not oldest.has_room)
        return taken < LONG_PER_WORKER * self._workers

    def _dispatch(self) -> None:
        while sum(job.go.is_set() for job in self._jobs) < self._workers:
            waiting = [job for job in self._jobs if not job.go.is_set() and self._may_run(job)]
            if not waiting:
                return
            is_owed = self._owed > 0 and waiting[0] is self._oldest()
            job = waiting[0] if is_owed else min(waiting, key=lambda job: job.seconds if job.has_room else job.size)
            job.has_room, job.since = job.seconds > LONG, self._clock()
            job.go.set()
            if not job.started:
                job.started = True
                self._threads.submit(self._run, job)
