"""Speed on one core, with each rival timed in turns with Elocute on the same clips.

From file to scores, the rival is pocketsphinx's two-pass phone alignment. For one whole `elocute score` process, it is
a process that runs wav2vec2-base-960h once with transformers.

OMP_NUM_THREADS=1 python benchmarks/speed.py CORPUS
"""

import argparse
import os
import random
import subprocess
import sys
import time
import wave
from importlib.metadata import version
from pathlib import Path
from statistics import median

from measure import peak_megabytes
from pocketsphinx import Decoder

from elocute import Scorer
from elocute.training.corpus import Utterance, read_corpus

WAV2VEC2 = """
import sys, wave
import numpy as np, torch
from transformers import Wav2Vec2ForCTC

model = Wav2Vec2ForCTC.from_pretrained("facebook/wav2vec2-base-960h")
with wave.open(sys.argv[1]) as file, torch.inference_mode():
    samples = torch.tensor(np.frombuffer(file.readframes(file.getnframes()), np.int16), dtype=torch.float32)
    model(((samples - samples.mean()) / samples.std())[None])
"""


def align(decoder: Decoder, path: Path, text: str) -> int:
    """Words first, then phones, as its documentation shows. Returns the number of phones."""
    with wave.open(str(path)) as file:
        pcm = file.readframes(file.getnframes())
    for configure in (lambda: decoder.set_align_text(text.lower()), decoder.set_alignment):
        configure()
        decoder.start_utt()
        decoder.process_raw(pcm, full_utt=True)
        decoder.end_utt()
    return sum(len(list(word)) for word in decoder.get_alignment())


def file_to_scores(utterances: list[Utterance], model: Path | None) -> None:
    # Without a language model or a lattice pass, which alignment does not need: pocketsphinx at its fastest.
    scorer, decoder = Scorer(model, threads=1), Decoder(lm=None, bestpath=False, loglevel="FATAL")
    scorer.score(utterances[0].audio, utterances[0].text)

    audio = ours = theirs = 0.0
    clips = 0
    for utterance in utterances:  # in turns, so that both meet the same load
        start = time.process_time()
        try:
            align(decoder, utterance.audio, utterance.text)
        except RuntimeError:  # an unknown word, or no alignment: the clip counts for neither
            continue
        middle = time.process_time()
        audio += scorer.score(utterance.audio, utterance.text).duration
        ours, theirs, clips = ours + time.process_time() - middle, theirs + middle - start, clips + 1

    print(f"{clips} clips, {audio:.0f} s of audio; seconds of audio per core-second:")
    print(f"  elocute (onnxruntime {version('onnxruntime')}): {audio / ours:.1f}")
    print(f"  pocketsphinx {version('pocketsphinx')}: {audio / theirs:.1f}")
    print(f"  ratio: {theirs / ours:.2f}")


def one_shot(arguments: list[str], audio: Path, turns: int) -> None:
    """By the clock, after one turn that fills the caches of models and bytecode. After that the hub is not asked."""
    commands = [sys.executable, "-m", "elocute", *arguments], [sys.executable, "-c", WAV2VEC2, str(audio)]

    def seconds(command: list[str], **settings: str) -> float:
        start = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True, env=os.environ | settings)
        return time.perf_counter() - start

    for command in commands:
        seconds(command, PYTHONDONTWRITEBYTECODE="")
    times = [[seconds(command, HF_HUB_OFFLINE="1") for command in commands] for _ in range(turns)]
    ours, theirs = map(median, zip(*times, strict=True))
    print(f"one process, from start to exit; median seconds of {turns}:")
    print(f"  elocute score: {ours:.2f}")
    print(f"  wav2vec2-base-960h (transformers {version('transformers')}, torch {version('torch')}): {theirs:.2f}")
    print(f"  share: {ours / theirs:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="with 16 kHz WAV audio")
    parser.add_argument("--split", default="test")
    parser.add_argument("--clips", type=int, default=300, help="for file to scores")
    parser.add_argument("--turns", type=int, default=5, help="for the whole processes; 0 leaves them out")
    parser.add_argument("--model", type=Path)
    args = parser.parse_args()
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})  # Linux only; the processes started here inherit it
    utterances = random.Random(0).sample(read_corpus(args.corpus, args.split), args.clips)
    file_to_scores(utterances, args.model)
    first = utterances[0]
    arguments = ["score", str(first.audio), first.text, *(["--model", str(args.model)] if args.model else [])]
    if args.turns:
        one_shot(arguments, first.audio, args.turns)
    print(f"peak memory of one 'elocute score': {peak_megabytes(*arguments):.0f} MB")


if __name__ == "__main__":
    main()
