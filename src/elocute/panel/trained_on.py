"""Which synthetic voices the pronunciation scorer heard in training, and so flatters."""

import json
import re
from pathlib import Path

from elocute.scoring.model import MANIFEST


def training_voices(model: Path) -> set[str]:
    """As `voice_key` gives them. None for a folder that is no model, which loading it will report."""
    try:
        listed = json.loads((model / MANIFEST).read_bytes())["training"]["voices"]
        return {voice_key(*voice.split("/", 1)) for voice in listed}
    except OSError, ValueError, LookupError, TypeError, AttributeError:
        return set()


def voice_key(engine: str, name: str) -> str:
    """All of eSpeak's English accents and variants are one voice, since the same rules make them."""
    engine, name = engine.casefold().removesuffix("-ng"), name.casefold()
    return f"{engine}/{'en' if engine == 'espeak' and re.match(r'en\b', name) else name}"
