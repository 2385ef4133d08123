"""Which K to use, and whether the table has clusters at all."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rulecut.assess.evidence import MAX_ROWS, MIN_ROWS, structure
from rulecut.space import as_space

__all__ = ["Choice", "choose_k", "structure", "suggest_k"]


class Choice(NamedTuple):
    k: int | None
    """One of the Ks asked for. Without structure it is only a convenient way to cut the table."""
    has_structure: bool | None
    """Whether the rows fall into separate groups. None, as is ``k``, if the table is too small."""
    summary: str
    """The answer and its reason, in plain sentences."""
    evidence: pd.DataFrame
    """A row for each K asked for that the table is large enough to judge.

    - ``k``: the number of clusters.
    - ``held_out``: the percentage of inertia that k-means explains in rows that it has not seen.
    - ``reference``: the same in tables without clusters.
    - ``gap``, ``gap_error``: ``held_out`` less ``reference``, and its standard error.
    - ``gain``: the rise in ``held_out`` from K − 1.
    - ``valley``: how surely the rows thin out at the weakest border between two clusters, in
      standard errors. NaN where there is no border.
    - ``groups``: how many groups remain when clusters with no valley between them are joined.
    - ``stability``: the clusters' mean Jaccard coefficient in bootstrap refits of the rule tree.
      NaN without refits.
    """


def choose_k(
    X: Any,
    ks: Iterable[int],
    *,
    replicates: int = 30,
    random_state: int = 0,
    max_rows: int = MAX_ROWS,
    sample_weight: Any = None,
    scale: bool = True,
) -> Choice:
    """Suggest one of ``ks``, from `structure` and from bootstrap refits of DIVCLUS-T."""
    from rulecut.assess.stability import stability

    space = as_space(X, sample_weight, scale=scale)
    evidence = structure(space, ks, random_state=random_state, max_rows=max_rows)
    if evidence.empty or not replicates:
        return suggest_k(evidence)
    asked = evidence["k"][evidence["asked"]].tolist()
    refits = stability(space, asked, replicates=replicates, random_state=random_state)
    return suggest_k(evidence, stability=refits.clusters)


def suggest_k(evidence: pd.DataFrame, *, stability: pd.DataFrame | None = None) -> Choice:
    means = {} if stability is None else stability.groupby("k")["jaccard"].mean()
    evidence = evidence.assign(stability=evidence["k"].map(means).astype(float))
    shown = evidence[evidence["asked"]].drop(columns=["asked", "rows"]).reset_index(drop=True)
    if shown.empty:
        return Choice(None, None, f"Suggesting K takes at least {MIN_ROWS} rows.", shown)
    groups = int(evidence["groups"].max())
    k = int(shown["k"][np.abs(shown["k"] - groups).argmin()])
    if groups > 1:
        return Choice(k, True, f"Held-out rows fall into {groups} separate groups.", shown)
    return Choice(k, False, "The table shows no cluster structure.", shown)
