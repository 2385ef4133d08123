"""The weights that the user gives to columns."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from numbers import Real

from rulecut.core.errors import RulecutError
from rulecut.core.options import option
from rulecut.data.columns import number_text
from rulecut.data.names import by_column, find_names
from rulecut.prepare.plan import Plan, named, verb

_KEYWORD = "column_weights"
_LEAST, _MOST = 1e-6, 1e6


def checked(weights: Mapping[str, float] | None) -> dict[str, float]:
    if not isinstance(weights, Mapping | None):
        raise RulecutError(
            f"{option(_KEYWORD)} takes a weight for each column, as in "
            f"{option(_KEYWORD, {'age': 2})}, not {weights!r}."
        )
    for name, weight in (weights or {}).items():
        number = isinstance(weight, Real) and not isinstance(weight, bool)
        if not number or not (weight == 0 or _LEAST <= weight <= _MOST):
            raise RulecutError(
                f"{option(_KEYWORD)} takes 0, or a number from {number_text(_LEAST)} to "
                f"{_MOST:,.0f}, but {name!r} has {weight!r}."
            )
    return {name: float(weight) for name, weight in (weights or {}).items()}


def of_own_columns(plan: Plan, weights: dict[str, float]) -> dict[str, float]:
    """The entries that name the user's own columns. The others may name derived ones."""
    own = {}
    for name, weight in weights.items():
        with suppress(RulecutError):
            find_names(name, list(plan.frame), _KEYWORD)
            own[name] = weight
    return own


def weigh(plan: Plan, weights: dict[str, float]) -> None:
    """A pattern passes over the columns that do not count in the inertia; a name may not."""
    names = list({**dict.fromkeys(plan.frame), **plan.columns})
    counted = {name for name, column in plan.columns.items() if column.in_inertia}
    for key in weights:
        if not counted & set(found := find_names(key, names, _KEYWORD)):
            raise RulecutError(
                f"{option(_KEYWORD)} names {named(found)}, which {verb(found, 'does', 'do')} not "
                "count when rows are compared."
            )
    by_name = {n: w for n, w in by_column(weights, names, _KEYWORD).items() if n in counted}
    for name, weight in by_name.items():
        column = plan.columns[name]
        if weight:
            plan.revise(replace(column, weight=column.weight * weight))
        else:
            plan.revise(replace(column, role="rules_only" if column.in_rules else "aside"))
    plan.wanted |= by_name.keys()
    if by_name and not any(column.in_inertia for column in plan.columns.values()):
        raise RulecutError(f"{option(_KEYWORD)} gives every column the weight 0.")
    for weight in dict.fromkeys(by_name.values()):
        same = [name for name in by_name if by_name[name] == weight]
        plan.decide(
            "weight",
            same,
            f"{named(same)} {verb(same, 'has', 'have')} the weight {number_text(weight)} when "
            "rows are compared, in place of 1.",
            "You asked for that.",
            f"To change it, use {option(_KEYWORD)}.",
        )
