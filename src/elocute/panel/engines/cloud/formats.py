"""What goes into requests and comes out of replies, where services agree."""

import json
import re
from typing import Any
from xml.sax.saxutils import escape

from elocute.errors import InputError
from elocute.panel.engines.base import EngineError, Voice
from elocute.panel.engines.cloud.transport import Reply
from elocute.panel.sound import duration

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def escaped(text: str) -> str:
    """Text that stays text in SSML, in an element or an attribute."""
    return escape(_NOT_XML.sub(" ", text), {'"': "&quot;", "'": "&apos;"})


def prosody(text: str, voice: Voice, rate: str) -> str:
    """SSML for the text at the voice's pitch and rate. Services write a rate in different ways."""
    attributes = f' pitch="{pitch_percent(voice):+d}%"' if voice.pitch else ""
    attributes += f' rate="{rate}"' if voice.rate != 1 else ""
    return f"<prosody{attributes}>{escaped(text)}</prosody>" if attributes else escaped(text)


def pitch_percent(voice: Voice) -> int:
    """The change in frequency."""
    return round(100 * (2 ** (voice.pitch / 12) - 1))


def locale_of(voice: Voice) -> str:
    """The locale with which the voice's name starts, or else the plan's."""
    named = re.match(r"[a-z]{2,3}-[A-Z]{2}(?=-)", voice.name)
    return named[0] if named else voice.locale or "en-US"


def check_size(size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise InputError(f"the sentence has {size:,} {unit}, and this engine takes {limit:,}: split it")


def check_duration(wav: bytes, limit: int) -> None:
    if (seconds := duration(wav)) > limit:
        raise EngineError(f"the clip lasts {seconds:.1f} s, and this engine takes {limit} s")


def audio_of(reply: Reply) -> bytes:
    """A proxy's page, or an error sent with status 200, is not passed on as sound."""
    if not reply.body or re.match(r"text/|application/json", reply.headers.get("Content-Type", "")):
        raise ValueError("not audio")
    return reply.body


def json_of(reply: Reply) -> Any:
    return without_error(json.loads(reply.body))


def without_error(message: Any) -> Any:
    """A service that has begun to reply can only report a failure in the body."""
    if message.get("error"):
        raise EngineError(f"the service reports: {message['error']}")
    return message


def joined(*segments: str) -> str:
    return " ".join(" ".join(segments).split())
