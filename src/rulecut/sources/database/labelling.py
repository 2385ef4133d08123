"""A tree's SQL, fitted to the rows that a database holds and checked against `predict`."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
from sqlglot import exp

from rulecut.assess.drift.moves import id_texts
from rulecut.core.dtypes import TEXT
from rulecut.core.errors import RulecutError
from rulecut.core.limits import MAX_LEVELS
from rulecut.core.notices import collect_notices, notify
from rulecut.core.options import option
from rulecut.core.phrases import choices, counted, listing
from rulecut.data.arrival import locate
from rulecut.data.columns import Column, Level
from rulecut.data.names import match_name
from rulecut.data.read import read_new_rows
from rulecut.data.series import encode
from rulecut.data.table import framed
from rulecut.sources import notices
from rulecut.sources.database.connection import Connection, Field
from rulecut.sources.database.source import arrow_schema, fetch
from rulecut.tree.sql import Relation
from rulecut.tree.sql.engines import engine_of
from rulecut.tree.sql.nodes import Node
from rulecut.tree.tree import Tree

CHECKED_ROWS = 10_000
_CHECKED_CUSTOMERS = 500
_MOST_SPELLINGS = 20 * MAX_LEVELS


class Labelling:
    """The rows to label, and the tree's SQL as it fits them."""

    def __init__(
        self, connection: Connection, tree: Tree, relation: str, fields: Mapping[str, Field]
    ) -> None:
        self.connection, self.tree, self.relation = connection, tree, relation
        self.engine = engine_of(connection.address.dialect)
        self.sources = tree.needs
        found = locate(self.sources, list(fields))
        self.fields = {
            c.name: named_field(fields, found.get(c.name, c.name), "a rule") for c in self.sources
        }
        self.names = {name: field.name for name, field in self.fields.items()}
        converted = []
        for number, (name, field) in enumerate(self.fields.items()):
            if field.foreign:
                self.names[name] = free_name(f"converted_{number}", fields)
                converted.append(f"{connection.selected(field)} AS {self.names[name]}")
        found_in = {column.name: self._respelled(column) for column in self.sources}
        self.fitted = tree.with_columns(partial(_with_spellings, found_in))
        self.spare = free_name("cluster", fields)
        if converted:
            every = ", ".join([*map(connection.quoted, fields), *converted])
            self.relation = f"(SELECT {every} FROM {relation}) AS converted"

    def select(
        self, kept: Collection[str], added: Mapping[str, Sequence[Level]], rows: str = ""
    ) -> str:
        """The ``kept`` columns, and for each of ``added`` the cluster's entry, or else its number.

        ``rows`` stands in for all the rows.
        """
        quoted, dialect = self.connection.quoted, self.connection.address.dialect
        numbered, rows = replace(self.fitted, given=()), rows or self.relation
        if rollup := self.tree.rollup:
            query = numbered.to_query(Relation(rows), dialect, columns=self.names)
            number = "rulecut_segment" if rollup.per.lower() == "segment" else "segment"
            rows = f"({query}) AS labelled"
        else:
            number = numbered.to_sql(dialect, columns=self.names)

        def entry(entries: Sequence[Level]) -> str:
            cases = (f"WHEN {j} THEN {exp.convert(x).sql(dialect)}" for j, x in enumerate(entries))
            return f"CASE {number} {' '.join(cases)} END" if entries else number

        columns = [*map(quoted, kept), *(f"{entry(x)} AS {quoted(n)}" for n, x in added.items())]
        return f"SELECT {', '.join(columns)} FROM {rows}"

    def check(self) -> None:
        """Refuse rows that the SQL reads otherwise than `predict`, if the likeliest show it."""
        if not self._compare(""):
            raise RulecutError("There are no rows to label.")
        for column in filter(self._is_value_in_text, self.sources):
            has_digit = self.engine.write(self.engine.has_digit(self._stored(column)))
            self._compare(f"WHERE {self._unusual(column)} AND {has_digit}")

    def _compare(self, where: str) -> int:
        """Label the first rows or customers both ways, and count them."""
        with collect_notices():
            theirs, ours = (self._of_customers if self.tree.rollup else self._of_rows)(where)
        if wrong := np.count_nonzero(theirs != ours):
            texts = [column.name for column in self.sources if self._is_value_in_text(column)]
            raise RulecutError(
                f"{self.connection.title} does not read {listing(texts or self.fields)} as rulecut "
                f"does, and would mislabel {wrong:,} of the {counted(len(ours), 'row')} checked. "
                f"Convert them to numbers or dates with {option('query')}, or label the rows "
                f"outside the database with {option('out')}."
            )
        return len(ours)

    def _of_rows(self, where: str) -> tuple[np.ndarray, np.ndarray]:
        """The database's clusters, and `predict`'s."""
        select = self.select([field.name for field in self.fields.values()], {self.spare: ()})
        fields = self.fields | {self.spare: Field(self.spare, pa.int64())}
        rows = self._fetched(fields, f"({select} {where} LIMIT {CHECKED_ROWS}) AS checked")
        theirs = rows[self.spare].fillna(-1).to_numpy(int)
        if not (len(rows) and self.fields):
            return theirs, theirs
        return theirs, self.tree.clusters(read_new_rows(rows, self.sources))

    def _of_customers(self, where: str) -> tuple[np.ndarray, np.ndarray]:
        rollup = self.tree.needed_rollup
        assert rollup is not None
        per = self.fields[rollup.per]
        own = self.connection.quoted(per.name)
        known = f"{where} AND" if where else "WHERE"
        first = f"SELECT DISTINCT {own} FROM {self.relation} {known} {own} IS NOT NULL ORDER BY 1"
        chosen = f"SELECT {own} FROM ({first} LIMIT {_CHECKED_CUSTOMERS}) AS chosen"
        log = f"(SELECT * FROM {self.relation} WHERE {own} IN ({chosen})) AS checked"
        if not len(lines := self._fetched(self.fields, log)):
            return np.empty(0), np.empty(0)
        customers = rollup.apply([read_new_rows(lines, self.sources)])
        fields = {"id": per, "cluster": Field(self.spare, pa.int64())}
        rows = self._fetched(fields, f"({self.select([per.name], {self.spare: ()}, log)}) AS own")
        theirs = dict(zip(id_texts(pd.Index(rows["id"])), rows["cluster"].fillna(-1), strict=True))
        found = np.array([theirs.get(id, -2) for id in id_texts(customers.index)])
        return found, self.tree.of_customers().clusters(customers)

    def _fetched(self, fields: Mapping[str, Field], rows: str) -> pd.DataFrame:
        listed = list(fields.values())
        table = pa.Table.from_batches(fetch(self.connection, listed, rows), arrow_schema(listed))
        return framed(table.rename_columns(list(fields)))

    def _is_value_in_text(self, column: Column) -> bool:
        words = column.has_text_levels and column.kind not in ("numeric", "date")
        return self.fields[column.name].type == pa.string() and (bool(column.edges) or not words)

    def _stored(self, column: Column) -> Node:
        return self.engine.name(self.fields[column.name].name)

    def _text(self, column: Column) -> str:
        return self.engine.write(self.engine.text(self._stored(column)))

    def _unusual(self, column: Column) -> str:
        return self.connection.unusual.replace("{}", self._text(column))

    def _respelled(self, column: Column) -> Column:
        """The SQL must list each spelling and each blank, some of which training never saw."""
        if self.fields[column.name].type != pa.string() or column.kind == "id":
            return column
        text, is_value = self._text(column), self._is_value_in_text(column)
        where = self._unusual(column) if is_value else f"{text} IS NOT NULL"
        counts = dict(
            self.connection.run(
                f"SELECT {text}, COUNT(*) FROM {self.relation} WHERE {where} "
                f"GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT {_MOST_SPELLINGS}"
            )
        )
        cells = pd.Series([*counts, *[""] * ("" not in counts and is_value)], dtype=TEXT)
        if cells.empty:
            return column
        with collect_notices():
            if is_value:  # Its message for a stray cell names no row, and these are not rows.
                encode(column, cells)
            read = read_new_rows(cells.to_frame(column.name), [column])[column.name]
        marks = tuple(dict.fromkeys([*column.missing_marks, *cells[read.isna().to_numpy()]]))
        spellings = dict(column.spellings)
        if column.is_categorical and not column.edges:
            codes = encode(column, read)
            for cell, code in zip(cells, codes, strict=True):
                if code < len(column.levels) and cell != (level := str(column.levels[code])):
                    spellings[level] = list(dict.fromkeys([*spellings.get(level, ()), cell]))
            if len(unseen := cells[codes > len(column.levels)]):
                count = sum(counts[cell] for cell in unseen)
                notify(notices.unseen_in_database(column.name, count, list(unseen)))
        return replace(column, spellings=spellings, missing_marks=marks)


def _with_spellings(found: Mapping[str, Column], column: Column) -> Column:
    """A scope's column may have levels that a question's lacks, so each keeps its own."""
    own = found.get(column.name, column)
    marks = tuple(dict.fromkeys([*column.missing_marks, *own.missing_marks]))
    return replace(column, spellings=column.spellings | own.spellings, missing_marks=marks)


def named_field(fields: Mapping[str, Field], name: str, user: str) -> Field:
    if (found := match_name(name, list(fields))) is None:
        raise RulecutError(
            f"The rows have no column {name!r}, which {user} names. {choices(name, fields)}"
        )
    return fields[found]


def free_name(name: str, taken: Collection[str]) -> str:
    while name in map(str.lower, taken):
        name = f"rulecut_{name}"
    return name
