"""The names of the two principal axes, for the map in the page and the one in a figure."""

from typing import Any

from rulecut.present.wording import level_text, shortened


def axis_titles(details: dict[str, Any]) -> list[str]:
    shares = details["shares"]
    return [
        f"Axis {place + 1}: {shares[place]:.0f}% of the inertia"
        if place < len(shares)
        else "The table has no second axis"
        for place in range(2)
    ]


def axis_ends(details: dict[str, Any]) -> list[list[str]]:
    """What pulls a row each way: left, right, down and up."""
    ends = [*details["ends"]["x"], *details["ends"]["y"]]
    return [[shortened(level_text(name), 60) for name in names] for names in ends]
