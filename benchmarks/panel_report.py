"""Time, memory and size of `elocute panel report` on a simulated study, by default the paper's 100 x 150 x 4.

    python benchmarks/panel_report.py [--sentences 100] [--keep FOLDER]

One study has voices, and a pronunciation verdict on every speech. In the other, each clip is a sentence of its own.
"""

import argparse
import csv
import json
import os
import subprocess
import sys
import tempfile
from itertools import product
from pathlib import Path

import numpy as np
from measure import peak_megabytes
from scipy.special import expit

from elocute import panel
from elocute.text import Lexicon, read_text

ABILITIES = (1.2, 1.8, 2.2, 2.8)
SPEAKERS, SETTINGS = 25, list(product((-3, 0, 3), (0.8, 1.2)))
PLAIN = ["utterance", "reference", "recognizer", "transcript"]
VOICED = [*PLAIN, "voice", "engine", "locale", "gender", "pitch", "rate", "pronunciation"]


def write_table(path: Path, sentences: int, voiced: bool) -> None:
    rng, lexicon = np.random.default_rng(0), Lexicon()
    text = Path(panel.__file__).with_name("sentences.txt").read_text("utf-8")
    phones = {word: read_text(word, lexicon)[0].readings[0] for word in sorted(filter(str.isalpha, set(text.split())))}
    words, quality = np.array(list(phones)), rng.normal(0, 0.5, SPEAKERS)

    def verdict(said: list[str], wrong: np.ndarray) -> str:
        rows = [
            [word, 20, "mispronunciation", [[phone, 20.5, "deletion"] for phone in phones[word]]]
            if bad
            else [word, 95, None, [[phone, 95.5] for phone in phones[word]]]
            for word, bad in zip(said, wrong, strict=True)
        ]
        return json.dumps(["scored", 90, rows])

    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, VOICED if voiced else PLAIN, extrasaction="ignore")
        writer.writeheader()
        for sentence in range(sentences):
            said, hard = rng.choice(words, rng.integers(4, 20)).tolist(), rng.normal(0, 0.6)
            for speaker, (pitch, rate) in product(range(SPEAKERS), SETTINGS):
                said = said if voiced else rng.choice(words, len(said)).tolist()
                difficulty = hard - quality[speaker] + rate - 1 + rng.normal(0, 0.5)
                row = {"utterance": f"{sentence} {speaker} {pitch} {rate}", "reference": " ".join(said)}
                row |= {"voice": f"voice {speaker}", "engine": f"engine {speaker % 4}", "pitch": pitch, "rate": rate}
                row |= {"locale": ("en-US", "en-GB", "en-IN")[speaker % 3], "gender": ("female", "male")[speaker // 13]}
                row["pronunciation"] = verdict(said, rng.random(len(said)) < expit(difficulty - 3))
                for number, ability in enumerate(ABILITIES):
                    heard = np.where(rng.random(len(said)) < expit(difficulty - ability), "mumble", said)
                    writer.writerow(row | {"recognizer": f"recognizer {number}", "transcript": " ".join(heard)})
                    row["pronunciation"] = ""


def cpu_seconds() -> float:
    return os.times().children_user + os.times().children_system


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sentences", type=int, default=100)
    parser.add_argument("--keep", type=Path, help="a folder for the studies, so that a later run can reuse them")
    args = parser.parse_args()
    print("| study | cells | model | time | peak memory | HTML |\n| --- | --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as scratch:
        for name in "with voices", "without":
            store = (args.keep or Path(scratch)) / f"{name} {args.sentences}.db"
            table, page = Path(scratch, "table.csv"), store.with_suffix(".html")
            if not store.exists():
                write_table(table, args.sentences, name == "with voices")
                command = [sys.executable, "-m", "elocute", "panel", "import", table, "--store", store]
                subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
            for model in "counts", "beta3":
                start = cpu_seconds()
                peak = peak_megabytes("panel", "report", store, "--out", page, "--model", model)
                cells = args.sentences * SPEAKERS * len(SETTINGS) * len(ABILITIES)
                figures = f"{cpu_seconds() - start:.1f} s | {peak:,.0f} MB | {page.stat().st_size / 1e6:.2f} MB"
                print(f"| {name} | {cells:,} | `{model}` | {figures} |", flush=True)
            start = cpu_seconds()
            pair = "--baseline", "recognizer 0", "--candidate", "recognizer 3"
            peak = peak_megabytes("panel", "compare", store, *pair)
            print(f"| {name} | {cells:,} | compare | {cpu_seconds() - start:.1f} s | {peak:,.0f} MB | |")


if __name__ == "__main__":
    main()
