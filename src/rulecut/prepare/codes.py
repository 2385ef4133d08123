"""Numbers that are not quantities: codes for no answer, and flags of 0 and 1."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from rulecut.data.columns import Column, number_text
from rulecut.data.suspects import missing_codes
from rulecut.prepare.plan import Plan, given, named, verb
from rulecut.prepare.scales import on_scale


def read_codes(plan: Plan) -> None:
    """Read 99 on a scale from 1 to 5 as missing, also in columns that only describe."""
    groups: dict[tuple[float, ...], list[str]] = defaultdict(list)
    for column in list(plan.columns.values()):
        if column.name in plan.as_is or given(column, "missing", "order"):
            continue
        values = _numbers(plan, column)
        if not (codes := missing_codes(values[np.isfinite(values)])):
            continue
        marks = tuple(map(number_text, codes))
        if column.is_categorical:
            plan.revise(on_scale(column, tuple(x for x in column.levels if x not in codes), marks))
        else:
            marks = (*column.missing_marks, *marks)
            plan.revise(replace(column, has_missing=True, missing_marks=marks))
        groups[tuple(codes)].append(column.name)
    for found, names in groups.items():
        plan.decide(
            "missing",
            names,
            f"In {named(names)}, {named(found)} {verb(found, 'is', 'are')} read as missing.",
            f"{verb(found, 'It is a usual code', 'They are usual codes')} for no answer, and "
            f"{verb(found, 'stands', 'stand')} apart from all the other values.",
        )


def _numbers(plan: Plan, column: Column) -> np.ndarray:
    """Those among which a code could hide: plain numbers, and ordered levels that are numbers."""
    if column.kind == "numeric" and "time" not in column.notation:
        return plan.with_extremes(column)
    if column.kind == "ordinal" and all(type(level) is int for level in column.levels):
        return np.array([*column.levels, np.nan], float)[plan.sampled(column)]
    return np.empty(0)


def mark_flags(plan: Plan) -> None:
    """Rules then say ``x = 1`` for ``x > 0.5``."""
    for column in list(plan.columns.values()):
        if column.kind == "numeric" and column.name not in plan.as_is:
            values = plan.sampled(column)
            if _is_flag(values) and _is_flag(plan.values(column)):
                plan.revise(replace(column, notation=column.notation | {"flag": True}))


def _is_flag(values: np.ndarray) -> bool:
    return bool(((values == 0) | (values == 1) | np.isnan(values)).all())
