"""`rulecut predict`."""

import argparse
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rulecut.assess.drift.shares import warn_of_gross_shift
from rulecut.cli.chosen import chosen_tree
from rulecut.cli.reader_flags import file_options
from rulecut.cli.terminal import Steps, say
from rulecut.core.errors import RulecutError
from rulecut.core.notices import collect_notices, notify
from rulecut.core.phrases import counted
from rulecut.data.storage import id_name
from rulecut.present.export.batches import write_frames
from rulecut.present.export.formats import check_target
from rulecut.sources import notices
from rulecut.sources.database import is_database
from rulecut.sources.labels import LABELLING
from rulecut.sources.new_rows import new_rows
from rulecut.sources.opening import short_name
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
            sizes, target = _into_file(args, chosen.tree, chosen.details, steps), args.out
        warn_of_gross_shift(chosen.tree, sizes)
    for notice in told:
        notify(notice)
    say(f"{chosen.title}. Wrote the clusters of {counted(int(sizes.sum()), 'row')} to {target}.")


def new_table_options(args: argparse.Namespace) -> dict[str, Any]:
    """The flags that say which rows to read, and how."""
    return file_options(args) | {"table": args.db_table, "query": args.db_query, "id": args.id}


def _into_table(args: argparse.Namespace, tree: Tree, steps: Steps) -> np.ndarray:
    from rulecut.sources.database.into import predict_into

    steps("Labelling the rows in the database")
    rows = {"table": args.db_table, "query": args.db_query, "id": args.id}
    return np.array(predict_into(tree, args.table, args.into, replace=args.replace, **rows))


def _into_file(
    args: argparse.Namespace, tree: Tree, details: dict[str, Any], steps: Steps
) -> np.ndarray:
    """The rows that each cluster got."""
    sizes, flags = np.zeros(tree.n_clusters, np.int64), Counter[str]()
    id, training, options = details.get("id"), details.get("source"), new_table_options(args)
    with new_rows(
        tree, args.table, id=id, training=training, options=options, progress=steps
    ) as rows:
        if id and not rows.id:
            notify(notices.numbered_rows(short_name(args.table, options), id))

        def frames() -> Iterator[pd.DataFrame]:
            for counts, frame in rows.map(partial(_labelled, tree), LABELLING):
                sizes[:] += counts
                flags.update(frame["flag"][frame["flag"] != ""].value_counts(sort=False).to_dict())
                yield frame

        write_frames(frames(), args.out)
    if flags:
        notify(notices.flagged_rows(flags.total(), int(sizes.sum()), list(flags)))
    return sizes


def _labelled(tree: Tree, rows: pd.DataFrame) -> tuple[np.ndarray, pd.DataFrame]:
    """The rows in each cluster, and the lines of the output."""
    with collect_notices():  # The flags say the same, row by row.
        clusters = tree.predict(rows)
    flags = pd.array(tree.flags(rows), "string")
    frame = pd.DataFrame({id_name(rows.index): rows.index, "cluster": clusters, "flag": flags})
    if tree.names:
        frame.insert(2, "name", pd.array(tree.names, "string").take(clusters, allow_fill=True))
    return np.bincount(clusters[clusters >= 0], minlength=tree.n_clusters), frame
