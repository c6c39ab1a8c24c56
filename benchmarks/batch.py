"""The whole `elocute batch` command, on Linux: its speed on one core and two, and its memory as a manifest grows.

python benchmarks/batch.py speed CORPUS
python benchmarks/batch.py memory CORPUS
python benchmarks/batch.py rows CORPUS
"""

import argparse
import os
import random
import subprocess
import sys
import time
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from elocute import Scorer
from elocute.batch import read_results
from elocute.tables import write_table
from elocute.training.corpus import read_corpus

type Rows = list[tuple[Path, str]]


def batch(folder: Path, name: str, cores: int, *options: str, failing: bool = False) -> tuple[float, float, float]:
    """Seconds, and the peak megabytes of the parent and of its largest worker."""
    command = [sys.executable, "-m", "elocute", "batch", "m.csv", "--out", f"{name}.jsonl", "--csv", f"{name}.csv"]
    allowed = ",".join(map(str, sorted(os.sched_getaffinity(0))[:cores]))
    start, peaks = time.perf_counter(), {}
    with psutil.Popen(["taskset", "-c", allowed, *command, *options], cwd=folder, stderr=subprocess.DEVNULL) as parent:
        while parent.poll() is None:
            with suppress(psutil.Error, OSError, IndexError):  # it has just ended
                for process in (parent, *parent.children()):
                    status = Path(f"/proc/{process.pid}/status").read_text()
                    peaks[process.pid] = int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6
            with suppress(psutil.TimeoutExpired):
                parent.wait(0.25)
    assert parent.returncode == failing
    return time.perf_counter() - start, peaks.pop(parent.pid), max(peaks.values(), default=0)


def speed(folder: Path, rows: Rows) -> None:
    from distributed import LocalCluster

    write_table(folder / "m.csv", ["audio", "text"], rows := rows[:250])
    start = time.perf_counter()
    scorer = Scorer(threads=1)
    expected = [scorer.score(audio, text) for audio, text in rows]
    seconds = {"a loop in Python, one core": time.perf_counter() - start}
    seconds["batch, one core"] = one = batch(folder, "one", 1)[0]
    seconds["batch, two cores"] = batch(folder, "two", 2)[0]
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster:
        seconds["batch, two Dask workers"] = batch(folder, "dask", 2, "--scheduler", cluster.scheduler_address)[0]
    seconds["batch again, with all done"] = batch(folder, "two", 2)[0]

    print(f"{len(rows)} clips, {sum(result.duration for result in expected):.0f} s of audio")
    for name, taken in seconds.items():
        print(f"  {name}: {taken:.1f} s, {one / taken:.2f} times batch on one core")
    for name in ("one", "two", "dask"):
        pairs = zip(expected, read_results(folder / f"{name}.jsonl"), strict=True)
        print(f"  {name}: {sum(r.to_dict().items() <= record.items() for r, record in pairs)} equal to Python's")


def memory(folder: Path, rows: Rows) -> None:
    for size in (100, 1000):
        # The same clips again, since a worker's peak is set by the longest one.
        write_table(folder / "m.csv", ["audio", "text"], islice(cycle(rows[:100]), size))
        print("{:,} clips: {:.0f} s, parent {:.0f} MB, worker {:.0f} MB".format(size, *batch(folder, str(size), 2)))


def many_rows(folder: Path, rows: Rows) -> None:
    """Recordings that do not exist take each step but scoring, so a very long manifest can be run to its end."""
    for size in (50_000, 500_000):
        missing = ((f"{place}.wav", text) for place, (_, text) in zip(range(size), cycle(rows)))
        write_table(folder / "m.csv", ["audio", "text"], missing)
        print("{:,} rows: {:.0f} s, parent {:.0f} MB".format(size, *batch(folder, str(size), 2, failing=True)))


def main() -> None:
    measures = {"speed": speed, "memory": memory, "rows": many_rows}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("corpus", type=Path)
    args = parser.parse_args()
    rows = [(utterance.audio, utterance.text) for utterance in read_corpus(args.corpus.resolve(), "train")]
    random.Random(0).shuffle(rows)
    with TemporaryDirectory() as folder:
        measures[args.measure](Path(folder), rows)


if __name__ == "__main__":
    main()
