"""A rule tree on Matplotlib's axes."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.text import Annotation

from rulecut.core.errors import RulecutError
from rulecut.core.limits import whole_number
from rulecut.core.phrases import counted
from rulecut.present.branches import Node, nest_tree, places
from rulecut.present.palette import INK, MUTED, PAPER, colour
from rulecut.present.pictures.drawing import length, wrapped
from rulecut.tree.tree import Tree, default_name

_ROOMS = (16, 12, 9)
"""The widths at which a box's text may wrap, in font sizes. The one that fits best is taken."""
_LARGEST_FONT = 12.0


def plot_tree(
    tree: Any,
    *,
    max_depth: int | None = None,
    filled: bool = True,
    rounded: bool = True,
    ax: Axes | None = None,
    fontsize: float | None = None,
) -> list[Annotation]:
    """Draw a rule tree from the top down.

    Each box holds the condition that narrows the rows above it, and how many rows are left. The
    conditions on the way down to a leaf are its rule.

    Parameters
    ----------
    tree : Tree, fitted DivClus or RuleSearch, or Segments
        The tree, or anything that holds one as ``tree_`` or ``tree``.
    max_depth : int, optional
        How many questions deep to draw. By default, the whole tree.
    filled : bool, default True
        Whether each leaf has its segment's colour, as in the report.
    rounded : bool, default True
        Whether the boxes have round corners.
    ax : matplotlib.axes.Axes, optional
        The axes to draw on, which are cleared first. By default, the current axes.
    fontsize : float, optional
        By default, the size at which the boxes fit the axes.

    Returns
    -------
    list of matplotlib.text.Annotation
        One for each box: the root first, and each branch's yes side before its no side.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from rulecut import DivClus
    >>> model = DivClus(2).fit([[1], [2], [8], [9]])
    >>> boxes = plot_tree(model, ax=Figure().add_subplot())
    >>> boxes[1].get_text().splitlines()
    ['x0 ≤ 5', '2 rows', 'Segment 0']
    """
    tree = _tree_of(tree)
    if max_depth is not None:
        whole_number(max_depth, "max_depth", least=0)
    if ax is None:
        from matplotlib import pyplot  # It picks a backend, which a caller with axes has done.

        ax = pyplot.gca()
    root = nest_tree(tree)
    placed = places(root, max_depth)
    across, down = (max(place) + 1 for place in zip(*placed.values(), strict=True))
    ax.clear()
    ax.set(xlim=(-0.5, across - 0.5), ylim=(down - 0.5, -0.5))
    ax.set_axis_off()
    points = np.array(ax.get_window_extent().size) * 72 / ax.figure.dpi / (across, down)

    def fitting(texts: dict[Node, list[str]]) -> float:
        widest = max(length(line, 1) for text in texts.values() for line in text)
        tallest = max(map(len, texts.values()))
        return min(_LARGEST_FONT, *(points / (1.15 * widest + 1.5, 1.3 * tallest + 2)))

    wrappings = (
        {node: _lines(tree, node, room, depth == max_depth) for node, (_, depth) in placed.items()}
        for room in _ROOMS
    )
    lines = max(wrappings, key=fitting)
    size = fontsize or fitting(lines)

    def draw(node: Node) -> list[Annotation]:
        x, y = placed[node]
        below = [child for child in node.children if child in placed]
        for child in below:
            side = placed[child][0]
            ax.plot([x, x, side, side], [y, y + 0.5, y + 0.5, y + 1], color=MUTED, linewidth=0.8)
        tint = to_rgb(colour(node.cluster) if filled and not node.children else PAPER)
        box = {
            "boxstyle": f"{'round' if rounded else 'square'},pad=0.45",
            "facecolor": [0.72 + 0.28 * part for part in tint],
            "edgecolor": MUTED,
            "linewidth": 0.8,
        }
        text = ax.annotate(
            "\n".join(lines[node]),
            (x, y),
            ha="center",
            va="center",
            color=INK,
            bbox=box,
            fontsize=size,
            parse_math=False,
            usetex=False,
        )
        return [text, *(each for child in below for each in draw(child))]

    return draw(root)


def _tree_of(holder: Any) -> Tree:
    for tree in (holder, getattr(holder, "tree_", None), getattr(holder, "tree", None)):
        if isinstance(tree, Tree):
            return tree
    raise RulecutError(
        f"This {type(holder).__name__} holds no rule tree. plot_tree takes a Tree, a DivClus or "
        "RuleSearch that has been fitted, or Segments."
    )


def _lines(tree: Tree, node: Node, room: int, last: bool) -> list[str]:
    lines = [*wrapped(node.answer or "All rows", 1, room, 8), counted(node.rows, "row")]
    if node.children:
        return [*lines, "(…)"] if last else lines
    title = ": ".join(dict.fromkeys([default_name(node.cluster), tree.titles[node.cluster]]))
    return [*lines, *wrapped(title, 1, room, 5)]
