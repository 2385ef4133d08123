"""Numbers that are not quantities: codes for no answer, flags of 0 and 1, and coded categories."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import replace
from functools import cache, partial

import numpy as np

from rulecut.data.columns import Column, number_text
from rulecut.data.suspects import missing_codes
from rulecut.prepare import notices
from rulecut.prepare.draft import FEWEST_ROWS, Draft, is_answer_scale
from rulecut.prepare.names import battery, words
from rulecut.prepare.ordinals import on_scale
from rulecut.prepare.relations import binned, differs

_MONEY = {"price", "cost", "fee", "amount", "spend", "spent", "paid", "charge", "revenue", "sales"}
_CATEGORY = {
    *("code", "type", "category", "kind", "group", "segment", "cluster", "channel", "status"),
    *("region", "state", "country", "department", "party", "race", "ethnicity", "religion"),
    *("sex", "gender", "marital", "marriage", "occupation", "brand", "browser", "reason"),
}


def read_missing_codes(draft: Draft) -> None:
    """Read 99 on a scale from 1 to 5 as missing. A suspect that nothing bears out stays a value."""
    numbers = {
        column.name: values
        for column in draft.columns.values()
        if column.name not in draft.as_is and not {"missing", "order"} & set(column.given)
        if len(values := _numbers(draft, column))
    }
    sure = {
        name: [code for code in codes if _is_code(draft, draft.columns[name], values, code, codes)]
        for name, values in numbers.items()
        for codes in [missing_codes(values)]
    }
    in_use = Counter(code for codes in sure.values() for code in codes)
    groups: dict[tuple[float, ...], list[str]] = defaultdict(list)
    for name, values in numbers.items():
        column = draft.columns[name]
        usual = [code for code, times in in_use.items() if times > 1 and code not in sure[name]]
        codes = sorted([*sure[name], *_borrowed(draft, column, values, usual, sure[name])])
        if not codes:
            continue
        marks = tuple(map(number_text, codes))
        if column.is_categorical:
            draft.revise(on_scale(column, tuple(x for x in column.levels if x not in codes), marks))
        else:
            marks = (*column.missing_marks, *marks)
            draft.revise(replace(column, has_missing=True, missing_marks=marks))
        groups[tuple(codes)].append(name)
    for found, names in groups.items():
        draft.decide(notices.missing_codes(names, found))


def _numbers(draft: Draft, column: Column) -> np.ndarray:
    """Those among which a code could hide: plain numbers, and ordered levels that are numbers."""
    if column.kind == "ordinal" and all(type(level) is int for level in column.levels):
        values = np.array([*column.levels, np.nan], float)[draft.sampled(column)]
    elif column.kind == "numeric" and not column.notation.time:
        values = draft.sampled(column)
        if draft.sample is not draft.frame and not np.isnan(values).all():
            every = draft.values(column)
            beyond = (every < np.nanmin(values)) | (every > np.nanmax(values))
            values = np.append(values, every[beyond])
    else:
        return np.empty(0)
    return values[np.isfinite(values)]


def _is_code(
    draft: Draft, column: Column, values: np.ndarray, code: float, suspects: list[float]
) -> bool:
    """Whether the rest of the data says that the column cannot really have this value."""
    rest = values[~np.isin(values, suspects)]
    if code < 0 <= rest.min():
        return not _is_money(column, rest) or code <= -99
    if _is_money(column, rest):
        return False
    if is_answer_scale(rest) and np.diff(np.unique(rest)).min() == 1 and abs(rest).min() <= 1:
        return True
    if abs(code) < 10 * np.abs(rest).max():
        return False
    # A real value of that size would show in the other columns. So does "does not apply", but
    # there another column has nothing in those rows.
    rows = draft.sampled(column) == code
    return any(_is_absent_in(draft, other, rows) for other in _others(draft, column)) or not (
        _stands_out(draft, column, rows)
    )


def _borrowed(
    draft: Draft, column: Column, values: np.ndarray, usual: list[float], own: list[float]
) -> list[float]:
    """Codes that other columns use, where they lie apart from this one's values too."""
    present = [code for code in usual if (values == code).any()]
    rest = np.unique(values[~np.isin(values, [*present, *own])]) if present else np.empty(0)
    if len(rest) < 2 or _is_money(column, rest):
        return []
    step = np.diff(rest).max()
    return [
        code
        for code in present
        if max(rest[0] - code, code - rest[-1]) > step
        if is_answer_scale(rest) or not _stands_out(draft, column, draft.sampled(column) == code)
    ]


def _is_money(column: Column, values: np.ndarray) -> bool:
    """Prices often end in 99."""
    if is_answer_scale(values) and np.abs(values).max() <= 10:
        return False
    in_cents = np.allclose(values, values.round(2), 0) and not np.allclose(
        values, values.round(1), 0
    )
    return (
        column.notation.unit not in (None, "%") or in_cents or bool(_MONEY & {*words(column.name)})
    )


def _others(draft: Draft, column: Column) -> list[Column]:
    return [other for other in draft.columns.values() if other.name != column.name]


def _stands_out(draft: Draft, column: Column, rows: np.ndarray) -> bool:
    others = (c for c in _others(draft, column) if c.role != "ignore")
    return any(differs(rows, binned(draft.numbers(c), c.is_categorical)) for c in others)


def _is_absent_in(draft: Draft, other: Column, rows: np.ndarray) -> bool:
    """Whether the rows in which a count is 0, or a column is empty, are most of these rows."""
    if other.role == "ignore" or other.flag:
        return False
    values = draft.numbers(other)
    empty = np.isnan(values) | ((values == 0) & (np.nanmax(values, initial=0) > 1))
    return bool(rows[empty].all() and 2 * empty.sum() > rows.sum())


def read_level_codes(draft: Draft, spared: Collection[str]) -> None:
    """Rules then say ``x = 1`` for ``x > 0.5``, and profiles give shares in place of a mean."""
    whole = {
        column.name: levels
        for column in draft.columns.values()
        if column.kind == "numeric" and not (column.notation.time or column.notation.unit)
        if column.name not in draft.as_is and column.role != "ignore"
        if _whole_levels(draft.sampled(column)) and (levels := _whole_levels(draft.values(column)))
    }
    scores, coded = cache(partial(_scores, draft)), []
    for name, levels in whole.items():
        column, own = draft.columns[name], words(name)
        if set(levels) <= {0, 1}:
            draft.revise(replace(column, flag=True))
        if set(levels) <= {0, 1} or len(levels) < 2 or "kind" in column.given or name in spared:
            continue
        # Where many columns have the same numbers, those are the points of a rating.
        alike = [other for other in whole if whole[other] == levels]
        rating = len(alike) > 3 and len(levels) > 3
        stem = battery(name)
        in_battery = rating and stem and all(o in alike for o in whole if battery(o) == stem)
        named = (
            len(own) <= 2 and _CATEGORY & set(own) and 0 <= levels[0] < 2 * len(levels) - levels[-1]
        )
        from_one = levels == list(range(1, len(levels) + 1))
        if levels in ([1, 2], [-1, 1]) or (named and not rating):
            coded.append((column, levels))
        elif from_one and not in_battery:
            names, others = scores()
            if _has_no_order(draft.sampled(column), others[:, names != name]):
                coded.append((column, levels))
    for column, levels in coded:
        gaps = bool(np.isnan(draft.values(column)).any())
        reason = "whole numbers that are codes"
        draft.revise(
            replace(column, kind="nominal", levels=tuple(levels), has_missing=gaps, reason=reason)
        )
    if coded:
        draft.decide(notices.level_codes([column.name for column, _ in coded]))


def _whole_levels(values: np.ndarray) -> list[int]:
    """The distinct values, if they are a few small whole numbers."""
    known = values[~np.isnan(values)]
    if not len(known) or np.abs(known).max() > 30 or (known != known.round()).any():
        return []
    return (np.flatnonzero(np.bincount(known.astype(int) + 30)) - 30).tolist()


def _scores(draft: Draft) -> tuple[np.ndarray, np.ndarray]:
    """The columns that have an order, with their ranks standardised and their gaps at 0."""
    names, scores = [], [np.zeros(len(draft.sample))]
    for column in draft.columns.values():
        if column.role != "ignore" and (column.kind != "nominal" or len(column.levels) <= 2):
            codes = binned(draft.numbers(column), column.is_categorical)
            z = np.where(
                codes >= 0, codes - codes[codes >= 0].sum() / max((codes >= 0).sum(), 1), 0
            )
            names.append(column.name)
            scores.append(z / (z.std() or 1))
    return np.array(names), np.column_stack(scores)[:, 1:]


def _has_no_order(values: np.ndarray, others: np.ndarray) -> bool:
    """Whether other columns follow the levels, but neither in a line nor in a smooth curve."""
    known = ~np.isnan(values)
    codes, rows = values[known].astype(int) - 1, int(known.sum())
    counts = np.bincount(codes)
    if rows < FEWEST_ROWS or not 2 < len(counts) <= 11 or not (others.size and counts.all()):
        return False
    others, root = others[known] - others[known].mean(axis=0), np.sqrt(counts)[:, None]
    means = np.eye(len(counts))[codes].T @ others / root
    curves = np.vander(np.linspace(-1, 1, len(counts)), (len(counts) + 1) // 2, True) * root
    between = np.sum(means**2, axis=0)
    related = between > 0.02 * rows + 6 * len(counts)
    if not related.any():
        return False
    by_degree = np.sum((np.linalg.qr(curves)[0].T @ means[:, related]) ** 2, axis=1)
    shares = by_degree / between[related].sum()
    return bool(shares[1] < 0.5 and shares.sum() < 0.75)
