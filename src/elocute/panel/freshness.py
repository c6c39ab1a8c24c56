"""Keep a store from passing off an earlier engine's results as those of the one that now has its id."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from elocute.errors import InputError
from elocute.panel.preflight import Ready
from elocute.panel.stamps import is_stale, snapshot, stamp, version_in
from elocute.panel.store import Store

type OnChange = Literal["refuse", "redo", "keep"]

_SPEECHES = "SELECT voice, text, speeches.id, version FROM speeches JOIN sentences ON sentence = sentences.id"


@dataclass(frozen=True)
class Stamps:
    voices: Mapping[tuple[str, str], str]  # by voice setting and sentence
    recognizers: Mapping[str, str]
    files: Mapping[Path, tuple[int, str]] = field(compare=False)  # the size and digest of each

    @classmethod
    def of(cls, ready: Ready) -> Stamps:
        own = {recipe: str(engine.version()) for recipe, engine in ready.engines.items()}
        files = {recipe: [*recipe.files(), *engine.files()] for recipe, engine in ready.engines.items()}
        voices, seen = {}, snapshot(path for own in files.values() for path in own)
        for speaking in ready.voices:
            recipe, by_files = speaking.recipe, dict[tuple[object, ...], str]()
            for text in ready.plan.sentences:
                used = tuple(ready.synthesizer(recipe).files_for(text, speaking.voice))
                if used not in by_files:
                    by_files[used] = stamp(own[recipe], [*files[recipe], *used])
                    seen |= snapshot(used)
                voices[speaking.setting.id, text] = by_files[used]
        return cls(
            voices, {each.id: stamp(own[each.recipe], files[each.recipe]) for each in ready.plan.recognizers}, seen
        )


def reconcile(store: Store, stamps: Stamps, changed: OnChange) -> None:
    """In a transaction. Afterwards, each result of the plan's speeches and recognizers has its engine's stamp."""
    for voice, text, speech, stored in store.rows(f"{_SPEECHES} WHERE version NOT NULL"):
        if stored == (current := stamps.voices.get((voice, text), stored)):
            continue
        if _is_redone(f"the voice {voice!r}", stored, current, changed):
            store.rows("DELETE FROM speeches WHERE id = ?", speech)
        else:
            store.rows("UPDATE speeches SET version = ? WHERE id = ?", current, speech)
    for name, stored in store.rows("SELECT DISTINCT recognizer, version FROM cells WHERE version NOT NULL"):
        if stored == (current := stamps.recognizers.get(name, stored)):
            continue
        if _is_redone(f"the recognizer {name!r}", stored, current, changed):
            store.rows("DELETE FROM cells WHERE recognizer = ? AND version = ?", name, stored)
        else:
            store.rows("UPDATE cells SET version = ? WHERE recognizer = ? AND version = ?", current, name, stored)


def _is_redone(who: str, stored: str, current: str, changed: OnChange) -> bool:
    if changed == "keep" or not is_stale(stored, current):
        return False
    if changed == "redo":
        return True
    before, now = version_in(stored), version_in(current)
    how = "its program, weights or recordings differ" if before == now else f"it was {before!r}, and is {now!r}"
    raise InputError(
        f"{who} has changed since its results were stored ({how}): give it another id to compare the two, "
        "or add --changed redo to replace them, or --changed keep if the change cannot affect them"
    )
