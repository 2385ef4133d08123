"""What is made for sharing holds only aggregates: no id, no single row and no rare level."""

import re
from functools import cached_property

import pandas as pd

from rulecut.assess.words import FEWEST_QUOTED
from rulecut.core.notices import as_notice
from rulecut.pipeline.result import Result

HIDDEN = "…"
_QUOTED = re.compile(r"""(?<!\w)(['"])(.+?)\1(?!\w)""")


class Discretion:
    """What may be said of one table outside a rule. With ``show_rows``, everything may."""

    def __init__(self, result: Result, *, show_rows: bool) -> None:
        self._result, self.show_rows = result, show_rows

    def enough(self, rows: float) -> bool:
        """Whether a figure that rests on so many rows may be shown."""
        return self.show_rows or rows >= FEWEST_QUOTED

    def allows(self, column: str, level: object) -> bool:
        return self.show_rows or str(level) not in self._rare.get(column, ())

    def text(self, notice: str) -> str:
        """A notice without the cells that it quotes. Those of old folders do not say which."""
        if self.show_rows:
            return notice
        return _QUOTED.sub(
            lambda quoted: f"'{HIDDEN}'" if self._is_private(quoted[2]) else quoted[0],
            as_notice(notice).shared,
        )

    def _is_private(self, text: str) -> bool:
        if any(column.name == text for column in self._result.columns):
            return False
        return any(text in levels for levels in self._rare.values()) or text in self._ids

    @cached_property
    def _ids(self) -> pd.Index:
        named = self._result.table["id_column"] is not None
        return self._result.frame.index.astype(str) if named else pd.Index([])

    @cached_property
    def _rare(self) -> dict[str, set[str]]:
        """A sample never has more of a level than its table, so it errs on the safe side."""
        frame, rare = self._result.shown_frame, {}
        for name in frame.select_dtypes("category"):
            counts = frame[name].value_counts()
            rare[name] = set(map(str, counts.index[counts < FEWEST_QUOTED]))
        return rare
