"""Speech engines, driven by phones. Flite and eSpeak NG are separate programs; Piper and Kokoro are ONNX graphs."""

import json
import shutil
import subprocess
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import ClassVar

import numpy as np

from elocute.acoustics.graph import Graph
from elocute.audio import Floats, load
from elocute.errors import InputError
from elocute.hub import hub_file
from elocute.text.phones import base, is_vowel
from elocute.training.slips import said
from elocute.training.synthesis import spelling
from elocute.training.synthesis.scripts import Script


@dataclass(frozen=True)
class Voice:
    name: str
    british: bool = False
    blend: tuple[str, float] | None = None  # a second voice, and its share


class Engine(ABC):
    name: ClassVar[str]
    share: ClassVar[float]  # of the synthetic clips

    @abstractmethod
    def voices(self) -> Sequence[Voice]:
        """Those that may be trained on."""

    @abstractmethod
    def speak(self, script: Script, voice: Voice, rng: np.random.Generator) -> Floats:
        """Samples at 16 kHz, or none if the engine would say other phones than the script's."""

    def vary(self, voice: Voice, others: Sequence[Voice], rng: np.random.Generator) -> Voice:
        """A new voice, made with no help but from `others`."""
        return voice


def _program(name: str) -> str:
    if (path := shutil.which(name)) is None:
        raise InputError(f"{name} is not installed: install it, or leave it out with --set engines=...")
    return path


def _download(repository: str, name: str) -> Path:
    try:
        return hub_file(repository, name)
    except Exception as error:  # the client's errors have no common base
        raise InputError(
            f"cannot download {name} of {repository} from Hugging Face ({type(error).__name__})"
        ) from error


def _line(script: Script, words: Sequence[str]) -> str:
    return " ".join(word + gap for word, gap in zip(words, script.gaps, strict=True))


class Flite(Engine):
    name, share = "flite", 0.2

    def __init__(self) -> None:
        self._program = _program("flite")

    def voices(self) -> Sequence[Voice]:
        return [Voice(name) for name in ("awb", "kal16", "rms", "slt")]

    def speak(self, script: Script, voice: Voice, rng: np.random.Generator) -> Floats:
        def spelt(phone: str) -> str:
            return ("ax" if phone == "AH0" else base(phone).lower()) + is_vowel(phone) * str(int(phone.endswith("1")))

        words = [[spelt(phone) for phone in said(word)] for word in script.words]
        # Flite takes phones only through its lexicon. A word keeps its name where it can, for the sentence's tune.
        entries: dict[str, list[str]] = {}
        names = []
        for text, phones in zip(script.texts, words, strict=True):
            name = text.replace("'", "")
            while entries.setdefault(name, phones) != phones or len(name) < 2 or name == "the":
                name += "o"
            names.append(name)
        with tempfile.TemporaryDirectory() as folder:
            lexicon, wav = Path(folder) / "lexicon", Path(folder) / "speech.wav"
            lexicon.write_text("".join(f"{name} : {' '.join(entries[name])}\n" for name in names), "utf-8")
            options = ["-voice", voice.name, "--setf", f"duration_stretch={rng.uniform(0.9, 1.4):.2f}", "-ps"]
            command = [self._program, *options, "-add_lex", str(lexicon), "-t", _line(script, names), "-o", str(wav)]
            spoken = subprocess.run(command, capture_output=True, check=True, text=True).stdout.split()
            wanted = [base(phone).replace("ah", "ax") for word in words for phone in word]
            faithful = [phone.replace("ah", "ax") for phone in spoken if phone != "pau"] == wanted
            return load(wav) if faithful else np.zeros(0, np.float32)


class Espeak(Engine):
    name, share = "espeak", 0.05

    def __init__(self) -> None:
        self._program = _program("espeak-ng")

    def voices(self) -> Sequence[Voice]:
        return [Voice(f"en-us+{variant}") for variant in ("m1", "m2", "m3", "m7", "f1", "f2", "f4", "f5")]

    def speak(self, script: Script, voice: Voice, rng: np.random.Generator) -> Floats:
        words = ["[[" + "|".join(spelling.symbols(said(word), spelling.ESPEAK, "',")) + "]]" for word in script.words]
        options = ["-v", voice.name, "-s", str(rng.integers(120, 180)), "-p", str(rng.integers(30, 70))]
        with tempfile.TemporaryDirectory() as folder:
            wav = Path(folder) / "speech.wav"
            subprocess.run([self._program, *options, "-w", wav, _line(script, words)], capture_output=True, check=True)
            return load(wav)


class Piper(Engine):
    name, share = "piper", 0.3
    _REPOSITORY = "rhasspy/piper-voices"

    def __init__(self) -> None:
        self._graphs: dict[str, Graph] = {}

    def voices(self) -> Sequence[Voice]:
        return [Voice("en_US-john-medium"), Voice("en_US-ljspeech-medium")]

    def speak(self, script: Script, voice: Voice, rng: np.random.Generator) -> Floats:
        file = f"en/{voice.name.replace('-', '/')}/{voice.name}.onnx"
        if file not in self._graphs:
            self._graphs[file] = Graph(_download(self._REPOSITORY, file), 1)
        config = json.loads(_download(self._REPOSITORY, f"{file}.json").read_bytes())
        words = ("".join(spelling.symbols(said(word), spelling.AMERICAN_AS_BRITISH)) for word in script.words)
        line = _line(script, list(map(spelling.with_open_schwas, words)))
        ids = np.array(
            [[number for symbol in f"^{'_'.join(['', *line, ''])}$" for number in config["phoneme_id_map"][symbol]]]
        )
        scales = np.array([0.667, rng.uniform(0.95, 1.35), 0.6], np.float32)  # noise, length, noise in the lengths
        [samples] = self._graphs[file](input=ids, input_lengths=np.array([ids.size]), scales=scales).values()
        return load((samples.ravel(), config["audio"]["sample_rate"]))


class Kokoro(Engine):
    """`folder` holds its voice files, such as af_bella.bin."""

    name, share = "kokoro", 0.45
    # Never trained on, so that a model can be measured on them.
    KEPT_OUT = (
        *("af_aoede", "af_jessica", "af_nova", "af_sarah", "am_eric"),
        *("am_liam", "am_michael", "am_puck", "bf_isabella", "bm_lewis"),
    )
    _REPOSITORY = "onnx-community/Kokoro-82M-v1.0-ONNX"

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        if not any(voice.name[0] in "ab" for voice in self.voices()):
            raise InputError(f"{folder} holds none of Kokoro's English voices, such as af_bella.bin")

    def voices(self) -> Sequence[Voice]:
        names = sorted(path.stem for path in self._folder.glob("??_*.bin"))
        return [Voice(name, british=name[0] == "b") for name in names if name not in self.KEPT_OUT]

    def vary(self, voice: Voice, others: Sequence[Voice], rng: np.random.Generator) -> Voice:
        """A voice of another language would make slips of its own, so it is only ever part of a blend."""
        if voice.name[0] not in "ab":
            english = [other for other in others if other.name[0] in "ab"] or [voice]
            main = english[int(rng.integers(len(english)))]
            return Voice(main.name, main.british, (voice.name, round(rng.uniform(0.2, 0.6), 2)))
        if rng.random() < 0.5:
            return voice
        return Voice(
            voice.name, voice.british, (others[int(rng.integers(len(others)))].name, round(rng.uniform(0, 0.5), 2))
        )

    @cached_property
    def _graph(self) -> Graph:
        return Graph(_download(self._REPOSITORY, "onnx/model_quantized.onnx"), 1)

    @cached_property
    def _vocabulary(self) -> dict[str, int]:
        return dict(json.loads(_download(self._REPOSITORY, "tokenizer.json").read_bytes())["model"]["vocab"])

    def speak(self, script: Script, voice: Voice, rng: np.random.Generator) -> Floats:
        american, british = [
            (spelling.KOKORO_AMERICAN, spelling.KOKORO_BRITISH),
            (spelling.AMERICAN, spelling.BRITISH),
        ][int(rng.random() < 0.4)]
        words = []
        for word in script.words:
            written = "".join(spelling.symbols(said(word), british if voice.british else american))
            if voice.british and "ɔː" in written and rng.random() < 0.5 and "AO1" in (sound.meant for sound in word):
                written = written.replace("ɔː", "ɒ")  # AO stands for the vowels of both "lot" and "law"
            right = all(sound.meant == sound.said for sound in word)
            words.append(
                spelling.with_flaps(written) if right and not voice.british and rng.random() < 0.7 else written
            )
        ids = [self._vocabulary[symbol] for symbol in _line(script, words)]
        styles = [(voice.name, 1 - voice.blend[1]), voice.blend] if voice.blend else [(voice.name, 1.0)]
        # A voice file has a style for each length of text.
        style = sum(
            np.fromfile(self._folder / f"{name}.bin", "<f4").reshape(-1, 1, 256)[len(ids)] * share
            for name, share in styles
        )
        speed = np.array([rng.uniform(0.85, 1.15)], np.float32)
        samples = self._graph(input_ids=np.array([[0, *ids, 0]]), style=np.asarray(style), speed=speed)["waveform"]
        return load((samples[0], 24_000))
