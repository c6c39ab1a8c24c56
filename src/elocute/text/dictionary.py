"""The pronouncing dictionary that gruut-lang-en supplies, in ARPAbet."""

import atexit
import os
import sqlite3
import threading
from bisect import bisect_left
from functools import cache, lru_cache
from typing import Any

import gruut_lang_en

from elocute.text.phones import Reading, from_ipa

# The table has no index and a scan takes 5 ms, but its rows are in alphabetical order, so a word is found by
# bisecting row numbers. A few rows stand slightly out of order: the last step reads this many on either side.
_SLACK = 8
_LOCK = threading.Lock()


@cache
def _connection(process: int) -> sqlite3.Connection:
    """One connection for each process, because SQLite's must not cross a fork."""
    path = gruut_lang_en.get_lang_dir() / "lexicon.db"
    connection = sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True, check_same_thread=False)
    atexit.register(connection.close)
    return connection


def query(sql: str, *parameters: object) -> list[Any]:
    with _LOCK:
        return _connection(os.getpid()).execute(sql, parameters).fetchall()


@cache
def _rows() -> range:
    return range(1, query("SELECT max(id) FROM word_phonemes")[0][0] + 1)


@lru_cache(maxsize=4096)
def _word_at(row: int) -> str:
    return str(query("SELECT replace(word, '.', '') FROM word_phonemes WHERE id = ?", row)[0][0])


@lru_cache(maxsize=8192)
def look_up(word: str) -> tuple[Reading, ...]:
    """The entries for a lower-case word, in the dictionary's order; none if it is not listed."""
    row = bisect_left(_rows(), word, key=_word_at)
    found = query(
        "SELECT phonemes FROM word_phonemes WHERE id BETWEEN ? AND ? AND word = ? ORDER BY pron_order",
        row - _SLACK,
        row + _SLACK,
        word,
    )
    return tuple(dict.fromkeys(tuple(map(from_ipa, symbols.split())) for (symbols,) in found))
