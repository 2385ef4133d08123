"""What the rows are: how much each weighs, and whether it answered enough to be placed."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from rulecut.core.errors import RulecutError
from rulecut.core.notices import notify
from rulecut.data.columns import ATTRS_KEY, Column, declared_columns
from rulecut.data.names import find_names
from rulecut.data.table import with_text_names
from rulecut.prepare import notices
from rulecut.prepare.draft import FEWEST_ROWS
from rulecut.prepare.names import words
from rulecut.tree.scope import Scope

_WEIGHT = r"(weight(ing)?s?|wg?h?ts?|gewicht(ung)?|poids|ponder\w+|pesos?)"
_OF_A_SURVEY = r"(survey|sampling|design|fnl|poststrat\w*|rak(ed|ing)|rim|respondent|p)"


def with_weight(frame: pd.DataFrame, *, keep: Sequence[str] = ()) -> pd.DataFrame:
    """The frame with its survey weight in that role, if one column plainly is that.

    Its name must say so, or be just "weight" where a questionnaire's rows average 1 in it. Any
    doubt gives a notice. ``keep`` names columns that the user wants as they are.
    """
    declared = declared_columns(frame)
    if any(column.role == "weight" for column in declared.values()):
        return frame
    columns, plain, doubtful = _undecided(frame, keep), [], []
    cells = with_text_names(frame)
    for column in (column for column in columns if column.kind == "numeric"):
        name = "".join(word for word in words(column.name) if not word.isdigit())
        says_so = re.fullmatch(f"{_OF_A_SURVEY}{_WEIGHT}|{_WEIGHT}{_OF_A_SURVEY}", name)
        if not (says_so or re.fullmatch(_WEIGHT, name) or re.search("wei?g?h?t$|^wt", name)):
            continue
        values = cells[column.name].to_numpy(float, na_value=np.nan)
        if not (np.isfinite(values).all() and values.min() >= 0 and values.any()):
            doubtful += [column.name] * bool(says_so)
            continue
        around_one = abs(values.mean() - 1) < 0.05
        survey = _is_questionnaire(cells, columns)
        if says_so or (around_one and (survey or abs(values.mean() - 1) < 0.001)):
            plain.append(column.name)
        elif around_one or (survey and (values % 1).any() and values.max() > 5 * values.min()):
            doubtful.append(column.name)
    if len(plain) == 1:
        notify(notices.survey_weight(plain[0]))
    elif plain or doubtful:
        notify(notices.possible_weight(plain or doubtful, counts=not plain))
    if not plain:
        return frame
    for name in plain:
        declared[name] = replace(
            declared[name],
            role="weight" if len(plain) == 1 else "ignore",
            reason="a survey's weight",
        )
    frame = frame.copy(deep=False)
    stored = [column.to_json() for column in declared.values()]
    frame.attrs[ATTRS_KEY] = {**frame.attrs[ATTRS_KEY], "columns": stored}
    return frame


def enough_answers(frame: pd.DataFrame, *, keep: Sequence[str] = ()) -> Scope | None:
    """The rows that answered half of the questions, or None if no others are to be left out.

    The questions are the columns that most rows fill in, but for those that ``keep`` names. In a
    table that is no questionnaire, a quarter of them is enough. Gaps that are scattered leave
    nobody out: far more rows must fall short than chance would have.
    """
    columns = [column for column in _undecided(frame, keep, chosen=True) if len(column.levels) != 1]
    frame = with_text_names(frame)
    if not any(frame[column.name].hasnans for column in columns):
        return None
    known = frame[[column.name for column in columns]].notna()
    shares = known.mean()
    shares = shares[shares > 0.5]
    if len(shares) < 6 or len(frame) < FEWEST_ROWS:
        return None
    least = math.ceil(len(shares) / (2 if _is_questionnaire(frame, columns) else 4))
    short = int((known[shares.index].sum(axis=1) < least).sum())
    by_chance = np.ones(1)  # The chances of 0, 1, 2… answers, were the gaps independent.
    for share in shares:
        by_chance = np.convolve(by_chance, [1 - share, share])
    expected = len(frame) * by_chance[:least].sum()
    if short <= 5 * expected + 3 * (expected > 0.001):
        return None
    notify(notices.too_few_answers(short, least, len(shares)))
    return Scope.answering([c for c in columns if c.name in shares.index], least)


def _undecided(frame: pd.DataFrame, keep: Sequence[str], *, chosen: bool = False) -> list[Column]:
    """The active columns that ``keep`` does not name; if ``chosen``, also those listed for use."""
    columns = [
        c for c in declared_columns(frame).values() if c.role == "active" and c.name in frame
    ]
    names, kept = [str(name) for name in frame], set()
    for pattern in keep:
        with suppress(RulecutError):  # It may name a derived column, and `prepare` checks it.
            kept.update(find_names(pattern, names, "insist"))
    return [c for c in columns if c.name not in kept and (chosen or "role" not in c.given)]


def _is_questionnaire(frame: pd.DataFrame, columns: list[Column]) -> bool:
    """Whether there are five or more columns of a few answers, and they are most of them."""
    few = sum(frame[column.name].iloc[:5000].nunique() <= 12 for column in columns)
    return few >= max(5, 0.6 * len(columns))
