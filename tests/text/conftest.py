import pytest

from elocute.text import Lexicon, read_text
from elocute.text.phones import base


@pytest.fixture(scope="session")
def lexicon():
    return Lexicon()


@pytest.fixture(scope="session")
def sounds(lexicon):
    """The readings of one token of a text, as strings without stress."""

    def readings(text, index=0, accent="any"):
        return [" ".join(map(base, reading)) for reading in read_text(text, lexicon, accent)[index].readings]

    return readings
