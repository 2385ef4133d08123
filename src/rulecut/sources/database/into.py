"""Labelling the rows where they are: one statement makes a new table of them and their clusters."""

import re
from collections.abc import Collection, Sequence

from rulecut.core.errors import RulecutError
from rulecut.core.notices import notify
from rulecut.core.options import option
from rulecut.data.columns import Level
from rulecut.sources import notices
from rulecut.sources.database.connection import Connection, Entry
from rulecut.sources.database.drivers import connect
from rulecut.sources.database.labelling import Labelling, free_name, named_field
from rulecut.tree.tree import Tree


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

    It has the columns of ``table`` or ``query``, or only ``id`` if that is given. A log gives
    only its customers. Then come ``cluster`` and, if the clusters have names, ``name``.
    """
    with connect(url, writing=True) as connection:
        relation = connection.relation(table, query)
        target, existing = _target(connection, into)
        if existing:
            _check_replaceable(connection, existing, table, query, replace)
        fields = {field.name: field for field in connection.fields(relation)}
        rows = Labelling(connection, tree, relation, fields)
        rows.check()
        if tree.rollup:
            kept = [rows.fields[tree.rollup.per].name]
        else:
            kept = [named_field(fields, id, option("id")).name] if id else list(fields)
        label = _added("cluster", kept)
        added: dict[str, Sequence[Level]] = {label: tree.given}
        if tree.names:
            added[_added("name", kept)] = tree.names
        connection.create(target, rows.select(kept, added), bool(existing))
        numbered = connection.quoted(*target)
        if tree.given:  # The database may give them back in another type, or take two for one.
            numbered = f"({rows.select([], {label: ()})}) AS numbered"
        column = connection.quoted(label)
        sizes = dict(connection.run(f"SELECT {column}, COUNT(*) FROM {numbered} GROUP BY 1"))
        connection.run("COMMIT")
    if None in sizes:
        notify(notices.rows_outside(sizes[None], str(tree.of_customers().scope)))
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


def _added(wanted: str, kept: Collection[str]) -> str:
    if (name := free_name(wanted, kept)) != wanted:
        notify(notices.column_taken(wanted, name))
    return name
