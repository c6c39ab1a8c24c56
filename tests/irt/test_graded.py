"""The graded model, the information criteria, and other programs' files."""

import json
from pathlib import Path

import numpy as np
import pytest

from elocute import InputError, irt
from elocute.irt import simulate


def test_ratings_recover_their_parameters_and_travel_on_a_scale(tmp_path):
    data = simulate.graded(1500, 6, seed=0)
    fit = irt.fit(data.responses)
    assert (fit.model, fit.converged, fit.parameters) == ("graded", True, 30)
    assert np.abs((fit.discrimination.value - data.truth["discrimination"]) / fit.discrimination.se).max() < 3
    for step, found in zip(np.linspace(-1.5, 1.5, 4), fit.thresholds, strict=True):
        assert np.abs((found.value - data.truth["difficulty"] - step) / found.se).max() < 3.5
    assert fit.predict().mean(axis=0) == pytest.approx(data.responses.mean(axis=0), abs=0.02)
    assert not any(item["flags"] for item in fit.items)
    irt.save_scale(fit.scale, tmp_path / "scale.json")
    scale = irt.load_scale(tmp_path / "scale.json")
    assert scale.score(data.responses[:20]).value == pytest.approx(fit.ability.value[:20], abs=0.01)
    assert (np.diff(scale.curves().expected) > 0).all()
    below, above = (np.array(scale.family.channels(scale.items.curve(np.array([at]), 1.0), 5)) for at in (-1e-4, 1e-4))
    fisher = (np.exp((below + above) / 2) * ((above - below) / 2e-4) ** 2).sum(axis=0)
    assert scale.curves(ability=0).information == pytest.approx(fisher, rel=1e-4)
    with pytest.raises(InputError, match="the ratings are 1, 2, 3, 4, 5, but found 6"):
        scale.score([[6] * 6])


def test_two_ratings_are_the_2pl():
    responses = simulate.binary("2pl", 600, 5, seed=1).responses
    graded, binary = irt.fit(responses + 1, "graded"), irt.fit(responses, "2pl")
    assert (graded.aic, graded.bic) == pytest.approx((binary.aic, binary.bic), abs=0.01)
    assert (binary.aic, binary.bic) == pytest.approx(np.array([20, 10 * np.log(600)]) - 2 * binary.log_likelihood)
    assert graded.thresholds[0].se == pytest.approx(binary.difficulty.se, rel=0.01)


@pytest.mark.parametrize("seed", range(3))
def test_an_item_may_lack_ratings(seed):
    responses = simulate.graded(300, 5, seed).responses
    responses[:, 0], responses[:, 1] = responses[:, 0].clip(2, 4), np.where(responses[:, 1] == 3, 2, responses[:, 1])
    responses[:, 2] = 5
    responses[np.random.default_rng(seed).random(responses.shape) < 0.1] = np.nan
    fit = irt.fit(responses)
    items = json.loads(json.dumps(fit.to_dict(), allow_nan=False))["items"]
    assert [[step is None for step in item["thresholds"]] for item in items[:2]] == [
        [True, False, False, True], [False, True, False, False],
    ]  # fmt: skip
    assert fit.converged
    assert "constant" in items[2]["flags"]
    assert (np.diff(fit.scale.score([[rating, rating, 5, 3, 3] for rating in range(1, 6)]).value) > 0).all()


def test_files_of_r_and_py_irt(tmp_path):
    responses = simulate.binary("2pl", 120, 4, seed=2).responses.astype(int).tolist()
    rows = [" ".join(map(str, row)) for row in responses]
    subjects = ({"subject_id": n, "responses": dict(zip("abcd", row, strict=True))} for n, row in enumerate(responses))
    files = {
        "r.txt": ['"a, b" "b" "c" "d"', *(f'"{n}" {row}' for n, row in enumerate(rows))],
        "unquoted.txt": ["a b c d ", *(f"{row} " for row in rows)],
        "data.jsonlines": list(map(json.dumps, subjects)),
    }
    for name, lines in files.items():
        (tmp_path / name).write_text("\n".join(lines))
        assert irt.fit(tmp_path / name).log_likelihood == pytest.approx(irt.fit(responses).log_likelihood)
    (tmp_path / "bad.jsonl").write_text('{"subject_id": "s", "responses": {"a": 1}}\n{"subject_id": "t"}')
    with pytest.raises(InputError, match="line 2"):
        irt.fit(tmp_path / "bad.jsonl")


def test_a_scale_of_the_first_release_opens_whole(tmp_path):
    stored = Path(__file__).with_name("stored") / "scale-1.json"
    scale = irt.load_scale(stored)
    assert scale.score([[1, 0, 1, 1]]).value == pytest.approx([0.58871797])
    irt.save_scale(scale, tmp_path / "again.json")
    assert (tmp_path / "again.json").read_bytes() == stored.read_bytes()
