import numpy as np
import pytest
from sklearn.metrics import f1_score

from elocute.training.evaluation import error_f1


@pytest.mark.parametrize("threshold", [20, 50, 70])
def test_error_f1_is_the_usual_f1(threshold):
    rng = np.random.default_rng(threshold)
    experts = rng.integers(11, size=500) / 5
    scores = np.round(50 * experts + rng.normal(0, 25, 500)).clip(0, 100)
    assert error_f1(experts, scores * 2 / 100, threshold) == pytest.approx(f1_score(experts < 0.5, scores < threshold))


def test_error_f1_needs_an_error_or_a_detection():
    assert error_f1(np.array([0.5, 2.0]), np.array([1.0, 2.0]), 50) is None
    assert error_f1(np.array([0.4, 2.0]), np.array([1.0, 2.0]), 50) == 0
