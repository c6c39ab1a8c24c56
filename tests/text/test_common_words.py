import random

import pytest

from elocute.text import common_word, common_words, read_text

DRILLS = """
    ship sheep bit beat bad bed pat pet full fool pull pool late let cut cot hut hot coat caught bowl ball think sink
    thigh thin tin fin three tree free they day light right lice rice vest west best vine wine van ban sing sin wash
    watch chip bag back cab cap sip zip peck pick likes liked houses walked thinking can't
"""


@pytest.mark.parametrize(
    ("phones", "word"),
    [("L AY1 T", "light"), ("SH IH P", "ship"), ("HH AW2 S", "house"), ("HH AA T", "hot"), ("W AO T AH", "water")],
)
def test_words(phones, word):
    assert common_word(phones.split()) == word


def test_drill_words_are_found_or_a_word_that_sounds_the_same(lexicon, sounds):
    for word in DRILLS.split():
        assert word in common_words()
        assert sounds(word)[0] in sounds(common_word(read_text(word, lexicon)[0].readings[0]))


@pytest.mark.parametrize(
    "phones",
    [
        "",
        "V AE P",
        "L AY,",
        "light",
        "JH AA N",
        "M EH R IY L AH N D",
        "T IY V IY",
        "SH IH T",
        "AE S",
        "B IH CH IH Z",
        "F AH K",
    ],
)
def test_non_words_names_abbreviations_and_offensive_words(phones):
    assert common_word(phones.split()) is None


def test_the_list_is_ranked_and_up_to_date(lexicon):
    words = common_words()
    assert len(set(words)) == len(words) and words.index("the") < words.index("house") < words.index("thigh")
    for word in random.Random(0).sample(words, 150):
        assert all(map(common_word, read_text(word, lexicon)[0].readings)), word
