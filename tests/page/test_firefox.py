"""The page's main paths in the system's Firefox, which Playwright cannot drive."""

import json
import shutil
import subprocess

import pytest
from marionette_driver import By
from marionette_driver.marionette import Marionette

from elocute.audio import load
from elocute.reports.page import result_page

TEXT = "I think the weather is very nice today."
_PREFERENCES = {
    "marionette.port": 0,
    "media.navigator.streams.fake": True,  # a tone
    "media.navigator.permission.disabled": True,
    "ui.prefersReducedMotion": 1,
}


@pytest.fixture(scope="module")
def firefox(tmp_path_factory, wait_for):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if program is None:
        pytest.skip("firefox is not on PATH")
    profile = tmp_path_factory.mktemp("profile")
    lines = (f'user_pref("{name}", {json.dumps(value)});' for name, value in _PREFERENCES.items())
    (profile / "user.js").write_text("\n".join(lines))
    command, port = [program, "--headless", "--marionette", "--profile", profile], profile / "MarionetteActivePort"
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            wait_for(lambda: port.exists() and port.read_text())
            driver = Marionette("127.0.0.1", int(port.read_text()))
            driver.start_session({"strictFileInteractability": False})
            driver.timeout.implicit = 60
            yield driver
            driver.delete_session()
        finally:
            process.terminate()


class Page:
    def __init__(self, driver, wait_for):
        self.driver, self._wait_for = driver, wait_for

    def run(self, script):
        return self.driver.execute_script(script, sandbox=None)

    def texts(self, selector):
        return self.run(f"return [...document.querySelectorAll('{selector}')].map((e) => e.value ?? e.textContent)")

    def expect(self, selector, part):
        self._wait_for(lambda: part in " ".join(self.texts(selector)))

    def press(self, name):
        self.driver.find_element(By.XPATH, f"//button[normalize-space()='{name}']").click()

    def type(self, field, text):
        (box := self.driver.find_element(By.ID, field)).clear()
        box.send_keys(text)

    def upload(self, path):
        self.driver.find_element(By.ID, "file").send_keys(str(path))


@pytest.fixture
def page(firefox, wait_for):
    first = firefox.current_window_handle
    firefox.switch_to_window(firefox.open("tab", focus=True)["handle"])
    yield Page(firefox, wait_for)
    firefox.close()
    firefox.switch_to_window(first)


def test_an_upload_with_a_key_shows_the_scorers_result(page, serve, scorer, weather):
    page.driver.navigate(serve(key="a-dummy-key"))
    page.upload(weather)
    page.expect("#key-reason", "can give you one")
    page.type("key", "a-dummy-key")
    page.press("Continue")
    page.expect(".card", "/n/ sounded like /l/.")
    assert page.texts(".ring") == [str(int(scorer.score(weather, TEXT).scores.total + 0.5))]
    page.press("Practise this word")
    assert page.texts("#text") == ["nice"]


def test_a_recording_outlasts_cancel_and_is_scored_as_undamaged(page, address):
    page.driver.navigate(address)
    page.run("window.send = fetch; window.fetch = () => new Promise(() => {})")
    page.press("Record")
    page.driver.find_element(By.XPATH, "//*[@id='clock'][text()!='0:00']")
    page.press("Stop")
    page.press("Cancel")
    page.expect("#unscored strong", "Your recording is not scored yet")
    page.run("window.fetch = window.send")
    page.press("Send again")
    page.expect("#result h2", "No speech was heard")
    assert page.texts("#unscored li") == []


def test_a_typed_text_outlasts_a_topic_and_a_reload(page, address):
    page.driver.navigate(address)
    page.type("text", "My own words.")
    page.press("Stress")
    page.driver.refresh()
    page.press("My own words.")
    assert page.texts("#text") == ["My own words."]


def test_a_saved_page_shows_its_words_and_plays_its_recording(page, scorer, weather, tmp_path):
    (path := tmp_path / "result.html").write_text(result_page(scorer.score(weather, TEXT), load(weather)), "utf-8")
    page.driver.navigate(path.as_uri())
    page.expect(".spelling", TEXT)
    assert "My reading" in page.texts(".toolbar")[0]
