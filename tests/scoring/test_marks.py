from types import SimpleNamespace

import numpy as np
import pytest

from elocute.acoustics.allowances import allowances
from elocute.acoustics.gop import DELETED
from elocute.scoring.calibration import Calibration, Thresholds
from elocute.scoring.marks import mark
from elocute.scoring.verdicts import Added, Verdict, unjudged
from elocute.text.phones import PHONE_IDS


@pytest.mark.parametrize("seed", range(30))
def test_faults_and_scores_tell_one_story_and_a_stricter_mark_is_never_higher(seed):
    rng = np.random.default_rng(seed)
    word = np.repeat(np.arange(6), rng.integers(1, 3, 6))
    shapes = {"phone_scores": len(word), "word_scores": (len(word), 3), "utterance_scores": 5}
    outputs = {name: 2.1 - rng.exponential(0.25, shape) for name, shape in shapes.items()}
    added = [Added(rng.normal(), int(rng.integers(6)), 0, 0, 0)]
    verdict = Verdict(rng.normal(-3, 3, len(word)), np.zeros(0), added, np.zeros(0), rng.normal(0, 2, 6))
    loose, tight = (mark(outputs, verdict, word, Thresholds(at, at, at)) for at in (1, -1))
    for marks, at in ((loose, 1), (tight, -1)):
        assert (marks.phones[verdict.wrong > at] < 50).all()
        assert marks.flagged[word[marks.phones < 50]].all()
        assert marks.flagged[added[0].word] or added[0].odds <= at
        assert (marks.words[marks.flagged][:, [0, 2]] < 60).all()
        assert (marks.stress_errors == (verdict.misplaced > at)).all()
        assert (marks.words[marks.stress_errors, 1] < 60).all()
    for name in ("phones", "words", "utterance"):
        assert ((getattr(tight, name) >= 0) & (getattr(tight, name) <= getattr(loose, name) + 1e-9)).all()


def test_another_right_reading_excuses_only_its_own_differences():
    readings = (("AO1", "F", "AH0", "N"), ("AA1", "F", "AH0", "N"), ("AO1", "F", "T", "AH0", "N"), ("AO1", "F", "N"))
    allowed = allowances((*readings, ("S", "IY1", "Z", "R")), 0)
    assert allowed.swaps == {(0, PHONE_IDS["AA"]), (2, DELETED)}
    assert (allowed.additions, allowed.stresses) == ({(2, PHONE_IDS["T"])}, {0})


def test_a_format_1_error_head_still_decides_and_spares_a_wrong_phone_s_neighbours():
    phrase = SimpleNamespace(word=np.zeros(3, int), words=[], phones=["B", "AH1", "G"], alternatives=np.zeros((3, 40)))
    outputs = {"wrong": np.float32([-1, 4, -9]), "stressed": np.zeros(3)}
    verdict = unjudged(phrase, None, outputs, [])
    assert (verdict.wrong > Calibration().standard.phone).tolist() == [False, True, False]


def test_another_word_fails_whole_and_spares_the_phones_beside_it():
    word, wrong = np.array([0, 0, 1, 1, 1, 2, 2]), np.array([-9, 1, -1, 8, -2, -9, 1.0])
    outputs = {"phone_scores": np.full(7, 2), "word_scores": np.full((7, 3), 2), "utterance_scores": np.full(5, 2)}
    marks = mark(outputs, Verdict(wrong, np.zeros(0), [], np.zeros(0), np.full(3, -9)), word, Thresholds(0, 0, 0))
    assert (marks.phones < 50).tolist() == [False, False, True, True, True, False, True]
    assert marks.flagged.tolist() == [False, True, True]
