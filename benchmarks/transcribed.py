"""Write the table of transcribed fluent speech that the shipped model is trained with.

    python benchmarks/transcribed.py AN4 ARCTIC PROMPTS OUT.csv

AN4 holds `wav` and `etc`. ARCTIC holds the speakers `bdl` and `slt`, who take turns with the prompts. PROMPTS is a
table of their `id` and `text`.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

from elocute.tables import read_table, write_table


def an4(root: Path) -> Iterator[tuple[Path, str, str]]:
    for split in ("train", "test"):
        files, lines = (
            (root / "etc" / f"an4_{split}.{kind}").read_text().splitlines() for kind in ("fileids", "transcription")
        )
        for file, line in zip(files, lines, strict=True):
            words = [word for word in line.split() if word[0].isalpha()]
            # With a full stop, a capital is said by its name.
            text = " ".join(f"{word}." if len(word) == 1 else word.lower() for word in words)
            yield root / "wav" / f"{file}.wav", text, Path(file).parent.name


def arctic(root: Path, prompts: Path) -> Iterator[tuple[Path, str, str]]:
    table = read_table(prompts)
    for number, (name, text) in enumerate(zip(table.column("id"), table.column("text"), strict=True)):
        speaker = ("bdl", "slt")[number % 2]
        yield root / speaker / f"{name}.wav", text, speaker


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("an4", "arctic", "prompts", "out"):
        parser.add_argument(name, type=Path)
    args = parser.parse_args()
    rows = [*an4(args.an4.resolve()), *arctic(args.arctic.resolve(), args.prompts)]
    write_table(args.out, ["audio", "text", "speaker"], rows)


if __name__ == "__main__":
    main()
