"""Which measures a log gives: recency, frequency and tenure, totals and means, and shares."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rulecut.core.errors import RulecutError
from rulecut.core.notices import collect_notices, notify
from rulecut.core.options import option
from rulecut.data.columns import Column, Notation, Role
from rulecut.data.written.spelling import matches
from rulecut.tree import notices
from rulecut.tree.rollup.amounts import Amounts, Factors
from rulecut.tree.rollup.measures import DAY, Measure, Tally
from rulecut.tree.rollup.roles import STEADY, Log, variation
from rulecut.tree.rollup.rollup import Rollup
from rulecut.tree.rollup.tallying import id_texts
from rulecut.tree.scope import Scope, parse_where

_ORDERS = Tally("sum", "one", lines="bought", once=True)
_WHOLE = r"(0|[1-9]\d*)(\.0*)?"
_RETURNED = "Returned %"
_MOST_LEVELS = 60
_MOST_CATEGORIES, _MOST_SHARES = 3, 6


def plan_rollup(
    frame: pd.DataFrame,
    per: str,
    *,
    as_of: object = None,
    where: str | None = None,
    target: str | None = None,
) -> Rollup:
    """From a typed log, or a sample of its lines.

    What ``where`` asks about the log's columns selects lines, and what it asks about the measures
    selects customers. A ``target`` among the log's columns gives one measure, which
    `Rollup.renamed` names, and the others are made without it.
    """
    with collect_notices():
        plan = _Plan(Amounts(Log(frame), per, target), np.full(len(frame), True))
        rollup = plan.rollup().on(as_of)
        of_customers = ""
        if where is not None:
            lines, of_customers = _parted(where, rollup.apply([frame]), frame)
            rollup = replace(rollup, lines=lines)
        if counted := rollup.counted:
            if not (kept := counted.holds(frame)).any():
                raise RulecutError(f"No line of the log has {counted}.")
            plan = _Plan(plan.amounts, kept)
            rollup = replace(plan.rollup().on(as_of), lines=rollup.lines)
        if of_customers:
            rollup = replace(rollup, customers=parse_where(of_customers, rollup.apply([frame])))
    plan.notify()
    return rollup


def _parted(where: str, rolled: pd.DataFrame, log: pd.DataFrame) -> tuple[Scope | None, str]:
    """The part of a condition that is about lines, and the text of that about customers."""
    lines, customers = None, []
    for term in parse_where(where, rolled, log, strict=False).terms():
        names = {column.name for column in term.columns}
        if names <= {rolled.index.name, *rolled}:
            customers.append(f"({term})" if len(term.parts) > 1 else str(term))
        elif names <= {log.index.name, *map(str, log)}:
            lines = lines & parse_where(str(term), log, strict=False)
        else:
            raise RulecutError(
                f"In {option('where')}, {str(term)!r} asks about both lines and customers. Join "
                "such conditions with 'and'."
            )
    return lines, " and ".join(customers)


class _Plan:
    """The measures for the ``kept`` lines. All lines show what the columns are."""

    def __init__(self, amounts: Amounts, kept: np.ndarray) -> None:
        self.amounts, self.log, self.kept = amounts, amounts.log, kept
        self.measures: dict[str, Measure] = {}
        self.renamed: dict[str, str] = {}
        self._add("Orders", "the number of orders, without returns", "ratio", _ORDERS)
        if date := amounts.date:
            last = Tally("max", "day", (date,), lines="bought")
            self._add("Days since last order", f"from {date}", "days", last)
            self._add("Days since first order", f"from {date}", "days", replace(last, reduce="min"))
        for factors in amounts.totals:
            self._add_total(factors)
        self._add_returned()
        for name in self._categories():
            self._add_shares(name)
        for name in amounts.usable:
            if name not in self.renamed or (name in amounts.prices and name != amounts.target):
                self._add_other(name)

    def rollup(self) -> Rollup:
        log, amounts, measures = self.log, self.amounts, tuple(self.measures.values())
        ids = [
            replace(log.columns[name], **_AS_ID) for name in (amounts.per, amounts.order) if name
        ]
        tallies = [tally for measure in measures for tally in measure.tallies]
        used = {amounts.date, *(n for t in tallies for n in (*t.columns, *(t.level or ())))}
        customers, texts = id_texts(log.frame[amounts.per], ids[0])
        known = customers >= 0
        days = log.values[amounts.date][self.kept & known] // DAY if amounts.date else np.empty(0)
        days = days[~np.isnan(days)] if np.isfinite(days).any() else np.zeros(1)
        return Rollup(
            (*ids, *(self._stored(name) for name in log.columns if name in used)),
            measures,
            numbered=bool(matches(texts.take(np.unique(customers[known])), _WHOLE).all()),
            order=amounts.order,
            date=amounts.date,
            day=int(days.max()),
            span=int(np.ptp(days)),
            returns=amounts.returns,
            renamed=self.renamed,
        )

    def _stored(self, name: str) -> Column:
        """A database may hold a column of 0 and 1 as booleans."""
        column, values = self.log.columns[name], self.log.values[name]
        flag = column.kind == "numeric" and bool(np.isin(values[values == values], (0, 1)).all())
        return replace(column, flag=flag)

    def notify(self) -> None:
        amounts = self.amounts
        notify(notices.rolled_up(amounts.per, amounts.order, amounts.date))
        if once := [factors[0] for factors in amounts.totals if amounts.total(factors).once]:
            notify(notices.once_an_order(once))
        if _RETURNED in self.measures:
            notify(notices.returns(str(amounts.returns)))
        used = {amounts.per, amounts.order, amounts.date, *self.renamed}
        if unused := [name for name in self.log.columns if name not in used]:
            notify(notices.not_rolled_up(unused))

    def _title(self, factors: Factors) -> str:
        return "spend" if factors[1:] else self.log.columns[factors[0]].title

    def _add_total(self, factors: Factors) -> None:
        net = self.amounts.returns is not None and factors in (
            self.amounts.amount,
            (self.amounts.quantity,),
        )
        tally, title = replace(self.amounts.total(factors), net=net), self._title(factors)
        about = " × ".join(factors) + ", once for each order" * tally.once + ", less returns" * net
        name = title if title.lower().startswith("total") else f"Total {title}"
        over = 10**tally.decimals
        self._add(name, f"the sum of {about}", "ratio", tally, factors, over=over)
        if factors == self.amounts.amount:
            bought = replace(tally, net=False, lines="bought")
            name, about = f"{title[0].upper()}{title[1:]} per order", "without returns"
            self._add(name, about, "ratio", bought, factors, base=_ORDERS, over=over)

    def _whole(self) -> tuple[Tally, str]:
        """What shares are shares of."""
        if self.amounts.amount and not (tally := self.amounts.total(self.amounts.amount)).once:
            return replace(tally, lines="bought"), self._title(self.amounts.amount)
        return Tally("sum", "one", lines="bought"), "lines"

    def _add_returned(self) -> None:
        if self.amounts.returns and self.amounts.returns.holds(self.log.frame).any():
            bought, title = self._whole()
            returned = replace(bought, lines="returned", net=True)
            about = f"returns, against the {title} bought"
            self._add(_RETURNED, about, "ratio", returned, base=bought, times=-100)
            types = (c.name for c in self.amounts.returns.columns if c.is_categorical)
            self.renamed |= dict.fromkeys(types, _RETURNED)

    def _categories(self) -> list[str]:
        """Those with a few main levels. What varies within orders, as products do, comes first."""
        log, chosen = self.log, list[str]()
        own = [
            name
            for name in self.amounts.usable
            if log.columns[name].is_categorical
            and name not in {*self.amounts.steady, *self.renamed}
        ]

        def rank(name: str) -> tuple[bool, float]:
            return not variation(log.codes[name], self.amounts.orders) > 0.3, -min(
                log.distinct(name), 3
            )

        for name in sorted(own, key=lambda name: (*rank(name), log.distinct(name))):
            column, counts = (
                log.columns[name],
                np.sort(np.bincount(log.codes[name][self.kept] + 1)[1:]),
            )
            few = np.count_nonzero(counts) + column.has_missing < 2
            if (
                few
                or name == self.amounts.target
                or counts[-_MOST_SHARES:].sum() < 0.4 * counts.sum()
            ):
                continue
            finer = any(variation(log.codes[other], log.codes[name]) < STEADY for other in chosen)
            room = sum(log.columns[other].in_inertia for other in chosen) < _MOST_CATEGORIES
            main = counts[-_MOST_SHARES:].sum() >= 0.8 * counts.sum() or not chosen
            if main and not finer and (room or not column.in_inertia):
                chosen.append(name)
        return chosen

    def _add_shares(self, name: str) -> None:
        column, (whole, of) = self.log.columns[name], self._whole()
        counts = np.bincount(self.log.values[name][self.kept], minlength=len(column.levels) + 1)
        ranked = [int(c) for c in np.argsort(-counts[:-1], kind="stable") if counts[c]]
        if np.count_nonzero(counts) == 2:
            codes = ranked[-1:]  # The other level's share follows from it.
        else:
            codes = [code for code in ranked[:_MOST_SHARES] if counts[code] >= 0.02 * counts.sum()]
        titles = [column.level_title(column.levels[code]) for code in codes]
        clear = all(len(title) > 3 and title[0].isalpha() for title in titles) and len(codes) > 1
        for code, title in zip(codes, titles, strict=True):
            shown = f"{title} % of {of}" if clear else f"{column.title} {title} % of {of}"
            about, tally = f"where {column.title} is {title}", replace(whole, level=(name, code))
            weight = 1 / len(codes)
            self._add(shown, about, "ratio", tally, (name,), weight, base=whole, times=100)

    def _add_other(self, name: str) -> None:
        column, steady = self.log.columns[name], name in self.amounts.steady
        if column.kind == "numeric":
            total = replace(self.amounts.total((name,)), once=False)
            known, over = replace(total, value="known"), 10**total.decimals
            shown = name if steady else f"Mean {column.title}"
            self._add(shown, f"the mean of {name}", "ratio", total, (name,), base=known, over=over)
        elif column.kind == "date":
            if steady and self.amounts.date:
                day = Tally("max", "day", (name,))
                self._add(f"Days since {column.title}", f"from {name}", "days", day, (name,))
        elif name == self.amounts.target and not steady and self.log.distinct(name) == 2:
            self._add_shares(name)
        elif name == self.amounts.target or (steady and self._is_category(name)):
            stamp, shown = Tally("max", "stamp", (name,)), f"Latest {column.title}"
            self._add(name if steady else shown, "on the latest line", "level", stamp, (name,))

    def _is_category(self, name: str) -> bool:
        return self.log.distinct(name) <= min(
            _MOST_LEVELS, max(5, self.log.distinct(self.amounts.per) / 2)
        )

    def _add(
        self,
        name: str,
        reason: str,
        how: Any,
        tally: Tally,
        sources: tuple[str, ...] = (),
        weight: float = 1.0,
        **formula: Any,
    ) -> None:
        """It takes its role, its weight and its titles from the columns that it stands for."""
        own = [self.log.columns[source] for source in sources]
        role: Role = next((c.role for c in own if c.role != "active"), "active")
        taken = {other.casefold() for other in (*self.measures, self.amounts.per)}
        while name.casefold() in taken:
            name = f"{name} ({own[0].title if own else 'rolled up'})"
        column = Column(
            name, "numeric", role, reason, weight=weight * (own[-1].weight if own else 1)
        )
        if sources == (name,):
            aliases = own[0].level_aliases
            column = replace(column, alias=own[0].alias, level_aliases=aliases, given=own[0].given)
        if how == "level":
            column = replace(column, kind=own[0].kind, levels=tuple(map(str, own[0].levels)))
        elif own and own[-1].notation.time and not tally.level:
            column = replace(column, notation=Notation(time=own[-1].notation.time))
        self.measures[name] = Measure(column, how, tally, **formula)
        self.renamed = dict.fromkeys(sources[-1:], name) | self.renamed


_AS_ID: dict[str, Any] = {
    "kind": "id",
    "role": "ignore",
    "levels": (),
    "spellings": {},
    "edges": (),
}
