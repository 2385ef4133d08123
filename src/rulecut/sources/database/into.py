"""Labelling the rows where they are: one statement makes a new table of them and their clusters."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from rulecut.core.errors import RulecutError
from rulecut.core.limits import MAX_LEVELS
from rulecut.core.notices import collect_notices, notify
from rulecut.core.options import option
from rulecut.core.phrases import choices, counted, listing
from rulecut.data.arrival import locate
from rulecut.data.columns import Column
from rulecut.data.derived import source_columns
from rulecut.data.names import match_name
from rulecut.data.read import read_new_rows
from rulecut.data.series import encode
from rulecut.data.table import framed
from rulecut.sources.database.connection import Connection, Entry, Field
from rulecut.sources.database.drivers import connect
from rulecut.sources.database.source import fetch
from rulecut.tree.sql import Conjunctions, case_sql
from rulecut.tree.sql.engines import engine_of
from rulecut.tree.sql.nodes import Node
from rulecut.tree.tree import Tree

CHECKED_ROWS = 10_000
_MOST_SPELLINGS = 20 * MAX_LEVELS


def predict_into(
    tree: Tree,
    url: str,
    into: str,
    *,
    table: str | None = None,
    query: str | None = None,
    id: str | None = None,
    replace: bool = False,
) -> list[int]:
    """Make the table ``into``, whole or not at all, and give the rows in each cluster.

    It has the columns of ``table`` or ``query``, or only ``id`` if that is given. They are followed
    by ``cluster`` and, if the clusters have names, by ``name``.
    """
    with connect(url, writing=True) as connection:
        relation = connection.relation(table, query)
        target, existing = _target(connection, into)
        if existing:
            _check_replaceable(connection, existing, table, query, replace)
        fields = {field.name: field for field in connection.fields(relation)}
        kept = [_field(fields, id, option("id")).name] if id else list(fields)
        rows = _Rows(connection, tree, relation, fields)
        rows.check()
        label = _added("cluster", kept)
        added = {label: rows.case()}
        if tree.names:
            added[_added("name", kept)] = rows.case(names=True)
        connection.create(target, rows.select(kept, added), bool(existing))
        made, column = connection.quoted(*target), connection.quoted(label)
        sizes = dict(connection.run(f"SELECT {column}, COUNT(*) FROM {made} GROUP BY 1"))
        connection.run("COMMIT")
    return [sizes.get(cluster, 0) for cluster in range(tree.n_clusters)]


def _target(connection: Connection, into: str) -> tuple[tuple[str, ...], Entry | None]:
    """The new table's name, after its schema if it has one, and what has that name now."""
    key = str.lower if connection.ignores_case else str
    schema, _, name = into.partition(".")
    schemas = {key(known) for (known,) in connection.run(connection.schemas)}
    target = (schema, name) if name and key(schema) in schemas else (into,)
    if not into or "\0" in into:
        raise RulecutError(f"{into!r} cannot be the name of a table.")
    for entry in connection.entries():
        there = key(entry.schema) == key(schema) if target[1:] else entry.visible
        if there and key(entry.name) == key(target[-1]):
            return entry[:2], entry
    return target, None


def _check_replaceable(
    connection: Connection, entry: Entry, table: str | None, query: str | None, asked: bool
) -> None:
    there = f"{connection.address.shown} has {entry.name!r} already"
    word = rf"(?<!\w){re.escape(entry.name)}(?!\w)"
    if entry == connection.find(table) if table else re.search(word, query or "", re.IGNORECASE):
        raise RulecutError(f"{there}, and the rows are read from it. Choose another name.")
    if not entry.is_table:
        raise RulecutError(f"{there}, and it is no table. Choose another name.")
    if not asked:
        raise RulecutError(f"{there}. Choose another name, or pass {option('replace', True)}.")


def _field(fields: Mapping[str, Field], name: str, user: str) -> Field:
    if (found := match_name(name, list(fields))) is None:
        raise RulecutError(
            f"The rows have no column {name!r}, which {user} names. {choices(name, fields)}"
        )
    return fields[found]


def _added(wanted: str, kept: Collection[str]) -> str:
    if (name := _free(wanted, kept)) != wanted:
        notify(f"The rows have a column {wanted!r} already, so the new one is {name!r}.")
    return name


def _free(name: str, taken: Collection[str]) -> str:
    while name in map(str.lower, taken):
        name = f"rulecut_{name}"
    return name


class _Rows:
    """The rows to label, and the tree's SQL as it fits them."""

    def __init__(
        self, connection: Connection, tree: Tree, relation: str, fields: Mapping[str, Field]
    ) -> None:
        self.connection, self.tree, self.relation = connection, tree, relation
        self.engine = engine_of(connection.address.dialect)
        self.sources = source_columns(tree.columns)
        found = locate(self.sources, list(fields))
        self.fields = {
            c.name: _field(fields, found.get(c.name, c.name), "a rule") for c in self.sources
        }
        self.names = {name: field.name for name, field in self.fields.items()}
        converted = []
        for number, (name, field) in enumerate(self.fields.items()):
            if field.foreign:
                self.names[name] = _free(f"converted_{number}", fields)
                converted.append(f"{connection.selected(field)} AS {self.names[name]}")
        columns = {column.name: self._respelled(column) for column in self.sources}
        self.clauses = [_with_columns(rule, columns) for rule in tree.clauses()]
        self.spare = _free("cluster", fields)
        if converted:
            every = ", ".join([*map(connection.quoted, fields), *converted])
            self.relation = f"(SELECT {every} FROM {relation}) AS converted"

    def case(self, *, names: bool = False) -> str:
        titles = self.tree.titles if names else None
        dialect = self.connection.address.dialect
        return case_sql(self.clauses, dialect=dialect, names=titles, columns=self.names)

    def select(self, kept: Collection[str], added: Mapping[str, str]) -> str:
        quoted = self.connection.quoted
        columns = [*map(quoted, kept), *(f"{sql} AS {quoted(as_)}" for as_, sql in added.items())]
        return f"SELECT {', '.join(columns)} FROM {self.relation}"

    def check(self) -> None:
        """Refuse rows that the SQL reads otherwise than `predict`, if the likeliest show it."""
        if not self._compare(""):
            raise RulecutError("There are no rows to label.")
        for column in filter(self._is_value_in_text, self.sources):
            has_digit = self.engine.write(self.engine.has_digit(self._stored(column)))
            self._compare(f"WHERE {self._unusual(column)} AND {has_digit}")

    def _compare(self, where: str) -> int:
        """Label the first rows both ways, and count them."""
        fields = list(self.fields.values())
        select = self.select([field.name for field in fields], {self.spare: self.case()})
        first = f"({select} {where} LIMIT {CHECKED_ROWS}) AS checked"
        batches = list(fetch(self.connection, [*fields, Field(self.spare, pa.int64())], first))
        count = sum(map(len, batches))
        if not (count and fields):
            return count
        rows = framed(pa.Table.from_batches(batches).rename_columns([*self.fields, self.spare]))
        with collect_notices():
            labels = self.tree.predict(read_new_rows(rows, self.sources))
        if wrong := np.count_nonzero(labels != rows[self.spare].fillna(-1).to_numpy(int)):
            texts = [column.name for column in self.sources if self._is_value_in_text(column)]
            raise RulecutError(
                f"{self.connection.title} does not read {listing(texts or self.fields)} as rulecut "
                f"does, and would mislabel {wrong:,} of the {counted(count, 'row')} checked. "
                f"Convert them to numbers or dates with {option('query')}, or label the rows "
                f"outside the database with {option('out')}."
            )
        return count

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
        if self.fields[column.name].type != pa.string():
            return column
        text, is_value = self._text(column), self._is_value_in_text(column)
        where = self._unusual(column) if is_value else f"{text} IS NOT NULL"
        counts = dict(
            self.connection.run(
                f"SELECT {text}, COUNT(*) FROM {self.relation} WHERE {where} "
                f"GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT {_MOST_SPELLINGS}"
            )
        )
        cells = pd.Series([*counts, *[""] * ("" not in counts and is_value)], dtype="str")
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
                notify(
                    f"Column {column.name!r} has levels unseen in training, in "
                    f"{counted(sum(counts[cell] for cell in unseen), 'row')}: {listing(unseen)}. "
                    "`rulecut rules --complete` states the branch that they follow."
                )
        return replace(column, spellings=spellings, missing_marks=marks)


def _with_columns(rule: Conjunctions, columns: Mapping[str, Column]) -> Conjunctions:
    """The same rule, with these in the place of the user's columns of the same names."""

    def swapped(column: Column) -> Column:
        if column.derived is None:
            return columns[column.name]
        sources = tuple(map(swapped, column.derived.sources))
        return replace(column, derived=replace(column.derived, sources=sources))

    return [[replace(c, column=swapped(c.column)) for c in conditions] for conditions in rule]
