"""Tallies over batches of a log's lines. Memory grows with customers and orders, not with lines."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import reduce
from itertools import count

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rulecut.core.errors import RulecutError
from rulecut.data.columns import Column
from rulecut.data.series import encode, plain
from rulecut.data.written.spelling import PADDING, among, cell_text, matches
from rulecut.tree.rollup.measures import DAY, NO_DAY, NO_ID, Tally, stamp_base

_SPREAD = np.uint64(0x9E3779B97F4A7C15)


def id_texts(series: pd.Series, column: Column) -> tuple[np.ndarray, pa.Array]:
    """Each line's entry, or -1 if it has no id, and the entries. Some entries may be the same."""
    codes, cells = pd.factorize(plain(series))
    if isinstance(cells.dtype, pd.CategoricalDtype):
        cells = cells.astype(cells.dtype.categories.dtype)
    if cells.dtype.kind in "iu" or pd.api.types.infer_dtype(cells) == "string":
        texts = pa.array(cells.array).cast(pa.string())
    else:
        texts = pa.array([cell_text(cell) for cell in cells], pa.string())
    texts = pc.utf8_trim(texts, PADDING)
    if isinstance(texts, pa.ChunkedArray):
        texts = texts.combine_chunks()
    blank = np.append(among(texts, no_ids(column)), True)
    return np.where(blank[codes], -1, codes), texts


def no_ids(column: Column) -> frozenset[str]:
    return frozenset([*NO_ID, *(mark.strip(PADDING) for mark in column.missing_marks)])


class Customers:
    """Numbers the customers as they come. Ids that are ``numbered`` are the same as 7 and 7.0."""

    def __init__(self, column: Column, numbered: bool) -> None:
        self._column, self._numbered = column, numbered
        self._places: dict[str, int] = defaultdict(count().__next__)

    def __len__(self) -> int:
        return len(self._places)

    def of(self, series: pd.Series) -> np.ndarray:
        """Each line's customer, or -1."""
        codes, texts = id_texts(series, self._column)
        if self._numbered:
            texts = pc.replace_substring_regex(texts, r"^(\d+)\.0*$", r"\1")
        used = np.flatnonzero(np.bincount(codes + 1)[1:])
        ids = texts.take(used).to_numpy(zero_copy_only=False)
        found = np.full(len(texts) + 1, -1, np.int32)
        found[used] = np.fromiter(map(self._places.__getitem__, ids), np.int32, len(ids))
        return found[codes]

    def index(self) -> pd.Index:
        ids = pa.array(list(self._places), pa.string())
        if self._numbered and matches(ids, r"0|-?[1-9]\d{0,17}").all():
            ids = ids.cast(pa.int64())
        return pd.Index(ids.to_pandas(), name=self._column.name)


class Lines:
    """The values of one batch of lines, each worked out once."""

    def __init__(
        self, frame: pd.DataFrame, columns: Mapping[str, Column], date: str, returned: np.ndarray
    ) -> None:
        self._frame, self._columns, self._date, self._returned = frame, columns, date, returned
        self._read: dict[str, np.ndarray] = {}

    def read(self, name: str) -> np.ndarray:
        if name not in self._read:
            values = self._read[name] = encode(self._columns[name], self._frame[name])
            if np.isinf(values).any():
                raise RulecutError(f"Column {name!r} holds infinity.")
        return self._read[name]

    def orders(self, order: str) -> np.ndarray | None:
        """What the lines of one order share: its id or else their moment. None if nothing does."""
        if not (order or self._date):
            return None
        keys = np.zeros(len(self._frame), np.uint64)
        if self._date:
            keys = np.nan_to_num(self.read(self._date), nan=0.5).view(np.uint64)
        if not order:
            return keys
        codes, texts = id_texts(self._frame[order], self._columns[order])
        hashes = pd.util.hash_array(texts.to_numpy(zero_copy_only=False), categorize=False)
        return np.where(codes < 0, keys, np.append(hashes, np.uint64(0))[codes])

    def values(self, tally: Tally) -> np.ndarray:
        """NaN for a line that has nothing to add."""
        values = self._value(tally)
        if tally.net:
            values = np.where(self._returned, -np.abs(values), values)
        taken = np.full(len(values), True)
        if tally.lines != "all":
            taken = self._returned == (tally.lines == "returned")
        if tally.level:
            taken = taken & (self.read(tally.level[0]) == tally.level[1])
        return np.where(taken, values, 0.0 if tally.reduce == "sum" else np.nan)

    def _value(self, tally: Tally) -> np.ndarray:
        own = [self.read(name) for name in tally.columns]
        if tally.value == "one":
            return np.ones(len(self._frame))
        if tally.value == "day":
            return np.floor_divide(own[0], DAY)
        if tally.value == "stamp":
            column = self._columns[tally.columns[0]]
            days = np.floor_divide(self.read(self._date), DAY) if self._date else np.nan
            stamps = np.nan_to_num(days, nan=NO_DAY) * stamp_base(column) + own[0]
            return np.where(own[0] == len(column.levels), np.nan, stamps)
        amounts = np.floor(reduce(np.multiply, own) * 10.0**tally.decimals + 0.5)
        return amounts if tally.value == "amount" else 1.0 - np.isnan(amounts)


class Totals:
    """The tallies so far. One is NaN for a customer none of whose lines had anything to add."""

    def __init__(self, tallies: Iterable[Tally]) -> None:
        self._totals = {tally: np.empty(0) for tally in tallies}
        self._once = [tally for tally in self._totals if tally.once]
        self._orders: list[list[np.ndarray]] = []

    def add(self, customers: np.ndarray, lines: Lines, order: str) -> None:
        keys = lines.orders(order) if self._once else None
        for tally in self._totals:
            if keys is None or not tally.once:
                self._add(tally, customers, lines.values(tally))
        if keys is not None:
            keys = keys + customers.astype(np.uint64) * _SPREAD
            self._orders.append(_by_order([keys, customers, *map(lines.values, self._once)]))

    def finished(self, customers: int) -> dict[Tally, np.ndarray]:
        if self._orders:
            parts = [np.concatenate(part) for part in zip(*self._orders, strict=True)]
            self._orders.clear()
            _, owners, *values = _by_order(parts)
            for tally, own in zip(self._once, values, strict=True):
                self._add(tally, owners, own)
        return {tally: _grown(own, customers)[:customers] for tally, own in self._totals.items()}

    def _add(self, tally: Tally, customers: np.ndarray, values: np.ndarray) -> None:
        totals = self._totals[tally] = _grown(self._totals[tally], customers.max(initial=-1) + 1)
        known = ~np.isnan(values)
        customers, values = customers[known], values[known]
        first = np.isnan(totals[customers])
        totals[customers[first]] = 0 if tally.reduce == "sum" else values[first]
        combine = {"sum": np.add, "max": np.maximum, "min": np.minimum}[tally.reduce]
        combine.at(totals, customers, values)


def _by_order(parts: list[np.ndarray]) -> list[np.ndarray]:
    """Keys, customers and values, with one entry for each order: the most of its lines."""
    order = np.argsort(parts[0])
    keys, customers = parts[0][order], parts[1][order]
    starts = np.flatnonzero(np.r_[True, (keys[1:] != keys[:-1]) | (np.diff(customers) != 0)])
    values = (np.fmax.reduceat(own[order], starts) for own in parts[2:])
    return [keys[starts], customers[starts], *values]


def _grown(totals: np.ndarray, size: int) -> np.ndarray:
    if size <= len(totals):
        return totals
    return np.append(totals, np.full(size + size // 4 - len(totals), np.nan))
