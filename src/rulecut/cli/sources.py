"""Whether a command's table is read whole, or in passes."""

import argparse

from rulecut.core.errors import RulecutError
from rulecut.sources import is_large

_DATABASE_FLAGS = {"db_table": "--table", "db_query": "--query", "into": "--into"}


def in_passes(args: argparse.Namespace, table: str) -> bool:
    if is_large(table):
        return True
    for key, flag in _DATABASE_FLAGS.items():
        if vars(args).get(key):
            raise RulecutError(
                f"{flag} needs a database's URL, such as sqlite:///shop.db, and not a file."
            )
    return False
