"""A pair of axes in SVG, and the marks that go on them. Names stay text, since the XML is built as a tree."""

import re
from collections.abc import Iterable
from xml.etree.ElementTree import Element, SubElement

import numpy as np
from numpy.typing import ArrayLike

# Okabe and Ito's colours, which stay apart under colour blindness.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")

type Range = tuple[float, float]


class Axes:
    """Draws a grid in `parent`, with the top left of the data's area at its origin."""

    def __init__(self, parent: Element, size: Range, across: Range, up: Range, label: str) -> None:
        self.parent, (self.width, self.height), self.across, self.up = parent, size, across, up
        add_text(parent, label, self.width / 2, self.height + 34, "middle")
        for tick in _ticks(*up):
            SubElement(parent, "path", d=f"M0 {self.y(tick):.1f}H{self.width}", stroke="#dddddd")
            add_text(parent, f"{tick:g}", -6, self.y(tick) + 4, "end")
        for tick in _ticks(*across):
            add_text(parent, f"{tick:g}", self.x(tick), self.height + 16, "middle")

    def x(self, value: float) -> float:
        return self.width * (value - self.across[0]) / (self.across[1] - self.across[0])

    def y(self, value: float) -> float:
        return self.height * (self.up[1] - value) / (self.up[1] - self.up[0])

    def line(self, xs: ArrayLike, ys: ArrayLike, colour: str, name: str) -> None:
        points = " ".join(f"{self.x(x):.1f},{self.y(y):.1f}" for x, y in zip(np.ravel(xs), np.ravel(ys), strict=True))
        self._mark("polyline", name, [], points=points, fill="none", stroke=colour).set("stroke-width", "1.5")

    def dot(self, x: float, y: float, colour: str, name: str, radius: float = 3.5) -> None:
        self._mark("circle", name, [("cx", self.x(x)), ("cy", self.y(y)), ("r", radius)], fill=colour)

    def bar(self, left: float, right: float, top: float, colour: str, name: str) -> None:
        across = [("x", self.x(left) + 0.5), ("width", self.x(right) - self.x(left) - 1)]
        self._mark("rect", name, [*across, ("y", self.y(top)), ("height", self.height - self.y(top))], fill=colour)

    def _mark(self, tag: str, name: str, lengths: Iterable[tuple[str, float]], **style: str) -> Element:
        element = SubElement(self.parent, tag, {key: f"{value:.1f}" for key, value in lengths} | style)
        SubElement(element, "title").text = _allowed(name)
        return element


def add_text(parent: Element, text: str, x: float, y: float, anchor: str) -> Element:
    element = SubElement(parent, "text", {"text-anchor": anchor}, x=f"{x:.1f}", y=f"{y:.1f}")
    element.text = _allowed(text)
    return element


def _allowed(text: str) -> str:
    return re.sub(r"[\x00-\x1f\ufffe\uffff]", " ", text)  # XML forbids these


def _ticks(low: float, high: float) -> list[float]:
    unit = 10 ** np.floor(np.log10((high - low) / 6))
    step = next(unit * factor for factor in (1, 2, 5, 10) if (high - low) / (unit * factor) <= 6)
    return [float(n * step) for n in range(int(np.ceil(low / step)), int(np.floor(high / step + 1e-9)) + 1)]
