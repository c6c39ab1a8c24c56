import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest

from elocute import InputError
from elocute.text import Lexicon, read_text

ENTRIES = {"nguyen": [("W", "IH1", "N"), ("N", "W", "IH1", "N")], "gif": [("JH", "IH1", "F")]}


@pytest.mark.parametrize(
    "content",
    [
        ";;; names\nNGUYEN  W IH1 N\nNGUYEN(2)  N W IH1 N\nGIF  JH IH1 F # soft\n",
        "!SIL SIL\n<unk> spn\nnguyen 1.0 W IH1 N\nnguyen 0.5 N W IH1 N\ngif 1 JH IH1 F",
        "nguyen\t0.99\t0.1\t1.0\t1.0\tW IH1 N\nnguyen\tN W IH1 N\ngif\tJH IH1 F",
        '\ufeffword,phones\r\n"Nguyen","W IH1 N"\r\n,\r\nNguyen,n w ih1 n\r\ngif,JH IH1 F,\r\n',
        "Class 4 names\n\nWord;Pronunciation\nNguyen;W IH1 N;N W IH1 N\ngif;JH;IH1;F\n",
        'word,phones,Remarks\nNguyen,W IH1 N,"checked,\ntwice"\nNguyen,N W IH1 N,N G\ngif,JH IH1 F,\n',
        "id;ARPAbet;Alternative;IPA;Word\n1;W IH1 N;N W IH1 N;wɪn;Nguyen\n2;;;dʒɪf;gif\n",
        "Nguyen\tW IH1 N\tn\tas in win\nNguyen\tN\xa0W\xa0IH1\xa0N\tUK\ngif\tJH\tIH1\tF\tchecked\n",
        "nguyen /wɪn/\nnguyen n w ɪ n\ngif\tdʒɪf\n",
    ],
)
def test_files_as_people_save_them(tmp_path, content):
    (path := tmp_path / "words.txt").write_bytes(content.encode())
    assert Lexicon(path).user == ENTRIES


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"gif JH IX1 F\ncat K AE1 T", "line 1: 'gif': unknown phone 'IX1'"),
        (b"cat K AE1 T\ngif\n", "line 2: 'gif'"),
        (b"cat,K AE1 T\n,JH IH1 F\n", "line 2"),
        (b"word,phones\n", "no entries"),
        (b"K AE1 T,cat\n", "the word first"),
        (b"ice cream,AY1 S K R IY1 M\n", "line 1: 'ice'"),
        (b"cat,K AE1 T,K AX1 T,checked\n", "unknown phone 'AX1'"),
        (b"cat,K AE1 TT,n\n", "unknown phone 'TT'"),
        (b"word,phones,notes\ncat,,K AE1 T\n", "line 2: 'cat'"),
        (b'word,phones,notes\ncat,K AE1 T,"open\ngif,JH IH1 F,\n', "not valid CSV"),
        ("cat K AE1 T".encode("utf-16"), "UTF-8"),
        (None, "No such file"),
    ],
)
def test_faulty_files_name_the_cause(tmp_path, content, cause):
    path = tmp_path / "words.txt"
    if content:
        path.write_bytes(content)
    with pytest.raises(InputError, match=cause):
        Lexicon(path)


@pytest.mark.parametrize("value", ["JH IH1 F", "jh ih f", ["JH", "IH1", "F"], ["JH IH1 F"], [["JH", "IH1", "F"]]])
def test_mappings(value):
    assert read_text("gif", Lexicon({"GIF": value}))[0].readings == (("JH", "IH1", "F"),)


@pytest.mark.parametrize("user", [3, {"gif": None}, {"gif": ""}, {"gif": []}, {3: "K"}, {"": "K"}, {"gif": [[3]]}])
def test_faulty_mappings(user):
    with pytest.raises(InputError):
        Lexicon(user)


@pytest.mark.parametrize("word", ["tomato", "Dr", "1990", "to", "C++", "Yahoo!", "北京", "Zoë", "x-ray"])
def test_entries_win_over_every_rule(word):
    token = read_text(f"Say ({word}) now", Lexicon({word: "B UW1"}))[1]
    assert (token.text, token.readings, token.predicted) == (word, (("B", "UW1"),), False)


def test_possessives_follow_the_entry():
    assert read_text("John's", Lexicon({"John": "Y OW1 N"}))[0].readings[0] == ("Y", "OW1", "N", "Z")


def test_missing_stress_is_the_words_usual_one():
    assert read_text("hotel", Lexicon({"hotel": "OW T EH L"}))[0].readings == (("OW0", "T", "EH1", "L"),)


def test_shared_between_threads_and_processes():
    texts = [f"The {n} zorblaxes sent {n * 37} gif files" for n in range(40)]
    shared = Lexicon(ENTRIES)
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda text: read_text(text, shared), texts))
    copy = pickle.loads(pickle.dumps(shared))
    assert results == [read_text(text, copy) for text in texts]
