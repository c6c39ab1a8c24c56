"""The coverage of `panel predict`'s intervals. Usage: python benchmarks/panel/predict.py STUDY.db"""

import sys
from dataclasses import replace

import numpy as np

from elocute.panel.predict import predict
from elocute.panel.predict.examples import examples_of
from elocute.panel.store import read_study


def coverage(study):
    """How often the intervals hold the difficulty of sentences that were left out of the study."""
    actual = {(e.sentence.id, e.setting.id): e.difficulty for e in examples_of(study) if e.setting.noise is None}
    clips, means = [], []
    for fold in range(10):
        outside = list(study.sentences)[fold::10]
        rest = replace(study, cells=[cell for cell in study.cells if cell.sentence not in outside])
        found = predict(rest, [study.sentences[id].text for id in outside])["predictions"]
        for id, prediction in zip(outside, found, strict=True):
            values = [actual[id, row["voice"]] for row in prediction["by_voice"]]
            clips += map(is_within, values, prediction["by_voice"], strict=True)
            means.append(is_within(np.mean(values), prediction))
    print(f"80% intervals hold {np.mean(clips):.1%} of clips and {np.mean(means):.1%} of means over voices")


def is_within(value, prediction):
    low, high = prediction["difficulty_interval"]
    return low <= value <= high


if __name__ == "__main__":
    coverage(read_study(sys.argv[1]))
