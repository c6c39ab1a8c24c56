"""Tables as plain text, which is the same in a terminal and in a pipe."""

import sys
from collections.abc import Iterable, Sequence


def print_table(title: str, rows: Iterable[Sequence[str]]) -> None:
    lines = [list(map(printable, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    print(f"\n{title}")
    for line in lines:
        print("  " + "  ".join(map(str.ljust, line, widths, strict=True)).rstrip())


def printable(text: str) -> str:
    """Text from a file must not break a line, steer the terminal or fail to encode."""
    encoding = sys.stdout.encoding or "utf-8"
    return (text if text.isprintable() else repr(text)).encode(encoding, "backslashreplace").decode(encoding)
