"""The ways to get `Segments`: from a raw table, from given labels, and from a folder."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rulecut.api.segments import Segments
from rulecut.cluster.methods import selectable, with_rules, yardsticks
from rulecut.core.compute.seeds import Seed, as_seed, stream
from rulecut.core.errors import RulecutError
from rulecut.core.files import StrPath, sha256
from rulecut.core.limits import MAX_CLUSTERS, whole_number
from rulecut.core.notices import collect_notices, notify
from rulecut.core.options import option
from rulecut.core.phrases import choices
from rulecut.data.read import read_table, type_columns
from rulecut.data.table import TableLike, as_matrix, framed
from rulecut.pipeline import loading
from rulecut.pipeline.config import Config, resolve
from rulecut.pipeline.home import workflow_root
from rulecut.pipeline.kinds import Stored
from rulecut.pipeline.labelled import with_labels
from rulecut.pipeline.run import IN_MEMORY, Key, Run, finished
from rulecut.pipeline.saved import absolute, table_name
from rulecut.pipeline.stages.classes import given_labels
from rulecut.pipeline.stages.table import typed_table
from rulecut.present import summary as findings
from rulecut.sources import is_dataset, is_large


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
    settings |= {"column_weights": column_weights or {}, "as_is": as_is}
    if min_cluster_size is not None:
        settings["min_cluster_size"] = min_cluster_size
    if max_depth is not None:
        settings["search"] = {"max_depth": max_depth}
    if is_large(X) or (sample_rows is not None and isinstance(X, str | os.PathLike)):
        return _told(_in_passes(X, read_options, settings, sample_rows))
    if sample_rows is not None:
        raise RulecutError("sample_rows is for a table that is not in memory. This one is.")
    return _told(finished(_start(X, read_options, settings)))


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
        Segment ``i`` is the ``i``-th of the sorted labels. ``fidelity`` is the share of the rows
        to which the rules give their own label.

    Examples
    --------
    >>> table = pd.DataFrame({"age": range(20, 80)})
    >>> found = explain(table, ["junior"] * 20 + ["senior"] * 40)
    >>> found.names, found.rules(), found.fidelity
    (['junior', 'senior'], ['age ≤ 39', 'age > 39'], 1.0)
    """
    return _told(finished(unexplained(X, labels, max_rules, random_state, read_options)))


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
    if not run.settings.tree_methods:
        raise RulecutError(f"The last run in {folder} had no method that gives rules.")
    with collect_notices():  # They were given when the folder was made, and are in `notices`.
        return Segments(finished(run))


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
        low, high = (min(low, k), max(high, k)) if low <= high else (low, high)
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
    if isinstance(labels, str):
        table, entry, digest = _read(X, read_options | {"class_column": labels})
    else:
        table, _, digest = _read(X, read_options)
        table = typed_table(with_labels(table.data, labels), table.details["file"])
        entry = {"path": IN_MEMORY}
    k = len(given_labels(table)[1])
    settings = segment_settings(k, (k, k), with_rules(selectable())[0], random_state)
    settings |= {"methods": yardsticks(), "explain": {"max_rules": max_rules}}
    return _run(X, table, entry, digest, settings)


def _start(X: TableLike | StrPath, read_options: dict[str, Any], settings: Config) -> Run:
    _config("table", {"path": IN_MEMORY}, settings)  # A bad option must not wait for a read.
    return _run(X, *_read(X, read_options), settings)


def _in_passes(X: Any, options: dict[str, Any], settings: Config, sample_rows: int | None) -> Run:
    from rulecut.pipeline.sampled import segmented
    from rulecut.sources.opening import public, reader_options, short_name

    entry = {"path": IN_MEMORY}
    if not is_dataset(X):
        entry = {"path": absolute(public(X)), **reader_options(options)}
    config = _config(table_name(short_name(X, options)), entry, settings)
    return segmented(X, options, config, sample_rows)


def _run(X: Any, table: Stored, entry: Config, digest: str | None, settings: Config) -> Run:
    name = table_name(Path(X)) if isinstance(X, str | os.PathLike) else "table"
    return Run(_config(name, entry, settings), {Key("table"): table}, digest)


def _config(name: str, entry: Config, settings: Config) -> Config:
    own = {"datasets": [name], "catalogue": {name: entry | {"inherit": False}}, "studies": []}
    config = resolve(settings | own | {"results": "."}, workflow_root())
    return config | {"catalogue": {name: config["catalogue"][name]}}


def _read(X: Any, options: dict[str, Any]) -> tuple[Stored, Config, str | None]:
    """The typed table, its catalogue entry, and its file's digest."""
    with collect_notices():  # The table keeps them.
        if isinstance(X, str | os.PathLike):
            path = Path(X).expanduser()
            table = typed_table(read_table(path, **options), path.name)
            return table, {"path": str(path.absolute()), **options}, sha256(path)
        if not isinstance(frame := framed(X), pd.DataFrame):
            numbers = as_matrix(X)
            frame = pd.DataFrame(numbers, columns=[f"x{i}" for i in np.arange(numbers.shape[1])])
        return (
            typed_table(type_columns(frame, **options), "table"),
            {"path": IN_MEMORY},
            None,
        )


def _told(run: Run) -> Segments:
    for notice in findings.notices(run):
        notify(notice)
    return Segments(run)
