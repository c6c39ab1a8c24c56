"""Simulate each model many times: how well are the parameters recovered, and how often do the intervals cover?

python benchmarks/irt/recovery.py [--only TEXT] [--share 0.1]
"""

import argparse
from collections import defaultdict
from collections.abc import Callable, Iterator

import numpy as np
from scipy.special import expit

from elocute import irt
from elocute.irt import simulate

FOUR = {"beta3": [0.45, 0.6, 0.7, 0.8], "counts": [0.8, 0.85, 0.9, 0.93]}

type Case = tuple[str, str, int, Callable[[int], simulate.Simulation]]


def many(count: int, mean: float, seed: int) -> np.ndarray:
    return expit(np.random.default_rng([seed, 1]).normal(mean, 0.7, count))


def cases() -> Iterator[Case]:
    for model in "rasch", "1pl", "2pl", "3pl":
        yield model, "1,000 x 20", 400, lambda seed, model=model: simulate.binary(model, 1000, 20, seed)
    yield "rasch", "10 x 1,000", 200, lambda seed: simulate.binary("rasch", 10, 1000, seed)
    yield "beta3", "4 x 2,000", 400, lambda seed: simulate.beta3(FOUR["beta3"], 2000, seed)
    yield "beta3", "4 x 15,000", 100, lambda seed: simulate.beta3(FOUR["beta3"], 15000, seed)
    yield "beta3", "200 x 30", 200, lambda seed: simulate.beta3(many(200, 0.5, seed), 30, seed)
    yield "counts", "4 x 2,000", 400, lambda seed: simulate.counts(FOUR["counts"], 2000, seed)
    yield "counts", "200 x 30", 200, lambda seed: simulate.counts(many(200, 1.5, seed), 30, seed, True)
    yield "counts", "25 x 100", 100, lambda seed: simulate.counts(many(25, 1.5, seed), 100, seed, True)
    for model in "counts", "beta3":
        yield model, "two-level", 150, lambda seed, model=model: simulate.two_level(model, 100, 150, FOUR[model], seed)
    yield "beta3", "two-stage", 20, lambda seed: simulate.two_level("beta3", 100, 150, FOUR["beta3"], seed)


def measure(model: str, design: str, runs: int, draw: Callable[[int], simulate.Simulation]) -> None:
    coverage, correlation, converged = defaultdict(list), defaultdict(list), 0
    for seed in range(1000, 1000 + runs):
        data = draw(seed)
        if design.startswith("two"):
            fit = irt.fit_two_level(data.responses, model, joint=design == "two-level")
        else:
            fit = irt.fit(data.responses, model, words=data.words)
        converged += fit.converged
        for name, truth in data.truth.items():
            estimates = getattr(fit, name)
            coverage[name].append(np.mean((estimates.low <= truth) & (truth <= estimates.high)))
            if np.ptp(truth) > 0:
                correlation[name].append(np.corrcoef(truth, estimates.value)[0, 1])
        ability = data.truth["ability"]
        pairs = {k: fit.ability.compare(k, k + 1) for k in range(min(len(ability) - 1, 20))}
        coverage["difference"].append(
            np.mean([d.low <= ability[k] - ability[k + 1] <= d.high for k, d in pairs.items()])
        )
    print(f"{model}, {design}: {converged} of {runs} converged")
    for name, shares in coverage.items():
        recovery = f"r = {np.mean(correlation[name]):.3f}" if correlation[name] else ""
        print(f"  {name:24} {np.mean(shares):6.1%} ± {np.std(shares) / np.sqrt(runs):.1%}  {recovery}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="run the cases whose heading contains this")
    parser.add_argument("--share", type=float, default=1.0, help="of the usual number of runs")
    args = parser.parse_args()
    for model, design, runs, draw in cases():
        if args.only in f"{model}, {design}":
            measure(model, design, max(2, round(runs * args.share)), draw)
