"""`elocute panel compare`: the release gate."""

import argparse
import json
from pathlib import Path

from elocute.cli.options import Commands
from elocute.cli.panel_options import add_normaliser_option
from elocute.errors import require_extra

STATUSES = {"no_worse": 0, "worse": 1, "undecided": 3}


def add_parser(subcommands: Commands) -> None:
    about = "say whether a candidate voice or recognizer is no worse than a baseline"
    statuses = "It exits 0 if so, 1 if it is worse by more than the margin, and 3 if the study cannot tell."
    parser = subcommands.add_parser("compare", help=about, description=f"{about.capitalize()}. {statuses}")
    parser.add_argument("store", metavar="STUDY.db", type=Path)
    parser.add_argument("--baseline", metavar="ID", required=True, help="a recognizer, a voice setting or a speaker")
    parser.add_argument("--candidate", metavar="ID", required=True, help="another of the same kind")
    parser.add_argument(
        "--margin", metavar="POINTS", type=float, default=1.0, help="the rise in WER that may pass (default: 1)"
    )
    parser.add_argument("--kind", choices=("voice", "recognizer"), help="if the ids could be either")
    add_normaliser_option(parser, "for this comparison only")
    parser.add_argument("--json", action="store_true", help="print the whole result as JSON")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    require_extra("panel", "rapidfuzz", "scipy")
    from elocute.panel.comparison import compare
    from elocute.panel.store import read_study
    from elocute.reports.comparison import show_comparison

    study = read_study(args.store, args.normaliser)
    result = compare(study, args.baseline, args.candidate, args.margin / 100, args.kind)
    if args.json:
        print(json.dumps(result.to_dict(), allow_nan=False))
    else:
        show_comparison(result)
    return STATUSES[result.verdict]
