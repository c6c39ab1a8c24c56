"""A study's analysis as one HTML file."""

from collections.abc import Callable
from itertools import cycle, pairwise
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np
from markupsafe import Markup
from scipy.special import expit, logit

from elocute.irt.charts import COLOURS, Axes, Range, add_text
from elocute.irt.records import Record
from elocute.reports.figures import headline, remarks
from elocute.reports.shell import render

WIDTH, HEIGHT, LEFT, TOP = 420, 200, 46, 28
CLIP_COLOURS = ("#4c9f70", "#6b7280", "#b4433a")


def panel_html(result: Record, title: str) -> bytes:
    colours = dict(zip((row["id"] for row in result["recognizers"]), cycle(COLOURS), strict=False))
    charts = {}
    if result["distribution"]:
        charts = {
            "distribution": _distribution(result["distribution"]),
            "length": _length(result["length"]["points"]),
            "items": _item_curves(result["item_curves"], {row["id"]: row["ability"] for row in result["recognizers"]}),
            "recognizers": _recognizer_curves(result["recognizer_curves"], colours),
        }
    return render(
        "panel.html",
        headline=headline,
        remarks=remarks,
        r=result,
        title=title,
        charts=charts,
        colours=colours,
        clip_colours=CLIP_COLOURS,
    )


def _chart(labels: tuple[str, str], across: Range, up: Range) -> tuple[Axes, Callable[[], Markup]]:
    """Axes, and a function that gives their SVG once they are drawn on."""
    svg = Element("svg", viewBox=f"0 0 {LEFT + WIDTH + 14} {TOP + HEIGHT + 42}", role="img")
    SubElement(svg, "title").text = f"{labels[1]} by {labels[0].lower()}"
    add_text(svg, labels[1], 4, 12, "start")
    axes = Axes(SubElement(svg, "g", transform=f"translate({LEFT},{TOP})"), (WIDTH, HEIGHT), across, up, labels[0])
    return axes, lambda: Markup(tostring(svg, encoding="unicode"))


def _distribution(histogram: Record) -> Markup:
    axes, finish = _chart(("Difficulty", "Clips"), (0, 1), (0, max(5, 1.05 * max(histogram["counts"]))))
    for (left, right), count in zip(pairwise(histogram["edges"]), histogram["counts"], strict=True):
        axes.bar(left, right, count, COLOURS[0], f"{left:.2f} to {right:.2f}: {count:,}")
    return finish()


def _length(points: list[Record]) -> Markup:
    most = max(point["sentences"] for point in points)
    axes, finish = _chart(("Words in the sentence", "Mean difficulty"), (0, max(5, points[-1]["words"] + 1)), (0, 1))
    for point in points:
        name = f"{point['words']:.0f} words: {point['mean']:.3f}, over {point['sentences']:,} of the sentences"
        axes.dot(point["words"], point["mean"], COLOURS[0] + "bb", name, 2 + 5 * (point["sentences"] / most) ** 0.5)
    return finish()


def _item_curves(clips: list[Record], abilities: dict[str, float]) -> Markup:
    axes, finish = _chart(("Recognizer's ability", "Word accuracy"), (0, 1), (0, 1))
    grid = np.linspace(0, 1, 201)
    for clip, colour in zip(clips, CLIP_COLOURS, strict=False):
        axes.line(grid, expit(logit(grid) - logit(clip["difficulty"])), colour, clip["text"])
        for heard in clip["transcripts"]:
            name = f"{heard['recognizer']}: {heard['transcript']}"
            axes.dot(abilities[heard["recognizer"]], heard["accuracy"], colour + "cc", name, 4.5)
    return finish()


def _recognizer_curves(curves: list[Record], colours: dict[str, str]) -> Markup:
    axes, finish = _chart(("Difficulty", "Word accuracy"), (0, 1), (0, 1))
    for curve in curves:
        axes.line(*np.transpose(curve["points"]), colours[curve["id"]], curve["id"])  # type: ignore[call-arg]
        for x, y in curve["points"]:
            axes.dot(x, y, colours[curve["id"]], f"{curve['id']}: {y:.1%}", 3)
    return finish()
