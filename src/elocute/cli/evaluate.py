"""`elocute evaluate`"""

import argparse
import json
from pathlib import Path

from elocute.cli.options import Commands, add_model_options

_HEADINGS = ["phone\nMSE", "phone", "word\nacc", "word\nstress", "word\ntotal"]
_HEADINGS += ["utt\nacc", "utt\ncompl", "utt\nfluen", "utt\npros", "utt\ntotal", "error\nF1"]


def add_parser(commands: Commands) -> None:
    summary = "compare a model's scores with the experts'"
    parser = commands.add_parser("evaluate", help=summary, description=f"{summary.capitalize()}.")
    parser.add_argument("corpus", metavar="CORPUS", type=Path, help="a folder in the layout of speechocean762")
    parser.add_argument("--split", default="test", help="the corpus's subfolder (default: test)")
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--threads", type=int, help="cores to use (default: all)")
    add_model_options(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from rich.console import Console
    from rich.table import Column, Table

    from elocute.scoring.scorer import Scorer
    from elocute.training.corpus import read_corpus
    from elocute.training.evaluation import DETECTED_BELOW, FIGURES, LEVELS, Row, evaluate

    utterances = read_corpus(args.corpus, args.split)
    report = evaluate(Scorer(args.model, encoder=args.encoder, threads=args.threads), utterances)
    if args.json:
        print(json.dumps(report))
        return
    table = Table("", *(Column(heading, justify="right") for heading in _HEADINGS), box=None, collapse_padding=True)

    def add(name: str, row: Row, style: str | None = None) -> None:
        table.add_row(name, *("-" if row[column] is None else f"{row[column]:.3f}" for column in FIGURES), style=style)

    for level in LEVELS:
        add(level, report[level]["metrics"], "bold")
        for name, row in (
            {f"95% {end}": row for end, row in report[level]["intervals"].items()} | report[level]["groups"]
        ).items():
            add(f"  {name}", row)
    for name, row in report["published"].items():
        add(name, row)
    Console().print(table, "")
    for level in LEVELS:
        bad, good = ("-" if share is None else f"{share:.1%}" for share in report[level]["flagged"].values())
        print(f"Flagged at {level}: {bad} of the words that the experts rated 5 or less, and {good} of those rated 10.")
    print(
        f"{report['utterances']} utterances, all counted: {report['not_scored']} were not scored, "
        f"and {report['words_omitted']} words were marked as left out.\n"
        "Figures are Pearson correlations, but for the MSE and the F1. The F1 is for finding the phones that the\n"
        f"experts scored under 0.5 of 2, by a score under {DETECTED_BELOW:g}. "
        "Published rows are for speechocean762's test split."
    )
