import pytest

from elocute.text import read_text

NOUN, VERB = "R EH K ER D", "R IH K AO R D"


@pytest.mark.parametrize(
    ("text", "index", "kept", "dropped"),
    [
        ("Please record it now.", 1, VERB, NOUN),
        ("PLEASE RECORD IT", 1, VERB, NOUN),
        ("Record the song.", 0, VERB, NOUN),
        ("We want to record tonight", 3, VERB, NOUN),
        ("She broke the record.", 3, NOUN, VERB),
        ("It is a new record", 4, NOUN, VERB),
        ("He records songs", 1, VERB + " Z", NOUN + " Z"),
        ("They will present it", 2, "P R IH Z EH N T", "P R EH Z AH N T"),
        ("a birthday present", 2, "P R EH Z AH N T", "P R IH Z EH N T"),
        ("I live here", 1, "L IH V", "L AY V"),
        ("The show is live", 3, "L AY V", "L IH V"),
        ("It changed their lives", 3, "L AY V Z", "L IH V Z"),
        ("You can use mine", 2, "Y UW Z", "Y UW S"),
        ("It is no use", 3, "Y UW S", "Y UW Z"),
        ("Close the door", 0, "K L OW Z", "K L OW S"),
        ("We are very close", 3, "K L OW S", "K L OW Z"),
        ("They will lead us", 2, "L IY D", "L EH D"),
        ("The wind is cold", 1, "W IH N D", "W AY N D"),
        ("I have read it", 2, "R EH D", "R IY D"),
        ("She read it", 1, "R EH D", "R IY D"),
        ("I can read", 2, "R IY D", "R EH D"),
    ],
)
def test_the_sentence_settles_the_reading(sounds, text, index, kept, dropped):
    assert sounds(text, index)[0] == kept and dropped not in sounds(text, index)


@pytest.mark.parametrize(
    ("text", "index"),
    [
        ("record", 0),
        ("Say record again", 1),
        ("I read books", 1),
        ("Are they present?", 2),
        ("Can live music help?", 1),
        ("Listen to live music", 2),
        ("Let her use it", 2),
        ("A friend of his lives here", 4),
        ("All you do is record", 4),
        ("Keep you close", 2),
        ("the, record", 1),
        ("a lead pipe", 1),
    ],
)
def test_all_readings_stay_where_it_does_not(lexicon, text, index):
    token = read_text(text, lexicon)[index]
    assert token.readings == read_text(token.text, lexicon)[0].readings


def test_endings_follow_the_right_part_of_speech(sounds):
    assert not any(reading.startswith("R EH") for reading in sounds("recorded") + sounds("recording"))
    assert not any("Z" in reading for reading in sounds("useful"))


def test_a_final_sound_loses_its_voice_only_before_to(sounds):
    assert "Y UW S T" in sounds("I used to", 1) and sounds("I used it", 1) == ["Y UW Z D"]
    assert "HH AE F" in sounds("I have to", 1) and "HH AE F" not in sounds("I have two", 1)
