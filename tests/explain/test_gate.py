"""Who is ahead, and whether a candidate may ship."""

import json
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from elocute import InputError
from elocute.cli import main
from elocute.irt.groups import Groups
from elocute.panel.comparison import compare
from elocute.panel.counting import runs_away
from elocute.panel.explain.analysis import explain
from elocute.panel.explain.contest import Contest, Entries
from elocute.panel.failures import cause_of
from elocute.panel.study import Cell, Sentence, Study, VoiceSetting
from elocute.reports.figures import headline
from elocute.reports.panel import panel_html
from elocute.tables import write_table

KINDS = pytest.mark.parametrize("kind", ["voice", "recognizer"])


def contest(errors, paired=True):
    """From systems by sentences, of ten words each."""
    system, sentence = np.indices(errors.shape).reshape(2, -1)
    task, no = sentence if paired else np.arange(errors.size), np.zeros(errors.size, bool)
    systems = Groups(tuple(map(str, range(len(errors)))), system)
    return Contest(Entries(systems, task, task, errors.ravel() * 1.0, np.full(errors.size, 10.0), no, no))


def study_with(kind, old, new):
    """Each list has, for each sentence of ten words, the errors or the reason for a failure."""
    sentences = {str(n): Sentence(str(n), text := f"s{n}" + " word" * 9, text) for n in range(len(old))}
    cells = []
    for (name, results), other in product({"old": old, "new": new}.items(), "ab"):
        voice, recognizer = (name, other) if kind == "voice" else (other, name)
        for n, result in enumerate(results):
            place = f"{voice}/{n}", str(n), voice, None, recognizer, 10
            if isinstance(result, str):
                cells.append(Cell(*place, None, None, None, failure=result))
            else:
                heard = sentences[str(n)].text + " no" * result
                cells.append(Cell(*place, heard, heard, result))
    voices = {cell.voice: VoiceSetting(cell.voice) for cell in cells}
    return Study(sentences, voices, list(dict.fromkeys(cell.recognizer for cell in cells)), cells)


def table(study, kind):
    result = explain(study)
    assert b"None" not in panel_html(result, "")
    return result[f"{kind}s"]


@pytest.mark.parametrize(("systems", "sentences", "least"), [(2, 10, 0.03), (2, 100, 0.03), (6, 30, 0.015)])
def test_equal_systems_are_told_apart_one_time_in_twenty(systems, sentences, least):
    rng = np.random.default_rng(0)
    draws = (rng.poisson(rng.gamma(1, 4, sentences) * rng.gamma(2, 0.5, (systems, sentences))) for _ in range(600))
    assert least <= np.mean([contest(errors).ahead().any() for errors in draws]) <= 0.07


def test_voices_with_sentences_of_their_own_are_compared_unpaired():
    rng = np.random.default_rng(1)
    assert np.mean([contest(rng.poisson(2, (3, 30)), False).ahead(unpaired=True).any() for _ in range(200)]) <= 0.07
    apart = contest(rng.poisson([[1], [4]], (2, 30)), False)
    assert (apart.ahead(unpaired=True).tolist(), apart.ahead().any()) == ([[False, True], [False, False]], False)


def test_the_interval_holds_the_true_difference():
    rng = np.random.default_rng(2)
    gaps = [contest(rng.poisson([[2.0], [3.0]], (2, 25))).gaps(1)[0] for _ in range(400)]
    assert 0.93 <= np.mean([gap.interval[0] <= 0.1 <= gap.interval[1] for gap in gaps]) <= 0.98
    assert contest(np.array([[0] * 5, [3] * 5])).gaps(1)[0].interval is None
    assert contest(np.array([[0] * 6, [1, 2, 3, 4, 5, 6]])).gaps(1)[0].interval == pytest.approx((0.1, 0.6))


@pytest.mark.parametrize(
    ("cause", "reasons"),
    [
        ("system", ["synthesis failed: the audio is silent", "speak exited with status 139", "CUDA out of memory",
                    "KeyError: 'q'", "hear took more than its timeout of 120 s", "empty audio", "crashed"]),
        ("outside", ["HTTP 503: empty", "HTTP 429", "synthesis failed: no reply within 60 s",
                     "ConnectionError: reset", "the key was refused",
                     "curl exited with status 7: Failed to connect", "timeout"]),
        ("unknown", ["missing from the table", "HTTP 500: Exception", "error", "1"]),
    ],
)  # fmt: skip
def test_the_cause_of_a_failure(cause, reasons):
    assert {reason: cause_of(reason) for reason in reasons} == dict.fromkeys(reasons, cause)


@KINDS
@pytest.mark.parametrize("size", [6, 60])
def test_failing_the_hard_sentences_is_no_way_to_win(kind, size):
    study = study_with(kind, [0, 4] * (size // 2), [0, "it crashed"] * (size // 2))
    rows = table(study, kind)
    assert [(row["id"], row["wer"], row["rank"], row["faults"]) for row in rows] == [
        ("old", 0.2, [1, 1], 0), ("new", 0.5, [2, 2], size),
    ]  # fmt: skip
    assert compare(study, "old", "new").verdict == "worse"
    assert not any(row["faults"] for row in table(study, "voice" if kind == "recognizer" else "recognizer"))


@KINDS
def test_the_network_is_nobodys_fault_and_wins_nothing(kind):
    tied = table(study_with(kind, [1, 4, 1] * 20, [1, "HTTP 503", 1] * 19 + [0, "HTTP 503", 1]), kind)
    assert [(row["id"], row["rank"], row["faults"]) for row in tied] == [("old", [1, 2], 0), ("new", [1, 2], 0)]
    assert headline(tied, kind)[:2] == (f"No clear best {kind}", "old or new")

    study = study_with(kind, [0, 0, 4] * 20, ["HTTP 503", "HTTP 503", 3] * 20)
    better = table(study, kind)
    assert [(row["id"], row["rank"]) for row in better] == [("new", [1, 1]), ("old", [2, 2])]
    assert better[0]["wer"] > better[1]["wer"]
    assert "WER" not in headline(better, kind)[2]
    assert compare(study, "old", "new").verdict == "no_worse"


@KINDS
def test_a_failure_of_unknown_cause_is_not_ranked_above_a_complete_rival(kind):
    study = study_with(kind, [2, 2, 4] * 20, [1, 1, "error"] * 20)
    assert [(row["id"], row["wer"], row["rank"]) for row in table(study, kind)][1] == ("new", 0.1, [1, 2])
    for lacking in study, replace(study, cells=[cell for cell in study.cells if not cell.failure]):
        result = compare(lacking, "old", "new")
        assert (result.verdict, result.difference) == ("undecided", pytest.approx(-0.1))
        assert "lacks 40 cells" in result.reason
    assert compare(study_with(kind, [2] * 60, [1] * 59 + ["error"]), "old", "new").verdict == "no_worse"


def test_loops_are_named_and_count_in_full():
    result = explain(study_with("recognizer", [2] * 60, [1, 1, 1, 1, 60] * 12))
    assert headline(result["recognizers"], "recognizer") == ("Best recognizer", "old", "WER 20.0%, clear of the rest")
    assert [row["runaway"] for row in result["recognizers"]] == [0, len(result["runaway"])] == [0, 24]
    assert b"24 runaway transcripts" in panel_html(result, "")
    sentence = " ".join(map(str, range(30)))
    assert runs_away(sentence + " thank you" * 5, 30)
    assert not runs_away(sentence + " a b c d e f g h i j", 30)


def test_the_sentences_that_it_asks_for_usually_settle_it():
    rng = np.random.default_rng(3)
    gaps = np.array([-2, -1, -1, 0, 0, 0, 0, 1, 1, 1] * 3)
    result = compare(study_with("recognizer", [2] * 30, (2 + gaps).tolist()), "old", "new")
    assert result.verdict == "undecided"
    larger = (rng.choice(gaps, 30 + result.more_sentences) for _ in range(100))
    settled = [contest(np.array([0 * each + 2, each + 2])).gaps(1)[0].interval[1] <= 0.01 for each in larger]
    assert 0.7 <= np.mean(settled) <= 0.95


def test_a_few_sentences_with_no_difference_show_little():
    verdicts = [compare(study_with("voice", [1] * n, [1] * n), "old", "new").verdict for n in (3, 8, 40)]
    assert verdicts == ["undecided", "undecided", "no_worse"]


def test_speakers_are_compared_setting_by_setting(study_of, settings):
    study = study_of(settings(2), 30, effect=lambda voice: 2.0 * (voice["speaker"] == "v1"))
    result = compare(study, "v0", "v1")
    wers = [
        np.divide(*np.sum([(c.errors, c.words) for c in study.cells if c.voice[-1] in own], axis=0))
        for own in ("012", "345")
    ]
    assert (result.verdict, result.difference) == ("worse", pytest.approx(wers[1] - wers[0]))
    for pair, message in (("v0", "r1"), "two of a kind"), (("v0", "setting1"), "the same"), (("v0", "w"), "has no"):
        with pytest.raises(InputError, match=message):
            compare(study, *pair)


def test_the_command(tmp_path, capfd, refusal):
    rows = []
    for n in range(40):
        text = f"please close door number {'one two three four five'.split()[n % 5]} {'x' * (n + 2)}"  # noqa: SIM905
        heard = {"old": text, "same": text, "bad": text.replace("close", "clothes"), "odd": text if n > 2 else "please"}
        rows += [[n, text, name, said, 2, 0.2 + (name == "bad")] for name, said in heard.items()]
    write_table(tmp_path / "t.csv", ["id", "ref", "model", "hyp", "duration", "time"], rows)
    store = str(tmp_path / "s.db")
    assert main(["panel", "import", str(tmp_path / "t.csv"), "--store", store]) == 0
    command = ["panel", "compare", store, "--baseline", "old", "--margin", "2", "--candidate"]
    assert [main([*command, name]) for name in ("same", "bad", "odd")] == [0, 1, 3]
    assert "more sentences would settle it" in capfd.readouterr().out
    assert main([*command, "bad", "--json"]) == 1
    result = json.loads(capfd.readouterr().out)
    assert result["difference"] == pytest.approx(1 / 6)
    assert result["worse_words"] == [{"word": "close", "said": 40, "baseline_errors": 0, "candidate_errors": 40}]
    assert "clothes" in result["worse_sentences"][0]["candidate_transcript"]
    assert [result[name]["real_time_factor"] for name in ("baseline", "candidate")] == pytest.approx([0.1, 0.6])
    assert "did you mean 'same'" in refusal(*command, "sane")
    assert "margin" in refusal(*command, "bad", "--margin", "nan")
