"""A large source as the reader would give it: a sample typed afresh, and each batch like that."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd
import pyarrow as pa

from rulecut.core.errors import RulecutError
from rulecut.core.limits import MAX_LEVELS
from rulecut.core.notices import collect_notices, notify
from rulecut.core.options import option
from rulecut.data.arrival import locate
from rulecut.data.columns import Column, declared_columns
from rulecut.data.names import match_name
from rulecut.data.read import TextLayout, read_new_rows, type_rows
from rulecut.sources import notices
from rulecut.sources.base import Batch, Source
from rulecut.sources.opening import reader_options
from rulecut.sources.sampling import Examples, Rows, draw, together

_UNNAMED_INDEX = "__index_level_0__"


def typed_sample(
    source: Source, size: int, seed: int | None, options: Mapping[str, Any]
) -> tuple[pd.DataFrame, int]:
    """A uniform sample, and how many rows were added so that it has every level and gap."""

    options = reader_options(options)

    def typed(rows: Rows) -> pd.DataFrame:
        table = rows.table.replace_schema_metadata(source.schema.metadata)
        try:
            with collect_notices():  # The frame keeps them.
                frame = type_rows(table, source.layout, **options)
        except RulecutError as error:
            whole = len(table) == source.rows
            raise RulecutError(
                f"{source.name}{'' if whole else ', in a sample'}: {error}"
            ) from None
        if frame.index.name not in declared_columns(frame) and source.ordered:
            frame.index = pd.Index(rows.places, name=frame.index.name)
        return frame

    drawn = draw(source, size, seed)
    rows = drawn.sample.rows()
    frame = typed(rows)
    if crowded := _with_too_many_levels(frame, drawn.examples):
        notify(notices.too_many_levels(crowded, MAX_LEVELS))
        options["kinds"] = {**(options.get("kinds") or {}), **dict.fromkeys(crowded, "text")}
        frame = typed(rows)
    added = [
        _examples_for(column, drawn.examples[name], source).beyond(rows)
        for name, column in declared_columns(frame).items()
        if name in drawn.examples and (column.role != "ignore" or column.kind == "constant")
    ]
    completed = together([rows, *added]).in_order()
    more = len(completed.places) - len(rows.places)
    return typed(completed) if more else frame, more


def _with_too_many_levels(frame: pd.DataFrame, examples: Mapping[str, Examples]) -> list[str]:
    """The columns that the reader would have left out, had it seen every row."""
    return [
        name
        for name, column in declared_columns(frame).items()
        if column.is_categorical and column.role != "ignore" and not column.edges
        if name in examples and not examples[name].complete
        if not {"kind", "role"} & set(column.given)
    ]


def _examples_for(column: Column, examples: Examples, source: Source) -> Examples:
    if column.edges or column.kind not in ("nominal", "ordinal", "constant"):
        return examples.gaps()
    if column.is_categorical and not examples.complete:
        raise RulecutError(
            f"{source.name}: Column {column.name!r} has more than {MAX_LEVELS:,} levels, which is "
            f"the limit. Group its levels, or leave it out with {option('ignore', [column.name])}."
        )
    return examples


@dataclass(frozen=True)
class BatchReader:
    """How each batch becomes a frame with the kinds and levels of training."""

    names: list[str]
    """The source's columns that have to be read."""
    id: str | None
    """The one of them that names the rows."""
    id_name: str | None
    """What the user calls that one."""
    columns: Sequence[Column]
    optional: Sequence[Column]
    layout: TextLayout | None
    options: dict[str, Any]

    @classmethod
    def of(
        cls,
        source: Source,
        columns: Sequence[Column],
        options: Mapping[str, Any],
        *,
        optional: Sequence[Column] = (),
        renamed: Mapping[str, str] | None = None,
    ) -> "BatchReader":
        """``options`` are those of `read_new_rows`."""
        present, former, wanted = source.schema.names, renamed or {}, [*columns, *optional]
        found = locate(wanted, present)
        earlier = locate(
            [replace(c, name=former[c.name]) for c in wanted if former.get(c.name)], present
        )
        given = options.get("id")
        id_name = given and (
            match_name(former.get(given) or given, present) or match_name(given, present)
        )
        if given == "index" and not id_name and _UNNAMED_INDEX in present:
            id_name = _UNNAMED_INDEX
        names = [name for name in present if name in (*found.values(), *earlier.values(), id_name)]
        if not names or any(
            c.name not in found and former.get(c.name) not in earlier for c in columns
        ):
            names = present  # The reader names the column that is lacking, and its likely stand-in.
        own = reader_options(options) | {"id": None, "renamed": renamed}
        return cls(names, id_name or None, given or None, columns, optional, source.layout, own)

    def frame(self, batch: Batch) -> pd.DataFrame:
        """Its notices are for the caller to collect, since each batch would repeat them."""
        frame = read_new_rows(
            pa.table(batch.rows).replace_schema_metadata(),
            self.columns,
            optional=self.optional,
            layout=self.layout,
            first_row=batch.start,
            **self.options,
        )
        if self.id is not None:  # As the source holds them, so that all batches have one type.
            ids = batch.rows[self.id]
            ids = ids.dictionary_decode() if pa.types.is_dictionary(ids.type) else ids
            frame.index = pd.Index(pd.arrays.ArrowExtensionArray(ids), name=self.id_name)
        return frame
