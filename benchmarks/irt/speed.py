"""Time the fits beside their peers, and check how time and memory grow. Times are CPU seconds on one thread.

python benchmarks/irt/speed.py [--rscript PATH] [--mirt-python PATH] [--birt-python PATH]

Each peer runs in its own environment, and is left out if its interpreter is not named.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

for library in "OMP", "OPENBLAS", "MKL", "RAYON":
    os.environ[f"{library}_NUM_THREADS"] = "1"
os.environ |= {"TF_NUM_INTRAOP_THREADS": "1", "TF_NUM_INTEROP_THREADS": "1"}

import numpy as np  # noqa: E402

from elocute import irt  # noqa: E402
from elocute.irt import simulate  # noqa: E402
from elocute.irt.families import Curve, beta3_shapes  # noqa: E402

HERE = Path(__file__).parent
FOUR = [0.45, 0.6, 0.7, 0.8]
SEED = 7
REPEATS = 5


def seconds(task: Callable[[], irt.Fit | irt.TwoLevelFit], repeats: int = REPEATS) -> float:
    """The median time to fit, and to find the standard errors of everything but a large sample's abilities."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        fit = task()
        for estimates in vars(fit).values():
            if isinstance(estimates, irt.Estimates) and (estimates is not fit.ability or len(estimates) < 1000):
                assert np.isfinite(estimates.se).all()
        times.append(time.process_time() - start)
        assert fit.converged
        del fit, estimates
    return median(times)


def peer(command: list[str | Path], responses: np.ndarray, repeats: int = REPEATS) -> dict:
    with tempfile.TemporaryDirectory() as folder:
        np.savetxt(path := Path(folder, "responses.csv"), responses, "%.17g", ",")
        output = subprocess.run([*command, path, str(repeats)], check=True, capture_output=True, text=True).stdout
    result = json.loads(output.splitlines()[-1])
    return result | {"seconds": median(result["seconds"])}


def against_peers(args: argparse.Namespace) -> None:
    table = simulate.binary("2pl", 5000, 100, SEED).responses
    ours = seconds(lambda: irt.fit(table, "2pl"))
    print(f"2pl, 5,000 x 100: {ours:.3f} s, log-likelihood {irt.fit(table, '2pl').log_likelihood:.2f}")
    peers = {}
    if args.mirt_python:
        command = [args.mirt_python, HERE / "peer_python.py", "mirt"]
        peers["PyPI mirt"] = peer(command, table)
        # Its default 21 nodes are too coarse for 100 items, so also time it on as many as R's mirt uses.
        peers["PyPI mirt, 61 nodes,"] = peer([*command, "61"], table, 3)
    if args.rscript:
        peers["R mirt"] = peer([args.rscript, HERE / "peer_mirt.R"], table, 1)
    for name, result in peers.items():
        print(
            f"  {name} {result['version']}: {result['seconds']:.2f} s, {result['seconds'] / ours:.1f} times ours,",
            end="",
        )
        print(f" log-likelihood {result['log_likelihood']:.2f}")

    data = simulate.beta3(FOUR, 15000, SEED)
    ours = seconds(lambda: irt.fit(data.responses, "beta3"))
    recovery = np.corrcoef(data.truth["difficulty"], irt.fit(data.responses, "beta3").difficulty.value)[0, 1]
    print(f"beta3, 4 x 15,000: {ours:.3f} s, difficulty r = {recovery:.3f}")
    if args.birt_python:
        result = peer([args.birt_python, HERE / "peer_python.py", "birt-gd"], data.responses)
        recovery = np.corrcoef(data.truth["difficulty"], result["difficulty"])[0, 1]
        print(
            f"  birt-gd {result['version']}: {result['seconds']:.2f} s, {result['seconds'] / ours:.1f} times ours,",
            end="",
        )
        print(f" difficulty r = {recovery:.3f}")

    for model in "counts", "beta3":
        study = simulate.two_level(model, 100, 150, FOUR, SEED).responses
        ours = seconds(lambda study=study: irt.fit_two_level(study))
        share = f", {ours / peers['R mirt']['seconds']:.2f} of R mirt's 2pl" if args.rscript else ""
        print(f"two-level {model}, 100 x 150 x 4: {ours:.2f} s{share}")


def models() -> None:
    """Every model on a small table and a large one."""
    spread = np.random.default_rng(SEED).beta(8, 4, 5000)
    for model in irt.MODELS:
        times = []
        for respondents, items in (200, 10), (5000, 100):
            if model == "counts":
                data = simulate.counts(spread[:respondents], items, SEED, item_parameters=True)
            elif model == "beta3":
                data = simulate.beta3(spread[:respondents], items, SEED)
            elif model == "graded":
                data = simulate.graded(respondents, items, SEED)
            else:
                data = simulate.binary(model, respondents, items, SEED)
            times.append(seconds(lambda data=data, model=model: irt.fit(data.responses, model, words=data.words), 3))
        print(f"{model}: 200 x 10 in {times[0]:.3f} s, 5,000 x 100 in {times[1]:.3f} s", flush=True)


def growth() -> None:
    designs = {
        "2pl, respondents": lambda n: simulate.binary("2pl", 5000 * n, 100, SEED),
        "2pl, items": lambda n: simulate.binary("2pl", 5000, 100 * n, SEED),
        "beta3, items": lambda n: simulate.beta3(FOUR, 15000 * n, SEED),
        "counts, items": lambda n: simulate.counts(FOUR, 15000 * n, SEED),
        "two-level counts, sentences": lambda n: simulate.two_level("counts", 100 * n, 150, FOUR, SEED),
    }
    for name, draw in designs.items():
        times = []
        for data in draw(1), draw(10):
            if name.startswith("two"):
                times.append(seconds(lambda data=data: irt.fit_two_level(data.responses), 3))
            else:
                times.append(seconds(lambda data=data: irt.fit(data.responses, words=data.words), 3))
        print(f"ten times the data ({name}): {times[1]:.2f} s, {times[1] / times[0]:.1f} times as long", flush=True)


def memory() -> None:
    """The whole command, from a long CSV of 50,000 respondents who each answer 20 of 2,000 items."""
    rng = np.random.default_rng(SEED)
    respondent = np.arange(50_000).repeat(20)
    item = (rng.integers(2000, size=(50_000, 1)) + rng.integers(1, 101, (50_000, 20)).cumsum(axis=1)).ravel() % 2000
    curve = Curve(rng.normal(size=50_000)[respondent], rng.normal(size=2000)[item], rng.lognormal(0, 0.3, 2000)[item])
    words, right = rng.integers(5, 31, len(item)), curve.expected
    tables = {
        "2pl": {"response": rng.random(len(item)) < right},
        "beta3": {"response": rng.beta(*beta3_shapes(curve))},
        "counts": {"errors": rng.binomial(words, rng.beta(30 * (1 - right), 30 * right)), "words": words},
    }
    for model, columns in tables.items():
        with tempfile.TemporaryDirectory() as folder:
            path, header = Path(folder, "table.csv"), ",".join(["respondent", "item", *columns])
            np.savetxt(path, np.c_[respondent, item, *columns.values()], "%.8g", ",", header=header, comments="")
            command = [
                sys.executable,
                HERE / "measure.py",
                sys.executable,
                "-m",
                "elocute",
                "irt",
                "fit",
                path,
                "--json",
            ]
            usage = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()
        print(f"a million sparse responses, {model}: {usage}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rscript", help="an Rscript that has mirt")
    parser.add_argument("--mirt-python", help="a Python that has mirt")
    parser.add_argument("--birt-python", help="a Python that has birt-gd")
    parser.add_argument("--only", choices=("peers", "models", "growth", "memory"))
    args = parser.parse_args()
    for part, run in {
        "peers": lambda: against_peers(args),
        "models": models,
        "growth": growth,
        "memory": memory,
    }.items():
        if args.only in (None, part):
            run()
