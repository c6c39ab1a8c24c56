"""The reader is found again in a long recording. The spikes are made up from real words, so the truth is known."""

from functools import cache

import numpy as np
import pytest

from elocute.acoustics import words as matching
from elocute.acoustics.phrases import phone_ids
from elocute.acoustics.posteriors import Spikes
from elocute.acoustics.words import match_words
from elocute.text import Lexicon, common_words
from elocute.text.phones import PHONES


@cache
def vocabulary():
    lexicon = Lexicon()
    return [phone_ids(lexicon.pronounce(word.lower(), "us").readings[0]) for word in common_words()[:1500]]


def prose(rng, count):
    """Words as frequent as in English, so that other talk shares many with the text."""
    odds = 1 / np.arange(1, len(vocabulary()) + 1)
    return [vocabulary()[rank] for rank in rng.choice(len(odds), count, p=odds / odds.sum())]


def hear(rng, words, errors):
    """Spikes, and the word that each belongs to. A third of the errors are dropped phones."""
    phones, owner = np.concatenate(words), np.repeat(np.arange(len(words)), [len(word) for word in words])
    luck = rng.random(len(phones))
    phones = np.where(luck < errors, rng.integers(len(PHONES), size=len(phones)), phones)[luck > errors / 3]
    frames = 5 * np.arange(len(phones))
    heard = 0.9 * np.eye(len(PHONES))[phones] + 0.1 / len(PHONES)
    return Spikes(frames, frames, frames + 1, np.full(len(phones), 0.97), heard), owner[luck > errors / 3]


def found(rng, text, plan, errors=0.15):
    """The share of each part of the text that was found where it was said. A number in the plan is words of talk."""
    parts = [prose(rng, part) if isinstance(part, int) else [text[n] for n in part] for part in plan]
    truth = np.concatenate([[-1] * part if isinstance(part, int) else part for part in plan])
    spikes, owner = hear(rng, [word for part in parts for word in part], errors)
    match = match_words(spikes, [[word] for word in text])
    runs = sorted([*(word.spikes for word in match.said), *match.extras], key=lambda run: run.start)
    assert [spike for run in runs for spike in run] == list(range(len(spikes)))
    right = {word.index for word in match.said if word.index in truth[owner[word.spikes]]}
    return [len(right.intersection(part)) / len(part) for part in plan if isinstance(part, range)]


@pytest.mark.parametrize(
    "plan",
    [
        pytest.param([range(400), 1500, range(400, 800)], id="interrupted"),
        pytest.param([2500, range(800)], id="talk first"),
        pytest.param([range(785), 1500, range(785, 800), 1000], id="a few words between talk"),
        pytest.param([range(250), 900, range(250, 280), 900, range(280, 800)], id="twice"),
        pytest.param([range(500), range(2000, 2500)], id="skipped"),
        pytest.param([range(200), 1500, range(1200, 1500)], id="interrupted and skipped"),
    ],
)
def test_the_reader_is_found_again(plan):
    rng = np.random.default_rng(0)
    text = prose(rng, max(part.stop for part in plan if isinstance(part, range)))
    assert min(found(rng, text, plan)) > 0.85


def test_a_strong_accent_and_a_repeated_paragraph():
    rng = np.random.default_rng(1)
    plan = [range(400), 1200, range(400, 800)]
    assert min(found(rng, prose(rng, 800), plan, errors=0.35)) > 0.7
    assert min(found(rng, prose(rng, 80) * 10, plan)) > 0.85


@pytest.mark.parametrize("seed", range(6))
def test_a_narrow_view_explains_as_much_as_a_full_search(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    text = prose(rng, 400)
    a, b, c = np.sort(rng.integers(400, size=3))
    spoken = [*prose(rng, rng.integers(200)), *text[:a], *prose(rng, 200), *text[a:b], *text[c:]]
    spikes, _ = hear(rng, spoken, 0.15)
    full = match_words(spikes, [[word] for word in text])
    monkeypatch.setattr(matching, "_REACH", 150)
    assert full.gain + 0.01 > match_words(spikes, [[word] for word in text]).gain > 0.98 * full.gain


@pytest.mark.parametrize("right_text", [True, False])
def test_the_work_grows_in_step_with_the_input(right_text, monkeypatch):
    widths = []
    fitted = matching._fitted
    monkeypatch.setattr(matching, "_REACH", 100)
    monkeypatch.setattr(matching, "_fitted", lambda scores, size: widths.append(size) or fitted(scores, size))

    def work(count):
        rng = np.random.default_rng(0)
        text = prose(rng, 2 * count)
        spoken = [*text[:count], *prose(rng, count), *text[count:]] if right_text else prose(rng, 3 * count)
        widths.clear()
        match_words(hear(rng, spoken, 0.15)[0], [[word] for word in text])
        return sum(widths)

    assert work(1500) < 13 * work(150)
