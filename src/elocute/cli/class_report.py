"""`elocute class-report`: each learner's ability, weakest sounds and next sentences, from a batch's results."""

import argparse
import json
import sys
from pathlib import Path

from elocute.cli.options import Commands, add_force_option
from elocute.errors import require_extra
from elocute.files import write_atomically
from elocute.outputs import CLASS_REPORT, CLASS_TABLE, check_outputs


def add_parser(commands: Commands) -> None:
    about = "report a class's abilities, hardest sounds and what to practise"
    parser = commands.add_parser("class-report", help=about, description=f"{about.capitalize()}.")
    parser.add_argument("results", metavar="RESULTS.jsonl", type=Path, help="from 'elocute batch', with speakers")
    parser.add_argument("--out", metavar="REPORT.html", type=Path, help="write the full report, as one file")
    parser.add_argument("--csv", metavar="FILE", type=Path, help="write a spreadsheet, with a row for each learner")
    parser.add_argument("--json", action="store_true", help="print the whole report in place of the summary")
    parser.add_argument(
        "--sentences", metavar="FILE", type=Path, help="choose practice from this text (default: what the class read)"
    )
    add_force_option(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    require_extra("irt", "scipy", "jinja2")
    inputs = {"the results": args.results, "the sentences": args.sentences}
    check_outputs(inputs, {CLASS_REPORT: args.out, CLASS_TABLE: args.csv}, force=args.force)
    from elocute.batch import read_results
    from elocute.classroom import summarise
    from elocute.panel.sentences import read_sentences
    from elocute.reports.classroom import class_html, write_class_table
    from elocute.reports.summaries import show_class

    summary = summarise(read_results(args.results), read_sentences(args.sentences) if args.sentences else None)
    if args.out:
        write_atomically(args.out, class_html(summary, args.results.stem))
    if args.csv:
        write_class_table(args.csv, summary)
    for path in filter(None, (args.out, args.csv)):
        print(f"Wrote {path}", file=sys.stderr)
    if args.json:
        print(json.dumps(summary, allow_nan=False))
    else:
        show_class(summary)
