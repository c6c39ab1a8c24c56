"""`elocute batch`"""

import argparse
import sys
from pathlib import Path

from elocute.cli.options import (
    Commands,
    add_accent_option,
    add_force_option,
    add_lexicon_option,
    add_model_options,
    add_strictness_option,
)


def add_parser(commands: Commands) -> None:
    parser = commands.add_parser(
        "batch",
        help="score a manifest or a folder of recordings",
        description="Score many recordings, on every core. Run the same command again to resume.",
    )
    parser.add_argument(
        "source",
        metavar="MANIFEST|FOLDER",
        type=Path,
        help="a CSV, TSV or JSON Lines file with audio and text (and optionally id and speaker), "
        "a Kaldi data folder, or a folder of audio with matching .txt or .lab files",
    )
    parser.add_argument("--out", metavar="RESULTS.jsonl", type=Path, required=True, help="one JSON record a line")
    parser.add_argument("--csv", metavar="FILE", type=Path, help="also write a summary, a row a recording")
    parser.add_argument("--text", metavar="PASSAGE", help="what everyone read")
    parser.add_argument(
        "--speaker-from",
        choices=["folder", "file"],
        help="what names a speaker (default: the folder if there are several, or else, with --text, the file)",
    )
    parser.add_argument("--workers", metavar="N", type=int, help="local processes (default: one a core)")
    parser.add_argument(
        "--scheduler", metavar="ADDRESS", help="run on this Dask cluster, which must see the same files"
    )
    add_strictness_option(parser)
    add_accent_option(parser)
    add_force_option(parser)
    add_lexicon_option(parser)
    add_model_options(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from elocute.batch import score_batch

    names: tuple[str, ...] = (
        "text",
        "speaker_from",
        "csv",
        "workers",
        "scheduler",
        "model",
        "encoder",
        "lexicon",
        "force",
    )
    names += ("strictness", "accent")
    tally = score_batch(args.source, args.out, progress=True, **{name: getattr(args, name) for name in names})
    counts = f"{tally.scored:,} scored, {tally.reused:,} already done, {tally.failed:,} failed"
    counts += f", {len(tally.passed_over):,} passed over" if tally.passed_over else ""
    print(f"{counts}: see {args.out}", file=sys.stderr)
    if tally.failed:
        raise SystemExit(1)
