"""`elocute train`"""

import argparse
import sys
from pathlib import Path

from elocute.cli.options import Commands, add_encoder_option
from elocute.errors import require_extra


def add_parser(commands: Commands) -> None:
    parser = commands.add_parser(
        "train", help="train a scorer on a rated corpus", description="Train a scorer. Run it again to resume."
    )
    parser.add_argument("corpus", metavar="CORPUS", type=Path, help="a folder in the layout of speechocean762")
    parser.add_argument("--out", metavar="DIR", type=Path, required=True, help="where to write the model")
    parser.add_argument("--recipe", choices=["default", "paper"], default="default")
    parser.add_argument(
        "--set",
        metavar="NAME=VALUE",
        action="append",
        default=[],
        help="change a setting of the recipe, such as epochs=30 or hia.residual=false",
    )
    parser.add_argument("--fluent", metavar="FOLDER", type=Path, help="untranscribed recordings of fluent readers")
    parser.add_argument("--transcribed", metavar="TABLE", type=Path, help="more of them: audio, text and speaker")
    parser.add_argument("--kokoro", metavar="FOLDER", type=Path, help="Kokoro's voice files, to synthesize with")
    parser.add_argument("--sounds", metavar="FOLDER", type=Path, help="recordings of noise, to mix in")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--threads", type=int, help="cores to use (default: all)")
    add_encoder_option(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    require_extra("train", "torch", "onnx", "onnxscript", "pocketsphinx", "transformers")
    from elocute.training.recipes import RECIPES, with_changes
    from elocute.training.train import Sources, train

    recipe = with_changes(RECIPES[args.recipe], args.set)
    options = {name: getattr(args, name) for name in ("seed", "device", "threads", "encoder")}
    train(Sources(args.corpus, args.fluent, args.transcribed, args.kokoro, args.sounds), args.out, recipe, **options)
    print(f"Wrote the model to {args.out}", file=sys.stderr)
