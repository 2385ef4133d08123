"""Which measures a log gives: recency, frequency and tenure, totals and means, and shares."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rulecut.core.errors import RulecutError
from rulecut.core.notices import collect_notices, notify
from rulecut.core.options import option
from rulecut.data.columns import Column, Notation, Role
from rulecut.data.names import find_name, match_name
from rulecut.tree import notices
from rulecut.tree.questions import Condition
from rulecut.tree.rollup.measures import DAY, Measure, Tally
from rulecut.tree.rollup.roles import STEADY, Log, differing, named, paired, variation
from rulecut.tree.rollup.rollup import Rollup
from rulecut.tree.rollup.tallying import id_texts
from rulecut.tree.scope import Scope, parse_where

_ORDERS = Tally("sum", "one", lines="bought", once=True)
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
        plan = _Plan(Log(frame), per, target)
        rollup = plan.rollup().on(as_of)
        of_customers = ""
        if where is not None:
            lines, of_customers = _parted(where, rollup.apply([frame]), frame)
            rollup = replace(rollup, lines=lines)
        if counted := rollup.counted:
            if not (kept := counted.holds(frame)).any():
                raise RulecutError(f"No line of the log has {counted}.")
            plan = _Plan(Log(frame[kept]), per, target, plan)
            rollup = replace(plan.rollup().on(as_of), lines=rollup.lines)
        if of_customers:
            rollup = replace(rollup, customers=parse_where(of_customers, rollup.apply([frame])))
    for notice in plan.notices():
        notify(notice)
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
    def __init__(self, log: Log, per: str, target: str | None, whole: "_Plan | None" = None):
        """``whole`` is the plan of all lines, if these are only some. It knows the roles better."""
        self.log, self.per = log, find_name(per, list(log.columns), "per")
        self.target = target and match_name(target, list(log.columns))
        if not whole and np.isnan(differing(log.codes[self.per], log.codes[self.per])):
            raise RulecutError(
                f"No {self.per!r} has more than one row, so there is nothing to roll up. Leave "
                f"out {option('per')}, or name the column of customers."
            )
        self.date: str = whole.date if whole else log.date(self.per)
        self.order: str = whole.order if whole else log.order(self.per, self.date)
        customers, key = log.codes[self.per], self.order or self.date
        self.orders = paired(customers, log.codes[key]) if key else np.arange(len(customers))
        self.measures: dict[str, Measure] = {}
        self.renamed: dict[str, str] = {}
        own = [
            name
            for name, column in log.columns.items()
            if name in log.values
            and column.role != "ignore"
            and name not in (self.per, self.order, self.date)
            and log.distinct(name) + column.is_categorical * column.has_missing > 1
        ]
        self.usable = [name for name in own if name == self.target or not self._is_noise(name)]
        self.steady: set[str] = whole.steady if whole else set(filter(self._is_steady, own))
        numbers = [n for n in self.usable if log.columns[n].kind == "numeric"]
        summed = [n for n in numbers if n not in self.steady and not self._is_rate(n)]
        self.quantity = log.quantity(summed)
        products = [n for n in log.labels if n not in numbers and log.distinct(n) >= 5]
        products = sorted(set(products) - {self.per, self.order}, key=log.distinct, reverse=True)
        self.prices = [
            name
            for name in summed
            if name != self.quantity and log.is_unit_price(name, self.quantity, products)
        ]
        self.totals = [(name,) for name in summed if name not in self.prices]
        self.amount = self._amount()
        self.returns = self._returns()

    def rollup(self) -> Rollup:
        self._add("Orders", "the number of orders, without returns", "ratio", _ORDERS)
        for which, reduce in (("last", "max"), ("first", "min")) if self.date else ():
            day = Tally(reduce, "day", (self.date,), lines="bought")  # type: ignore[arg-type]
            self._add(f"Days since {which} order", f"from {self.date}", "days", day)
        for factors in self.totals:
            self._add_total(factors)
        self._add_returned()
        for name in self._categories():
            self._add_shares(name)
        for name in self.usable:
            if name not in self.renamed:
                self._add_other(name)
        log, measures = self.log, tuple(self.measures.values())
        ids = [replace(log.columns[name], **_AS_ID) for name in (self.per, self.order) if name]
        tallies = [tally for measure in measures for tally in measure.tallies]
        used = {self.date, *(n for t in tallies for n in (*t.columns, *(t.level or ())))}
        days = log.values[self.date] // DAY if self.date else np.zeros(1)
        customers, texts = id_texts(log.frame[self.per], ids[0])
        numbered = texts.take(customers[customers >= 0]).to_pandas().str.fullmatch(r"0|[1-9]\d*")
        return Rollup(
            (*ids, *(column for name, column in log.columns.items() if name in used)),
            measures,
            numbered=bool(numbered.all()),
            order=self.order,
            date=self.date,
            day=int(np.nanmax(days)),
            span=int(np.nanmax(days) - np.nanmin(days)),
            returns=self.returns,
            renamed=self.renamed,
        )

    def notices(self) -> list[str]:
        found = [notices.rolled_up(self.per, self.order, self.date)]
        if self.returns and self.returns.holds(self.log.frame).any():
            found.append(notices.returns(str(self.returns)))
        used = {self.per, self.order, self.date, *self.renamed}
        if unused := [name for name in self.log.columns if name not in used]:
            found.append(notices.not_rolled_up(unused))
        return list(found)

    def _is_steady(self, name: str) -> bool:
        """Whether it is a property of the customer, and not of each order or line."""
        log, codes = self.log, self.log.codes[name]
        _, lines = np.unique(paired(self.orders, codes), return_index=True)
        customers = log.codes[self.per][lines]
        return log.columns[name].role == "weight" or variation(codes[lines], customers) < STEADY

    def _is_noise(self, name: str) -> bool:
        """Codes, the parts of the date, and the number of a line within its order."""
        log = self.log
        if log.columns[name].role == "weight":
            return False
        if log.columns[name].notation.time == "clock":
            return True
        if self.date and differing(log.codes[name], log.days(self.date)) == 0:
            return log.columns[name].kind != "date"
        counts = log.is_whole(name) and np.nanmin(log.values[name]) in (0, 1)
        return log.is_code(name) or (counts and differing(log.codes[name], self.orders) == 1)

    def _is_rate(self, name: str) -> bool:
        """Whether only its mean makes sense, as with a discount, a flag, a rating or an age."""
        values, notation = self.log.values[name], self.log.columns[name].notation
        if notation.unit == "%" or named(name, "rate"):
            return True
        if np.nanmin(values) >= 0 and np.nanmax(values) <= 1:
            return True
        within = pd.Series(values).groupby(self.log.codes[self.per]).var().mean()
        return bool(within < 0.02 * np.nanvar(values)) and not named(name, "amount")

    def _amount(self) -> tuple[str, ...]:
        """What a line is worth: the largest amount that is mostly positive, or else a product."""
        log = self.log

        def counts(name: str) -> bool:
            return log.columns[name].in_inertia and name != self.target

        def size(factors: tuple[str, ...]) -> float:
            return float(np.nansum(np.abs(self._product(factors))))

        own = [
            (name,)
            for (name,) in self.totals
            if name != self.quantity
            and not log.columns[name].notation.time
            and np.mean(log.values[name] < 0) < 0.3
        ]
        worth = [(self.quantity, price) for price in self.prices]
        product = max(worth, key=size, default=())
        if product and all(size(factors) < 0.5 * size(product) for factors in own):
            self.totals.insert(0, product)
            own = [product]
        best = max(own, key=lambda f: (named(f[-1], "amount"), size(f)), default=())
        return best if all(map(counts, best)) else ()

    def _returns(self) -> Scope | None:
        """Lines with a negative quantity or amount, or whose type is called a return."""
        ways: list[Condition] = []
        texts = []
        for name in dict.fromkeys(filter(None, [self.quantity, *self.amount])):
            if name != self.target and np.mean(self.log.values[name] < 0) < 0.3:
                ways.append(Condition(column := self.log.columns[name], high=-5e-324))
                texts.append(f"{column.title} < 0")
        for column in (self.log.columns[name] for name in self.usable if name != self.target):
            for code, level in enumerate(column.levels):
                if named(level, "return") and column.name not in self.steady:
                    ways.append(Condition(column, codes=frozenset([code])))
                    texts.append(f"{column.title} = {column.level_title(level)}")
                    self.renamed[column.name] = "Returned %"
        return Scope(tuple(ways), 1, " or ".join(texts)) if ways else None

    def _product(self, factors: tuple[str, ...]) -> np.ndarray:
        return np.prod([self.log.values[name] for name in factors], axis=0)

    def _sum(self, factors: tuple[str, ...]) -> Tally:
        """With enough decimals for the planned lines, as far as a sum of them can be exact."""
        values, decimals = self._product(factors), 2
        values = values[np.isfinite(values)]
        while decimals < 15 and np.abs(values).max() * 10.0**decimals < 1e10:
            scaled = values * 10.0**decimals
            if np.allclose(scaled, np.rint(scaled), rtol=1e-12, atol=0):
                break
            decimals += 1
        steps = [self.log.codes[name] for name in factors]
        once = all(variation(codes, self.orders) < 0.01 for codes in steps) and len(steps) == 1
        return Tally("sum", "amount", factors, decimals, once=once and self.quantity not in factors)

    def _title(self, factors: tuple[str, ...]) -> str:
        return "spend" if factors[1:] else self.log.columns[factors[0]].title

    def _add_total(self, factors: tuple[str, ...]) -> None:
        net = self.returns is not None and factors in (self.amount, (self.quantity,))
        tally, title = replace(self._sum(factors), net=net), self._title(factors)
        about = " × ".join(factors) + ", once for each order" * tally.once + ", less returns" * net
        name = title if title.lower().startswith("total") else f"Total {title}"
        over = 10**tally.decimals
        self._add(name, f"the sum of {about}", "ratio", tally, factors, over=over)
        if factors == self.amount:
            bought = replace(tally, net=False, lines="bought")
            name, about = f"{title[0].upper()}{title[1:]} per order", "without returns"
            self._add(name, about, "ratio", bought, factors, base=_ORDERS, over=over)

    def _whole(self) -> tuple[Tally, str]:
        """What shares are shares of."""
        if self.amount and not (tally := self._sum(self.amount)).once:
            return replace(tally, lines="bought"), self._title(self.amount)
        return Tally("sum", "one", lines="bought"), "lines"

    def _add_returned(self) -> None:
        if self.returns and self.returns.holds(self.log.frame).any():
            bought, title = self._whole()
            returned = replace(bought, lines="returned", net=True)
            about = f"returns, against the {title} bought"
            self._add("Returned %", about, "ratio", returned, base=bought, times=-100)

    def _categories(self) -> list[str]:
        """Those with a few main levels. What varies within orders, as products do, comes first."""
        log, chosen = self.log, list[str]()
        own = [
            name
            for name in self.usable
            if log.columns[name].is_categorical and name not in {*self.steady, *self.renamed}
        ]

        def rank(name: str) -> tuple[bool, float]:
            return not variation(log.codes[name], self.orders) > 0.3, -min(log.distinct(name), 3)

        for name in sorted(own, key=lambda name: (*rank(name), log.distinct(name))):
            column, counts = log.columns[name], np.sort(np.bincount(log.codes[name] + 1)[1:])
            if name == self.target or counts[-_MOST_SHARES:].sum() < 0.4 * counts.sum():
                continue
            finer = any(variation(log.codes[other], log.codes[name]) < STEADY for other in chosen)
            room = sum(log.columns[other].in_inertia for other in chosen) < _MOST_CATEGORIES
            main = counts[-_MOST_SHARES:].sum() >= 0.8 * counts.sum() or not chosen
            if main and not finer and (room or not column.in_inertia):
                chosen.append(name)
        return chosen

    def _add_shares(self, name: str) -> None:
        column, (whole, of) = self.log.columns[name], self._whole()
        counts = np.bincount(self.log.values[name], minlength=len(column.levels) + 1)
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
        column, steady = self.log.columns[name], name in self.steady
        if column.kind == "numeric":
            total = replace(self._sum((name,)), once=False)
            known, over = replace(total, value="known"), 10**total.decimals
            shown = name if steady else f"Mean {column.title}"
            self._add(shown, f"the mean of {name}", "ratio", total, (name,), base=known, over=over)
        elif column.kind == "date":
            if steady and self.date:
                day = Tally("max", "day", (name,))
                self._add(f"Days since {column.title}", f"from {name}", "days", day, (name,))
        elif name == self.target and not steady and self.log.distinct(name) == 2:
            self._add_shares(name)
        elif name == self.target or (steady and self._is_category(name)):
            stamp, shown = Tally("max", "stamp", (name,)), f"Latest {column.title}"
            self._add(name if steady else shown, "on the latest line", "level", stamp, (name,))

    def _is_category(self, name: str) -> bool:
        return self.log.distinct(name) <= min(_MOST_LEVELS, max(5, self.log.distinct(self.per) / 2))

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
        taken = {other.casefold() for other in (*self.measures, self.per)}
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
