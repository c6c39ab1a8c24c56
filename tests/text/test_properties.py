import random
import re

import pytest

from elocute import InputError
from elocute.text import ACCENTS, read_text, syllables
from elocute.text.phones import PHONES, VOWELS

STRESSED = sorted({phone + digit for phone in VOWELS for digit in "012"} | set(PHONES) - VOWELS)
FRAGMENTS = [
    *"0123456789    $£€%&+=@#°.,:;/-–—'’\"()_!?½²µπéßﬁⅧ…™℃\u0301\u200b\u00ad\n",
    *("the", "the ", "I", "a", "A", "No", "Dr", "St", "km", "pm", "a.m", "th", "s", "'s", "n't", "in'", "May", "XIV"),
    *("FBI", "cat", "Mc", "x", "www.", ".com", "00", "1990", "000", " million", "Chapter "),
    *("➀", "₂", "th'", "'n'", "'ave", "record", "vap ", "terg ", "o'"),
]


def fragment_text(rng):
    return "".join(rng.choices(FRAGMENTS, k=rng.randint(1, 8)))


def unicode_text(rng):
    return "".join(
        chr(rng.randrange(rng.choice([0x80, 0x80, 0x300, 0x3400, 0x20000]))) for _ in range(rng.randint(1, 5))
    )


@pytest.mark.parametrize("make", [fragment_text, unicode_text])
def test_any_text_is_read_or_refused(lexicon, make, rounds=1200):
    rng = random.Random(0)
    read = 0
    for text in (make(rng) for _ in range(rounds)):
        try:
            tokens = read_text(text, lexicon, rng.choice(ACCENTS))
        except InputError as error:
            assert len(str(error).splitlines()) == 1, text
            continue
        read += 1
        done, left = 0, ""
        for token in tokens:
            start, end = token.span
            assert done <= start < end and text[start:end] == token.text, text
            assert 1 <= len(set(token.readings)) == len(token.readings) <= 12, text
            assert all(0 < len(r) <= 200 and set(r) <= set(STRESSED) for r in token.readings), text
            done, left = end, left + text[done:start]
        assert not re.search("[A-Za-z0-9]", left + text[done:]), text
    assert read > rounds / 5


def test_syllables_cover_any_phones():
    rng = random.Random(0)
    for _ in range(1000):
        phones = rng.choices(STRESSED, k=rng.randint(1, 10))
        parts = syllables(phones)
        assert all(parts)
        assert [place for part in parts for place in part] == list(range(len(phones)))
