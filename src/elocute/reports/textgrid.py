"""A result as a Praat TextGrid, in the long text format."""

from collections.abc import Iterable, Iterator
from typing import Protocol

from elocute.audio import Seconds
from elocute.outputs import BLANK_SEAL, sealed
from elocute.scoring.results import Phone, Result


class _Timed(Protocol):
    @property
    def start(self) -> Seconds | None: ...
    @property
    def end(self) -> Seconds | None: ...


def textgrid(result: Result) -> str:
    """Tiers of words, syllables, phones, phone scores and errors. What was left out has no time, and is absent."""
    phones = [phone for word in result.words for phone in word.phones]
    tiers: dict[str, Iterable[tuple[_Timed, str]]] = {
        "words": ((word, word.text if word.scores else f"+{word.text}") for word in result.words),
        "syllables": ((syllable, syllable.ipa) for word in result.words for syllable in word.syllables),
        "phones": ((phone, phone.phone) for phone in phones),
        "scores": ((phone, f"{phone.score:.0f}") for phone in phones),
        "errors": ((phone, _error(phone)) for phone in phones if phone.error),
    }
    extent = ["xmin = 0", f"xmax = {result.duration}"]
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", *extent]
    lines += ["tiers? <exists>", f"size = {len(tiers)}", f"item []: ! {BLANK_SEAL}"]  # a comment
    for number, (name, labelled) in enumerate(tiers.items(), 1):
        intervals = list(_intervals(labelled, result.duration))
        fields = ['class = "IntervalTier"', f'name = "{name}"', *extent, f"intervals: size = {len(intervals)}"]
        for place, (start, end, label) in enumerate(intervals, 1):
            quoted = label.replace('"', '""')
            fields += [f"intervals [{place}]:", f"    xmin = {start}", f"    xmax = {end}", f'    text = "{quoted}"']
        lines += [f"    item [{number}]:", *(f"        {field}" for field in fields)]
    return sealed("\n".join([*lines, ""]).encode(errors="replace")).decode()


def _error(phone: Phone) -> str:
    return f"heard {phone.heard}" if phone.heard else str(phone.error)


def _intervals(labelled: Iterable[tuple[_Timed, str]], duration: Seconds) -> Iterator[tuple[Seconds, Seconds, str]]:
    """Praat needs a tier to be covered, with no gap, overlap or empty interval."""
    time = 0.0
    for item, label in labelled:
        if item.start is None or item.end is None or item.end <= max(time, item.start):
            continue
        if item.start > time:
            yield time, item.start, ""
        yield max(time, item.start), item.end, label
        time = item.end
    if time < duration:
        yield time, duration, ""
