import re

import pytest

from elocute.text import read_text
from elocute.text.phones import base


@pytest.mark.parametrize(
    ("text", "index", "spoken"),
    [
        ("63", 0, "sixty three"),
        ("sixtythree", 0, "sixty three"),
        ("No. 2", 0, "number"),
        ("No. 2", 1, "two"),
        ("1990", 0, "nineteen ninety"),
        ("1990", 0, "one thousand nine hundred and ninety"),
        ("1905", 0, "nineteen oh five"),
        ("2024", 0, "two thousand twenty four"),
        ("the 1990s", 1, "nineteen nineties"),
        ("room 101", 1, "one oh one"),
        ("1,200,000", 0, "one million two hundred thousand"),
        ("3.14", 0, "three point one four"),
        ("-5", 0, "minus five"),
        ("50%", 0, "fifty percent"),
        ("21st", 0, "twenty first"),
        ("3/4", 0, "three quarters"),
        ("1½", 0, "one and a half"),
        ("10–20", 0, "ten to twenty"),
        ("$3.50", 0, "three dollars and fifty cents"),
        ("$3.50", 0, "three fifty"),
        ("$1", 0, "one dollar"),
        ("£0.05", 0, "five pence"),
        ("$5 million", 0, "five million dollars"),
        ("7:30", 0, "half past seven"),
        ("7:05pm", 0, "seven oh five P M"),
        ("12:45", 0, "quarter to one"),
        ("at 9 AM", 2, "A M"),
        ("May 5", 1, "fifth"),
        ("2020-03-14", 0, "march fourteenth twenty twenty"),
        ("555-1234", 0, "five five five one two three four"),
        ("5 km", 1, "kilometers"),
        ("25°C", 0, "twenty five degrees celsius"),
        ("Dr. Smith", 0, "doctor"),
        ("Elm St.", 1, "street"),
        ("e.g. this", 0, "for example"),
        ("Henry VIII", 1, "the eighth"),
        ("World War II", 2, "two"),
        ("the FBI", 1, "F B I"),
        ("the FBI’s", 1, "F B eyes"),
        ("the U.S. army", 1, "U S"),
        ("the US army", 1, "U S"),
        ("I CALLED THE FBI", 3, "F B I"),
        ("two DVDs", 1, "D V dees"),
        ("COVID-19", 0, "covid nineteen"),
        ("a 3-year-old", 1, "three year old"),
        ("salt & pepper", 1, "and"),
        ("ann@example.com", 0, "ann at example dot com"),
        ("naïve", 0, "naive"),
        ("ﬁne", 0, "fine"),
        ("won’t", 0, "won't"),
        ("B-52s", 0, "B fifty twos"),
        ("747s", 0, "seven forty sevens"),
        ("A380s", 0, "A three eighties"),
        ("MP3s", 0, "M P threes"),
        ("401ks", 0, "four oh one K's"),
        ("4x4s", 0, "four by fours"),
        ("two 6s", 1, "sixes"),
        ("in 12s", 1, "twelve seconds"),
        ("5kgs", 0, "five kilograms"),
        ("2/3rds", 0, "two thirds"),
        ("three Bs", 1, "bees"),
        ("their IDs", 1, "I dees"),
        ("Ph.D.s", 0, "P H dees"),
        ("in th' rain", 1, "the"),
        ("cup o’ tea", 1, "a"),
        ("rock 'n' roll", 1, "an"),
        ("ev'ry", 0, "every"),
        ("call'd", 0, "called"),
        ("th'other", 0, "the other"),
        ("step ➀", 1, "one"),
        ("❷Read", 0, "two"),
        ("⑫", 0, "twelve"),
        ("⒊", 0, "three"),
        ("H₂O", 0, "H two O"),
    ],
)
def test_is_said_as_a_person_would(lexicon, sounds, text, index, spoken):
    words = read_text(spoken, lexicon)
    pattern = " ".join("(" + "|".join(" ".join(map(base, r)) for r in word.readings) + ")" for word in words)
    assert any(re.fullmatch(pattern, reading) for reading in sounds(text, index))


@pytest.mark.parametrize(
    ("text", "typed"),
    [
        ("would have to", ["would", "have", "to"]),
        ("“We call it bear.”", ["We", "call", "it", "bear"]),
        ("well—maybe--not - yet…", ["well", "maybe", "not", "yet"]),
        ("a well-known, twenty-one", ["a", "well-known", "twenty-one"]),
        ("'Begin' and/or _stop_.Now", ["Begin", "and", "or", "stop", "Now"]),
        ("cafe\u0301, co\u00adoperate 😀", ["cafe\u0301", "co\u00adoperate"]),
        ("($3.50), 1,2,3\n=====", ["$3.50", "1", "2", "3"]),
    ],
)
def test_one_token_for_each_typed_item(lexicon, text, typed):
    assert [token.text for token in read_text(text, lexicon)] == typed


def test_capitals_change_nothing_in_a_sentence(lexicon):
    text = "who am i to tell us it is a cat"
    assert [t.readings for t in read_text(text.upper(), lexicon)] == [t.readings for t in read_text(text, lexicon)]


def test_context_rules_out_wrong_wordings(sounds):
    assert sounds("no 2 are alike") == ["N OW"]
    assert "D R AY V" not in sounds("Dr. Smith")
    assert sounds("the book I read", 2) == ["AY"]
    assert sounds("63")[0] == sounds("sixtythree")[0]


def test_a_plural_code_has_no_other_ending(sounds):
    assert all(reading.endswith(("UW Z", "IY Z")) for code in ("B-52s", "W2s", "MP3s") for reading in sounds(code))


def test_dropped_sounds_and_quotation_marks(sounds):
    assert sounds("'Ave a look")[0] == "AE V" and sounds("somethin'")[0] == "S AH M TH IH N"
    assert "T IY" in sounds("the letter 't' is silent", 2) and sounds("'old' books")[0] == "OW L D"
