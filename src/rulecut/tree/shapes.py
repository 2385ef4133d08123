"""Telling whether two trees ask the same questions."""

from typing import Any

from rulecut.tree.splits import Splits


def shape(tree: Splits) -> tuple[Any, ...]:
    """Equal for trees that label every row alike, whatever their names and figures."""
    questions = ((split.cluster, split.question) for split in tree.splits)
    return tree.cluster_of, *(
        (
            leaf,
            q.column.name,
            q.threshold,
            frozenset(q.column.levels[c] for c in q.codes),
            q.missing,
        )
        for leaf, q in questions
    )
