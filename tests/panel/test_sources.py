"""The field's files, in imports and in plans."""

import json

import pytest

from elocute.cli import main
from elocute.panel.explain.analysis import explain
from elocute.panel.sentences import read_sentences
from elocute.panel.store import read_study

SAID = ["Please close the door.", "The tea (green) is cold."]
LISTINGS = {
    "text": "first {0}\nsecond {1}\n",
    "ref.txt": "\ufeffspk-u1\t{0}\r\n\r\nspk-u2\t{1}\r\n",
    "ref.trn": ";; a comment\n{0} (first)\n{1} (second -512)\n",
    "meta.lst": "first|A prompt.|p.wav|{0}\nsecond|{1}\n",
    "ref.json": '{{"audio_filepath": "a.wav", "text": "{0}"}}\n'
    '{{"audio_filepath": "a.wav", "offset": 2, "text": "{1}"}}\n',
    "ref.tsv": "utt_id\ttext\nu_1\t{0}\nu_2\t{1}\n",
    "ref.csv": "id,ref\nfirst,{0}\nsecond,{1}\n",
}


@pytest.fixture
def add(tmp_path, monkeypatch, capfd):
    """Imports some text as a file of that name."""
    monkeypatch.chdir(tmp_path)

    def run(name, text, *options, store="study.db"):
        (tmp_path / name).write_text(text, "utf-8")
        assert main(["panel", "import", name, *options, "--store", store]) == 0
        capfd.readouterr()
        return read_study(store)

    return run


def nemo(*pairs):
    entries = (
        {"audio_filepath": f"sample_{n}", "duration": 2, "time": 0.5, "text": text, "pred_text": heard, "wer": n}
        for n, (text, heard) in enumerate(pairs)
    )
    return "\n".join(map(json.dumps, entries))


@pytest.mark.parametrize("name", LISTINGS)
def test_a_listing_gives_a_plan_its_sentences_and_pairs_with_another_by_id(add, tmp_path, name):
    (tmp_path / name).write_bytes(LISTINGS[name].format(*SAID).encode())
    assert read_sentences(tmp_path / name) == SAID
    heard = LISTINGS[name].format("please close a door", "the tea green is cold").replace("id,ref", "id,hyp")
    study = add(f"hyp-{name}", heard, "--reference", name, "--recognizer", "new")
    assert [(c.recognizer, study.sentences[c.sentence].text, c.errors) for c in study.cells] == [
        ("new", SAID[0], 1), ("new", SAID[1], 0),
    ]  # fmt: skip


@pytest.mark.parametrize(
    "lines",
    [
        ["1906 was hot", "1907 was not"],
        ["1st prize", "2nd prize"],
        ["MP3 is old"],
        ["Go (now)", "Stay (here)"],
        ["12/05 it is", "2024-01-05 too"],
    ],
)
def test_plain_sentences_keep_their_first_and_last_words(tmp_path, lines):
    (tmp_path / "sentences.txt").write_text("\n".join(lines))
    assert read_sentences(tmp_path / "sentences.txt") == lines


def test_a_line_that_the_decoder_left_out_is_a_failure(add, tmp_path):
    (tmp_path / "text").write_text("u1 go home\nu2 sit down\nu3 stand up\n")
    study = add("beam.txt", "u1 go home\nu3\n", "--reference", "text")
    assert [(c.recognizer, c.errors, c.failure) for c in study.cells] == [
        ("beam", 0, None), ("beam", 2, None), ("beam", None, "missing from the table"),
    ]  # fmt: skip


def test_datasets_may_share_ids_and_become_a_factor(add):
    for recognizer in "old", "new":
        add(
            "a.jsonl",
            nemo(("go home", "go home"), ("sit down", "sit down")),
            "--recognizer",
            recognizer,
            "--dataset",
            "clean",
        )
        study = add(
            "b.jsonl", nemo(("stand up", "sand up"), ("run", "")), "--recognizer", recognizer, "--dataset", "noisy"
        )
    assert (len(study.cells), len(study.details), {cell.seconds for cell in study.cells}) == (8, 4, {0.5})
    factors = {row["id"]: row for row in explain(study)["factors"]}
    assert factors.keys() == {"length", "dataset"}
    assert [(level["level"], level["wer"]) for level in factors["dataset"]["levels"]] == [
        ("clean", 0),
        ("noisy", 2 / 3),
    ]
    assert main(["panel", "export", "study.db", "--out", "out.csv"]) == 0
    assert main(["panel", "import", "out.csv", "--store", "again.db"]) == 0
    again = read_study("again.db")
    assert (again.cells, again.details) == (study.cells, study.details)


def test_two_checkpoints_may_share_ids_in_one_table_or_in_two(add):
    both = "id,ref,model,hyp,voice\nu1,go home,w,go home,old\nu1,go home,w,go foam,new\n"
    add("old.csv", "id,ref,model,hyp\nu1,go home,w,go home\n", "--voice", "old")
    apart = add("new.csv", "id,ref,model,hyp\nu1,go home,w,go foam\n", "--voice", "new")
    for study in apart, add("both.csv", both, store="other.db"):
        assert [(cell.voice, cell.errors) for cell in study.cells] == [("old", 0), ("new", 1)]
    assert add("both.csv", both) == apart


def test_a_table_with_no_ids(add):
    study = add("t.csv", "ref,hyp,model\nyes,yes,a\nyes,yet,a\nyes,yes,b\nyes,yes,b\n")
    assert [(cell.speech, cell.errors) for cell in study.cells] == [
        ("yes", 0),
        ("yes", 0),
        ("yes #2", 1),
        ("yes #2", 0),
    ]


@pytest.mark.parametrize(
    ("name", "text", "options", "message"),
    [
        ("a.jsonl", nemo(("go", "go")) + '\n{"text": "cut', [], "line 2 of a.jsonl is not one whole JSON"),
        ("a.jsonl", nemo(("go", "go"), (None, "go")), [], "line 2: the reference has no words"),
        ("a.trn", "go (u1)\n", [], "holds one side only"),
        ("a.trn", "go (u1)\nstop\n", ["--reference", "text"], "line 2 of a.trn does not end in its id"),
        ("a.trn", "go (u1)\nstop (u7)\n", ["--reference", "text"], "line 2: text has no 'u7'"),
        ("a.trn", "go (u1)\nno (u1)\n", ["--reference", "text"], "line 2: the transcript of 'u1' by 'a' differs"),
        ("a.csv", "id,ref,hyp\nu1,go,go\n", [], "--recognizer ID"),
        ("a.csv", "id,ref,hyp,model\nu1,stop,go,b\n", ["--normaliser", "whisper"], "differs from the store's"),
    ],
)
def test_a_file_that_cannot_be_used_leaves_the_store_as_it_was(add, refusal, tmp_path, name, text, options, message):
    before = add("text", "u1 go\n", "--reference", "text")
    (tmp_path / name).write_text(text)
    assert message in refusal("panel", "import", name, *options, "--store", "study.db")
    assert read_study("study.db") == before


def test_whispers_normaliser_is_recorded_and_kept(add):
    first = nemo(("it is late", "It's late."), ("um John is here", "John's here"), ("Hmm.", "hum"))
    study = add("a.jsonl", first, "--normaliser", "whisper")
    assert [(cell.errors, cell.words) for cell in study.cells] == [(0, 3), (0, 3)]
    assert [cell.errors for cell in read_study("study.db", "elocute").cells] == [2, 3, 1]
    study = add("b.jsonl", first)
    assert ([cell.errors for cell in study.cells], explain(study)["normaliser"]) == ([0] * 4, "whisper")
    assert study.versions[-1].version.startswith("whisper-normalizer")
    study = add("b.jsonl", first, "--normaliser", "elocute")
    assert [(cell.errors, cell.seconds) for cell in study.cells[:2]] == [(2, 0.5)] * 2
