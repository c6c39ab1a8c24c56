"""The one error that users are meant to see."""

from importlib.util import find_spec


class InputError(ValueError):
    """Something the caller supplied cannot be used. The message is one line that names the cause."""


def require_extra(extra: str, *modules: str) -> None:
    """Say how to install an extra if one of its top-level modules is missing."""
    for module in modules:
        if find_spec(module) is None:
            raise InputError(
                f"{module} is not installed: add the '{extra}' extra, "
                f'with uv sync --inexact --extra {extra} or pip install ".[{extra}]" in the Elocute checkout'
            )
