"""Rerun Tables 1 to 5 and Figure 4 of the HIA paper on our acoustic features, and print them as Markdown.

    python benchmarks/paper/tables.py CORPUS [--epochs N] [--so-far]

Run it again after an interruption, and it resumes. It uses one core.
"""

import argparse
import sys
from pathlib import Path

import torch
from comparison import correlations, tables
from inputs import Split, read_splits
from runs import plan, ratings, run

from elocute.acoustics.weights import cache_folder
from elocute.audio import Floats
from elocute.errors import InputError
from elocute.training.cache import Cache, digest

EPOCHS = 25


def results(train: Split, test: Split, store: Cache, data: str, epochs: int, so_far: bool) -> dict[str, list[Floats]]:
    finished: dict[str, list[Floats]] = {}
    for name, seed in plan():
        key = digest(data, name, seed, epochs)
        saved = store.read("paper-runs", key)
        if not (saved or so_far):
            saved = {"figures": run(name, seed, epochs, train, test, store, key)}
            store.write("paper-runs", key, saved)
        if saved:
            finished.setdefault(name, []).append(saved["figures"])
    return finished


def coverage(test: Split) -> str:
    aligned = (
        sum(len(example) for example in test.examples),
        sum(len(set(example.features["word"])) for example in test.examples),
        len({example.utterance.id for example in test.examples}),
    )
    levels = zip(("phones", "words", "utterances"), ratings(test).values(), aligned, strict=True)
    counts = [f"{len(rated) - count:,} of {len(rated):,} {name}" for name, rated, count in levels]
    return f"Not aligned in the test split: {', '.join(counts)}."


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--epochs", type=int, default=EPOCHS, help="for each run; the paper allows 100")
    parser.add_argument("--so-far", action="store_true", help="print the finished runs, and train no scorer")
    args = parser.parse_args()
    if args.epochs < 1:
        parser.error("--epochs must be 1 or more")
    torch.set_num_threads(1)
    store = Cache(cache_folder() / "training")
    try:
        train, test, data = read_splits(args.corpus, store)
    except InputError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
    finished = results(train, test, store, data, args.epochs, args.so_far)
    print(coverage(test), tables(finished), correlations([*train.utterances, *test.utterances]), sep="\n\n")


if __name__ == "__main__":
    main()
