"""Which K to use, and whether the table has clusters at all."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import pandas as pd
from numpy.typing import ArrayLike

from rulecut.assess.evidence import MIN_ROWS, structure
from rulecut.assess.reading import NEAR_DROP, Finding, finding, with_drops
from rulecut.assess.sample import MAX_ROWS
from rulecut.assess.stability import MAX_REPLICATES
from rulecut.assess.stability import stability as measured_stability
from rulecut.assess.valleys import CLEAR
from rulecut.assess.words import STABLE, Kind, trust
from rulecut.cluster.methods import METHODS
from rulecut.cluster.space.space import Space, as_space
from rulecut.core.compute.seeds import Seed, as_seed
from rulecut.core.limits import whole_number
from rulecut.core.phrases import counted
from rulecut.data.table import TableLike

TOO_SMALL = f"The table is too small to tell whether it has groups: that takes {MIN_ROWS} rows."
_FEW_ROWS = 100


class _Fields(NamedTuple):
    k: int | None
    has_structure: bool | None
    summary: str
    evidence: pd.DataFrame


class Choice(_Fields):
    """The answer of `choose_k`. It unpacks into its first four attributes.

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
    if evidence.empty:
        return Choice(None, None, TOO_SMALL, shown)
    if shown.empty:
        summary = f"The table is too small to judge more than {len(evidence)} clusters."
        return Choice(None, None, summary, shown)

    found, rows = finding(evidence), with_drops(evidence)
    k, close, why = _convenient(rows) if found.groups == 1 else _nearest(rows, found)
    sentences = about_table(found, int(evidence["rows"].iloc[0]))
    if found.groups == 1 and k > 1:
        sentences.append(about_cut(k))
    sentences += why
    if stability is not None and k > 1:
        sentences += _about_stability(stability["jaccard"][stability["k"] == k], k, method)
    choice = Choice(k, found.groups > 1, " ".join(sentences), shown)
    choice.verdict, choice.close, choice.why = kind_at(found, evidence, k), close, " ".join(why)
    return choice


def kind_at(found: Finding, evidence: pd.DataFrame, k: int) -> Kind:
    """The most that can be claimed of K clusters. They are separate only if K's own row says so."""
    if k == found.groups or found.kind == "cloud":
        return found.kind
    parted = (evidence["k"] == k) & (evidence["groups"] == k) & (evidence["valley"] >= CLEAR)
    return "separate" if k < found.groups and parted.any() else "overlapping"


def about_table(found: Finding, rows: int) -> list[str]:
    slight = ["They account for only a small part of how the rows differ."] * found.slight
    if found.kind == "separate":
        return [f"The rows fall into {found.groups} separate groups.", *slight]
    if found.kind == "overlapping":
        return [f"The rows fall into {found.groups} groups, of which some overlap.", *slight]
    few = [f"With only {rows} rows, groups would have to be far apart to show."]
    none = (
        "The table shows no cluster structure: its rows shade into each other, with no clear gaps."
    )
    return [none, *few] if rows < _FEW_ROWS else [none]


def about_cut(k: int) -> str:
    return f"The {k} segments are a convenient cut, not natural groups."


def _nearest(rows: pd.DataFrame, found: Finding) -> tuple[int, tuple[int, ...], list[str]]:
    asked = rows.index[rows["asked"]].tolist()
    k = min(asked, key=lambda k: abs(k - found.groups))
    if k != found.groups:
        return (
            k,
            (),
            [f"Of the numbers of segments asked for, {k} is the nearest to {found.groups}."],
        )
    close = tuple(rival for rival in found.rivals if rival in asked)
    fewer, more = (" probably" * any(side * (rival - k) > 0 for rival in close) for side in (-1, 1))
    why = [
        f"With {counted(k - 1, 'segment')}, two different groups would{fewer} be lumped together.",
        f"With {k + 1}, a group would{more} be cut in two where it has no clear gap.",
    ]
    others = [f"{rival} {'broader' if rival < k else 'finer'}" for rival in close]
    return k, close, why + _about_close(others, "the rows could also be seen as {} groups")


def _about_close(close: Sequence[object], words: str) -> list[str]:
    others = words.format(" or ".join(map(str, close)))
    return [f"It is a close call: {others}."] if close else []


def _convenient(rows: pd.DataFrame) -> tuple[int, tuple[int, ...], list[str]]:
    """The least K after which the gains drop about most, among the stable ones if there are any."""
    asked = rows[rows["asked"]]
    if 1 in asked.index or len(asked) == 1:
        return int(asked.index[0]), (), []
    stable = asked[asked["stability"] >= STABLE]
    drops = (stable if len(stable) else asked)["drop"]
    k, *close = drops.index[drops >= NEAR_DROP * drops.max()][:3].tolist()
    last, *following = (_percent(gain) for gain in rows["gain"].loc[k : k + 1])
    why = f"Going from {k - 1} to {k} segments captures {last} more of the differences between rows"
    sentences = [why + "".join(f"; going to {k + 1} would add {gain}" for gain in following) + "."]
    if (best := asked["drop"].idxmax()) not in drops:
        sentences.append(
            f"{best} would be as natural a stop, but those segments are less reliable."
        )
    return k, tuple(close), sentences + _about_close(close, "{} would do as well")


def _percent(gain: float) -> str:
    return f"about {gain:.0f}%" if gain >= 1 else "under 1%"


def _about_stability(jaccards: pd.Series, k: int, method: str) -> list[str]:
    if jaccards.empty:
        return []
    if len(jaccards) < k:
        return [f"{METHODS[method]} can make only {counted(len(jaccards), 'segment')} here."]
    stable = sum(trust(jaccard) == "stable" for jaccard in jaccards)
    how_many = "all" if stable == k else f"only {stable}" if stable else "none"
    verb = "comes" if stable <= 1 else "come"
    return [
        f"Of the {k} segments that {METHODS[method]} makes, {how_many} {verb} back reliably when "
        "the rows are drawn afresh."
    ]
