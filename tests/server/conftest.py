import base64
import io
import json
import logging
import socket
import threading
import time
import wave
from contextlib import ExitStack

import httpx
import numpy as np
import pytest

from elocute.audio import RATE, load
from elocute.server.app import create_app
from elocute.server.azure.routes import PATH
from elocute.server.listening import listen, web_server
from elocute.server.settings import Settings


class Client(httpx.Client):
    """Of a real server on loopback. By default it sends a reading of "Bug."."""

    def __init__(self, port, audio):
        super().__init__(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=60)
        self.port, self.audio = port, audio

    def score(self, audio=None, text="bug", headers=None, **fields):
        files = {"audio": ("clip.wav", self.audio if audio is None else audio, "audio/wav")}
        return self.post("/v1/score", files=files, data={"text": text, **fields}, headers=headers)

    def assess(self, audio=None, text="bug", headers=None, url=PATH + "?language=en-US", **parameters):
        header = base64.b64encode(json.dumps({"ReferenceText": text, **parameters}).encode())
        headers = {"Pronunciation-Assessment": header, "Content-Type": "audio/wav", **(headers or {})}
        return self.post(url, content=self.audio if audio is None else audio, headers=headers)

    def begin(self, *headers, text="bug"):
        """A socket on which the head of a request to Azure's endpoint has been sent."""
        header = base64.b64encode(json.dumps({"ReferenceText": text}).encode()).decode()
        head = [f"POST {PATH}?language=en-US HTTP/1.1", "Host: localhost", f"Pronunciation-Assessment: {header}"]
        connection = socket.create_connection(("127.0.0.1", self.port), timeout=30)
        connection.sendall("\r\n".join([*head, *headers, "", ""]).encode())
        return connection

    def wait_for_pending(self, count):
        deadline = time.monotonic() + 30
        while self.get("/health").json()["pending"] != count:
            assert time.monotonic() < deadline
            time.sleep(0.01)


@pytest.fixture
def serve(scorer, clip):
    """Starts a server with the given settings. The test fails if the server logs an error."""
    errors = []
    handler = logging.Handler(logging.ERROR)
    handler.emit = errors.append
    with ExitStack() as stack:

        def start(scorer=scorer, idle_scorer=None, **options):
            settings = Settings(**options)
            listener = stack.enter_context(listen("127.0.0.1", 0, settings))
            port = listener.getsockname()[1]
            server = web_server(create_app(scorer, settings, idle_scorer), settings)
            for log in map(logging.getLogger, ("uvicorn.error", "asyncio")):
                log.addHandler(handler)
                stack.callback(log.removeHandler, handler)
            thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
            thread.start()
            stack.callback(thread.join)
            stack.callback(setattr, server, "should_exit", True)
            return stack.enter_context(Client(port, clip("bug").read_bytes()))

        yield start
    assert errors == []


@pytest.fixture
def client(serve):
    return serve()


@pytest.fixture(scope="session")
def wav():
    def encode(samples):
        file = io.BytesIO()
        with wave.open(file, "wb") as out:
            out.setparams((1, 2, RATE, 0, "NONE", ""))
            out.writeframes((np.asarray(samples) * 32767).astype("<i2").tobytes())
        return file.getvalue()

    return encode


@pytest.fixture(scope="session")
def bug_wav(wav, clip):
    return wav(load(clip("bug")))
