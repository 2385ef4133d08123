"""From the user's labels to a sparse contingency table."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from rulecut.core.compute.compiler import kernel
from rulecut.core.compute.threads import spread
from rulecut.core.errors import RulecutError
from rulecut.partitions.matching import match

Labels: TypeAlias = (
    Sequence[Any] | np.ndarray | pd.Series | pd.Index | pd.api.extensions.ExtensionArray
)

_CHUNK = 1 << 16  # Elements whose labels fit in a core's cache.
_NARROW = 128  # Integer labels within this range are counted without being encoded.


@dataclass(frozen=True)
class Contingency:
    """The non-empty cells of a table, in row order. No row or column is empty."""

    rows: np.ndarray
    columns: np.ndarray
    counts: np.ndarray

    @classmethod
    def of_codes(cls, a: np.ndarray, b: np.ndarray) -> "Contingency":
        """The table of two arrays of class numbers, each counting from 0 with no gap."""
        p, q = int(a.max()) + 1, int(b.max()) + 1
        keys = a.astype(np.int64, copy=False) * q + b
        if p * q <= 4 * len(keys):
            return cls.of_dense(np.bincount(keys, minlength=p * q).reshape(p, q))
        cells, counts = np.unique(keys, return_counts=True)
        return cls(cells // q, cells % q, counts)

    @classmethod
    def of_dense(cls, table: np.ndarray) -> "Contingency":
        rows, columns = np.nonzero(table)
        return cls(rows, columns, table[rows, columns])

    @property
    def row_sizes(self) -> np.ndarray:
        return np.bincount(self.rows, self.counts).astype(np.int64)

    @property
    def column_sizes(self) -> np.ndarray:
        return np.bincount(self.columns, self.counts).astype(np.int64)

    def matched_cells(self) -> np.ndarray:
        """The cells of a maximum matching of the classes, in row order."""
        starts = np.searchsorted(self.rows, np.arange(self.rows[-1] + 2))
        chosen = match(starts, self.columns, self.counts, self.columns.max() + 1)
        return chosen[chosen >= 0]

    def transfer(self) -> int:
        return int(self.counts.sum() - self.counts[self.matched_cells()].sum())


def contingency(a: Labels, b: Labels) -> Contingency:
    """The table of two partitions, with the classes in the order of their labels."""
    a, b = paired(a, b)
    table = _count_narrow(a, b)
    if table is None:
        return Contingency.of_codes(encode(a, "a")[0], encode(b, "b")[0])
    return Contingency.of_dense(table[table.any(axis=1)][:, table.any(axis=0)])


def paired(a: Labels, b: Labels) -> tuple[Any, Any]:
    a, b = vector(a, "a"), vector(b, "b")
    if len(a) != len(b):
        raise RulecutError(
            f"The partitions must label the same elements, but a has {len(a):,} labels "
            f"and b has {len(b):,}."
        )
    return a, b


def vector(labels: Any, name: str) -> Any:
    """``labels`` as a non-empty NumPy or pandas array, with no label converted to another."""
    if isinstance(labels, str | bytes | Mapping | Set) or not np.iterable(labels):
        raise RulecutError(f"{name} must be a sequence of labels, not {type(labels).__name__}.")
    if isinstance(labels, pd.Series | pd.Index):
        labels = labels.to_numpy() if isinstance(labels.dtype, np.dtype) else labels.array
    elif isinstance(labels, np.ma.MaskedArray):
        labels = np.where(np.ma.getmaskarray(labels), np.array(None), labels.data)
    elif not isinstance(labels, np.ndarray | pd.api.extensions.ExtensionArray):
        # NumPy's own choice of type would merge 1 with "1", and 2**63 with 2**63 + 1.
        labels = np.array(labels if hasattr(labels, "__array__") else list(labels), dtype=object)
    if labels.ndim != 1:
        raise RulecutError(f"{name} must have one label per element, not shape {labels.shape}.")
    if len(labels) == 0:
        raise RulecutError(f"{name} is empty: a partition has at least one element.")
    return labels


def encode(labels: Any, name: str) -> tuple[np.ndarray, pd.Index]:
    """The class number of each element of a ``vector``, and the label of each class."""
    if isinstance(labels, np.ndarray) and not labels.dtype.isnative:
        labels = labels.astype(labels.dtype.newbyteorder("="))
    try:
        codes, classes = pd.factorize(labels)
    except TypeError as error:
        raise RulecutError(f"{name} holds a value that cannot be a label: {error}.") from error
    if codes.min() < 0:
        missing = np.flatnonzero(codes < 0)
        raise RulecutError(
            f"{name} is missing {len(missing):,} of its labels, the first at position "
            f"{missing[0]}. Drop those elements, or give them a label."
        )
    try:
        order = classes.argsort()
    except TypeError:  # Labels of several types stay in their order of appearance.
        order = np.arange(len(classes))
    names = pd.Index(classes[order], tupleize_cols=False)
    if names.inferred_type == "integer":
        names = names.infer_objects()
    return np.argsort(order)[codes], names


def _count_narrow(a: Any, b: Any) -> np.ndarray | None:
    """The dense table of many integer labels that lie close together, in one pass over memory."""
    if len(a) <= _CHUNK or not all(
        isinstance(x, np.ndarray) and x.dtype.kind in "iu" for x in (a, b)
    ):
        return None
    # The first chunk suggests the range. Labels may turn up anywhere in a window around it.
    floors = []
    for x in (a, b):
        low, high = int(x[:_CHUNK].min()), int(x[:_CHUNK].max())
        if high - low >= _NARROW or max(-low, high) > 1 << 62:
            return None
        floors.append(low - (_NARROW - 1 - (high - low)) // 2)

    def count(starts: range) -> np.ndarray:
        table = np.zeros((_NARROW, _NARROW), np.int64)
        for start in starts:
            x, y = (np.ascontiguousarray(z[start : start + _CHUNK], np.int64) for z in (a, b))
            x.flags.writeable = y.flags.writeable = False  # One kernel serves every input.
            _tally(x, y, floors[0], floors[1], table)
        return table

    starts = range(0, len(a), _CHUNK)
    table = np.sum(spread(count, (starts[i : i + 16] for i in range(0, len(starts), 16))), axis=0)
    return table if table.sum() == len(a) else None


@kernel
def _tally(a: np.ndarray, b: np.ndarray, floor_a: int, floor_b: int, table: np.ndarray) -> None:
    """Count the elements, stopping at the first that falls outside the table."""
    for i in range(len(a)):
        row, column = a[i] - floor_a, b[i] - floor_b
        if not (0 <= row < _NARROW and 0 <= column < _NARROW):
            return
        table[row, column] += 1
