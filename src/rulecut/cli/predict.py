"""`rulecut predict`."""

import argparse
from pathlib import Path
from typing import Any

import numpy as np

from rulecut.api.predicting import write_labels
from rulecut.assess.drift.shares import warn_of_gross_shift
from rulecut.cli.chosen import chosen_tree
from rulecut.cli.reader_flags import file_options
from rulecut.cli.terminal import Steps, say
from rulecut.core.errors import RulecutError
from rulecut.core.notices import collect_notices, notify
from rulecut.core.phrases import counted
from rulecut.present.export.formats import check_target
from rulecut.sources.database import is_database
from rulecut.tree.tree import Tree


def command(args: argparse.Namespace) -> None:
    if args.into and not is_database(args.table):
        raise RulecutError(
            "--into needs a database's URL, such as sqlite:///shop.db. For files, give --out."
        )
    if args.out:
        check_target(args.out, Path(args.table), args.results)
    chosen = chosen_tree(args)
    with collect_notices() as told, Steps() as steps:  # Notices wait until the steps are over.
        if args.into:
            sizes, target = _into_table(args, chosen.tree, steps), f"the table {args.into!r}"
        else:
            reading = {"details": chosen.details, "options": new_table_options(args)}
            sizes = write_labels(chosen.tree, args.table, args.out, progress=steps, **reading)
            target = args.out
        warn_of_gross_shift(chosen.tree, sizes)
    for notice in told:
        notify(notice)
    say(f"{chosen.title}. Wrote the clusters of {counted(int(sizes.sum()), 'row')} to {target}.")


def new_table_options(args: argparse.Namespace) -> dict[str, Any]:
    """The flags that say which rows to read, and how."""
    rows = {"table": args.db_table, "query": args.db_query, "id": args.id}
    return file_options(args) | rows | {"as_of": args.as_of}


def _into_table(args: argparse.Namespace, tree: Tree, steps: Steps) -> np.ndarray:
    from rulecut.sources.database.into import predict_into

    steps("Labelling the rows in the database")
    rows = {"table": args.db_table, "query": args.db_query, "id": args.id}
    tree = tree.on(args.as_of)
    return np.array(predict_into(tree, args.table, args.into, replace=args.replace, **rows))
