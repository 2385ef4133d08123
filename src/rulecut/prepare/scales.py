"""Answers on a scale: put in order, and compared by their place on it."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from rulecut.data.columns import Column, Level, level_key
from rulecut.data.copies import Transform
from rulecut.prepare.plan import Plan, given, named, verb
from rulecut.prepare.wording import is_no_answer, scale_order

_MOST_POINTS = 25
_WHOLE_SCALE = 5


def order_scales(plan: Plan) -> None:
    """Recognise scales by their words, and read "Don't know" on a scale as missing."""
    columns = [
        column
        for column in plan.columns.values()
        if column.is_categorical and column.has_text_levels and len(column.levels) <= _MOST_POINTS
        if not (column.derived or column.edges or column.name in plan.as_is)
        if column.role != "ignore"
        if not given(column, "order") and not (given(column, "kind") and column.kind == "nominal")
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
            plan.revise(on_scale(column, order, blanks))
            groups[order, blanks].append(column.name)
    for (order, blanks), names in groups.items():
        missing = f", with {named(blanks)} as missing" if blanks else ""
        plan.decide(
            "scale",
            names,
            f"{named(names)} {verb(names, 'is', 'are')} read in the order {' < '.join(order)}"
            f"{missing}.",
            "These answers form a scale, on which neighbours are more alike than the two ends.",
        )


def _answers(column: Column) -> list[str]:
    keep_all = given(column, "missing")
    return [level for level in map(str, column.levels) if keep_all or not is_no_answer(level)]


def _order(column: Column) -> tuple[str, ...]:
    answers = _answers(column)
    if column.kind == "ordinal" and not given(column, "kind"):
        return tuple(answers) if len(answers) > 1 else ()
    if len(answers) < 2 or len(column.levels) < 3:
        return ()
    if order := scale_order(answers):
        return tuple(order)
    # Beside a whole scale, one other answer is a way of passing, such as "I never shop there".
    if len(answers) <= _WHOLE_SCALE or given(column, "missing"):
        return ()
    others = (scale_order([a for a in answers if a != odd], words_only=True) for odd in answers)
    found = [order for order in others if order]
    return tuple(found[0]) if len(found) == 1 else ()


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
        notation=column.notation | {"order": list(order)},
    )


def score_scales(plan: Plan) -> None:
    """Embed an ordered column as the numbers 1, 2, 3…, and not as unrelated levels."""
    columns = [column for column in plan.open("ordinal") if not column.edges]
    for column in columns:
        places = np.arange(1.0, len(column.levels) + 1).tolist()
        plan.transforms[column.name] = Transform(scores=(*places, None))
    told = {name for d in plan.decisions if d.step == "scale" for name in d.columns}
    if names := [column.name for column in columns if column.name not in told]:
        plan.decide(
            "scale",
            names,
            f"The levels of {named(names)} count as the numbers 1, 2, 3… when rows are compared.",
            "They are in order, so neighbours are more alike than the two ends.",
        )
