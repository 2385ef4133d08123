"""A rule tree: splits in order, from which labels, rules and SQL all derive."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from html import escape
from typing import Any

import numpy as np
import pandas as pd

from rulecut.core.errors import RulecutError
from rulecut.core.files import StrPath
from rulecut.core.notices import notify
from rulecut.core.phrases import counted, listing
from rulecut.data.columns import Column
from rulecut.data.derived import column_values, source_columns
from rulecut.data.series import match_columns, plain
from rulecut.data.table import Table, TableLike, as_matrix, framed
from rulecut.tree.clauses import conjunction, simplified
from rulecut.tree.format import save_trees
from rulecut.tree.questions import Condition
from rulecut.tree.splits import Split as Split
from rulecut.tree.splits import Splits
from rulecut.tree.sql import case_sql
from rulecut.tree.text import clauses_text


@dataclass(frozen=True, repr=False)
class Tree(Splits):
    """Clusters as yes-or-no questions, from which labels, rules and SQL all derive.

    A tree comes from an estimator's ``tree_``, from ``Segments.tree`` or from `load_tree`.

    Attributes
    ----------
    n_clusters : int
    sizes : list of int
        The training rows in each cluster, not counting rows of weight 0.
    names : tuple of str
        The clusters' names. It is empty unless they were named.
    explained_inertia : float
        The percentage of the differences between training rows that lies between the clusters.
    mean_rule_length : float
        The mean number of conditions in a rule.
    proven : bool
        Whether it is known that no tree with as many clusters explains more.
    heuristic : tuple of str
        The columns with too many levels for every grouping to have been tried.

    Examples
    --------
    >>> from rulecut import DivClus
    >>> tree = DivClus(2).fit([[1], [2], [8], [9]]).tree_
    >>> tree.rules()
    ['x0 ≤ 5 [2 rows]', 'x0 > 5 [2 rows]']
    >>> tree.predict([[0], [7]]).tolist()
    [0, 1]
    """

    @property
    def explained_inertia(self) -> float:
        gains = float(sum(split.gain for split in self.splits))
        return min(100.0, max(0.0, gains - self.merge_loss))

    @property
    def sizes(self) -> list[int]:
        leaves = [self.n_rows]
        for split in self.splits:
            leaves[split.cluster] = split.yes_rows
            leaves.append(split.no_rows)
        return np.bincount(self.cluster_of, leaves, self.n_clusters).astype(int).tolist()

    @property
    def mean_rule_length(self) -> float:
        return float(np.mean([sum(map(len, clauses)) for clauses in self.clauses()]))

    def importances(self) -> pd.Series:
        """For each input column, the share of the explained inertia that its questions bring.

        Returns
        -------
        Series
            By column name. A question on a derived column counts for its sources in equal parts.
        """
        gains = dict.fromkeys(self.inputs, 0.0)
        for split in self.splits:
            sources = source_columns([split.question.column])
            for source in sources:
                gains[source.name] += split.gain / len(sources)
        return pd.Series(gains, name="importance") / (sum(gains.values()) or 1)

    def cut(self, k: int) -> "Tree":
        """The tree of the first ``k - 1`` splits.

        Parameters
        ----------
        k : int
            From 1 to ``n_clusters``. Below that, names and merges are dropped.

        Returns
        -------
        Tree
        """
        if not isinstance(k, int | np.integer) or not 1 <= k <= self.n_clusters:
            raise RulecutError(
                f"This tree can be cut into 1 to {self.n_clusters} clusters, not {k!r}."
            )
        if k == self.n_clusters:
            return self
        return replace(self.unmerged(), splits=self.splits[: k - 1], proven=False)

    def unmerged(self) -> "Tree":
        """The same splits, with each leaf as an unnamed cluster of its own."""
        return replace(self, cluster_of=(), names=(), merge_loss=0.0)

    def conditions(self) -> list[list[Condition]]:
        """For each leaf, one merged condition per column on its path."""
        return [list(conjunction(path).values()) for path in self.paths()]

    def clauses(self) -> list[list[list[Condition]]]:
        """For each cluster, the sets of conditions of which its rows meet at least one."""
        leaves = list(zip(self.cluster_of, self.paths(), strict=True))
        whole = [(label, conjunction(path)) for label, path in leaves]
        found = (
            simplified(
                [path for label, path in leaves if label == cluster],
                [clause for label, clause in whole if label != cluster],
            )
            for cluster in range(self.n_clusters)
        )
        return [[list(clause.values()) for clause in clauses] for clauses in found]

    def rules(self, *, sizes: bool = True, complete: bool = False) -> list[str]:
        """One rule per cluster, in the order of the labels.

        Parameters
        ----------
        sizes : bool, default True
            Whether each rule ends with its number of training rows.
        complete : bool, default False
            Whether the rules also say where new levels go, and missing values in columns that had
            none in training.

        Returns
        -------
        list of str
        """
        texts = [clauses_text(clauses, complete=complete) for clauses in self.clauses()]
        if not sizes:
            return texts
        counts = [counted(size, "row") for size in self.sizes]
        return [f"{text} [{count}]" for text, count in zip(texts, counts, strict=True)]

    def to_sql(
        self,
        dialect: str | None = None,
        *,
        names: bool = False,
        columns: Mapping[str, str] | None = None,
        fold_names: bool = False,
    ) -> str:
        """One CASE expression that gives each row's cluster.

        Parameters
        ----------
        dialect : str, optional
            sqlite, duckdb, postgres, mysql, spark, bigquery, snowflake or tsql. Without one, the
            text is standard SQL, which is valid in SQLite and DuckDB.
        names : bool, default False
            Whether it gives the cluster's name in place of its number.
        columns : dict, optional
            The database's name for each column that has another name there.
        fold_names : bool, default False
            Whether the database's table was made without quotes around its names, so that
            PostgreSQL put them in lower case, or Snowflake in upper case.

        Returns
        -------
        str
        """
        titles = self.titles if names else None
        return case_sql(
            self.clauses(), dialect=dialect, names=titles, columns=columns, fold_names=fold_names
        )

    @property
    def titles(self) -> tuple[str, ...]:
        """The clusters' names or, if they have none, their numbers in words."""
        return self.names or tuple(map(default_name, range(self.n_clusters)))

    def predict(self, X: TableLike) -> np.ndarray:
        """The cluster of each row. A notice reports levels that training never saw.

        Parameters
        ----------
        X : table
            Columns are matched by name, and only those in the rules are needed.

        Returns
        -------
        ndarray of int, counting from 0
        """
        frame, values = self._read(X)
        rows = len(frame)
        for column in self.columns:
            if column.is_categorical:
                unseen = _unseen(column, values[column.name])
                if unseen.any():
                    levels = plain(frame[column.name])[unseen].unique()
                    notify(
                        f"Column {column.name!r} has levels unseen in training, in "
                        f"{unseen.sum():,} of {rows:,} rows: {listing(map(str, levels))}. "
                        "tree.rules(complete=True) states their branch."
                    )
        return self._clusters(self._walk(rows, lambda column: values[column.name]))

    def flags(self, X: TableLike) -> np.ndarray:
        """For each row, what it holds that training never saw in the tree's columns.

        Parameters
        ----------
        X : table

        Returns
        -------
        ndarray of str
            Such as ``"unseen level in plan"``, or ``""`` for an ordinary row.
        """
        frame, values = self._read(X)
        flags = np.full(len(frame), "", object)
        for column in self.columns:
            found, last = values[column.name], len(column.levels)
            surprises = {"unseen level": _unseen(column, found)} if column.is_categorical else {}
            if not column.has_missing:
                surprises["missing value"] = (
                    found == last if column.is_categorical else found != found
                )
            for what, where in surprises.items():
                flags[where] += np.where(flags[where] == "", "", "; ") + f"{what} in {column.name}"
        return flags

    def labels(self, table: Table) -> np.ndarray:
        """As `predict`, for a table that has the training table's columns and codes."""
        return self._clusters(self.leaves(table))

    def leaves(self, table: Table) -> np.ndarray:
        return self._walk(len(table), table.values)

    def coarsening(self, k: int) -> np.ndarray:
        """For each leaf, the leaf that its rows reach in the first ``k - 1`` splits."""
        labels = list(range(min(k, self.n_leaves)))
        for split in self.splits[k - 1 :]:
            labels.append(labels[split.cluster])
        return np.array(labels, np.int32)

    def save(self, path: StrPath) -> None:
        """Write one Parquet file, which `load_tree` reads.

        Parameters
        ----------
        path : str or path
        """
        save_trees(path, {self.n_clusters: self})

    def _clusters(self, leaves: np.ndarray) -> np.ndarray:
        own = self.cluster_of == tuple(range(self.n_leaves))
        return leaves if own else np.array(self.cluster_of, np.int32)[leaves]

    def _walk(self, rows: int, values: Callable[[Column], np.ndarray]) -> np.ndarray:
        members = [np.arange(rows)]
        for split in self.splits:
            group = members[split.cluster]
            yes = split.question.yes.holds(values(split.question.column)[group])
            members[split.cluster] = group.compress(yes)
            members.append(group.compress(~yes))
        labels = np.zeros(rows, np.int32)
        for label, group in enumerate(members):
            labels[group] = label
        return labels

    def _frame(self, X: Any) -> pd.DataFrame:
        X = framed(X)
        if isinstance(X, pd.DataFrame):
            unnamed = self.inputs == tuple(f"x{i}" for i in range(X.shape[1]))
            by_position = unnamed and not set(map(str, X.columns)) & set(self.inputs)
            return X.set_axis(self.inputs, axis=1) if by_position else X
        numbers = as_matrix(X)
        if numbers.shape[1] != len(self.inputs):
            raise RulecutError(
                f"The tree was fitted on {len(self.inputs)} columns, not {numbers.shape[1]}."
            )
        return pd.DataFrame(numbers, columns=self.inputs, copy=False)

    def _read(self, X: Any) -> tuple[pd.DataFrame, dict[str, np.ndarray]]:
        frame = match_columns(self._frame(X), source_columns(self.columns))
        if absent := [c.name for c in source_columns(self.columns) if c.name not in frame]:
            raise RulecutError(f"The rules need columns that the table lacks: {listing(absent)}.")
        values = {column.name: column_values(column, frame) for column in self.columns}
        for name, found in values.items():
            if found.dtype.kind == "f" and (infinite := np.isinf(found)).any():
                raise RulecutError(f"Column {name!r} holds infinity in row {infinite.argmax()}.")
        return frame, values

    def _title(self) -> str:
        verb = "explains" if self.n_clusters == 1 else "explain"
        count = counted(self.n_clusters, "cluster")
        return f"{count} that {verb} {self.explained_inertia:.1f}% of the inertia"

    def __repr__(self) -> str:
        rules = zip(self.headings, self.rules(), strict=True)
        return "\n".join([self._title(), *(f"{heading:>3}: {rule}" for heading, rule in rules)])

    @property
    def headings(self) -> list[str]:
        """Each cluster's number, followed by its name if it has one."""
        names = self.names or [""] * self.n_clusters
        return [f"{label} {name}".rstrip() for label, name in enumerate(names)]

    def _repr_html_(self) -> str:
        rows = "".join(
            f'<tr><td>{escape(heading)}</td><td>{size:,}</td><td style="text-align:left">'
            f'<code style="white-space:pre-wrap">{escape(rule)}</code></td></tr>'
            for heading, size, rule in zip(
                self.headings, self.sizes, self.rules(sizes=False), strict=True
            )
        )
        return (
            f'<table class="tex2jax_ignore mathjax_ignore">'
            f'<caption style="text-align:left;white-space:nowrap">{self._title()}</caption>'
            f'<tr><th>Cluster</th><th>Rows</th><th style="text-align:left">Rule</th></tr>'
            f"{rows}</table>"
        )


def default_name(label: int) -> str:
    return f"Segment {label}"


def _unseen(column: Column, codes: np.ndarray) -> np.ndarray:
    return np.isin(codes, [*column.unused, len(column.levels) + 1])
