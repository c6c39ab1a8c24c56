import socket
import time
from contextlib import ExitStack, suppress

import pytest


def connect(client):
    return socket.create_connection(("127.0.0.1", client.port), timeout=30)


def until_closed(connection):
    received = b""
    with suppress(ConnectionError):
        while piece := connection.recv(2**16):
            received += piece
    return received


def trickle(connection, piece):
    """Sends until the server answers or hangs up. The pauses are far shorter than any limit on a stall."""
    connection.settimeout(0.02)
    for _ in range(1500):
        try:
            connection.sendall(piece)
            return connection.recv(1000)
        except TimeoutError:
            continue
        except ConnectionError:
            return b""
    raise AssertionError("the server is still listening")


def test_headers_that_never_end_are_hung_up_on(serve):
    client = serve(head_seconds=0.3)
    with connect(client) as silent, connect(client) as slow, connect(client) as second:
        second.sendall(b"GET /health HTTP/1.1\r\nHost: localhost\r\n\r\nGET /hea")
        slow.sendall(b"GET / HTTP/1.1\r\nX-Slow: ")
        assert trickle(slow, b"a") == until_closed(silent) == b""
        assert until_closed(second).count(b"HTTP/1.1 200") == 1


def test_an_upload_that_trickles_or_never_ends_is_refused(serve):
    for piece, limits in (b"a", {}), (bytes(100), {"max_minutes": 0.001}):
        with serve(patience=0.3, **limits).begin("Content-Length: 1000000") as connection:
            assert trickle(connection, piece).startswith(b"HTTP/1.1 408")


def test_a_client_that_does_not_take_its_replies_is_dropped(serve):
    client = serve(patience=0.1)
    with connect(client) as connection:
        connection.sendall(b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n" * 500)
        connection.settimeout(0.02)
        with pytest.raises(ConnectionError):
            for _ in range(1500):
                connection.sendall(b"G")
                time.sleep(0.02)


def test_idle_connections_make_room_and_busy_ones_do_not(serve):
    client = serve(max_connections=3, head_seconds=600)
    with ExitStack() as stack:
        first, *_ = (stack.enter_context(connect(client)) for _ in range(3))
        for _ in range(3):
            busy = stack.enter_context(client.begin("Content-Length: 100", "Expect: 100-continue"))
            assert busy.recv(1000).startswith(b"HTTP/1.1 100")
        assert until_closed(first) == b""
        assert until_closed(stack.enter_context(connect(client))).startswith(b"HTTP/1.1 503")
