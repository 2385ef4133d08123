"""Readable names for sets of columns."""

from collections.abc import Sequence

from rulecut.data.columns import Column


def theme_title(members: Sequence[Column], others: Sequence[Column]) -> str:
    """The most central members, which come first."""
    names = [column.name for column in members]
    if len(names) == 2:
        return " and ".join(names)
    return f"{names[0]}, {names[1]} and {len(names) - 2} more"
