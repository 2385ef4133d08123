"""How a log becomes one row for each customer. A tree holds this, and so takes the raw log."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from rulecut.core.errors import RulecutError
from rulecut.core.notices import as_notice, notify
from rulecut.core.options import option
from rulecut.data.columns import ATTRS_KEY, Column
from rulecut.tree import notices
from rulecut.tree.matching import matched
from rulecut.tree.questions import Condition, known, moment_text
from rulecut.tree.rollup.measures import DAY, OTHER, Measure, Tally, stamp_base
from rulecut.tree.rollup.tallying import Customers, Lines, Totals
from rulecut.tree.scope import Scope

_SCOPES = ("returns", "lines", "customers")
_YEAR = 366


@dataclass(frozen=True)
class Rollup:
    """Made by `plan_rollup`. Days are counted from 1970, in UTC."""

    columns: tuple[Column, ...]
    """The log's columns, with the customer's id first."""
    measures: tuple[Measure, ...]
    """The first is the number of orders."""
    numbered: bool = False
    """Whether the customers' ids are whole numbers."""
    order: str = ""
    date: str = ""
    day: int = 0
    """The day that recency counts from. A log that goes on later moves it, unless it is fixed."""
    fixed: bool = False
    """Whether the user set the day. Later lines then do not count."""
    span: int = 0
    """The days from the first planned line to the last."""
    returns: Scope | None = None
    lines: Scope | None = None
    """The lines that the user's condition lets through."""
    customers: Scope | None = None
    """The part of that condition which asks about the measures."""
    renamed: dict[str, str] = field(default_factory=dict)
    """For a column of the log, the measure that best stands for it."""

    def __str__(self) -> str:
        text = f"Each row is one {self.columns[0].title}, summed up from a log."
        return f"{text} Days count back from {day_text(self.day)}." if self.date else text

    @property
    def per(self) -> str:
        return self.columns[0].name

    @property
    def by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    @property
    def tallies(self) -> list[Tally]:
        own = [tally for measure in self.measures for tally in measure.tallies]
        return list(dict.fromkeys([*own, *[self.last_day] * self.counts_days]))

    @property
    def counts_days(self) -> bool:
        return any(measure.how == "days" for measure in self.measures)

    @property
    def last_day(self) -> Tally:
        return Tally("max", "day", (self.date,))

    @property
    def counted(self) -> Scope | None:
        """The lines that count, if not all do."""
        if not self.fixed:
            return self.lines
        date = self.by_name[self.date]
        early = Condition(date, high=(self.day + 1) * DAY, missing=True)
        return Scope((early,), 1, f"{date.title} ≤ {day_text(self.day)}") & self.lines

    @property
    def scope(self) -> Scope | None:
        """The customers who get a segment, if not all do. It applies to the result of `apply`."""
        if (counted := self.counted) is None:
            return self.customers
        some = known(self.measures[0].column)
        return Scope((some,), 1, f"some line has {counted}") & self.customers

    @property
    def sources(self) -> list[Column]:
        """The columns that a log must have."""
        tallies = self.tallies
        names = {self.per, *(name for tally in tallies for name in tally.columns)}
        names |= {tally.level[0] for tally in tallies if tally.level}
        if any(tally.once for tally in tallies):
            names |= {self.order, self.date}
        if any(tally.value == "stamp" for tally in tallies):
            names.add(self.date)
        asked = [c for scope in (self.counted, self.returns) if scope for c in scope.columns]
        own = [column for column in self.columns if column.name in names]
        rest = {column.name: column for column in asked if column.name not in names}
        return [*own, *rest.values()]

    def only(self, names: Collection[str]) -> "Rollup":
        """Enough of it to give these measures."""
        kept = replace(self, measures=tuple(m for m in self.measures if m.column.name in names))
        signed = any(tally.net or tally.lines != "all" for tally in kept.tallies)
        return kept if signed else replace(kept, returns=None)

    def on(self, as_of: object) -> "Rollup":
        """The same, as things stood at the end of a day. None leaves it as it is."""
        if as_of is None:
            return self
        if not self.date:
            raise RulecutError(f"{option('as_of')} needs a log that has a date on its lines.")
        try:
            day = pd.to_datetime(str(as_of), format="ISO8601").date()
            days = int(np.datetime64(day, "D").astype(int))
        except (TypeError, ValueError) as error:
            raise RulecutError(
                f"{option('as_of')} takes a day such as 2024-03-31, not {as_of!r}."
            ) from error
        return replace(self, day=days, fixed=True)

    def apply(self, frames: Iterable[pd.DataFrame]) -> pd.DataFrame:
        """A typed frame with a row for each customer, by id, from batches of raw or typed lines.

        A customer none of whose lines count has only missing values, and is outside `scope`.
        """
        sources, counted, columns = self.sources, self.counted, self.by_name
        customers, totals = Customers(self.columns[0], self.numbered), Totals(self.tallies)
        about: dict[str, Any] = {"notices": [], "source": {}}
        nameless, left_out, first = 0, 0, np.inf
        for batch in frames:
            about |= batch.attrs.get(ATTRS_KEY, {})
            frame = matched(batch, sources)
            owners = customers.of(frame[self.per])
            kept = owners >= 0
            nameless += int(np.sum(~kept))
            if counted:
                counts = counted.holds(frame)
                left_out, kept = left_out + int(np.sum(kept & ~counts)), kept & counts
            if kept.any():
                frame = frame if kept.all() else frame[kept]
                returned = self.returns.holds(frame) if self.returns else np.full(len(frame), False)
                lines = Lines(frame, columns, self.date * (self.date in frame), returned)
                totals.add(owners[kept], lines, self.order)
                if self.date in frame:
                    first = np.fmin.reduce(lines.read(self.date) // DAY, initial=first)
        if not len(customers):
            raise RulecutError(f"No line of the log has a {self.per!r}.")
        if nameless:
            notify(notices.lines_without_customer(self.per, nameless))
        if left_out:
            notify(notices.lines_left_out(str(counted), left_out))
        tallied = totals.finished(len(customers))
        day = self._day(tallied[self.last_day], first) if self.counts_days else self.day
        data = {m.column.name: self._values(m, tallied, day) for m in self.measures}
        rolled = pd.DataFrame(data, customers.index(), copy=False).sort_index()
        described = [_as_found(m.column, rolled[m.column.name]) for m in self.measures]
        id = Column(self.per, "id", "ignore", "names the rows", alias=self.columns[0].alias)
        about["source"] = about["source"] | {"day": day}
        about["notices"] = [said for said in about["notices"] if self.is_concerned(said)]
        rolled.attrs[ATTRS_KEY] = about | {"columns": [c.to_json() for c in (id, *described)]}
        return rolled

    def is_concerned(self, said: str) -> bool:
        """Whether a notice from reading the log still matters once it is rolled up."""
        notice, used = as_notice(said), {column.name for column in self.sources}
        about_lines = notice.code in ("many_levels", "repeated_ids", "empty_ids", "names_rows")
        return not about_lines and (not notice.columns or not used.isdisjoint(notice.columns))

    def settled(self, rolled: pd.DataFrame) -> "Rollup":
        """With the day that `apply` found, which a sample of the lines may have missed."""
        return replace(self, day=rolled.attrs[ATTRS_KEY]["source"]["day"])

    def _day(self, last_days: np.ndarray, first: float) -> int:
        days = last_days[~np.isnan(last_days)]
        last = int(days.max()) if len(days) else self.day
        day = self.day if self.fixed else max(self.day, last)
        if not self.fixed and len(days) >= 20:
            usual = int(np.quantile(days, 0.99, method="lower"))
            if last - usual > _YEAR:
                raise RulecutError(
                    f"The last {self.date!r} is {day_text(last)}, and nearly every customer's "
                    f"lines end by {day_text(usual)}. Correct it, or give the day that recency "
                    f"counts from with {option('as_of', day_text(usual))}."
                )
        notify(notices.counted_from(self.date, day_text(day), self.fixed))
        if len(days) and not self.span / 1.5 - 7 <= last - first <= self.span * 1.5 + 7:
            notify(notices.other_span(self.date, int(last - first) + 1, self.span + 1))
        return day

    def _values(self, measure: Measure, tallied: Mapping[Tally, np.ndarray], day: int) -> Any:
        own = tallied[measure.tally]
        if measure.how == "level":
            column = measure.column
            codes = np.nan_to_num(own % stamp_base(column), nan=-1).astype(int)
            levels, ordered = list(column.levels), column.kind == "ordinal"
            if (unseen := codes > len(levels)).any():
                codes[unseen] = -1 if ordered else len(levels)
                levels += [] if ordered else [OTHER]
            return pd.Categorical.from_codes(codes, levels, ordered)
        if measure.how == "days":
            values = day - own
        else:
            base = tallied[measure.base] if measure.base else np.ones(len(own))
            values = own * measure.times / (np.where(base == 0, np.nan, base) * measure.over) + 0.0
        whole = (values == np.rint(values)).all() and (np.abs(values) < 2**53).all()
        return values.astype(np.int64) if whole else values

    def to_json(self) -> dict[str, Any]:
        own = {key: [part.to_json() for part in getattr(self, key)] for key in _LISTS}
        own |= {key: (scope := getattr(self, key)) and scope.to_json() for key in _SCOPES}
        return vars(self) | own

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Rollup":
        own: dict[str, Any] = {key: data[key] and Scope.from_json(data[key]) for key in _SCOPES}
        own |= {key: tuple(map(part.from_json, data[key])) for key, part in _LISTS.items()}
        return cls(**data | own)


_LISTS: dict[str, type[Column] | type[Measure]] = {"columns": Column, "measures": Measure}


def day_text(day: int) -> str:
    return moment_text(day * DAY)


def _as_found(column: Column, values: pd.Series) -> Column:
    if values.nunique(dropna=not column.is_categorical) <= 1:
        return replace(column, kind="constant", role="ignore", reason="one value throughout")
    levels = tuple(values.cat.categories) if column.is_categorical else ()
    return replace(column, levels=levels, has_missing=bool(values.hasnans))
