"""Many data sets' or studies' files of one kind, stacked into the stable outputs."""

from collections.abc import Mapping
from typing import Any

import pyarrow as pa

from rulecut.core import store
from rulecut.partitions.indices import INDICES
from rulecut.pipeline.kinds import Outputs, Stored

_TEXT, _WHOLE, _REAL = pa.string(), pa.int64(), pa.float64()
STABLE_COLUMNS = {
    "scores": {"dataset": _TEXT, "method": _TEXT, "k": _WHOLE, "explained_inertia": _REAL},
    "agreement": {"dataset": _TEXT, "k": _WHOLE, "method_a": _TEXT, "method_b": _TEXT}
    | {"transfer": _WHOLE, **dict.fromkeys(INDICES, _REAL)},
    "stability": {"dataset": _TEXT, "method": _TEXT, "k": _WHOLE, "cluster": _WHOLE}
    | {"jaccard": _REAL},
    "distribution": {"study": _TEXT, "k": _WHOLE, "cumulative": _REAL, "count": _WHOLE},
    "critical_values": {"study": _TEXT, "alpha": _REAL, "k": _WHOLE},
    "index_extremes": {"study": _TEXT, "k": _WHOLE, "index": _TEXT, "min": _REAL, "max": _REAL},
    "index_statistics": {"study": _TEXT, "k": _WHOLE, "index": _TEXT, "mean": _REAL, "std": _REAL},
}
"""What each output has even with no rows. The first column names the file that a row came from."""


def gather(kind: str, named: Mapping[str, Stored], *, details: dict[str, Any]) -> Outputs:
    """``named`` holds the files of that kind, by data set or study."""
    notices = {
        name: texts for name, each in named.items() if (texts := each.details.get("notices"))
    }
    tables = {name: store.as_arrow(each.data) for name, each in named.items()}
    return {kind: Stored(_stacked(kind, tables), {"notices": notices} | details)}


def _stacked(kind: str, tables: Mapping[str, pa.Table]) -> pa.Table:
    key = next(iter(STABLE_COLUMNS[kind]))
    parts = [
        part.add_column(0, key, pa.repeat(name, len(part)))
        for name, part in tables.items()
        if len(part)
    ]
    if not parts:
        return empty(kind)
    # Counts past 2⁵³ are decimals, which Arrow joins with integers only when told to.
    wide = [f.type for part in parts for f in part.schema if pa.types.is_decimal(f.type)]
    if wide:
        widest = max(wide, key=lambda decimal: decimal.precision)
        place = parts[0].schema.get_field_index("count")
        parts = [part.set_column(place, "count", part["count"].cast(widest)) for part in parts]
    return pa.concat_tables(parts, promote_options="permissive")


def empty(kind: str) -> pa.Table:
    return pa.schema(STABLE_COLUMNS[kind]).empty_table()
