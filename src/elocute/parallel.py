"""Run many jobs on local processes or on a Dask cluster, through one loop.

with Executor(scheduler=address) as executor:
    for done in executor.run(function, jobs):
        save(done.job, done.value, done.failure)
"""

import logging
import multiprocessing
import os
import signal
import sys
import threading
import time
import uuid
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from queue import Empty, SimpleQueue
from typing import Any, Self, cast

from elocute.errors import InputError, require_extra

CONNECT_SECONDS = 5
KILLED = "its worker died every time that it was tried (a crash, or too little memory)"
_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


class Fatal(InputError):
    """Ends the whole run. A job raises it when no other job could succeed either."""


@dataclass(frozen=True)
class Done[Job, Value]:
    job: Job
    value: Value | None  # None after a failure
    failure: str | None  # one line


def usable_cores() -> int:
    """The cores that this process may use, given its affinity and its container's quota."""
    from joblib import cpu_count

    return int(cpu_count())


class Executor:
    """`workers` local processes (by default, one a core), or the Dask cluster whose scheduler is at `scheduler`.

    Functions, jobs and values must be picklable. A job whose worker dies is run again, but is reported once.
    """

    def __init__(self, workers: int | None = None, scheduler: str | None = None) -> None:
        if workers is not None and scheduler is not None:
            raise InputError("give either a number of workers or a scheduler: a cluster has its own workers")
        if workers is not None and workers < 1:
            raise InputError(f"the number of workers must be 1 or more, not {workers}")
        self._pool = _Processes(workers or usable_cores()) if scheduler is None else _Cluster(scheduler)
        self._token = uuid.uuid4().hex

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.close()

    def run[Job, Value](self, function: Callable[[Job], Value], jobs: Iterable[Job]) -> Iterator[Done[Job, Value]]:
        """Each job's outcome, as it finishes. Jobs are drawn only as there is room for them."""
        fresh = iter(jobs)
        flying: dict[Any, Job] = {}
        finished: SimpleQueue[Any] = SimpleQueue()
        suspects: deque[Job] = deque()

        def launch(job: Job) -> Any:
            future = self._pool.submit(partial(_execute, self._token, function, job))
            flying[future] = job
            future.add_done_callback(finished.put)
            return future

        alone = None
        while True:
            # A worker may have died of another job, or of their memory together: so a suspect is tried alone.
            if suspects and not flying:
                alone = launch(suspects.popleft())
            while not suspects and alone not in flying and len(flying) < self._pool.room():
                try:
                    job = next(fresh)
                except StopIteration:
                    break
                launch(job)
            if not flying:
                return
            try:
                future = finished.get(timeout=1)
            except Empty:  # a cluster may have grown
                continue
            job = flying.pop(future)
            outcome = self._pool.collect(future)
            if isinstance(outcome, Fatal):
                raise outcome
            if outcome is not None:
                yield Done(job, *outcome)
            elif future is alone:
                yield Done(job, None, KILLED)
            else:
                suspects.append(job)


_Outcome = tuple[Any, str | None] | Fatal
_Call = Callable[[], _Outcome]


class _Kept(threading.local):
    """Kept by thread, since a Dask worker may have several and a recognizer may not be shared."""

    def __init__(self) -> None:
        self.objects: dict[Hashable, Any] = {}
        self.by_executor: dict[str, dict[Hashable, Any]] = {}

    def enter(self, token: str) -> None:
        # A cluster outlives a run. The next must read its files afresh, and two may be sharing the worker.
        self.objects = self.by_executor[token] = self.by_executor.pop(token, {})
        if len(self.by_executor) > 2:
            del self.by_executor[next(iter(self.by_executor))]


_kept = _Kept()


def kept[Value](key: Hashable, load: Callable[[], Value]) -> Value:
    """Inside a job: what `load` returns, loaded once in this worker for this `Executor`."""
    if key not in _kept.objects:
        _kept.objects[key] = load()
    return cast(Value, _kept.objects[key])


def _execute[Job](token: str, function: Callable[[Job], object], job: Job) -> _Outcome:
    _kept.enter(token)
    try:
        return function(job), None
    except Fatal as error:
        return error
    except Exception as error:
        return None, _one_line(error)


def _one_line(error: BaseException) -> str:
    text = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
    return " ".join(text.splitlines())


class _Processes:
    """A thread for each process. In the standard pool, one death fails every job and hides which was the cause."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._threads = ThreadPoolExecutor(count)
        self._workers: dict[int, tuple[BaseProcess, Connection]] = {}
        self._lock = threading.Lock()
        self._closed = False

    def room(self) -> int:
        return 3 * self._count  # so that no worker waits while the caller saves a result

    def submit(self, call: _Call) -> Any:
        return self._threads.submit(self._attempt, call)

    def collect(self, future: Any) -> _Outcome | None:
        return cast(_Outcome | None, future.result())

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for process, _ in self._workers.values():
                process.kill()
        self._threads.shutdown(cancel_futures=True)
        for thread in list(self._workers):
            self._bury(thread)

    def _attempt(self, call: _Call) -> _Outcome | None:
        thread, started = threading.get_ident(), False
        for _ in range(2):
            try:
                pipe = self._workers[thread][1] if thread in self._workers else self._start(thread)
                started = True
                pipe.send(call)
                return cast(_Outcome, pipe.recv())
            except EOFError, ConnectionError:
                self._bury(thread)
        if started:
            return None
        return Fatal("worker processes cannot start; a script must do its work under `if __name__ == '__main__':`")

    def _start(self, thread: int) -> Connection:
        context = multiprocessing.get_context("spawn")  # a fork of a process with threads can hang
        with self._lock, one_thread():
            if self._closed:
                raise CancelledError
            ours, theirs = context.Pipe()
            process = context.Process(target=_serve, args=(theirs,), daemon=True)
            with theirs:
                process.start()
            self._workers[thread] = process, ours
        ours.recv()
        return ours

    def _bury(self, thread: int) -> None:
        with self._lock:
            process, pipe = self._workers.pop(thread)
            process.kill()
            process.join()
            pipe.close()


@contextmanager
def one_thread() -> Iterator[None]:
    """Numeric libraries size their thread pools as they load, from the environment that a process starts with."""
    before = {name: os.environ[name] for name in _THREAD_LIMITS if name in os.environ}
    os.environ.update(dict.fromkeys(_THREAD_LIMITS, "1"))
    try:
        yield
    finally:
        for name in _THREAD_LIMITS:
            del os.environ[name]
        os.environ.update(before)


def _serve(pipe: Connection) -> None:
    # Ctrl-C is the parent's to handle. A handler, unlike SIG_IGN, is not passed on to the programs that a job runs.
    signal.signal(signal.SIGINT, lambda *_: None)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with suppress(EOFError, ConnectionError):
        pipe.send("ready")
        while True:
            pipe.send(pipe.recv()())


def _end_with_parent() -> None:
    cast(BaseProcess, multiprocessing.parent_process()).join()
    os._exit(1)


class _Cluster:
    def __init__(self, address: str) -> None:
        require_extra("cluster", "distributed")
        import distributed

        self._dask: Any = distributed
        self._address = address
        self._size, self._sized_at = -1, -float("inf")
        with ExitStack() as stack:
            log = logging.getLogger("distributed")  # it logs a traceback for each error that it also raises
            stack.callback(log.setLevel, log.level)
            log.setLevel(logging.CRITICAL)
            try:
                self._client = self._dask.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
            except (OSError, ValueError, TypeError, RuntimeError) as error:
                raise InputError(
                    f"no Dask scheduler answers at {address!r}: give the address that `dask scheduler` printed, "
                    "such as tcp://HOST:8786"
                ) from error
            stack.callback(self._client.close)
            self._stack = stack.pop_all()

    def room(self) -> int:
        if time.monotonic() - self._sized_at > 2:
            with self._connected():
                size = sum(self._client.nthreads().values())
            if size == 0 != self._size:
                print(f"Waiting for a worker to join the cluster at {self._address}", file=sys.stderr)
            self._size, self._sized_at = size, time.monotonic()
        return 3 * max(self._size, 1)

    def submit(self, call: _Call) -> Any:
        with self._connected():
            return self._client.submit(call, key=f"elocute-{uuid.uuid4().hex}")

    def collect(self, future: Any) -> _Outcome | None:
        with self._connected():
            try:
                return cast(_Outcome, future.result())
            except self._dask.KilledWorker:
                return None
            finally:
                future.release()

    def close(self) -> None:
        self._stack.close()

    @contextmanager
    def _connected(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # a job's own errors come back as values, so this one is the cluster's
            if isinstance(error, OSError | CancelledError) or self._client.status != "running":
                raise Fatal(f"lost the Dask scheduler at {self._address}: run again to resume") from error
            raise Fatal(
                f"the cluster cannot run the work ({_one_line(error)}): "
                "install this release of Elocute on the scheduler and on every worker"
            ) from error
