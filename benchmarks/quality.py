"""What noise and clipping cost good readers of the training split, beside the `quality` that is reported.

python benchmarks/quality.py CORPUS
"""

import random
import sys
from pathlib import Path

import numpy as np

from elocute import Scorer
from elocute.audio import RATE, load
from elocute.scoring.marks import GOOD_FROM
from elocute.scoring.quality import measure_quality, microphone_fault
from elocute.training.corpus import read_corpus

CLIPS = 30


def noisy(samples: np.ndarray, snr: float, rng: np.random.Generator) -> np.ndarray:
    """With pink noise, as of a room or a fan."""
    spectrum = np.fft.rfft(rng.normal(size=len(samples)))
    noise = np.fft.irfft(spectrum / np.sqrt(np.fft.rfftfreq(len(samples), 1 / RATE).clip(100)), len(samples))
    return samples + noise * samples.std() / noise.std() / 10 ** (snr / 20)


def clipped(samples: np.ndarray, share: float) -> np.ndarray:
    return (samples / np.quantile(np.abs(samples), 1 - share)).clip(-1, 1)


def main() -> None:
    scorer, rng = Scorer(threads=1), np.random.default_rng(0)
    utterances = read_corpus(Path(sys.argv[1]), "train")
    qualities = [measure_quality(load(utterance.audio)) for utterance in utterances]
    poor = sum(microphone_fault("scored", 0, quality) is not None for quality in qualities)
    print(f"As recorded, {poor} of {len(utterances)} clips are poor enough to be blamed for a low score.")
    good = []
    for utterance in random.Random(0).sample(utterances, len(utterances)):
        samples = load(utterance.audio)
        if scorer.score((samples, RATE), utterance.text).scores.total >= GOOD_FROM:
            good.append((samples, utterance.text))
        if len(good) == CLIPS:
            break
    changes = {"as recorded": lambda x: x}
    changes |= {f"noise at {snr} dB": lambda x, snr=snr: noisy(x, snr, rng) for snr in (20, 15, 10, 5, 0)}
    changes |= {f"{share:.0%} clipped": lambda x, share=share: clipped(x, share) for share in (0.02, 0.05, 0.1, 0.2)}
    print(f"| {CLIPS} clips | median `snr` | median `clipped` | mean total | under {GOOD_FROM:g} | microphone named |")
    for name, change in changes.items():
        results = [scorer.score((change(samples), RATE), text) for samples, text in good]
        snr, share = np.median([(result.quality.snr, result.quality.clipped) for result in results], axis=0)
        totals = np.array([result.scores.total for result in results])
        named = sum(microphone_fault(r.status, r.scores.total, r.quality) is not None for r in results)
        print(f"| {name} | {snr:.0f} | {share:.2f} | {totals.mean():.0f} | {sum(totals < GOOD_FROM)} | {named} |")


if __name__ == "__main__":
    main()
