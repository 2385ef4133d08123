"""The answer of `segment`: rules, what they describe, and the ways to adjust and apply them."""

from collections.abc import Iterable, Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rulecut.cluster.editing.history import BadEdit
from rulecut.core.errors import RulecutError
from rulecut.core.files import StrPath
from rulecut.data.table import TableLike
from rulecut.pipeline.run import Run
from rulecut.pipeline.saved import revision
from rulecut.pipeline.steering import warn_of_lost_edits, with_candidate, with_edits, with_k
from rulecut.present import terminal
from rulecut.sources.labels import predict
from rulecut.tree.tree import Tree

if TYPE_CHECKING:
    from rulecut.assess.drift.verdict import Drift
    from rulecut.present.export.crosstab import Cells

SegmentLike = int | str
"""A segment's number or its name."""
_EDITS = ["edit", "text", "segments", "explained_inertia", "change", "rows_moved"]


class Segments:
    """Segments of a table, each with its rule, size and stability.

    `segment`, `explain` and `load_segments` make one. It never changes: each edit returns new
    segments, on which everything is measured again.

    Attributes
    ----------
    k : int
        The number of segments.
    labels : ndarray
        Each row's segment, counting from 0, or -1 if it was left out. After `explain`, the user's
        own labels. A table that was sampled is read again for them.
    basis : list of str
        The columns that counted when rows were compared.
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
        self._run = run.finished() if run.over_all_rows else run

    @property
    def tree(self) -> Tree:
        return self._run.shown

    @property
    def k(self) -> int:
        return self.tree.n_clusters

    @property
    def labels(self) -> np.ndarray:
        if self._run.over_all_rows:
            from rulecut.pipeline.sampled import all_labels

            return all_labels(self._run)
        return self.tree.as_given(np.array(self._run.labelled(self._run.lead)[f"k{self._run.k}"]))

    @property
    def basis(self) -> list[str]:
        return self._run.preparation.basis

    @property
    def names(self) -> list[str]:
        return list(self.tree.titles)

    @property
    def explained_inertia(self) -> float:
        return self.tree.explained_inertia

    @property
    def verdict(self) -> str | None:
        return self._judged("verdict")

    @property
    def has_structure(self) -> bool | None:
        return self._judged("has_structure")

    @property
    def summary(self) -> str:
        return terminal.summary(terminal.own_view(self._run))

    @property
    def notices(self) -> list[str]:
        return [*map(str, self._run.preparation.decisions), *own_notices(self._run)]

    @property
    def decisions(self) -> pd.DataFrame:
        return self._run.read("preparation").drop(columns="urgent", errors="ignore")

    @property
    def edits(self) -> pd.DataFrame:
        return (
            self._run.read("edits").copy()
            if self._run.has("edits")
            else pd.DataFrame(columns=_EDITS)
        )

    @property
    def fidelity(self) -> float | None:
        return self._run.fidelity.get("fidelity")

    @property
    def held_out_fidelity(self) -> float | None:
        return self._run.fidelity.get("held_out")

    @property
    def fidelity_curve(self) -> pd.DataFrame | None:
        return self._run["fidelity_curve"].data.copy() if self._run.explains else None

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
        return terminal.segment_table(terminal.own_view(self._run))

    def candidates(self) -> pd.DataFrame:
        """The different segmentations that the table offers.

        Returns
        -------
        DataFrame
            Row 0 is these segments, and the others follow, the best first. Each has a ``title``,
            its ``basis``, its number of ``segments``, their ``rules`` and ``shares``, its
            ``stability``, the ``worth`` by which it is ranked, and its ``spread`` in each
            describing column.
        """
        return self._run.candidates.drop(columns="rank").set_index("candidate")

    def candidate(self, i: int) -> "Segments":
        """The segments of one row of `candidates`. Edits are left behind.

        Parameters
        ----------
        i : int

        Returns
        -------
        Segments
        """
        return Segments(warn_of_lost_edits(self._run, with_candidate(self._run, i)))

    def outcome(self) -> pd.DataFrame:
        """The target in each segment, measured on rows that the rules never saw.

        Returns
        -------
        DataFrame
            By segment: its ``rate``, the interval from ``low`` to ``high``, and its ``lift``. A
            target of several levels has a row for each ``level``.
        """
        if not self._run.target:
            raise RulecutError("These segments have no target. Name one with target=….")
        return self._run.read("outcome").rename(columns={"cluster": "segment"}).set_index("segment")

    def crosstab(self, cells: "Cells" = "value") -> pd.DataFrame:
        """The client's table: every level and number by segment.

        Parameters
        ----------
        cells : {"value", "index", "base", "mark"}, default "value"
            The share or average, its index against the total, the rows behind it, or the mark of
            a significant difference.

        Returns
        -------
        DataFrame
        """
        from rulecut.present.export.crosstab import crosstab_frame

        return crosstab_frame(self._run, terminal.own_view(self._run), cells)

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
        return predict(self.tree, X, training=self._run.table["source"], options=read_options)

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
        return self.tree.loosened().to_sql(dialect, **options)

    def to_query(self, table: str, dialect: str | None = None, **options: Any) -> str:
        """A whole SELECT of two columns, each row's id and its segment.

        Parameters
        ----------
        table : str
            The database's table of raw rows.
        dialect : str, optional
        **options
            As in `Tree.to_query`.

        Returns
        -------
        str
        """
        options = {"id": self._run.table["id_column"]} | options
        return self.tree.loosened().to_query(table, dialect, **options)

    def save(self, folder: StrPath, *, discard_edits: bool = False) -> None:
        """Write a results folder with its report. No file that rulecut did not write is replaced.

        Parameters
        ----------
        folder : str or path
        discard_edits : bool, default False
            Whether to replace edited segments from which these do not go on.
        """
        from rulecut.api.saving import save

        save(self._run, folder, over=revision(folder) if discard_edits else None)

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

    def open(self) -> "Segments":
        """Look at the segments in a browser, and adjust them there.

        Returns
        -------
        Segments
            As they are when you press Finish.
        """
        editor = import_module("rulecut.editor")  # It lies on a higher layer.
        return Segments(editor.open_segments(self._run))

    def with_k(self, k: int) -> "Segments":
        """The method's segments for another number of them. Edits are left behind.

        Parameters
        ----------
        k : int

        Returns
        -------
        Segments
        """
        return Segments(warn_of_lost_edits(self._run, with_k(self._run, k)))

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

    def _judged(self, what: str) -> Any:
        (value,) = self._run.of_shown("verdicts")[what].tolist()
        return None if pd.isna(value) else value

    def _number(self, segment: Any) -> Any:
        """A name such as "1" is a name here, and not a number. The names shown count too."""
        if isinstance(segment, str) and segment in self.names:
            return _label(self.tree, self.names.index(segment))
        return by_shown_name(self._run, segment)

    def _edited(self, edit: dict[str, Any]) -> "Segments":
        try:
            return Segments(with_edits(self._run, [*self._run.spec.edits, edit]))
        except BadEdit as error:
            raise RulecutError(error.reason) from None

    def __repr__(self) -> str:
        return terminal.as_text(self._run)

    def _repr_html_(self) -> str:
        return terminal.as_html(self._run)


def own_notices(run: Run) -> list[str]:
    """Those of the reader and of the stages behind the segments shown."""
    return [text for texts in run.notices([run.spec.base, run.lead]).values() for text in texts]


def by_shown_name(run: Run, segment: Any) -> Any:
    """The label of the segment whose automatic name this is. Anything else stays as it is."""
    if not isinstance(segment, str) or segment in run.shown.titles:
        return segment
    names = terminal.own_view(run).names
    return _label(run.shown, names.index(segment)) if segment in names else segment


def _label(tree: Tree, place: int) -> Any:
    return tree.given[place] if tree.given else place
