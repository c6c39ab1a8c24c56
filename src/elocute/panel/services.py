"""Call engines that wait on a service: from threads of this process, so that a cap holds for the whole run."""

import threading
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any, Self

from elocute.panel.engines.base import Engine
from elocute.panel.engines.registry import Recipe
from elocute.panel.jobs import Job, Outcome, Pending, attempt

GIVE_UP_AFTER = 25  # new failures in a row: a wrong voice name would otherwise be tried for every cell


class Services:
    """Starts the calls at once. `save` is called on the threads, one at a time, and never after the block ends."""

    def __init__(
        self, engines: Mapping[Recipe | None, Engine], pending: Iterable[Pending], save: Callable[[Job, Outcome], None]
    ) -> None:
        self._engines, self._save = engines, save
        self._streaks: Counter[str] = Counter()
        self.abandoned: dict[str, str] = {}  # ids, and why
        self._stopped: dict[Recipe | None, str] = {}
        self._lock = threading.Lock()
        self._closed = False
        self._error: BaseException | None = None
        queues: dict[type, SimpleQueue[Pending]] = {}
        self._versions = {recipe: str(engine.version()) for recipe, engine in engines.items()}
        for each in pending:
            queues.setdefault(type(engines[each.recipe]), SimpleQueue()).put(each)
        # Daemons, so that Ctrl-C does not wait for a slow reply.
        self._threads = [
            threading.Thread(target=self._drain, args=(queue,), daemon=True)
            for kind, queue in queues.items()
            for _ in range(min(e.concurrency for e in engines.values() if type(e) is kind and e.concurrency))
        ]

    def __enter__(self) -> Self:
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, error: Any, *_: object) -> None:
        try:
            if error is None:
                for thread in self._threads:
                    thread.join()
                self.check()
        finally:
            with self._lock:
                self._closed = True

    def check(self) -> None:
        """Raises what stopped a thread, such as a full disk."""
        if self._error:
            raise self._error

    def _drain(self, queue: SimpleQueue[Pending]) -> None:
        try:
            with suppress(Empty):
                while not (self._closed or self._error):
                    self._call(queue.get_nowait())
        except BaseException as error:
            self._error = self._error or error

    def _call(self, pending: Pending) -> None:
        make, recipe, name, failed_before = pending
        with self._lock:
            if recipe in self._stopped:
                self.abandoned.setdefault(name, self._stopped[recipe])
            if self._closed or name in self.abandoned:
                return
            job = make()
        outcome = attempt(job, self._engines[recipe], self._versions[recipe])
        with self._lock:
            if self._closed:
                return
            self._save(job, outcome)
            # A cell that always fails must not keep those after it from being tried.
            self._streaks[name] = self._streaks[name] + (not failed_before) if outcome.failure else 0
            if outcome.failure and outcome.stopped:
                self.abandoned[name] = self._stopped.setdefault(recipe, outcome.failure)
            elif outcome.failure and self._streaks[name] >= GIVE_UP_AFTER:
                self.abandoned[name] = f"{GIVE_UP_AFTER} calls failed in a row, the last with: {outcome.failure}"
