"""Answers on a scale: put in order, and compared by their place on it."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from rulecut.data.columns import Column, Level, level_key
from rulecut.data.copies import Transform
from rulecut.data.scales import is_no_answer, scale_order
from rulecut.prepare import notices
from rulecut.prepare.draft import Draft

_MOST_POINTS = 25


def order_levels(draft: Draft) -> None:
    """Recognise scales by their words, and read "Don't know" on a scale as missing."""
    columns = [
        column
        for column in draft.columns.values()
        if column.is_categorical and column.has_text_levels and len(column.levels) <= _MOST_POINTS
        if not (column.derived or column.edges or column.name in draft.as_is)
        if column.role != "ignore"
        if "order" not in column.given and not ("kind" in column.given and column.kind == "nominal")
    ]
    orders = {column.name: _order(column) for column in columns}
    scales = sorted({order for order in orders.values() if order}, key=lambda o: (-len(o), o))
    groups: dict[tuple[tuple[str, ...], tuple[str, ...]], list[str]] = defaultdict(list)
    for column in columns:
        own = {level_key(level): level for level in orders[column.name] or _answers(column)}
        # An item on which nobody chose some answer still has the scale of the other items.
        whole = next((s for s in scales if own.keys() <= set(map(level_key, s))), ())
        borrows = column.kind == "nominal" and len(own) > 1 and len(whole) <= 2 * len(own) + 1
        order = tuple(own.get(level_key(a), a) for a in whole) if borrows else orders[column.name]
        if not order:
            continue
        blanks = tuple(str(level) for level in column.levels if level not in order)
        if column.kind == "nominal" or blanks:
            draft.revise(on_scale(column, order, blanks))
            groups[order, blanks].append(column.name)
    for (order, blanks), names in groups.items():
        draft.decide(notices.ordered(names, order, blanks))


def _answers(column: Column) -> list[str]:
    keep_all = "missing" in column.given
    return [level for level in map(str, column.levels) if keep_all or not is_no_answer(level)]


def _order(column: Column) -> tuple[str, ...]:
    answers = _answers(column)
    if column.kind == "ordinal" and "kind" not in column.given:
        return tuple(answers) if len(answers) > 1 else ()
    return tuple(scale_order(answers) or ()) if len(answers) > 2 else ()


def on_scale(column: Column, order: tuple[Level, ...], blanks: tuple[str, ...]) -> Column:
    """The column with these levels, and with ``blanks`` as missing."""
    marks = [mark for blank in blanks for mark in (blank, *column.spellings.get(blank, ()))]
    had = {level for code, level in enumerate(column.levels) if code not in column.unused}
    return replace(
        column,
        kind="ordinal",
        reason="answers on a scale",
        levels=order,
        unused=tuple(code for code, level in enumerate(order) if level not in had),
        has_missing=column.has_missing or bool(blanks),
        missing_marks=(*column.missing_marks, *marks),
        spellings={level: ways for level, ways in column.spellings.items() if level in order},
        order=order,
    )


def score_levels(draft: Draft) -> None:
    """Embed an ordered column as the numbers 1, 2, 3…, and not as unrelated levels."""
    for column in draft.columns.values():
        if column.kind == "ordinal" and not column.edges and column.name not in draft.as_is:
            places = np.arange(1.0, len(column.levels) + 1).tolist()
            draft.transforms[column.name] = Transform(scores=(*places, None))
    told = {name for d in draft.decisions if d.code == "ordered" for name in d.columns}
    if names := [c.name for c in draft.open("ordinal") if not c.edges and c.name not in told]:
        draft.decide(notices.scored(names))
