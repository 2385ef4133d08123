"""The ways to get `Segments`: from a raw table, from given labels, and from a folder."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from rulecut.api.segments import Segments, own_notices
from rulecut.cluster.grow.search.precompile import compiling_ahead
from rulecut.cluster.methods import selectable, with_rules, yardsticks
from rulecut.core.compute.seeds import Seed, as_seed, stream
from rulecut.core.errors import RulecutError
from rulecut.core.files import StrPath
from rulecut.core.limits import MAX_CLUSTERS, whole_number
from rulecut.core.notices import notify
from rulecut.core.options import option
from rulecut.core.phrases import choices
from rulecut.data.options import ReadOptions
from rulecut.data.table import TableLike
from rulecut.pipeline import loading
from rulecut.pipeline.config import Config, changed, spec_of
from rulecut.pipeline.graph import TABLE
from rulecut.pipeline.labelled import with_labels
from rulecut.pipeline.run import Progress, Run, silently
from rulecut.pipeline.saved import absolute, table_name, with_absolute_files
from rulecut.pipeline.spec import Spec, reaching
from rulecut.pipeline.stages.classes import given_labels
from rulecut.pipeline.starting import reselected, started
from rulecut.sources import is_large, url_scheme


def segment(
    X: TableLike | StrPath,
    *,
    k: int | None = None,
    clusters: tuple[int, int] = (2, 10),
    method: str = "search",
    column_weights: Mapping[str, float] | None = None,
    random_state: Seed = 0,
    as_is: Sequence[str] = (),
    min_cluster_size: float | None = None,
    max_depth: int | None = None,
    sample_rows: int | None = None,
    target: str | None = None,
    where: str | None = None,
    per: str | None = None,
    as_of: object = None,
    means: Mapping[str, Sequence[str]] | None = None,
    codebook: StrPath | Mapping[str, Any] | None = None,
    basis: Sequence[str] = (),
    assign_by: Sequence[str] = (),
    insist: Sequence[str] = (),
    show_rows: bool = False,
    **read_options: Any,
) -> Segments:
    """Divide a raw table into segments that are short rules.

    The columns are first prepared as an expert would: skewed amounts count by their logarithm,
    answers in words are put in order, and so on. ``Segments.decisions`` lists what was done. The
    rules stay in the table's own values and units.

    Parameters
    ----------
    X : path or table
        A file as it was saved, or a pandas, Polars or Arrow table as it was loaded.
        A Parquet folder, an ``s3://`` or database URL, a very large file, a pyarrow Dataset or a
        Spark DataFrame is searched on a sample, and then measured on all its rows.
    k : int, optional
        The number of segments. By default, the one that the data suggests.
    clusters : (int, int), default (2, 10)
        The lowest and the highest number of segments to try.
    method : {"search", "divclus"}, default "search"
        The tree search, or the greedy DIVCLUS-T.
    column_weights : dict, optional
        How much each column counts, where that is not 1. A name may be a pattern such as ``"q*"``.
    random_state : int, RandomState or None, default 0
    as_is : list of str
        Columns to leave unprepared. ``["*"]`` leaves them all.
    min_cluster_size : int or float, optional
        The fewest rows in a segment: a count, or a share below 1. By default, 1% of the rows.
    max_depth : int, optional
        The most questions on the way to a segment, for the search.
    sample_rows : int, optional
        The size of that sample. By default 200,000, and less for over 50 columns. If it is given,
        a small file is sampled too.
    target : str, optional
        A column in which the segments are to differ, such as who leaves.
    where : str, optional
        The rows to segment, as rules are printed: ``"Age > 30 and Region = North"``. The others get
        the label -1.
    per : str, optional
        ``X`` is a log, and its rows are rolled up to one for each value of this column.
    as_of : date or str, optional
        The day that a log's recency counts from. By default, its last day.
    means : dict, optional
        Your own scales, as in ``{"Agreeable": ["-A1", "A2", "A3"]}``. A minus reverses an item.
    codebook : path or dict, optional
        What columns and their codes are called.
    basis : list of str
        The only columns on which rows are compared. By default, those of the best candidate.
    assign_by : list of str
        The only columns that the rules may ask about. Rows are compared on the others.
    insist : list of str
        Columns that count although they would be set aside.
    show_rows : bool, default False
        Whether the report may quote single rows and their ids.
    **read_options
        The options of `read_table`, such as ``describe``, ``ignore`` and ``weight``. For a
        database, also ``table`` or ``query``.

    Returns
    -------
    Segments

    Examples
    --------
    >>> table = pd.DataFrame({"age": [20, 21, 23, 60, 62, 65] * 5, "plan": list("aaabbb") * 5})
    >>> segment(table, k=2, describe=["plan"]).rules()
    ['age ≤ 40', 'age > 40']
    """
    settings = segment_settings(k, clusters, method, random_state)
    settings |= {"column_weights": column_weights or {}, "as_is": as_is, "insist": insist}
    settings |= {"target": target, "where": where, "per": per, "as_of": as_of, "means": means or {}}
    settings |= {"basis": basis, "assign_by": assign_by, "show_rows": show_rows}
    if target is not None:
        settings["methods"] = yardsticks()
    if min_cluster_size is not None:
        settings["min_cluster_size"] = min_cluster_size
    if max_depth is not None:
        settings["search"] = {"max_depth": max_depth}
    options = read_options | {"codebook": codebook, "sample_rows": sample_rows}
    return _told(answered(spec_for(X, options, settings), X))


def explain(
    X: TableLike | StrPath,
    labels: ArrayLike | str,
    *,
    max_rules: int | None = None,
    random_state: Seed = 0,
    **read_options: Any,
) -> Segments:
    """Find rules that give labels which you already have.

    Parameters
    ----------
    X : path or table
        As for `segment`.
    labels : array or str
        One label for each row, or the name of the column of ``X`` that holds them.
    max_rules : int, optional
        The most rules in all; a segment may take several. By default, rules are added for as long
        as they help on rows that were held out.
    random_state : int, RandomState or None, default 0
    **read_options
        The options of `read_table`.

    Returns
    -------
    Segments
        Its ``labels``, ``predict`` and SQL give your own labels. ``fidelity`` is the share of the
        rows to which the rules give the label that they had.

    Examples
    --------
    >>> table = pd.DataFrame({"age": range(20, 80)})
    >>> found = explain(table, ["junior"] * 20 + ["senior"] * 40)
    >>> found.names, found.rules(), found.fidelity
    (['junior', 'senior'], ['age ≤ 39', 'age > 39'], 1.0)
    """
    run = unexplained(X, labels, max_rules, random_state, read_options)
    with compiling_ahead():
        return _told(run.finished())


def load_segments(folder: StrPath, *, dataset: str | None = None) -> Segments:
    """Open the segments of a results folder.

    Parameters
    ----------
    folder : str or path
        A folder from `Segments.save`, ``rulecut segment``, ``explain``, ``edit`` or ``run``.
    dataset : str, optional
        The table's name, where the folder holds several.

    Returns
    -------
    Segments

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     segment(pd.DataFrame({"age": [20, 21, 60, 62] * 5}), k=2).save(folder)
    ...     load_segments(folder).rules()
    ['age ≤ 40', 'age > 40']
    """
    run = loading.load(folder, dataset)
    if not run.tree_methods:
        raise RulecutError(f"The last run in {folder} had no method that gives rules.")
    return Segments(run)


def answered(spec: Spec, X: Any = None, history: Any = None, progress: Progress = silently) -> Run:
    """A finished run, from its start."""
    with compiling_ahead(progress):
        return started(spec, X, history, progress).finished(progress)


def segment_settings(
    k: int | None, clusters: tuple[int, int], method: str, random_state: Seed
) -> Config:
    """The part of the config that makes a run one of `segment`."""
    if method not in (known := with_rules(selectable())):
        raise RulecutError(f"{method!r} is no method that gives rules. {choices(method, known)}")
    ends = [clusters] * 2 if isinstance(clusters, int) else clusters
    if not isinstance(ends, Sequence) or not (len(ends) == 2 or (isinstance(ends, range) and ends)):
        raise RulecutError(f"clusters must be a pair such as (2, 10), not {clusters!r}.")
    low, high = (whole_number(ends[i], "clusters", least=1, most=MAX_CLUSTERS) for i in (0, -1))
    if k is not None:
        k = whole_number(k, "k", least=1, most=MAX_CLUSTERS)
        low, high = reaching(low, high, k).values() if low <= high else (low, high)
    seed = as_seed(random_state)
    return {
        "prepare": True,
        "methods": [method, *yardsticks()],
        "clusters": {"min": low, "max": high},
        "k": k,
        "seed": int(stream(None).integers(2**31)) if seed is None else seed,
    }


def unexplained(
    X: TableLike | StrPath,
    labels: Any,
    max_rules: int | None,
    random_state: Seed,
    read_options: dict[str, Any],
) -> Run:
    """A run of `explain` at its start."""
    if "class_column" in read_options:
        raise RulecutError(f"The labels take the place of {option('class_column')}. Leave it out.")
    if max_rules is not None:
        whole_number(max_rules, "max_rules", least=1, most=MAX_CLUSTERS)
    if isinstance(X, str) and url_scheme(X):
        raise RulecutError("explain takes a file or a table in memory, and not a URL.")
    settings = segment_settings(None, (2, 2), with_rules(selectable())[0], random_state)
    settings |= {"methods": yardsticks(), "explain": {"max_rules": max_rules}}
    settings["show_rows"] = read_options.pop("show_rows", False)
    if isinstance(labels, str):
        run = started(spec_for(X, read_options | {"class_column": labels}, settings), X)
    else:  # The labels come from no file, so the folder keeps the rows with them.
        run = started(spec_for(X, read_options, settings), X)
        table = reselected(run["table"], run.spec, with_labels(run.rows.whole, labels))
        run = Run(replace(run.spec, path=None, file=run.spec.file_name), {TABLE: table})
    k = len(given_labels(run["table"])[1])
    return run.under(changed(run.spec, k=k, clusters={"min": k, "max": k}))


def spec_for(X: Any, options: Mapping[str, Any], settings: Config) -> Spec:
    """``options`` are the reader's, and those of a database or a sample."""
    options, name = {key: value for key, value in options.items() if value is not None}, "table"
    own = options.keys() & {"table", "query", "sample_rows"}
    place: Config = {key: options.pop(key) for key in sorted(own)}
    ReadOptions.of(options)  # A bad option must not wait for a read.
    options = with_absolute_files(options)
    if isinstance(X, str | os.PathLike) and is_large(X):
        from rulecut.sources.opening import public, short_name

        name, place["path"] = table_name(short_name(X, place)), absolute(public(X))
    elif isinstance(X, str | os.PathLike):
        name, place["path"] = table_name(Path(X)), absolute(X)
    entry = place | options | {"inherit": False}
    return spec_of(settings | {"results": ".", "catalogue": {name: entry}}, name)


def _told(run: Run) -> Segments:
    for notice in own_notices(run):
        notify(notice)
    return Segments(run)
