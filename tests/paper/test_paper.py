"""The controls and the logic of the paper's tables, on made-up features."""

from dataclasses import replace
from pathlib import Path

import comparison
import inputs
import numpy as np
import published
import pytest
import runs
import tables
import torch
from controls import Gopt, Lstm

from elocute.training.cache import Cache
from elocute.training.corpus import RatedWord, Utterance
from elocute.training.evaluation import COLUMNS
from elocute.training.examples import Example, collate
from elocute.training.hia import INPUT_WIDTHS, HiaSettings
from elocute.training.recipes import with_changes
from elocute.training.scorer import Member


def utterance(number, rng):
    marks = [rng.uniform(0, 2, size) for size in rng.integers(1, 4, 3)]
    words = tuple(RatedWord("a", ("AH0",) * len(m), tuple(m), (m.mean(), m[0], m[-1])) for m in marks)
    scores = np.hstack(marks).mean() + rng.normal(0, 0.02, 5)
    return Utterance(str(number), str(number % 5), Path("unused"), words, tuple(scores))


def phrase(utterance, indices):
    """Its GOP columns all hold the experts' phone scores."""
    words = [utterance.words[index] for index in indices]
    word = np.repeat(indices, [len(w.phones) for w in words])
    marks = np.hstack([w.phone_scores for w in words]).astype(np.float32)
    word_scores = np.array([w.scores for w in utterance.words], np.float32)[word]
    word_scores[np.diff(word, prepend=-1) == 0] = np.nan
    features = {"phone": np.zeros_like(word), "word": word, "gop": np.tile(marks[:, None], INPUT_WIDTHS["gop"])}
    labels = {"phone_scores": marks, "word_scores": word_scores, "utterance_scores": np.float32(utterance.scores)}
    return Example(utterance, 0, features, labels)


def split(count, seed=0):
    rng = np.random.default_rng(seed)
    utterances = [utterance(number, rng) for number in range(count)]
    return inputs.Split(utterances, [phrase(u, [0, 1, 2]) for u in utterances])


def with_gaps():
    """One utterance in two phrases, one with its middle word skipped, and one not aligned at all."""
    a, b, c = split(3).utterances
    return inputs.Split([a, b, c], [phrase(a, [0]), phrase(a, [1, 2]), phrase(b, [0, 2])])


@pytest.mark.parametrize("network", [Gopt, Lstm])
def test_padding_changes_no_score_of_a_control(network):
    member = Member(HiaSettings(width=24), network).eval()
    examples = sorted(split(8).examples, key=len)
    alone, padded = (collate(rows, member.fields) for rows in (examples[:1], examples))
    assert not padded["mask"][0].all()
    together = member(padded, padded["mask"])
    for name, expected in member(alone, alone["mask"]).items():
        torch.testing.assert_close(together[name][:1, : expected.shape[1]], expected)


@pytest.mark.parametrize("name", ["GOPT", "LSTM"])
def test_a_control_learns_every_level(name, tmp_path, monkeypatch):
    monkeypatch.setattr(runs, "RECIPE", replace(runs.RECIPE, batch_phones=60, learning_rate=5e-3))
    row = dict(zip(COLUMNS, runs.run(name, 0, 8, split(150), split(40, 1), Cache(tmp_path), "key"), strict=True))
    assert row["phone_mse"] < 0.1
    assert min(row["phone"], row["word_accuracy"], row["utterance_total"]) > 0.7


def test_every_row_of_the_tables_is_one_distinct_system():
    rows = [name for _, names in published.TABLES.values() for name in names]
    assert sorted(["HIA", *rows]) == sorted(runs.SYSTEMS) == sorted(published.PAPER)
    built = {(s.network, with_changes(runs.RECIPE, [s.change] if s.change else [])) for s in runs.SYSTEMS.values()}
    assert len(built) == len(runs.SYSTEMS)
    assert runs.plan()[: len(runs.SYSTEMS)] == [(name, 0) for name in runs.SYSTEMS]


def test_features_come_back_from_the_cache(tmp_path):
    before, store = with_gaps(), Cache(tmp_path)
    store.write("step", "key", inputs.pack(before, "train") | inputs.pack(split(2), "test"))
    after = inputs.unpack(store.read("step", "key"), before.utterances, "train")
    np.testing.assert_equal([vars(e) for e in after.examples], [vars(e) for e in before.examples])


class Oracle(torch.nn.Linear):
    """Gives the experts' phone scores and their word means, and scores a phrase with its length."""

    fields = ("word",)

    def forward(self, batch, mask):
        words = batch["true_word_scores"].nan_to_num()
        same = (batch["word"][:, :, None] == batch["word"][:, None]).float()
        lengths = mask.sum(1, keepdim=True).expand(-1, 5)
        return {"phone_scores": batch["true_phone_scores"], "word_scores": same @ words, "utterance_scores": lengths}


def test_scores_find_their_places_and_the_unaligned_count():
    test = with_gaps()
    _, b, c = test.utterances
    lost = [b.words[1], *c.words]
    means = runs.unaligned_means(test)
    assert means["phone_scores"] == pytest.approx(np.hstack([word.phone_scores for word in lost]).mean())
    assert means["word_scores"] == pytest.approx(np.mean([word.scores for word in lost], axis=0))
    assert means["utterance_scores"] == pytest.approx(c.scores)

    scores, expected = runs.score(Oracle(1, 1), test, means), runs.ratings(test)
    words = [word for u in test.utterances for word in u.words]
    expected["word_scores"][[word in lost for word in words]] = means["word_scores"]
    expected["phone_scores"][[word in lost for word in words for _ in word.phones]] = means["phone_scores"]
    first, second, third = map(len, test.examples)
    expected["utterance_scores"][:2] = [[(first**2 + second**2) / (first + second)], [third]]
    for level in runs.LEVELS:
        np.testing.assert_allclose(scores[level], expected[level], atol=1e-5)
    assert tables.coverage(test).endswith("4 of 9 words, 1 of 3 utterances.")


def test_figures_are_in_the_order_of_the_columns():
    rated = runs.ratings(split(20))
    scored = rated | {"phone_scores": rated["phone_scores"] + 0.5, "word_scores": rated["word_scores"] * [1, -1, 1]}
    expected = dict.fromkeys(COLUMNS, 1) | {"phone_mse": 0.25, "word_stress": -1}
    assert runs.figures(rated, scored) == pytest.approx(list(expected.values()))


def test_a_second_call_runs_only_what_is_left(tmp_path, monkeypatch):
    started = []

    def run(name, seed, *_):
        started.append((name, seed))
        if len(started) == 3:
            raise KeyboardInterrupt
        return np.full(len(COLUMNS), float(seed))

    monkeypatch.setattr(tables, "run", run)
    arguments = (None, None, Cache(tmp_path), "data")
    with pytest.raises(KeyboardInterrupt):
        tables.results(*arguments, 30, so_far=False)
    assert list(tables.results(*arguments, 30, so_far=True)) == ["HIA", "GOPT"]
    assert not tables.results(*arguments, 31, so_far=True)
    assert [row[0] for row in tables.results(*arguments, 30, so_far=False)["HIA"]] == [0, 1, 2, 3, 4]
    assert started[3:] == runs.plan()[2:]


def test_only_a_gap_beyond_the_seeds_noise_is_marked():
    hia = [np.full(len(COLUMNS), value) for value in (0.69, 0.70, 0.71)]
    results = {"HIA": hia, "GOPT": [row - 0.1 for row in hia], "LSTM": [row - 0.01 for row in hia], "2 heads": hia[:1]}
    text = comparison.tables(results)
    assert "| **GOPT** | 3 | .600 ±.010 ▲ | .600 ±.010 ▼ |" in text  # a lower MSE is better
    assert "| **LSTM** | 3 | .690 ±.010 | .690 ±.010 |" in text
    assert "| **2 heads** | 1 | .690 | .690 | .690 | .690 |\n| *paper* | 5 | *.652* |" in text
    assert "4 heads" not in text


def test_the_correlation_matrix_names_its_scores():
    utterances = [replace(u, scores=(*u.scores[:1], -u.scores[0], *u.scores[2:])) for u in split(30).utterances]
    header, _, *rows = (line.strip("| ").split(" | ") for line in comparison.correlations(utterances).splitlines()[2:])
    matrix = {row[0]: dict(zip(header, map(float, row[1:]), strict=True)) for row in rows}
    assert matrix["u_acc"]["u_com"] == -1
    assert matrix["p_acc"]["u_tot"] > 0.95
