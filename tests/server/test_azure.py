import base64
import json
import struct
from dataclasses import replace

import numpy as np
import pytest

from elocute import InputError
from elocute.audio import RATE, load
from elocute.server.azure.parameters import read_parameters
from elocute.server.azure.reply import pron_score, reply
from elocute.server.azure.routes import PATH

FULL = {"GradingSystem": "HundredMark", "Dimension": "Comprehensive"}


def header(**fields):
    return base64.b64encode(json.dumps({"ReferenceText": "bug", **fields}).encode()).decode()


def best(result, **fields):
    return reply(result, read_parameters(header(**fields)))["NBest"][0]


@pytest.fixture(scope="module")
def rhymes(scorer, clip):
    return scorer.score(clip("rhymes"), "Sat, mat, rat, bat, cat.")


@pytest.fixture(scope="module")
def automobile(scorer, clip):
    return scorer.score(clip("automobile"), "She drives an automobile.")


def test_pron_score_follows_the_published_formula_and_example():
    assert pron_score([90, 50, 70, 80]) == pytest.approx(0.4 * 50 + 0.2 * (70 + 80 + 90))
    assert pron_score([90, 50, 70]) == pytest.approx(0.6 * 50 + 0.2 * (70 + 90))
    assert round(pron_score([100, 100, 87.8, 100]), 1) == 95.1


def test_the_defaults_are_accuracy_alone_out_of_five_down_to_phonemes(automobile):
    fields = best(automobile)
    assert [name for name in fields if name.endswith("Score")] == ["AccuracyScore"]
    assert fields["AccuracyScore"] == pytest.approx(automobile.scores.accuracy / 20)
    assert (fields["Display"], fields["Lexical"]) == ("She drives an automobile.", "she drives an automobile")
    assert set(fields["Words"][0]) == {
        "Word",
        "Offset",
        "Duration",
        "Confidence",
        "AccuracyScore",
        "Syllables",
        "Phonemes",
    }
    assert fields["Words"][0]["Phonemes"][0]["AccuracyScore"] == pytest.approx(automobile.words[0].phones[0].score / 20)


def test_prosody_joins_the_overall_score_only_when_asked_for(rhymes):
    ours = rhymes.scores
    three = [ours.accuracy, ours.fluency, ours.completeness]
    assert best(rhymes, **FULL)["PronScore"] == round(pron_score(three), 2)
    assert "ProsodyScore" not in best(rhymes, **FULL)
    with_prosody = best(rhymes, **FULL, EnableProsodyAssessment=True)
    assert with_prosody["PronScore"] == pytest.approx(pron_score([*three, ours.prosody]), abs=0.006)


def test_granularity(rhymes):
    assert "Words" not in best(rhymes, Granularity="FullText")
    assert not {"Phonemes", "Syllables"} & set(best(rhymes, Granularity="Word")["Words"][0])


def test_times_are_whole_ticks(automobile):
    whole = reply(automobile, read_parameters(header()))
    word, ours = whole["NBest"][0]["Words"][-1], automobile.words[-1]
    assert (word["Offset"], word["Offset"] + word["Duration"]) == (round(ours.start * 1e7), round(ours.end * 1e7))
    assert whole["Offset"] + whole["Duration"] == word["Offset"] + word["Duration"]
    assert word["Syllables"][0]["Offset"] == word["Phonemes"][0]["Offset"] == word["Offset"]
    assert type(whole["Offset"]) is type(word["Duration"]) is int


def test_omissions_and_insertions_are_listed_only_with_miscues(rhymes, scorer, clip):
    words = best(rhymes, **FULL, EnableMiscue=True)["Words"]
    assert [word["Word"] for word in words if word["ErrorType"] == "Omission"] == ["rat"]
    assert (words[2]["AccuracyScore"], words[2]["Offset"], words[2]["Duration"]) == (0, 0, 0)
    plain = best(rhymes, **FULL)
    assert [word["Word"] for word in plain["Words"]] == plain["Lexical"].split() == ["sat", "mat", "bat", "cat"]
    assert plain["CompletenessScore"] == 80

    repeat = scorer.score(clip("repeat"), "Please open the window.")
    words = best(repeat, EnableMiscue=True, EnableProsodyAssessment=True)["Words"]
    assert [word["Word"] for word in words if word["ErrorType"] == "Insertion"] == ["open the"]
    assert best(repeat)["Lexical"] == "please open the window"


def test_a_word_is_mispronounced_under_60_or_with_a_wrong_phone(automobile):
    assert [word["ErrorType"] for word in best(automobile, **FULL)["Words"]] == ["None"] * 3 + ["Mispronunciation"]
    she = automobile.words[0]
    for accuracy, error in [(59.9, "Mispronunciation"), (60, "None")]:
        result = replace(automobile, words=[replace(she, scores=replace(she.scores, accuracy=accuracy))])
        assert best(result, **FULL)["Words"][0]["ErrorType"] == error


def test_alphabets(scorer, clip):
    result = scorer.score(clip("bug"), "bug", phones=[["HH", "B", "AH1", "G", "AH0"]])
    for alphabet, expected in [("SAPI", "h b ah g ax"), ("IPA", "h b ʌ g ə")]:
        (word,) = best(result, PhonemeAlphabet=alphabet)["Words"]
        assert [phone["Phoneme"] for phone in word["Phonemes"]] == expected.split()
        assert "".join(syllable["Syllable"] for syllable in word["Syllables"]) == expected.replace(" ", "")


def test_the_phoneme_that_was_heard_is_the_first_candidate(automobile):
    phone = automobile.words[-1].phones[0]
    for count in (1, 5):
        right, *_, wrong = (word["Phonemes"][0] for word in best(automobile, NBestPhonemeCount=count)["Words"])
        assert (right["NBestPhonemes"][0]["Phoneme"], wrong["NBestPhonemes"][0]["Phoneme"]) == ("sh", "iy")
        expected = [5 * candidate.probability for candidate in phone.candidates[:count]]
        assert [candidate["Score"] for candidate in wrong["NBestPhonemes"]] == pytest.approx(expected, abs=0.001)


def test_a_long_pause_is_unexpected_except_at_punctuation(scorer, clip):
    audio = np.concatenate([load(clip("change")), np.zeros(2 * RATE, np.float32), load(clip("bear"))]), RATE
    for text, error in [("Change we call it bear.", "UnexpectedBreak"), ("Change. We call it bear.", "None")]:
        result = replace(scorer.score(audio, text), flat_intonation=True)
        feedback = [word["Feedback"]["Prosody"] for word in best(result, EnableProsodyAssessment=True)["Words"]]
        assert [word["Break"]["ErrorTypes"] for word in feedback] == [["None"], [error], ["None"], ["None"], ["None"]]
        assert 1.8e7 < feedback[1]["Break"]["BreakLength"] < 2.6e7
        assert all(word["Intonation"]["ErrorTypes"] == ["Monotone"] for word in feedback)


def test_parameters_are_read_however_clients_spell_them():
    text = "What?>> A “bug”?\nYes"
    expected = read_parameters(header(ReferenceText=text, **FULL, EnableMiscue=True, NBestPhonemeCount=5))
    assert (expected.text, expected.hundred_mark, expected.miscues, expected.candidates) == (text, True, True, 5)
    by_hand = (
        f'\ufeff{{"referenceText":"{text}","gradingSystem":"hundredmark","dimension":"Comprehensive",'
        '"enableMiscue":"True","nbestPhonemeCount":"5","phonemeAlphabet":null,"scenarioId":""}'
    )
    for spaces in range(3):
        for encode in (base64.b64encode, base64.urlsafe_b64encode):
            encoded = encode((by_hand + " " * spaces).encode()).decode()
            assert read_parameters(encoded) == read_parameters(encoded.rstrip("=")) == expected


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (None, "header is missing"),
        ('{"ReferenceText": "bug"}', "base64"),
        ("é", "base64"),
        (base64.b64encode(b"[1]").decode(), "JSON object"),
        (base64.b64encode(b"[" * 10_000).decode(), "JSON object"),
        (header(ReferenceText=""), "ReferenceText"),
        (header(ReferenceText=7), "ReferenceText"),
        (header(GradingSystem="TenPoint"), "FivePoint or HundredMark, not 'TenPoint'"),
        (header(EnableMiscue="maybe"), "EnableMiscue"),
        (header(NBestPhonemeCount=-1), "NBestPhonemeCount"),
    ],
    ids=lambda value: (value or "")[:20],
)
def test_bad_parameters_name_their_cause(value, cause):
    with pytest.raises(InputError, match=cause):
        read_parameters(value)


def test_languages_and_paths(client):
    for query in ("", "?language=fr-FR", "?language="):
        refused = client.assess(url=PATH + query)
        assert refused.status_code == 400
        assert "language=en-US" in refused.json()["detail"]
    replies = [
        client.assess(url=url).json()
        for url in (PATH + "?language=en-us", f"/stt{PATH}?language=en-GB&format=detailed")
    ]
    assert replies[0] == replies[1]
    assert replies[0]["RecognitionStatus"] == "Success"


def test_half_of_an_emoji_in_the_text_is_no_server_error(client):
    assert client.assess(text="bug \ud83d").json()["NBest"][0]["Lexical"] == "bug"
    assert client.assess(text="\ud83d").status_code == 400


def test_silence_and_another_text_have_a_status_and_no_scores(client, wav, clip):
    silence = client.assess(wav(np.zeros(RATE))).json()
    assert silence == {"RecognitionStatus": "InitialSilenceTimeout", "Offset": 0, "Duration": 10_000_000}
    other = client.assess(clip("bear").read_bytes(), "Seven judges shouted through the fog.").json()
    assert (other["RecognitionStatus"], "NBest" in other) == ("NoMatch", False)


@pytest.mark.parametrize("stated_size", [0, 960_000, 0x7FFFFFFF, 0xFFFFFFFF])
def test_a_streamed_wav_whose_header_cannot_know_its_size(client, bug_wav, stated_size):
    size = struct.pack("<I", stated_size)
    streamed = b"RIFF" + size + bug_wav[8:40] + size + bug_wav[44:]
    with client.begin("Transfer-Encoding: chunked", "Expect: 100-continue", "Connection: close") as connection:
        assert connection.recv(1000).startswith(b"HTTP/1.1 100")
        for start in range(0, len(streamed), 1024):
            piece = streamed[start : start + 1024]
            connection.sendall(b"%x\r\n%s\r\n" % (len(piece), piece))
        connection.sendall(b"0\r\n\r\n")
        body = connection.makefile("rb").read().partition(b"\r\n\r\n")[2]
    assert json.loads(body) == client.assess(bug_wav).json()


def test_a_cut_wav_is_refused_when_it_comes_in_chunks_too(client, bug_wav):
    reply = client.assess(iter([bug_wav[: len(bug_wav) // 2]]))
    assert (reply.status_code, reply.json()["field"]) == (400, "audio")
