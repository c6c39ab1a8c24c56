"""`elocute panel`, and its commands `run`, `import` and `export`."""

import argparse
import shlex
import sys
from pathlib import Path

from elocute.cli import panel_compare, panel_predict, panel_report
from elocute.cli.options import Commands, add_force_option
from elocute.cli.panel_options import add_normaliser_option
from elocute.errors import InputError, require_extra

STORE_HELP = "the study; made if it is new"


def add_parser(commands: Commands) -> None:
    parser = commands.add_parser(
        "panel",
        help="benchmark synthesizers and recognizers",
        description="Benchmark synthesizers and recognizers against each other, then explain and predict difficulty.",
    )
    subcommands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    about = "have each voice speak each sentence, and each recognizer transcribe it"
    running = subcommands.add_parser("run", help=about, description=f"{about.capitalize()}. Run it again to resume.")
    running.add_argument(
        "plan", metavar="PLAN.toml", type=Path, nargs="?", help="what to run (default: a small study of local engines)"
    )
    running.add_argument("--store", metavar="STUDY.db", type=Path, help=STORE_HELP)
    running.add_argument("--workers", metavar="N", type=int, help="local processes (default: one a core)")
    running.add_argument("--scheduler", metavar="ADDRESS", help="run on the Dask cluster with this scheduler")
    running.add_argument("--check", action="store_true", help="check the plan and its engines, show its size and stop")
    running.add_argument(
        "--changed",
        choices=("refuse", "redo", "keep"),
        default="refuse",
        help="what to do with stored results whose engine has changed since (default: refuse)",
    )
    running.set_defaults(run=run_study)

    about = "add transcripts made elsewhere to a study"
    importing = subcommands.add_parser("import", help=about, description=f"{about.capitalize()}.")
    importing.add_argument(
        "table",
        metavar="TABLE",
        type=Path,
        help="a CSV file with the columns utterance, reference, recognizer and transcript, and optionally voice and "
        "any factors; NeMo's JSON lines; or, with --reference, Kaldi's text or sclite's trn",
    )
    importing.add_argument("--store", metavar="STUDY.db", type=Path, required=True, help=STORE_HELP)
    importing.add_argument("--reference", metavar="FILE", type=Path, help="what was said, by id, if TABLE lacks it")
    importing.add_argument("--recognizer", metavar="ID", help="who made the transcripts, if TABLE does not say")
    importing.add_argument("--voice", metavar="ID", help="who spoke, if TABLE does not say")
    importing.add_argument("--dataset", metavar="NAME", help="the test set, if TABLE does not say")
    add_normaliser_option(importing, "the study is counted with it from now on")
    importing.set_defaults(run=run_import)

    about = "write a study's transcripts or audio to files"
    exporting = subcommands.add_parser("export", help=about, description=f"{about.capitalize()}.")
    exporting.add_argument("store", metavar="STUDY.db", type=Path)
    exporting.add_argument("--out", metavar="TABLE.csv", type=Path, help="a row for each cell")
    exporting.add_argument("--audio", metavar="FOLDER", type=Path, help="a WAV file for each speech")
    add_force_option(exporting)
    exporting.set_defaults(run=run_export)

    panel_report.add_parser(subcommands)
    panel_compare.add_parser(subcommands)
    panel_predict.add_parser(subcommands)


def run_study(args: argparse.Namespace) -> None:
    if not (args.store or args.check):
        raise InputError("say where to keep the study, with --store STUDY.db")
    _require_extra()
    from elocute.panel.plan import DEFAULT, read_plan
    from elocute.panel.runner import check, describe, run_plan
    from elocute.plurals import counted

    plan = read_plan(args.plan or DEFAULT)
    if args.check:
        check(plan)
        print(describe(plan))
        return
    if args.plan is None:
        print("Running the default study. The first run downloads about 1 GB of models.", file=sys.stderr)
    summary = run_plan(plan, args.store, workers=args.workers, scheduler=args.scheduler, changed=args.changed)
    failures = [f"{who}: {why} ({counted(count, 'call')})" for (who, why), count in summary.failures.most_common(5)]
    if not summary.finished:
        raise InputError(f"every cell failed; {failures[0]}")
    for failure in failures:
        print(f"Failed: {failure}", file=sys.stderr)
    print(f"{summary.finished:,} of {summary.cells:,} cells are finished, {summary.computed:,} of them in this run.")
    if missing := summary.cells - summary.finished:
        print(f"Missing: {missing:,}. Run the same command again to retry them.")
    print(f"See the results with: elocute panel report {shlex.quote(str(args.store))} --out report.html")


def run_import(args: argparse.Namespace) -> None:
    _require_extra()
    from elocute.panel.importing import import_table

    options = {name: getattr(args, name) for name in ("reference", "recognizer", "voice", "dataset", "normaliser")}
    read = import_table(args.table, args.store, **options)
    if read.ignored:
        print(f"Left out the columns {', '.join(map(repr, read.ignored))}, which are no factors", file=sys.stderr)
    answers = read.answers.values()
    failed, empty = sum(bool(a.failure) for a in answers), sum(not a.failure and not a.transcript for a in answers)
    if empty:
        print(
            f"Empty transcripts, counted as no words heard: {empty:,}. A 'failure' marks a failed call.",
            file=sys.stderr,
        )
    print(
        f"Imported {len(answers):,} cells ({failed:,} failed): {len(read.speeches):,} utterances, "
        f"{len(read.voices):,} voice settings, {len({key.recognizer for key in read.answers}):,} recognizers"
    )


def run_export(args: argparse.Namespace) -> None:
    if not (args.out or args.audio):
        raise InputError("say what to export: --out TABLE.csv, --audio FOLDER or both")
    _require_extra()
    from elocute.panel.exporting import export_audio, export_table

    if args.out:
        print(f"Wrote {export_table(args.store, args.out, force=args.force):,} cells to {args.out}")
    if args.audio:
        print(f"Wrote {export_audio(args.store, args.audio, force=args.force):,} WAV files to {args.audio}")


def _require_extra() -> None:
    require_extra("panel", "rapidfuzz", "httpx")
