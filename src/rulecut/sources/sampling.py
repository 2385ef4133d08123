"""A uniform sample in one pass, and an example of each value that it might miss."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rulecut.core.compute.seeds import stream
from rulecut.core.limits import MAX_LEVELS
from rulecut.sources.base import Batch, Source

_PART_ROWS = 2**40


@dataclass(frozen=True)
class Rows:
    table: pa.Table
    places: np.ndarray
    """Where each stands in the source. With one part, that is its position."""

    @classmethod
    def of(cls, batch: Batch, rows: np.ndarray) -> "Rows":
        return cls(pa.table(batch.rows.take(rows)), batch.part * _PART_ROWS + batch.start + rows)

    def take(self, rows: np.ndarray) -> "Rows":
        return Rows(self.table.take(rows), self.places[rows])

    def in_order(self) -> "Rows":
        """Each row once, in the order of the source."""
        return self.take(np.unique(self.places, return_index=True)[1])


def together(pieces: Iterable[Rows]) -> Rows:
    tables, places = zip(*((piece.table, piece.places) for piece in pieces), strict=True)
    return Rows(pa.concat_tables(tables), np.concatenate(places))


@dataclass
class Sample:
    """The rows that may still be among the ``size`` with the smallest random keys."""

    size: int
    pieces: list[tuple[Rows, np.ndarray]]
    limit: float = 1.0

    @classmethod
    def of(cls, batch: Batch, size: int, seed: int, rows: int | None) -> "Sample":
        """A row's key follows from its position, however the rows are cut into batches."""
        generator = np.random.PCG64(np.random.SeedSequence(seed, spawn_key=[batch.part]))
        keys = np.random.Generator(generator.advance(batch.start)).random(len(batch.rows))
        # So far above the expected last key that enough rows always pass.
        limit = (size + 10 * size**0.5 + 50) / rows if rows else 1.0
        kept = np.flatnonzero(keys < limit)
        return cls(size, [(Rows.of(batch, kept), keys[kept])])

    def merge(self, other: "Sample") -> "Sample":
        for rows, keys in other.pieces:
            if len(kept := np.flatnonzero(keys <= self.limit)):
                self.pieces.append((rows.take(kept), keys[kept]))
        if sum(len(keys) for _, keys in self.pieces) > 2 * self.size:
            self.limit = self._trim()[1].max()
        return self

    def rows(self) -> Rows:
        return self._trim()[0].in_order()

    def _trim(self) -> tuple[Rows, np.ndarray]:
        keys = np.concatenate([keys for _, keys in self.pieces])
        kept = np.argsort(keys, kind="stable")[: self.size]
        self.pieces = [(together(rows for rows, _ in self.pieces).take(kept), keys[kept])]
        return self.pieces[0]


@dataclass
class Examples:
    """For one column: the first row with each value, or only with a gap if there are many."""

    name: str
    rows: Rows
    complete: bool

    @classmethod
    def of(cls, batch: Batch, name: str) -> "Examples":
        values = _values(batch.rows, name)
        if not pa.types.is_nested(values.type) and _few(values[: 2 * MAX_LEVELS].unique()):
            encoded = values.dictionary_encode("encode")
            if _few(encoded.dictionary):
                firsts = np.full(len(encoded.dictionary), len(values))
                np.minimum.at(firsts, encoded.indices.to_numpy(), np.arange(len(values)))
                return cls(name, Rows.of(batch, firsts), True)
        return cls(name, Rows.of(batch, _first_gap(values)), False)

    def merge(self, other: "Examples") -> "Examples":
        if self.complete and other.complete:
            if len((new := other.beyond(self.rows)).places):
                self.rows = together([self.rows, new])
            if _few(self.rows.places):
                return self
        return Examples(self.name, together([self.rows, other.rows]), False).gaps()

    def gaps(self) -> "Examples":
        first = _first_gap(_values(self.rows.table, self.name))
        return Examples(self.name, self.rows.take(first), False)

    def beyond(self, rows: Rows) -> Rows:
        """Those of the examples whose value none of ``rows`` has."""
        own, theirs = (_values(each.table, self.name) for each in (self.rows, rows))
        if self.complete and not pa.types.is_null(own.type):
            return self.rows.take(np.flatnonzero(pc.invert(pc.is_in(own, theirs))))
        return self.rows.take(np.arange(0 if len(_first_gap(theirs)) else len(own)))


@dataclass
class Drawn:
    sample: Sample
    examples: dict[str, Examples]

    def merge(self, other: "Drawn") -> "Drawn":
        examples = {name: own.merge(other.examples[name]) for name, own in self.examples.items()}
        return Drawn(self.sample.merge(other.sample), examples)


def draw(source: Source, size: int, seed: int | None = 0) -> Drawn:
    """``size`` rows without replacement, or all if there are no more."""
    key = int(stream(seed, "sample").integers(2**63))
    task = partial(_draw, size, key, source.rows)
    return source.fold(task, Drawn.merge, purpose="Drawing a sample")


def _draw(size: int, seed: int, rows: int | None, batch: Batch) -> Drawn:
    examples = {name: Examples.of(batch, name) for name in batch.rows.schema.names}
    return Drawn(Sample.of(batch, size, seed, rows), examples)


def _values(rows: pa.Table | pa.RecordBatch, name: str) -> pa.Array:
    values = rows[name].combine_chunks() if isinstance(rows, pa.Table) else rows[name]
    values = values.storage if isinstance(values, pa.ExtensionArray) else values
    return values.dictionary_decode() if pa.types.is_dictionary(values.type) else values


def _first_gap(values: pa.Array) -> np.ndarray:
    gaps = values.is_null(nan_is_null=True)
    if pa.types.is_string(values.type) or pa.types.is_large_string(values.type):
        gaps = pc.or_kleene(gaps, pc.equal(values, ""))
    return np.flatnonzero(gaps)[:1] if gaps.true_count else np.arange(0)


def _few(values: Sequence[object] | np.ndarray) -> bool:
    return len(values) <= MAX_LEVELS + 1
