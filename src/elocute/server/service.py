"""From an upload to its reply, through a bounded queue of scoring threads."""

import asyncio
import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from fastapi import HTTPException, Request, Response
from starlette.requests import ClientDisconnect

from elocute.audio import RATE, load
from elocute.scoring.results import Result
from elocute.scoring.scorer import Scorer
from elocute.server.settings import Settings
from elocute.server.uploads import Upload

type Present = Callable[[Result], dict[str, Any]]

LARGEST_UPLOADS_HELD = 4  # for each worker


class Service:
    """Its counts are touched only on the event loop, so they need no lock."""

    def __init__(self, scorer: Scorer, idle_scorer: Scorer, settings: Settings) -> None:
        self._scorer, self._idle_scorer, self._settings = scorer, idle_scorer, settings
        # Nearly all of a call is spent outside the GIL, so threads fill the cores, and share one copy of the model.
        self._threads = ThreadPoolExecutor(settings.workers, "scoring")
        self._room = LARGEST_UPLOADS_HELD * settings.workers * settings.max_bytes
        self.pending = 0  # recordings being scored or waiting

    async def answer(self, request: Request, upload: Upload, present: Present) -> Response:
        """A slow upload holds only the bytes that it has sent, and takes its place in the queue when it is whole."""
        upload.check_size(int(request.headers.get("content-length", 0)))
        self._check_room()
        try:
            await self._read(request, upload)
            self._check_room()
            return Response(await self._in_turn(request, upload, present), media_type="application/json")
        finally:
            self._room += upload.size
            upload.audio.close()

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)

    def _check_room(self) -> None:
        if self.pending >= self._settings.workers + self._settings.queue or self._room < 0:
            raise HTTPException(503, "the server is busy: try again in a moment", {"Retry-After": "1"})

    async def _read(self, request: Request, upload: Upload) -> None:
        loop, patience = asyncio.get_running_loop(), self._settings.patience
        try:
            async with asyncio.timeout(patience) as stall:
                async for piece in request.stream():
                    self._room -= len(piece)
                    upload.write(piece)
                    if self._room < 0:
                        self._check_room()
                    stall.reschedule(loop.time() + patience)
        except TimeoutError:
            raise HTTPException(408, f"the upload stalled for {patience:g} s") from None
        upload.finish()

    async def _in_turn(self, request: Request, upload: Upload, present: Present) -> bytes:
        job = self._threads.submit(self._score, self._scorer if self.pending else self._idle_scorer, upload, present)
        reply = asyncio.wrap_future(job)
        gone: asyncio.Future[Any] = asyncio.ensure_future(request.receive())  # all that can follow the body
        self.pending += 1
        try:
            await asyncio.wait([reply, gone], return_when=asyncio.FIRST_COMPLETED)
            if job.cancel():
                raise ClientDisconnect
            return await reply  # one that has started keeps its worker, and so its place, to the end
        finally:
            self.pending -= 1
            gone.cancel()

    def _score(self, scorer: Scorer, upload: Upload, present: Present) -> bytes:
        samples = load(upload.audio, max_minutes=self._settings.max_minutes)
        result = scorer.score((samples, RATE), upload.text, phones=upload.phones)
        return json.dumps(present(result), separators=(",", ":")).encode()
