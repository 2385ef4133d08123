"""The outcome as numbers, and the rows that are held out to measure it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from rulecut.core.compute.seeds import stream
from rulecut.core.errors import RulecutError
from rulecut.core.options import option
from rulecut.core.phrases import choices
from rulecut.data.columns import USABLE_KINDS, Column, declared_columns, level_key, number_text
from rulecut.data.derived import column_values
from rulecut.data.series import describe
from rulecut.data.table import described, row_weights, weight_column, with_text_names

HELD_OUT = 0.3
OTHER = "(all others)"
_LEAST_ROWS = 40
_LEAST_CASES = 10
"""The rows that a level needs to be predicted."""
_MOST_LEVELS = 20
_TAIL = 0.01
_YES = ("yes", "true", "y", "t", "1", "1.0")


@dataclass(frozen=True)
class Target:
    name: str
    kind: Literal["flag", "category", "number"]
    levels: tuple[str, ...]
    """What each column of ``values`` is the indicator of. A number has the one level ``""``."""
    values: np.ndarray
    weights: np.ndarray
    """0 where the outcome is missing."""
    aim: np.ndarray
    """What the segments are to differ in: ``values``, but one score for an ordered category, and
    a number with its extremes drawn in."""
    missing: int

    def take(self, rows: np.ndarray) -> "Target":
        return replace(
            self, values=self.values[rows], weights=self.weights[rows], aim=self.aim[rows]
        )


def read_target(frame: pd.DataFrame, name: str, prepared: Iterable[Column] = ()) -> Target:
    """A flag stands for the level that means yes, or else for its rarer level.

    The column is read as ``prepared`` has it, where a code such as 99 may stand for no answer.
    """
    rows = with_text_names(frame)
    if name not in rows:
        raise RulecutError(
            f"{option('target')}: the table has no column {name!r}. {choices(name, rows)}"
        )
    column, values = describe(rows[name], declared_columns(frame).get(name))
    if column.kind == "date" or column.kind not in USABLE_KINDS:
        raise RulecutError(
            f"{option('target')} takes a flag, a category or a number, and {name!r} is read as "
            f"{column.kind}."
        )
    if own := next((each for each in prepared if each.name == name), None):
        column, values = own, column_values(own, rows)
    known = values < len(column.levels) if column.is_categorical else np.isfinite(values)
    weights = row_weights(weight_column(frame), len(frame))
    missing, weights = int(np.count_nonzero(weights[~known])), weights * known
    if (count := np.count_nonzero(weights)) < _LEAST_ROWS:
        raise RulecutError(
            f"{name!r} is known in {count} rows. To find rules for it and check them on other "
            f"rows takes at least {_LEAST_ROWS}."
        )
    distinct, counts = np.unique(values[weights > 0], return_counts=True)
    if len(distinct) < 2:
        raise RulecutError(f"{name!r} is the same in every row, so no segments can differ in it.")
    if not column.is_categorical and len(distinct) > 2:
        numbers = np.where(known, values, 0.0)[:, None]
        aim = _drawn_in(numbers, values[weights > 0])
        return Target(name, "number", ("",), numbers, weights, aim, missing)

    common = np.sort(np.argsort(-counts, kind="stable")[:_MOST_LEVELS])
    common = common[counts[common] >= _LEAST_CASES]
    rest = count - counts[common].sum()
    if len(common) + (rest >= _LEAST_CASES) < 2 or 2 * rest > count:
        raise RulecutError(
            f"{name!r} has too few rows of each value to be predicted. That takes two values with "
            f"{_LEAST_CASES} rows each, and at most {_MOST_LEVELS} that cover half of the rows."
        )
    levels = [
        str(column.levels[value]) if column.is_categorical else number_text(value)
        for value in distinct[common]
    ]
    marks = values[:, None] == distinct[common]
    if rest:
        levels, marks = [*levels, OTHER], np.column_stack([marks, known & ~marks.any(axis=1)])
    if len(levels) == 2:
        yes = [i for i, level in enumerate(levels) if level_key(level) in _YES]
        event = yes[0] if yes else int(weights @ marks[:, 1] <= weights @ marks[:, 0])
        flags = marks[:, [event]] * 1.0
        return Target(name, "flag", (levels[event],), flags, weights, flags, missing)
    aim = values[:, None] * 1.0 if column.kind == "ordinal" else marks * 1.0
    return Target(name, "category", tuple(levels), marks * 1.0, weights, aim, missing)


def _drawn_in(numbers: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Winsorised, so that a few rows cannot decide the rules, unless they are all that varies."""
    low, high = np.quantile(known, [_TAIL, 1 - _TAIL])
    return np.clip(numbers, low, high) if low < high else numbers


def held_out(frame: pd.DataFrame, name: str, seed: int | None) -> np.ndarray:
    """Whether each row is kept from the rules: the same share of the rows of each level.

    The draw follows what a row holds and not where it stands. So when rules are kept and measured
    again on a table that has grown or been sorted, nearly the same rows are held out.
    """
    target = read_target(frame, name)
    typed = sorted(described(frame, ("active", "rules_only")), key=lambda pair: pair[0].name)
    cells = [
        np.array([*map(str, column.levels), "", ""], object)[values]
        if column.is_categorical
        else values
        for column, values in typed
    ]
    level = np.zeros(len(frame)) if target.kind == "number" else _codes(target.values)
    content = pd.util.hash_pandas_object(
        pd.DataFrame(dict(enumerate([*cells, level]))), index=False
    )
    salt = stream(seed, "held out").integers(2**63)
    copies = pd.DataFrame({"row": content, "copy": content.groupby(content).cumcount() + salt})
    draws = pd.util.hash_pandas_object(copies, index=False)
    places = draws.groupby(np.where(target.weights > 0, level, -1)).rank(pct=True)
    return (places.to_numpy() > 1 - HELD_OUT) & (target.weights > 0)


def _codes(marks: np.ndarray) -> np.ndarray:
    return marks @ np.arange(1, marks.shape[1] + 1)
