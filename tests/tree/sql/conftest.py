from contextlib import closing

import pytest
from cli.conftest import rulecut  # noqa: F401
from tree.sql.engines import DuckDB, MySQL, OlderMySQL, PostgreSQL, SQLite, each


def started(request, tmp_path_factory):
    with closing(request.param(tmp_path_factory.mktemp("database"))) as database:
        yield database


engine = pytest.fixture(
    started,
    name="engine",
    scope="module",
    params=each(SQLite, DuckDB, PostgreSQL, MySQL, OlderMySQL),
)
"""A database that a module's tests share."""
database = pytest.fixture(started, name="database", params=each(SQLite, DuckDB, PostgreSQL, MySQL))
"""An empty database."""
server = pytest.fixture(started, name="server", params=each(PostgreSQL, MySQL))
standard = pytest.fixture(
    started, name="standard", scope="module", params=each(SQLite, DuckDB, PostgreSQL)
)
"""A shared database in which the SQL without a dialect is valid."""
