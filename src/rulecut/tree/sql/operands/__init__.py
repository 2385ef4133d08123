"""A column as SQL: an expression for the values that `column_values` gives, and their literals."""

import math
from collections.abc import Callable, Iterable, Sequence

from sqlglot import exp

from rulecut.data.columns import Column, Derivation
from rulecut.tree.sql.engines import Engine
from rulecut.tree.sql.nodes import Node, Type, binary, case, cast, either, is_null, number
from rulecut.tree.sql.operands.base import Operand
from rulecut.tree.sql.operands.dates import Dates
from rulecut.tree.sql.operands.numbers import Clock, Numbers
from rulecut.tree.sql.operands.words import Words

_ZERO_OR_ONE = frozenset([0, 0.5, math.nextafter(1, 0)])
"""The bounds that tell 0 from 1. A column that is compared with them may be of booleans."""


def operand(
    engine: Engine,
    column: Column,
    stored: Callable[[Column], Node],
    bounds: Sequence[float] | None = None,
    *,
    typed: bool = False,
) -> Operand:
    """``stored`` names a user's column, and ``bounds`` are those with which it will be compared.

    The SQL itself made the columns that are ``typed``, so they need no converting.
    """
    if column.derived:
        if column.derived.how == "choice":
            return Operand(engine, column, _choice(engine, column.derived, stored))
        items = [operand(engine, item, stored, typed=typed) for item in column.derived.sources]
        checks = [check for item in items for check in item.checks]
        return Operand(engine, column, _mean(items, column.derived.mirrors), checks=checks)
    if column.kind == "date":
        return Dates(engine, column, stored(column), list(bounds or ()))
    if column.notation.time == "clock" and not typed:
        return Clock(engine, column, stored(column))
    if column.is_categorical and not column.edges:
        if column.has_text_levels or all(isinstance(level, bool) for level in column.levels):
            return Words(engine, column, stored(column), typed=typed)
        flag = set(column.levels) <= {0, 1}
    else:
        flag = column.flag or bounds == () or not _ZERO_OR_ONE.isdisjoint(bounds or ())
    return Numbers(engine, column, stored(column), typed=typed, flag=flag)


def _mean(items: list[Operand], mirrors: Iterable[float | None]) -> Node:
    """Summed in the order of `rulecut.data.derived`, so that the rounding is the same."""
    terms, counts = [], []
    for item, mirror in zip(items, mirrors, strict=True):
        engine, column, value, known = item.engine, item.column, item.unmarked, item.present
        if column.edges:
            cuts = [binary(exp.LTE, value, item.bound(edge)) for edge in column.edges]
            steps = [(cut, number(code + 1)) for code, cut in enumerate(cuts)]
            value = case(steps, number(len(cuts) + 1))
        if column.is_categorical and not column.edges:
            scores = [
                (literal, number(code + 1 if mirror is None else mirror - (code + 1)))
                for code in range(len(column.levels))
                for literal in item.levels([code])
            ]
            terms.append(case(scores, number(0), of=item.value))
            known = engine.among(item.value, [literal for literal, _ in scores])
        else:
            score = value if mirror is None else binary(exp.Sub, number(mirror), value)
            terms.append(case([(known, score)], number(0)))
        counts.append(case([(known, number(1))], number(0)))
    total = cast(binary(exp.Add, *terms), Type.DOUBLE)
    return binary(exp.Div, total, binary(exp.Nullif, binary(exp.Add, *counts), number(0)))


def _choice(engine: Engine, derivation: Derivation, stored: Callable[[Column], Node]) -> Node:
    """1 or 0. The choice is marked before spaces are dropped, so that those inside it count."""
    (source,) = derivation.sources
    text = engine.written(engine.text(stored(source)))
    separator = derivation.separator
    ends = engine.string(separator)
    enclosed = binary(exp.DPipe, ends, text, ends)
    # LIKE gives some signs a meaning, and a separator may have spaces of its own.
    stop = separator if separator in (";", ",", "|", "/") else "<next>"
    swaps = [(" ", "")] if stop == separator else [(separator, stop), (" ", "")]
    wholes, chosen = sorted(source.notation.whole_choices, key=len, reverse=True), []
    for spelling in derivation.spellings:
        others = [(whole, "<other>") for whole in wholes if spelling in whole != spelling]
        marked = engine.replaced(enclosed, [*others, (spelling, "<chosen>"), *swaps])
        chosen.append(binary(exp.Like, marked, engine.string(f"%{stop}<chosen>{stop}%")))
    marks = [*source.all_marks, *[""] * source.loose]
    listed = [engine.level(mark) for mark in dict.fromkeys(marks)]
    known = engine.among(engine.exact(text), listed, negate=True) if marks else None
    answer = case([(either(chosen), number(1))], number(0))
    return case([(known or is_null(stored(source), negate=True), answer)])
