"""`elocute panel report`: rank a study's systems, and explain its difficulty."""

import argparse
import json
import sys
from pathlib import Path

from elocute.cli.options import Commands, add_force_option
from elocute.cli.panel_options import add_normaliser_option
from elocute.errors import require_extra
from elocute.files import write_atomically
from elocute.outputs import PANEL_REPORT, check_outputs


def add_parser(subcommands: Commands) -> None:
    about = "rank a study's recognizers, voices and sentences, and explain what makes speech hard"
    parser = subcommands.add_parser("report", help=about, description=f"{about.capitalize()}.")
    parser.add_argument("store", metavar="STUDY.db", type=Path)
    parser.add_argument("--out", metavar="REPORT.html", type=Path, help="write the full report, as one file")
    parser.add_argument("--json", action="store_true", help="print the whole analysis in place of the summary")
    parser.add_argument(
        "--model", type=str.lower, choices=("counts", "beta3"), default="counts", help="default: counts"
    )
    add_normaliser_option(parser, "for this report only")
    add_force_option(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    require_extra("panel", "rapidfuzz", "scipy", "jinja2")
    check_outputs({"the study": args.store}, {PANEL_REPORT: args.out}, force=args.force)
    from elocute.panel.explain.analysis import explain
    from elocute.panel.store import read_study
    from elocute.reports.panel import panel_html
    from elocute.reports.summaries import show_panel

    result = explain(read_study(args.store, args.normaliser), args.model)
    if args.out:
        write_atomically(args.out, panel_html(result, args.store.stem))
        print(f"Wrote {args.out}", file=sys.stderr)
    if args.json:
        print(json.dumps(result, allow_nan=False))
    else:
        show_panel(result)
