"""What the seed and the rounding are worth: each of a model's HIA networks alone, and its encoder in float32.

    python benchmarks/parts.py seeds|float32 CORPUS [--model DIR] [--every N]

Each variant scores the test split through `Scorer.score`, as `elocute evaluate` does. It needs the `train` extra.
"""

import argparse
import copy
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx

from elocute import Scorer
from elocute.acoustics.graph import Graph
from elocute.acoustics.weights import WHISPER_BASE, encoder_weights
from elocute.scoring.model import MANIFEST, SCORER, SHIPPED
from elocute.training.corpus import read_corpus
from elocute.training.evaluation import FIGURES, metrics
from elocute.training.export import as_graph, export_encoder


class Remembered:
    """A graph that runs once for several variants in a row."""

    def __init__(self, graph: Graph) -> None:
        self._graph, self._key, self._outputs = graph, b"", {}

    def __call__(self, **inputs: np.ndarray) -> dict[str, np.ndarray]:
        if (key := b"".join(values.tobytes() for values in inputs.values())) != self._key:
            self._key, self._outputs = key, self._graph(**inputs)
        return self._outputs


def with_graphs(scorer: Scorer, /, **graphs: object) -> Scorer:
    variant = copy.copy(scorer)
    model = scorer._model
    variant._model = replace(model, scorer=graphs.pop("scorer", model.scorer), ears=replace(model.ears, **graphs))
    return variant


def seeds(scorer: Scorer, folder: Path) -> dict[str, Scorer]:
    count = json.loads((folder / MANIFEST).read_bytes())["training"]["recipe"]["members"]
    shared = {name: Remembered(getattr(scorer._model.ears, name)) for name in ("encoder", "head")}
    variants = {}
    for member in range(count):
        model = onnx.load(folder / SCORER)
        averaged = {node.input[0] for node in model.graph.node if node.op_type == "ReduceMean"}
        stacks = [node for node in model.graph.node if node.output[0] in averaged and len(node.input) == count]
        assert stacks
        for node in stacks:
            node.input[:] = [node.input[member]] * count
        variants[f"seed {member + 1}"] = with_graphs(scorer, scorer=as_graph(model.SerializeToString()), **shared)
    return variants


def float32(scorer: Scorer, folder: Path) -> dict[str, Scorer]:
    exact = as_graph(export_encoder(), encoder_weights(WHISPER_BASE))
    return {"8 bits": scorer, "float32": with_graphs(scorer, encoder=exact)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["seeds", "float32"])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--model", type=Path, default=SHIPPED)
    parser.add_argument("--every", type=int, default=1, help="score only every Nth utterance")
    args = parser.parse_args()
    variants = (seeds if args.what == "seeds" else float32)(
        Scorer(args.model, strictness="lenient", threads=1), args.model
    )
    utterances = read_corpus(args.corpus, "test")[:: args.every]
    results = [[each.score(u.audio, u.text, phones=u.phones) for each in variants.values()] for u in utterances]
    figures = [metrics(list(zip(utterances, own, strict=True))) for own in zip(*results, strict=True)]
    table = np.array([[row[name] for name in FIGURES] for row in figures], float)
    rows = dict(zip(variants, table, strict=True))
    if args.what == "seeds":
        rows |= {"mean": table.mean(axis=0), "deviation": table.std(axis=0, ddof=1)}
    print(f"{len(utterances)} utterances", *FIGURES, sep="\t")
    for name, row in rows.items():
        print(name, *(f"{figure:.4f}" for figure in row), sep="\t")


if __name__ == "__main__":
    main()
