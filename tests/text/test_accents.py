import random

import pytest

from elocute import InputError
from elocute.text import Lexicon, common_words, read_text
from elocute.text.phones import is_vowel


@pytest.mark.parametrize(
    ("word", "american", "british"),
    [
        ("tomato", "T AH M EY T OW", "T AH M AA T OW"),
        ("tomatoes", "T AH M EY T OW Z", "T AH M AA T OW Z"),
        ("schedule", "S K EH JH UW L", "SH EH D Y UW L"),
        ("scheduled", "S K EH JH UW L D", "SH EH D Y UW L D"),
        ("zebra", "Z IY B R AH", "Z EH B R AH"),
        ("zebra's", "Z IY B R AH Z", "Z EH B R AH Z"),
        ("vitamins", "V AY T AH M IH N Z", "V IH T AH M IH N Z"),
        ("yoghurt", "Y OW G ER T", "Y AO G AH T"),
        ("yoghurts", "Y OW G ER T S", "Y AO G AH T S"),
        ("car", "K AA R", "K AA"),
        ("dancer's", "D AE N S ER Z", "D AA N S AH Z"),
        ("hot", "HH AA T", "HH AO T"),
        ("new", "N UW", "N Y UW"),
        ("XYZ", "EH K S W AY Z IY", "EH K S W AY Z EH D"),
        ("44", "F AO R T IY F AO R", "F AO T IY F AO"),
    ],
)
def test_each_accent_has_its_own_readings(sounds, word, american, british):
    assert american in sounds(word, accent="us") and american in sounds(word)
    assert sounds(word, accent="gb")[0] == british and american not in sounds(word, accent="gb")
    assert british not in sounds(word, accent="us") and british in sounds(word)


def test_british_r_is_said_before_a_vowel(sounds):
    assert {"F AA", "F AA R"} == set(sounds("far away", accent="gb"))
    assert sounds("far behind", accent="gb") == sounds("Far, away", accent="gb") == ["F AA"]
    assert {"F AH", "F AH R"} <= set(sounds("for an hour", accent="gb"))
    assert "F AO R AW AH" in sounds("4-hour", accent="gb")
    assert "F AH" not in sounds("for me", accent="us")


def test_any_accepts_the_usual_reading_of_both_and_british_has_no_r_before_a_consonant(lexicon):
    for word in random.Random(0).sample(common_words(), 400):
        us, gb, both = (read_text(word, lexicon, accent)[0].readings for accent in ("us", "gb", "any"))
        assert us[0] == both[0] and gb[0] in both, word
        after_r = [(*reading, "")[place + 1] for reading in gb for place, phone in enumerate(reading) if phone == "R"]
        assert all(is_vowel(phone) or phone in ("W", "Y") for phone in after_r), word


def test_a_user_s_entry_holds_in_every_accent():
    assert read_text("car", Lexicon({"car": "K AA1 R"}), "gb")[0].readings == (("K", "AA1", "R"),)


@pytest.mark.parametrize("accent", ["au", "", None, ["us"]])
def test_an_unknown_accent_is_named(lexicon, accent):
    with pytest.raises(InputError) as error:
        read_text("hello", lexicon, accent)
    assert str(error.value) == f"unknown accent {accent!r}: use us, gb or any"
