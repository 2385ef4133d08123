"""Every sentence about whether there are groups, and about the number of segments."""

from collections.abc import Sequence
from typing import Literal

from rulecut.assess.reading import Finding
from rulecut.core.phrases import counted

Relation = Literal["one", "no groups", "across", "loosely", "partly", "groups", "apart", "separate"]
"""How some segments lie to the gaps between the rows."""


def too_small(least: int) -> str:
    return f"The table is too small to tell whether it has groups: that takes {least} rows."


def too_small_for(most: int) -> str:
    return f"The table is too small to judge more than {most} clusters."


def about_table(found: Finding, rows: int) -> str:
    if found.kind == "cloud":
        none = "The table shows no cluster structure: its rows shade into each other"
        return f"{none}, with no clear gaps.{_few(rows)}"
    groups = "separate groups" if found.kind == "separate" else "groups, of which some overlap"
    return f"The rows fall into {found.groups} {groups}.{_slight(found)}"


def about_segments(relation: Relation, k: int, found: Finding, rows: int) -> str:
    """It speaks only of the segments, which are all that the reader can see."""
    these = f"these {k} segments"
    return {
        "one": "All rows are in one segment.",
        "no groups": f"No clear gaps were found between the rows, so {these} are a convenient cut, "
        f"not natural groups.{_few(rows)}",
        "across": f"The borders of {these} do not follow clear gaps between the rows, so they are "
        "a convenient cut, not natural groups.",
        "loosely": f"The borders of {these} follow the gaps between the rows only loosely.",
        "partly": f"Some borders of {these} run where the rows thin out. The others are a "
        "convenient cut.",
        "groups": f"These {k} segments are natural groups, but some overlap.",
        "apart": f"The rows thin out between {these}, but they are not clearly separate.",
        "separate": f"These {k} segments are separate groups: few rows lie between them."
        + _slight(found),
    }[relation]


def about_cut(k: int) -> str:
    return f"The {k} segments are a convenient cut, not natural groups."


def about_stability(method: str, k: int, made: int, stable: int) -> str:
    if made < k:
        return f"{method} can make only {counted(made, 'segment')} here."
    how_many = "all" if stable == k else f"only {stable}" if stable else "none"
    return (
        f"Of the {k} segments that {method} makes, {how_many} {'comes' if stable <= 1 else 'come'} "
        "back reliably when the rows are drawn afresh."
    )


def why_groups(k: int, groups: int, close: Sequence[int] = ()) -> str:
    if k != groups:
        return (
            f"A test for gaps finds {groups} groups. Of the numbers asked for, {k} is the nearest."
        )
    fewer, more = (" probably" * any(side * (rival - k) > 0 for rival in close) for side in (-1, 1))
    others = " or ".join(f"{rival} {'broader' if rival < k else 'finer'}" for rival in close)
    return (
        f"With {counted(k - 1, 'segment')}, two different groups would{fewer} be lumped together. "
        f"With {k + 1}, a group would{more} be cut in two where it has no clear gap."
        + f" It is a close call: the rows could also be seen as {others} groups."
        * bool(close)
    )


def why_elbow(k: int, *, bends: bool, close: Sequence[int], unreliable: int | None) -> str:
    """With no figures: the test's are not those of the segments shown."""
    why = (
        f"In a test on rows kept aside, going beyond {k} segments gained less than reaching {k}."
        if bends
        else f"No number of segments stands out, so {k} is only a convenient one."
    )
    if unreliable:
        why += f" {unreliable} would be as natural a stop, but those segments are less reliable."
    others = " or ".join(map(str, close))
    return why + f" It is a close call: {others} would do as well." * bool(close)


def why_useful(k: int, tried: Sequence[int], usual: int) -> str:
    if len(tried) < 2:
        return f"Of the numbers asked for, {k} is the nearest to {usual} that the rows allow."
    tried_text = f"From {min(tried)} to {max(tried)} segments were tried."
    if k == usual:
        return (
            f"{tried_text} {k} is a number that people can work with, and no other was clearly "
            "better at telling the rows apart and staying stable."
        )
    return f"{tried_text} {k} did best at telling the rows apart and staying stable."


def why_alternative(k: int) -> str:
    return f"This is the best way found to cut the same columns into {k} segments."


def why_fewer(k: int) -> str:
    return f"Within the limits on their size and rules, the rows make only {counted(k, 'segment')}."


def why_asked(k: int) -> str:
    return f"You asked for {k}."


def _few(rows: int) -> str:
    return f" With only {rows} rows, groups would have to be far apart to show." * (rows < 100)


def _slight(found: Finding) -> str:
    return " The gaps account for only a small part of how the rows differ." * found.slight
