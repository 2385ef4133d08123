"""`rulecut predict`."""

import argparse
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rulecut.assess.drift.shares import warn_of_gross_shift
from rulecut.cli.chosen import chosen_tree
from rulecut.cli.reader_flags import file_options
from rulecut.cli.sources import in_passes
from rulecut.cli.terminal import say
from rulecut.core.errors import RulecutError
from rulecut.core.notices import collect_notices, notify
from rulecut.core.phrases import counted, listing
from rulecut.data.derived import source_columns
from rulecut.data.read import read_new_rows
from rulecut.data.storage import id_name
from rulecut.present.export.formats import check_target, write_frame
from rulecut.tree.tree import Tree


def command(args: argparse.Namespace) -> None:
    in_batches = in_passes(args, args.table)
    if args.out:
        check_target(args.out, Path(args.table), args.results)
    chosen = chosen_tree(args)
    output, source = _Output(chosen.tree), chosen.details.get("source", {})
    id_column, target = args.id or chosen.details.get("id"), args.out
    if args.into:
        from rulecut.cli.large import predict_in_database

        output.sizes, target = predict_in_database(args, chosen.tree), f"the table {args.into!r}"
    else:
        (_in_batches if in_batches else _whole)(args, output, source, id_column)
    warn_of_gross_shift(chosen.tree, output.sizes)
    rows = int(output.sizes.sum())
    if output.flags:
        notify(
            f"Flagged in {output.flags.total():,} of {rows:,} rows: {listing(output.flags, 4)}. "
            "`rulecut rules --complete` states the branch that they follow."
        )
    say(f"{chosen.title}. Wrote the clusters of {counted(rows, 'row')} to {target}.")


class _Output:
    """Lays out rows with their labels, and counts them."""

    def __init__(self, tree: Tree) -> None:
        self.tree, self.flags = tree, Counter[str]()
        self.sizes = np.zeros(tree.n_clusters, np.int64)

    def __call__(self, ids: pd.Index, clusters: np.ndarray, flags: pd.Series) -> pd.DataFrame:
        self.sizes += np.bincount(clusters, minlength=len(self.sizes))
        self.flags.update(flags[flags != ""].value_counts(sort=False).to_dict())
        frame = pd.DataFrame({id_name(ids): ids, "cluster": clusters, "flag": flags})
        if self.tree.names:
            frame.insert(2, "name", pd.array(self.tree.names, "str").take(clusters))
        return frame


def _whole(
    args: argparse.Namespace, output: _Output, source: dict[str, Any], id_column: str | None
) -> None:
    tree = output.tree
    with _file_options(args, source) as options:
        columns, renamed = source_columns(tree.columns), source.get("renamed")
        rows = read_new_rows(args.table, columns, id=id_column, renamed=renamed, **options)
    _check_id(args, args.table, id_column, rows.index.name == id_column)
    with collect_notices():  # The flags say the same, row by row.
        clusters = tree.predict(rows)
    write_frame(output(rows.index, clusters, pd.Series(tree.flags(rows), dtype="str")), args.out)


def _in_batches(
    args: argparse.Namespace, output: _Output, source: dict[str, Any], id_column: str | None
) -> None:
    from rulecut.cli.large import predict_to_file
    from rulecut.sources.opening import is_text

    def check_id(name: str, found: bool) -> None:
        _check_id(args, name, id_column, found)

    with _file_options(args, source if is_text(args.table) else {}) as options:
        options |= {"id": id_column}
        predict_to_file(args, output.tree, options, source.get("renamed"), output, check_id)


def _check_id(args: argparse.Namespace, table: str, id_column: str | None, found: bool) -> None:
    if id_column and not found:
        if args.id:
            raise RulecutError(f"{table}: --id names {args.id!r}, which is no column.")
        notify(f"{table} has no column {id_column!r}, so its rows are numbered from 0.")


@contextmanager
def _file_options(args: argparse.Namespace, source: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Only names carry over: the new file may be saved in another way than the training file."""
    headless = source.get("header") is False
    try:
        yield ({"names": source["names"], "header": False} if headless else {}) | file_options(args)
    except RulecutError as error:
        if headless and args.header is None:
            raise RulecutError(
                f"{error} The training file had no header. If this one has, pass --skip-rows 1."
            ) from None
        raise
