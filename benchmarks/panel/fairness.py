"""How often the report tells equal systems apart, and how often it finds a real gap, beside a paired bootstrap.

    python benchmarks/panel/fairness.py STUDY.db [--runs 1000]

Each run draws sentences, with replacement, for two of the study's voices or recognizers. For equal systems, their
labels are then shuffled sentence by sentence. For a real gap, the shuffle favours one of them.
"""

import argparse

import numpy as np

from elocute.irt.groups import Groups
from elocute.panel.explain.answers import Answers
from elocute.panel.explain.contest import Contest, Entries
from elocute.panel.store import read_study

SIZES = (10, 60, 1000)
RESAMPLES = 1000


def told_apart(errors: np.ndarray, words: np.ndarray) -> bool:
    """By the report's own test, from systems by sentences."""
    system, sentence = np.indices(errors.shape).reshape(2, -1)
    systems, no = Groups(tuple(map(str, range(len(errors)))), system), np.zeros(errors.size, bool)
    return bool(Contest(Entries(systems, sentence, sentence, errors.ravel(), words[sentence], no, no)).ahead().any())


def bootstrap_p(gaps: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Bisani and Ney's paired bootstrap, two-sided, for runs by sentences."""
    size, found = gaps.shape[1], []
    for part in np.array_split(gaps, 20):
        totals = part @ rng.multinomial(size, np.full(size, 1 / size), RESAMPLES).T
        found.append(2 * np.minimum((totals <= 0).mean(axis=1), (totals >= 0).mean(axis=1)))
    return np.concatenate(found)


def pairs(errors: np.ndarray, words: np.ndarray, size: int, runs: int, rng: np.random.Generator) -> list[float]:
    sentences = rng.integers(errors.shape[1], size=(runs, 1, size))
    drawn = errors[rng.random((runs, len(errors))).argsort()[:, :2, None], sentences]
    drawn.sort(axis=1)
    ours, theirs = [], []
    for favour in 0, 1.3 / size**0.5:  # a gap that is found about half of the time
        shuffled = np.where(rng.random((runs, 1, size)) < 0.5 + favour, drawn, drawn[:, ::-1])
        ours.append(np.mean(list(map(told_apart, shuffled, words[sentences[:, 0]], strict=True))))
        theirs.append(bootstrap_p(shuffled[:, 0] - shuffled[:, 1], rng))
    as_strict = np.quantile(theirs[0], ours[0])
    return [ours[0], np.mean(theirs[0] < 0.05), ours[1], np.mean(theirs[1] < 0.05), np.mean(theirs[1] < as_strict)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("store")
    parser.add_argument("--runs", type=int, default=1000)
    args = parser.parse_args()
    answers, rng = Answers(read_study(args.store).cells), np.random.default_rng(0)
    print("systems | sentences | false alarms | the bootstrap's | power | the bootstrap's | at our false alarms")
    for name, members in ("voices", answers.voice), ("recognizers", answers.recognizer):
        errors, words = (members.table(answers.sentence, values) for values in (answers.errors, answers.words))
        for size in SIZES:
            shares = pairs(errors, words[0], size, args.runs, rng)
            print(name, size, *(f"{share:.1%}" for share in shares), sep=" | ", flush=True)
        for size in 10, 60:
            draws = rng.integers(errors.shape[1], size=(args.runs // 2, size))
            share = np.mean([told_apart(rng.permuted(errors[:, own], axis=0), words[0, own]) for own in draws])
            print(f"any pair of all {len(errors)} {name}", size, f"{share:.1%}", sep=" | ", flush=True)


if __name__ == "__main__":
    main()
