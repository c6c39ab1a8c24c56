"""Options that several of the panel's commands share."""

import argparse


def add_normaliser_option(parser: argparse.ArgumentParser, effect: str) -> None:
    parser.add_argument(
        "--normaliser",
        "--normalizer",
        type=str.lower,
        choices=("elocute", "whisper"),
        help=f"'whisper' counts errors as the leaderboards do; {effect} (default: the study's own)",
    )
