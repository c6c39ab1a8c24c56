"""The means that the HIA paper prints, and the rows of its tables."""

from elocute.training.evaluation import COLUMNS, PUBLISHED, Row

SHORT = ("phone", "word_stress", "word_total", "utterance_total")

_FULL_ROWS = {
    # Its fluency is as printed, and is surely a misprint.
    "LSTM": (0.089, 0.591, 0.514, 0.294, 0.531, 0.720, 0.076, 0.045, 0.747, 0.741),
    "no interactive heads": (0.085, 0.626, 0.551, 0.335, 0.605, 0.717, 0.272, 0.751, 0.754, 0.748),
    "no phone head": (0.083, 0.621, 0.606, 0.429, 0.617, 0.737, 0.344, 0.765, 0.765, 0.758),
    "no word head": (0.079, 0.661, 0.569, 0.328, 0.604, 0.734, 0.322, 0.765, 0.771, 0.759),
    "no utterance head": (0.080, 0.653, 0.615, 0.421, 0.621, 0.723, 0.302, 0.754, 0.753, 0.754),
}
_SHORT_ROWS = {
    "no residual": (0.647, 0.382, 0.603, 0.748),
    "no hierarchy": (0.645, 0.374, 0.593, 0.753),
    "0 convolutions": (0.638, 0.415, 0.601, 0.754),
    "2 convolutions": (0.646, 0.427, 0.618, 0.759),
    "3 convolutions": (0.645, 0.421, 0.617, 0.755),
    "width 24": (0.649, 0.420, 0.613, 0.752),
    "width 96": (0.654, 0.432, 0.611, 0.762),
    "2 heads": (0.652, 0.431, 0.618, 0.759),
    "4 heads": (0.648, 0.433, 0.623, 0.751),
}
PAPER: dict[str, Row] = (
    {name: PUBLISHED[name] for name in ("HIA", "GOPT")}
    | {name: dict(zip(COLUMNS, row, strict=True)) for name, row in _FULL_ROWS.items()}
    | {name: dict(zip(SHORT, row, strict=True)) for name, row in _SHORT_ROWS.items()}
)

# Each table's columns, and the rows that it sets against HIA.
TABLES = {
    "Table 1: HIA and the controls": (COLUMNS, ("GOPT", "LSTM")),
    "Table 2: interactive attention": (
        COLUMNS,
        ("no interactive heads", "no phone head", "no word head", "no utterance head"),
    ),
    "Table 3: residual and hierarchy": (SHORT, ("no residual", "no hierarchy")),
    "Table 4: convolution depth": (SHORT, ("0 convolutions", "2 convolutions", "3 convolutions")),
    "Table 5: width and attention heads": (SHORT, ("width 24", "width 96", "2 heads", "4 heads")),
}
