"""Scoring, choosing items, curves and plots, and the saved file."""

import json
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy.special import expit

from elocute import InputError, irt
from elocute.irt import simulate

ABILITY = expit(np.random.default_rng(0).normal(1, 0.7, 120))


@pytest.fixture(scope="module")
def bank():
    data = simulate.binary("2pl", 1500, 60, 1)
    return data, irt.fit(data.responses[:1000], "2pl").scale


@pytest.mark.parametrize("model", irt.MODELS)
def test_a_saved_scale_gives_respondents_the_ability_that_the_fit_gave(model, tmp_path):
    if model == "counts":
        data = simulate.counts(ABILITY, 25, 1, True)
    else:
        data = simulate.beta3(ABILITY, 25, 1) if model == "beta3" else simulate.binary(model, 120, 25, 1)
    data.responses[::4, 3] = np.nan
    fit = irt.fit(data.responses, model, words=data.words)
    irt.save_scale(fit.scale, tmp_path / "scale.json")
    scored = irt.load_scale(tmp_path / "scale.json").score(data.responses, words=data.words)
    assert scored.value == pytest.approx(fit.ability.value, abs=2e-3)
    assert scored.own_variance == pytest.approx(fit.ability.own_variance, rel=0.02)


@pytest.mark.parametrize("draw", [simulate.counts, simulate.beta3])
def test_a_new_respondent_is_placed_on_a_scale_made_by_four(draw):
    data = draw([0.5, 0.6, 0.7, 0.8, 0.9], 400, 1)
    scale = irt.fit(data.responses[:4], words=data.words).scale
    placed = scale.score(data.responses[4:], words=data.words)[0]
    assert placed.value == pytest.approx(irt.fit(data.responses, words=data.words).ability.value[4], abs=0.015)
    assert 0 < placed.se < 0.01


def test_items_are_matched_by_id(bank):
    data, scale = bank
    backwards = {str(item): data.responses[:5, item] for item in reversed(range(60))}
    assert scale.score(backwards).value == pytest.approx(scale.score(data.responses[:5]).value)
    with pytest.raises(InputError, match="item 'new' is not on the scale"):
        scale.score({"0": [1], "new": [0]})


def test_chosen_items_measure_new_respondents_better_than_random_ones(bank):
    data, scale = bank

    def error(items):
        scored = scale.score({item: data.responses[1000:, int(item)] for item in items})
        return np.mean((scored.value - data.truth["ability"][1000:]) ** 2)

    rng = np.random.default_rng(0)
    assert error(scale.select(10)) < min(error(rng.choice(scale.ids, 10, replace=False)) for _ in range(10))


def test_the_next_item_is_the_most_informative_one_left(bank):
    data, scale = bank
    order = np.argsort(-scale.curves(ability=[1.5]).information[:, 0])
    assert scale.next_item(1.5) == str(order[0])
    assert scale.next_item(1.5, answered=[str(order[0])]) == str(order[1])
    assert scale.next_item(scale.score(data.responses[:1])[0]) in scale.ids
    with pytest.raises(InputError, match="cannot choose 61"):
        scale.select(61)


def test_a_short_test_from_few_respondents_spans_length_and_difficulty():
    data = simulate.counts([0.7, 0.8, 0.9], 500, 1)
    scale = irt.fit(data.responses, words=data.words).scale
    balanced, greedy = (np.array(scale.select(50, balanced=choice), dtype=int) for choice in (None, False))
    assert len(set(balanced)) == len(set(greedy)) == 50
    assert data.words[balanced].mean() == pytest.approx(data.words.mean(), abs=2)
    assert scale.items.difficulty[balanced].mean() == pytest.approx(0, abs=0.2)
    assert data.words[greedy].mean() > data.words.mean() + 5
    assert sorted(scale.select(500)) == sorted(scale.ids)


def test_a_curve_passes_one_half_at_the_items_difficulty():
    fit = irt.fit(simulate.beta3(ABILITY, 5, 1).responses)
    assert np.diag(fit.scale.curves(ability=fit.difficulty.value).expected) == pytest.approx(0.5)
    assert np.all(np.diff(fit.scale.curves().expected) > 0)
    with pytest.raises(InputError, match="between 0 and 1, but found 2"):
        fit.scale.curves(ability=[2])


def test_ids_stay_text_in_a_plot():
    names = ["<script>alert(1)</script>", 'a & "b"', "bell\a"]
    scale = irt.fit(dict(zip(names, simulate.binary("2pl", 200, 3, 1).responses.T, strict=True))).scale
    svg = ElementTree.fromstring(irt.plot_curves(scale.curves()))
    assert len(svg.findall(".//{*}polyline")) == 3 + 3 + 1
    assert not svg.findall(".//{*}script")
    assert {*names[:2], "bell "} <= {text.text for text in svg.findall("{*}text")}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 3}, "format 3"),
        ({"format": "other"}, "not a saved scale"),
        ({"ids": ["0"]}, "damaged"),
        ({"model": "4pl"}, "damaged"),
        ({"population": [0, 0]}, "damaged"),
        ({"items": {}}, "damaged"),
    ],
)
def test_a_wrong_file_is_refused(change, message, bank, tmp_path):
    irt.save_scale(bank[1], path := tmp_path / "scale.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(InputError, match=message):
        irt.load_scale(path)
