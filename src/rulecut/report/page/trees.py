"""Dendrograms as the cells of a grid, so that their text wraps in a narrow window."""

from collections.abc import Mapping
from typing import Any

from rulecut.report.branches import Node, text_starts


def layouts(roots: Mapping[str, Node]) -> dict[str, Any]:
    """For each tree, a line for every node, over one range of heights.

    A place runs from 0, just past the greatest height, to 100 at the leaves.
    """
    orders = {method: list(root.in_order()) for method, root in roots.items()}
    everything = [node for nodes in orders.values() for node in nodes]
    top = 1.05 * max((node.gain for node in everything), default=0) or 1.0

    def place(gain: float) -> float:
        return round(100 * (1 - gain / top), 1)

    def lines(nodes: list[Node]) -> list[dict[str, Any]]:
        line, starts = {node: i for i, node in enumerate(nodes)}, text_starts(nodes)
        above = {child: node.gain for node in nodes for child in node.children}
        return [
            {
                "node": node,
                "branch": sorted([place(node.gain), place(above.get(node, top))]),
                "place": place(node.gain),
                "sides": [line[child] for child in node.children],
                "text": place(starts.get(node, 0)),
            }
            for node in nodes
        ]

    return {
        "top": top,
        "lines": {method: lines(nodes) for method, nodes in orders.items()},
        "inverted": any(child.gain > node.gain for node in everything for child in node.children),
    }
