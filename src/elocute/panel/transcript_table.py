"""Read a long table of transcripts: a row for each clip and recognizer."""

import math
import re
import reprlib
import unicodedata
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from elocute.errors import InputError
from elocute.panel import pronunciation
from elocute.panel.normalise import normalise
from elocute.panel.sources import UTTERANCE
from elocute.panel.store import CLEAN, Key
from elocute.panel.study import Attribute, Details, VoiceSetting
from elocute.tables import Table, find_column

MAX_CHARACTERS = 10_000  # of a reference or a transcript: about ten minutes of speech
REQUIRED = ("utterance", "reference", "recognizer", "transcript")
OPTIONAL = ("voice", "noise", "failure", "processed", "trained_on", "pronunciation")
VERSIONS = ("voice_version", "recognizer_version", "scorer_version")
DERIVED = ("sentence", "normalised", "words", "errors", "cut_short")  # written by an export, and never read
# Each is in seconds. NeMo and the leaderboards call the second `time`.
TIMES = {
    "duration": ("duration",),
    "recognizer_seconds": ("recognizer_seconds", "time"),
    "voice_seconds": ("voice_seconds",),
}
NO_FACTORS = (*UTTERANCE, "offset", "wer", "cer", "ins_rate", "del_rate", "sub_rate", "tokens", "confidence")
LEVELS = ("pitch", "rate")
LABELS = ("engine", "speaker", "locale", "gender")
MISSING = {"NA", "N/A", "#N/A", "NaN", "NULL"}  # as R, spreadsheets and databases write it


type Columns = dict[str, list[Attribute | None]]


class Speech(NamedTuple):
    reference: str
    voice: str | None
    utterance: str  # as the table has it
    dataset: str | None

    @property
    def full_name(self) -> str:
        """For an utterance id that several voices or datasets use."""
        return "/".join(filter(None, (self.dataset, self.voice, self.utterance)))


class Answer(NamedTuple):
    transcript: str
    failure: str


@dataclass
class Transcripts:
    speeches: dict[str, Speech] = field(default_factory=dict)
    voices: dict[str, VoiceSetting] = field(default_factory=dict)
    answers: dict[Key, Answer] = field(default_factory=dict)
    pronunciations: dict[str, str] = field(default_factory=dict)  # by speech
    voice_versions: dict[str, str] = field(default_factory=dict)  # by speech
    scorer_versions: dict[str, str] = field(default_factory=dict)  # by speech
    recognizer_versions: dict[Key, str] = field(default_factory=dict)
    details: dict[str, Details] = field(default_factory=dict)  # by speech
    seconds: dict[Key, float] = field(default_factory=dict)
    ignored: list[str] = field(default_factory=list)  # columns


def read_transcripts(table: Table) -> Transcripts:
    """From a table that `assemble` has made."""
    given, recognizers = _names(table, "utterance", exact=True), _names(table, "recognizer")
    references, transcripts = _parsed(table, "reference", _reference), _parsed(table, "transcript", _short)
    read = Transcripts()
    times = {name: place for name, names in TIMES.items() if (place := _times_at(table, names)) is not None}
    known = {*map(table.find, (*REQUIRED, *OPTIONAL, *VERSIONS, *DERIVED)), *times.values()}
    usual = {table.find(name): name for name in (*LEVELS, *LABELS, "dataset")}
    others = {
        (name := usual.get(place, heading)): _attribute(table.columns[place], name in (*LABELS, "dataset"))
        for place, heading in enumerate(table.header)
        if place not in known and heading
    }
    datasets = [None if name is None else str(name) for name in others.get("dataset", [None] * len(given))]
    voices = _read_voices(table, others, read)
    speeches = list(map(Speech, references, voices, given, datasets, strict=True))
    uses = Counter(utterance for utterance, _, _ in set(zip(given, voices, datasets, strict=True)))
    utterances = [speech.full_name if uses[speech.utterance] > 1 else speech.utterance for speech in speeches]
    read.speeches = _agreed(table, "reference", utterances, speeches, lambda s: (normalise(s.reference), s.voice))

    keys = list(map(Key, utterances, _parsed(table, "noise", _noise), recognizers, strict=True))
    answers = list(map(Answer, transcripts, _parsed(table, "failure", _failure), strict=True))
    if table.find("normalised") is None:  # in an export, "NA" is what a recognizer heard
        answers = [Answer("", a.failure or "missing from the table") if a.transcript in MISSING else a for a in answers]
    for line, answer in zip(table.lines, answers, strict=True):
        if answer.transcript and answer.failure:
            raise InputError(f"line {line} has both a transcript and a failure: clear one of them")
    read.answers = _agreed(table, "transcript", keys, answers)
    read.pronunciations = _agreed(table, "pronunciation", utterances, _parsed(table, "pronunciation", _pronunciation))
    read.voice_versions = _filled(utterances, _parsed(table, "voice_version", str))
    read.scorer_versions = _filled(utterances, _parsed(table, "scorer_version", str))
    read.recognizer_versions = _filled(keys, _parsed(table, "recognizer_version", str))
    seconds = {name: list(map(_number, table.columns[place])) for name, place in times.items()}
    read.seconds = _filled(keys, seconds.get("recognizer_seconds", ()))
    durations, spent = (_filled(utterances, seconds.get(name, ())) for name in ("duration", "voice_seconds"))
    conditions = _conditions(table, utterances, others, read)
    for speech in read.speeches:
        own = {name: values[speech] for name, values in conditions.items() if speech in values}
        if (details := Details(durations.get(speech), spent.get(speech), own)) != Details():
            read.details[speech] = details
    return read


def _times_at(table: Table, names: Sequence[str]) -> int | None:
    """A column of that name which holds something else, such as dates, is an ordinary one."""
    place = table.find(*names)
    cells = set() if place is None else set(table.columns[place]) - MISSING - {""}
    return place if all((number := _number(cell)) is not None and number >= 0 for cell in cells) else None


def _conditions(table: Table, utterances: list[str], columns: Columns, read: Transcripts) -> dict[str, dict[str, Any]]:
    """The columns that have one value for each speech."""
    read.ignored = [
        name
        for name, values in columns.items()
        if find_column([name], *NO_FACTORS) is not None or not _is_constant(utterances, values)
    ]
    return {
        name: _agreed(table, name, utterances, values) for name, values in columns.items() if name not in read.ignored
    }


def _read_voices(table: Table, columns: Columns, read: Transcripts) -> Sequence[str | None]:
    """Each row's voice setting. A column that has one value for each setting is taken as an attribute."""
    if table.find("voice") is None:
        return [None] * len(table.lines)
    speakers = _names(table, "voice")
    # A voice that is listed at several pitches or rates is several settings.
    varied = [name for name in LEVELS if name in columns and not _is_constant(speakers, columns[name])]
    ids = speakers
    for name in varied:
        ids = [f"{voice} {name}={_shown(level)}" for voice, level in zip(ids, columns[name], strict=True)]
    if varied:
        columns.setdefault("speaker", list(speakers))
    names = [name for name, values in columns.items() if name in LABELS or _is_constant(ids, values)]
    attributes = {name: _agreed(table, name, ids, columns.pop(name)) for name in names}
    processed = _agreed(table, "processed", ids, _parsed(table, "processed", _controls))
    trained_on = _agreed(table, "trained_on", ids, _parsed(table, "trained_on", _truth))
    for voice in dict.fromkeys(ids):
        own = {name: values[voice] for name, values in attributes.items() if voice in values}
        read.voices[voice] = VoiceSetting(voice, own, processed.get(voice, ()), trained_on.get(voice, False))
    return ids


def _parsed[T](table: Table, name: str, parse: Callable[[str], T]) -> list[T]:
    """A column's values. An optional one that is absent reads as empty cells."""
    if name not in REQUIRED and table.find(name) is None:
        return [parse("")] * len(table.lines)
    cells = table.column(name)
    values: dict[str, T] = {}
    for line, cell in zip(table.lines, cells, strict=True):
        if cell not in values:
            try:
                values[cell] = parse(cell)
            except InputError as error:
                raise InputError(f"line {line}: the {name} {error}") from None
    return [values[cell] for cell in cells]


def _names(table: Table, column: str, exact: bool = False) -> list[str]:
    """Ids. Unless `exact`, two that differ only in letter case are one."""
    first: dict[str, str] = {}

    def parse(cell: str) -> str:
        if not cell:
            raise InputError("is empty: fill it in on every row")
        return cell if exact else first.setdefault(unicodedata.normalize("NFC", cell.casefold()), cell)

    return _parsed(table, column, parse)


def _agreed[T](
    table: Table, column: str, keys: Iterable[Any], values: Iterable[T | None], form: Callable[[T], object] = repr
) -> dict[Any, T]:
    """The one value that the rows of each key give."""
    first: dict[Any, tuple[int, T]] = {}
    for line, key, value in zip(table.lines, keys, values, strict=True):
        if value is not None:
            before, known = first.setdefault(key, (line, value))
            if known != value and form(known) != form(value):
                whose = f"{key.speech!r} by {key.recognizer!r}" if isinstance(key, Key) else repr(key)
                raise InputError(
                    f"line {line}: the {column} of {whose} differs from that on line {before}; "
                    "each utterance names one clip, and each voice one voice"
                )
    return {key: value for key, (_, value) in first.items()}


def _filled[K, V](keys: Iterable[K], values: Iterable[V | None]) -> dict[K, V]:
    return {key: value for key, value in zip(keys, values, strict=False) if value is not None and value != ""}


def _is_constant(keys: Iterable[Hashable], values: Iterable[Attribute | None]) -> bool:
    pairs = {(key, value) for key, value in zip(keys, values, strict=True) if value is not None}
    return len(pairs) == len({key for key, _ in pairs})


def _attribute(cells: list[str], is_label: bool) -> list[Attribute | None]:
    distinct = [cell for cell in dict.fromkeys(cells) if cell and cell not in MISSING]
    numbers = {cell: _number(cell) for cell in distinct}
    if not is_label and None not in numbers.values():
        return [numbers.get(cell) for cell in cells]
    spelling = {cell.casefold(): cell for cell in reversed(distinct)}
    return [spelling.get(cell.casefold()) for cell in cells]


def _shown(level: Attribute | None) -> str:
    return f"{level:g}" if isinstance(level, float) else level or "default"


def _number(cell: str) -> float | None:
    try:
        value = float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        return None
    # "22,050" may be thousands, so it stays text.
    return value if math.isfinite(value) and not re.fullmatch(r"[1-9]\d*,\d{3}", cell) else None


def _short(cell: str) -> str:
    if len(cell) > MAX_CHARACTERS:
        raise InputError(f"has {len(cell):,} characters, and the limit is {MAX_CHARACTERS:,}")
    return cell


def _reference(cell: str) -> str:
    if cell == "NA" or not normalise(_short(cell)):
        raise InputError("has no words: fill it in on every row")
    return " ".join(cell.split())


def _noise(cell: str) -> float:
    if cell.casefold() in ("", "clean", "none", "inf") or cell in MISSING:
        return CLEAN
    if (level := _number(cell.casefold().removesuffix("db"))) is None:
        raise InputError(f"{reprlib.repr(cell)} is not a signal-to-noise ratio in dB; leave it empty for a clean clip")
    return level


def _failure(cell: str) -> str:
    return "" if cell.casefold() in ("false", "no", "0", "none") or cell in MISSING else cell


def _truth(cell: str) -> bool | None:
    if cell.casefold() not in ("", "true", "yes", "1", "false", "no", "0"):
        raise InputError(f"{reprlib.repr(cell)} is neither true nor false")
    return cell.casefold() in ("true", "yes", "1") if cell else None


def _controls(cell: str) -> tuple[str, ...] | None:
    names = set(re.findall(r"\w+", cell.casefold()))
    if not names <= set(LEVELS):
        raise InputError(f"column must hold 'pitch', 'rate', both or nothing, not {reprlib.repr(cell)}")
    return tuple(sorted(names)) or None


def _pronunciation(cell: str) -> str | None:
    try:
        return cell if cell and pronunciation.decode(cell) else None
    except ValueError, TypeError, RecursionError:
        raise InputError("is not as 'elocute panel export' writes it: remove the column") from None
