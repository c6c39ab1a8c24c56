"""Check the choice between "a record" and "to record": python benchmarks/text_parts_of_speech.py TREEBANK.conllu

The treebank is in the format of Universal Dependencies, with Penn tags as well, such as the English Web Treebank.
"""

import argparse
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from elocute.text import standard
from elocute.text.grammar import roles_in_sentence
from elocute.text.items import find_items

ROLES = {"NN": "noun", "JJ": "adj", "RB": "adj", "VBD": "past", "VBN": "past", "VB": "verb"}


def tagged_words(treebank: Path) -> Iterator[tuple[str, int, str]]:
    """Each word's sentence, its offset there, and its part of speech."""
    for block in treebank.read_text("utf-8").strip().split("\n\n"):
        [text], done = re.findall("^# text = (.*)", block, re.MULTILINE), 0
        for form, tag in re.findall(r"^\d+\t(.*?)\t.*?\t.*?\t(.*?)\t", block, re.MULTILINE):
            start = text.index(form, done)
            done = start + len(form)
            if role := ROLES.get(tag) or ROLES.get(tag[:2]):
                yield text, start, role


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebank", type=Path)
    counts: Counter[str] = Counter()
    for text, start, role in tagged_words(parser.parse_args().treebank):
        word = re.match(r"[\w']*", text[start:])[0].lower()
        if not word or not standard.has_roles(word):
            continue
        items = find_items(text)
        for place in (n for n, item in enumerate(items) if item.span == (start, start + len(word))):
            kept = set(standard.readings(word, roles=roles_in_sentence(items, place)))
            right = set(standard.readings(word, roles=frozenset({role})))
            counts["words"] += 1
            counts["narrowed"] += (narrowed := kept != set(standard.readings(word)))
            counts["with a wrong reading"] += right != set(standard.readings(word))
            if narrowed and not kept >= right:
                counts["narrowed wrongly"] += 1
                print(f"{word} ({role}): {text[max(start - 40, 0) : start + 40]}")
    print(", ".join(f"{count} {name}" for name, count in counts.items()))


if __name__ == "__main__":
    main()
