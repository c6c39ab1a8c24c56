"""Score a batch."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import partial
from os import PathLike
from pathlib import Path

from tqdm import tqdm

from elocute.batch import summary
from elocute.batch.folders import name_passed_over
from elocute.batch.items import Item
from elocute.batch.jobs import Settings, failure_line, is_current, problem_with, score_item
from elocute.batch.resuming import RESULTS, is_results, locked, put_in_order, resume
from elocute.batch.speakers import Naming
from elocute.batch.worklist import Worklist
from elocute.errors import InputError
from elocute.outputs import check_outputs
from elocute.parallel import Executor
from elocute.scoring.calibration import Strictness, check_strictness
from elocute.text import Accent, Lexicon, check_accent, read_text

_FAILURES_SHOWN = 10

type PathName = str | PathLike[str]


@dataclass
class Tally:
    scored: int = 0  # by this run
    reused: int = 0  # from an earlier one
    failed: int = 0
    superseded: Path | None = None  # where earlier results went, if their inputs had changed or gone
    passed_over: list[Path] = field(default_factory=list)  # files of a folder that are not named as audio or text


def score_batch(
    source: PathName,
    out: PathName,
    *,
    text: str | None = None,
    speaker_from: Naming | None = None,
    csv: PathName | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    model: PathName | None = None,
    encoder: PathName | None = None,
    lexicon: PathName | None = None,
    strictness: Strictness = "standard",
    accent: Accent = "any",
    force: bool = False,
    progress: bool = False,
) -> Tally:
    """Score a manifest, a Kaldi data folder or a folder of recordings into `out`, or finish an earlier run of it.

    The options are those of `elocute batch`. With `progress`, a bar and the first failures go to standard error.
    """
    source, out, table = Path(source), Path(out).resolve(), None if csv is None else Path(csv).resolve()
    if speaker_from not in (None, "folder", "file"):
        raise InputError(f"speaker_from must be 'folder' or 'file', not {speaker_from!r}")
    if not source.exists():
        raise InputError(f"{source} does not exist")
    inputs = {"the manifest": source, "the lexicon": None if lexicon is None else Path(lexicon)}
    check_outputs(inputs, {RESULTS: out, summary.SUMMARY: table}, force=force)
    model, encoder, lexicon = (None if path is None else Path(path).absolute() for path in (model, encoder, lexicon))
    settings = Settings(model, encoder, lexicon, check_strictness(strictness), check_accent(accent))
    digest = settings.digest()
    if text is not None:
        read_text(text, Lexicon(lexicon))  # said once, and not for every recording
    with ExitStack() as stack:
        worklist = stack.enter_context(closing(Worklist(source, text, speaker_from)))
        if table:
            table.parent.mkdir(parents=True, exist_ok=True)
        with Executor(workers, scheduler) as executor:
            stack.enter_context(locked(out))
            if force and out.exists() and not is_results(out):
                settings.load()
                out.write_bytes(b"")
            # A wrong option must not set results aside, so the scorer is first loaded here if any are to go.
            moved = resume(out, worklist, partial(is_current, digest=digest), check=settings.load)
            tally = Tally(reused=sum(1 for _ in worklist.done()), superseded=moved)
            tally.passed_over = [path for path in worklist.passed_over if path.resolve() not in (out, table)]
            if progress and tally.passed_over:
                names = name_passed_over(source, tally.passed_over)
                print(f"Passed over, as not named like a recording: {names}", file=sys.stderr)
            if progress and moved:
                print(f"Results whose inputs have changed or gone were moved to {moved}", file=sys.stderr)
            _score_pending(worklist, executor, partial(score_item, settings, digest), out, tally, progress)
        if tally.scored or tally.failed:
            put_in_order(out, worklist)
        if table:
            summary.write_summary(out, table)
    return tally


def _score_pending(
    worklist: Worklist,
    executor: Executor,
    score: Callable[[tuple[int, Item]], bytes],
    out: Path,
    tally: Tally,
    progress: bool,
) -> None:
    seconds = 0.2 if sys.stderr.isatty() else 10  # a log needs few lines
    make_bar = partial(tqdm, total=worklist.size, initial=tally.reused, unit="clip", mininterval=seconds)
    with out.open("ab") as file, make_bar() if progress else make_bar(disable=True) as bar:

        def save(place: int, line: bytes) -> None:
            worklist.finish(place, file.tell(), len(line))
            file.write(line)
            file.flush()
            bar.update()

        def fail(place: int, item: Item, failure: str) -> None:
            save(place, failure_line(item, failure))
            tally.failed += 1
            if progress and tally.failed <= _FAILURES_SHOWN:
                shown = "".join(c if c.isprintable() else " " for c in f"{item.id}: {failure}")
                bar.write(shown, file=sys.stderr)

        def sound_items() -> Iterator[tuple[int, Item]]:
            for place, item in worklist.pending():
                if problem := problem_with(item):
                    fail(place, item, problem)
                else:
                    yield place, item

        for done in executor.run(score, sound_items()):
            if done.value is None:
                fail(*done.job, str(done.failure))
            else:
                save(done.job[0], done.value)
                tally.scored += 1
