import csv
import json
import re

import numpy as np
import pytest
from scipy.special import expit

from elocute import InputError
from elocute.classroom import summarise
from elocute.cli import main
from elocute.reports.classroom import class_html

WORDS = {
    "think": "TH IH1 NG K", "three": "TH R IY1", "zoo": "Z UW1", "these": "DH IY1 Z", "me": "M IY1", "no": "N OW1",
    "keep": "K IY1 P", "moon": "M UW1 N", "pin": "P IH1 N", "very": "V EH1 R IY0", "vet": "V EH1 T", "ten": "T EH1 N",
}  # fmt: skip
HARD = {"TH": 2.0, "Z": 1.5, "DH": 1.2}


def reading(speaker, text, score):
    """A batch record in which each phone gets `score(phone)`."""
    words = []
    for word in re.findall("|".join(WORDS), text):
        scores = [(phone, float(score(phone))) for phone in WORDS[word].split()]
        phones = [
            {"phone": phone, "score": s, "error": "substitution" if s < 50 else None, "heard": "W" if s < 50 else None}
            for phone, s in scores
        ]
        words.append({"text": word, "error": None, "phones": phones})
    return {
        "id": f"{speaker} {text}",
        "speaker": speaker,
        "text": text,
        "status": "scored",
        "scores": {},
        "words": words,
    }


def readings(speaker, ability, rng, count=8, words=tuple(WORDS), own=None):
    """Each sentence has its own luck, which all its phones share."""
    for _ in range(count):
        level = ability + rng.normal(0, 0.4)

        def score(phone, level=level):
            mean = expit(level - (HARD | (own or {})).get(phone, 0))
            return 100 * rng.beta(4 * mean, 4 * (1 - mean))

        yield reading(speaker, " ".join(rng.choice(words, 5)), score)


def class_of(abilities, rng, count=8):
    return [record for n, ability in enumerate(abilities) for record in readings(f"L{n}", ability, rng, count)]


def learners(summary):
    return {row["id"]: row for row in summary["learners"]}


def test_ability_is_fair_between_learners_who_read_different_sentences():
    rng = np.random.default_rng(0)
    records = class_of(rng.normal(2, 0.7, 15), rng)
    records += readings("easy", 1.5, rng, 40, ("me", "no", "keep", "moon"))
    records += readings("hard", 1.5, rng, 40, ("think", "three", "zoo", "these"))
    summary = summarise(records)
    easy, hard = learners(summary)["easy"], learners(summary)["hard"]
    assert easy["mean"] - hard["mean"] > 10
    assert abs(easy["ability"] - hard["ability"]) < 3
    assert {sound["sound"] for sound in summary["sounds"][:3]} == {"θ", "z", "ð"}


def test_intervals_cover_though_a_sentences_phones_move_together():
    rng = np.random.default_rng(1)
    abilities = rng.normal(2, 0.8, 150)
    rows = learners(summarise(class_of(abilities, rng, 5)))
    hardness = np.array([HARD.get(phone, 0) for phones in WORDS.values() for phone in phones.split()])
    truth = 100 * expit(abilities[:, None, None] + rng.normal(0, 0.4, (500, 1)) - hardness).mean(axis=(1, 2))
    low, high = np.transpose([rows[f"L{n}"]["ability_interval"] for n in range(150)])
    assert 0.9 <= np.mean((low < truth) & (truth < high)) < 1


def test_a_learners_own_weak_sound_sets_the_practice():
    rng = np.random.default_rng(2)
    records = [*class_of([3.5] * 8, rng), *readings("vee", 5, rng, own={"V": 7})]
    row = learners(summarise(records))["vee"]
    weakest = row["weakest"][0]
    assert (weakest["sound"], weakest["faults"][0]["heard"], set(weakest["words"])) == ("v", "w", {"very", "vet"})
    assert "teeth" in weakest["tip"]
    assert len({sentence["text"] for sentence in row["practice"]}) == 3
    for sentence in row["practice"]:
        assert {sentence["text"][start:end] for start, end in sentence["spans"]} & {"very", "vet"}

    offered = ["I like milk.", '"Go home!" Dr. Vance drove five vans.']
    practice = learners(summarise(records, offered))["vee"]["practice"]
    assert [sentence["text"] for sentence in practice] == ["Dr. Vance drove five vans."]


def test_one_passage_gives_sentences_to_practise():
    text = "me no keep. very vet, ten!  think three"
    records = [reading(name, text, lambda phone, weak=weak: 20 if phone == weak else 95) for name, weak in ("aV", "bK")]
    rows = learners(summarise(records))
    assert [s["text"] for s in rows["a"]["practice"]] == ["very vet, ten!"]
    assert {s["text"] for s in rows["b"]["practice"]} == {"me no keep.", "think three"}


def left_out(record, start):
    """The record, with its words from `start` on as omissions."""
    words = record["words"]
    gone = [
        word | {"error": "omission", "phones": [p | {"score": 0} for p in word["phones"]]} for word in words[start:]
    ]
    return record | {"words": words[:start] + gone}


@pytest.mark.parametrize(("level", "falls"), [(97, False), (60, True)])
@pytest.mark.parametrize(("start", "status"), [(1, "scored"), (0, "wrong_text")])
def test_unfound_words_count_against_a_weak_learner_only(level, falls, start, status):
    records = [*class_of([1, 2, 3], np.random.default_rng(3)), reading("own", "me no keep pin ten", lambda _: level)]
    records.append(left_out(reading("own", "moon moon pin keep", lambda _: level), start) | {"status": status})
    row = learners(summarise(records))["own"]
    assert (row["mean"], row["words_left_out"]) == (pytest.approx(level), 4 - start)
    assert row["ability"] < level - 15 if falls else row["ability"] > level - 3
    assert all(sound["mean"] == pytest.approx(level) for sound in row["sounds"].values())


def test_what_was_never_read_earns_no_mark():
    records = class_of([0, 1, 2], np.random.default_rng(3))
    before = summarise([*records, reading("L0", "me no.", lambda _: 50)])
    stopped = left_out(reading("L0", "me no. zoo zoo", lambda _: 50), 2)
    stopped["words"].insert(1, {"text": "/ʌm/", "error": "insertion", "phones": []})
    others = [
        left_out(reading("L1", "zoo", lambda _: 0), 0) | {"status": "no_speech"},
        {"id": "lost", "speaker": "absent", "failure": "no such file"},
        left_out(reading("astray", "zoo", lambda _: 0), 0) | {"status": "wrong_text"},
        reading(None, "zoo", lambda _: 0),
    ]
    after = summarise([*records, stopped, *others])
    assert [row["ability"] for row in after["learners"]] == [row["ability"] for row in before["learners"]]
    assert after["unscored_learners"] == ["absent", "astray"]
    reasons = ["no speech was heard", "no such file", "its text could not be made out", "it names no speaker"]
    assert [row["reason"] for row in after["unused"]] == reasons


@pytest.mark.parametrize("scores", [[70], [100], [0], [100, 100], [0, 100], [0, 50, 100]])
@pytest.mark.parametrize("text", ["me", "think three. very vet. moon pin"])
def test_tiny_and_constant_classes(scores, text):
    summary = summarise(reading(f"L{n}", text, lambda _, s=score: s) for n, score in enumerate(scores))
    assert summary["converged"]
    for n, score in enumerate(scores):
        row = learners(summary)[f"L{n}"]
        assert row["ability"] == pytest.approx(score, abs=5)
        assert 0 <= row["ability_interval"][0] < row["ability"] < row["ability_interval"][1] <= 100
    assert b"None" not in class_html(summary, "").replace(b"None found", b"")


@pytest.mark.parametrize(
    ("records", "message"),
    [
        ([], "no scored recording"),
        ([{"id": "a", "speaker": "b", "failure": "no such file"}], "no such file"),
        ([reading(None, "me", lambda _: 90)], "'speaker' column"),
        ([reading("a", "me", lambda _: 90) | {"text": "you"}], "not in its text"),
    ],
)
def test_results_that_hold_no_class(records, message):
    with pytest.raises(InputError, match=message):
        summarise(records)


@pytest.fixture
def results(tmp_path):
    names = "=1+1", "<script>alert(1)</script>", "Zoë\x1b[2J"
    records = [reading(name, "=<b>think</b> three", lambda phone: 30 if phone == "TH" else 90) for name in names]
    records.append({"id": "<b>", "speaker": "@absent", "failure": "<b>lost</b>"})
    (path := tmp_path / "results.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def test_markup_and_formulas_stay_text(results, capsys):
    page, table = results.with_name("class.html"), results.with_name("class.csv")
    for _ in range(2):  # earlier reports are replaced
        assert main(["class-report", str(results), "--out", str(page), "--csv", str(table)]) == 0
    assert "\x1b" not in capsys.readouterr().out
    html = page.read_text(encoding="utf-8")
    assert "=&lt;b&gt;<mark>think</mark>&lt;/b&gt;" in html
    assert not re.search(r"<script|<b>|<link|url\(", html)
    with table.open(encoding="utf-8-sig", newline="") as file:
        rows = {row["learner"]: row for row in csv.DictReader(file)}
    assert (rows["'=1+1"]["practice_1"], rows["'=1+1"]["/θ/"]) == ("'=<b>think</b> three", "30.0")
    assert (rows["'@absent"]["ability"], rows["'@absent"]["recordings"]) == ("", "0")


def test_practice_from_a_file(results, capsys):
    (path := results.with_name("practice.txt")).write_text("Go home.\n\nThank them both.\n", "utf-8-sig")
    assert main(["class-report", str(results), "--sentences", str(path), "--json"]) == 0
    assert [s["text"] for s in json.loads(capsys.readouterr().out)["learners"][0]["practice"]] == ["Thank them both."]


def test_a_report_never_replaces_data(results, refusal):
    (manifest := results.with_name("class.csv")).write_text("audio,text,speaker\n")
    assert "would overwrite the results" in refusal("class-report", results, "--out", results)
    assert "not an earlier spreadsheet" in refusal("class-report", results, "--csv", manifest)
    assert "line 1" in refusal("class-report", manifest)
    assert manifest.read_text() == "audio,text,speaker\n"


def test_from_real_scores(scorer, clip, garden):
    texts = {"right": garden, "wrong": garden.replace("garden", "kitchen").replace("mother", "teacher")}
    records = [{"id": name, "speaker": name} | scorer.score(clip("garden"), t).to_dict() for name, t in texts.items()]
    right, wrong = summarise(records)["learners"]
    assert right["id"] == "right"
    assert {word for sound in wrong["weakest"] for word in sound["words"]} & {"kitchen", "teacher"}
