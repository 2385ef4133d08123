"""A rule tree: splits in order, from which labels, rules and SQL all derive."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from html import escape
from operator import and_
from typing import Any

import numpy as np
import pandas as pd

from rulecut.core.compute.threads import by_blocks
from rulecut.core.errors import RulecutError
from rulecut.core.files import StrPath
from rulecut.core.notices import notify
from rulecut.core.options import option
from rulecut.core.phrases import counted
from rulecut.data.columns import Column
from rulecut.data.derived import column_values, source_columns
from rulecut.data.series import plain
from rulecut.data.table import Table, TableLike, as_matrix, framed
from rulecut.tree import notices
from rulecut.tree.clauses import conjunction, simplified
from rulecut.tree.format import save_trees
from rulecut.tree.matching import matched, with_columns
from rulecut.tree.questions import Condition
from rulecut.tree.rollup import Rollup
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
        return replace(self, cluster_of=(), names=(), given=(), merge_loss=0.0)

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
        if self.rollup:
            raise RulecutError(
                "These rules are about customers, and a log must be rolled up first. Ask for the "
                "whole query, with to_query."
            )
        return case_sql(
            self.clauses(),
            dialect=dialect,
            names=self.titles if names else self.given,
            scope=self.scope,
            columns=columns,
            fold_names=fold_names,
        )

    def to_query(
        self,
        table: str | Sequence[str],
        dialect: str | None = None,
        *,
        id: str | None = None,
        names: bool = False,
        columns: Mapping[str, str] | None = None,
        fold_names: bool = False,
        as_of: object = None,
    ) -> str:
        """A whole SELECT that gives each row's id and cluster.

        Parameters
        ----------
        table : str or list of str
            The table's name, such as ``"sales.customers"``, or the parts of that name.
        dialect : str, optional
            As in `to_sql`.
        id : str, optional
            The column that names the rows. Without one, the query gives all columns. If the
            rules roll up a log, it gives each customer.
        names, columns, fold_names
            As in `to_sql`.
        as_of : date or str, optional
            For a log, the day that recency counts from.

        Returns
        -------
        str
        """
        from rulecut.tree.sql.query import Query, Writer

        tree, query = self.on(as_of), Query(table, dialect, columns or {}, fold_names)
        labels, scope = self.titles if names else self.given, tree.of_customers().scope
        case = partial(Writer.case, clauses=self.clauses(), labels=labels, scope=scope)
        if rollup := tree.needed_rollup:
            return query.of_customers(case, rollup)
        return query.of_rows(case, id, self.inputs)

    @property
    def titles(self) -> tuple[str, ...]:
        """The clusters' names or, if they have none, their labels in words."""
        return self.names or tuple(map(default_name, self.given or range(self.n_clusters)))

    @property
    def needs(self) -> list[Column]:
        """The columns that new rows must have, as they are to be read."""
        return rollup.sources if (rollup := self.needed_rollup) else self._asked()

    @property
    def needed_rollup(self) -> Rollup | None:
        """As much of the roll-up as the rules need."""
        return self.rollup and self.rollup.only([c.name for c in self.of_customers()._asked()])

    def with_columns(self, change: Callable[[Column], Column]) -> "Tree":
        """With each of the user's own columns changed, wherever it is used. Levels must stay."""
        if self.rollup:
            own = {key: getattr(self.rollup, key) for key in ("columns", "returns", "lines")}
            changed = {key: with_columns(part, change) for key, part in own.items()}
            return replace(self, rollup=replace(self.rollup, **changed))
        return with_columns(self, change)

    def loosened(self) -> "Tree":
        """With levels matched as the reader matches them, which formats 1 and 2 did not record."""
        if all(column.loose for column in self.needs):
            return self
        return self.with_columns(partial(replace, loose=True))

    def on(self, as_of: object) -> "Tree":
        """The same rules, for a log as it stood at the end of a day. None changes nothing."""
        if as_of is not None and not self.rollup:
            raise RulecutError(f"{option('as_of')} applies only with {option('per')}.")
        return replace(self, rollup=self.rollup.on(as_of)) if self.rollup else self

    def of_customers(self) -> "Tree":
        """The same rules for the rows that their ``rollup`` has made."""
        if not self.rollup:
            return self
        scopes = (self.rollup.scope, self.scope)
        terms = {str(term): term for scope in scopes if scope for term in scope.terms()}
        return replace(self, rollup=None, scope=reduce(and_, terms.values()) if terms else None)

    def predict(self, X: TableLike) -> Any:
        """The cluster of each row. A notice reports levels that training never saw.

        Parameters
        ----------
        X : table
            Columns are matched by name, and only those in the rules are needed.

        Returns
        -------
        ndarray
            Numbers from 0, or the labels that were given to `explain`, and -1 for a row that the
            rules are not about. If they roll up a log, a Series with an entry for each customer.
        """
        if rollup := self.needed_rollup:
            rows = rollup.apply([self._frame(X)])
            return pd.Series(self.of_customers().predict(rows), rows.index, name="segment")
        return self.as_given(self.clusters(X))

    def clusters(self, X: TableLike) -> np.ndarray:
        """As `predict`, but always as numbers from 0 in an array."""
        frame, values, inside = self._read(X)
        for column in self.columns:
            unseen = column.is_categorical and inside & _unseen(column, values[column.name])
            if np.any(unseen):
                levels = [str(level) for level in plain(frame[column.name])[unseen].unique()]
                notify(notices.unseen_levels(column.name, int(np.sum(unseen)), len(frame), levels))
        labels = self._clusters(self._walk(len(frame), lambda column: values[column.name]))
        labels[~inside] = -1
        return labels

    def as_given(self, clusters: np.ndarray) -> np.ndarray:
        """Clusters as the user's own labels. -1 stays, or is None if it could be taken for one."""
        if not self.given:
            return clusters
        types, outside = set(map(type, self.given)), bool((clusters < 0).any())
        if types <= {int, float} and not (outside and -1 in self.given):
            return np.array([*self.given, -1])[clusters]
        if types == {bool} and not outside:
            return np.array(self.given)[clusters]
        return np.array([*self.given, None], object)[clusters]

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
        frame, values, inside = self._read(X)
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
        flags[~inside] = ""
        return flags

    def labels(self, table: Table) -> np.ndarray:
        """As `clusters`, for a table in training's columns and codes, whatever the scope."""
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
        labels = np.zeros(rows, np.int32)
        steps = [(s.cluster, s.question.yes, values(s.question.column)) for s in self.splits]

        def walk(block: slice) -> None:
            members = [np.arange(len(own := labels[block]))]
            for cluster, condition, column in steps:
                group = members[cluster]
                yes = condition.holds(column[block][group])
                members[cluster] = group.compress(yes)
                members.append(group.compress(~yes))
            for label, group in enumerate(members):
                own[group] = label

        by_blocks(walk, rows, 2**16)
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

    def _asked(self) -> list[Column]:
        """Where both ask about a column, the scope knows more of its levels than the questions."""
        return source_columns([*self.columns, *(self.scope.columns if self.scope else ())])

    def _read(self, X: Any) -> tuple[pd.DataFrame, dict[str, np.ndarray], np.ndarray]:
        """The rows, their values in the columns asked about, and which are in the scope."""
        if rollup := self.needed_rollup:
            return self.of_customers()._read(rollup.apply([self._frame(X)]))
        frame = matched(self._frame(X), self._asked())
        values = {column.name: column_values(column, frame) for column in self.columns}
        for name, found in values.items():
            if found.dtype.kind == "f" and (infinite := np.isinf(found)).any():
                raise RulecutError(f"Column {name!r} holds infinity in row {infinite.argmax()}.")
        return frame, values, self.scope.holds(frame) if self.scope else np.full(len(frame), True)

    def _title(self) -> str:
        verb = "explains" if self.n_clusters == 1 else "explain"
        count = counted(self.n_clusters, "cluster")
        return f"{count} that {verb} {self.explained_inertia:.1f}% of the inertia"

    def __repr__(self) -> str:
        rules = zip(self.headings, self.rules(), strict=True)
        about = [f"Of the rows where {self.scope}"] if self.scope else []
        return "\n".join(
            [self._title(), *about, *(f"{heading:>3}: {rule}" for heading, rule in rules)]
        )

    @property
    def headings(self) -> list[str]:
        """Each cluster's label, followed by its name if it has one."""
        names = self.names or [""] * self.n_clusters
        labels = map(str, self.given or range(self.n_clusters))
        return [
            label if name in ("", label) else f"{label} {name}"
            for label, name in zip(labels, names, strict=True)
        ]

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


def default_name(label: object) -> str:
    return f"Segment {label}"


def _unseen(column: Column, codes: np.ndarray) -> np.ndarray:
    return np.isin(codes, [*column.unused, len(column.levels) + 1])
