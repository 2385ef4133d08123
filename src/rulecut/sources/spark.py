"""A Spark DataFrame as a source. The executors run the passes, and only their sums come back."""

import pickle
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial, reduce
from itertools import count, groupby
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
from pyspark import TaskContext
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import StringType, TimestampType

from rulecut.core.errors import RulecutError
from rulecut.core.notices import collect_notices
from rulecut.core.phrases import listing
from rulecut.data.arrival import locate
from rulecut.data.read import read_new_rows
from rulecut.sources.base import Batch, Source, batch_rows, joined
from rulecut.sources.checksums import MODULUS
from rulecut.tree.tree import Tree

T = TypeVar("T")
Outcome = tuple[int, int, Any]
"""Some rows' count, their checksum, and their result or the error that they met."""

_PIECES = "part long, piece long, data binary"
_PIECE_BYTES = 2**22
_FAN_IN = 64


class SparkSource(Source):
    """Spark has no snapshots, so each pass also takes a checksum of the rows that it reads."""

    def __init__(self, frame: DataFrame) -> None:
        if frame.isStreaming:
            raise RulecutError("A streaming DataFrame has no fixed rows. Read it as a batch.")
        if repeated := {name for name in frame.columns if frame.columns.count(name) > 1}:
            raise RulecutError(f"Column names must differ, but these repeat: {listing(repeated)}.")
        super().__init__("The Spark DataFrame", frame.limit(0).toArrow().schema, frame.count())
        self.frame = frame
        self._checksums: dict[frozenset[str], int] = {}

    def read(self, columns: Sequence[str]) -> Iterator[pa.RecordBatch]:
        raise RulecutError("The rows of a Spark DataFrame are not brought to the driver.")

    def fold(
        self,
        task: Callable[[Batch], T],
        merge: Callable[[T, T], T],
        columns: Sequence[str] | None = None,
        purpose: str = "Reading",
    ) -> T:
        """Spark keeps one outcome for each partition, however often it has to retry it."""
        schema = pa.schema(map(self.schema.field, columns or self.schema.names))
        hashed = self._watched or schema.names
        nested = {field.name for field in self.schema if pa.types.is_nested(field.type)}
        hashable = (F.to_json(_column(n)) if n in nested else _column(n) for n in hashed)
        rows = self.frame.select(
            *(_column(name).alias(f"c{j}") for j, name in enumerate(schema.names)),
            F.xxhash64(*hashable).alias("checksum"),
        )
        self.passes += 1
        pieces = rows.mapInArrow(partial(_run, task, merge, schema), _PIECES)
        for parts in (_FAN_IN, 1) if (self.rows or 0) > _FAN_IN * 2**20 else (1,):
            gathered = pieces.repartition(parts, "part").sortWithinPartitions("part", "piece")
            pieces = gathered.mapInArrow(partial(_combine, merge), _PIECES)
        done, checksum, result = _merged(merge, _unpacked(pieces.toArrow().to_batches()))
        if isinstance(result, RulecutError):
            raise result
        self._check_rows(done, checksum)
        if self._checksums.setdefault(frozenset(hashed), checksum) != checksum:
            raise self.changed()
        if self.progress:
            self.progress(purpose, done, self.rows)
        return result


def spark_labels(tree: Tree, frame: DataFrame) -> Column | DataFrame:
    """Each row's label as an expression or, for a log, a DataFrame of customers and labels."""
    stored = locate(tree.needs, frame.columns)
    if tree.rollup:
        frame.createTempView(view := f"rulecut_{uuid.uuid4().hex}")
        return frame.sparkSession.sql(tree.to_query(view, "spark", columns=stored))
    types = {name: frame.schema[own].dataType for name, own in stored.items()}
    written = [c.name for c in tree.needs if c.kind == "date" or not c.notation.plain]
    if not any(isinstance(types.get(name), StringType) for name in written):
        return F.expr(tree.to_sql("spark", columns=stored)).alias("cluster")

    # Only the reader is sure to read such text as it did in training.
    zoned = [name for name, kind in types.items() if isinstance(kind, TimestampType)]

    def clusters(*cells: pd.Series) -> pd.Series:
        rows = pd.DataFrame(dict(zip(stored, cells, strict=True)))
        for name in zoned:  # Spark would give them in the session's time zone.
            rows[name] = pd.to_datetime(rows[name], unit="us", utc=True)
        with collect_notices():
            return pd.Series(tree.clusters(read_new_rows(rows, tree.needs)))

    inputs = (F.unix_micros(_column(c)) if n in zoned else _column(c) for n, c in stored.items())
    labels = F.array(*map(F.lit, tree.given or range(tree.n_clusters)))
    udf = F.pandas_udf(clusters, "int")  # type: ignore[call-overload]
    return F.get(labels, udf(*inputs)).alias("cluster")


def _column(name: str) -> Column:
    return F.col("`" + name.replace("`", "``") + "`")


def _run(
    task: Callable[[Batch], T],
    merge: Callable[[T, T], T],
    schema: pa.Schema,
    batches: Iterable[pa.RecordBatch],
) -> Iterator[pa.RecordBatch]:
    def outcomes() -> Iterator[Outcome]:
        start = 0
        for rows in joined(batches, batch_rows(len(schema))):
            checksum = int(rows[-1].to_numpy().view(np.uint64).sum())
            own = pa.RecordBatch.from_arrays(rows.columns[:-1], schema.names).cast(schema)
            try:
                yield len(rows), checksum, task(Batch(own, start, _partition()))
            except RulecutError as error:  # No retry would mend it.
                yield 0, 0, error
                return
            start += len(rows)

    with collect_notices():
        outcome = _merged(merge, outcomes())
    return _packed(outcome)


def _combine(
    merge: Callable[[T, T], T], pieces: Iterable[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    return _packed(_merged(merge, _unpacked(pieces)))


def _merged(merge: Callable[[T, T], T], outcomes: Iterable[Outcome]) -> Outcome:
    def add(total: Outcome, more: Outcome) -> Outcome:
        if isinstance(total[2], RulecutError) or more[2] is None:
            return total
        if isinstance(more[2], RulecutError) or total[2] is None:
            return more
        return total[0] + more[0], (total[1] + more[1]) % MODULUS, merge(total[2], more[2])

    return reduce(add, outcomes, (0, 0, None))


def _packed(outcome: Outcome) -> Iterator[pa.RecordBatch]:
    """In pieces, since Spark holds each row whole."""
    data = pickle.dumps(outcome, pickle.HIGHEST_PROTOCOL)
    for piece, start in zip(count(), range(0, len(data), _PIECE_BYTES)):
        part = data[start : start + _PIECE_BYTES]
        yield pa.record_batch({"part": [_partition()], "piece": [piece], "data": [part]})


def _unpacked(pieces: Iterable[pa.RecordBatch]) -> Iterator[Outcome]:
    rows = (batch.slice(i, 1).to_pylist()[0] for batch in pieces for i in range(len(batch)))
    for _, own in groupby(rows, lambda row: row["part"]):
        yield pickle.loads(b"".join(row["data"] for row in own))


def _partition() -> int:
    context = TaskContext.get()
    assert context is not None
    return context.partitionId()
