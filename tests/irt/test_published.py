"""Agreement with published fits: LSAT6 (Bock and Lieberman 1970) by R's ltm, and SAT12 (TESTFACT) by R's mirt."""

from pathlib import Path

import numpy as np
import pytest

from elocute import irt
from elocute.tables import read_table

DATA = Path(__file__).parents[3] / "shared" / "data" / "irt"

pytestmark = pytest.mark.skipif(not DATA.is_dir(), reason="the public tables in ../shared/data/irt are not here")


def test_lsat6_2pl():
    fit = irt.fit(DATA / "lsat6.csv", "2pl")
    assert fit.converged
    assert fit.log_likelihood == pytest.approx(-2466.653, abs=0.01)
    assert fit.discrimination.value == pytest.approx([0.825, 0.723, 0.891, 0.689, 0.658], abs=0.01)
    assert fit.discrimination.se == pytest.approx([0.258, 0.187, 0.233, 0.185, 0.210], abs=0.01)
    assert fit.difficulty.value == pytest.approx([-3.360, -1.370, -0.280, -1.866, -3.124], abs=0.01)


def test_lsat6_1pl_and_rasch_are_one_model_on_two_scales():
    one, rasch = irt.fit(DATA / "lsat6.csv", "1pl"), irt.fit(DATA / "lsat6.csv", "rasch")
    assert one.log_likelihood == pytest.approx(-2466.938, abs=0.01)
    assert one.discrimination.value == pytest.approx(0.755, abs=0.01)
    assert one.difficulty.value == pytest.approx([-3.615, -1.322, -0.318, -1.730, -2.780], abs=0.01)
    assert rasch.log_likelihood == pytest.approx(one.log_likelihood)
    assert rasch.difficulty.value == pytest.approx(one.difficulty.value * rasch.shared["ability_sd"].value)


def test_sat12_2pl_and_its_miskeyed_item():
    fit = irt.fit(DATA / "sat12_scored.csv", "2pl")
    assert fit.log_likelihood == pytest.approx(-9488.955, abs=0.01)
    slopes = np.array(read_table(DATA / "r_mirt_2pl_estimates.csv").column("a")[5:], dtype=float)
    assert fit.discrimination.value == pytest.approx(slopes, abs=0.01)
    assert fit.items[31]["flags"] == ["weak_discrimination"]


@pytest.mark.skipif(not (DATA / "science.csv").exists(), reason="needs R mirt's Science table as science.csv")
def test_science_graded():
    fit = irt.fit(DATA / "science.csv", "graded")
    assert (fit.log_likelihood, fit.aic, fit.bic) == pytest.approx((-1608.869, 3249.739, 3313.279), abs=0.01)
    assert fit.discrimination.value == pytest.approx([1.041, 1.226, 2.301, 1.094], abs=0.01)
    assert fit.discrimination.se == pytest.approx([0.188, 0.182, 0.488, 0.183], abs=0.01)
    assert fit.items[0]["thresholds"] == pytest.approx([-4.673, -2.536, 1.408], abs=0.01)
    assert fit.items[0]["thresholds_se"] == pytest.approx([0.814, 0.392, 0.231], abs=0.01)


def test_counts_ranks_real_recognizers_and_predicts_hidden_cells():
    path = DATA / "asr4_librispeech_errors.csv"
    fit = irt.fit(path, items_in_rows=True, words="n_words", ignore=["speaker"])
    for better, worse in ("deepspeech", "google"), ("google", "azure"), ("google", "watson"):
        assert fit.compare(f"{better}_errors", f"{worse}_errors").low > 0

    words, *errors = np.array(read_table(path).columns[2:], dtype=float)
    hidden = np.random.default_rng(0).random(np.shape(errors)) < 0.2
    accuracy = np.ma.array(1 - np.minimum(errors, words) / words, mask=hidden)
    means = accuracy.mean(axis=1)[:, None] + accuracy.mean(axis=0).filled(accuracy.mean()) - accuracy.mean()
    predicted = irt.fit(np.where(hidden, np.nan, errors), words=words).predict()
    assert np.mean((predicted - accuracy.data)[hidden] ** 2) < np.mean((means.data - accuracy.data)[hidden] ** 2)
