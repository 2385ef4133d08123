"""Which of a log's columns describe the customer, which add up, and what a line is worth."""

import numpy as np
import pandas as pd

from rulecut.core.errors import RulecutError
from rulecut.core.options import option
from rulecut.data.names import find_name, match_name
from rulecut.tree.questions import Condition
from rulecut.tree.rollup.measures import Tally
from rulecut.tree.rollup.roles import STEADY, Log, differing, named, paired, variation
from rulecut.tree.scope import Scope

Factors = tuple[str, ...]
"""A column, or a quantity and a price."""


class Amounts:
    def __init__(self, log: Log, per: str, target: str | None) -> None:
        self.log, self.per = log, find_name(per, list(log.columns), "per")
        self.target = target and match_name(target, list(log.columns))
        customers = log.codes[self.per]
        if np.isnan(differing(customers, customers)):
            raise RulecutError(
                f"No {self.per!r} has more than one row, so there is nothing to roll up. Leave "
                f"out {option('per')}, or name the column of customers."
            )
        self.date = log.date(self.per)
        self.order = log.order(self.per, self.date)
        key = self.order or self.date
        self.orders = paired(customers, log.codes[key]) if key else np.arange(len(customers))
        self.usable = [
            name
            for name, column in log.columns.items()
            if name in log.values
            and column.role != "ignore"
            and name not in (self.per, self.order, self.date)
            and log.distinct(name) + column.is_categorical * column.has_missing > 1
            and (name == self.target or not self._is_noise(name))
        ]
        self.steady = set(filter(self._is_steady, self.usable))
        numbers = [name for name in self.usable if log.columns[name].kind == "numeric"]
        summed = [name for name in numbers if name not in self.steady and not self._is_rate(name)]
        self.quantity = log.quantity(summed)
        if set(summed) <= {self.quantity}:  # A subscription costs the same each time.
            fees = (n for n in numbers if named(n, "amount") or named(n, "price"))
            summed = list(dict.fromkeys([*summed, *fees]))
            self.steady -= set(summed)
        products = [n for n in log.labels if n not in (*numbers, self.per, self.order)]
        products = sorted((n for n in products if log.distinct(n) >= 5), key=log.distinct)[::-1]
        self.prices = [
            name
            for name in summed
            if name != self.quantity and log.is_unit_price(name, self.quantity, products)
        ]
        self.totals: list[Factors] = [(name,) for name in summed if name not in self.prices]
        self.amount = self._amount()
        self.returns = self._returns()

    def _is_steady(self, name: str) -> bool:
        """Whether it is a property of the customer, and not of each order or line."""
        log, lines = self.log, self._unrepeated(name)
        within = variation(log.codes[name][lines], log.codes[self.per][lines])
        return log.columns[name].role == "weight" or within < STEADY

    def _unrepeated(self, name: str) -> np.ndarray:
        """A line for each value within each order."""
        return np.unique(paired(self.orders, self.log.codes[name]), return_index=True)[1]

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
        if named(name, "amount") or named(name, "quantity"):
            return False
        if self.log.is_scale(name) or (np.nanmin(values) >= 0 and np.nanmax(values) <= 1):
            return True
        lines = self._unrepeated(name)
        within = pd.Series(values[lines]).groupby(self.log.codes[self.per][lines]).var().mean()
        return bool(within < 0.02 * np.nanvar(values))

    def _amount(self) -> Factors:
        """What a line is worth: the largest amount that is mostly positive, or else a product."""
        log = self.log

        def counts(name: str) -> bool:
            return log.columns[name].in_inertia and name != self.target

        def size(factors: Factors) -> float:
            return float(np.nansum(np.abs(self._product(factors))))

        own: list[Factors] = [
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
        return Scope(tuple(ways), 1, " or ".join(texts)) if ways else None

    def _product(self, factors: Factors) -> np.ndarray:
        return np.prod([self.log.values[name] for name in factors], axis=0)

    def total(self, factors: Factors) -> Tally:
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
