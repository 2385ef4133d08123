"""`segment`, `predict` and `drift` on a folder, a bucket, a database or a very large file."""

import argparse
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from pyarrow import csv

from rulecut.cli.reader_flags import file_options
from rulecut.cli.terminal import Steps
from rulecut.core import store
from rulecut.core.errors import RulecutError
from rulecut.core.files import replacing
from rulecut.core.notices import collect_notices, notify
from rulecut.core.phrases import counted
from rulecut.data.derived import source_columns
from rulecut.pipeline.config import Config
from rulecut.pipeline.layout import Layout
from rulecut.pipeline.saved import table_name
from rulecut.pipeline.settings import DatasetSettings
from rulecut.present.export.delimited import APOSTROPHES, defused
from rulecut.present.export.formats import SEPARATORS, write_frame
from rulecut.sources.database import is_database
from rulecut.sources.labels import labelled
from rulecut.sources.opening import DATABASE_OPTIONS, public, short_name, watched
from rulecut.sources.reading import Reading
from rulecut.tree.tree import Tree

if TYPE_CHECKING:  # predict needs none of the compiled code that these load.
    from rulecut.assess.drift.verdict import Drift
    from rulecut.pipeline.run import Run

_SHEET_ROWS = 1_048_575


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


def drift(args: argparse.Namespace, run: "Run", steps: Steps) -> "Drift":
    from rulecut.api import drifting as watching

    options = file_options(args) | database_options(args) | ({"id": args.id} if args.id else {})
    return watching.drift(run, args.table, options, steps)


def database_options(args: argparse.Namespace) -> dict[str, Any]:
    given = {"table": args.db_table, "query": args.db_query}
    return {name: value for name, value in given.items() if value is not None}


def predict_to_file(
    args: argparse.Namespace,
    tree: Tree,
    options: dict[str, Any],
    renamed: dict[str, str] | None,
    output: Callable[[pd.Index, np.ndarray, pd.Series], pd.DataFrame],
    check_id: Callable[[str, bool], None],
) -> None:
    """``output`` lays out a batch's ids, labels and flags. The file appears only once complete."""
    options = options | database_options(args)
    with (
        collect_notices() as notices,
        Steps() as steps,
        watched(args.table, options, steps) as source,
    ):
        reading = Reading.of(source, source_columns(tree.columns), options, renamed=renamed)
        check_id(source.name, reading.id is not None)
        name = options["id"] if reading.id else "row"

        def frames() -> Iterator[pd.DataFrame]:
            for batch, labels, flags in labelled(tree, source, reading.names, reading.frame, True):
                ids = pd.Index(pd.arrays.ArrowExtensionArray(reading.ids(batch)), name=name)
                yield output(ids, labels, flags)

        _write(frames(), args.out)
    for notice in notices:
        notify(notice)


def predict_in_database(args: argparse.Namespace, tree: Tree) -> np.ndarray:
    """The rows that each cluster got."""
    from rulecut.sources.database.into import predict_into

    if not is_database(args.table):
        raise RulecutError("--into needs a database's URL. For files, give --out.")
    with Steps() as steps:
        steps("Labelling the rows in the database")
        options = database_options(args) | {"id": args.id, "replace": args.replace}
        return np.array(predict_into(tree, args.table, args.into, **options))


def _write(frames: Iterable[pd.DataFrame], path: Path) -> None:
    suffix, changed = path.suffix.lower(), 0
    if suffix == ".xlsx":
        write_frame(pd.concat(_for_a_sheet(frames)), path)
        return
    tables = (store.as_arrow(frame).replace_schema_metadata() for frame in frames)
    with replacing(path) as partial, partial.open("wb") as file:
        first = next(tables)
        if suffix in SEPARATORS:
            for table in chain([first], tables):
                options = csv.WriteOptions(
                    include_header=table is first, delimiter=SEPARATORS[suffix]
                )
                safe, count = defused(table)
                csv.write_csv(safe, file, options)
                changed += count
        else:
            with store.writer(file, "predictions", first.schema) as writer:
                for table in chain([first], tables):
                    writer.write_table(table)
    if changed:
        notify(f"{path.name}, {changed:,} of its cells: {APOSTROPHES}")


def _for_a_sheet(frames: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    rows = 0
    for frame in frames:
        if (rows := rows + len(frame)) > _SHEET_ROWS:
            raise RulecutError(
                f"A sheet holds at most {counted(_SHEET_ROWS, 'row')}, and the table has more. "
                "Give an --out that ends in .csv or .parquet."
            )
        yield frame
