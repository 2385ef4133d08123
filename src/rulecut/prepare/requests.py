"""What the user asks of columns: weights, an outcome, and the columns to assign rows by."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from numbers import Real

import pandas as pd

from rulecut.core.errors import RulecutError
from rulecut.core.options import option
from rulecut.data.names import by_column, find_name, find_names
from rulecut.prepare import notices
from rulecut.prepare.draft import Draft
from rulecut.prepare.notices import named, verb


def listed(patterns: Sequence[str], names: Sequence[str], keyword: str) -> set[str]:
    """The columns that an option names."""
    given = [patterns] if isinstance(patterns, str) else patterns
    if not isinstance(given, list | tuple | set | pd.Index):
        raise RulecutError(f"{option(keyword)} takes a list of columns, not {patterns!r}.")
    return {name for pattern in given for name in find_names(pattern, names, keyword)}


def outcomes(draft: Draft, target: str | None) -> list[str]:
    """The target, which then only describes; or else the columns that the user made describe."""
    if target is None:
        return [n for n, c in draft.columns.items() if c.role == "describe" and "role" in c.given]
    names = list(draft.columns.keys() & {find_name(target, list(draft.frame), "target")})
    draft.cast(names, "describe")
    return names


def assign_by(draft: Draft, patterns: Sequence[str]) -> None:
    names = listed(patterns, list(draft.frame), "assign_by")
    if not names:
        return
    if unusable := sorted(names - draft.columns.keys()):
        raise RulecutError(
            f"{option('assign_by')} names {named(unusable)}, which no rule can ask about."
        )
    others = [column for name, column in draft.columns.items() if name not in names]
    if not any(column.in_inertia for column in others):
        raise RulecutError(f"{option('assign_by')} leaves no column to compare the rows on.")
    draft.cast([column.name for column in others if column.in_inertia], "inertia_only")
    draft.cast([column.name for column in others if column.role == "rules_only"], "aside")
    draft.cast(names, "rules_only")
    draft.wanted |= names
    draft.decide(notices.assigned_by([name for name in draft.columns if name in names]))


def checked_weights(weights: Mapping[str, float] | None) -> dict[str, float]:
    if not isinstance(weights, Mapping | None):
        raise RulecutError(
            f"{option('column_weights')} takes a weight for each column, as in "
            f"{option('column_weights', {'age': 2})}, not {weights!r}."
        )
    for name, weight in (weights or {}).items():
        number = isinstance(weight, Real) and not isinstance(weight, bool)
        if not number or not (weight == 0 or 1e-6 <= weight <= 1e6):
            raise RulecutError(
                f"{option('column_weights')} takes 0, or a number from 0.000001 to 1,000,000, but "
                f"{name!r} has {weight!r}."
            )
    return {name: float(weight) for name, weight in (weights or {}).items()}


def weights_of_own_columns(draft: Draft, weights: dict[str, float]) -> dict[str, float]:
    """The entries that name the user's own columns. The others may name derived ones."""
    own = {}
    for name, weight in weights.items():
        with suppress(RulecutError):
            find_names(name, list(draft.frame), "column_weights")
            own[name] = weight
    return own


def weigh(draft: Draft, weights: dict[str, float]) -> None:
    """A pattern passes over the columns that do not count in the inertia; a name may not."""
    names = list({**draft.columns, **dict.fromkeys(draft.frame)})
    counted = {name for name, column in draft.columns.items() if column.in_inertia}
    for key in weights:
        if not counted & set(found := find_names(key, names, "column_weights")):
            raise RulecutError(
                f"{option('column_weights')} names {named(found)}, which "
                f"{verb(found, 'does', 'do')} not count when rows are compared."
            )
    by_name = {n: w for n, w in by_column(weights, names, "column_weights").items() if n in counted}
    for name, weight in by_name.items():
        column = draft.columns[name]
        if weight:
            draft.revise(replace(column, weight=column.weight * weight))
        else:
            draft.cast([name], "rules_only" if column.in_rules else "aside")
    draft.wanted |= by_name.keys()
    if by_name and not any(column.in_inertia for column in draft.columns.values()):
        raise RulecutError(f"{option('column_weights')} gives every column the weight 0.")
    for weight in dict.fromkeys(by_name.values()):
        draft.decide(notices.weighed([n for n in by_name if by_name[n] == weight], weight))
