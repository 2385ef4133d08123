"""A data set's labels, rules and segments, as CSV, SQL, Excel and PowerPoint."""

import re
from collections.abc import Callable
from functools import partial
from operator import call
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rulecut.assess.crosstab import tested
from rulecut.cluster.methods import METHODS
from rulecut.core.compute.partner import Offer
from rulecut.core.files import write_bytes, write_text
from rulecut.pipeline.result import Result
from rulecut.prepare import Preparation
from rulecut.present.export.crosstab import tallies_of
from rulecut.present.export.delimited import write_delimited
from rulecut.present.export.notices import apostrophes
from rulecut.present.export.segments import segment_sheets
from rulecut.present.export.workbook import workbook_bytes, write_workbook
from rulecut.present.segmentation import Segmentation, Segmentations
from rulecut.tree.sql import rule_sql
from rulecut.tree.text import clauses_text
from rulecut.tree.tree import Tree

# A workbook takes about a second for every 100,000 cells.
_CELLS_FOR_EVERY_K = 120_000
_CELLS_FOR_EVERY_METHOD = 1_000_000
_MOST_ROWS = 250_000
_RULES = "rules.csv holds each cluster's size and rule, in words and as an SQL condition."

BRIEF_FILES = (
    "README.txt",
    "labels.csv",
    "rules.csv",
    "segments.sql",
    "segments.xlsx",
    "segments.pptx",
)
"""What `export_briefly` writes."""

Partition = tuple[str, int]


def export_dataset(results: Path, dataset: str, methods: list[str], out: Path) -> None:
    """Write labels and rules for every method and K. README.txt says what each file holds."""
    folder = Result.in_folder(results, dataset, methods)
    first = Segmentations(folder).first
    partitions = [(method, k) for method in folder.methods for k in folder.ks_of(method)]
    trees = _trees(folder, partitions, first)
    labels = _labels(folder, partitions, trees)
    notes = _write_labels(labels, "for every method and K", out)
    places, scope = _workbook_columns(labels, first)
    notes.append(f"labels.xlsx holds {scope}")
    _write_book(
        {"Labels": labels.select(places)} if places else {}, notes[-1:], out / "labels.xlsx"
    )
    if rules := _rules(trees):
        notes += _write_rules(rules, out)
        notes.append(
            "rules.xlsx holds the same as rules.csv. Its first sheet is "
            f"{METHODS[first.method]} at K = {first.k}."
        )
        shown = rules.filter((pc.field("method") == first.method) & (pc.field("k") == first.k))
        sheets = {f"K = {first.k}": shown, "All rules": rules}
        _write_book(sheets, [_RULES, notes[-1]], out / "rules.xlsx")
    _of_segments(folder, first, out)(notes)


def export_briefly(folder: Result, shown: Segmentation, out: Path) -> None:
    """Write only what concerns the segments shown, and no workbook that grows with the rows."""
    partitions = [(shown.method, shown.k)]
    trees = _trees(folder, partitions, shown)
    ruled, finish = Offer(_rules, trees), _of_segments(folder, shown, out)
    labels = _labels(folder, partitions, trees)
    notes = _write_labels(labels, f"by {METHODS[shown.method]} at K = {shown.k}", out)
    if shown.sample:
        notes.append(
            f"labels.csv has only a sample: {shown.sample:,} of the {shown.rows:,} rows. "
            "`rulecut predict` labels them all."
        )
    if rules := ruled.result():
        notes += _write_rules(rules, out)
    finish(notes)


def _of_segments(folder: Result, shown: Segmentation, out: Path) -> Callable[[list[str]], None]:
    """What is returned writes their files, and README.txt with the notes that it is given first."""
    tallies = tallies_of(folder, shown)
    files = {
        "segments.xlsx": partial(_workbook, shown, tallies),
        "segments.pptx": partial(_deck, folder.preparation, shown, tallies),
    }
    own = [
        f"segments.xlsx has a row for each segment of {METHODS[shown.method]} at K = {shown.k}, "
        "and a table of every column by segment.",
        "segments.pptx has those segments as slides, whose text, tables and charts can be edited.",
    ]
    if shown.tree:
        sql, about = shown.sql, "an expression that gives each row"
        if shown.tree.rollup:
            sql, about = shown.query, "a query that rolls up the log and gives each customer"
        files["segments.sql"] = partial(_line, sql)
        own.append(
            f"segments.sql is {about} its segment, in standard SQL. The report and "
            "`rulecut rules --format sql --dialect NAME` have it for each database."
        )
    offers = {name: Offer(call, make) for name, make in files.items()}

    def finish(notes: list[str]) -> None:
        for name, offer in offers.items():
            write_bytes(out / name, offer.result())
        write_text(out / "README.txt", "\n\n".join(notes + own) + "\n")

    return finish


def _workbook(shown: Segmentation, tallies: pd.DataFrame) -> bytes:
    overflow = "(too long for an Excel cell: see rules.csv)"
    return workbook_bytes(segment_sheets(shown, tested(tallies)), overflow=overflow)


def _deck(preparation: Preparation, shown: Segmentation, tallies: pd.DataFrame) -> bytes:
    from rulecut.present.export.slides import deck_bytes  # Only the process that makes it loads it.

    return deck_bytes(preparation, shown, tested(tallies))


def _line(text: Callable[[], str]) -> bytes:
    return f"{text()}\n".encode()


def _trees(
    folder: Result, partitions: list[Partition], shown: Segmentation
) -> dict[Partition, Tree]:
    """If their user named any of the segments shown, all have the names that the report has."""
    trees = {each: folder.tree(*each) for each in partitions if each[0] in folder.tree_methods}
    if shown.tree:
        trees[shown.method, shown.k] = shown.applied
    return trees


def _labels(folder: Result, partitions: list[Partition], trees: dict[Partition, Tree]) -> pa.Table:
    """The ids, a column for each partition, and after it the segments' names if they have any."""
    labelled = {method: folder.labelled(method) for method in dict(partitions)}
    labels = labelled[partitions[0][0]].select([0])
    for method, k in partitions:
        column, tree = labelled[method][f"k{k}"], trees.get((method, k))
        own = _typed(tree.as_given(column.to_numpy())) if tree and tree.given else column
        labels = labels.append_column(f"{method}_k{k}", own)
        if tree and tree.names:
            places = pc.if_else(pc.less(column, 0), None, column)
            labels = labels.append_column(f"{method}_k{k}_name", pc.take(tree.names, places))
    return labels


def _typed(labels: Any) -> pa.Array:
    """The user's labels are text unless all are of one type."""
    try:
        return pa.array(labels)
    except pa.ArrowException:
        return pa.array([None if label is None else str(label) for label in labels])


def _write_labels(labels: pa.Table, scope: str, out: Path) -> list[str]:
    notes = [
        f"labels.csv holds each row's id and its cluster, {scope}, in the order of the input. "
        "Clusters count from 0, unless they are your own labels. A row in no cluster has -1."
    ]
    if changed := write_delimited(labels, out / "labels.csv"):
        notes.append(apostrophes("labels.csv", changed))
    return notes


def _workbook_columns(labels: pa.Table, first: Segmentation) -> tuple[list[int], str]:
    """As many columns of labels as a workbook can take in reasonable time, and which they are."""

    def matching(method: str) -> list[int]:
        pattern, names = rf"{method}_k{first.k}(_name)?", enumerate(labels.column_names)
        return [place for place, name in names if not place or re.fullmatch(pattern, name)]

    rest = "to keep the workbook small. labels.csv has the rest."
    at_k, of_lead = matching(".+"), matching(re.escape(first.method))
    if len(labels) > _MOST_ROWS:
        return [], (
            f"no labels, because a workbook of over {_MOST_ROWS:,} rows is slow to write. "
            "Use labels.csv, or `rulecut predict` with an --out that ends in .xlsx."
        )
    if len(labels) * labels.num_columns <= _CELLS_FOR_EVERY_K or labels.num_columns == len(of_lead):
        return list(range(labels.num_columns)), "each row's cluster for every method and K."
    if len(at_k) < labels.num_columns and len(labels) * len(at_k) <= _CELLS_FOR_EVERY_METHOD:
        return at_k, f"each row's cluster for K = {first.k} only, {rest}"
    return of_lead, f"each row's cluster for {METHODS[first.method]}, K = {first.k} only, {rest}"


def _rules(trees: dict[Partition, Tree]) -> pa.Table:
    named = any(tree.names for tree in trees.values())
    rows = [
        {
            "method": method,
            "k": k,
            "rows": size,
            "rule": clauses_text(clauses),
            "sql": rule_sql(clauses, scope=tree.scope),
        }
        | ({"name": tree.names[cluster] if tree.names else None} if named else {})
        for (method, k), tree in trees.items()
        for cluster, (size, clauses) in enumerate(zip(tree.sizes, tree.clauses(), strict=True))
    ]
    if not rows:
        return pa.table({})
    given = [label for tree in trees.values() for label in tree.given or range(tree.n_clusters)]
    return pa.Table.from_pylist(rows).add_column(2, "cluster", _typed(given))


def _write_rules(rules: pa.Table, out: Path) -> list[str]:
    # Without the mark, Excel misreads the ≤ that nearly every file of rules has.
    if changed := write_delimited(rules, out / "rules.csv", bom=True):
        return [_RULES, apostrophes("rules.csv", changed)]
    return [_RULES]


def _write_book(sheets: dict[str, pa.Table], about: list[str], path: Path) -> None:
    overflow = f"(too long for an Excel cell: see {path.stem}.csv)"
    write_workbook(sheets | {"About": pa.table({"about": about})}, path, overflow=overflow)
