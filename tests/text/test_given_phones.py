import random

import pytest

from elocute import InputError
from elocute.text import Lexicon, common_words, parse_phones_option, read_phones, read_text
from elocute.text.phones import ipa


def given(written):
    [reading] = read_phones("word", [written])[0].readings
    return " ".join(reading)


@pytest.mark.parametrize(
    ("written", "phones"),
    [
        ("/ʃiːp/", "SH IY1 P"),
        ("bed", "B EH1 D"),
        (["k", "ˈɔː", "l"], "K AO1 L"),
        (["ˈk", "ɔ", "l", "ɪ", "ŋ"], "K AO1 L IH0 NG"),
        ("[ˈt͡ʃɝt͡ʃ]", "CH ER1 CH"),
        ("tʃɜːtʃ", "CH ER1 CH"),
        ("bɜːrd", "B ER1 D"),
        ("ˈbərd", "B ER1 D"),
        (["k", "ɔ", "t", "ʃ", "ɪ", "p"], "K AO T SH IH P"),
        ("/ˈwɑː.t̬ɚ/", "W AA1 T ER0"),
        ("/ˈwɔːtə(r)/", "W AO1 T AH0"),
        ("ˈwɔːtər", "W AO1 T ER0"),
        ("əˈraʊnd", "AH0 R AW1 N D"),
        ("təˈmɑːtəʊ", "T AH0 M AA1 T OW0"),
        ("hɒt", "HH AO1 T"),
        ("hɪə", "HH IH1 AH0"),
        ("ˈsɪəriəs", "S IH1 AH0 R IY0 AH0 S"),
        ("ˈbʌtn̩", "B AH1 T AH0 N"),
        (",ʌndə'stænd", "AH2 N D AH0 S T AE1 N D"),
        ("jel.oʊ", "Y EH L OW"),
        ("ðə", "DH AH0"),
        (["θ"], "TH"),
        (["SH", "ɪ", "P"], "SH IH1 P"),
        ("W IY1", "W IY1"),
    ],
)
def test_ipa(written, phones):
    assert given(written) == phones


def test_readings_survive_being_written_in_ipa(lexicon):
    for word in random.Random(0).sample(common_words(), 300):
        reading = read_text(word, lexicon)[0].readings[0]
        symbols = [{"1": "ˈ", "2": "ˌ"}.get(phone[-1], "") + ipa(phone) for phone in reading]
        assert given(symbols) == " ".join(reading), word


@pytest.mark.parametrize(
    ("written", "named"), [("bɑx", "'x'"), (["ʁ", "u"], "'ʁ'"), (["k", "ax", "l"], "'ax'"), ("ʃIP", "'I'")]
)
def test_an_unknown_symbol_is_named(written, named):
    with pytest.raises(InputError, match=f"^'word': unknown phone {named}"):
        given(written)


def test_any_string_is_read_or_refused_in_one_line():
    rng = random.Random(0)
    read = 0
    for _ in range(2000):
        try:
            read += bool(given("".join(rng.choices("ˈˌːəɪʊaeɜrtʃɡn̩͡/(). \nxK1", k=rng.randint(0, 6)))))
        except InputError as error:
            assert len(str(error).splitlines()) == 1
    assert read > 400


def test_a_word_without_phones_is_read_in_its_sentence():
    text, lexicon = "Please record Nguyen's car, and/or 63.", Lexicon({"Nguyen": "W IH1 N"})
    tokens = read_phones(text, [["P", "L", "IY1", "Z"], *[None] * 5], lexicon, "gb")
    expected = read_text(text, lexicon, "gb")
    assert tokens[1:4] == expected[1:4] and tokens[5] == expected[6]
    assert (tokens[4].text, tokens[4].readings[0]) == ("and/or", ("AE1", "N", "D", "AO1"))


def test_a_price_stays_two_words_and_a_word_with_phones_may_be_foreign():
    five, million, _ = read_phones("$5 million 北京", [None, None, "beɪˈdʒɪŋ"])
    assert five.readings[0] == ("F", "AY1", "V") and million.readings[0][-5:] == ("D", "AA1", "L", "ER0", "Z")


def test_punctuation_needs_phones():
    with pytest.raises(InputError, match="'—' has nothing to say"):
        read_phones("yes — no", [None] * 3)


def test_the_option():
    assert parse_phones_option("W IY1 | - || /kɔːl/") == [["W", "IY1"], None, None, ["/kɔːl/"]]
