"""The release gate's verdict, as text."""

from collections.abc import Callable

from elocute.panel.comparison import Comparison, System
from elocute.plurals import counted
from elocute.reports.figures import NONE, interval, number, percent, shortened
from elocute.reports.plain import print_table, printable

MOST_ROWS = 8
_VERDICTS = {"no_worse": "PASS", "worse": "FAIL", "undecided": "UNDECIDED"}
_ROWS: dict[str, Callable[[System], str]] = {
    "WER on shared cells": lambda system: percent(system.wer),
    "transcripts": lambda system: number(system.counts.cells, 0),
    "own faults (all wrong)": lambda system: number(system.counts.faults, 0),
    "other failures (missing)": lambda system: number(system.counts.failed - system.counts.faults, 0),
    "not run": lambda system: number(system.not_run, 0),
    "runaway transcripts": lambda system: number(system.counts.runaway, 0),
    "cut short": lambda system: number(system.counts.cut_short, 0),
    "seconds a call, median": lambda system: number(system.seconds),
    "real-time factor, median": lambda system: number(system.real_time_factor),
}


def show_comparison(result: Comparison) -> None:
    old, new = result.baseline, result.candidate
    print(printable(f"{_VERDICTS[result.verdict]}: {new.id} against {old.id}: {result.reason}."))
    change = NONE if result.difference is None else f"{100 * result.difference:+z.2f}"
    ends = f" (95% interval {interval(result.interval, 2, 100)})" if result.interval else ""
    print(
        f"WER changes by {change} points{ends} on {counted(result.sentences, 'sentence')}. "
        f"The margin is {100 * result.margin:g}."
    )
    if result.more_sentences:
        print(f"If that difference holds, about {counted(result.more_sentences, 'more sentence')} would settle it.")
    elif result.verdict == "undecided" and result.at_margin:
        print("The difference equals the margin, so no number of sentences would settle it: allow a wider one.")
    rows = [[name, shown(old), shown(new)] for name, shown in _ROWS.items()]
    print_table(f"{result.kind.capitalize()}s", [["", old.id, new.id], *rows])
    if failures := [[s.id, number(count, 0), shortened(why)] for s in (old, new) for why, count in s.failures.items()]:
        print_table("Failed cells", failures)
    if result.worse_sentences:
        rows = [["errors", ""]]
        for row in result.worse_sentences[:MOST_ROWS]:
            heard = f"(failed: {row.failure})" if row.failure else "(runaway) " * row.runaway + row.candidate_transcript
            rows.append([f"{row.baseline_errors:g} to {row.candidate_errors:g}", shortened(row.text)])
            rows.append(["", f"  {shortened(heard) or '(nothing heard)'}"])
        print_table("Sentences that got worse, each with the candidate's worst transcript", rows)
    if result.worse_words:
        rows = [
            [row.word, f"{row.baseline_errors:g} to {row.candidate_errors:g}", f"of {row.said:,}"]
            for row in result.worse_words[:MOST_ROWS]
        ]
        print_table("Words that got worse", rows)
