"""`segment` on a folder, a bucket, a database or a very large file."""

import argparse
from typing import TYPE_CHECKING, Any

from rulecut.cli.terminal import Steps
from rulecut.core import store
from rulecut.pipeline.config import Config
from rulecut.pipeline.layout import Layout
from rulecut.pipeline.saved import table_name
from rulecut.pipeline.settings import DatasetSettings
from rulecut.sources.opening import DATABASE_OPTIONS, public, short_name

if TYPE_CHECKING:  # predict needs none of the compiled code that these load.
    from rulecut.pipeline.run import Run


def hide_password(args: argparse.Namespace) -> str:
    """Give ``args`` the table as it may be saved, with its name. Returns it as it was typed."""
    typed, args.table = args.table, public(args.table)
    args.name = args.name or table_name(short_name(typed, database_options(args)))
    return str(typed)


def segment(args: argparse.Namespace, config: Config, steps: Steps, typed: str | None) -> "Run":
    """Without a table, the folder's last run is repeated, on the same table or query."""
    from rulecut.pipeline.sampled import segmented

    own = DatasetSettings(config, config["datasets"][0])
    earlier, stored = {}, Layout(args.out).dataset(own.name, "table")
    if typed is None and stored.exists():
        earlier = store.details(stored, "table")["source"].get("origin", {})
    chosen = database_options(args) or {name: earlier.get(name) for name in DATABASE_OPTIONS}
    size = earlier.get("sample_rows") if args.sample_rows is None else args.sample_rows
    return segmented(
        typed or own.entry["path"], own.table()["recipe"] | chosen, config, size, steps
    )


def database_options(args: argparse.Namespace) -> dict[str, Any]:
    given = {"table": args.db_table, "query": args.db_query}
    return {name: value for name, value in given.items() if value is not None}
