"""Whose fault a failed call was. It is read from the reason, which is all that an imported table gives."""

import re
from functools import lru_cache
from typing import Literal

from elocute.panel.study import Cell, Study

type Cause = Literal["system", "outside", "unknown"]  # outside: the network, the key or the machine
type Side = Literal["voice", "recognizer"]

SYNTHESIS = "synthesis failed: "
_OWN = " (the engine's own fault)"
_OUTSIDE = re.compile(
    r"network|connect|\bdns\b|resolve host|socket|\b(ssl|tls)|proxy|timed.?out|(?<!its )time-?out|no reply within"
    r"|\bkeys?\b|api.?key|credential|auth(?!or\b)|forbidden|quota|rate.?limit|throttl|too many requests|unavailable"
    r"|not sent|no space left|^(http |status |error )?(40[1-48]|429|50[234])\b",
    re.IGNORECASE,
)
_SYSTEM = re.compile(
    r"silen(t|ce)|empty|no audio|audio is|\bcut\b|truncat|damaged|crash|segfault|segmentation fault|core dump"
    r"|its timeout|exception|traceback|exit(ed)? (with )?(status|code)|out of memory|\boom\b|(?-i:[a-z]Error\b)",
    re.IGNORECASE,
)
_OF_A_VOICE = re.compile(r"synthes|\btts\b|silen(t|ce)|no audio|empty audio|audio is", re.IGNORECASE)


@lru_cache(maxsize=4096)
def cause_of(reason: str) -> Cause:
    reason = reason.removeprefix(SYNTHESIS)
    if reason.endswith(_OWN):
        return "system"
    if _OUTSIDE.search(reason):
        return "outside"
    # Any other answer of a service may be about the request, whatever its words.
    return "system" if _SYSTEM.search(reason) and not reason.startswith(("HTTP ", "the reply")) else "unknown"


def as_own_fault(reason: str) -> str:
    """For an engine that computes here: unless the reason points elsewhere, it has only itself to blame."""
    return reason + _OWN if cause_of(reason) == "unknown" else reason


def blamed(study: Study) -> dict[Cell, tuple[Side, Cause]]:
    """For each failed cell, whether its voice or its recognizer failed, and why."""
    heard = {cell.speech for cell in study.cells if cell.failure is None}

    def side(cell: Cell, reason: str) -> Side:
        if cell.speech in heard:
            return "recognizer"
        if _OF_A_VOICE.search(reason):
            return "voice"
        return "recognizer" if cell.voice is None or cell.speech in study.spoken else "voice"

    return {cell: (side(cell, cell.failure), cause_of(cell.failure)) for cell in study.cells if cell.failure}
