import json
import sys
from collections import Counter

import pytest

from elocute.panel.plan import read_plan
from elocute.panel.sentences import default_sentences
from elocute.text import Lexicon, read_text
from elocute.text.phones import base


def test_the_default_sentences_have_every_phone_and_many_lengths():
    sentences, lexicon = default_sentences(), Lexicon()
    assert len(set(sentences)) == 100
    phones = Counter(base(p) for text in sentences for token in read_text(text, lexicon) for p in token.readings[0])
    assert len(phones) == 39
    assert min(phones.values()) >= 8
    assert {len(text.split()) for text in sentences} >= set(range(3, 14))


def test_the_default_plan_needs_no_program_account_or_compiler():
    plan = read_plan()
    engines = {entry.recipe.engine for entry in (*plan.voices, *plan.recognizers)}
    assert engines == {"piper", "whisper", "wav2vec2"}


def test_a_voice_may_have_its_own_levels_or_settings(bench):
    bench.write([{}, {"name": "bob", "pitch": 0}, {"name": "cy"}], pitch=[-2, 2], rate=[1, 1.0, 1.5])
    text = bench.plan.read_text().replace('"cy"', '"cy"\nsettings = [{ pitch = 1, rate = 2 }, { pitch = 0 }]')
    bench.plan.write_text(text, "utf-8-sig")
    assert [voice.id.removeprefix("Mouth:") for voice in read_plan(bench.plan).voices] == [
        "ann:p-2", "ann:p-2:r1.5", "ann:p+2", "ann:p+2:r1.5", "bob", "bob:r1.5", "cy:p+1:r2", "cy", "cy:r1.5",
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("name", "content"),
    [("s.txt", "\ufeffOne,  two.\r\n\r\nThree\r\nThree\r\n"), ("s.csv", "id;Sentence\n1;One, two.\n;\n2;Three\n")],
)
def test_sentences_come_from_a_file_beside_the_plan(bench, name, content):
    (bench.folder / name).write_bytes(content.encode())
    assert read_plan(bench.write(sentences=name).plan).sentences == ["One, two.", "Three"]


def command(*arguments):
    return {"engine": "command", "command": arguments}


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        ({"sentence": 3}, "there is no key 'sentence': did you mean 'sentences'?"),
        ({"sentences": 500}, "sentences: a number takes 1 to 100"),
        ({"sentences": True}, "sentences must be a whole number or"),
        ({"sentences": "gone.txt"}, "sentences: cannot read"),
        ({"sentences": ["..."]}, "the sentence '...': it has no words"),
        ({"sentences": ["word " * 300]}, "the limit is 1,000"),
        ({"sentences": ["Привет"], "pronunciation": True}, "set pronunciation = false"),
        ({"pronunciation": "nowhere"}, "is not a model folder"),
        ({"rate": [120]}, "rate takes numbers from 0.5 to 2"),
        ({"pitch": ["high"]}, "pitch takes numbers from -12 to 12 (semitones"),
        ({"voices": []}, "voices: give at least one"),
        ({"voices": [{}, {}]}, "voices[2]: 'Mouth:ann' is already the id of voices[1]"),
        ({"voices": [{"name": ""}]}, "voices[1]: name is missing"),
        ({"voices": [{"engine": "espeak"}]}, "voices[1]: there is no synthesizer engine 'espeak': did you mean"),
        ({"voices": [{"engine": "gone:Mouth"}]}, "cannot load the engine"),
        ({"voices": [{"engine": "toy_engines:Ear"}]}, "must be a subclass"),
        ({"voices": [{"engine": "flite"}]}, "voices[1]: the program 'flite' was not found: install it"),
        ({"voices": [{"engine": "piper"}]}, "is not a name like"),
        ({"voices": [{"engine": "folder"}]}, "folder is missing"),
        ({"voices": [{"engine": "folder", "folder": "."}]}, "has no recording of it"),
        ({"voices": [command("/bin/sh", "-c", "say {text}")]}, "would run the sentence as code"),
        ({"recognizers": [command("/bin/cat", "{wav}")]}, "command has {wav}: use only {audio}"),
        ({"recognizers": [{"engine": "command", "command": "cat it"}]}, "command must be a list"),
        ({"recognizers": [{"drop": 1}]}, "recognizers[1]: there is no key 'drop': did you mean 'drops'?"),
        ({"recognizers": [{"noise": [5]}]}, "move noise to the top"),
        ({"recognizers": [{"concurrency": 0}]}, "concurrency must be from 1"),
        ({"recognizers": [{"engine": "whisper", "model": "."}]}, "has no config.json"),
        ({"recognizers": [{}, {"engine": "wit", "key_variable": "UNSET_FOR_THIS_TEST"}]}, "recognizers[2]: "),
    ],
)
def test_a_wrong_plan_is_refused_before_any_work(bench, refusal, monkeypatch, plan, message):
    monkeypatch.setenv("PATH", str(bench.folder))
    line = refusal(*bench.write(**plan).command)
    assert line.startswith("elocute: plan.toml: ")
    assert message in line
    assert not bench.store.exists()
    assert bench.calls() == []


def test_bad_toml_names_its_line(bench, refusal):
    bench.plan.write_text("sentences = 3\npitch = high\n")
    assert "line 2" in refusal(*bench.command)


def test_pocketsphinx_names_its_own_extra(bench, refusal, monkeypatch):
    monkeypatch.setitem(sys.modules, "pocketsphinx", None)
    assert "add the 'sphinx' extra" in refusal(*bench.write(recognizers=[{"engine": "pocketsphinx"}]).command)


def test_voices_that_the_scorer_was_trained_on_are_marked(bench):
    heard = ["piper/en_US-john-medium", "flite/slt", "espeak/en-us"]
    marked = {
        ("piper", "en_US-john-medium"): True, ("piper", "en_GB-cori-high"): False, ("flite", "slt"): True,
        ("flite", "rms"): False, ("piper", "slt"): False, ("espeak-ng", "en-GB+f4"): True, ("espeak-ng", "en"): True,
        ("espeak-ng", "de"): False,
    }  # fmt: skip
    bench.write([{"engine": engine, "name": name} for engine, name in marked], pronunciation=".")
    for training, expected in ({"voices": heard}, list(marked.values())), ({}, [False] * len(marked)):
        (bench.folder / "model.json").write_text(json.dumps({"training": training}))
        assert [voice.trained_on for voice in read_plan(bench.plan).voices] == expected
