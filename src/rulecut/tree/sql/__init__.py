"""Rules as SQL. Importing this loads no library, so that the command line can list the dialects."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rulecut.data.columns import Level
    from rulecut.tree.questions import Condition
    from rulecut.tree.scope import Scope

DIALECT_TITLES = {
    "sqlite": "SQLite",
    "duckdb": "DuckDB",
    "postgres": "PostgreSQL",
    "mysql": "MySQL",
    "spark": "Spark",
    "bigquery": "BigQuery",
    "snowflake": "Snowflake",
    "tsql": "SQL Server",
}
DIALECTS = tuple(DIALECT_TITLES)

Conjunctions = Sequence[Sequence["Condition"]]
"""One label's rule: a row meets it if it meets all the conditions of any one entry."""


class Relation(str):
    """SQL that may follow FROM, such as a query in brackets, in place of a table's name."""


def case_sql(
    clauses: Sequence[Conjunctions],
    *,
    dialect: str | None = None,
    names: "Sequence[Level] | None" = None,
    scope: "Scope | None" = None,
    columns: Mapping[str, str] | None = None,
    fold_names: bool = False,
) -> str:
    """One CASE expression that gives the label, or its entry in ``names``, or NULL out of scope.

    ``columns`` gives the database's name for any column that has another there. With
    ``fold_names``, the others are written as the database stores names given without quotes.
    """
    from rulecut.tree.sql.conditions import Writer

    return Writer(dialect, columns or {}, fold_names).case(clauses, names, scope)


def rule_sql(
    conjunctions: Conjunctions,
    *,
    dialect: str | None = None,
    scope: "Scope | None" = None,
    columns: Mapping[str, str] | None = None,
    fold_names: bool = False,
) -> str:
    """A condition for WHERE that selects the rows of one label. The options are `case_sql`'s."""
    from rulecut.tree.sql.conditions import Writer

    writer = Writer(dialect, columns or {}, fold_names)
    write = writer.engine.write
    tests = [write(writer.scope(scope))] if scope else []
    tests.append(write(writer.rule(conjunctions)))
    rule, stop = " AND ".join(tests), writer.stop()
    # Only a CASE makes a database check a row first.
    return f"CASE WHEN {write(stop)} = 1 THEN 0 WHEN {rule} THEN 1 END = 1" if stop else rule
