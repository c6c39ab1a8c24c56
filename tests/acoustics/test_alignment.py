"""Seeded properties of alignment, on posteriors made up so that the truth is known."""

from itertools import product

import numpy as np
import pytest
import torch

from elocute.acoustics import words as matching
from elocute.acoustics.alignment import boundaries
from elocute.acoustics.gop import DELETED, Edits, alternatives, lpp_lpr
from elocute.acoustics.phrases import MAX_PHONES, lay_out, phone_ids
from elocute.acoustics.posteriors import BLANK, SILENCE, Posteriors
from elocute.text.phones import PHONES

LENGTH, PAUSE = 4, 6


def speak(words):
    """Each phone lasts LENGTH frames with a spike in its second, and a pause comes before and after each word."""
    silence = np.zeros((PAUSE, SILENCE + 1))
    silence[:, BLANK:] = 12
    rows = [silence]
    for word in words:
        for phone in phone_ids(word):
            frames = np.zeros((LENGTH, SILENCE + 1))
            frames[:, [phone, BLANK, SILENCE]] = 12, 12, -12
            frames[1, BLANK] = -12
            rows.append(frames)
        rows.append(silence)
    return Posteriors.from_logits(np.vstack(rows))


def random_words(rng, count):
    return [tuple(rng.choice(PHONES, rng.integers(3, 7), replace=False)) for _ in range(count)]


def said(layout):
    return [word.index for word in layout.match.said]


@pytest.mark.parametrize("seed", range(20))
def test_alternatives_equal_ctc_on_every_edited_text(seed):
    rng = np.random.default_rng(seed)
    phones = rng.integers(3, size=rng.integers(1, 6))  # few kinds, so that neighbours are often equal
    logits = 2 * rng.normal(size=(rng.integers(2 * len(phones), 25), SILENCE + 1))
    logits[:, BLANK] += 2
    posteriors = Posteriors.from_logits(logits)
    table = torch.tensor(np.c_[posteriors.phones * posteriors.spike[:, None], 1 - posteriors.spike]).log()[:, None]

    def likelihood(place, other):
        text = torch.tensor([[*phones[:place], *[other] * (other != DELETED), *phones[place + 1 :]]], dtype=torch.long)
        return -torch.nn.functional.ctc_loss(table, text, [len(table)], [text.shape[1]], BLANK, "sum")

    expected = torch.tensor([[likelihood(n, other) for other in range(DELETED + 1)] for n in range(len(phones))])
    np.testing.assert_allclose(alternatives(posteriors, phones), expected.log_softmax(1), atol=1e-4)

    def whole(text):
        return -torch.nn.functional.ctc_loss(table, torch.tensor([text]), [len(table)], [len(text)], BLANK, "sum")

    additions = Edits(posteriors, phones).additions()
    for gap, other in product(range(len(phones) + 1), (3, 20)):
        odds = whole([*phones[:gap], other, *phones[gap:]]) - whole([*phones])
        assert additions[gap, other] == pytest.approx(float(odds), abs=1e-3)


def test_lpp_is_the_mean_log_posterior_and_lpr_its_difference():
    posteriors = Posteriors.from_logits(np.random.default_rng(0).normal(size=(9, SILENCE + 1)))
    lpp = np.log(posteriors.phones[5:8]).mean(axis=0)
    features = lpp_lpr(posteriors, np.array([3, 7]), np.array([1, 5]), np.array([4, 8]))
    np.testing.assert_allclose(features[1], [*lpp, *lpp - lpp[7]], atol=1e-5)


@pytest.mark.parametrize("seed", range(10))
def test_a_faithful_reading_gets_its_true_boundaries(seed):
    words = random_words(np.random.default_rng(seed), 5 + 4 * seed)
    layout = lay_out(speak(words), [[word] for word in words])
    assert said(layout) == list(range(len(words)))
    assert not layout.extras
    assert all(len(phrase.phones) <= MAX_PHONES for phrase in layout.phrases)
    pauses = np.repeat(np.arange(1, len(words) + 1), [len(word) for word in words])
    starts = PAUSE * pauses + LENGTH * np.arange(len(pauses))
    np.testing.assert_array_equal(np.concatenate([phrase.start for phrase in layout.phrases]), starts)
    np.testing.assert_array_equal(np.concatenate([phrase.end for phrase in layout.phrases]), starts + LENGTH)


@pytest.mark.parametrize("seed", range(20))
def test_a_skip_an_extra_word_and_the_reading_said_are_found(seed):
    rng = np.random.default_rng(seed)
    *words, extra, unused = random_words(rng, 12)
    skipped, before, doubled = rng.integers(4), rng.integers(6, 11), 5
    spoken = [*words[:skipped], *words[skipped + 1 : before], extra, *words[before:]]
    layout = lay_out(speak(spoken), [[unused, word] if n == doubled else [word] for n, word in enumerate(words)])
    assert said(layout) == [n for n in range(10) if n != skipped]
    assert [word.reading for word in layout.match.said if word.index == doubled] == [1]
    [found] = layout.extras
    assert found.end - found.start == LENGTH * len(extra)
    assert found.start == sum(PAUSE + LENGTH * len(word) for word in spoken[: before - 1]) + PAUSE


@pytest.mark.parametrize("seed", range(5))
def test_the_moving_window_gives_the_full_search_s_answer(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    words = random_words(rng, 150)
    posteriors = speak([*words[:40], *words[45:90], *random_words(rng, 4), *words[90:140]])
    full = lay_out(posteriors, [[word] for word in words]).match
    monkeypatch.setattr(matching, "_REACH", 80)
    windowed = lay_out(posteriors, [[word] for word in words]).match
    assert (windowed.said, windowed.extras) == (full.said, full.extras)


@pytest.mark.parametrize("seed", range(60))
def test_any_posteriors_give_ordered_spans_and_finite_features(seed, monkeypatch):
    monkeypatch.setattr(matching, "_REACH", 10 + seed % 2 * 1000)
    rng = np.random.default_rng(seed)
    logits = rng.normal(size=(rng.choice([1, 2, 5, 40, 300]), SILENCE + 1)) * rng.choice([1, 5, 30])
    layout = lay_out(Posteriors.from_logits(logits), [random_words(rng, 2) for _ in range(rng.integers(1, 30))])
    assert said(layout) == sorted(set(said(layout)))
    for phrase in layout.phrases:
        assert (phrase.start >= 0).all() and (phrase.start < phrase.end).all() and (phrase.end <= len(logits)).all()
        assert (np.diff(phrase.start) >= 0).all()
        assert np.isfinite(phrase.gop).all()
        np.testing.assert_allclose(np.exp(phrase.alternatives).sum(axis=1), 1)


@pytest.mark.parametrize("seed", range(10))
def test_rounding_does_not_decide_the_boundary_between_equal_phones(seed):
    logits = np.random.default_rng(seed).normal(size=(30, SILENCE + 1))
    logits[:, 0], logits[:, SILENCE] = 5, -9
    start, end = boundaries(Posteriors.from_logits(logits), np.array([5, 20]), np.array([0, 0]), np.ones(2, bool))
    assert end[0] == start[1] == 6
