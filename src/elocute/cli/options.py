"""Options that several commands share."""

import argparse
from pathlib import Path

type Commands = argparse._SubParsersAction[argparse.ArgumentParser]


def add_encoder_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--encoder", metavar="DIR", type=Path, help="a local copy of openai/whisper-base, instead of the hub's"
    )


def add_force_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--force", action="store_true", help="replace files that are not Elocute's own earlier output")


def add_lexicon_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--lexicon", metavar="FILE", type=Path, help="your own pronunciations")


def add_strictness_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--strictness",
        choices=["lenient", "standard", "strict"],
        default="standard",
        help="mark as lenient experts do, what would confuse a listener (the default), or every trace of an accent",
    )


def add_accent_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--accent", choices=["us", "gb", "any"], default="any", help="whose readings are right (default: any)"
    )


def add_model_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", metavar="DIR", type=Path, help="a model from 'elocute train' (default: shipped)")
    add_encoder_option(parser)
