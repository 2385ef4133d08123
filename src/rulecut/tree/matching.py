"""The columns that rules need, found in new rows."""

from collections.abc import Callable, Sequence
from dataclasses import fields, is_dataclass, replace
from typing import Any

import pandas as pd

from rulecut.core.errors import RulecutError
from rulecut.core.phrases import listing
from rulecut.data.columns import Column
from rulecut.data.series import match_columns


def with_index(frame: pd.DataFrame) -> pd.DataFrame:
    """The reader makes a table's id its index, and a condition or a roll-up may ask about it."""
    name = frame.index.name
    return frame if name is None or name in frame else frame.reset_index()


def with_columns(part: Any, change: Callable[[Column], Column]) -> Any:
    """Any part of a tree, with each of the user's own columns in it changed."""
    if isinstance(part, Column) and not part.derived:
        return change(part)
    if isinstance(part, tuple):
        return tuple(with_columns(item, change) for item in part)
    if not is_dataclass(part) or isinstance(part, type):
        return part
    own = {field.name: getattr(part, field.name) for field in fields(part)}
    return replace(part, **{name: with_columns(value, change) for name, value in own.items()})


def matched(frame: pd.DataFrame, columns: Sequence[Column]) -> pd.DataFrame:
    """The user's own ``columns`` under their names in training, as `encode` takes them."""
    if any(column.name == frame.index.name for column in columns):
        frame = with_index(frame)
    frame = match_columns(frame, columns)
    if absent := [column.name for column in columns if column.name not in frame]:
        raise RulecutError(f"The rules need columns that the table lacks: {listing(absent)}.")
    return frame
