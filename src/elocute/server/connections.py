"""Bounds on connections, which uvicorn lacks: their number, and the time to send a head or to take a reply."""

import asyncio
import json
from typing import Any, override

from uvicorn.protocols.http.h11_impl import H11Protocol

from elocute.server.settings import Settings

_BODY = json.dumps({"detail": "the server has too many connections: try again in a moment"})
_FULL = (
    "HTTP/1.1 503 Service Unavailable\r\nConnection: close\r\nRetry-After: 1\r\n"
    f"Content-Type: application/json\r\nContent-Length: {len(_BODY)}\r\n\r\n{_BODY}"
).encode()


def bounded_protocol(settings: Settings) -> type[asyncio.Protocol]:
    idle: dict[Connection, asyncio.TimerHandle] = {}  # those that wait for a request's head, longest first

    class Connection(H11Protocol):
        _unread: asyncio.TimerHandle | None = None  # runs while the client is not taking its reply

        @override
        def connection_made(self, transport: Any) -> None:
            super().connection_made(transport)
            if len(self.connections) > settings.max_connections:
                # An idle one makes room, so that silent clients cannot keep out one who has a request.
                if (other := next((other for other in idle if not other._unread), None)) is None:
                    transport.write(_FULL)
                    transport.close()
                else:
                    other._drop()
            self._await_head()

        @override
        def connection_lost(self, exc: Exception | None) -> None:
            self._stop_waiting()
            if self._unread:
                self._unread.cancel()
            super().connection_lost(exc)

        @override
        def handle_events(self) -> None:
            before = self.cycle
            super().handle_events()
            if self.cycle is not before:
                self._stop_waiting()

        @override
        def on_response_complete(self) -> None:
            self._await_head()
            super().on_response_complete()

        @override
        def pause_writing(self) -> None:
            super().pause_writing()
            self._unread = self.loop.call_later(2 * settings.patience, self._drop)

        @override
        def resume_writing(self) -> None:
            super().resume_writing()
            if self._unread:
                self._unread.cancel()
                self._unread = None

        def _await_head(self) -> None:
            self._stop_waiting()
            if self in self.connections:
                idle[self] = self.loop.call_later(settings.head_seconds, self._time_out)

        def _stop_waiting(self) -> None:
            if timer := idle.pop(self, None):
                timer.cancel()

        def _time_out(self) -> None:
            if self._unread:
                self._await_head()
            else:
                self._drop()

        def _drop(self) -> None:
            self._stop_waiting()
            self.connections.discard(self)
            self.transport.abort()

    return Connection
