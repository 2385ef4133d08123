"""What the columns of a log are: which is the order, the date, the quantity and the price.

The evidence is how much a column varies within an order, a customer or a product. Names only
settle what the values leave open.
"""

import re
from collections.abc import Iterable
from functools import cached_property

import numpy as np
import pandas as pd

from rulecut.core.notices import Notice, collect_notices
from rulecut.data.columns import USABLE_KINDS, Column, declared_columns
from rulecut.data.naming import named_like_label
from rulecut.data.series import describe, plain
from rulecut.tree import notices
from rulecut.tree.matching import with_index
from rulecut.tree.rollup.measures import DAY
from rulecut.tree.rollup.tallying import id_texts

_WORDS = {
    "customer": r"cust|client|kund|klant|klient|member|user|account|donor|patient|buyer|shopper"
    r"|household|guest|subscriber|visitor",
    "not_customer": r"manager|\bagent|\brep\b|owner|city|state|country|zip|post|type|group",
    "order": r"order|invoice|transact|receipt|basket|ticket|booking|purchase|\btxn|bestell|auftrag"
    r"|rechnung|beleg|commande|factur|pedido|ordine|fattura",
    "line": r"\bline|\brow|\bitem|\bpos\b|position|ligne|zeile",
    "quantity": r"quantit|\bqty|\bunits\b|menge|anzahl|cantidad|aantal|quantidade|\bqt[eé]\b",
    "price": r"price|\bunit\b|prix|preis|precio|prezzo|prijs|pre[cç]o|\bcena",
    "amount": r"total|amount|sales|revenue|spend|umsatz|betrag|gesamt|montant|importe|bedrag",
    "rate": r"\brate|rating|score|percent|\bpct|%|\bage\b|\bstars",
    "code": r"\bzip|postal|post ?code|\bcode\b|\bplz\b|\bsku\b",
    "return": r"^(returns?|refunds?|credit (note|memo)|retoure?|storno|gutschrift|avoir"
    r"|remboursement|devoluci[oó]n|reembolso|reso)$",
}
STEADY = 0.1
"""A column that varies this little within groups, against overall, is a property of the group."""


def named(name: object, role: str) -> bool:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", str(name)).lower()
    return bool(re.search(_WORDS[role], words))


def differing(codes: np.ndarray, groups: np.ndarray) -> float:
    """The chance that two lines of a group differ, as a mean over groups. NaN if none has two."""
    both = (codes >= 0) & (groups >= 0)
    size = int(codes.max(initial=0)) + 1
    cells, counts = np.unique(
        groups[both].astype(np.int64) * size + codes[both], return_counts=True
    )
    lines, same = (np.bincount(cells // size, n) for n in (counts, counts * (counts - 1)))
    several = lines > 1
    if not several.any():
        return np.nan
    return float(1 - np.mean(same[several] / (lines * (lines - 1))[several]))


def variation(codes: np.ndarray, groups: np.ndarray) -> float:
    """`differing` within groups, as a share of that among all lines."""
    return differing(codes, groups) / (differing(codes, np.zeros_like(groups)) or np.nan)


def paired(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    both = first.astype(np.int64) * (int(second.max()) + 2) + second + 1
    return np.where(first < 0, -1, pd.factorize(both)[0])


class Log:
    """A typed frame, with each column's values and a code for each distinct one (-1 for none)."""

    def __init__(self, frame: pd.DataFrame) -> None:
        self.declared = declared_columns(frame)
        unnamed = frame.index.name not in self.declared and frame.index.name == "row"
        self.frame = (frame if unnamed else with_index(frame)).rename(columns=str)
        self.frame.attrs = {}
        self.columns: dict[str, Column] = {}
        self.values: dict[str, np.ndarray] = {}
        self.codes: dict[str, np.ndarray] = {}
        for name in self.frame:
            self._read(name, plain(self.frame[name]))

    def _read(self, name: str, series: pd.Series) -> None:
        column = self.declared.get(name)
        if column is None and series.dtype.kind == "O" and series.nunique() > 200:
            column = Column(name, "text", "ignore")
        if column is None or column.kind in USABLE_KINDS:
            with collect_notices():
                column, values = describe(series, column)
            if column.kind != "id":
                self.values[name] = values
        self.columns[name] = column
        if name in self.values and column.kind in ("numeric", "date"):
            self.codes[name] = pd.factorize(self.values[name])[0]
        else:
            self.codes[name] = id_texts(series, column)[0]

    def distinct(self, name: str) -> int:
        return int(np.count_nonzero(np.bincount(self.codes[name] + 1)[1:]))

    def is_whole(self, name: str) -> bool:
        return self.columns[name].kind == "numeric" and not (self.values[name] % 1 > 0).any()

    def of_kind(self, *kinds: str) -> list[str]:
        return [name for name, column in self.columns.items() if column.kind in kinds]

    @cached_property
    def labels(self) -> list[str]:
        """The columns that could name something, such as an order or a product."""
        own = self.of_kind("id", "text", "nominal")
        return [name for name in self.columns if name in own or self.is_whole(name)]

    def days(self, date: str) -> np.ndarray:
        return pd.factorize(self.values[date] // DAY)[0]

    def date(self, per: str) -> str:
        """When each line happened: of the dates that vary for a customer, the fullest and first."""
        dates = [name for name in self.of_kind("date") if self.columns[name].role != "ignore"]
        moves = {
            name: np.nan_to_num(differing(self.codes[name], self.codes[per])) for name in dates
        }
        # Where most customers order once, even the order's date hardly varies.
        least = max(0.002, max(moves.values(), default=0) / 4)
        moving = [name for name in dates if moves[name] > least]

        def rank(name: str) -> tuple[float, float]:
            return round(float(np.mean(self.codes[name] < 0)), 1), np.nanmean(self.values[name])

        return min(moving, key=rank, default="")

    def order(self, per: str, date: str) -> str:
        """A column whose lines belong to one customer and one day, and that is not the customer."""
        customers, days = self.codes[per], self.days(date) if date else None
        shared, unique = [], []
        for name in self.labels:
            codes = self.codes[name]
            if self.distinct(name) <= self.distinct(per) or np.mean(codes < 0) > 0.5:
                continue
            if np.isnan(apart := differing(customers, codes)):
                unique.append(name)
            elif apart < 0.05 and (days is None or differing(days, codes) < 0.2):
                shared.append(name)
        if shared:
            return min(shared, key=lambda name: (not named(name, "order"), self.distinct(name)))
        lone = not date or differing(self.codes[date], customers) > 0.99
        for name in sorted(unique, key=lambda name: not named(name, "order")):
            likely = named(name, "order") or (lone and self.columns[name].kind == "id")
            if likely and not named(name, "line"):
                return name
        return ""

    def is_code(self, name: str) -> bool:
        """Whether whole numbers name things, as postcodes and years do, and count nothing."""
        if not self.is_whole(name) or self.columns[name].given:
            return False
        if named_like_label(name) or named(name, "code"):
            return True
        if any(named(name, role) for role in ("amount", "price", "quantity")):
            return False
        values = self.values[name][self.codes[name] >= 0]
        digits = np.floor(np.log10(np.maximum(values, 1))).astype(int)
        same = np.bincount(digits).max() >= 0.9 * len(values) and np.median(digits) >= 3
        return bool(same and values.min() > 0 and np.mean(values % 10 == 0) < 0.3)

    def is_scale(self, name: str) -> bool:
        """Whether it is a few whole numbers without a long tail, as ratings and codes are."""
        few = self.is_whole(name) and self.distinct(name) <= 12
        return few and not pd.Series(np.abs(self.values[name])).skew() > 0.5

    def quantity(self, names: Iterable[str]) -> str:
        """Whole numbers from 1, which are mostly small and sometimes large."""

        def likely(name: str) -> bool:
            sizes = np.abs(self.values[name][self.codes[name] >= 0])
            few = np.median(sizes) <= 12 and sizes.min() == 1 and not self.is_scale(name)
            return bool(few and self.is_whole(name) and not named(name, "amount"))

        found = (name for name in names if named(name, "quantity") or likely(name))
        return min(found, key=lambda name: not named(name, "quantity"), default="")

    def is_unit_price(self, name: str, quantity: str, products: Iterable[str]) -> bool:
        """Whether it is the price of one piece, and not of the whole line."""
        values = self.values[name]
        if np.nanmin(values) < 0 and np.mean(values < 0) > 0.01:
            return False
        pieces = np.abs(self.values[quantity]) if quantity else np.ones(len(values))
        each = pd.factorize(np.round(values / np.where(pieces == 0, np.nan, pieces), 6))[0]
        for product in products if quantity else ():
            own, divided = (variation(c, self.codes[product]) for c in (self.codes[name], each))
            if min(own, divided) < 0.6 and abs(own - divided) > 0.1:
                return own < divided
        return bool(quantity) and named(name, "price") and not named(name, "amount")


def looks_like_log(frame: pd.DataFrame) -> Notice | None:
    """The notice that a typed table has several orders for each customer, if it has.

    A customer is called one and has rows on several days, or else has orders of several lines.
    """
    if named(frame.index.name, "customer") and frame.index.is_unique:
        return None
    columns = [column for name, column in declared_columns(frame).items() if name in frame]
    dates = [column.name for column in columns if column.kind == "date"]
    if not (dates or any(named(column.name, "order") for column in columns)):
        return None
    sizes = {
        column.name: frame[column.name].nunique()
        for column in columns
        if column.kind in ("id", "text", "nominal")
        or (column.kind == "numeric" and named_like_label(column.name))
    }
    ids = sorted((name for name in sizes if sizes[name] >= 20), key=sizes.__getitem__)[-12:]
    log = Log(frame[[name for name in frame if name in ids or name in dates]])

    def evidence(name: str) -> tuple[bool, bool, bool, int]:
        order = log.order(name, date := log.date(name))
        dated = bool(date) or named(order, "order")
        nested = dated and bool(order) and log.distinct(order) < 0.9 * len(frame)
        customer = dated and named(name, "customer") and not named(name, "not_customer")
        return customer, nested, named_like_label(name), sizes[name]

    found = {name: evidence(name) for name in ids if sizes[name] <= 0.8 * len(frame)}
    per = max(found, key=found.__getitem__, default=None)
    if per is None or not any(found[per][:2]):
        return None
    return notices.looks_like_log(per, len(frame), log.distinct(per))
