"""How the scorer behaves on what real users say, record and type. Seeded; phones come from the text.

    python benchmarks/trust.py CORPUS FLUENT [--model DIR] [--only CASE ...]

FLUENT is a folder of fluent readings with a `manifest.csv` (audio, text). Two cases need `flite`.
"""

import argparse
import csv
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np
from measure import peak_megabytes

from elocute import Result, Scorer
from elocute.audio import RATE, Floats, load, transcode
from elocute.scoring.results import Word
from elocute.text import Lexicon, read_text
from elocute.text.phones import base
from elocute.training.augment import add_noise, not_speech, telephone
from elocute.training.corpus import TOP, Utterance, read_corpus
from elocute.training.evaluation import correlation
from elocute.training.slips import other_phone

type Figures = Iterator[tuple[str, str]]


@dataclass
class Bench:
    scorer: Scorer
    model: Path | None
    utterances: list[Utterance]
    fluent: list[tuple[Path, str]]
    size: int

    @cached_property
    def sample(self) -> list[Utterance]:
        return [self.utterances[n] for n in np.random.default_rng(0).permutation(len(self.utterances))[: self.size]]

    @cached_property
    def _results(self) -> dict[str, Result]:
        return {}

    def plain(self, utterance: Utterance) -> Result:
        if utterance.id not in self._results:
            self._results[utterance.id] = self.scorer.score(utterance.audio, utterance.text)
        return self._results[utterance.id]

    def readers(self) -> dict[str, list[tuple[Path, str]]]:
        return {"learners": [(u.audio, u.text) for u in self.sample], "fluent readers": self.fluent * 2}


def share(hits: list[bool]) -> str:
    return f"{np.mean(hits):.1%} of {len(hits)}"


def text_words(result: Result) -> list[Word]:
    return [word for word in result.words if word.index is not None]


def word_total(utterances: list[Utterance], results: list[Result]) -> float:
    ours = [word.scores.total for result in results for word in result.words if word.scores]
    return correlation(np.array([w.scores[-1] for u in utterances for w in u.words]), np.array(ours)) or 0.0


def honest(bench: Bench, rng: np.random.Generator) -> Figures:
    results = [bench.plain(utterance) for utterance in bench.utterances]
    totals = np.array([(u.scores[-1], r.scores.total) for u, r in zip(bench.utterances, results, strict=True)])
    yield "honest attempts not scored", share([result.status != "scored" for result in results])
    yield "word total PCC", f"{word_total(bench.utterances, results):.3f}"
    yield "utterance total PCC", f"{correlation(*totals.T):.3f}"
    yield "flat intonation", share([result.flat_intonation for result in results])


def wrong_text(bench: Bench, rng: np.random.Generator) -> Figures:
    for name, clips in bench.readers().items():
        texts = sorted({text for _, text in clips})
        results = [bench.scorer.score(audio, str(rng.choice([t for t in texts if t != own]))) for audio, own in clips]
        caught = [result.status == "wrong_text" or result.scores.total < 20 for result in results]
        yield f"another sentence caught, {name}", share(caught)


def no_speech(bench: Bench, rng: np.random.Generator) -> Figures:
    seconds = np.arange(3 * RATE) / RATE
    hiss = [rng.normal(size=len(seconds)) * 10.0**-power for power in range(1, 6)]
    plain = [np.zeros(RATE), *hiss, *(np.cumsum(noise) / 100 for noise in hiss)]
    plain += [0.3 * np.sin(2 * np.pi * hertz * seconds) for hertz in (50, 100, 220, 440, 1000, 3000)]
    for name, sounds in {
        "silence, noise, tones": plain,
        "bursts, tunes": [not_speech(rng) for _ in range(200)],
    }.items():
        results = [bench.scorer.score((sound, RATE), bench.sample[0].text) for sound in sounds]
        yield f"no_speech on {name}", share([result.status == "no_speech" for result in results])


def miscues(bench: Bench, rng: np.random.Generator) -> Figures:
    for name, clips in bench.readers().items():
        vocabulary = [word for _, text in clips for word in text.split()]
        omissions, insertions = [], []
        for audio, text in clips:
            words = text.split()
            place = int(rng.integers(len(words) + 1))
            added = rng.choice([word for word in vocabulary if word not in words[max(place - 1, 0) : place + 1]])
            result = bench.scorer.score(audio, " ".join([*words[:place], added, *words[place:]]))
            omissions.append(result.status == "scored" and text_words(result)[place].error == "omission")
            if len(words) > 1:
                place = int(rng.integers(len(words)))
                found = bench.scorer.score(audio, " ".join(words[:place] + words[place + 1 :])).words
                places = np.cumsum([word.index is not None for word in found])
                insertions.append(any(w.index is None and p == place for w, p in zip(found, places, strict=True)))
        yield f"omission found at its place, {name}", share(omissions)
        yield f"insertion found at its place, {name}", share(insertions)


def swaps(bench: Bench, rng: np.random.Generator) -> Figures:
    for name, confusable in (("any other phone", False), ("a confusable phone", True)):
        caught, named, neighbours = [], [], []
        for utterance in bench.sample:
            before = text_words(bench.plain(utterance))
            phones = [[phone.phone for phone in word.phones] for word in before]
            well_said = [
                (index, place)
                for index, word in enumerate(utterance.words)
                for place, score in enumerate(word.phone_scores)
                if score == TOP and list(map(base, word.phones)) == list(map(base, phones[index]))
            ]
            if not well_said:
                continue
            index, place = well_said[rng.integers(len(well_said))]
            said = phones[index][place]
            phones[index][place] = other_phone(said, rng, confusable)
            after = text_words(bench.scorer.score(utterance.audio, utterance.text, phones=phones))[index].phones
            caught.append(after[place].score < 50)
            named += [after[place].heard == base(said)] * caught[-1]
            beside = [n for n in (place - 1, place + 1) if 0 <= n < len(after) and not before[index].phones[n].error]
            neighbours += [after[n].error is not None for n in beside]
        yield f"swap for {name} scored under 50", share(caught)
        yield "  of those, heard is right", share(named)
        yield "  neighbours newly flagged", share(neighbours)


def fluent(bench: Bench, rng: np.random.Generator) -> Figures:
    results = [bench.scorer.score(audio, text) for audio, text in bench.fluent]
    words = [word for result in results for word in result.words]
    yield "fluent readers' median total", f"{np.median([result.scores.total for result in results]):.1f}"
    yield "  words flagged", share([word.error is not None for word in words])
    yield "  omissions and insertions", share([word.error in ("omission", "insertion") for word in words])
    heard = [part.stressed for word in words for part in word.syllables if part.heard_stressed]
    yield "  heard stress is the dictionary's", share(heard)


def formats(bench: Bench, rng: np.random.Generator) -> Figures:
    forms: dict[str, Callable[[Floats], bytes]] = {
        "WebM": lambda x: transcode(x, "webm", "libopus", rate=48_000, bit_rate=32_000),
        "MP3": lambda x: transcode(x, "mp3", "libmp3lame", rate=44_100, bit_rate=64_000),
        "M4A": lambda x: transcode(x, "ipod", "aac", rate=44_100, bit_rate=64_000),
        "48 kHz stereo": lambda x: transcode(x, "wav", "pcm_s16le", rate=48_000, layout="stereo"),
        "20 dB quieter": lambda x: transcode(x / 10, "wav", "pcm_s16le"),
        "3 s of silence at each end": lambda x: transcode(np.pad(x, 3 * RATE), "wav", "pcm_s16le"),
    }
    for name, form in forms.items():
        changes = [
            bench.scorer.score(form(load(u.audio)), u.text).scores.total - bench.plain(u).scores.total
            for u in bench.sample[: bench.size // 4]
        ]
        yield f"mean absolute change of total, {name}", f"{np.mean(np.abs(changes)):.2f}"


def degraded(bench: Bench, rng: np.random.Generator) -> Figures:
    clean = word_total(bench.sample, [bench.plain(utterance) for utterance in bench.sample])
    forms: dict[str, Callable[[Floats], Floats]] = {
        "white noise at 15 dB SNR": lambda x: add_noise(x, 15, 0, rng),
        "8 kHz telephone audio": telephone,
    }
    for name, form in forms.items():
        results = [bench.scorer.score((form(load(u.audio)), RATE), u.text) for u in bench.sample]
        yield f"fall of word total PCC, {name}", f"{clean - word_total(bench.sample, results):.3f} from {clean:.3f}"


def flite(voice: str, path: Path, *what: str) -> list[tuple[str, float]]:
    """Speak a text (-t) or phones (-p). Returns each phone or pause with its end."""
    printed = subprocess.check_output(["flite", "-voice", voice, "-psdur", *what, "-o", str(path)], text=True)
    return [(phone, float(end)) for phone, end in (entry.split(":") for entry in printed.split())]


def misspoken(bench: Bench, rng: np.random.Generator) -> Figures:
    """The harder way round: the text is right and the voice is wrong, so context suggests the right phone."""
    caught, control = [], []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "speech.wav"
        for utterance in bench.sample[:200]:
            words = [token.readings[0] for token in read_text(utterance.text, Lexicon())]
            right, voice = [phone for word in words for phone in word], str(rng.choice(["slt", "rms"]))
            place = int(rng.integers(len(right)))
            wrong = [*right[:place], other_phone(right[place], rng, confusable=True), *right[place + 1 :]]
            for said, flags in ((wrong, caught), (right, control)):
                flite(
                    voice, path, "-p", " ".join(["pau", *(base(p.replace("AH0", "AX")).lower() for p in said), "pau"])
                )
                result = bench.scorer.score(path, utterance.text, phones=words)
                flags.append([phone.score for word in result.words for phone in word.phones][place] < 50)
    yield "a voice says a confusable phone: scored under 50", share(caught)
    yield "  the same place when it says the right one", share(control)


def boundaries(bench: Bench, rng: np.random.Generator) -> Figures:
    def speak(voice: str, text: str, path: Path) -> list[tuple[float, float]]:
        segments = flite(voice, path, "-t", text.lower())
        starts = [0.0, *(end for _, end in segments)]
        return [(start, end) for (phone, end), start in zip(segments, starts, strict=False) if phone != "pau"]

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "speech.wav"
        for voice in ("slt", "rms"):
            errors = []
            for utterance in bench.sample[:40]:
                edges = np.cumsum([0, *(len(speak("kal16", word.text, path)) for word in utterance.words)])
                phones = speak(voice, utterance.text, path)
                if len(phones) == edges[-1]:  # otherwise flite read a word differently in context
                    words = text_words(bench.scorer.score(path, utterance.text))
                    for word, (a, b) in zip(words, pairwise(edges), strict=True):
                        errors += [(word.start or 0) - phones[a][0], (word.end or 0) - phones[b - 1][1]]
            median, high = np.percentile(np.abs(errors), [50, 90]) * 1000
            yield f"word boundary error, flite {voice}", f"median {median:.0f} ms, 90% {high:.0f} ms, of {len(errors)}"


def passage(bench: Bench, rng: np.random.Generator) -> Figures:
    clips: list[tuple[Floats, str]] = []
    while sum(len(samples) for samples, _ in clips) < 600 * RATE:
        audio, text = bench.fluent[len(clips) % len(bench.fluent)]
        clips.append((load(audio), text))
    text = " ".join(text for _, text in clips)

    def speed(jobs: list[tuple[Path, str]]) -> tuple[float, Result]:
        start = time.process_time()
        results = [bench.scorer.score(*job) for job in jobs]
        return sum(result.duration for result in results) / (time.process_time() - start), results[0]

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "passage.wav"
        path.write_bytes(transcode(np.concatenate([samples for samples, _ in clips]), "wav", "pcm_s16le"))
        (short, _), (long, result) = speed(bench.readers()["learners"][:100]), speed([(path, text)])
        peak = peak_megabytes("score", str(path), text, *(["--model", str(bench.model)] if bench.model else []))
    words = text_words(result)
    yield "10-minute passage, words scored", f"{sum(word.error != 'omission' for word in words)} of {len(words)}"
    yield "  peak memory", f"{peak:.0f} MB"
    yield "  speed against short clips", f"{long / short:.2f}"


CASES = (honest, wrong_text, no_speech, miscues, swaps, fluent, formats, degraded, misspoken, boundaries, passage)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("fluent", type=Path)
    parser.add_argument("--model", type=Path)
    parser.add_argument("--size", type=int, default=500, help="utterances in the cases that take a sample")
    parser.add_argument("--only", nargs="+", choices=[case.__name__ for case in CASES])
    args = parser.parse_args()
    with (args.fluent / "manifest.csv").open(encoding="utf-8") as file:
        readings = [(args.fluent / row["audio"], row["text"]) for row in csv.DictReader(file)]
    bench = Bench(Scorer(args.model, threads=1), args.model, read_corpus(args.corpus, "test"), readings, args.size)
    for number, case in enumerate(CASES):
        if not args.only or case.__name__ in args.only:
            for name, figure in case(bench, np.random.default_rng(number)):
                print(f"{name:<58}{figure}", flush=True)


if __name__ == "__main__":
    main()
