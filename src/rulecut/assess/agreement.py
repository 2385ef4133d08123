"""Whether methods agree with each other and with known classes, and by more than chance."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from rulecut.assess import notices
from rulecut.assess.frames import partitions_by_method, partitions_of, typed_frame
from rulecut.core.compute.seeds import Seed, as_seed
from rulecut.core.dtypes import TEXT
from rulecut.core.errors import RulecutError
from rulecut.core.notices import notify
from rulecut.partitions.compare import INDICES, compare
from rulecut.partitions.contingency import Contingency, Labels, encode, vector
from rulecut.partitions.critical import FIRST_DRAWS, critical_value
from rulecut.partitions.permutation import permutation_test
from rulecut.partitions.uniform import expected_classes

CLASS = "class"
_MAX_TABLES = 20_000  # Listing more costs more than the first draws do.
_TEXTS = pd.ArrowDtype(pa.list_(pa.string()))
_AGREEMENT = {
    "k": "int64",
    "method_a": TEXT,
    "method_b": TEXT,
    "rows": "int64",
    "transfer": "int64",
    "transfer_share": "float64",
    **dict.fromkeys(INDICES, "float64"),
    "p_value": "float64",
    "chance_mean": "float64",
    "chance_quantile_05": "int64",
    "matched_table": pd.ArrowDtype(pa.list_(pa.list_(pa.int64()))),
    "clusters_a": _TEXTS,
    "clusters_b": _TEXTS,
}
_CRITICAL = {
    "k": "int64",
    "critical_k": "int64",
    "critical_exact": "bool",
    "critical_decided": "bool",
    "uniform_classes": "float64",
}
# Methods often find clusters of the same sizes.
_critical_value = lru_cache(maxsize=256, typed=True)(critical_value)


class _Pair(NamedTuple):
    k: int
    method_a: str
    method_b: str
    a: np.ndarray
    b: np.ndarray
    names_b: pd.Index
    known: np.ndarray | None = None
    """Which of the table's rows ``a`` and ``b`` label, if not all."""

    def cells(self) -> np.ndarray:
        """Each row's place in the flattened table of ``a`` against ``b``."""
        width = len(self.names_b)
        kind = np.min_scalar_type(self.k * width)
        return self.a.astype(kind, copy=False) * kind.type(width) + self.b.astype(kind, copy=False)

    def matched(self, cells: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, int]:
        """The table; its used rows and columns, partners first; and how many have a partner."""
        table = np.bincount(cells, minlength=self.k * len(self.names_b)).reshape(self.k, -1)
        rows, columns = np.flatnonzero(table.any(axis=1)), np.flatnonzero(table.any(axis=0))
        used = Contingency.of_dense(table[np.ix_(rows, columns)])
        pairs = used.matched_cells()
        rows, columns = (
            np.append(names[first], np.delete(names, first))
            for names, first in ((rows, used.rows[pairs]), (columns, used.columns[pairs]))
        )
        return table, rows, columns, len(pairs)


def agreement(
    labels: Mapping[str, pd.DataFrame],
    *,
    classes: Labels | None = None,
    permutations: int = 199,
    random_state: Seed = 0,
) -> pd.DataFrame:
    """For each K and pair of methods, how far their clusters agree, and whether that is chance.

    Parameters
    ----------
    labels : mapping of str to DataFrame
        For each method, its labels in columns named k2, k3, and so on.
    classes : array of shape (rows,), optional
        Known classes. Each method is also compared with them, as the method "class".
    permutations : int, default 199
        The number of shuffles behind ``p_value``.
    random_state : int, RandomState, Generator or None, default 0
        Fixes the shuffles.

    Returns
    -------
    DataFrame
        The transfer distance, the indices and the matched table. ``p_value`` is the share of
        shuffles, keeping both partitions' class sizes, that are at least as close.

    Examples
    --------
    >>> one, other = pd.DataFrame({"k2": [0, 0, 1, 1]}), pd.DataFrame({"k2": [1, 1, 1, 0]})
    >>> agreement({"one": one, "other": other})["matched_table"][0]
    [[2, 0], [1, 1]]
    """
    seed = as_seed(random_state)

    def row(pair: _Pair) -> dict[str, Any]:
        table, rows, columns, _ = pair.matched(pair.cells())
        test = permutation_test(pair.a, pair.b, permutations=permutations, random_state=seed)
        return {
            "k": pair.k,
            "method_a": pair.method_a,
            "method_b": pair.method_b,
            **compare(pair.a, pair.b),
            "rows": len(pair.a),
            "transfer_share": test.transfer / len(pair.a),
            "p_value": test.p_value,
            "chance_mean": test.mean,
            "chance_quantile_05": test.quantile_05,
            "matched_table": table[np.ix_(rows, columns)].tolist(),
            "clusters_a": [str(label) for label in rows],
            "clusters_b": [str(label) for label in pair.names_b[columns]],
        }

    return typed_frame(map(row, _pairs(labels, classes)), _AGREEMENT)


def moves(labels: Mapping[str, pd.DataFrame], *, classes: Labels | None = None) -> pa.Table:
    """For each pair and K, a column "<a>/<b>/k<k>" that marks the rows which change cluster.

    They are the rows off the diagonal of the matched table. A row without a class never moves.
    """
    columns = {}
    for pair in _pairs(labels, classes):
        table, of_a, of_b, partners = pair.matched(cells := pair.cells())
        moving = np.ones(table.shape, bool)
        moving[of_a[:partners], of_b[:partners]] = False
        flags = moving.take(cells)
        if pair.known is not None:
            flags, among_known = np.zeros(len(pair.known), bool), flags
            flags[pair.known] = among_known
        columns[f"{pair.method_a}/{pair.method_b}/k{pair.k}"] = pa.array(flags)
    return pa.table(columns)


def critical_values(
    labels: pd.DataFrame,
    *,
    alpha: float = 0.05,
    random_state: int = 0,
    max_draws: int = FIRST_DRAWS,
) -> pd.DataFrame:
    """For each of a method's partitions, the critical number of transfers of `critical_value`.

    It is measured against uniform random partitions, which have ``uniform_classes`` classes on
    average. That is far more than a clustering has, so nearly any two clusterings pass.
    """
    records = []
    for k, partition in partitions_of(labels).items():
        sizes = tuple(sorted(filter(None, np.bincount(partition).tolist())))
        found = _critical_value(
            sizes,
            alpha=alpha,
            random_state=random_state,
            max_draws=max_draws,
            max_tables=_MAX_TABLES,
        )
        values = k, found.k, found.exact, found.decided, expected_classes(len(partition))
        records.append(dict(zip(_CRITICAL, values, strict=True)))
    if not all(record["critical_exact"] for record in records):
        notify(notices.critical_values_estimated(max_draws))
    return typed_frame(records, _CRITICAL)


def _pairs(labels: Mapping[str, pd.DataFrame], classes: Labels | None) -> Iterator[_Pair]:
    truth = None if classes is None else vector(classes, "classes")
    methods = partitions_by_method(labels, None if truth is None else len(truth))
    known = np.zeros(0, bool) if truth is None else ~np.asarray(pd.isna(truth))
    if truth is not None and CLASS in methods:
        raise RulecutError(f"A method cannot be called {CLASS!r} when classes are given.")
    if not known.all():
        notify(notices.class_missing(int(np.count_nonzero(~known)), len(known)))
    encoded = encode(truth[known], "classes") if truth is not None and known.any() else None
    for k in sorted({k for partitions in methods.values() for k in partitions}):
        present = {name: partitions[k] for name, partitions in methods.items() if k in partitions}
        for a, b in combinations(present, 2):
            yield _Pair(k, a, b, present[a], present[b], pd.RangeIndex(k))
        if encoded is not None:
            for a, partition in present.items():
                yield _Pair(k, a, CLASS, partition[known], *encoded, known)
