"""Check a plan's keys and values, and name the field that is wrong."""

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path
from types import NoneType
from typing import Any, Literal, TypeAliasType, Union, get_args, get_origin

from elocute.errors import InputError

_KINDS: dict[object, str] = {
    str: "text in quotes", Path: "a path in quotes", int: "a whole number", float: "a number", bool: "true or false",
    dict: "a table",
}  # fmt: skip


@contextmanager
def field(name: str) -> Iterator[None]:
    """Puts the field's name before the message of an InputError."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {error}") from error


def check_keys(keys: Iterable[str], known: Collection[str]) -> None:
    for key in keys:
        if key not in known:
            raise InputError(f"there is no key {key!r}: {remedy(key, known)}")


def remedy(wrong: str, known: Collection[str]) -> str:
    close = get_close_matches(wrong.lower(), known, 1, 0.7)
    return f"did you mean {close[0]!r}?" if close else f"use one of {', '.join(known)}"


def typed(name: str, value: Any, kind: Any) -> Any:
    """The value, if it is of the annotated kind."""
    if not _fits(value, kind):
        raise InputError(f"{name} must be {_described(kind)}")  # the value is not quoted: it could be a key
    return value


def unaliased(kind: Any) -> Any:
    """What a `type` statement stands for."""
    return unaliased(kind.__value__) if isinstance(kind, TypeAliasType) else kind


def _fits(value: Any, kind: Any) -> bool:
    kind = unaliased(kind)
    origin, parts = get_origin(kind), get_args(kind)
    if origin is Union:
        return any(_fits(value, part) for part in parts)
    if origin is Literal:
        return value in parts
    if origin in (list, Sequence):
        return isinstance(value, list) and all(_fits(item, parts[0]) for item in value)
    if kind is float:
        return type(value) in (int, float) and math.isfinite(value)
    if kind in _KINDS or kind is NoneType:
        return type(value) is (str if kind is Path else kind)
    return True  # a kind that TOML does not have is the engine's to check


def _described(kind: Any) -> str:
    kind = unaliased(kind)
    origin, parts = get_origin(kind), get_args(kind)
    if origin is Union:
        return " or ".join(_described(part) for part in parts if part is not NoneType)
    if origin is Literal:
        return " or ".join(map(repr, parts))
    return f"a list in which each item is {_described(parts[0])}" if parts else _KINDS[kind]
