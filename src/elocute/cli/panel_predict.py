"""`elocute panel predict`: the difficulty of new sentences without synthesis, and how well that can be done."""

import argparse
import json
import os
import re
from pathlib import Path

from elocute.cli.options import Commands
from elocute.errors import InputError, require_extra


def add_parser(subcommands: Commands) -> None:
    about = "predict the difficulty of new sentences from a study, without synthesis"
    parser = subcommands.add_parser("predict", help=about, description=f"{about.capitalize()}.")
    parser.add_argument("store", metavar="STUDY.db", type=Path)
    parser.add_argument(
        "sentences",
        metavar="SENTENCES",
        nargs="?",
        help="a text file with one a line, a CSV file with a 'sentence' column, or one sentence in quotation marks",
    )
    parser.add_argument(
        "--voice", metavar="ID", action="append", help="a voice setting or speaker; may be repeated (default: all)"
    )
    parser.add_argument(
        "--set",
        metavar="NAME=VALUE",
        action="append",
        help="change an attribute of --voice, as in rate=1.1; without --voice, describe a new voice",
    )
    parser.add_argument("--noise", metavar="DB", type=float, help="signal-to-noise ratio (default: clean speech)")
    parser.add_argument(
        "--model", type=str.lower, choices=("counts", "beta3"), default="counts", help="default: counts"
    )
    parser.add_argument("--json", action="store_true", help="print the whole result as JSON")

    test = parser.add_argument_group("in place of SENTENCES")
    test.add_argument("--evaluate", action="store_true", help="cross-validate this predictor and the paper's")
    test.add_argument(
        "--folds", action="append", choices=("random", "sentence", "voice"), help="what to hold out (default: each)"
    )
    test.add_argument("--repeats", metavar="N", type=int, help="of five folds (default: 3)")
    test.add_argument("--seed", metavar="N", type=int, help="default: 0")
    test.add_argument("--workers", metavar="N", type=int, help="default: one a core")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    if args.evaluate == (args.sentences is not None):
        raise InputError("give either SENTENCES or --evaluate")
    for option in ("voice", "set", "noise") if args.evaluate else ("folds", "repeats", "seed", "workers"):
        if getattr(args, option) is not None:
            raise InputError(f"--{option} goes with {'SENTENCES' if args.evaluate else '--evaluate'}")
    require_extra("panel", "rapidfuzz", "symspellpy", "sklearn")
    from elocute.panel.predict import evaluate, predict
    from elocute.panel.store import read_study
    from elocute.parallel import usable_cores
    from elocute.reports.predictions import show_evaluation, show_predictions

    if args.evaluate:
        given = {"schemes": args.folds, "repeats": args.repeats, "seed": args.seed, "workers": args.workers}
        options = {name: value for name, value in given.items() if value is not None}
        options.setdefault("workers", usable_cores())
        result = evaluate(read_study(args.store), model=args.model, progress=True, **options)
    else:
        sentences, attributes = _sentences(args.sentences), dict(map(_pair, args.set or ()))
        study = read_study(args.store)
        result = predict(
            study, sentences, voices=args.voice or (), attributes=attributes, noise=args.noise, model=args.model
        )
    if args.json:
        print(json.dumps(result, allow_nan=False))
    else:
        (show_evaluation if args.evaluate else show_predictions)(result)


def _sentences(argument: str) -> list[str]:
    from elocute.panel.sentences import read_sentences

    # A mistyped file name must not be taken for a sentence. Path.exists would raise on a long sentence.
    like_a_path = " " not in argument or re.search(r"\.[A-Za-z]{2,4}$|^\S*[/\\]", argument)
    return read_sentences(Path(argument)) if like_a_path or os.path.lexists(argument) else [argument]


def _pair(written: str) -> tuple[str, str]:
    name, equals, value = written.partition("=")
    if not equals:
        raise InputError(f"--set takes NAME=VALUE, such as rate=1.1, not {written!r}")
    return name.strip(), value.strip()
