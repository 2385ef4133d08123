"""A whole SELECT: each row's id and label."""

from collections.abc import Callable, Collection, Mapping, Sequence

from rulecut.core.errors import RulecutError
from rulecut.data.columns import Column
from rulecut.tree.rollup import Rollup
from rulecut.tree.sql import Relation
from rulecut.tree.sql.conditions import Writer
from rulecut.tree.sql.names import stored_name
from rulecut.tree.sql.rollup import CUSTOMER, CUSTOMERS, RollupWriter


class Query:
    """The options are those of `Tree.to_query`. A ``case`` writes the CASE with a given writer."""

    def __init__(
        self,
        table: str | Sequence[str],
        dialect: str | None,
        columns: Mapping[str, str],
        fold: bool,
    ) -> None:
        self._dialect, self._writer = dialect, Writer(dialect, columns, fold)
        self._table = table if isinstance(table, Relation) else self._named(table, fold)

    def _named(self, table: str | Sequence[str], fold: bool) -> str:
        parts = table.split(".") if isinstance(table, str) else table
        if not isinstance(parts, Sequence) or not parts or not all(map(_is_name, parts)):
            raise RulecutError(f"{table!r} cannot be the name of a table.")
        names = (stored_name(Column(part, "id"), self._dialect, fold) for part in parts)
        return ".".join(map(self._quoted, names))

    def of_rows(self, case: Callable[[Writer], str], id: str | None, taken: Collection[str]) -> str:
        """Without an id it gives all columns, whose names are ``taken``."""
        if id is None:
            return self._select("*", case(self._writer), taken, self._table)
        if not _is_name(id):
            raise RulecutError(f"{id!r} cannot be the name of a column.")
        return self._select(self._stored(Column(id, "id")), case(self._writer), [id], self._table)

    def of_customers(self, case: Callable[[Writer], str], rollup: Rollup) -> str:
        steps = RollupWriter(self._writer, rollup)
        labels = case(Writer(self._dialect, steps.names, False, typed=True))
        id = f"{CUSTOMER} AS {self._stored(rollup.columns[0])}"
        return f"{steps.write(self._table)}\n{self._select(id, labels, [rollup.per], CUSTOMERS)}"

    def _select(self, first: str, case: str, taken: Collection[str], table: str) -> str:
        name = "rulecut_segment" if "segment" in map(str.lower, taken) else "segment"
        return f"SELECT {first}, {case} AS {name}\nFROM {table}"

    def _stored(self, column: Column) -> str:
        return self._writer.engine.write(self._writer.stored(column))

    def _quoted(self, name: str) -> str:
        return self._writer.engine.write(self._writer.engine.name(name))


def _is_name(name: object) -> bool:
    return isinstance(name, str) and bool(name.strip())
