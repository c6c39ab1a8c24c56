import csv
import json
import re
from pathlib import Path

import numpy as np
import pytest

from elocute.cli import main

MARKUP = '<img src=x onerror="alert(1)">'


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    """Every name and text holds markup, and an escape that would steer a terminal."""
    folder, rng = tmp_path_factory.mktemp("study"), np.random.default_rng(0)
    words = ["red", "green", "blue", "black", "white", "brown", "pink", "grey", "gold", "plum", "lime", "teal"]
    with (folder / "table.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["utterance", "reference", "recognizer", "transcript", "voice", "gender", "locale", MARKUP])
        for j, k, i in np.ndindex(12, 4, 2):
            said = [words[j], *words[: 4 + j % 5]]
            heard = [word if rng.random() > 0.1 + 0.1 * k + 0.2 * i else "mud" for word in said]
            texts = " ".join([*said, MARKUP]), f"{MARKUP}\x1b[2J{i}", " ".join([*heard, MARKUP])
            writer.writerow([f"{j}{MARKUP}{k}", *texts, *(f"{MARKUP}{n}" for n in (k, k % 2, k // 2, k % 3))])
    assert main(["panel", "import", str(folder / "table.csv"), "--store", str(folder / "study.db")]) == 0
    return folder / "study.db"


def test_the_page_is_self_contained_and_markup_stays_text(store, tmp_path, capsys):
    for _ in range(2):  # an earlier report is replaced
        assert main(["panel", "report", str(store), "--out", str(tmp_path / "report.html")]) == 0
    out = capsys.readouterr().out
    assert "2 recognizers, 4 voice settings, 12 sentences: 96 transcripts" in out
    assert "\x1b" not in out
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "&lt;img src=x" in page
    assert not re.search(r"<(img|script|link)|url\(|href=\"[^#]", page)
    assert page.count("<svg") == 4


def test_json(store, capsys):
    assert main(["panel", "report", str(store), "--json"]) == 0
    better, worse = json.loads(capsys.readouterr().out)["recognizers"]
    assert better["id"].endswith("0")
    assert better["ability"] > worse["ability"]
    assert 0 < better["wer"] < worse["wer"] < 1


def test_a_report_never_replaces_data(store, refusal):
    table = store.with_name("table.csv")
    before = store.read_bytes(), table.read_bytes()
    assert "would overwrite the study" in refusal("panel", "report", store, "--out", store)
    assert "not an earlier report" in refusal("panel", "report", store, "--out", table)
    assert "is a folder" in refusal("panel", "report", store, "--out", store.parent)
    assert "missing.db" in refusal("panel", "report", store.with_name("missing.db"))
    assert (store.read_bytes(), table.read_bytes()) == before


def test_the_example_study_gives_the_findings_in_the_docs(tmp_path, capsys):
    table, store = Path(__file__).parents[2] / "examples" / "panel" / "transcripts.csv", str(tmp_path / "study.db")
    assert main(["panel", "import", str(table), "--store", store]) == 0
    capsys.readouterr()
    assert main(["panel", "report", store, "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    found = {f["id"]: (f["hardest"], f["anova"]["p"] < 0.05, f["grouped"]["p"] < 0.05) for f in result["factors"]}
    assert found.pop("voice")[0].startswith("espeak-ng")
    assert found == {
        "length": ("3 to 5", True, True),
        "engine": ("espeak-ng", True, True),
        "locale": ("en-GB", True, False),
        "gender": ("female", True, False),
        "pitch": ("-3", False, False),
        "rate": ("1.25", True, True),
    }
    assert len(result["pronunciation"]) == 8
