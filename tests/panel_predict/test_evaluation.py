from dataclasses import replace

import numpy as np
import pytest

from elocute.panel.predict import evaluate, paper
from elocute.panel.predict.examples import examples_of
from elocute.panel.predict.folds import SCHEMES, folds, groups_of, held_out
from elocute.panel.predict.relevance import attribute_spreads
from elocute.reports.predictions import show_evaluation


@pytest.fixture(scope="module")
def examples(study):
    return examples_of(study)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_each_clip_is_held_out_once_and_nothing_of_it_is_learnt(examples, scheme):
    masks = folds(groups_of(examples, scheme), seed=1)
    assert (np.sum(masks, axis=0) == 1).all()
    test = masks[0]
    spoilt = [
        replace(e, difficulty=0.99, missed=1 - e.missed) if out else e for e, out in zip(examples, test, strict=True)
    ]
    assert held_out(spoilt, test) == pytest.approx(held_out(examples, test))


def test_a_sentence_or_a_speaker_is_held_out_whole(examples):
    sentences = np.array([e.sentence.text for e in examples])
    speakers = np.array([e.setting.id[0] for e in examples])
    for scheme, names in ("sentence", sentences), ("voice", speakers):
        for test in folds(groups_of(examples, scheme), seed=0):
            assert set(names[test]).isdisjoint(names[~test])


def test_the_target_is_not_pooled_over_sentences_or_voices(study, examples):
    """Clips with the same length and the same errors have the same difficulty, whoever said whatever."""
    seen = {}
    for example, one, two in zip(
        examples, *(filter(lambda c, r=r: c.recognizer == r, study.cells) for r in ("one", "two")), strict=True
    ):
        assert seen.setdefault((one.words, one.errors, two.errors), example.difficulty) == pytest.approx(
            example.difficulty
        )
    assert len(seen) < len(examples) / 2


def test_the_papers_feature_sets(examples):
    columns = paper.features(examples)
    assert set(columns) == {"sentence", "characters", "words", "noise", "speaker", "engine", "rate"}
    assert [paper.matrix(columns, name).shape[1] for name in paper.FEATURE_SETS] == [7, 6, 6, 5]


def test_word_features_win_where_rare_words_are_the_cause(study, capsys):
    cells = [cell for cell in study.cells if cell.noise is None and cell.voice.startswith("c")]
    result = evaluate(replace(study, cells=cells), schemes=["sentence", "voice"], repeats=1)
    found = result["folds"]["sentence"]
    *papers, plain, ours = found["recipes"]
    assert len(papers) == 12
    spread = np.std([example.difficulty for example in examples_of(replace(study, cells=cells))])
    assert [row["normalised_mae"] * spread for row in papers] == pytest.approx([row["mae"] for row in papers])
    assert found["papers_best"] == min(papers, key=lambda row: row["mse"])
    assert found["reduction"] == pytest.approx(1 - ours["mse"] / found["papers_best"]["mse"])
    assert 0.2 < found["reduction"] < found["reduction_interval"][1]
    assert ours["r2"] > plain["r2"] + 0.2
    assert sum(result["importances"].values()) == pytest.approx(1)
    assert result["folds"]["voice"] is None
    show_evaluation(result)
    assert f"{found['reduction']:.1%} below" in capsys.readouterr().out


def test_the_study_decides_which_attributes_matter(examples):
    spreads = attribute_spreads(examples)
    assert spreads["engine"] > 2 * spreads["speaker"]
