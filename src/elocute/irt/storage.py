"""A scale as a JSON file."""

import json
from dataclasses import fields
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from elocute.errors import InputError
from elocute.files import write_atomically
from elocute.irt.families import Beta3, Binary, Counts, Family, Ordinal
from elocute.irt.items import Items
from elocute.irt.responses import MODELS
from elocute.irt.scale import Scale

FORMAT = "elocute-irt-scale"
VERSION = 1
GRADED_VERSION = 2  # which adds the ratings, and the offsets of each item
MAX_BYTES = 512 * 2**20


def save_scale(scale: Scale, path: str | PathLike[str]) -> None:
    graded = scale.family if isinstance(scale.family, Ordinal) else None
    columns = [field.name for field in fields(Items) if graded or field.name != "offsets"]
    document = {
        "format": FORMAT,
        "version": GRADED_VERSION if graded else VERSION,
        "model": scale.model,
        "population": scale.population,
        "log_precision": scale.log_precision,
        "edges": scale.family.edges if isinstance(scale.family, Beta3) else None,
        "ids": scale.ids,
        "items": {name: getattr(scale.items, name).tolist() for name in columns},
    } | ({"ratings": graded.ratings} if graded else {})
    write_atomically(Path(path), json.dumps(document, allow_nan=False).encode())


def load_scale(path: str | PathLike[str]) -> Scale:
    path = Path(path)
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is larger than the limit for a scale, {MAX_BYTES >> 20} MB")
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    try:
        document = json.loads(content)
        _require(document["format"] == FORMAT)
        if document["version"] in (VERSION, GRADED_VERSION):
            return _scale(document)
    except KeyError, TypeError, ValueError, RecursionError:
        raise InputError(f"{path} is not a saved scale, or it is damaged") from None
    raise InputError(
        f"{path} is a scale in format {document['version']!r}, and this Elocute reads up to {GRADED_VERSION}"
    )


def _scale(document: Any) -> Scale:
    model, ids = MODELS[MODELS.index(document["model"])], tuple(map(str, document["ids"]))
    columns = {name: np.array(column, dtype=float) for name, column in dict(document["items"]).items()}
    _require(all(np.isfinite(column).all() for column in columns.values()))
    offsets = columns.pop("offsets") if model == "graded" else np.empty((len(ids), 0))
    _require(all(column.shape == (len(ids),) for column in columns.values()))
    items = Items(**columns, offsets=offsets)
    _require(len(set(ids)) == len(ids) > 0 and items.words.min() >= 1)
    _require(items.guessing.min() >= 0 and items.guessing.max() < 1)
    population = _pair(document["population"])
    _require(population[1] > 0)
    family: Family = Counts() if model == "counts" else Binary()
    if model == "beta3":
        family = Beta3(edges := _pair(document["edges"]))
        _require(min(edges) > 0 and max(edges) < 0.5)
    elif model == "graded":
        family = Ordinal(ratings := tuple(map(float, document["ratings"])))
        _require(len(ratings) > 1 and np.isfinite(ratings).all() and np.diff(ratings).min() > 0)
        _require(offsets.shape == (len(ids), len(ratings) - 1))
    return Scale(model, ids, items, family, population, _pair(document["log_precision"]))


def _pair(values: Any) -> tuple[float, float]:
    first, second = map(float, values)
    _require(np.isfinite([first, second]).all())
    return first, second


def _require(valid: object) -> None:
    if not valid:
        raise ValueError
