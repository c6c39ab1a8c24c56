"""The one self-contained HTML page that the panel's and the class's reports are both set in."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from elocute.outputs import BLANK_SEAL, sealed
from elocute.reports import figures


def render(template: str, **context: Any) -> bytes:
    """Every value is escaped, and the page has no script."""
    return sealed(_environment().get_template(template).render(seal=BLANK_SEAL, **context).encode(errors="replace"))


@cache
def _environment() -> Environment:
    loader = PackageLoader("elocute.reports")
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= figures.FILTERS | {"along": _along, "marked": _marked}
    environment.globals["extent"] = _extent
    return environment


def _extent(intervals: Sequence[Sequence[float] | None]) -> tuple[float, float]:
    """The range that holds them all."""
    ends = [end for interval in intervals for end in interval or ()]
    return min(ends, default=0.0), max(ends, default=1.0)


def _along(value: float, extent: Sequence[float]) -> float:
    """A place in the range, as a percentage."""
    return round(min(max(100 * (value - extent[0]) / (extent[1] - extent[0] or 1), 0), 100), 1)


def _marked(text: str, spans: Sequence[Sequence[int]]) -> list[str]:
    """The text in pieces, of which every second one is a span."""
    cuts = [0, *(end for span in spans for end in span), len(text)]
    return [text[start:end] for start, end in pairwise(cuts)]
