"""From an upload to its reply, through a bounded queue."""

import asyncio
import json
from collections.abc import Callable
from functools import partial
from typing import Any

from fastapi import HTTPException, Request, Response
from starlette.requests import ClientDisconnect

from elocute.audio import RATE, Floats, TooLong, load
from elocute.errors import InputError
from elocute.scoring.results import Result
from elocute.scoring.scorer import Scorer
from elocute.server.scheduler import Abandoned, Job, Scheduler
from elocute.server.settings import Settings
from elocute.server.uploads import BadField, Upload

type Present = Callable[[Result], dict[str, Any]]

LARGEST_UPLOADS_HELD = 4  # for each worker
SHORT = 10.0  # seconds. Such recordings have a queue of their own, which longer ones cannot fill
_SMALL = 1 / 25  # of the largest upload. Such uploads have room of their own too
_SLOWEST_UPLOAD = 500  # bytes a second; speech that is streamed at Opus's lowest rate makes 750


class Service:
    """Its counts are touched only on the event loop, so they need no lock."""

    def __init__(self, scorer: Scorer, idle_scorer: Scorer, settings: Settings) -> None:
        self._scorer, self._idle_scorer, self._settings = scorer, idle_scorer, settings
        self._places = settings.workers + settings.queue
        self._scheduler = Scheduler(settings.workers, 2 * self._places)
        self._room = LARGEST_UPLOADS_HELD * settings.workers * settings.max_bytes
        self._jobs: set[Job] = set()

    @property
    def pending(self) -> int:
        """Recordings being scored or waiting."""
        return len(self._jobs)

    async def answer(self, request: Request, upload: Upload, present: Present) -> Response:
        """A slow upload holds only the bytes that it has sent, and takes its place in the queue when it is whole."""
        size = int(request.headers.get("content-length", 0))
        upload.check_size(size)
        self._check_room(size)
        self._check_place(upload.guess_seconds(size))
        try:
            await self._read(request, upload)
            if isinstance(reply := await self._in_turn(request, upload, present), BadField):
                raise reply
            return Response(reply, media_type="application/json")
        except asyncio.CancelledError:
            raise _busy("the server is stopping") from None
        finally:
            self._room += upload.size
            upload.audio.close()

    def close(self) -> None:
        self._scheduler.close()

    def _check_room(self, size: int) -> None:
        largest = self._settings.max_bytes
        if self._room < (-largest if size <= _SMALL * largest else 0):
            raise _busy()

    def _check_place(self, seconds: float) -> None:
        ahead = sum(job.seconds <= SHORT for job in self._jobs) if seconds <= SHORT else self.pending
        if ahead >= self._places or self.pending >= 2 * self._places:
            raise _busy()

    async def _read(self, request: Request, upload: Upload) -> None:
        loop, patience = asyncio.get_running_loop(), self._settings.patience
        start = loop.time()
        try:
            async with asyncio.timeout(patience) as limit:
                async for piece in request.stream():
                    self._room -= len(piece)
                    upload.write(piece)
                    self._check_room(upload.size)
                    allowed = min(patience + upload.size / _SLOWEST_UPLOAD, self._settings.upload_seconds)
                    limit.reschedule(min(loop.time() + patience, start + allowed))
        except TimeoutError:
            raise HTTPException(408, f"the upload stalled or was too slow, after {loop.time() - start:.0f} s") from None
        upload.finish()

    async def _in_turn(self, request: Request, upload: Upload, present: Present) -> bytes | BadField:
        scorer = self._scorer if self.pending else self._idle_scorer
        job = Job(partial(self._score, scorer, upload, present), upload.guess_seconds(upload.size))
        self._check_place(job.seconds)
        reply: asyncio.Future[bytes | BadField] = asyncio.wrap_future(job.reply)
        gone: asyncio.Future[Any] = asyncio.ensure_future(request.receive())  # all that can follow the body
        gone.add_done_callback(lambda _: self._scheduler.abandon(job))
        self._jobs.add(job)
        self._scheduler.submit(job)
        try:
            return await reply
        except Abandoned:
            raise ClientDisconnect from None
        finally:
            self._jobs.remove(job)
            gone.cancel()

    def _score(self, scorer: Scorer, upload: Upload, present: Present, job: Job) -> bytes | BadField:
        """A refusal is returned: raised, its traceback would keep the samples until the collector ran."""
        try:
            samples = self._decode(upload)
            if not self._scheduler.measured(job, len(samples) / RATE):
                del samples
                self._scheduler.wait(job)
                samples = self._decode(upload)
        except InputError as error:
            return BadField(413 if isinstance(error, TooLong) else 400, "audio", str(error))
        upload.audio.close()
        try:
            scorer = scorer.with_strictness(upload.strictness) if upload.strictness else scorer
            result = scorer.score((samples, RATE), upload.text, phones=upload.phones, accent=upload.accent)
        except InputError as error:
            return BadField(400, "text", str(error))
        return json.dumps(present(result), separators=(",", ":")).encode()

    def _decode(self, upload: Upload) -> Floats:
        upload.audio.seek(0)
        return load(upload.audio, max_minutes=self._settings.max_minutes)


def _busy(why: str = "the server is busy") -> HTTPException:
    return HTTPException(503, f"{why}: try again in a moment", {"Retry-After": "1"})
