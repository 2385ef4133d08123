"""Dendrograms on their side, with inertia as height.

Every fork has a line of its own between its two sides. Nothing below the fork reaches that line,
so its answers can be written there however close the heights are.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from rulecut.core.phrases import counted
from rulecut.present.branches import Node
from rulecut.present.palette import COLOURS, INK, MUTED
from rulecut.present.wording import fixed, shortened, width

# Lengths are in points.
_LETTER = 5.4
_LEAF_LINE, _FORK_LINE = 12.0, 24.0
_SPAN, _SPAN_BESIDE_NAMES = 230.0, 160.0
_LEFT, _TOP, _BOTTOM, _PAD = 14.0, 30.0, 40.0, 5.0
_LONGEST_ANSWER, _LONGEST_LEAF = 52, 44


@dataclass
class Panel:
    title: str
    root: Node
    members: Mapping[int, list[str]] = field(default_factory=dict)
    """The ids of each cluster's rows, for a table small enough to name them."""

    def __post_init__(self) -> None:
        self.nodes = list(self.root.in_order())
        self.forks = [node for node in self.nodes if node.children]
        self.has_rules = any(node.answer for node in self.nodes)

    def leaf_text(self, leaf: Node) -> str:
        names = ", ".join(self.members.get(leaf.cluster, []))
        text = names if 0 < width(names) <= _LONGEST_LEAF else counted(leaf.rows, "row")
        return shortened(text, _LONGEST_LEAF)


def dendrograms(panels: list[Panel]) -> Figure:
    """Side by side, over the same range of heights."""
    highest = 1.04 * max(panel.root.height for panel in panels) or 1.0
    forks = max(len(panel.forks) for panel in panels)
    height = (forks + 1) * _LEAF_LINE + forks * _FORK_LINE + 2 * _PAD
    span = _SPAN_BESIDE_NAMES if any(panel.members for panel in panels) else _SPAN
    widths = [span + _text_room(panel, highest / span) + 2 * _LEFT for panel in panels]
    whole, tall = sum(widths), height + _TOP + _BOTTOM
    figure = Figure(figsize=(whole / 72, tall / 72))
    for place, panel in enumerate(panels):
        left = sum(widths[:place]) + _LEFT
        axes = figure.add_axes((left / whole, _BOTTOM / tall, span / whole, height / tall))
        axes.set(xlim=(highest, 0), ylim=(height, 0), yticks=[], title=panel.title)
        axes.set_xlabel("Height: inertia between the two sides, %", loc="left")
        axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        axes.spines["left"].set_visible(False)
        _draw(axes, panel, highest / span)
    return figure


def _text_room(panel: Panel, per_point: float) -> float:
    ends = [_LETTER * (width(panel.leaf_text(n)) + 4) for n in panel.nodes if not n.children]
    ends += [
        _LETTER * width(text) - fork.height / per_point
        for fork in panel.forks
        for text in _answers(fork)
    ]
    return max(ends) + _PAD


def _answers(fork: Node) -> tuple[str, str]:
    yes, no = (shortened(child.answer, _LONGEST_ANSWER) for child in fork.children)
    return f"↑ {yes}" + (f" (height {fixed(fork.gain)}%)" if fork.raised else ""), f"↓ {no}"


def _draw(axes: Axes, panel: Panel, per_point: float) -> None:
    y, edge = {}, _PAD
    for node in panel.nodes:
        line = _FORK_LINE if node.children else _LEAF_LINE
        y[node], edge = edge + line / 2, edge + line

    pad = _PAD * per_point
    solid: list[list[tuple[float, float]]] = []
    dashed: list[list[tuple[float, float]]] = []
    for fork in panel.forks:
        solid += [[(fork.height, y[side]), (side.height, y[side])] for side in fork.children]
        (dashed if fork.raised else solid).append([(fork.height, y[s]) for s in fork.children])
        if panel.has_rules:
            for text, shift in zip(_answers(fork), (-2.5, 8.5), strict=True):
                axes.text(fork.height - pad, y[fork] + shift, text, size=8.5)
    colour = COLOURS[0] if panel.has_rules else MUTED
    for strokes, style in ((solid, "-"), (dashed, "--")):
        lines = LineCollection(strokes, colors=colour, linestyles=style, capstyle="round")
        axes.add_collection(lines, autolim=False).set_clip_on(False)

    for leaf in (node for node in panel.nodes if not node.children):
        left, base = -pad, y[leaf] + 3
        if panel.has_rules:
            axes.text(left, base, str(leaf.cluster), size=8.5, weight="bold", color=INK)
            left -= 3 * _LETTER * per_point
        axes.text(left, base, panel.leaf_text(leaf), size=8.5, color=MUTED)
