"""Whether a tree's clusters and questions come back when it is fitted to resampled rows.

The clusterwise Jaccard coefficient follows Hennig (2007). Here a refitted tree labels the whole
table, so a cluster that the resample missed counts as lost.
"""

from collections.abc import Iterable, Mapping
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rulecut.assess.frames import stacked_frame, typed_frame
from rulecut.assess.recurrence import threshold
from rulecut.assess.resamples import MIN_ROWS, Resamples
from rulecut.assess.sample import some_rows
from rulecut.cluster.grow.search.refit import refit
from rulecut.cluster.methods import METHODS, with_rules
from rulecut.cluster.space.scoring import cluster_counts
from rulecut.cluster.space.space import Space, as_space
from rulecut.core.compute.partner import shared
from rulecut.core.compute.seeds import Seed, as_seed
from rulecut.core.compute.threads import REFIT_ROWS
from rulecut.core.dtypes import TEXT
from rulecut.core.errors import RulecutError
from rulecut.core.limits import whole_number
from rulecut.core.phrases import choices, listing
from rulecut.data.columns import Column, number_text
from rulecut.data.table import TableLike
from rulecut.tree.questions import moment_text
from rulecut.tree.text import condition_text
from rulecut.tree.tree import Tree

MAX_ROWS = 20_000
MAX_REPLICATES = 10_000
QUICK_REPLICATES = 20
_QUICK_ROWS = 1_500
_QUICK_LEAVES = 48  # Fitted for each of many Ks, over `QUICK_REPLICATES` replicates.
_QUICK_LEAST = 6
_CLUSTERS = {
    **dict.fromkeys(["k", "cluster"], "int64"),
    **dict.fromkeys(["jaccard", "jaccard_low"], "float64"),
    "replicates": "int64",
}
_QUESTIONS = {
    **dict.fromkeys(["k", "split"], "int64"),
    **dict.fromkeys(["column", "question"], TEXT),
    **dict.fromkeys(["recurrence", "threshold", "low", "high"], "float64"),
    "range_text": TEXT,
}


class Stability(NamedTuple):
    """The two tables of `stability`.

    Attributes
    ----------
    clusters : DataFrame
        Each cluster's best Jaccard coefficient in a refit: its mean, and its 5% quantile.
    questions : DataFrame
        How often each question recurs, and the central 90% of its thresholds when it does.
    """

    clusters: pd.DataFrame
    questions: pd.DataFrame


def stability(
    X: TableLike | Space,
    ks: Iterable[int],
    *,
    method: str = "divclus",
    replicates: int = 100,
    min_cluster_size: float = 1,
    max_rows: int = MAX_ROWS,
    random_state: Seed = 0,
    sample_weight: ArrayLike | None = None,
    scale: bool = True,
    **options: Any,
) -> Stability:
    """Fit a rule tree for each K, and see what comes back when it is refitted on resampled rows.

    Parameters
    ----------
    X : DataFrame or array of shape (rows, columns)
        The table to cluster.
    ks : iterable of int
        The numbers of clusters.
    method : str, default "divclus"
        A method that gives rules, such as "divclus" or "search".
    replicates : int, default 100
        The number of bootstrap samples, at most 10,000.
    min_cluster_size : int or float, default 1
        The fewest rows in a cluster, or below 1 their share.
    max_rows : int, default 20,000
        Above this many rows, refits use weighted samples, with a notice.
    random_state : int, RandomState, Generator or None, default 0
        Fixes the samples.
    sample_weight : array of shape (rows,), optional
        How much each row counts.
    scale : bool, default True
        Whether numbers are standardised.
    **options
        The method's own, such as the search's ``effort`` and ``max_depth``.

    Returns
    -------
    Stability
        The tables ``clusters`` and ``questions``.

    Examples
    --------
    >>> stability([[0]] * 20 + [[9]] * 20, [2], replicates=5).clusters["jaccard"].tolist()
    [1.0, 1.0]
    """
    numbers = range(whole_number(replicates, "replicates", most=MAX_REPLICATES))
    _check_method(method, options)
    space, seed = as_space(X, sample_weight, scale=scale), as_seed(random_state)
    trees = _fit(space, cluster_counts(ks), method, min_cluster_size, seed, options)
    raw = bootstrap(
        space,
        trees,
        numbers,
        method=method,
        min_cluster_size=min_cluster_size,
        max_rows=max_rows,
        random_state=seed,
        **options,
    )
    return summarise(trees, raw)


def bootstrap(
    X: TableLike | Space,
    trees: Mapping[int, Tree],
    replicates: Iterable[int],
    *,
    method: str = "divclus",
    min_cluster_size: float = 1,
    max_rows: int = MAX_ROWS,
    random_state: Seed = 0,
    **options: Any,
) -> pd.DataFrame:
    """The raw outcome of some replicates, each of which depends only on the seed and its number.

    ``trees`` holds the tree of each K, fitted on ``X``, and ``options`` go to the method. There is
    a row per replicate, K and leaf, whose number is in ``cluster``. Its ``recurs`` and
    ``threshold`` are about the split that created the leaf.
    """
    _check_method(method, options)
    numbers, space, trees = _numbers(replicates), as_space(X), _cut(trees)
    for tree in trees.values():
        _check_fitted(tree, space, by_sizes=True)
    max_rows = whole_number(max_rows, "max_rows", least=MIN_ROWS)
    resamples = Resamples(space, max_rows, _counted(space), as_seed(random_state))
    return resamples.compare(
        trees,
        numbers,
        lambda resample, sizes, least, seed: _fit(resample, sizes, method, least, seed, options),
        min_cluster_size,
    )


def quick_bootstrap(
    space: Space,
    trees: Mapping[int, Tree],
    replicates: Iterable[int] = range(QUICK_REPLICATES),
    *,
    min_cluster_size: float = 1,
    max_depth: int | None = None,
    random_state: Seed = 0,
) -> pd.DataFrame:
    """As `bootstrap` for the search, at a cost that does not grow with the rows.

    Each refit is a short search on a sample, which knows nothing of ``trees``. So they may be any
    trees on this table, also with merged or edited leaves. Among several Ks, the larger ones,
    which cost more, get only some of the replicates.
    """
    numbers, trees, seed = _numbers(replicates), _cut(trees), as_seed(random_state)
    for tree in trees.values():
        _check_fitted(tree, space, by_sizes=False)
    resamples = Resamples(some_rows(space), _QUICK_ROWS, _counted(space), seed)
    return resamples.compare(
        trees,
        numbers,
        partial(_quick_fit, max_depth),
        min_cluster_size,
        serves=lambda number, k: (
            len(trees) == 1 or number % QUICK_REPLICATES < max(_QUICK_LEAST, _QUICK_LEAVES / k)
        ),
        each=partial(shared, parallel=len(space.table) > REFIT_ROWS),
    )


def _quick_fit(
    max_depth: int | None, resample: Space, sizes: list[int], least: int, seed: int
) -> dict[int, Tree]:
    return refit(resample, sizes, min_cluster_size=least, max_depth=max_depth, seed=seed)


def summarise(trees: Mapping[int, Tree], raw: pd.DataFrame) -> Stability:
    """Gather the rows of `bootstrap`, from any number of calls and in any order."""
    if raw.duplicated(["replicate", "k", "cluster"]).any():
        raise RulecutError("A replicate is given twice. Each call must have numbers of its own.")
    raw = raw.sort_values(["k", "cluster", "replicate"])
    clusters, questions = [], []
    for k, tree in _cut(trees).items():
        rows = raw[raw["k"] == k]
        if rows.empty:
            continue
        if rows["cluster"].max() + 1 != tree.n_leaves:
            raise RulecutError(f"The replicates for K = {k} were made for another tree.")
        jaccards, recurs, cuts = (
            rows[name].to_numpy().reshape(tree.n_leaves, -1)
            for name in ("jaccard", "recurs", "threshold")
        )
        jaccards = jaccards[np.unique(tree.cluster_of, return_index=True)[1]]
        clusters.append(
            {
                "k": k,
                "cluster": np.arange(tree.n_clusters),
                "jaccard": jaccards.mean(axis=1),
                "jaccard_low": np.quantile(jaccards, 0.05, axis=1),
                "replicates": jaccards.shape[1],
            }
        )
        for i, split in enumerate(tree.splits):
            seen = np.sort(cuts[i + 1][~np.isnan(cuts[i + 1])])
            tail = (len(seen) - 1) // 20  # Each end is a threshold that some refit chose.
            low, high = (seen[tail], seen[-1 - tail]) if len(seen) else (np.nan, np.nan)
            questions.append(
                {
                    "k": k,
                    "split": i,
                    "column": split.question.column.name,
                    "question": condition_text(split.question.yes),
                    "recurrence": recurs[i + 1].mean(),
                    "threshold": threshold(split.question),
                    "low": low,
                    "high": high,
                    "range_text": _range_text(split.question.column, low, high),
                }
            )
    return Stability(stacked_frame(clusters, _CLUSTERS), typed_frame(questions, _QUESTIONS))


def _numbers(replicates: Iterable[int]) -> list[int]:
    numbers = list(islice(replicates, MAX_REPLICATES + 1))
    if len(numbers) > MAX_REPLICATES:
        raise RulecutError(f"replicates must be at most {MAX_REPLICATES:,}.")
    return [whole_number(number, "A replicate's number") for number in numbers]


def _counted(space: Space) -> int:
    return int(np.count_nonzero(space.table.weights))


def _check_method(method: str, options: Mapping[str, Any]) -> None:
    if method not in (known := [name for name in with_rules(METHODS) if METHODS[name].selectable]):
        raise RulecutError(
            f"Only rule trees are refitted, not {method!r}. {choices(method, known)}"
        )
    if unknown := set(options) - set(METHODS[method].options):
        raise RulecutError(f"The method {method!r} has no option {listing(sorted(unknown))}.")


def _check_fitted(tree: Tree, space: Space, *, by_sizes: bool) -> None:
    table = space.table
    counted = table.weights > 0
    fitted = {column.name for column in tree.columns} <= {column.name for column in table.columns}
    if fitted and by_sizes:
        fitted = np.bincount(tree.labels(table)[counted]).tolist() == tree.sizes
    if not fitted:
        raise RulecutError("The trees were not fitted on this table with these weights.")


def _fit(
    space: Space,
    ks: list[int],
    method: str,
    least: float,
    seed: int | None,
    options: Mapping[str, Any],
) -> dict[int, Tree]:
    seeded = {"seed": seed} if METHODS[method].seeded else {}
    found = METHODS[method].fit(space, ks, min_cluster_size=least, **seeded, **options).trees
    return _cut({k: found[min(size for size in found if size >= k)] for k in ks})


def _cut(trees: Mapping[int, Tree]) -> dict[int, Tree]:
    return {k: trees[k].cut(min(k, trees[k].n_clusters)) for k in sorted(cluster_counts(trees))}


def _range_text(column: Column, low: float, high: float) -> str:
    def show(value: float) -> str:
        if column.kind == "ordinal" and not column.edges:
            return str(column.levels[int(value)])
        return moment_text(value) if column.kind == "date" else number_text(value)

    if np.isnan(low):
        return ""
    return show(low) if low == high else f"{show(low)} to {show(high)}"
