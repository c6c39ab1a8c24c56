"""Let whoever runs a long computation pause or abandon it, at the places where the computation offers to."""

from collections.abc import Callable
from contextvars import ContextVar

# Called at each such place in its thread. It may block, and it abandons the computation by raising.
supervisor: ContextVar[Callable[[], None] | None] = ContextVar("supervisor", default=None)


def give_way() -> None:
    """Call it in every loop whose time grows with a recording's length, while holding no lock."""
    if supervise := supervisor.get():
        supervise()
