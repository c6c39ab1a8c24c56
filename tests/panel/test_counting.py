import random

import jiwer
import pytest

from elocute.panel.counting import count
from elocute.panel.normalise import normalise, normalise_transcript
from elocute.panel.sentences import default_sentences


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("fifty", "50"),
        ("It cost $5.", "it cost five dollars"),
        ("in 1906", "in nineteen oh six"),
        ("105 men", "one hundred and five men"),
        ("105 men", "a hundred and five men"),
        ("the 21st", "THE TWENTY-FIRST"),
        ("Mr. Gray’s café", "mister grey's cafe"),
        ("at 7:30 pm", "at seven thirty p.m."),
        ("the BBC said", "the b. b. c. said"),
        ("the colour of the harbour", "The color of the harbor."),
        ("10%", "ten percent"),
        ("'Well,' she said", "well she said"),
    ],
)
def test_two_ways_to_write_the_same_words_have_no_errors(one, other):
    assert count(one, other).errors == count(other, one).errors == 0


@pytest.mark.parametrize(
    ("sentence", "transcript", "errors"),
    [
        ("fifty", "15", 1),
        ("four hours", "for hors", 2),
        ("we'll go", "well go", 1),
        ("one two three", "", 3),
        ("hello", "oh well hello there", 3),
        ("go home", "%HESITATION go <unk> home [BLANK_AUDIO]", 0),
        ("go home", "go 家", 1),
    ],
)
def test_real_errors_are_counted(sentence, transcript, errors):
    assert count(sentence, transcript).errors == errors


@pytest.mark.parametrize(
    ("transcript", "cut_short"),
    [
        ("the children played in the garden", True),
        ("a children laid in the garden until", True),
        ("the children played in the garden until their mother called them", False),
        ("the children called them for dinner", False),
        ("chill drum blade", False),
        ("the chill", False),
        ("", False),
    ],
)
def test_a_transcript_that_stops_early_is_flagged(garden, transcript, cut_short):
    assert count(garden, transcript).cut_short is cut_short


def test_a_first_word_alone_is_cut_short_unless_it_is_an_article():
    assert count("Frank read the letter twice", "Frank").cut_short
    assert not count("The man read it twice", "the").cut_short


def test_case_and_punctuation_never_count_and_each_lost_word_counts_once():
    generator = random.Random(0)
    for sentence in default_sentences():
        words = normalise(sentence).split()
        assert normalise(" ".join(words)).split() == words
        for form in (str.upper, str.lower, str.title):
            assert count(sentence, form(sentence)).errors == 0
        kept = [word for word in words if generator.random() < 0.7]
        assert count(sentence, ", ".join(kept)).errors == len(words) - len(kept)


def test_any_text_can_be_counted_and_equals_itself():
    generator = random.Random(1)
    pieces = [*"aIx1 90.,:/-$%'½²é家\n<>[]", "St", "pm", "No.", "IV", "May", " ", " "]
    for _ in range(2000):
        text, other = ("".join(generator.choices(pieces, k=generator.randint(1, 9))) for _ in range(2))
        if words := normalise(text).split():
            assert count(text, text).errors == 0, text
            heard, errors, _ = count(text, other)
            edits = jiwer.process_words(" ".join(words), heard)
            assert errors == edits.substitutions + edits.deletions + edits.insertions
            assert abs(len(words) - len(heard.split())) <= errors <= max(len(words), len(heard.split()))


def test_the_plural_of_initials_is_one_word_in_any_letter_case():
    assert normalise("Two DVDs.") == normalise_transcript("two dvds", "Two DVDs.") == "two dvds"
