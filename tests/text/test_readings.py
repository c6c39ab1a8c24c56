import pytest

from elocute.text import dictionary, read_text
from elocute.text.letter_to_sound import guess


@pytest.mark.parametrize(
    ("word", "readings"),
    [
        ("read", "R IY D, R EH D"),
        ("either", "IY DH ER, AY DH ER, AY DH AH"),
        ("car", "K AA R, K AA"),
        ("here", "HH IH R, HH IH AH"),
        ("dance", "D AE N S, D AA N S"),
        ("not", "N AA T, N AO T"),
        ("new", "N UW, N Y UW"),
        ("marry", "M EH R IY, M AE R IY"),
        ("military", "M IH L IH T EH R IY, M IH L IH T AH R IY, M IH L IH T R IY"),
        ("camera", "K AE M ER AH, K AE M R AH"),
        ("friends", "F R EH N D Z, F R EH N Z"),
        ("talk", "T AO K, T AA K"),
        ("tuesday", "T UW Z D EY, T UW Z D IY, T Y UW Z D EY, CH UW Z D EY"),
        ("little", "L IH T AH L, L IH T L"),
        ("schedules", "S K EH JH UW L Z, SH EH D Y UW L Z"),
    ],
)
def test_right_readings_are_accepted_and_the_usual_one_is_first(sounds, word, readings):
    expected = readings.split(", ")
    assert sounds(word)[0] == expected[0]
    assert set(expected) <= set(sounds(word))


@pytest.mark.parametrize(
    ("word", "error"),
    [
        ("bugs", "B AH G"),
        ("think", "S IH NG K"),
        ("ship", "SH IY P"),
        ("sheep", "SH IH P"),
        ("lock", "L AH K"),
        ("cat", "K AA T"),
        ("plastic", "P L AA S T IH K"),
        ("noon", "N Y UW N"),
        ("spa", "S P AO"),
        ("very", "V EH IY"),
        ("going", "G OW IH N"),
        ("good", "G IH D"),
        ("roof", "R UH F"),
        ("room", "R UH M"),
        ("warm", "W AA M"),
        ("fried", "F R IY D"),
        ("won", "W AA N"),
        ("hand", "HH AE N"),
        ("putting", "P AH T IH NG"),
    ],
)
def test_errors_are_not_accepted(sounds, word, error):
    assert error not in sounds(word)


def test_weak_forms_only_inside_a_phrase(sounds):
    assert "K AH N" in sounds("I can go", 1)
    assert sounds("Yes, I can.", 2) == sounds("can") == ["K AE N"]
    assert "IH M" in sounds("Tell him.", 1)
    assert "IY" not in sounds("He is here")


@pytest.mark.parametrize(
    ("word", "reading", "predicted"),
    [
        ("Mandy's", "M AE N D IY Z", False),
        ("organise", "AO R G AH N AY Z", False),
        ("viewings", "V Y UW IH NG Z", True),
        ("hazarded", "HH AE Z ER D IH D", True),
        ("toothfairy", "T UW TH F EH R IY", True),
        ("blorft", "B L AO R F T", True),
        ("Snib's", "S N IH B Z", True),
    ],
)
def test_unlisted_words(lexicon, sounds, word, reading, predicted):
    assert not dictionary.look_up(word.lower())
    assert reading in sounds(word)
    assert read_text(word, lexicon)[0].predicted is predicted


def test_guesses_have_a_main_stress():
    for word in ("zorblax", "flurbination", "quixly", "o'bannity"):
        assert all(any(phone.endswith("1") for phone in reading) for reading in guess(word))
        assert guess(word)


def test_rows_are_ordered_closely_enough_for_bisection():
    words = [word for (word,) in dictionary.query("SELECT word FROM word_phonemes ORDER BY id")]
    keys = [word.replace(".", "") for word in words]
    disordered = [row for row in range(1, len(keys)) if keys[row - 1] > keys[row]]
    near = [word for row in disordered for word in words[row - 20 : row + 20]]
    assert [w for w in [*near, *words[::200], words[-1]] if "." not in w and not dictionary.look_up(w)] == []


def test_a_phonics_list_is_sounded_out(sounds):
    words = {
        "vap": "V AE P", "terg": "T ER G", "ulf": "AH L F", "chom": "CH AA M", "dat": "D AE T", "fape": "F EY P",
        "jound": "JH AW N D", "sep": "S EH P", "quemp": "K W EH M P", "jigh": "JH AY", "thazz": "TH AE Z",
        "scroy": "S K R OY", "fantrip": "F AE N T R IH P", "shelf": "SH EH L F", "said": "S EH D",
    }  # fmt: skip
    assert [sounds(" ".join(words), place)[0] for place in range(len(words))] == list(words.values())
    assert sounds("vap terg ulf chom") == ["V AE P"]
