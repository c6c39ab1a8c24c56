"""A result for people, in a terminal. Colour never carries a fact alone."""

from collections.abc import Iterator
from dataclasses import asdict

from rich.console import Console
from rich.table import Table
from rich.text import Text

from elocute.scoring.marks import GOOD_FROM, WRONG_BELOW
from elocute.scoring.quality import microphone_fault
from elocute.scoring.results import Result, Word
from elocute.text.phones import ipa

_NOT_SCORED = {
    "no_speech": "No speech was heard in the recording.",
    "wrong_text": "The recording does not seem to be a reading of this text.",
}


def show(result: Result, console: Console) -> None:
    if result.status != "scored":
        console.print(Text(_NOT_SCORED[result.status], "red"))
    else:
        _show_scores(result, console)
    if fault := microphone_fault(result.status, result.scores.total, result.quality):
        console.print(Text(fault, "yellow"))


def _show_scores(result: Result, console: Console) -> None:
    table = Table("word", "score", "phones", "what went wrong", box=None, pad_edge=False)
    table.columns[1].justify = "right"
    for word in result.words:
        notes = Text("\n".join(_notes(word)))
        if word.scores is None:
            table.add_row(Text(f"+ {word.text}", "magenta"), "", "", notes)
            continue
        style = "red" if word.error else _colour(word.scores.total)
        phones = Text("  ").join(Text(f"{p.ipa}\N{NBSP}{p.score:.0f}", _colour(p.score)) for p in word.phones)
        table.add_row(Text(word.text, f"bold {style}"), Text(f"{word.scores.total:.0f}", style), phones, notes)
    console.print(table, "")
    for pause in result.pauses:
        console.print(Text(f"A pause of {pause.end - pause.start:.1f} s at {pause.start:.1f} s."))
    if result.flat_intonation:
        console.print(Text("The intonation is flat: let the voice rise and fall."))
    scores = (
        Text.assemble(f"{name} ", (f"{s:.0f}", f"bold {_colour(s)}")) for name, s in asdict(result.scores).items()
    )
    console.print(Text("   ").join(scores))


def _colour(score: float) -> str:
    return "green" if score >= GOOD_FROM else "yellow" if score >= WRONG_BELOW else "red"


def _notes(word: Word) -> Iterator[str]:
    if word.error in ("omission", "insertion"):
        yield "left out" if word.error == "omission" else "extra speech"
        return
    if word.heard_word:
        yield f'It sounded like "{word.heard_word}".'
    for phone in word.phones:
        if phone.error:
            fault = f"sounded like /{ipa(phone.heard)}/" if phone.heard else "was unclear"
            yield f"/{phone.ipa}/ {'was dropped' if phone.error == 'deletion' else fault}. {phone.tip or ''}".strip()
    for added in word.inserted_phones:
        yield f"An extra /{added.ipa}/."
    expected = [syllable.ipa for syllable in word.syllables if syllable.stressed]
    for syllable in word.syllables:
        if expected and syllable.heard_stressed and not syllable.stressed:
            yield f"The stress fell on /{syllable.ipa}/, not /{expected[0]}/."
    if word.predicted:
        yield "(Pronunciation guessed from the spelling.)"
