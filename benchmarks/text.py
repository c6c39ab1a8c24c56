"""Measure the text package: python benchmarks/text.py [--corpus SPEECHOCEAN762] [--locales /usr/share/locale]"""

import argparse
import gettext
import json
import random
import re
import statistics
import subprocess
import sys
from pathlib import Path
from unittest.mock import patch

from text_letter_to_sound import held_out

from elocute import InputError
from elocute.text import Lexicon, dictionary, read_text, standard
from elocute.text.phones import Reading, base

LANGUAGES = ("es", "fr", "de", "it", "pt", "nl", "sv", "pl", "cs", "tr", "id", "vi", "fi", "hu", "ro")
# Processor time, so that other work on the machine does not count. Memory is read from /proc, on Linux.
SPEED = """
import time, numpy, elocute
resident = lambda: int(open("/proc/self/statm").read().split()[1]) * 4096 / 1e6
sentence = "The quick brown fox jumps over the lazy dog in 1990."
memory, start = resident(), time.process_time()
from elocute.text import Lexicon, read_text
lexicon = Lexicon()
read_text(sentence, lexicon)
first = time.process_time()
for _ in range(200):
    read_text(sentence, lexicon)
print(first - start, resident() - memory, (time.process_time() - first) / 200)
"""


def bare(reading: Reading) -> Reading:
    return tuple(map(base, reading))


def refused(text: str, lexicon: Lexicon) -> bool:
    try:
        read_text(text, lexicon)
    except InputError:
        return True
    return False


def speed() -> None:
    runs = [subprocess.check_output([sys.executable, "-c", SPEED], text=True).split() for _ in range(5)]
    start, memory, warm = (statistics.median(map(float, column)) for column in zip(*runs, strict=True))
    print(f"import, open, first sentence: {start * 1e3:.0f} ms, {memory:.1f} MB; warm sentence: {warm * 1e3:.2f} ms")


def unseen_words() -> None:
    """Each word that the network was not trained on is hidden from the dictionary in turn."""
    listed = dictionary.look_up
    words = [word for (word,) in dictionary.query("SELECT DISTINCT word FROM word_phonemes")]
    rows = []
    for word in (word for word in words if held_out(word) and re.fullmatch("[a-z]{2,}", word)):
        with patch.object(dictionary, "look_up", lambda other, word=word: () if other == word else listed(other)):
            standard.entries.cache_clear()
            found = Lexicon().pronounce(word)
        if found.predicted:
            right, first = set(map(bare, listed(word))), found.readings[0]
            any_right = bool(right & set(map(bare, found.readings)))
            rows.append((first in listed(word), bare(first) in right, any_right))
    standard.entries.cache_clear()
    exact, phones, among = map(statistics.mean, zip(*rows, strict=True))
    print(f"{len(rows)} unseen words: first reading {phones:.1%} ({exact:.1%} with stress), any reading {among:.1%}")


def coverage(corpus: Path, lexicon: Lexicon) -> None:
    scores = json.loads((corpus / "resource/scores.json").read_text())
    rows = []
    for line in (corpus / "train/text").read_text().splitlines():
        name, text = line.split(maxsplit=1)
        for token, word in zip(read_text(text, lexicon), scores[name]["words"], strict=True):
            given = bare(word["phones"].split() if isinstance(word["phones"], str) else word["phones"])
            ours = [bare(reading) for reading in token.readings]
            # The corpus writes the British vowel of "lot" as AH.
            lot = {tuple("AH" if phone in ("AA", "AO") else phone for phone in reading) for reading in ours}
            listed = given in map(bare, dictionary.look_up(token.text.lower()))
            rows.append((listed, given in ours, given not in ours and given in lot, len(ours)))
    listed, found, lot_words, count = map(statistics.mean, zip(*rows, strict=True))
    print(f"{len(rows)} training words: {listed:.1%} in the dictionary, {found:.1%} among the readings")
    print(f"  {lot_words:.1%} more differ only by AH for AA or AO; {count:.1f} readings a word")


def languages(locales: Path, lexicon: Lexicon) -> None:
    """Plain sentences from the translations of the system's programs, and their English originals."""
    foreign, english = set(), set()
    for path in sorted(path for language in LANGUAGES for path in locales.glob(f"{language}/LC_MESSAGES/*.mo")):
        if path.stem in ("apt", "glib20", "gtk20", "PackageKit", "software-properties", "coreutils", "git"):
            with path.open("rb") as file:
                for source, translation in gettext.GNUTranslations(file)._catalog.items():
                    plain = (re.fullmatch(r"(?:[^\W\d_]+[ ,'.?]+){4,30}", f"{s} ") for s in (source, translation))
                    if source != translation and all(plain):
                        english.add(source)
                        foreign.add(translation)
    for name, sentences in (("foreign", foreign), ("English", english)):
        sample = random.Random(0).sample(sorted(sentences), min(1500, len(sentences)))
        print(f"{len(sample)} {name} sentences: {statistics.mean(refused(s, lexicon) for s in sample):.1%} refused")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, help="speechocean762; only its training split is used")
    parser.add_argument("--locales", type=Path, help="a folder of gettext translations")
    arguments = parser.parse_args()
    speed()
    unseen_words()
    if arguments.corpus:
        coverage(arguments.corpus, Lexicon())
    if arguments.locales:
        languages(arguments.locales, Lexicon())


if __name__ == "__main__":
    main()
