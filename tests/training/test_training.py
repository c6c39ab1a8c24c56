import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch

from elocute import InputError, Scorer
from elocute.acoustics.weights import WHISPER_BASE, cache_folder, encoder_weights
from elocute.cli import main
from elocute.text import Lexicon, read_text
from elocute.training import slip_stage
from elocute.training import train as training
from elocute.training.cache import Cache
from elocute.training.corpus import read_corpus
from elocute.training.loop import Trainer, cosine
from elocute.training.planting import NOT_KNOWN, SOMETHING_ELSE, as_rated, change
from elocute.training.recipes import RECIPES, with_changes
from elocute.training.slips import meant, said

needs_engines = pytest.mark.skipif(
    not (shutil.which("flite") and shutil.which("espeak-ng")), reason="needs flite and espeak-ng"
)
TEXTS = {"bear": "WE CALL IT BEAR", "rhymes": "SAT MAT BAT CAT", "repeat": "PLEASE OPEN THE OPEN THE WINDOW"}


@pytest.fixture
def corpus(tmp_path, clip):
    """Five speakers who read three clips each. The scores are random."""
    root, rng, ratings = tmp_path / "corpus", np.random.default_rng(0), {}
    for folder in ("train", "resource", "WAVE"):
        (root / folder).mkdir(parents=True)
    for name, text in TEXTS.items():
        shutil.copy(clip(name), root / "WAVE")
        for speaker in "abcde":
            words = [
                {"text": token.text, "phones": phones, "phones-accuracy": rng.choice([1.6, 2], len(phones)).tolist()}
                | {aspect: int(rng.integers(5, 11)) for aspect in ("accuracy", "stress", "total")}
                for token in read_text(text, Lexicon())
                for phones in token.readings[:1]
            ]
            scores = {aspect: int(rng.integers(5, 11)) for aspect in ("accuracy", "fluency", "prosodic", "total")}
            ratings[f"{speaker}-{name}"] = {"words": words, "completeness": 10.0, **scores}
    (root / "resource" / "scores.json").write_text(json.dumps(ratings))
    (root / "train" / "wav.scp").write_text("".join(f"{key}\tWAVE/{key[2:]}.opus\n" for key in ratings))
    (root / "train" / "utt2spk").write_text("".join(f"{key} {key[0]}\n" for key in ratings))
    (root / "train" / "spk2age").write_text("a 7\nb 30\n")
    return root


@pytest.mark.parametrize("recipe", [pytest.param("default", marks=needs_engines), "paper"])
def test_train_then_score(corpus, tmp_path, monkeypatch, clip, recipe, refusal, capfd):
    encoder_weights(WHISPER_BASE)
    (tmp_path / "cache").mkdir()
    shutil.copy(next(cache_folder().glob("encoder-*")), tmp_path / "cache")
    monkeypatch.setenv("ELOCUTE_CACHE", str(tmp_path / "cache"))
    heard, hearings = {}, []
    train_head, train_slip_head, gather = training.train_phone_head, slip_stage.train_slip_head, slip_stage.gather_cases
    cross_fit, fitted = training.cross_fit, []

    def spy_on_head(clips, *rest):
        head = train_head(clips, *rest)
        heard[head] = {clip.utterance.speaker for clip in clips if clip.utterance}
        return head

    def spy_on_slip_head(takes, *rest):
        assert all(take.synthetic for take in takes)
        head = train_slip_head(takes, *rest)
        heard[head] = {take.frames.key for take in takes}
        return head

    def spy_on_evidence(planned, heads, slip_heads, costs):
        hearings.extend(hearing.frames.key in heard[slip_heads[hearing.slip_head]] for hearing in planned)
        return gather(planned, heads, slip_heads, costs)

    monkeypatch.setattr(training, "train_phone_head", spy_on_head)
    monkeypatch.setattr(training, "cross_fit", lambda *given: fitted.append(cross_fit(*given)) or fitted[0])
    monkeypatch.setattr(slip_stage, "train_slip_head", spy_on_slip_head)
    monkeypatch.setattr(slip_stage, "gather_cases", spy_on_evidence)
    small = ["folds=2", "head_epochs=50", "epochs=15", "members=1", "noises=2", "slip_epochs=30"]
    small += ["engines=flite,espeak", "synthetic=8", "judge_epochs=30"]
    command = ["train", str(corpus), "--out", str(tmp_path / "model"), "--recipe", recipe, "--threads", "1"]
    assert main([*command, *(f"--set={setting}" for setting in small)]) == 0
    [learners] = fitted
    assert all(speaker not in heard[learners.heads[learners.head_of(speaker)]] for speaker in "abcde")
    assert bool(hearings) == (recipe == "default")
    assert not any(hearings)
    manifest = json.loads((tmp_path / "model" / "model.json").read_text())
    assert (manifest["format"], "flite/rms" in manifest["training"]["voices"]) == (2, recipe == "default")
    result = Scorer(tmp_path / "model").score(clip("bear"), "We call it bear.")
    assert (result.status, result.scores.completeness) == ("scored", 100)
    assert 55 < result.scores.total < 95
    capfd.readouterr()
    assert "already holds a model" in refusal(*command)


def test_evaluate_measures_what_score_returns(corpus, scorer, capsys):
    assert main(["evaluate", str(corpus), "--split", "train", "--json"]) == 0
    both = json.loads(capsys.readouterr().out)
    assert both["metrics"] == both["lenient"]["metrics"]
    report = both["standard"]
    errors = [
        phone.score / 50 - truth
        for utterance in read_corpus(corpus, "train")
        for word, rated in zip(
            scorer.score(utterance.audio, utterance.text, phones=utterance.phones).words, utterance.words, strict=True
        )
        for phone, truth in zip(word.phones, rated.phone_scores, strict=True)
    ]
    assert report["metrics"]["phone_mse"] == pytest.approx(np.mean(np.square(errors)), abs=1e-4)
    assert report["metrics"]["utterance_completeness"] is None
    low, high = (report["intervals"][end]["phone_mse"] for end in ("low", "high"))
    assert low < report["metrics"]["phone_mse"] < high
    assert (report["utterances"], report["groups"]["children"]["utterances"]) == (15, 3)
    assert main(["evaluate", str(corpus), "--split", "train"]) == 0
    assert ["HIA", "0.076", "0.657"] in [line.split()[:3] for line in capsys.readouterr().out.splitlines()]


def test_an_interrupted_run_ends_where_an_unbroken_one_does(tmp_path):
    def fit(folder, steps):
        trainer = Trainer(Cache(tmp_path / folder), "key", 0, torch.device("cpu"))
        network = trainer.create(lambda: torch.nn.Sequential(torch.nn.Dropout(), torch.nn.Linear(3, 1)), "net")

        def batches(rng):
            for step in range(3):
                if next(steps) is None:
                    raise KeyboardInterrupt
                yield step / 3, {"x": torch.tensor(rng.normal(size=(4, 3))).float()}

        trainer.fit(network, "net", 4, batches, lambda batch: network(batch["x"]).square().mean(), cosine(0.1, 4), 0.1)
        return network.state_dict()

    with pytest.raises(KeyboardInterrupt):
        fit("broken", iter([*range(7), None]))
    torch.testing.assert_close(fit("broken", iter(range(6))), fit("whole", iter(range(12))), atol=0, rtol=0)


def test_the_corpus_as_other_releases_and_windows_save_it(corpus):
    clean = read_corpus(corpus, "train")
    ratings = json.loads((corpus / "resource" / "scores.json").read_text())
    for word in (word for entry in ratings.values() for word in entry["words"]):
        word["phones"] = " ".join(word["phones"])
    (corpus / "resource" / "scores.json").write_text(json.dumps(ratings), "utf-8-sig")
    table = corpus / "train" / "wav.scp"
    table.write_text(table.read_text().replace("\n", " \r\n\r\n"), "utf-8-sig")
    assert read_corpus(corpus, "train") == clean


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("train/utt2spk", "a-bear a\n", "", "no entry for utterance a-bear"),
        ("train/utt2spk", "b-bear", "a-bear", "line 2: a-bear is listed twice"),
        ("train/wav.scp", "bear.opus", "gone.opus", "gone.opus, does not exist"),
        ("train/spk2age", "7", "seven", "age of a"),
        ("resource/scores.json", '"completeness": 10.0', '"completeness": 100', "100 is outside 0 to 10"),
        ("resource/scores.json", '"fluency"', '"flow"', "lacks 'fluency'"),
        ("resource/scores.json", '"W"', '"QQ"', "a-bear.*QQ"),
        ("resource/scores.json", '"W", ', "", "1 phones and 2 phone scores"),
        ("resource/scores.json", "{", "", "not JSON"),
    ],
)
def test_a_faulty_corpus_names_the_place(corpus, file, old, new, message):
    (corpus / file).write_text((corpus / file).read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        read_corpus(corpus, "train")


def test_a_planted_text_keeps_what_was_said_and_leaves_badly_said_words_alone(corpus):
    rng, words = np.random.default_rng(0), [word for u in read_corpus(corpus, "train") for word in u.words]
    good = [as_rated(replace(word, scores=(2.0, 2.0, 2.0))) for word in words]
    changed = [(word, change(word, good[0], 1, rng)) for word in good * 5]
    assert any(planted.planted for _, planted in changed)
    for word, planted in changed:
        assert said(planted.sounds) == said(word.sounds)
        assert planted.planted == (meant(planted.sounds) != meant(word.sounds))
    bad = as_rated(replace(words[0], phone_scores=(0.0, 1.0)))
    assert [sound.said for sound in bad.sounds] == [SOMETHING_ELSE, NOT_KNOWN]
    assert all(change(bad, good[1], 5, rng) == bad for _ in range(200))


def test_settings_change_a_recipe():
    recipe = with_changes(RECIPES["paper"], ["epochs=3", "hia.residual=False", "hia.interactive=phone,word"])
    assert (recipe.epochs, recipe.hia.residual, recipe.hia.interactive) == (3, False, ("phone", "word"))
    for setting in ("epoch=3", "epochs=many", "epochs=0", "hia.heads=5", "hia.residual=perhaps", "hia.inputs=mfcc"):
        with pytest.raises(InputError, match=setting.partition("=")[0]):
            with_changes(RECIPES["paper"], [setting])
