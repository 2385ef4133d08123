"""Which K to use, and whether the table has clusters at all."""

from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd
from numpy.typing import ArrayLike

from rulecut.assess import wording
from rulecut.assess.evidence import MIN_ROWS, structure
from rulecut.assess.reading import finding, kind_at, with_drops
from rulecut.assess.sample import MAX_ROWS
from rulecut.assess.stability import MAX_REPLICATES
from rulecut.assess.stability import stability as measured_stability
from rulecut.assess.words import STABLE, Kind, trust
from rulecut.cluster.methods import METHODS
from rulecut.cluster.space.space import Space, as_space
from rulecut.core.compute.seeds import Seed, as_seed
from rulecut.core.limits import whole_number
from rulecut.data.table import TableLike


@dataclass(frozen=True)
class Choice:
    """The answer of `choose_k`.

    Attributes
    ----------
    k : int or None
        One of the Ks asked for. Without structure it is only a convenient way to cut the table.
        None, as are the next and ``verdict``, if the table is too small.
    has_structure : bool or None
        Whether the rows fall into groups, separate or overlapping.
    summary : str
        The answer and its reasons, in everyday sentences.
    evidence : DataFrame
        A row for each K asked for that the table is large enough to judge.

        - ``k``: the number of clusters.
        - ``held_out``: the percentage of inertia that k-means explains in rows it has not seen.
        - ``reference``: the same in tables without clusters.
        - ``gap``, ``gap_error``: ``held_out`` less ``reference``, and its standard error.
        - ``gain``: the rise in ``held_out`` from K − 1.
        - ``valley``: how surely the rows thin out at the weakest border between two clusters, in
          standard errors. NaN at K = 1, past K = 32, and where a cluster is too small to judge.
        - ``deepest_valley``: the same for the best valley that runs right through the table.
        - ``groups``: how many groups remain when clusters with no valley between them are joined.
        - ``stability``: the clusters' mean Jaccard coefficient in bootstrap refits of the rule
          tree. NaN without refits.
    verdict : {"separate", "overlapping", "cloud"} or None
        What ``k`` clusters are: separate groups, overlapping ones, or a cut of one cloud.
    close : tuple of int
        The other Ks that are a close call.
    why : str
        The part of the summary that says why not one more or fewer.
    """

    k: int | None
    has_structure: bool | None
    summary: str
    evidence: pd.DataFrame
    verdict: Kind | None = None
    close: tuple[int, ...] = ()
    why: str = ""


def choose_k(
    X: TableLike | Space,
    ks: Iterable[int],
    *,
    replicates: int = 30,
    random_state: Seed = 0,
    max_rows: int = MAX_ROWS,
    sample_weight: ArrayLike | None = None,
    scale: bool = True,
) -> Choice:
    """Suggest one of ``ks``, and say whether the table has natural groups at all.

    Parameters
    ----------
    X : DataFrame or array of shape (rows, columns)
        The table to cluster.
    ks : iterable of int
        The numbers of clusters to choose from.
    replicates : int, default 30
        The bootstrap refits of DIVCLUS-T that give the stability, at most 10,000.
    random_state : int, RandomState, Generator or None, default 0
        Fixes the samples and the starts.
    max_rows : int, default 3,000
        A larger table is judged on a sample of about this size, with a notice.
    sample_weight : array of shape (rows,), optional
        How much each row counts.
    scale : bool, default True
        Whether numbers are standardised.

    Returns
    -------
    Choice
        The K, the verdict, their reasons in everyday sentences, and the evidence.

    Examples
    --------
    >>> import numpy as np
    >>> rng = np.random.default_rng(0)
    >>> choose_k(rng.normal(size=(150, 2)) + 9 * rng.integers(3, size=(150, 1)), range(2, 9)).k
    3
    >>> choose_k(rng.normal(size=(150, 2)), range(2, 9)).verdict
    'cloud'
    """
    whole_number(replicates, "replicates", most=MAX_REPLICATES)
    space, seed = as_space(X, sample_weight, scale=scale), as_seed(random_state)
    evidence = structure(space, ks, random_state=seed, max_rows=max_rows)
    asked = evidence["k"][evidence["asked"]].tolist()
    if not asked or not replicates:
        return suggest_k(evidence)
    refits = measured_stability(space, asked, replicates=replicates, random_state=seed)
    return suggest_k(evidence, stability=refits.clusters)


def suggest_k(
    evidence: pd.DataFrame, *, stability: pd.DataFrame | None = None, method: str = "divclus"
) -> Choice:
    """Decide from the frame of `structure`, and from the stability of ``method``'s clusters."""
    means = {} if stability is None else stability.groupby("k")["jaccard"].mean()
    evidence = evidence.assign(stability=evidence["k"].map(means).astype(float))
    shown = evidence[evidence["asked"]].drop(columns=["asked", "rows"]).reset_index(drop=True)
    if shown.empty:
        small = (
            wording.too_small_for(len(evidence)) if len(evidence) else wording.too_small(MIN_ROWS)
        )
        return Choice(None, None, small, shown)

    found, asked = finding(evidence), shown["k"].tolist()
    sentences = [wording.about_table(found, int(evidence["rows"].iloc[0]))]
    if found.groups == 1:
        k, close, why = _convenient(with_drops(evidence).loc[asked])
        sentences += [wording.about_cut(k)] * (k > 1)
    else:
        k = min(asked, key=lambda k: abs(k - found.groups))
        close = tuple(rival for rival in found.rivals if rival in asked and k == found.groups)
        why = wording.why_groups(k, found.groups, close)
    sentences.append(why)
    if stability is not None and k > 1 and len(own := stability["jaccard"][stability["k"] == k]):
        stable = sum(trust(jaccard) == "stable" for jaccard in own)
        sentences.append(wording.about_stability(str(METHODS[method]), k, len(own), stable))
    summary = " ".join(filter(None, sentences))
    return Choice(k, found.groups > 1, summary, shown, kind_at(found, evidence, k), close, why)


def _convenient(asked: pd.DataFrame) -> tuple[int, tuple[int, ...], str]:
    """The least K after which the gains drop about most, among the stable ones if there are any."""
    if 1 in asked.index or len(asked) == 1:
        return int(asked.index[0]), (), ""
    stable = asked[asked["stability"] >= STABLE]
    drops = (stable if len(stable) else asked)["drop"]
    k, *close = drops.index[drops >= 0.8 * drops.max()][:3].tolist()
    unreliable = None if (best := asked["drop"].idxmax()) in drops else int(best)
    return (
        k,
        tuple(close),
        wording.why_elbow(k, bends=drops[k] > 1, close=close, unreliable=unreliable),
    )
