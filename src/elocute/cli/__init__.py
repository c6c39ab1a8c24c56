"""The command line. Each command's module adds its parser, and imports numeric libraries only when it runs."""

import argparse
import io
import os
import sys
import warnings
from collections.abc import Sequence
from typing import NoReturn

from elocute.cli import batch, choose, class_report, evaluate, irt, panel, score, serve, train
from elocute.errors import InputError

COMMANDS = (score, choose, batch, serve, class_report, train, evaluate, irt, panel)


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see '{self.prog} --help')")


def _quieten_libraries() -> None:
    """Their warnings are for programmers, who can still ask for them: -W and these variables come first."""
    warnings.simplefilter("ignore", append=True)
    for variable in ("HF_HUB_VERBOSITY", "TRANSFORMERS_VERBOSITY"):
        os.environ.setdefault(variable, "error")


def main(argv: Sequence[str] | None = None) -> int:
    _quieten_libraries()
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe on Windows has no IPA
        sys.stdout.reconfigure(errors="backslashreplace")
    parser = Parser(prog="elocute", description="Measure spoken English, by people or machines.")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for command in COMMANDS:
        command.add_parser(commands)
    try:
        args = parser.parse_args(argv)
        return int(args.run(args) or 0)
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (InputError, OSError) as error:
        print("elocute:", " ".join(str(error).splitlines()), file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
