"""Any program as an engine. It is given a list of arguments, never a shell line, so a sentence stays a sentence."""

import re
from collections.abc import Collection
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory

from elocute.errors import InputError
from elocute.panel.engines.base import Control, Engine, EngineError, Recognizer, Synthesizer, Voice
from elocute.panel.engines.programs import TIMEOUT, existing, require_program, run_program

_SLOT = re.compile(r"\{(\{\w+\})\}|(?<!\$)\{(\w+)\}")  # {{print}} is the text {print}
_CONTROLS: tuple[Control, ...] = ("pitch", "rate")
_CMD_SYNTAX = re.compile(r'[&|<>^%!"\r\n]')


@dataclass
class _Command(Engine):
    command: list[str]
    release: str = "not stated"  # the program's version, for the record
    folder: Path = Path()  # where it runs; by default, beside the plan
    timeout: float = TIMEOUT
    concurrency: int | None = None
    watch: list[str] | None = None  # files and folders that it reads, besides those among its arguments

    operational = (*Engine.operational, "watch")

    def version(self) -> str:
        return self.release

    def files(self) -> list[Path]:
        named = (word for argument in self.command[1:] for word in (argument, argument.partition("=")[2]))
        return [self._program, *existing(named, self.folder), *(self.folder / path for path in self.watch or ())]

    @cached_property
    def _program(self) -> Path:
        """Windows would look for a relative path from our own folder, not from the one in which it is to run."""
        program = self.command[0] if Path(self.command[0]).name == self.command[0] else self.folder / self.command[0]
        return require_program(str(program), "give its name or its path alone as the first item of 'command'")

    @cached_property
    def _is_batch(self) -> bool:
        """Whether cmd.exe reads the arguments again, by rules that no quoting is safe from."""
        name = PureWindowsPath(self._program.name.lower().rstrip(". "))
        return name.suffix in (".bat", ".cmd") or name.stem == "cmd"

    def _slots(self) -> set[str]:
        return {slot for argument in self.command for _, slot in _SLOT.findall(argument) if slot}

    def _check(self, *allowed: str) -> None:
        if not self.command:
            raise InputError("command is empty: list the program and its arguments")
        if not self.folder.is_dir():
            raise InputError(f"there is no folder {self.folder}")
        _ = self._program
        if missing := [path for path in self.watch or () if not (self.folder / path).exists()]:
            raise InputError(f"watch names {missing[0]!r}, which does not exist")
        if unknown := self._slots() - set(allowed):
            slots = ", ".join(f"{{{name}}}" for name in allowed)
            raise InputError(f"command has {{{min(unknown)}}}: use only {slots}, or double the braces")
        if self.timeout <= 0:
            raise InputError(f"timeout must be above 0, not {self.timeout:g}")

    def _run(self, given: bytes, **values: object) -> bytes:
        if self._is_batch and (risky := [slot for slot in self._slots() if _CMD_SYNTAX.search(str(values[slot]))]):
            raise EngineError(f"not sent: cmd.exe would read part of {{{risky[0]}}} as a command")
        arguments = [_SLOT.sub(lambda slot: slot[1] or str(values[slot[2]]), argument) for argument in self.command[1:]]
        return run_program([str(self._program), *arguments], given, timeout=self.timeout, folder=self.folder)


class CommandSynthesizer(_Command, Synthesizer):
    """The text is in {text}, in the file {text_file}, or on standard input; the audio in {audio}, or on the output."""

    def check(self) -> None:
        self._check("text", "text_file", "audio", "name", "locale", "gender", *_CONTROLS)
        options = {argument.lower() for argument in self.command}
        is_script = self._program.stem.lower() in ("powershell", "pwsh") and not options & {"-file", "-f"}
        if "text" in self._slots() and (self._is_batch or is_script):
            raise InputError(
                f"{self._program.name} gets its arguments through a shell, which could run the sentence as code: "
                "use {text_file} or standard input in place of {text}"
            )
        for before, argument in zip(self.command, self.command[1:], strict=False):
            if "{text}" in argument and re.fullmatch(r"(?i)-[a-z]?c|/c|-command", before):
                raise InputError("command would run the sentence as code: pass {text} as an argument of its own")

    def check_voice(self, voice: Voice) -> None:
        if missing := [name for name in self._slots() if asdict(voice).get(name, "") is None]:
            raise InputError(f"command has {{{missing[0]}}}: give the voice a {missing[0]}")

    def controls(self, voice: Voice) -> Collection[Control]:
        return [control for control in _CONTROLS if control in self._slots()]

    def synthesize(self, text: str, voice: Voice) -> bytes:
        with TemporaryDirectory() as folder:
            text_file, audio = Path(folder, "sentence.txt"), Path(folder, "speech.wav")
            text_file.write_text(text, "utf-8")
            values = asdict(voice) | {"pitch": f"{voice.pitch:g}", "rate": f"{voice.rate:g}"}
            argument = f" {text}" if text.startswith("-") else text  # or it would be read as an option
            output = self._run(text.encode(), text=argument, text_file=text_file, audio=audio, **values)
            if "audio" not in self._slots():
                return output
            if not audio.exists():
                raise EngineError(f"{self.command[0]} wrote no file at {{audio}}")
            return audio.read_bytes()


class CommandRecognizer(_Command, Recognizer):
    """The clip is the WAV file {audio}, or on standard input. What the program prints is the transcript."""

    def check(self) -> None:
        self._check("audio")

    def transcribe(self, wav: bytes) -> str:
        with TemporaryDirectory() as folder:
            audio = Path(folder, "clip.wav")
            audio.write_bytes(wav)
            return self._run(b"" if self._slots() else wav, audio=audio).decode(errors="replace").strip()
