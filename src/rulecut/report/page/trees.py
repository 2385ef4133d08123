"""Dendrograms as the cells of a grid, so that their text wraps in a narrow window."""

from collections.abc import Mapping
from typing import Any

from rulecut.report.branches import Node, text_starts


def layouts(roots: Mapping[str, Node]) -> dict[str, Any]:
    """For each tree, a line for every node, over one range of heights.

    A place runs from 0 at the greatest height to 100 at the leaves.
    """
    orders = {method: list(root.in_order()) for method, root in roots.items()}
    highest = max((node.gain for nodes in orders.values() for node in nodes), default=0) or 1.0

    def place(gain: float) -> float:
        return round(100 * (1 - gain / highest), 1)

    def lines(nodes: list[Node]) -> list[dict[str, Any]]:
        line, starts = {node: i for i, node in enumerate(nodes)}, text_starts(nodes)
        above = {child: node for node in nodes for child in node.children}
        return [
            {
                "node": node,
                "branch": sorted(place(end.gain) for end in (node, above.get(node, node))),
                "place": place(node.gain),
                "sides": [line[child] for child in node.children],
                "text": place(starts.get(node, 0)),
            }
            for node in nodes
        ]

    return {"highest": highest, "lines": {method: lines(nodes) for method, nodes in orders.items()}}
