"""The look that all figures share, and their SVG file."""

import io
import math
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import matplotlib
import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from rulecut.core.files import write_text
from rulecut.present.palette import COLOURS, INK, MUTED, RULE

_STYLE: dict[Any, Any] = {
    # Text stays text, so the viewer's fonts show any script, and "$x$" is not a formula.
    "svg.fonttype": "none",
    "text.parse_math": False,
    "text.hinting": "none",
    "font.sans-serif": ["DejaVu Sans", "Arial"],
    "font.size": 9,
    "text.color": INK,
    "axes.labelcolor": MUTED,
    "axes.edgecolor": MUTED,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "axes.titleweight": "bold",
    "axes.titley": 1.0,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "grid.color": RULE,
    "grid.linewidth": 0.6,
    "legend.frameon": False,
    "lines.linewidth": 1.4,
    "lines.markersize": 4,
}
_CURVE_COLOURS = (*(COLOURS[place] for place in (0, 5, 2, 3, 1, 4)), *COLOURS[6:])
_MARKERS = "os^DvPX<>"
_DASHES = ("-", "-", "--", "-.", ":")
_MOST_MARKERS = 30
_HEIGHT, _LEGEND_LINE = 3.9, 0.23  # In inches.


def save(path: Path, draw: Callable[..., Figure], *arguments: Any) -> None:
    write_text(path, as_svg(f"{path.parent.parent.name}/{path.name}", draw, *arguments))


def as_svg(salt: str, draw: Callable[..., Figure], *arguments: Any) -> str:
    """``draw(*arguments)``. The salt keeps ids apart among the figures of one page."""
    text = io.StringIO()
    with (
        matplotlib.style.context(["default", _STYLE | {"svg.hashsalt": salt}]),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        metadata = dict.fromkeys(("Date", "Creator", "Format", "Type"))
        draw(*arguments).savefig(text, format="svg", metadata=metadata)
    return text.getvalue()


def chart(title: str, x_label: str, y_label: str) -> tuple[Figure, Axes]:
    """Axes over whole numbers, which `legend` puts in place."""
    figure = Figure(figsize=(5, _HEIGHT))
    axes = figure.add_subplot()
    axes.set(title=title, xlabel=x_label, ylabel=y_label)
    axes.xaxis.set_major_locator(MaxNLocator(8, integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.grid(axis="y")
    return figure, axes


def legend(figure: Figure) -> None:
    """Below the axes. The figure grows downwards if that takes more than two lines."""
    (axes,) = figure.axes
    lines = math.ceil(len(axes.get_legend_handles_labels()[1]) / 3)
    extra = _LEGEND_LINE * max(lines - 2, 0)
    figure.set_figheight(height := _HEIGHT + extra)
    axes.set_position((0.125, (0.255 * _HEIGHT + extra) / height, 0.855, 0.66 * _HEIGHT / height))
    top = (0.14 * _HEIGHT + extra) / height
    figure.legend(loc="upper center", bbox_to_anchor=(0.5, top), ncols=3, columnspacing=1.2)


def series(place: int, points: int) -> dict[str, Any]:
    """The look of a curve, which differs from the others in colour, marker and dashes."""
    return {
        "color": _CURVE_COLOURS[place % len(_CURVE_COLOURS)],
        "marker": _MARKERS[place % len(_MARKERS)],
        "linestyle": _DASHES[place % len(_DASHES)],
        "markevery": 1 + points // _MOST_MARKERS,
    }
