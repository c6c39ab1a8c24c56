import shutil
from contextlib import ExitStack
from pathlib import Path
from threading import Thread

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from elocute.audio import RATE, load, transcode
from elocute.server.app import create_app
from elocute.server.listening import listen, web_server
from elocute.server.settings import Settings

_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--use-fake-device-for-media-stream",
]
# Headless Chromium has no voices. These stand in for them, and keep what they were asked to say.
_VOICES = """
    window.spoken = [];
    window.voices = [
        {name: "Google US English", lang: "en-US", localService: false, default: true},
        {name: "Amelie", lang: "fr-CA", localService: true, default: false},
        {name: "Bubbles", lang: "en-US", localService: true, default: false},
        {name: "Samantha", lang: "en-US", localService: true, default: false},
    ];
    window.SpeechSynthesisUtterance = class { constructor(text) { this.text = text; } };
    speechSynthesis.getVoices = () => voices;
    speechSynthesis.speak = (utterance) => {
        spoken.push([utterance.text, utterance.voice.name, utterance.rate]);
        setTimeout(utterance.onend);
    };
"""


@pytest.fixture(scope="module")
def weather():
    return Path(__file__).parents[2] / "examples" / "weather.wav"


@pytest.fixture(scope="module")
def browser(weather, tmp_path_factory):
    """One for each module: Playwright holds an event loop, which would be in the way of other tests."""
    program = shutil.which("chromium")
    if program is None:
        pytest.skip("chromium is not on PATH")
    # It plays from the moment it is opened, and a busy machine starts to record a little later.
    microphone = tmp_path_factory.mktemp("microphone") / "weather.wav"
    microphone.write_bytes(transcode(np.pad(load(weather), (2 * RATE, 0)), "wav", "pcm_s16le"))
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        flags = [*_FLAGS, f"--use-file-for-fake-audio-capture={microphone}%noloop"]
        yield playwright.chromium.launch(executable_path=program, args=flags)


@pytest.fixture(scope="module")
def serve(scorer):
    """Starts a server on loopback and returns its address."""
    with ExitStack() as stack:

        def start(**options):
            settings = Settings(**options)
            socket = listen("127.0.0.1", 0, settings)
            server = web_server(create_app(scorer, settings), settings)
            thread = Thread(target=server.run, args=([socket],))
            thread.start()
            stack.callback(thread.join)
            stack.callback(setattr, server, "should_exit", True)
            return f"http://127.0.0.1:{socket.getsockname()[1]}/"

        yield start


@pytest.fixture(scope="module")
def address(serve):
    return serve()


@pytest.fixture
def visit(browser):
    """Opens an address. The test fails if the page throws, breaks its own policy, or asks for anything elsewhere."""
    faults = []
    with ExitStack() as stack:

        def open_page(url, **options):
            context = stack.enter_context(browser.new_context(reduced_motion="reduce", **options))
            page = context.new_page()
            page.add_init_script(_VOICES)
            page.add_init_script("addEventListener('securitypolicyviolation', (e) => reportError(e.violatedDirective))")
            page.on("pageerror", faults.append)
            page.on("request", lambda sent: sent.url.startswith((url, "blob:", "data:")) or faults.append(sent.url))
            page.goto(url)
            return page

        yield open_page
    assert faults == []
