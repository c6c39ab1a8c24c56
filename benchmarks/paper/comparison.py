"""Our figures beside the paper's, as Markdown."""

from collections.abc import Mapping, Sequence

import numpy as np
from published import PAPER, TABLES
from scipy.stats import ttest_ind

from elocute.audio import Floats
from elocute.training.corpus import Utterance
from elocute.training.evaluation import COLUMNS

WORSE, BETTER = "▼", "▲"
_LEVEL = 0.05


def verdict(figures: Floats, hia: Floats, column: str) -> str:
    """Worse or better than HIA by Welch's two-sided test over seeds; empty if the gap is within noise."""
    if min(len(figures), len(hia)) < 2 or not ttest_ind(figures, hia, equal_var=False).pvalue < _LEVEL:
        return ""
    return WORSE if (figures.mean() > hia.mean()) == (column == "phone_mse") else BETTER


def tables(results: Mapping[str, Sequence[Floats]]) -> str:
    """`results` holds each system's finished runs. A system with none is left out."""

    def seeds(name: str, column: str) -> Floats:
        return np.array([row[COLUMNS.index(column)] for row in results.get(name, [])])

    def cell(name: str, column: str) -> str:
        figures = seeds(name, column)
        spread = f" ±{_number(figures.std(ddof=1))}" if len(figures) > 1 else ""
        return f"{_number(figures.mean())}{spread} {verdict(figures, seeds('HIA', column), column)}".strip()

    parts = []
    for title, (columns, names) in TABLES.items():
        rows = []
        for name in filter(results.get, ("HIA", *names)):
            rows.append([f"**{name}**", str(len(results[name])), *(cell(name, column) for column in columns)])
            rows.append(["*paper*", "5", *(f"*{_number(PAPER[name][column])}*" for column in columns)])
        header = [column.replace("_mse", " MSE").replace("utterance", "utt").replace("_", " ") for column in columns]
        parts.append(_markdown(title, ["", "seeds", *header], rows))
    return "\n\n".join(parts)


def correlations(utterances: Sequence[Utterance]) -> str:
    """Figure 4: how the experts' own scores go together, with each utterance's phones and words averaged."""
    names = ["p_acc", "w_avg", "u_acc", "u_com", "u_flu", "u_pros", "u_tot"]
    rows = [
        [np.hstack([w.phone_scores for w in u.words]).mean(), np.mean([w.scores for w in u.words]), *u.scores]
        for u in utterances
    ]
    matrix = np.corrcoef(rows, rowvar=False)
    cells = [[name, *(_number(value, 2) for value in row)] for name, row in zip(names, matrix, strict=True)]
    return _markdown("Figure 4: correlations among the experts' scores", ["", *names], cells)


def _number(value: float, places: int = 3) -> str:
    return f"{value:.{places}f}".replace("0.", ".")


def _markdown(title: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows)]
    return "\n".join([f"## {title}", "", *lines])
