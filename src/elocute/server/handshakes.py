"""TLS, begun by us: asyncio tells a server of a connection only after its handshake, too late to count or time it."""

import asyncio
import ssl
from typing import Any, override

from elocute.server.settings import Settings


def after_handshake(
    protocol: type[asyncio.Protocol], tls: ssl.SSLContext, settings: Settings
) -> type[asyncio.Protocol]:
    shaking: dict[asyncio.Transport, asyncio.Task[None]] = {}  # longest first

    class Handshake(asyncio.Protocol):
        def __init__(self, **options: Any) -> None:
            self._options, self._early = options, bytearray()

        @override
        def connection_made(self, transport: Any) -> None:
            transport.pause_reading()  # or the client's greeting would come here, and not to TLS
            if len(shaking) > settings.max_connections // 4:
                shaking.pop(oldest := next(iter(shaking))).cancel()
                oldest.abort()
            shaking[transport] = asyncio.create_task(self._secure(transport))

        @override
        def data_received(self, data: bytes) -> None:
            self._early += data  # a request can come with the handshake's last message

        async def _secure(self, plain: asyncio.Transport) -> None:
            loop, limit = asyncio.get_running_loop(), settings.head_seconds
            try:
                secure = await loop.start_tls(plain, self, tls, server_side=True, ssl_handshake_timeout=limit)
            except OSError:
                return
            finally:
                shaking.pop(plain, None)
            if secure and not secure.is_closing():
                secure.set_protocol(connection := protocol(**self._options))
                connection.connection_made(secure)
                if self._early and not secure.is_closing():
                    connection.data_received(bytes(self._early))

    return Handshake
