"""How many slips the scorer catches, and how often it blames a right sound. Seeded.

    python benchmarks/slips.py CORPUS FLUENT WORDS KOKORO [--model DIR] [--only CASE ...]

FLUENT is a folder of fluent readings with a `manifest.csv` (audio, text). WORDS holds recordings of single words, each
named for its word. KOKORO holds Kokoro's voice files, of which the ten that training keeps out speak the test split's
sentences.
"""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import numpy as np
from trust import Figures, share, text_words

from elocute import Result, Scorer
from elocute.acoustics.evidence import FUNCTION_WORDS
from elocute.acoustics.weights import cache_folder
from elocute.audio import RATE, Floats, load
from elocute.scoring.calibration import STRICTNESSES
from elocute.tables import read_table
from elocute.text import Lexicon, common_word, distance, read_text
from elocute.text.phones import PHONES, Reading, base, is_vowel
from elocute.training.augment import mix, telephone
from elocute.training.cache import Cache, digest
from elocute.training.corpus import Utterance, read_corpus
from elocute.training.fluent import audio_files
from elocute.training.slips import NEAR, Sound, faultless, in_place_of, is_slip, move_stress
from elocute.training.synthesis.engines import Kokoro, Voice
from elocute.training.synthesis.scripts import Script, Writer

LEXICON = Lexicon()


@dataclass
class Bench:
    scorer: Scorer
    corpus: Path
    fluent: list[tuple[Path, str]]
    words: list[Path]
    kokoro: Kokoro

    @cached_property
    def learners(self) -> list[Utterance]:
        utterances = read_corpus(self.corpus, "test")
        return [utterances[n] for n in np.random.default_rng(0).permutation(len(utterances))]

    def scripts(self) -> Iterator[tuple[Voice, list[str], list[Reading]]]:
        """Sentences that no voice was trained on."""
        trained, writer = {utterance.text for utterance in read_corpus(self.corpus, "train")}, Writer([])
        texts = dict.fromkeys(
            u.text.lower() for u in self.learners if u.text not in trained and 5 <= len(u.words) <= 10
        )
        for number, text in enumerate(texts):
            name, words = Kokoro.KEPT_OUT[number % len(Kokoro.KEPT_OUT)], text.split()
            voice = Voice(name, british=name[0] == "b")
            yield voice, words, [writer.reading(w, voice.british, weak=n < len(words) - 1) for n, w in enumerate(words)]

    def speak(self, voice: Voice, texts: Sequence[str], words: Sequence[tuple[Sound, ...]]) -> tuple[Floats, int]:
        script = Script(tuple(texts), tuple(words), ("",) * (len(texts) - 1) + (".",))
        key = digest(voice, script)
        speak = partial(self.kokoro.speak, script, voice, np.random.default_rng(int(key, 16)))
        return Cache(cache_folder() / "benchmarks").get("speech", key, lambda: {"samples": speak()})["samples"], RATE

    def at_each(self, audio: object, text: str, **options: object) -> dict[str, Result]:
        return {level: self.scorer.with_strictness(level).score(audio, text, **options) for level in STRICTNESSES}


class Tally(dict[str, dict[str, list[bool]]]):
    def add(self, name: str, level: str, *hits: bool) -> None:
        self.setdefault(name, {}).setdefault(level, []).extend(hits)

    def figures(self) -> Figures:
        for name, levels in self.items():
            yield name, "   ".join(f"{level} {share(hits)}" for level, hits in levels.items())


def near_slips(word: str, phones: Reading) -> list[tuple[int, Reading]]:
    """Each place where a consonant or stressed vowel can become a near one, which makes no right reading."""
    right = {tuple(map(base, reading)) for reading in read_text(word, LEXICON)[0].readings}
    changed = [
        (place, (*phones[:place], in_place_of(phone, other), *phones[place + 1 :]))
        for place, phone in enumerate(phones)
        for other in NEAR[base(phone)]
        if not phone.endswith("0") and is_slip(phones, place, other)
    ]
    return [(place, reading) for place, reading in changed if tuple(map(base, reading)) not in right]


def planted(bench: Bench, rng: np.random.Generator) -> Figures:
    """A vowel and a consonant in each sentence, in two of its content words."""
    tally, count = Tally(), 0
    for voice, texts, readings in bench.scripts():
        slips: dict[int, tuple[int, Reading]] = {}
        for vowel in (True, False):
            options = [
                (index, slip)
                for index, (text, phones) in enumerate(zip(texts, readings, strict=True))
                for slip in near_slips(text, phones)
                if text not in FUNCTION_WORDS and index not in slips and is_vowel(phones[slip[0]]) == vowel
            ]
            slips |= [options[rng.integers(len(options))]] if options else []
        if len(slips) < 2:
            continue
        words = [tuple(map(Sound, r, slips[n][1] if n in slips else r, strict=True)) for n, r in enumerate(readings)]
        for level, result in bench.at_each(bench.speak(voice, texts, words), " ".join(texts)).items():
            for index, word in enumerate(text_words(result)):
                phones = dict(enumerate(word.phones))
                if index in slips:
                    place, changed = slips[index]
                    # The reading that was matched may be a phone longer or shorter than the one that was planted in.
                    phone = phones.pop(
                        min(
                            phones, key=lambda n: abs(n - place) + 3 * distance(phones[n].phone, readings[index][place])
                        )
                    )
                    tally.add("planted slips caught", level, bool(phone.error))
                    tally.add("  vowels" if is_vowel(phone.phone) else "  consonants", level, bool(phone.error))
                    tally.add("  heard is right", level, *[phone.heard == base(changed[place])] * bool(phone.error))
                tally.add("  other phones flagged", level, *(bool(phone.error) for phone in phones.values()))
        if (count := count + 1) == 200:
            break
    yield from tally.figures()


def stress(bench: Bench, rng: np.random.Generator) -> Figures:
    """In each sentence, one of two or more words of several syllables has its stress moved."""
    tally, count = Tally(), 0
    for voice, texts, readings in bench.scripts():
        several = [n for n, phones in enumerate(readings) if move_stress(phones, rng) != faultless(phones)]
        if len(several) < 2:
            continue
        moved = int(rng.choice(several))
        words = [move_stress(phones, rng) if n == moved else faultless(phones) for n, phones in enumerate(readings)]
        for level, result in bench.at_each(bench.speak(voice, texts, words), " ".join(texts)).items():
            for index in several:
                tally.add(
                    "moved stress caught" if index == moved else "right stress blamed",
                    level,
                    text_words(result)[index].stress_error,
                )
        if (count := count + 1) == 200:
            break
    yield from tally.figures()


def words(bench: Bench, rng: np.random.Generator) -> Figures:
    tally = Tally()
    for path in bench.words:
        audio = load(path), RATE
        results = bench.at_each(audio, path.stem)
        for level, result in results.items():
            tally.add("real words flagged though right", level, any(word.error for word in result.words))
        slips = near_slips(path.stem, tuple(phone.phone for phone in text_words(results["standard"])[0].phones))
        for vowel in (True, False):
            if options := [slip for slip in slips if is_vowel(slip[1][slip[0]]) == vowel]:
                place, changed = options[rng.integers(len(options))]
                for level, result in bench.at_each(audio, path.stem, phones=[changed]).items():
                    tally.add("  one sound changed: caught", level, bool(text_words(result)[0].phones[place].error))
    yield from tally.figures()


def neighbours(word: str, phones: Reading, near: bool) -> list[str]:
    """Common words that differ in one near sound or, unless `near`, in any that is made much alike."""
    changed = (
        [reading for _, reading in near_slips(word, phones)]
        if near
        else [
            (*phones[:place], in_place_of(phone, other), *phones[place + 1 :])
            for place, phone in enumerate(phones)
            for other in PHONES
            if is_slip(phones, place, other) and distance(phone, other) < 0.3
        ]
    )

    def sounds(text: str) -> set[tuple[str, ...]]:
        return {tuple(map(base, reading)) for reading in read_text(text, LEXICON)[0].readings}

    return sorted({other for other in map(common_word, changed) if other and not sounds(other) & sounds(word)})


def fluent(bench: Bench, rng: np.random.Generator) -> Figures:
    tally = Tally()
    for path, text in bench.fluent:
        audio = load(path), RATE
        results = bench.at_each(audio, text)
        for level, result in results.items():
            tally.add("fluent readers' words flagged", level, *(bool(word.error) for word in result.words))
            several = (word for word in result.words if len(word.syllables) > 1)
            tally.add("  stress blamed", level, *(word.stress_error for word in several))
        swaps = [
            (word, str(rng.choice(others)))
            for word in text_words(results["standard"])
            if word.text not in FUNCTION_WORDS
            and (others := neighbours(word.text, tuple(phone.phone for phone in word.phones), near=True))
        ]
        for first in range(min(3, len(swaps))):  # no two swaps in one text are side by side
            typed = text.split()
            for word, other in swaps[first::3]:
                typed[word.index] = other
            for level, result in bench.at_each(audio, " ".join(typed)).items():
                caught = (bool(text_words(result)[word.index].error) for word, _ in swaps[first::3])
                tally.add("  a word swapped for a near one: flagged", level, *caught)
    yield from tally.figures()


def choices(bench: Bench, rng: np.random.Generator) -> Figures:
    tally = Tally()
    for path in bench.words:
        phones, samples = read_text(path.stem, LEXICON)[0].readings[0], load(path)
        near = neighbours(path.stem, phones, near=True)
        for other in near + [word for word in neighbours(path.stem, phones, near=False) if word not in near][:1]:
            for form, sound in (("as recorded", samples), ("8 kHz", telephone(samples, low_cut=0))):
                right = bench.scorer.choose((sound, RATE), [other, path.stem]).text == path.stem
                tally.add("minimal pairs chosen right", form, right)
                tally.add("  of the near sounds", form, *[right] * (other in near))
    yield from tally.figures()


def talk(bench: Bench, rng: np.random.Generator) -> Figures:
    """Another test speaker, or a fluent reader, talks throughout."""
    changes = []
    for number, utterance in enumerate(bench.learners[:250]):
        others = (
            [u.audio for u in bench.learners[250:] if u.speaker != utterance.speaker]
            if number % 2
            else [p for p, _ in bench.fluent]
        )
        samples = load(utterance.audio)
        mixed = mix(samples, np.resize(load(others[rng.integers(len(others))]), len(samples)), 10)
        clean, noisy = (bench.scorer.score((sound, RATE), utterance.text).scores.total for sound in (samples, mixed))
        changes.append(noisy - clean)
    yield (
        "talk 10 dB under the learner: change of total",
        f"mean {np.mean(changes):.1f}, absolute {np.abs(changes).mean():.1f}",
    )
    yield "  within 5 points", share([abs(change) <= 5 for change in changes])


CASES = (planted, stress, words, fluent, choices, talk)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("corpus", "fluent", "words", "kokoro", "--model"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--only", nargs="+", choices=[case.__name__ for case in CASES])
    args = parser.parse_args()
    table = read_table(args.fluent / "manifest.csv")
    readings = [
        (args.fluent / audio, text) for audio, text in zip(table.column("audio"), table.column("text"), strict=True)
    ]
    bench = Bench(Scorer(args.model, threads=1), args.corpus, readings, audio_files(args.words), Kokoro(args.kokoro))
    for number, case in enumerate(CASES):
        if not args.only or case.__name__ in args.only:
            for name, figure in case(bench, np.random.default_rng(number)):
                print(f"{name:<48}{figure}", flush=True)


if __name__ == "__main__":
    main()
