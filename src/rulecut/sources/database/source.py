"""A table or a query as a source, whose passes all read the same rows."""

from collections.abc import Iterator, Sequence

import pyarrow as pa

from rulecut.core.errors import RulecutError
from rulecut.sources.base import Source, batch_rows
from rulecut.sources.checksums import MODULUS, checksum
from rulecut.sources.database.connection import Connection, Field
from rulecut.sources.database.drivers import connect


class DatabaseSource(Source):
    """The transaction keeps the rows still.

    It cannot where a query draws them at random, or a table's engine has no transactions. So each
    column's values are also summed up, and must be the same in every pass.
    """

    def __init__(self, url: str, table: str | None, query: str | None) -> None:
        self.connection = connection = connect(url)
        try:
            self._relation = connection.relation(table, query)
            self._fields = {field.name: field for field in connection.fields(self._relation)}
        except BaseException:
            connection.close()
            raise
        self._checksums: dict[str, int] = {}
        rows = "A query" if table is None else f"Table {table!r}"
        schema = arrow_schema(list(self._fields.values()))
        super().__init__(f"{rows} in {connection.address.shown}", schema)

    def read(self, columns: Sequence[str]) -> Iterator[pa.RecordBatch]:
        fields = [self._fields[name] for name in columns or self.schema.names[:1]]
        sums = dict.fromkeys((field.name for field in fields), 0)
        for batch in fetch(self.connection, fields, self._relation):
            for name in sums:
                sums[name] = (sums[name] + checksum([batch[name]])) % MODULUS
            yield batch.select(list(columns))
        if any(self._checksums.setdefault(name, total) != total for name, total in sums.items()):
            raise self.changed()

    def changed(self) -> RulecutError:
        return RulecutError(
            f"{self.name} gave other rows when it was read again, so no result is given. That "
            "happens with random(), with LIMIT and no ORDER BY, and in tables without "
            "transactions. Copy the rows into a table of their own."
        )

    def close(self) -> None:
        self.connection.close()


def arrow_schema(fields: Sequence[Field]) -> pa.Schema:
    return pa.schema((f.name, pa.float64() if f.type == pa.float32() else f.type) for f in fields)


def fetch(connection: Connection, fields: Sequence[Field], rows: str) -> Iterator[pa.RecordBatch]:
    """The ``fields`` of ``rows``, which is all that follows FROM, in batches of a usual size."""
    sql = f"SELECT {', '.join(map(connection.selected, fields))} FROM {rows}"
    schema, size = arrow_schema(fields), batch_rows(len(fields))
    held: list[pa.RecordBatch] = []
    for batch in connection.batches(sql, pa.schema((f.name, f.type) for f in fields)):
        held.append(pa.record_batch(list(map(_widened, batch.columns)), schema=schema))
        if sum(map(len, held)) + len(batch) > size:
            yield from pa.Table.from_batches(held).combine_chunks().to_batches()
            held = []
    yield from pa.Table.from_batches(held, schema).combine_chunks().to_batches()


def _widened(values: pa.Array) -> pa.Array:
    """A REAL that was given 0.8 counts as 0.8, as it does in a tree's SQL."""
    return values.cast(pa.string()).cast(pa.float64()) if values.type == pa.float32() else values
