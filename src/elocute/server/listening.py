"""The socket, TLS and the web server."""

import ipaddress
import os
import socket
import ssl
from pathlib import Path

import uvicorn
from starlette.types import ASGIApp

from elocute.errors import InputError
from elocute.server.connections import bounded_protocol
from elocute.server.handshakes import after_handshake
from elocute.server.settings import KEY_VARIABLE, Settings

_HEADER_BYTES = 256_000  # Azure's clients send the whole text in a header


def listen(host: str, port: int, settings: Settings) -> socket.socket:
    """The check is made on the very address that is bound, so no name or spelling gets past it."""
    if not 0 <= port <= 65_535:
        raise InputError(f"the port must be from 0 to 65535, not {port}")
    try:
        family, *_, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))  # IPv4 before IPv6
    except (socket.gaierror, UnicodeError) as error:
        raise InputError(f"cannot find the host {host!r}") from error
    if settings.key is None and not ipaddress.ip_address(address[0]).is_loopback:
        raise InputError(f"other machines could reach {host}, so the server needs an API key: set {KEY_VARIABLE}")
    try:
        listener = socket.create_server(address, family=family)
    except OSError as error:
        raise InputError(f"cannot listen on {host} port {port}: {os.strerror(error.errno or 0)}") from error
    # Else a reply's body waits 40 ms for the client to acknowledge its head.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def greeting(host: str, port: int, tls: bool) -> str:
    address = ipaddress.ip_address(host)
    name = "localhost" if address.is_unspecified else f"[{host}]" if address.version == 6 else host
    url = f"{'https' if tls else 'http'}://{name}:{port}"
    lines = [f"Practise at {url}/ and see the API at {url}/docs. Ctrl-C stops the server."]
    if not address.is_loopback and not tls:
        lines += ["Without TLS, other machines send the key in the clear, and their browsers refuse the microphone."]
    return "\n".join(lines)


def tls_context(certificate: Path, key: Path | None) -> ssl.SSLContext:
    for path in filter(None, (certificate, key)):
        if not path.is_file():
            raise InputError(f"{path} does not exist")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    try:
        context.load_cert_chain(certificate, key)
    except ssl.SSLError as error:
        files = f"{certificate} and {key} are" if key else f"{certificate} is"
        raise InputError(f"{files} not a PEM certificate with its own private key") from error
    return context


def web_server(app: ASGIApp, settings: Settings, tls: ssl.SSLContext | None = None) -> uvicorn.Server:
    protocol = bounded_protocol(settings)
    config = uvicorn.Config(
        app,
        http=after_handshake(protocol, tls, settings) if tls else protocol,
        ws="none",
        log_level="warning",
        access_log=False,
        server_header=False,
        headers=[("X-Content-Type-Options", "nosniff")],
        h11_max_incomplete_event_size=_HEADER_BYTES,
        timeout_graceful_shutdown=round(settings.stop_seconds),
    )
    return uvicorn.Server(config)
