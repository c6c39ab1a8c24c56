"""From an engine's name and options in a plan to the engine itself, in whichever process needs it."""

import inspect
import json
import sys
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Literal, get_args

from elocute.errors import InputError
from elocute.panel.engines import cloud
from elocute.panel.engines.base import Engine, Recognizer, Synthesizer
from elocute.panel.engines.command import CommandRecognizer, CommandSynthesizer
from elocute.panel.engines.espeak import Espeak
from elocute.panel.engines.flite import Flite
from elocute.panel.engines.folder import Folder
from elocute.panel.engines.piper import Piper
from elocute.panel.engines.programs import existing
from elocute.panel.engines.sphinx import Sphinx
from elocute.panel.engines.wav2vec2 import Wav2Vec2
from elocute.panel.engines.whisper import Whisper
from elocute.panel.fields import check_keys, remedy, typed, unaliased

type Role = Literal["synthesizer", "recognizer"]

SYNTHESIZERS: Mapping[str, type[Synthesizer]] = {
    "espeak-ng": Espeak,
    "flite": Flite,
    "piper": Piper,
    "command": CommandSynthesizer,
    "folder": Folder,
    **cloud.SYNTHESIZERS,
}
RECOGNIZERS: Mapping[str, type[Recognizer]] = {
    "pocketsphinx": Sphinx,
    "whisper": Whisper,
    "wav2vec2": Wav2Vec2,
    "command": CommandRecognizer,
    **cloud.RECOGNIZERS,
}


@dataclass(frozen=True)
class Recipe:
    """How to build an engine. It can be hashed, and sent to a worker."""

    role: Role
    engine: str  # one of ours, or the user's own as "module:Class"
    options: str  # a JSON object
    folder: Path  # the plan's, from which relative paths start

    @classmethod
    def checked(cls, role: Role, entry: Mapping[str, Any], reserved: Collection[str], folder: Path) -> Recipe:
        """From a plan's entry. Its keys that are not `reserved` are the engine's options."""
        if "engine" not in entry:
            raise InputError('engine is missing: add engine = "..."')
        name = typed("engine", entry["engine"], str)
        name = name if ":" in name else name.lower()
        parameters = _parameters(_find(role, name, folder))
        check_keys(entry, [*reserved, *parameters])
        options = {}
        for key, parameter in parameters.items():
            if key in entry and key not in reserved:
                if typed(key, entry[key], parameter.annotation) != parameter.default:
                    options[key] = entry[key]
            elif parameter.default is parameter.empty:
                raise InputError(f"{key} is missing: the engine {name!r} needs it")
        return cls(role, name, json.dumps(options, sort_keys=True, default=str), folder)

    def build(self) -> Any:
        kind = _find(self.role, self.engine, self.folder)
        options = json.loads(self.options)
        for key, parameter in _parameters(kind).items():
            value = options.get(key, parameter.default)
            annotation = unaliased(parameter.annotation)
            if value is not None and Path in (annotation, *get_args(annotation)):
                options[key] = self.folder / Path(value).expanduser()
            elif key == "model" and key in options and (local := self.folder / Path(str(value)).expanduser()).is_dir():
                options[key] = str(local) if kind in (Whisper, Wav2Vec2) else value
        return kind(**options)

    def files(self) -> list[Path]:
        """For the user's own class: its source, and what its options name."""
        if ":" not in self.engine:
            return []
        source = getattr(inspect.getmodule(_find(self.role, self.engine, self.folder)), "__file__", "")
        values = [value for value in self.definition()["options"].values() if isinstance(value, str)]
        return existing([source, *values], self.folder)

    def definition(self) -> dict[str, Any]:
        """What decides its results."""
        operational = _find(self.role, self.engine, self.folder).operational
        options = {key: value for key, value in json.loads(self.options).items() if key not in operational}
        return {"engine": self.engine, "options": options}


def _find(role: Role, name: str, folder: Path) -> type[Engine]:
    known, protocol = (SYNTHESIZERS, Synthesizer) if role == "synthesizer" else (RECOGNIZERS, Recognizer)
    if name in known:
        return known[name]
    if ":" not in name:
        raise InputError(f"there is no {role} engine {name!r}: {remedy(name, known)}")
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
    try:
        found = resolve_name(name)
    except (ImportError, AttributeError, ValueError, SyntaxError) as error:
        raise InputError(f"cannot load the engine {name!r} ({error}): install it, or put it beside the plan") from error
    if not (isinstance(found, type) and issubclass(found, protocol)):
        raise InputError(f"the engine {name!r} must be a subclass of {protocol.__module__}.{protocol.__name__}")
    if inspect.isabstract(found):
        raise InputError(f"the engine {name!r} must define {' and '.join(sorted(found.__abstractmethods__))}")
    return found


def _parameters(kind: type[Engine]) -> dict[str, inspect.Parameter]:
    parameters = inspect.signature(kind, eval_str=True).parameters
    return {key: p for key, p in parameters.items() if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)}
