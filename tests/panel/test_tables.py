import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from elocute.cli import main
from elocute.panel.plan import read_plan
from elocute.panel.store import read_study
from elocute.tables import read_table

EXAMPLE = Path(__file__).parents[2] / "examples" / "panel" / "transcripts.csv"
HEADER = "utterance,reference,recognizer,transcript"
PLAIN = f"{HEADER}\nu1,Fifty red hens,a,50 red hens\nu1,Fifty red hens,b,\nu2,Go home,a,=go foam\n"


@pytest.fixture
def command(tmp_path):
    def build(text, store="study.db"):
        (tmp_path / "table.csv").write_text(text, "utf-8")
        return ["panel", "import", str(tmp_path / "table.csv"), "--store", str(tmp_path / store)]

    return build


@pytest.fixture
def imported(command, capfd):
    def run(text, store="study.db"):
        arguments = command(text, store)
        assert main(arguments) == 0
        capfd.readouterr()
        return read_study(arguments[-1])

    return run


def test_a_table_without_voices(imported):
    study = imported(PLAIN)
    assert [(c.speech, c.voice, c.recognizer, c.errors, c.words) for c in study.cells] == [
        ("u1", None, "a", 0, 3), ("u1", None, "b", 3, 3), ("u2", None, "a", 2, 2),
    ]  # fmt: skip
    assert imported(PLAIN) == study
    saved = "My study\n\n" + PLAIN.replace(",", ";").replace(
        HEADER.replace(",", ";"), "Utterance;REFERENCE;Recogniser;Transcript"
    )
    assert imported(saved.replace("home;a", "home;A"), "other.db") == study


def test_voices_take_the_columns_that_describe_them(imported):
    study = imported(
        f"{HEADER},voice,Gender,pitch,age,seconds,trained_on\n"
        "u1,Go home,a,go home,Jo,Female,low,30,1.2,yes\n"
        "u2,Go home,a,go home,Jo,female,high,30,1.3,yes\n"
        "u3,Sit down,a,sit down,Jo,female,high,30,1.4,\n"
    )
    assert list(study.voices) == ["Jo pitch=low", "Jo pitch=high"]
    voice = study.voices["Jo pitch=high"]
    assert voice.attributes == {"gender": "Female", "pitch": "high", "age": 30, "speaker": "Jo"}
    assert voice.trained_on
    assert len(study.sentences) == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("utterance,reference,azure\nu1,Go,go\n", "no column named 'recognizer'"),
        (f"{HEADER}\n", "no rows"),
        (f"{HEADER}\nu1,,a,go\n", "line 2: the reference has no words"),
        (f"{HEADER}\nu1,Go,,go\n", "line 2: the recognizer is empty"),
        (f"{HEADER}\nu1,Go,a,go\nu1,Stop,b,go\n", "line 3: the reference of 'u1' differs from that on line 2"),
        (f"{HEADER}\nu1,Go,a,go\nu1,Go,a,no\n", "line 3: the transcript of 'u1' by 'a' differs"),
        (f"{HEADER},voice,gender\nu1,Go,a,go,Jo,f\nu2,Go,a,go,Jo,m\n", "line 3: the gender of 'Jo' differs"),
        (f"{HEADER},noise\nu1,Go,a,go,babble\n", "not a signal-to-noise ratio"),
        (f"{HEADER},failure\nu1,Go,a,go,timed out\n", "both a transcript and a failure"),
        (f"{HEADER},pronunciation\nu1,Go,a,go,good\n", "line 2: the pronunciation is not as"),
        (f"{HEADER}\nu1,Go,a,{'go ' * 4000}\n", "the limit is 10,000"),
    ],
)
def test_a_wrong_table_makes_no_store(command, refusal, tmp_path, text, message):
    assert message in refusal(*command(text))
    assert not (tmp_path / "study.db").exists()


@pytest.mark.parametrize(
    "text",
    [
        f"{HEADER}\nu9,New,c,new\nu2,Go home,a,go home\n",
        f"{HEADER}\nu9,New,c,new\nu2,Stay out,c,stay out\n",
        f"{HEADER},voice\nu9,New,c,new,Jo\n",
    ],
)
def test_a_table_that_disagrees_with_the_store_changes_nothing(imported, command, refusal, tmp_path, text):
    before = imported(PLAIN)
    assert "use a new store" in refusal(*command(text))
    assert read_study(tmp_path / "study.db") == before


def test_a_failure_is_filled_in_later_but_never_replaces_a_transcript(imported):
    failed = f"{HEADER},failure\nu1,Go,a,,timed out\n"
    assert [(cell.errors, cell.failure) for cell in imported(failed).cells] == [(None, "timed out")]
    imported(f"{HEADER}\nu1,Go,a,go\n")
    assert [(cell.errors, cell.failure) for cell in imported(failed).cells] == [(0, None)]


def test_a_value_marked_as_missing_is_not_a_word(imported):
    study = imported(f"{HEADER},voice,age\nu1,Go,a,NA,Jo,30\nu2,Go,a,go,Al,NA\n")
    assert [cell.errors for cell in study.cells] == [None, 0]
    assert [voice.attributes for voice in study.voices.values()] == [{"age": 30}, {}]


def test_an_export_imports_as_the_same_study(imported, tmp_path):
    scores = '"[""scored"",90,[[""Go"",80,null,[[""G"",9,""substitution"",""K""],[""OW1"",99]]]]]"'
    study = imported(
        f"{HEADER},voice,pitch,processed,noise,failure,recognizer_version,pronunciation\n"
        f"u1,Go,a,=go,Jo,-2,pitch,,,v1,{scores}\nu1,Go,a,no,Jo,-2,pitch,-5 dB,,v1,\nu1,Go,b,,Jo,-2,pitch,,busy,,\n"
    )
    assert study.pronunciations["u1"].words[0].phones[0].heard == "K"
    assert main(["panel", "export", str(tmp_path / "study.db"), "--out", str(tmp_path / "out.csv")]) == 0
    text = (tmp_path / "out.csv").read_text("utf-8")
    assert ",'=go," in text
    assert imported(text, "again.db") == study


def test_another_normaliser_counts_again(imported, tmp_path):
    study = imported(PLAIN)
    with closing(sqlite3.connect(tmp_path / "study.db")) as database:
        database.executescript("UPDATE cells SET errors = 9; UPDATE settings SET value = '0'")
    assert read_study(tmp_path / "study.db") == study
    assert imported(PLAIN) == study


def test_other_files_are_not_taken_for_a_store(imported, command, refusal, tmp_path):
    assert "not a database" in refusal(*command(PLAIN * 20, "table.csv"))
    assert (tmp_path / "table.csv").read_text() == PLAIN * 20
    with closing(sqlite3.connect(tmp_path / "shop.db")) as database:
        database.execute("CREATE TABLE orders (id)")
    assert "not an Elocute study" in refusal(*command(PLAIN, "shop.db"))
    imported(PLAIN)
    store = tmp_path / "study.db"
    assert "would overwrite" in refusal("panel", "export", store, "--out", store)
    with closing(sqlite3.connect(store)) as database:
        database.execute("PRAGMA user_version = 99")
    assert "upgrade" in refusal(*command(PLAIN))


def test_the_example_is_a_whole_study_counted_by_this_normaliser(imported):
    study = imported(EXAMPLE.read_text("utf-8"))
    plan = read_plan(EXAMPLE.with_name("plan.toml"))
    assert list(study.voices) == [voice.id for voice in plan.voices]
    assert len(study.cells) == plan.cells == 3 * len(study.pronunciations)
    assert [str(cell.errors) for cell in study.cells] == read_table(EXAMPLE).column("errors")
    assert [f"{cell.cut_short:d}" for cell in study.cells] == read_table(EXAMPLE).column("cut_short")
