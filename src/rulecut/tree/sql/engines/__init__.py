"""What each database needs beyond its syntax, which is sqlglot's business.

A tree does not know the types that its columns were given in the database. So each engine says how
to read a column of any likely type as a double, as exact text, and as a moment in UTC.
"""

from functools import cache

from rulecut.core.errors import RulecutError
from rulecut.core.phrases import choices
from rulecut.tree.sql import DIALECT_TITLES
from rulecut.tree.sql.engines.base import Engine
from rulecut.tree.sql.engines.open import DuckDB, MySQL, PostgreSQL, Spark, SQLite, Standard
from rulecut.tree.sql.engines.vendors import BigQuery, Snowflake, SQLServer

__all__ = ["Engine", "engine_of"]

_ENGINES: dict[str | None, type[Engine]] = {None: Standard} | {
    engine.syntax: engine
    for engine in (SQLite, DuckDB, PostgreSQL, MySQL, Spark, BigQuery, Snowflake, SQLServer)
}


def engine_of(dialect: str | None) -> Engine:
    if not isinstance(dialect, str | None) or dialect not in _ENGINES:
        known = choices(dialect, DIALECT_TITLES)
        raise RulecutError(f"There is no SQL dialect {dialect!r}. {known}")
    return _started(dialect)


@cache
def _started(dialect: str | None) -> Engine:
    return _ENGINES[dialect]()
