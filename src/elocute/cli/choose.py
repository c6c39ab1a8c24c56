"""`elocute choose`"""

import argparse
import json
from pathlib import Path

from elocute.cli.options import Commands, add_accent_option, add_lexicon_option, add_model_options
from elocute.errors import InputError


def add_parser(commands: Commands) -> None:
    summary = "tell which of a few texts was said, such as ship or sheep"
    parser = commands.add_parser("choose", help=summary, description=f"{summary.capitalize()}.")
    parser.add_argument("audio", metavar="AUDIO", type=Path, help="a recording of a minute at most")
    parser.add_argument("texts", metavar="TEXT", nargs="+", help="two or more words or sentences")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    add_accent_option(parser)
    add_lexicon_option(parser)
    add_model_options(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from elocute.scoring.scorer import Scorer

    if not args.audio.exists():  # said before a first run's download, not after it
        raise InputError(f"{args.audio} does not exist")
    scorer = Scorer(args.model, encoder=args.encoder, lexicon=args.lexicon)
    choice = scorer.choose(args.audio, args.texts, accent=args.accent)
    if args.json:
        print(json.dumps(choice.to_dict()))
    elif choice.text is None:
        print("No speech was heard in the recording.")
    else:
        for text, probability in sorted(choice.probabilities.items(), key=lambda pair: -pair[1]):
            print(f"{probability:6.1%}  {text}")
