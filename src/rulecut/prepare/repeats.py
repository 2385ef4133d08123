"""What several columns say in the same rows, counted once."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from rulecut.data.columns import Column
from rulecut.data.copies import Transform
from rulecut.prepare.plan import Plan, named, verb
from rulecut.prepare.relations import Relations

_FEWEST_ROWS = 10
_SAME_LEVEL = 0.98
_SAME_NUMBER = 0.999
_MOST_NUMBERS = 500


def drop_repeated_numbers(plan: Plan) -> None:
    """Of numbers that are one measure in different units, keep the first."""
    columns = [column for column in plan.columns.values() if column.kind == "numeric"]
    columns = [c for c in columns if c.in_inertia and len(np.unique(plan.sampled(c))) > 3]
    if not 1 < len(columns) <= _MOST_NUMBERS or len(plan.sample) < 3 * _FEWEST_ROWS:
        return
    z = np.array([_standardised(plan, column) for column in columns])
    same = np.abs(z @ z.T) >= _SAME_NUMBER
    for i, column in enumerate(columns):
        later = [columns[j].name for j in np.flatnonzero(same[i]) if j > i]
        if later and plan.columns[column.name].in_inertia:
            _drop(plan, later, column.name)


def _standardised(plan: Plan, column: Column) -> np.ndarray:
    values = plan.transforms.get(column.name, Transform())(plan.sampled(column))
    known = np.isfinite(values)
    values = np.where(known, values - values[known].min(), 0)
    values /= values.max() or 1
    values = np.where(known, values - values[known].mean(), 0)
    return values / (np.linalg.norm(values) or 1)


def _drop(plan: Plan, names: list[str], kept: str) -> None:
    if names := plan.those_to_set_aside(names):
        plan.leave_out(
            "repeat",
            names,
            f"{verb(names, 'It repeats', 'They repeat')} {kept!r}, which would otherwise count "
            "more than once.",
        )


def count_levels_once(plan: Plan, relations: Relations) -> None:
    """Where levels of several columns mark the same rows, only the plainest counts."""
    places = [
        (plan.columns[name], code)
        for name, size in zip(relations.names, np.diff(relations.starts), strict=True)
        for code in range(size)
    ]
    totals, rows = relations.totals, relations.rows
    used = np.bincount(relations.owner, totals > 0)[relations.owner]
    coded = np.array([column.is_categorical for column, _ in places], bool)
    own = np.array([not column.derived and column.kind != "ordinal" for column, _ in places], bool)
    own &= np.array([column.in_inertia for column, _ in places], bool)
    fit = own & (coded | (used == 2)) & (np.minimum(totals, rows - totals) >= _FEWEST_ROWS)
    spread = np.sqrt(totals * (rows - totals))
    same = rows * relations.counts - np.outer(totals, totals) >= _SAME_LEVEL * np.outer(
        spread, spread
    )
    same &= np.outer(fit, fit) & (relations.owner[:, None] != relations.owner)

    def plainness(i: int) -> tuple[int, ...]:
        column, code = places[i]
        is_gap = column.is_categorical and code == len(column.levels)
        lengths = sum(len(str(level)) for level in column.levels)
        return column.name not in plan.as_is, is_gap, used[i], not coded[i], lengths, i

    repeats: dict[str, dict[int, int]] = defaultdict(dict)
    for i in sorted(np.flatnonzero(same.any(axis=1)).tolist(), key=plainness):
        column, code = places[i]
        plainest = min([i, *np.flatnonzero(same[i]).tolist()], key=plainness)
        if plainest != i and column.name not in plan.as_is:
            repeats[column.name][code] = plainest

    told: dict[int, list[str]] = defaultdict(list)
    whole: dict[str, list[str]] = defaultdict(list)
    for name, lost in repeats.items():
        start = relations.starts[relations.names.index(name)]
        left = np.where(relations.owner == relations.owner[start], totals, 0)[start:]
        left[list(lost)] = 0
        if np.count_nonzero(left) > 1:
            plan.transforms[name] = _without(plan.columns[name], list(lost), left)
            for code, plainest in lost.items():
                told[plainest].append(name)
                _link(plan, plan.columns[name], code, *places[plainest])
        else:
            whole[places[min(lost.values())][0].name].append(name)
    for name, names in whole.items():
        _drop(plan, names, name)
    for plainest, names in told.items():
        code = next(code for code, kept in repeats[names[0]].items() if kept == plainest)
        names.sort(key=relations.names.index)
        kept, its_code = places[plainest]
        plan.decide(
            "repeat",
            names,
            f"That {_state(kept, its_code)} counts once, and not again in {named(names)}.",
            f"In the same rows {_state(plan.columns[names[0]], code)}"
            f"{verb(names, '', ', and so on')}, so that one fact would otherwise "
            f"count {verb(names, 'twice', f'{len(names) + 1} times')}.",
        )


def _link(plan: Plan, column: Column, code: int, plainest: Column, its_code: int) -> None:
    """Where two levels mark exactly the same rows, a tree asks about the plainest."""
    named_levels = code < len(column.levels) and its_code < len(plainest.levels)
    if named_levels and plan.columns[plainest.name].in_rules:
        rows = plan.values(column) == code
        if np.array_equal(rows, plan.values(plainest) == its_code):
            links = [*column.notation.get("same_as", ()), [code, plainest.name, its_code]]
            plan.revise(replace(column, notation=column.notation | {"same_as": links}))
            plan.wanted.add(plainest.name)


def _state(column: Column, code: int) -> str:
    if not column.is_categorical:
        return f"{column.name!r} has its {('lower', 'higher')[code > 0]} value"
    level = repr(column.levels[code]) if code < len(column.levels) else "missing"
    return f"{column.name!r} is {level}"


def _without(column: Column, codes: list[int], counts: np.ndarray) -> Transform:
    """These levels count as the commonest of the others."""
    merged = np.arange(len(column.levels) + 1)
    merged[codes] = counts.argmax()
    return Transform(merged=tuple(merged.tolist()))
