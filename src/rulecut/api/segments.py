"""The answer of `segment`: rules, what they describe, and the ways to adjust and apply them."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rulecut.api.new_rows import as_in_training
from rulecut.assess.drift.shares import warn_of_gross_shift
from rulecut.core.errors import RulecutError
from rulecut.core.files import StrPath
from rulecut.core.limits import MAX_CLUSTERS, whole_number
from rulecut.core.notices import collect_notices, notify
from rulecut.data.derived import source_columns
from rulecut.data.read import read_new_rows
from rulecut.data.table import TableLike
from rulecut.pipeline.run import Run, finished
from rulecut.present import summary as findings
from rulecut.sources import is_large, is_spark
from rulecut.tree.storage import tree_for
from rulecut.tree.tree import Tree

if TYPE_CHECKING:
    from rulecut.assess.drift.verdict import Drift

SegmentLike = int | str
"""A segment's number or its name."""


class Segments:
    """Segments of a table, each with its rule, size and stability.

    `segment`, `explain` and `load_segments` make one. It never changes: each edit returns new
    segments, on which everything is measured again.

    Attributes
    ----------
    k : int
        The number of segments.
    labels : ndarray of int
        Each row's segment, counting from 0. A table that was sampled is read again for them.
    names : list of str
    has_structure : bool or None
        Whether the segments are natural groups, and not a convenient cut of one cloud of rows.
        It is None if the table is too small to tell.
    verdict : {"separate", "overlapping", "cloud"} or None
    summary : str
        The finding, in everyday words.
    notices : list of str
        All that was decided, left out or approximated.
    decisions : DataFrame
        How columns were prepared, with each reason and its override.
    edits : DataFrame
        Each edit, with its ``change`` in points of explained inertia and its ``rows_moved``.
    explained_inertia : float
        The percentage of the differences between rows that lies between the segments.
    fidelity, held_out_fidelity : float or None
        After `explain`: the share of rows whose label the rules give, among the fitted rows and
        among rows that were held out.
    fidelity_curve : DataFrame or None
        After `explain`: both shares for each number of rules.
    tree : Tree

    Examples
    --------
    >>> from rulecut import segment
    >>> found = segment(pd.DataFrame({"age": [20, 21, 40, 42, 70, 75] * 5}), k=3)
    >>> found = found.merge([found.labels[0], found.labels[2]]).rename({0: "Working"})
    >>> found.names, found.rules()
    (['Working', 'Segment 1'], ['age ≤ 60', 'age > 60'])
    """

    __slots__ = ("_run",)

    def __init__(self, run: Run) -> None:
        self._run = run

    @property
    def tree(self) -> Tree:
        return self._run.tree

    @property
    def k(self) -> int:
        return self.tree.n_clusters

    @property
    def labels(self) -> np.ndarray:
        if self._run.over_all_rows:
            from rulecut.pipeline.sampled import all_labels

            return all_labels(self._run)
        return np.array(self._run["labels", self._run.method].data[f"k{self._run.k}"])

    @property
    def names(self) -> list[str]:
        return list(self.tree.titles)

    @property
    def explained_inertia(self) -> float:
        return self.tree.explained_inertia

    @property
    def verdict(self) -> str | None:
        return findings.verdict(self._run)["verdict"]

    @property
    def has_structure(self) -> bool | None:
        return findings.verdict(self._run)["has_structure"]

    @property
    def summary(self) -> str:
        return findings.summary(self._run)

    @property
    def notices(self) -> list[str]:
        return [*findings.decisions(self._run), *findings.notices(self._run)]

    @property
    def decisions(self) -> pd.DataFrame:
        return self._run["preparation"].data.copy()

    @property
    def edits(self) -> pd.DataFrame:
        return findings.edits(self._run)

    @property
    def fidelity(self) -> float | None:
        return findings.fidelity(self._run).get("fidelity")

    @property
    def held_out_fidelity(self) -> float | None:
        return findings.fidelity(self._run).get("held_out")

    @property
    def fidelity_curve(self) -> pd.DataFrame | None:
        return self._run["fidelity_curve"].data.copy() if findings.explains(self._run) else None

    def rules(self, *, sizes: bool = False, complete: bool = False) -> list[str]:
        """One rule for each segment.

        Parameters
        ----------
        sizes, complete : bool, default False
            As in `Tree.rules`.

        Returns
        -------
        list of str
        """
        return self.tree.rules(sizes=sizes, complete=complete)

    def table(self) -> pd.DataFrame:
        """A row for each segment.

        Returns
        -------
        DataFrame
            ``name``, ``rule``, ``rows``, ``share`` and ``stability``, which runs from 0 to 1. The
            profile follows: a mean or a share for each column, the describing columns first.
        """
        return findings.segment_table(self._run)

    def predict(self, X: TableLike | StrPath, **read_options: Any) -> np.ndarray:
        """The segment of each new row. A notice says so if the rows are grossly unlike the old.

        Parameters
        ----------
        X : path or table
            Raw rows, as `segment` takes them. Only the columns in the rules are needed.
        **read_options
            How a file is written, as in `read_table`.

        Returns
        -------
        ndarray of int
            For a Spark DataFrame, a column expression.
        """
        tree, source = self.tree, self._run["table"].details["source"]
        if is_large(X):
            from rulecut.pipeline.sampled import predict

            labels = predict(self._run, X, read_options)
            if is_spark(X):
                return labels
        elif isinstance(X, np.ndarray | list):
            labels = tree.predict(X)
        else:
            columns = source_columns(tree.columns)
            labels = tree.predict(
                read_new_rows(X, columns, **as_in_training(source, X) | read_options)
            )
        warn_of_gross_shift(tree, _sizes(labels, tree.n_clusters))
        return labels

    def to_sql(self, dialect: str | None = None, **options: Any) -> str:
        """One CASE expression that gives each raw row's segment.

        Parameters
        ----------
        dialect : str, optional
            sqlite, duckdb, postgres, mysql, spark, bigquery, snowflake or tsql.
        **options
            ``names``, ``columns`` and ``fold_names``, as in `Tree.to_sql`.

        Returns
        -------
        str
        """
        return self.tree.to_sql(dialect, **options)

    def save(self, folder: StrPath) -> None:
        """Write a results folder with its report. No file that rulecut did not write is replaced.

        Parameters
        ----------
        folder : str or path
        """
        from rulecut.api.saving import save

        save(self._run, folder)

    def drift(self, X: TableLike | StrPath, **read_options: Any) -> "Drift":
        """Whether the segments still fit new rows.

        Parameters
        ----------
        X : path or table
            Raw rows, as `segment` takes them.
        **read_options
            How a file is written, as in `read_table`.

        Returns
        -------
        Drift
        """
        from rulecut.api.drifting import drift

        return drift(self._run, X, read_options)

    def with_k(self, k: int) -> "Segments":
        """The method's segments for another number of them. Edits are left behind.

        Parameters
        ----------
        k : int

        Returns
        -------
        Segments
        """
        return Segments(_quietly(with_k(self._run, k)))

    def rename(self, names: Mapping[Any, str]) -> "Segments":
        """Give segments names, which reach the rules' text, the SQL and the exports.

        Parameters
        ----------
        names : dict
            From a segment's number, or its present name, to its new name.

        Returns
        -------
        Segments
        """
        if isinstance(names, Mapping):
            names = {self._number(segment): name for segment, name in names.items()}
        return self._edited({"rename": names})

    def merge(self, segments: Iterable[SegmentLike]) -> "Segments":
        """Join segments. They take the lowest of their numbers, and later ones move down.

        Parameters
        ----------
        segments : list of int or str

        Returns
        -------
        Segments
        """
        listed = isinstance(segments, Iterable) and not isinstance(segments, str)
        return self._edited({"merge": list(map(self._number, segments)) if listed else segments})

    def split(self, segment: SegmentLike, on: str | None = None, at: Any = None) -> "Segments":
        """Split a segment in two. The rows that answer no become the last segment.

        Parameters
        ----------
        segment : int or str
        on : str, optional
            The column to ask about. By default, the one with the best question.
        at : number, date, level or list of levels, optional
            Yes is up to this number or ordered level, before this date, or among these levels.
            By default, the best place in the column.

        Returns
        -------
        Segments
        """
        given = {"column": on, "at": at}
        return self._edited(
            {"split": self._number(segment)} | {k: v for k, v in given.items() if v is not None}
        )

    def move(self, column: str, old: Any, new: Any) -> "Segments":
        """Move a threshold, wherever the rules use it.

        Parameters
        ----------
        column : str
        old, new : number, date or ordered level
            The threshold as the rules print it, and its new place.

        Returns
        -------
        Segments
        """
        return self._edited({"move": column, "from": old, "to": new})

    def round(self, max_loss: float = 0.5) -> "Segments":
        """Make thresholds round numbers, such as 4,000 for 3,870, where that costs little.

        Parameters
        ----------
        max_loss : float, default 0.5
            The most points of explained inertia to lose in all.

        Returns
        -------
        Segments
        """
        return self._edited({"round": max_loss})

    def start_with(self, *questions: str | tuple[str, Any]) -> "Segments":
        """Fix the first questions, and grow as many segments as now below them.

        Parameters
        ----------
        *questions : str or (str, value)
            A column, or a column with its ``at`` as in `split`. The first is asked of all rows,
            and each later one of the segment in which it helps most.

        Returns
        -------
        Segments
        """
        listed = [
            dict(zip(("column", "at"), each, strict=False)) if isinstance(each, tuple) else each
            for each in questions
        ]
        return self._edited({"first": listed})

    def _number(self, segment: Any) -> Any:
        """A name such as "1", which given labels often have, is a name here and not a number."""
        return (
            self.names.index(segment)
            if isinstance(segment, str) and segment in self.names
            else segment
        )

    def _edited(self, edit: dict[str, Any]) -> "Segments":
        from rulecut.cluster.editing.replay import BadEdit

        try:
            return Segments(_quietly(with_edits(self._run, [*self._run.config["edits"], edit])))
        except BadEdit as error:
            raise RulecutError(error.reason) from None

    def __repr__(self) -> str:
        return findings.as_text(self._run)

    def _repr_html_(self) -> str:
        return findings.as_html(self._run)


def with_edits(run: Run, edits: list[dict[str, Any]]) -> Run:
    """The edits are tied to the K and the rules that were shown when the first was made."""
    k = run.config["k"] or run.k
    rules = tree_for(run["trees", run.settings.base].data, k).rules(sizes=False) if edits else []
    if (edits := _plain(edits)) and edits[:1] == run.config["edits"][:1]:
        rules = run.config.get("edited_rules") or rules
    return run.with_settings(k=k, edits=edits, edited_rules=rules)


def with_k(run: Run, k: int) -> Run:
    if run.settings.base == "explain":
        raise RulecutError("These segments are your own labels, so their number is fixed.")
    k, ends = whole_number(k, "k", least=1, most=MAX_CLUSTERS), run.config["clusters"]
    if run.config["edits"]:
        notify("The edits were made for other segments, so the new ones start without them.")
    clusters = {"min": min(k, ends["min"]), "max": max(k, ends["max"])}
    return run.with_settings(k=k, edits=[], edited_rules=[], clusters=clusters)


def _sizes(labels: np.ndarray, k: int) -> np.ndarray:
    """A part at a time, since counting makes a copy that is twice as large."""
    parts = np.array_split(labels, 1 + len(labels) // 2**20)
    return np.sum([np.bincount(part, minlength=k) for part in parts], axis=0)


def _quietly(run: Run) -> Run:
    with collect_notices():  # Each stage keeps its own.
        return finished(run)


def _plain(value: Any) -> Any:
    """As a config file holds it."""
    if isinstance(value, Mapping):
        return {_plain(key): _plain(item) for key, item in value.items()}
    if isinstance(value, np.generic) and not isinstance(value, np.datetime64):
        return value.item()
    if isinstance(value, str | int | float | None):
        return value
    return [_plain(item) for item in value] if isinstance(value, Iterable) else str(value)
