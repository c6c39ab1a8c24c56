"""Seeded properties of what the slip head and the judge are trained on."""

from itertools import pairwise

import numpy as np
import pytest
import torch

from elocute.acoustics.posteriors import BLANK, WEAK
from elocute.text import Lexicon, common_words
from elocute.text.phones import PHONES, base, parse_phone
from elocute.training.slip_head import _targets, slip_loss
from elocute.training.slips import NEAR, faultless, is_slip, meant, move_stress, other_way_round, plant, said
from elocute.training.splicing import Piece, recombine
from elocute.training.synthesis.engines import Kokoro, Voice


@pytest.fixture(scope="module")
def readings():
    lexicon = Lexicon()
    return [lexicon.pronounce(word).readings[0] for word in common_words()[:500]]


def test_slips_keep_what_was_meant_and_reach_beyond_the_near_pairs(readings):
    rng = np.random.default_rng(0)
    planted = [plant(phones, 0.3, rng) for phones in readings]
    assert list(map(meant, planted)) == [said(other_way_round(word)) for word in planted] == readings
    assert all(parse_phone(phone) == phone for word in planted for phone in said(word))
    changed = [sound for word in planted for sound in word if sound.meant != sound.said]
    kinds = {None not in sound and base(sound.said) in NEAR[base(sound.meant)] for sound in changed if all(sound)}
    assert kinds == {True, False}
    assert {sound.index(None) for sound in changed if None in sound} == {0, 1}
    assert [plant(phones, 0, rng) for phones in readings] == list(map(faultless, readings))


@pytest.mark.parametrize(
    ("word", "place", "other", "slip"),
    [
        ("W AO1 T ER0", 2, "D", False),
        ("T IH1 P", 0, "D", True),
        ("S T AA1 P", 1, "D", False),
        ("K AA1 T", 1, "AO1", False),
        ("W AA1 N T IH0 D", 4, "AH0", False),
        ("SH IH1 P", 1, "IY1", True),
    ],
)
def test_what_fluent_speakers_do_is_no_slip(word, place, other, slip):
    assert is_slip(word.split(), place, other) == slip


def test_moved_stress_falls_on_one_other_vowel(readings):
    rng = np.random.default_rng(0)
    moved = [word for phones in readings if (word := move_stress(phones, rng)) != faultless(phones)]
    assert len(moved) > 100
    for word in moved:
        [due], [heard] = ([n for n, phone in enumerate(side(word)) if phone.endswith("1")] for side in (meant, said))
        assert due != heard


@pytest.mark.parametrize("seed", range(20))
def test_recombined_speech_plays_the_phones_that_it_is_labelled_with(seed):
    rng = np.random.default_rng(seed)
    names = [PHONES[number] for number in np.cumsum(rng.integers(1, 5, rng.integers(2, 150))) % 5]
    edges = np.cumsum([0, *rng.integers(3, 12, len(names))]).tolist()
    pieces = [Piece(n, start, end) for n, (start, end) in enumerate(pairwise(edges))]
    runs, order = recombine(pieces, names, rng)
    timeline = np.repeat(names, np.diff(edges))
    played = np.concatenate([timeline[run.start : run.end] for run in runs])
    assert [played[0], *(b for a, b in pairwise(played) if a != b)] == [names[place] for place in order]


def test_the_slip_loss_has_its_own_gradient():
    logits = torch.randn(2, 7, WEAK + 1, dtype=torch.float64, generator=torch.Generator().manual_seed(0))
    logits[..., BLANK] += 1
    batch = {
        "mask": torch.arange(7) < torch.tensor([[7], [5]]),
        "phones": torch.from_numpy(_targets(("B", "AH0", "AE1", "IY", "T"))),
        "counts": torch.tensor([3, 2]),
    }
    assert torch.autograd.gradcheck(lambda x: slip_loss(x, batch), logits.requires_grad_(), fast_mode=True)


def test_kokoro_keeps_ten_voices_out_and_never_leads_with_a_foreign_one(tmp_path):
    for name in (*Kokoro.KEPT_OUT, "af_bella", "zf_xiaoni"):
        (tmp_path / f"{name}.bin").touch()
    engine, rng = Kokoro(tmp_path), np.random.default_rng(0)
    assert len(set(Kokoro.KEPT_OUT)) == 10
    assert (voices := engine.voices()) == [Voice("af_bella"), Voice("zf_xiaoni")]
    assert {engine.vary(voice, voices, rng).name for voice in voices * 20} == {"af_bella"}
