"""A rule tree's dendrogram beside Ward's, on their sides and on one scale of inertia.

Every fork has a line of its own between its two sides. Nothing below the fork reaches that line,
so its answers can be written there however close the heights are.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from rulecut.cluster.methods import METHODS
from rulecut.core.phrases import counted, fixed
from rulecut.pipeline.result import Result
from rulecut.present.branches import Node, nest, nest_hierarchy, nest_tree
from rulecut.present.palette import COLOURS, INK, MUTED
from rulecut.present.pictures.drawing import LEADING, Drawing, length, wrapped
from rulecut.present.segmentation import Segmentations
from rulecut.present.wording import shortened

_MOST_LEAVES, _MOST_NAMED_ROWS, _LONGEST_ANSWER = 20, 60, 52
_FONT, _SPAN, _NAMES, _EDGE, _TOP, _PAD = 12, 240, 200, 16, 40, 6
_LINE = _FONT * LEADING


class _Panel(NamedTuple):
    method: str
    title: str
    root: Node
    leaves: dict[Node, tuple[str, ...]]


def dendrograms(results: Segmentations, method: str, k: int) -> Drawing | None:
    """Down to K clusters. The first method that gives rules stands in for one that gives none."""
    folder = results.folder
    trees = [name for name in [method, *folder.tree_methods] if METHODS[name].rules][:1]
    hierarchies = [name for name in folder.methods if METHODS[name].hierarchy][:1]
    panels = [
        make(results, name, k)
        for make, names in ((_tree_panel, trees), (_hierarchy_panel, hierarchies))
        for name in names
        if k in folder.ks_of(name)
    ]
    if not (panels := [panel for panel in panels if panel.root.children]):
        return None
    highest = 1.04 * max(panel.root.height for panel in panels) or 1.0
    tall = max(sum(_room(panel, node) for node in panel.root.in_order()) for panel in panels)
    drawing = Drawing(_EDGE, round(_TOP + tall + 56))
    for panel in panels:
        drawing.width = round(_draw(drawing, panel, drawing.width, highest, tall) + 2 * _EDGE)
    return drawing


def _tree_panel(results: Segmentations, method: str, k: int) -> _Panel:
    folder, tree = results.folder, results.folder.tree(method, k)
    root = nest_tree(tree.cut(min(_MOST_LEAVES, tree.n_clusters)))
    named = _names_rows(results, method, k) and tree.n_leaves == tree.n_clusters
    return _panel(folder, method, root, folder.labels(method, [k])[0].to_pylist() if named else ())


def _hierarchy_panel(results: Segmentations, method: str, k: int) -> _Panel:
    folder = results.folder
    top = folder.records("hierarchy")[: min(k, _MOST_LEAVES) - 1]
    if not (top and _names_rows(results, method, k) and {*range(2, k)} <= {*folder.ks_of(method)}):
        return _panel(folder, method, nest_hierarchy(top, folder.table["rows"]))

    # Ward's labels are numbered afresh for each K, so each row is followed from cut to cut.
    labels = np.zeros(folder.table["rows"], int)
    followed = []
    cuts = folder.labels(method, range(2, len(top) + 2)).columns
    for new, (split, cut) in enumerate(zip(top, map(np.array, cuts), strict=True), 1):
        first_of_cluster = np.unique(labels, return_index=True)[1]
        parted = cut != cut[first_of_cluster][labels]
        cluster = labels[parted][0]
        labels[parted] = new
        followed.append((cluster, split["gain"], np.sum(labels == cluster), parted.sum(), "", ""))
    return _panel(folder, method, nest(followed, len(labels)), labels.tolist())


def _names_rows(results: Segmentations, method: str, k: int) -> bool:
    """Only for a small table with ids. Rows of weight 0 would not stay within Ward's branches."""
    folder = results.folder
    return (
        results.discretion.show_rows
        and k <= _MOST_LEAVES
        and folder.table["rows"] <= _MOST_NAMED_ROWS
        and folder.table["id_column"] is not None
        and all(column.role != "weight" for column in folder.columns)
    )


def _panel(folder: Result, method: str, root: Node, labels: Iterable[int] = ()) -> _Panel:
    members: dict[int, list[str]] = {}
    for name, label in zip(folder.frame.index if labels else (), labels, strict=True):
        members.setdefault(label, []).append(str(name))
    leaves = {
        leaf: wrapped(
            ", ".join(members.get(leaf.cluster, ())) or counted(leaf.rows, "row"), _FONT, _NAMES, 8
        )
        for leaf in root.in_order()
        if not leaf.children
    }
    caveat = " (approximate)" if folder.label_details(method)["approximate"] else ""
    title = f"{METHODS[method]}{caveat}, {counted(len(leaves), 'cluster')}"
    return _Panel(method, title, root, leaves)


def _room(panel: _Panel, node: Node) -> float:
    return 2 * _LINE + 2 if node.children else _LINE * len(panel.leaves[node])


def _draw(drawing: Drawing, panel: _Panel, left: float, highest: float, tall: float) -> float:
    """Returns how far to the right it reaches."""
    has_rules, first_text = METHODS[panel.method].rules, len(drawing.texts)
    stroke, nodes = COLOURS[0] if has_rules else MUTED, list(panel.root.in_order())
    rooms = np.array([_room(panel, node) for node in nodes])
    middles = _TOP + (rooms.cumsum() - rooms / 2) * tall / rooms.sum()
    y = dict(zip(nodes, middles.round().tolist(), strict=True))

    def x(height: float) -> int:
        return round(left + _SPAN * (1 - height / highest))

    def write(
        at: float, middle: float, lines: tuple[str, ...], fill: str, bold: bool = False
    ) -> None:
        drawing.write(at, middle - _LINE * len(lines) / 2, lines, _FONT, fill, bold=bold)

    write(left, 16, (panel.title,), INK, bold=True)
    for fork in (node for node in nodes if node.children):
        at, (upper, lower) = x(fork.height), (y[side] for side in fork.children)
        for side in fork.children:
            drawing.box(at, y[side] - 1, x(side.height) - at + 2, 2, stroke)
        for top in np.arange(upper, lower, 7) if fork.raised else [upper]:
            drawing.box(at, top, 2, min(4, lower - top) if fork.raised else lower - top, stroke)
        if has_rules:
            yes, no = (shortened(side.answer, _LONGEST_ANSWER) for side in fork.children)
            true_height = f" (height {fixed(fork.gain)}%)" * fork.raised
            write(at + _PAD, y[fork], (f"↑ {yes}{true_height}", f"↓ {no}"), INK)
    for leaf, lines in panel.leaves.items():
        if has_rules:
            write(x(0) + _PAD, y[leaf], (str(leaf.cluster),), INK, bold=True)
        write(x(0) + _PAD + 20 * has_rules, y[leaf], lines, MUTED)

    axis, unit = _TOP + tall + 8, 10 ** math.floor(math.log10(highest / 2))
    step = next(step for step in (unit, 2 * unit, 5 * unit) if highest / step <= 5)
    drawing.box(left, axis, _SPAN, 1, MUTED)
    for height in np.arange(0, highest, step):
        drawing.box(x(height), axis, 1, 4, MUTED)
        drawing.write(x(height), axis + 6, (f"{height:g}",), _FONT, MUTED, centred=True)
    write(left, axis + 32, ("Inertia between the two sides, %",), MUTED)
    return max(t.x + length(t.text, _FONT, bold=t.bold) for t in drawing.texts[first_text:])
