"""Parts of the OpenAPI description that the framework cannot work out, since the routes read their own bodies."""

from dataclasses import dataclass
from typing import Any, Literal

from elocute.scoring.calibration import STRICTNESSES
from elocute.text import ACCENTS


@dataclass(frozen=True)
class Refusal:
    detail: str
    field: Literal["audio", "text"] | None = None


def refusals() -> dict[int | str, dict[str, Any]]:
    reasons: dict[int | str, str] = {
        400: "The audio, the text or the request cannot be used",
        401: "The key is missing or wrong",
        403: "The origin or the host is not allowed",
        413: "Over a limit of size or length",
        "4XX": "Another refusal",
        503: "Busy: try again after `Retry-After` seconds",
    }
    return {status: {"model": Refusal, "description": reason} for status, reason in reasons.items()}


def _body(media_type: str, schema: dict[str, Any]) -> dict[str, Any]:
    return {"requestBody": {"required": True, "content": {media_type: {"schema": schema}}}}


_AUDIO = {"type": "string", "format": "binary", "description": "A sound or video file, such as WAV, MP3, M4A or WebM"}
_FIELDS = {
    "audio": _AUDIO,
    "text": {"type": "string", "description": "What was to be read", "examples": ["We call it bear."]},
    "phones": {
        "type": "string",
        "description": "The expected ARPAbet or IPA phones, with a bar between words: `W IY1 | K AO1 L`",
        "default": "",
    },
    "strictness": {"type": "string", "enum": list(STRICTNESSES), "description": "By default, the server's"},
    "accent": {"type": "string", "enum": list(ACCENTS), "description": "Whose readings are right", "default": "any"},
}
AUDIO_BODY = _body("audio/wav", _AUDIO)
FORM_BODY = _body("multipart/form-data", {"type": "object", "required": ["audio", "text"], "properties": _FIELDS})
