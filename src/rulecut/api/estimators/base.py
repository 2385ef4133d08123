"""What both estimators share: scikit-learn's conventions for fitting, predicting and scoring."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from rulecut.cluster.space.scoring import cluster_counts, explained_inertia
from rulecut.cluster.space.space import Space, as_space
from rulecut.core.errors import RulecutError
from rulecut.core.notices import collect_notices, notify
from rulecut.data.table import TableLike, as_matrix, framed
from rulecut.sources import is_dataset
from rulecut.tree.tree import Tree


class RuleClusterer(ClusterMixin, BaseEstimator):
    n_clusters: int
    scale: bool

    def _grow(self, space: Space, k: int) -> Tree:
        raise NotImplementedError

    def _grow_in_passes(self, X: Any, k: int, sample_weight: Any) -> tuple[Tree, Any]:
        raise RulecutError(
            f"{type(self).__name__} needs a table in memory. For a dataset or a Spark DataFrame, "
            "use DivClus, or segment(), which searches a sample."
        )

    def fit(self, X: TableLike, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        """Grow the tree.

        Parameters
        ----------
        X : table
            A DataFrame may hold categories, dates and missing values. `DivClus` also takes a
            ``pyarrow.dataset.Dataset`` or a Spark DataFrame, and reads it in passes.
        y : ignored
            For rules that reproduce labels of your own, use `explain`.
        sample_weight : array of shape (n_rows,), optional
            A row of weight 0 has no say in the tree, but gets a label. For a dataset or a Spark
            DataFrame, it may be the name of a column.

        Returns
        -------
        self
        """
        (k,) = cluster_counts([self.n_clusters])
        if not isinstance(self.scale, bool | np.bool_):
            raise RulecutError(f"scale must be True or False, not {self.scale!r}.")
        with collect_notices() as notices:
            if is_dataset(X):
                self.tree_, self.labels_ = self._grow_in_passes(X, k, sample_weight)
                self._validated(pd.DataFrame(columns=self.tree_.inputs), reset=True)
            else:
                space = as_space(self._validated(X, reset=True), sample_weight, scale=self.scale)
                self.tree_ = self._grow(space, k)
                self.labels_ = self.tree_.labels(space.table)
        self.n_clusters_ = self.tree_.n_clusters
        self.explained_inertia_ = self.tree_.explained_inertia
        self.feature_importances_ = self.tree_.importances().to_numpy()
        self.notices_ = notices
        for notice in notices:
            notify(notice)
        return self

    def predict(self, X: TableLike) -> np.ndarray:
        """The cluster of each row.

        Parameters
        ----------
        X : table
            A DataFrame's columns are matched by name, and an array's by position.

        Returns
        -------
        ndarray of int, counting from 0
            For a Spark DataFrame, a column expression, as ``labels_`` then is.
        """
        check_is_fitted(self)
        if is_dataset(X):
            from rulecut.sources.labels import predicted

            return predicted(self.tree_, X)
        X = framed(X)
        return self.tree_.predict(X if isinstance(X, pd.DataFrame) else self._validated(X))

    def score(
        self, X: TableLike, y: object = None, sample_weight: ArrayLike | None = None
    ) -> float:
        """The percentage of the inertia of ``X`` that the predicted clusters explain.

        It rises with ``n_clusters`` even on noise: to choose that, use `choose_k`.

        Parameters
        ----------
        X, y, sample_weight
            As for `fit`.

        Returns
        -------
        float
        """
        if is_dataset(X):
            raise RulecutError("score needs a table in memory. Pass a sample of the rows.")
        return explained_inertia(X, self.predict(X), sample_weight=sample_weight, scale=self.scale)

    def _validated(self, X: Any, *, reset: bool = False) -> Any:
        X = framed(X)
        if not (isinstance(X, pd.DataFrame) or (type(X) is np.ndarray and X.dtype.kind in "fc")):
            # scikit-learn would drop a mask, and read times as numbers. It must still see 1-D.
            X = as_matrix(X).reshape(np.asarray(X).shape)
        try:
            if isinstance(X, pd.DataFrame):
                named = all(isinstance(name, str) for name in X.columns) and X.columns.is_unique
                validate_data(
                    self, X if named else np.empty((0, X.shape[1])), skip_check_array=True
                )
                return X
            dtypes = [np.float64, np.float32]
            return validate_data(self, X, reset=reset, dtype=dtypes, ensure_all_finite=False)
        except ValueError as error:
            raise RulecutError(str(error)) from error

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        return replace(tags, input_tags=replace(tags.input_tags, allow_nan=True))
