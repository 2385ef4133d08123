"""Segments of a table that is not held whole: found on a sample, and measured on every row."""

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from rulecut.core.errors import RulecutError
from rulecut.core.limits import whole_number
from rulecut.core.notices import as_notice, collect_notices
from rulecut.core.options import option
from rulecut.data.columns import ATTRS_KEY
from rulecut.pipeline import notices
from rulecut.pipeline.exact import BY_PARTITION, Measured, measured
from rulecut.pipeline.graph import TABLE, jobs
from rulecut.pipeline.kinds import Frame, Stored, trees_by_k
from rulecut.pipeline.layout import Key
from rulecut.pipeline.run import Progress, Run
from rulecut.pipeline.spec import Spec
from rulecut.pipeline.stages.table import read_options, rolled_up, selected
from rulecut.sources import is_spark
from rulecut.sources.base import Source
from rulecut.sources.batch_reader import BatchReader, typed_sample
from rulecut.sources.labels import predict, source_labels
from rulecut.sources.opening import open_source, short_name, watched
from rulecut.tree.rollup import Rollup
from rulecut.tree.shapes import shape

SAMPLE_ROWS = 200_000
_SAMPLE_CELLS = 10_000_000
_FEWEST_ROWS = 100


def segmented(spec: Spec, X: Any, history: Frame | None, progress: Progress) -> Run:
    """A finished run, so that all its passes see one snapshot of the source."""
    if spec.sample_rows is not None:
        whole_number(spec.sample_rows, option("sample_rows"), least=_FEWEST_ROWS)
    options = _options(spec)
    with collect_notices() as said, watched(X, options, progress) as source:
        size = spec.sample_rows or min(SAMPLE_ROWS, _SAMPLE_CELLS // max(1, len(source.schema)))
        frame, added = typed_sample(source, size, spec.seed, options)
        if not (whole := len(frame) == source.rows) and spec.per:
            frame, whole = _customers(spec, source, frame), True
        about = frame.attrs[ATTRS_KEY]
        about["source"] = about["source"] | {"origin": {"rows": source.rows}, "sampled": not whole}
        sampling = [] if whole else [notices.sampled(source.rows or 0, len(frame) - added, added)]
        about["notices"] = [*sampling, *said, *about["notices"]]
        rows = jobs(spec)[0].settings["rows"]
        table = selected(frame, short_name(X, options), options.get("describe", ()), **rows)
        all_rows = None if whole else AllRows(X, options, source=source)
        run = Run(spec, {TABLE: table}, _digest(source), history, all_rows).finished(progress)
    if isinstance(run.over_all_rows, AllRows):
        run.over_all_rows = replace(run.over_all_rows, source=None)
    return run


def _customers(spec: Spec, source: Source, sample: pd.DataFrame) -> pd.DataFrame:
    """A log is rolled up from all its lines, so no sample is left."""

    def lines(rollup: Rollup) -> Iterator[pd.DataFrame]:
        reading = BatchReader.of(source, rollup.sources, _notation(_options(spec)))
        for batch in source.batches(reading.names, "Rolling up the log"):
            with collect_notices():  # The sample gave the same.
                frame = reading.frame(batch)
            yield frame

    asked = {key: getattr(spec, key) for key in ("per", "as_of", "where", "target")}
    return rolled_up(sample, lines, **asked)


def _options(spec: Spec) -> dict[str, Any]:
    place = {"table": spec.table, "query": spec.query}
    return read_options(spec.recipe, spec.target, spec.per) | {
        k: v for k, v in place.items() if v is not None
    }


def _notation(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: options.get(name) for name in ("decimal", "dayfirst")}


def resumed(run: Run) -> Run:
    """A loaded run on a sample, with what its folder knows of all the rows."""
    stored = {m: run.made.get(Key("trees", m)) for m in run.tree_methods}
    exact = {
        m: dict(own.data) for m, own in stored.items() if own and own.details["source"].get("exact")
    }
    frames = {kind: run.made.get(Key(kind)) for kind in (*BY_PARTITION, "missing")}
    known = Measured(exact, {kind: own.data for kind, own in frames.items() if own})
    if usable := exact and len(known.frames) == len(frames):
        known = replace(known, digest=run["clusters"].details.get("digest"))
    run.over_all_rows = AllRows(run.spec.place, _options(run.spec), known if usable else None)
    return run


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
        found, notice = _recalled(run, self.known), notices.exact(_count(run))
        if len(found.trees) < len(run.tree_methods):
            try:
                with self.opened(run) as source:
                    found = measured(run, source, self.options)
            except RulecutError as error:
                if self.source:
                    raise
                notice = notices.inexact(str(error))
        if self.known and not found.digest:
            found = replace(found, digest=self.known.digest)
        all_rows = replace(self, known=found if found.trees else self.known)
        return Run(run.spec, _with(run, found, notice), run.digest, run.history, all_rows)

    def opened(self, run: Run) -> AbstractContextManager[Source]:
        if self.source:
            return nullcontext(self.source)
        if self.place is None:
            raise RulecutError("The segments were made from a dataset or a Spark DataFrame.")
        source, rows = open_source(self.place, self.options), _count(run)
        try:
            if self.known and self.known.digest:
                source.expect(self.known.digest)
            elif (
                run.digest is None
                or source.rows not in (None, rows)
                or _digest(source) != run.digest
            ):
                raise RulecutError(f"{source.name} may have changed since the segments were made.")
        except RulecutError:
            source.close()
            raise
        source.rows = rows
        return source


def _count(run: Run) -> int:
    return run.table["source"]["origin"]["rows"]


def all_labels(run: Run) -> Any:
    """Those of the table that the run was made on."""
    rows = run.over_all_rows
    assert isinstance(rows, AllRows)
    try:
        if is_spark(rows.place):
            return predict(run.shown, rows.place, training=run.table["source"], options={})
        with rows.opened(run) as source:
            return source_labels(run.shown, source, rows.options)
    except RulecutError as error:
        raise RulecutError(f"Only a sample's labels are kept, so use predict. {error}") from None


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
    for method in run.tree_methods:
        stored = run["trees", method]
        shown = trees_by_k(method, stored, run.spec.ks)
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


def _with(run: Run, found: Measured, notice: str) -> dict[Key, Stored[Any]]:
    made, order = dict(run.made), {name: i for i, name in enumerate(run.spec.methods)}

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
        by_k = trees_by_k(method, Stored(trees), run.spec.ks)
        scores.loc[own, "explained_inertia"] = [by_k[k].explained_inertia for k in scores["k"][own]]
        scores.loc[own, "proven"] = False
    explained = scores["explained_inertia"]
    scores["ceiling"] = np.maximum(scores["ceiling"], explained)
    scores["gap_to_ceiling"] = scores["ceiling"] - explained
    scores["gap_to_best"] = explained.groupby(scores["k"]).transform("max") - explained
    put("scores", scores)
    others = (text for text in run["clusters"].details["notices"] if not _is_about_all(text))
    put("clusters", made[Key("clusters")].data, notices=[*others, notice], digest=found.digest)
    return made


def _is_about_all(text: str) -> bool:
    return as_notice(text).code in (notices.exact.__name__, notices.inexact.__name__)


def _digest(source: Source) -> str | None:
    """Of the files' sizes and times, which is all that format 2 knew of a source."""
    version = source.version() if source.ordered else None
    return None if version is None else hashlib.sha256(repr(version).encode()).hexdigest()
