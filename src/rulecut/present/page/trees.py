"""Dendrograms as the cells of a grid, so that their text wraps in a narrow window."""

from collections.abc import Mapping
from typing import Any

from rulecut.present.branches import Node


def layouts(roots: Mapping[str, Node]) -> dict[str, Any]:
    """For each tree, a line for every node, over one range of heights.

    A place runs from 0, just past the greatest height, to 100 at the leaves.
    """
    orders = {method: list(root.in_order()) for method, root in roots.items()}
    top = 1.05 * max((root.height for root in roots.values()), default=0) or 1.0

    def place(height: float) -> float:
        return round(100 * (1 - height / top), 1)

    def lines(nodes: list[Node]) -> list[dict[str, Any]]:
        line = {node: i for i, node in enumerate(nodes)}
        above = {child: node.height for node in nodes for child in node.children}
        return [
            {
                "node": node,
                "from": place(above.get(node, top)),
                "place": place(node.height),
                "sides": [line[child] for child in node.children],
            }
            for node in nodes
        ]

    return {
        "top": top,
        "lines": {method: lines(nodes) for method, nodes in orders.items()},
        "raised": any(node.raised for nodes in orders.values() for node in nodes),
    }
