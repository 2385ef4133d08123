"""A table whose columns are named but not yet typed, whatever it was read from."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from rulecut.core.errors import RulecutError
from rulecut.core.limits import MAX_COLUMNS
from rulecut.core.notices import as_notice
from rulecut.data.read.grid.cells import About, Cells, Places

_MOST_PROBLEMS = 50

Row = list[str]
Wanted = Mapping[str, str] | None
"""For new rows: the names that are needed, each with its label. Other columns may be left unread,
and their faults are no errors."""


@dataclass
class Grid:
    data: dict[str, pa.ChunkedArray | pd.Series]
    """Texts from a file, or the columns of a frame."""
    rows: int
    places: Places = field(default_factory=Places)
    row_names: str | None = None
    """The column that the source itself sets apart: an index, or an unnamed first column."""
    about: dict[str, About] = field(default_factory=lambda: defaultdict(About))
    renamed: dict[str, str] = field(default_factory=dict)
    """For each name that the user gave, the one in the file's header that it replaces."""
    source: dict[str, Any] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """Faulty rows. They are set aside only so that the columns' problems can be told with them."""

    def refuse(self, problems: Iterable[object] = ()) -> None:
        """Raise one error for all that is wrong with the table, if anything is."""
        found = [*self.problems, *map(str, problems)]
        if not found:
            return
        if len(found) > 1:
            rest = [f"And {len(found) - _MOST_PROBLEMS:,} more."] * (len(found) > _MOST_PROBLEMS)
            lines = [f"It has {len(found):,} problems.", *found[:_MOST_PROBLEMS], *rest]
            found = ["\n- ".join(lines)]
        garbled = [x for x in self.notices if as_notice(x).code == "not_utf8"]
        raise RulecutError("\n".join([*found, *garbled]))

    def cells(self, name: str, most: int | None = None) -> Cells:
        """One column, or ``most`` rows spread evenly over it."""
        data = self.data[name]
        if most is not None and self.rows > most:
            rows = np.linspace(0, self.rows - 1, most).astype(np.int64)
            data = data.take(rows)
        return Cells(name, data, self.places, self.about[name])

    def pop(self, name: str) -> Cells:
        """One column, whose memory is freed once the caller is done with it."""
        cells = self.cells(name)
        del self.data[name]
        return cells


def check_width(count: int, wanted: Wanted) -> None:
    if count > MAX_COLUMNS * (1 if wanted is None else 100):
        raise RulecutError(
            f"The table has {count:,} columns, and the limit is {MAX_COLUMNS:,}. Save it with "
            "fewer columns, or turn it round if its rows are the variables."
        )
