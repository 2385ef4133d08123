"""Segments of a table that is not held whole: found on a sample, and measured on every row."""

import hashlib
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from rulecut.core.errors import RulecutError
from rulecut.core.files import StrPath
from rulecut.core.limits import whole_number
from rulecut.core.notices import collect_notices
from rulecut.core.options import option
from rulecut.core.phrases import counted
from rulecut.data.columns import ATTRS_KEY
from rulecut.data.derived import source_columns
from rulecut.pipeline import kinds
from rulecut.pipeline.config import Config
from rulecut.pipeline.exact import BY_PARTITION, Measured, measured, shape
from rulecut.pipeline.kinds import Stored
from rulecut.pipeline.layout import Layout
from rulecut.pipeline.run import Key, Progress, Run, finished, is_kept
from rulecut.pipeline.stages.table import typed_table
from rulecut.pipeline.stages.trees import trees_by_k
from rulecut.sources import is_spark
from rulecut.sources.labels import labels_of, predicted
from rulecut.sources.opening import DATABASE_OPTIONS, open_source, short_name, watched
from rulecut.sources.reading import Reading, typed_sample
from rulecut.sources.sources import Source
from rulecut.tree.tree import Tree

SAMPLE_ROWS = 200_000
_SAMPLE_CELLS = 10_000_000
_FEWEST_ROWS = 100


def segmented(
    X: Any,
    options: Mapping[str, Any],
    config: Config,
    sample_rows: int | None = None,
    progress: Progress = lambda step: None,
) -> Run:
    """A finished run. ``options`` are the reader's, and a database's ``table`` or ``query``."""
    if sample_rows is not None:
        whole_number(sample_rows, option("sample_rows"), least=_FEWEST_ROWS)
    with collect_notices() as notices, watched(X, options, progress) as source:
        size = sample_rows or min(SAMPLE_ROWS, _SAMPLE_CELLS // max(1, len(source.schema)))
        frame, added = typed_sample(source, size, config["seed"], options)
        about = frame.attrs[ATTRS_KEY]
        origin = {name: options.get(name) for name in DATABASE_OPTIONS}
        origin |= {"rows": source.rows, "sample_rows": sample_rows}
        whole = len(frame) == source.rows
        about["source"] = about["source"] | {"origin": origin, "sampled": not whole}
        sampling = [] if whole else [_about_sample(source, len(frame), added)]
        about["notices"] = [*sampling, *notices, *about["notices"]]
        table = typed_table(frame, short_name(X, options))
        rows = None if whole else AllRows(X, options, source=source)
        run = finished(Run(config, {Key("table"): table}, _digest(source), rows), progress)
    if isinstance(run.over_all_rows, AllRows):
        return replace(run, over_all_rows=replace(run.over_all_rows, source=None))
    return run


def origin_of(run: Run) -> dict[str, Any]:
    """The source's ``rows``, its ``table`` or ``query``, and the ``sample_rows`` asked for."""
    return run["table"].details["source"]["origin"]


def resumed(run: Run, folder: StrPath) -> Run:
    """A loaded run on a sample, with what its folder knows of all the rows."""
    layout, origin = Layout(folder), origin_of(run)

    def load(kind: str) -> Stored:
        return kinds.load(kind, layout.dataset(run.name, kind))

    methods = [
        m for m in run.settings.tree_methods if run["trees", m].details["source"].get("exact")
    ]
    known = Measured(
        {method: run["trees", method].data for method in methods},
        {kind: load(kind).data for kind in (*BY_PARTITION, "missing")},
    )
    place = None if is_kept(run.config) else run.settings.entry["path"]
    options = run.settings.table()["recipe"] | {name: origin[name] for name in DATABASE_OPTIONS}
    return replace(run, over_all_rows=AllRows(place, options, known if methods else None))


@dataclass(frozen=True)
class AllRows:
    """Gives a finished run the figures of all its rows. They are read again only for new rules."""

    place: Any = field(repr=False)
    """None if it is no longer known."""
    options: Mapping[str, Any]
    known: Measured | None = None
    source: Source | None = None
    """While the run is being made, so that both passes see one snapshot."""

    def __call__(self, run: Run) -> Run:
        found, rows = _recalled(run, self.known), origin_of(run)["rows"]
        notice = (
            f"The rules' sizes, profiles and explained inertia are exact over all {rows:,} rows."
        )
        if len(found.trees) < len(run.settings.tree_methods):
            try:
                with self.opened(run) as source:
                    found = measured(run, source, self.options)
            except RulecutError as error:
                if self.source:
                    raise
                notice = (
                    "The sizes, profiles and explained inertia of the changed rules are those of "
                    f"the sample, because the whole table could not be read again. {error}"
                )
        known = found if found.trees else self.known
        return replace(_with(run, found, notice), over_all_rows=replace(self, known=known))

    def opened(self, run: Run) -> AbstractContextManager[Source]:
        if self.source:
            return nullcontext(self.source)
        if self.place is None:
            raise RulecutError("The segments were made from a dataset or a Spark DataFrame.")
        source, rows = open_source(self.place, self.options), origin_of(run)["rows"]
        if source.rows not in (None, rows) or _digest(source) != run.digest:
            source.close()
            raise RulecutError(f"{source.name} has changed since the segments were made.")
        source.rows = rows
        return source


def all_labels(run: Run) -> Any:
    """Those of the table that the run was made on."""
    rows = run.over_all_rows
    assert isinstance(rows, AllRows)
    if is_spark(rows.place):
        return predicted(run.tree, rows.place)
    try:
        with rows.opened(run) as source:
            notation = {name: rows.options.get(name) for name in ("decimal", "dayfirst")}
            return _labels(run.tree, source, notation, None)
    except RulecutError as error:
        raise RulecutError(f"Only a sample's labels are kept, so use predict. {error}") from None


def predict(run: Run, X: Any, options: Mapping[str, Any]) -> Any:
    """The label of each row or, for a Spark DataFrame, a column expression."""
    if is_spark(X):
        return predicted(run.tree, X)
    with open_source(X, options) as source:
        return _labels(run.tree, source, options, run["table"].details["source"].get("renamed"))


def _labels(
    tree: Tree, source: Source, options: Mapping[str, Any], renamed: Mapping[str, str] | None
) -> np.ndarray:
    reading = Reading.of(source, source_columns(tree.columns), options, renamed=renamed)
    return labels_of(tree, source, reading.names, reading.frame)


def _recalled(run: Run, known: Measured | None) -> Measured:
    """What is known of each method whose rules were all measured before, under whatever name."""
    if known is None:
        return Measured({}, {})
    ks = known.frames["clusters"].groupby("method")["k"].unique()
    shapes = {shape(tree): tree for own in known.trees.values() for tree in own.values()}
    keys = {}
    for method, own in known.trees.items():
        for k, tree in trees_by_k(method, Stored(own), ks[method].tolist()).items():
            shapes[shape(tree)], keys[shape(tree), k] = tree, (method, k)
    trees = {}
    sources: dict[tuple[str, int], Any] = {}
    for method in run.settings.tree_methods:
        stored = run["trees", method]
        shown = trees_by_k(method, stored, run.settings.ks)
        earlier = {(method, k): keys.get((shape(tree), k)) for k, tree in shown.items()}
        if all(earlier.values()) and all(shape(tree) in shapes for tree in stored.data.values()):
            trees[method] = {
                k: replace(shapes[shape(tree)], names=tree.names) for k, tree in stored.data.items()
            }
            sources |= earlier
    if not trees:
        return Measured({}, {})

    def renamed(frame: pd.DataFrame) -> pd.DataFrame:
        parts = frame.groupby(["method", "k"]).indices
        taken = (frame.iloc[parts.get(old, [])].assign(method=m) for (m, _), old in sources.items())
        return pd.concat(taken).astype(frame.dtypes)

    return Measured(
        trees, known.frames | {kind: renamed(known.frames[kind]) for kind in BY_PARTITION}
    )


def _with(run: Run, found: Measured, notice: str) -> Run:
    made, order = dict(run.made), {name: i for i, name in enumerate(run.settings.methods)}

    def put(kind: str, data: Any, method: str = "", **details: Any) -> None:
        made[Key(kind, method)] = Stored(data, made[Key(kind, method)].details | details)

    for kind, exact in found.frames.items():
        if kind in BY_PARTITION:
            others = run[kind].data[~run[kind].data["method"].isin(found.trees)]
            both = pd.concat([exact, others])
            exact = both.iloc[np.argsort(both["method"].map(order), kind="stable")]
        put(kind, exact.reset_index(drop=True))
    scores = run["scores"].data.copy()
    for method, trees in found.trees.items():
        put("trees", trees, method, source=run["trees", method].details["source"] | {"exact": True})
        own = scores["method"] == method
        by_k = trees_by_k(method, Stored(trees), run.settings.ks)
        scores.loc[own, "explained_inertia"] = [by_k[k].explained_inertia for k in scores["k"][own]]
        scores.loc[own, "proven"] = False
    explained = scores["explained_inertia"]
    scores["ceiling"] = np.maximum(scores["ceiling"], explained)
    scores["gap_to_ceiling"] = scores["ceiling"] - explained
    scores["gap_to_best"] = explained.groupby(scores["k"]).transform("max") - explained
    put("scores", scores)
    put(
        "clusters",
        made[Key("clusters")].data,
        notices=[*run["clusters"].details["notices"], notice],
    )
    return replace(run, made=made)


def _about_sample(source: Source, rows: int, added: int) -> str:
    rare = f", and {counted(added, 'row')} with rare values that it missed" if added else ""
    return (
        f"The table has {source.rows:,} rows. The preparation, the search, the choice of K, "
        "stability, and every figure that is not said to be exact use a uniform sample of "
        f"{rows - added:,}{rare}."
    )


def _digest(source: Source) -> str | None:
    """Of the files' sizes and times, since their bytes would take a pass."""
    version = source.version() if source.ordered else None
    return None if version is None else hashlib.sha256(repr(version).encode()).hexdigest()
