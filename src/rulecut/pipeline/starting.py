"""From a spec to a run that has its table, and from one spec to the next."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from rulecut.cluster.grow.search.precompile import numba_starting
from rulecut.core.errors import RulecutError
from rulecut.data.table import as_matrix, framed
from rulecut.pipeline.graph import TABLE, jobs
from rulecut.pipeline.kinds import Frame, Typed
from rulecut.pipeline.layout import Key
from rulecut.pipeline.places import digest
from rulecut.pipeline.reading import checked_table
from rulecut.pipeline.run import Progress, Run, silently
from rulecut.pipeline.spec import Spec
from rulecut.pipeline.stages.table import read_options, selected, table
from rulecut.sources import is_large


def started(
    spec: Spec, X: Any = None, history: Frame | None = None, progress: Progress = silently
) -> Run:
    """``X`` is the table if the spec names none, or its address with the password."""
    X, settings = spec.place if X is None else X, jobs(spec)[0].settings
    if is_large(X) or (spec.path and spec.sample_rows is not None):
        from rulecut.pipeline.sampled import segmented

        return segmented(spec, X, history, progress)
    if spec.table or spec.query:
        from rulecut.sources.opening import refuse_database_options

        refuse_database_options({"table": spec.table, "query": spec.query})
    if spec.sample_rows is not None:
        raise RulecutError("sample_rows is for a table that is not in memory. This one is.")
    if spec.place is None:
        return Run(spec, {TABLE: table(_as_frame(X), **settings)["table"]}, None, history)
    progress(f"Reading {spec.file_name}")
    with numba_starting():
        own = digest(spec.place)
        typed = checked_table(
            spec.place, undeclared=None, sha256=own, listed=spec.sha256, **settings
        )
    return Run(spec, {TABLE: typed}, own, history)


def restarted(run: Run, spec: Spec, holding: Collection[Key] = ()) -> Run:
    """The run for another spec. The table is read again only if it is now to be read otherwise."""
    if TABLE in (later := run.under(spec, holding)).made:
        return later
    same = all(getattr(run.spec, key) == getattr(spec, key) for key in _READING)
    if same and not (run.over_all_rows or spec.per):
        return Run(spec, {TABLE: reselected(run["table"], spec)}, run.digest, later.history)
    if spec.place is None:
        raise RulecutError(
            "These segments came from no file, so their table cannot be read again. Call segment "
            "on the table, with the options that you want."
        )
    return started(spec, None, later.history)


_READING = ("recipe", "path", "per", "as_of", "target")


def reselected(typed: Typed, spec: Spec, whole: pd.DataFrame | None = None) -> Typed:
    """From the typed rows that are held, or from ``whole`` in their place."""
    described = read_options(spec.recipe, spec.target, spec.per).get("describe", ())
    frame = typed.data.whole if whole is None else whole
    return selected(frame, typed.details["file"], described, **jobs(spec)[0].settings["rows"])


def _as_frame(X: Any) -> pd.DataFrame:
    if isinstance(frame := framed(X), pd.DataFrame):
        return frame
    numbers = as_matrix(X)
    return pd.DataFrame(numbers, columns=[f"x{i}" for i in np.arange(numbers.shape[1])])
