"""What is made for sharing holds only aggregates: no id, no single row and no rare level."""

import re
from collections.abc import Mapping, Set
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from rulecut.assess.words import FEWEST_QUOTED
from rulecut.core.notices import as_notice
from rulecut.data.table import with_text_names
from rulecut.pipeline.result import Result

HIDDEN = "…"
_QUOTED = re.compile(r"""(?<!\w)(['"])(.+?)\1(?!\w)""")


@dataclass(frozen=True)
class Discretion:
    """What may be said of one table outside a rule. With ``show_rows``, everything may."""

    show_rows: bool
    rare: Mapping[str, Set[str]]
    """By column, the levels that few rows have."""

    @classmethod
    def of(cls, result: Result) -> "Discretion":
        """A sample never has more of a level than its table, so it errs on the safe side."""
        rare = {}
        for name, values in () if result.show_rows else with_text_names(result.shown_frame).items():
            if isinstance(levels := values.array, pd.Categorical):
                counts = np.bincount(levels.codes + np.intp(1), None, len(levels.categories) + 1)
                rare[str(name)] = set(map(str, levels.categories[counts[1:] < FEWEST_QUOTED]))
        return cls(result.show_rows, rare)

    def enough(self, rows: float) -> bool:
        """Whether a figure that rests on so many rows may be shown."""
        return self.show_rows or rows >= FEWEST_QUOTED

    def allows(self, column: str, level: object) -> bool:
        return self.show_rows or str(level) not in self.rare.get(column, ())


class Censor:
    """Takes the cells that it quotes out of a notice. Those of old folders do not say which."""

    def __init__(self, result: Result, discretion: Discretion) -> None:
        self._result, self._discretion = result, discretion

    def __call__(self, notice: str) -> str:
        if self._discretion.show_rows:
            return notice
        return _QUOTED.sub(
            lambda quoted: f"'{HIDDEN}'" if self._is_private(quoted[2]) else quoted[0],
            as_notice(notice).shared,
        )

    def _is_private(self, text: str) -> bool:
        if any(column.name == text for column in self._result.columns):
            return False
        rare = self._discretion.rare.values()
        return any(text in levels for levels in rare) or bool((self._ids == text).any())

    @cached_property
    def _ids(self) -> pd.Index:
        named = self._result.table["id_column"] is not None
        return self._result.frame.index.astype(str) if named else pd.Index([])
