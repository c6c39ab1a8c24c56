import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import psutil
import pytest

from elocute import InputError, Scorer
from elocute.audio import RATE, load
from elocute.scoring.model import MANIFEST, SCORER, SHIPPED


def test_a_good_reading(scorer, clip, garden):
    result = scorer.score(clip("garden"), garden)
    assert result.status == "scored"
    assert result.scores.total > 80
    assert not result.flat_intonation
    for index, word in enumerate(result.words):
        assert (word.index, word.text, word.error) == (index, garden[slice(*word.span)], None)
        assert (word.start, word.end) == (word.phones[0].start, word.phones[-1].end)
        assert [place for syllable in word.syllables for place in syllable.phones] == list(range(len(word.phones)))
    times = [time for word in result.words for phone in word.phones for time in (phone.start, phone.end)]
    assert all(a <= b for a, b in pairwise([0, *times, result.duration]))
    children = result.words[1].syllables
    assert [(syllable.stressed, syllable.heard_stressed) for syllable in children] == [(True, True), (False, False)]


def test_the_dictionary_form_has_the_documented_fields(scorer, clip):
    result = scorer.score(clip("bear"), "We call it bear.").to_dict()
    assert result == json.loads(json.dumps(result, allow_nan=False))
    assert list(result["scores"]) == ["accuracy", "completeness", "fluency", "prosody", "total"]
    word = result["words"][3]
    assert {"text": "bear", "index": 3, "span": [11, 15], "error": None, "inserted_phones": []}.items() <= word.items()
    assert list(word["scores"]) == ["accuracy", "stress", "total"]
    assert {"phone": "EH1", "ipa": "ɛ", "error": None, "heard": None}.items() <= word["phones"][1].items()


def test_given_phones_are_kept_and_either_stress_convention_scores_the_same(scorer, clip):
    marked = [["W", "IY1"], ["K", "AO1", "L"], ["IH1", "T"], ["B", "EH1", "R"]]
    unmarked = [[phone.replace("1", "0") for phone in word] for word in marked]
    first, second = (scorer.score(clip("bear"), "we call it bear", phones=phones) for phones in (marked, unmarked))
    assert [[phone.phone for phone in word.phones] for word in second.words] == unmarked
    assert first.scores == second.scores


def test_a_lexicon_replaces_the_dictionary(clip):
    [word] = Scorer(lexicon={"Bhug": "B AH1 G"}).score(clip("bug"), "Bhug").words
    assert ([phone.phone for phone in word.phones], word.predicted) == (["B", "AH1", "G"], False)


def test_times_count_from_the_start_of_the_recording(scorer, clip):
    samples = load(clip("bear"))
    plain, late = (scorer.score((x, RATE), "We call it bear.") for x in (samples, np.pad(samples, 3 * RATE)))
    assert [word.end + 3 for word in plain.words] == pytest.approx([word.end for word in late.words], abs=0.1)


def test_threads_share_one_scorer(scorer, clip, garden):
    jobs = [(clip("garden"), garden), (clip("bear"), "We call it bear.")] * 4
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda job: scorer.score(*job), jobs)) == [scorer.score(*job) for job in jobs[:2]] * 4


def test_an_unknown_phone(scorer, clip):
    with pytest.raises(InputError, match="QQ"):
        scorer.score(clip("bug"), "bug", phones=[["B", "QQ", "G"]])


def test_the_shipped_model_is_small():
    assert sum(path.stat().st_size for path in SHIPPED.iterdir()) < 25e6


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (SCORER, "cut short", "damaged"),
        (MANIFEST, '{"format": 99}', "format 99"),
        (MANIFEST, "[]", "not an Elocute manifest"),
    ],
)
def test_a_bad_model_folder(tmp_path, name, content, message):
    folder = shutil.copytree(SHIPPED, tmp_path / "model")
    (folder / name).write_text(content)
    with pytest.raises(InputError, match=message):
        Scorer(folder)


def test_the_pitch_track_keeps_the_recordings_clock(scorer, clip, garden):
    samples = load(clip("garden"))
    plain, late = (scorer.score((np.pad(samples, (lead, 0)), RATE), garden) for lead in (0, 2 * RATE))
    assert len(late.pitch) == pytest.approx(50 * late.duration, abs=1)
    assert set(late.pitch[:100]) == {None}
    pairs = np.array([pair for pair in zip(plain.pitch, late.pitch[100:], strict=True) if None not in pair])
    assert len(pairs) > 100
    assert np.median(np.abs(pairs[:, 0] - pairs[:, 1])) < 1
    assert 80 < np.median(pairs) < 300


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="the system has no processor affinity")
def test_a_process_held_to_one_core_starts_no_threads(scorer):
    allowed, before = os.sched_getaffinity(0), {thread.id for thread in psutil.Process().threads()}
    os.sched_setaffinity(0, {min(allowed)})
    try:
        _held = Scorer()
        assert {thread.id for thread in psutil.Process().threads()} <= before
    finally:
        os.sched_setaffinity(0, allowed)
