"""The colours that the figures and the page share."""

import math

INK = "#1f2933"
MUTED = "#5b6570"
RULE = "#dde1e6"
PANEL = "#f5f6f8"
PAPER = "#ffffff"

# Okabe and Ito's set for colour-blind readers, with a darker yellow and a grey for its black,
# and then shades from Paul Tol's sets, mostly darker.
COLOURS = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#6b6b6b", "#b8a900"),
    *("#117733", "#882255", "#000000", "#332288", "#661100", "#ddcc77"),
)

SHADES = ("#7fb0d9", "#a9cbe7", "#d8e8f5", PANEL, "#fce6d0", "#f7c596", "#efa262")
"""From far below the whole table to far above it. `INK` can be read on each."""
_STEPS = (0.2, 0.5, 1.0)
"""Cohen's small and medium differences, and a whole standard deviation."""


def colour(label: int) -> str:
    return COLOURS[label % len(COLOURS)]


def shade(difference: float | None) -> int:
    """The place in `SHADES` of a difference in standard deviations."""
    if difference is None or math.isnan(difference):
        return len(_STEPS)
    steps = sum(abs(difference) >= step for step in _STEPS)
    return len(_STEPS) + (steps if difference > 0 else -steps)


def ink_on(background: str) -> str:
    """White on a dark colour, and black on a light one."""
    red, green, blue = ((part / 255) ** 2.2 for part in bytes.fromhex(background[1:]))
    return PAPER if 0.2126 * red + 0.7152 * green + 0.0722 * blue < 0.2 else "#000000"
