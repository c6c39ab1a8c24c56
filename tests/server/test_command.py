import os
import re
import shutil
import signal
import socket
import ssl
import subprocess
import sys
from contextlib import ExitStack, suppress

import httpx
import pytest

from elocute.server.listening import greeting
from elocute.server.settings import KEY_VARIABLE


@pytest.fixture(autouse=True)
def no_key(monkeypatch):
    monkeypatch.delenv(KEY_VARIABLE, raising=False)


@pytest.fixture
def binds(monkeypatch):
    """The addresses that the command tried to bind. None is really bound."""
    tried = []

    def record(address, **_):
        tried.append(address[0])
        raise PermissionError(13, "")

    monkeypatch.setattr(socket, "create_server", record)
    return tried


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "0", "192.0.2.1"])
def test_only_loopback_is_bound_without_a_key(host, refusal, binds, monkeypatch):
    assert KEY_VARIABLE in refusal("serve", "--host", host)
    monkeypatch.setenv(KEY_VARIABLE, "")
    assert "not be empty" in refusal("serve", "--host", host)
    assert binds == []
    monkeypatch.setenv(KEY_VARIABLE, "a-test-key")
    assert "cannot listen" in refusal("serve", "--host", host)
    assert len(binds) == 1


def test_the_default_is_loopback(refusal, binds):
    assert "port 8000" in refusal("serve")
    assert binds == ["127.0.0.1"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--port 70000", "65535"),
        ("--workers 0", "workers"),
        ("--queue -1", "queue"),
        ("--max-megabytes nan", "megabytes"),
        ("--max-minutes 0", "minutes"),
        ("--max-minutes 41", "40 minutes"),
        ("--allow-origin example.com", "not an origin"),
        ("--allow-origin https://example.com/app", "not an origin"),
        ("--allow-origin *", "every web site"),
        ("--tls-key key.pem", "needs --tls-cert"),
        ("--tls-cert absent.pem", "absent.pem does not exist"),
        ("--tls-cert pyproject.toml", "not a PEM certificate"),
    ],
)
def test_bad_options_are_refused_before_listening(options, cause, refusal, binds, monkeypatch, request):
    monkeypatch.chdir(request.config.rootpath)
    assert cause in refusal("serve", *options.split())
    assert binds == []


def test_the_greeting_gives_an_address_that_a_browser_opens():
    assert "http://[::1]:80/ " in greeting("::1", 80, tls=False)
    assert "https://localhost:80/ " in greeting("0.0.0.0", 80, tls=True)
    assert ["Without TLS" in greeting(host, 80, tls=False) for host in ("127.0.0.1", "0.0.0.0")] == [False, True]


def test_a_port_in_use_is_named(refusal):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"port {port}: Address already in use" in refusal("serve", "--port", port)


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
def test_the_command_serves_tls_with_a_key_and_stops_quietly(tmp_path, clip, scorer):
    certificate, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    making = "openssl req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=elocute -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*making.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    command = [sys.executable, "-m", "elocute", "serve", "--port", "0", "--tls-cert", certificate, "--tls-key", key]
    command += ["--max-connections", "8"]
    environment = os.environ | {KEY_VARIABLE: "a-test-key"}
    with subprocess.Popen(
        command, env=environment, text=True, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as server:
        try:
            url = re.search(r"https://127\.0\.0\.1:\d+", server.stderr.readline())[0]
            trust, form = ssl.create_default_context(cafile=certificate), {"text": "bug"}
            address = "127.0.0.1", int(url.rpartition(":")[2])
            with ExitStack() as stack:  # handshakes that never start make room for later ones
                silent = [stack.enter_context(socket.create_connection(address, timeout=5)) for _ in range(5)]
                with suppress(ConnectionResetError):
                    assert silent[0].recv(1) == b""
            with httpx.Client(base_url=url, verify=trust, trust_env=False, timeout=60) as client:
                files = {"audio": clip("bug").read_bytes()}
                assert client.post("/v1/score", files=files, data=form).status_code == 401
                reply = client.post("/v1/score", files=files, data=form, headers={"Authorization": "Bearer a-test-key"})
            assert reply.json() == scorer.score(clip("bug"), "bug").to_dict()
            server.send_signal(signal.SIGINT)
            assert server.communicate(timeout=30) == ("", "")
        finally:
            server.kill()
