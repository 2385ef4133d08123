"""Each question counts once at most, and less the fewer rows and columns it tells of."""

from dataclasses import replace

import numpy as np

from rulecut.data.columns import Column
from rulecut.data.copies import Transform
from rulecut.data.scales import is_no_answer
from rulecut.prepare import notices
from rulecut.prepare.draft import RARE, Draft
from rulecut.prepare.logarithms import is_lumpy
from rulecut.prepare.relations import CLOSE, UNRELATED, Relations


def count_each_once(draft: Draft) -> None:
    """A column's inertia becomes twice the chance that two answers differ, and at most 1.

    That is 1 for a measure, a region or an even yes-or-no, and 0.19 for a yes that one row in
    twenty gives. A gap lies at the mean, so only the rows that have an answer bring inertia.
    """
    for column in list(draft.columns.values()):
        if column.name in draft.as_is or not (column.in_inertia or column.role == "aside"):
            continue
        transform = draft.transform(column)
        values = transform(draft.sampled(column))
        if column.is_categorical and not transform.scores:
            column = replace(column, plain_levels=True)
            counts = _answers(draft, column, values)
        else:
            counts = np.unique(values[~np.isnan(values)], return_counts=True)[1]
        shares = counts / max(counts.sum(), 1)
        inertia = min(1, 2 * np.sum(shares * (1 - shares))) * counts.sum() / len(values)
        weight = column.weight * max(round(float(inertia), 3), 0.001)
        draft.columns[column.name] = replace(column, weight=weight)


def count_by_relation(draft: Draft, relations: Relations) -> None:
    """A column counts less if others hardly go with it, unless it holds groups of its own.

    Otherwise the search would pick among many equally good splits on such columns, by chance.
    """
    counted = np.array([draft.columns[name].in_inertia for name in relations.names], bool)
    if relations.rows < 100 or counted.sum() < 3:
        return
    closest = np.sort(relations.closeness() * counted, axis=1)[:, -2:].mean(axis=1)
    if not (enough := min(CLOSE, closest[counted].max())) > UNRELATED:
        return
    loose = []
    for name, share in zip(relations.names, (closest / enough).round(2), strict=True):
        column = draft.columns[name]
        own = column.in_inertia and not column.derived and name not in draft.as_is | draft.wanted
        if own and share < 1 and not is_lumpy(draft, column):
            draft.columns[name] = replace(column, weight=column.weight * max(float(share), 0.25))
            loose.append(name)
    if loose:
        draft.decide(notices.loosely_related(loose), "insist")


def skip_non_answers(draft: Draft) -> None:
    """The level "Don't know" stays in rules and profiles, but is compared as a gap."""
    found: dict[str, list[str]] = {}
    for column in draft.open("nominal"):
        gap = len(column.levels)
        if "missing" in column.given:
            continue
        titles = [column.level_title(level) for level in column.levels]
        skipped = [code for code, title in enumerate(titles) if is_no_answer(title)]
        if gap - len(skipped) > 1 and np.isin(draft.sampled(column), skipped).mean() >= RARE:
            merged = tuple(gap if code in skipped else code for code in range(gap + 1))
            draft.transforms[column.name] = Transform(merged=merged)
            found[column.name] = [titles[code] for code in skipped]
    if found:
        draft.decide(notices.no_answers(list(found), sorted(set().union(*found.values()))))


def _answers(draft: Draft, column: Column, codes: np.ndarray) -> np.ndarray:
    """The rows of each level. A gap is one only if it is rare, or the "no" of a box to tick."""
    counts = np.bincount(codes, minlength=len(column.levels) + 1)
    used = np.flatnonzero(counts[:-1])
    if counts[-1] < RARE * len(codes) or len(used) < 2:
        return counts
    used = used[1:] if len(used) == 2 else used  # Of two answers, one says all.
    variances = counts[used] * (counts[:-1].sum() - counts[used])
    indicators = zip(used.tolist(), (variances / variances.sum()).tolist(), strict=True)
    transform = draft.transform(column)
    draft.transforms[column.name] = replace(transform, indicators=tuple(indicators))
    return counts[:-1]
