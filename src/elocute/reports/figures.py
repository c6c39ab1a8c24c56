"""Numbers as the reports print them, in HTML and in a terminal. A dash stands for one that is missing."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from elocute.plurals import counted

NONE = "–"


def number(value: float | None, digits: int = 3) -> str:
    return NONE if value is None else f"{value:z,.{digits}f}"


def percent(share: float | None, digits: int = 1) -> str:
    return NONE if share is None else f"{share:z,.{digits}%}"


def interval(ends: Sequence[float] | None, digits: int = 3, scale: float = 1) -> str:
    return " to ".join(number(scale * end, digits) for end in ends) if ends else ""


def p_value(p: float | None) -> str:
    return NONE if p is None else "<0.001" if p < 0.001 else f"{p:.3f}"


def places(rank: Sequence[int] | None) -> str:
    return "" if rank is None else "–".join(map(str, dict.fromkeys(rank)))


def shortened(text: str, most: int = 90) -> str:
    return text if len(text) <= most else text[: most - 3] + "..."


def headline(rows: Sequence[Mapping[str, Any]], noun: str) -> tuple[str, str, str] | None:
    """A label, a name and a detail for the top of a league table. It names a best only if one is clear of the rest."""
    rated = [row for row in rows if row["rank"]]
    if len(rated) < 2:
        return None
    first = rated[0]
    if first["rank"] != [1, 1]:
        level = [row for row in rated if row is first or row["id"] in first["ties"] or row["rank"][0] == 1]
        names = (
            " or ".join(row["id"] for row in level) if len(level) < 4 else f"{first['id']} and {len(level) - 1} others"
        )
        rates = " and ".join(percent(row["wer"]) for row in level[:3]) if len(level) < 4 else percent(first["wer"])
        return f"No clear best {noun}", names, f"WER {rates}; the study cannot tell them apart"
    if any(row["wer"] <= first["wer"] for row in rated[1:]):
        return (
            f"Best {noun}",
            first["id"],
            "fewest errors on the cells that it shares with each rival; some are missing",
        )
    return f"Best {noun}", first["id"], f"WER {percent(first['wer'])}, clear of the rest"


def remarks(row: Mapping[str, Any]) -> list[str]:
    """What a system's WER does not show."""
    counts = {
        "failed, counted as all wrong": row["faults"],
        "failed for no known reason": row["unexplained"],
        "missing": row["failed"] - row["faults"] - row["unexplained"],
        "ran away": row["runaway"],
        "cut short": row["cut_short"],
    }
    return [f"{count:,} {what}" for what, count in counts.items() if count]


def faults(found: Sequence[Mapping[str, Any]], most: int = 2) -> str:
    """The commonest few. A word joiner keeps a phone's slashes on its line."""
    heard = " or ".join(f"/\u2060{fault['heard']}/" for fault in found[:most] if fault["heard"])
    kinds = (
        f"heard as {heard}" if fault["heard"] else "dropped" if fault["error"] == "deletion" else "unclear"
        for fault in found[:most]
    )
    return ", or ".join(dict.fromkeys(kinds))


def verdict(grouped: Mapping[str, Any]) -> str:
    """What a factor's grouped test allows one to say."""
    if grouped["p"] is None:
        return f"untested: {grouped['reason']}"
    if grouped["p"] >= 0.05:
        return "no clear effect"
    if grouped["confounded_with"]:
        return f"confounded with {' and '.join(grouped['confounded_with'])}"
    return "matters" if "voices" in grouped["over"] else "matters here"


FILTERS: dict[str, Callable[..., str]] = {
    function.__name__: function for function in (number, percent, interval, p_value, places, counted, faults, verdict)
}
