"""The stage `table` on a catalogue entry, which must be the table that the run was planned for."""

from pathlib import Path
from typing import Any

import pyarrow as pa

from rulecut.core.errors import RulecutError
from rulecut.pipeline.kinds import Typed
from rulecut.pipeline.places import digest
from rulecut.pipeline.stages.table import table
from rulecut.sources import LARGE_PARQUET_CELLS, url_scheme


def checked_table(
    source: str | None,
    *,
    undeclared: str | None,
    file: str,
    sha256: str | None,
    listed: str | None,
    others: object = None,
    **settings: Any,
) -> Typed:
    """``source`` is the rule's input, or else ``undeclared`` says where the table is.

    ``others`` are the digests of a codebook and the like, which only the cache looks at.
    """
    if not (source := source or undeclared) or not sha256:
        raise RulecutError(f"There is no file {source or file}.")
    if listed and listed.lower() != sha256:
        raise RulecutError(f"{source} has the checksum {sha256}, not the listed {listed}.")
    try:
        parts = url_scheme(source) or Path(source).is_dir()
        typed = table(_whole(source).to_pandas() if parts else source, file=file, **settings)[
            "table"
        ]
    finally:  # A file that is being rewritten may also look damaged.
        if digest(source) != sha256:
            raise RulecutError(f"{source} changed during the run. Run again.")
    return typed


def _whole(place: str) -> pa.Table:
    from rulecut.sources.datasets import open_parquet

    with open_parquet(place) as source:
        if (cells := (source.rows or 0) * len(source.schema)) > LARGE_PARQUET_CELLS:
            raise RulecutError(
                f"{source.name} has {cells:,} cells. The workflow holds a table in memory, and "
                f"takes up to {LARGE_PARQUET_CELLS:,}. `rulecut segment` takes any size."
            )
        return pa.Table.from_batches((batch.rows for batch in source.batches()), source.schema)
