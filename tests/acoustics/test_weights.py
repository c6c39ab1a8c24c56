"""The encoder's download, against a hub on loopback."""

import hashlib
import json
import os
import re
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from safetensors.numpy import save

from elocute import InputError
from elocute.acoustics import weights
from elocute.acoustics.weights import WHISPER_BASE, Checkpoint, encoder_weights

FILE = save({"model.encoder.conv1.bias": np.ones(3, np.float32), "model.decoder.bias": np.zeros(3, np.float32)})
CHECKPOINT = Checkpoint("maker/model", "a" * 40, hashlib.sha256(FILE).hexdigest())


@pytest.fixture
def hub():
    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            server.requests.append(self.path)
            server.agents.add(self.headers["User-Agent"])
            self.send_response(200)
            self.send_header("X-Repo-Commit", CHECKPOINT.revision)
            self.send_header("ETag", f'"{CHECKPOINT.sha256}"')
            self.send_header("Content-Length", str(len(server.file)))
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(server.file)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.file, server.url = [], FILE, f"http://127.0.0.1:{server.server_port}"
        server.agents = set()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def run(folder, endpoint, *arguments):
    """In its own process, since the hub's client reads its settings once."""
    settings = {"HF_ENDPOINT": endpoint, "HF_HOME": folder / "hub", "ELOCUTE_CACHE": folder / "cache"}
    settings |= {"NO_PROXY": "127.0.0.1"}
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("HF_", "ELOCUTE_"))}
    return subprocess.run([sys.executable, *arguments], env=inherited | settings, capture_output=True, text=True)


def fetch(folder, endpoint):
    code = (
        f"import json; from elocute.acoustics.weights import *; print(json.dumps(list(encoder_weights({CHECKPOINT}))))"
    )
    return run(folder, endpoint, "-c", code)


def test_the_hub_is_asked_once(tmp_path, hub):
    assert json.loads(fetch(tmp_path, hub.url).stdout) == ["conv1.bias"]
    assert f"/maker/model/resolve/{CHECKPOINT.revision}/model.safetensors" in hub.requests
    assert all(path.startswith("/maker/model/") for path in hub.requests)
    assert not re.search("torch|agent", " ".join(hub.agents))  # what the client's telemetry adds
    hub.requests.clear()
    assert json.loads(fetch(tmp_path, hub.url).stdout) == ["conv1.bias"]
    assert not hub.requests


def test_damage_to_either_cache_is_mended(tmp_path, hub):
    fetch(tmp_path, hub.url)
    [ours], [theirs] = (tmp_path / "cache").iterdir(), (tmp_path / "hub").rglob("model.safetensors")
    whole = ours.read_bytes()
    for damaged in [ours], [ours, theirs]:
        hub.requests.clear()
        for path in damaged:
            path.write_bytes(path.read_bytes()[:-2] + b"!!")
        assert fetch(tmp_path, hub.url).returncode == 0
        assert (ours.read_bytes(), bool(hub.requests)) == (whole, theirs in damaged)


def test_a_cache_with_no_checksum_of_its_own_still_opens(tmp_path, monkeypatch):
    tensors = encoder_weights(WHISPER_BASE)
    monkeypatch.setenv("ELOCUTE_CACHE", str(tmp_path))
    monkeypatch.setattr(weights, "hub_file", None)
    (path := tmp_path / f"encoder-{WHISPER_BASE.sha256[:16]}.safetensors").write_bytes(save(tensors))
    assert encoder_weights(WHISPER_BASE).keys() == tensors.keys()
    with path.open("r+b") as file:
        file.seek(40_000_000)
        file.write(bytes(4_000_000))
    with pytest.raises(InputError, match="cannot download"):
        encoder_weights(WHISPER_BASE)


def test_a_wrong_checksum_is_refused_and_not_cached(tmp_path, hub):
    hub.file = FILE[:-1] + b"!"
    assert "does not have the checksum" in fetch(tmp_path, hub.url).stderr
    assert not (tmp_path / "cache").exists()


def test_an_unreachable_hub_is_one_line(tmp_path, closed_port, clip):
    done = run(tmp_path, closed_port, "-m", "elocute", "score", clip("bear"), "We call it bear.")
    assert done.returncode == 2
    assert done.stderr.count("\n") == 1
    assert "cannot download openai/whisper-base" in done.stderr


def test_a_local_folder_replaces_the_hub(tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        encoder_weights(CHECKPOINT, tmp_path)
    (tmp_path / "model.safetensors").write_bytes(FILE)
    assert list(encoder_weights(CHECKPOINT, tmp_path)) == ["conv1.bias"]
