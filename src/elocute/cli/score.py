"""`elocute score`"""

import argparse
import json
from pathlib import Path

from elocute.cli.options import (
    Commands,
    add_accent_option,
    add_force_option,
    add_lexicon_option,
    add_model_options,
    add_strictness_option,
)
from elocute.errors import InputError
from elocute.files import write_atomically
from elocute.outputs import RESULT_PAGE, TEXTGRID, check_outputs


def add_parser(commands: Commands) -> None:
    parser = commands.add_parser(
        "score", help="score a recording of a text", description="Score a recording of a text."
    )
    parser.add_argument(
        "audio", metavar="AUDIO", type=Path, help="a sound or video file, such as WAV, MP3, M4A or WebM"
    )
    parser.add_argument("text", metavar="TEXT", help="what was to be read")
    parser.add_argument(
        "--phones", help='ARPAbet or IPA, with | between words and - for the usual: "W IY1 | K AO1 L | -"'
    )
    add_strictness_option(parser)
    add_accent_option(parser)
    add_lexicon_option(parser)
    parser.add_argument("--json", action="store_true", help="print the whole result as JSON")
    parser.add_argument("--html", metavar="FILE", type=Path, help="also write a page, with the recording inside")
    parser.add_argument("--textgrid", metavar="FILE", type=Path, help="also write a Praat TextGrid")
    add_force_option(parser)
    add_model_options(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from elocute.audio import RATE, load
    from elocute.scoring.scorer import Scorer
    from elocute.text import parse_phones_option

    if not args.audio.exists():  # said before a first run's download, not after it
        raise InputError(f"{args.audio} does not exist")
    inputs = {"the recording": args.audio, "the lexicon": args.lexicon}
    check_outputs(inputs, {TEXTGRID: args.textgrid, RESULT_PAGE: args.html}, force=args.force)
    phones = None if args.phones is None else parse_phones_option(args.phones)
    scorer = Scorer(args.model, strictness=args.strictness, encoder=args.encoder, lexicon=args.lexicon)
    # Decoded once for the scorer and the page, as a pipe can be read only once.
    samples = load(args.audio) if args.html else None
    audio = args.audio if samples is None else (samples, RATE)
    result = scorer.score(audio, args.text, phones=phones, accent=args.accent)
    if samples is not None:
        from elocute.reports.page import result_page

        write_atomically(args.html, result_page(result, samples).encode())
    if args.textgrid:
        from elocute.reports.textgrid import textgrid

        write_atomically(args.textgrid, textgrid(result).encode())
    if args.json:
        print(json.dumps(result.to_dict()))
    else:
        from rich.console import Console

        from elocute.reports.terminal import show

        show(result, Console())
