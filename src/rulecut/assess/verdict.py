"""Whether the segments of one partition are natural groups, or a convenient cut."""

from collections.abc import Mapping
from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd

from rulecut.assess import wording
from rulecut.assess.borders import Mixture
from rulecut.assess.evidence import MIN_ROWS
from rulecut.assess.halving import MAX_GROUPS
from rulecut.assess.reading import Finding, finding, kind_at
from rulecut.assess.sample import MAX_ROWS, Sample, sample
from rulecut.assess.valleys import CLEAR, valleys
from rulecut.assess.wording import Relation
from rulecut.assess.words import Kind
from rulecut.assess.worth import LEFT_RELATED, Telling
from rulecut.cluster.space.space import Space
from rulecut.core.compute.seeds import stream
from rulecut.core.compute.threads import exact_sums
from rulecut.core.errors import RulecutError
from rulecut.core.notices import collect_notices

Key = TypeVar("Key")

_CLOSELY, _LOOSELY = 0.85, 0.65
_PARTIAL = ("loosely", "partly", "groups", "apart")


class Verdict(NamedTuple):
    kind: Kind | None
    """None, as is ``has_structure``, if the table is too small."""
    has_structure: bool | None
    summary: str


def judge(space: Space, evidence: pd.DataFrame, labels: np.ndarray) -> Verdict:
    """The verdict on the segments that ``labels`` give, from the frame of `structure`.

    It rests on the valleys at their own borders, and never claims more than the evidence does.
    """
    return judge_all(space, evidence, {0: labels})[0]


def judge_all(
    space: Space, evidence: pd.DataFrame, labels: Mapping[Key, np.ndarray]
) -> dict[Key, Verdict]:
    """As `judge`, for any number of partitions."""
    if any(len(each) != len(space.table) for each in labels.values()):
        raise RulecutError(f"The labels must be one for each of the {len(space.table):,} rows.")
    if evidence.empty:
        return dict.fromkeys(labels, Verdict(None, None, wording.too_small(MIN_ROWS)))
    found = finding(evidence)

    def verdict(partition: np.ndarray) -> Verdict:
        k = int(np.count_nonzero(np.bincount(partition)))
        relation: Relation = "one" if k == 1 else "no groups"
        if k > 1 and found.groups > 1:
            relation = _relation(rows, partition[rows.positions], k, found)
        if relation in ("separate", "groups") and not found.dominant:
            # Any split on a category leaves a gap, which a related column is enough to deepen.
            if _on_a_category(rows, partition[rows.positions]):
                relation = "partly"
            # So do heaps of zeros. Groups also account for how the columns go together.
            elif k > 2 and Telling(space).left_related(partition) > LEFT_RELATED:
                relation = "apart"
        # Groups that hardly lead are borderline. Only segments that follow them bear them out.
        cut = relation in ("loosely", "partly") and k != found.groups
        if (cut and not found.leads) or (found.slight and relation in _PARTIAL):
            relation = "across"
        if relation == "separate" and kind_at(found, evidence, k) != "separate":
            relation = "groups" if k == found.groups else "apart"
        summary = wording.about_segments(relation, k, found, int(evidence["rows"].iloc[0]))
        if relation in ("one", "no groups", "across"):
            return Verdict("cloud", False, summary)
        return Verdict("separate" if relation == "separate" else "overlapping", True, summary)

    with collect_notices(), exact_sums():  # The evidence has given the notices.
        if found.groups > 1:
            rows = sample(space, MAX_ROWS, 0)
        return {key: verdict(np.asarray(each)) for key, each in labels.items()}


def _relation(rows: Sample, segments: np.ndarray, k: int, found: Finding) -> Relation:
    """The segments' borders settle into any valley nearby, and are compared with where they lay."""
    (_, points, grain), segments = rows, np.unique(segments, return_inverse=True)[1]
    if k > MAX_GROUPS:
        return "across"
    borders = Mixture(points, grain.steps).redrawn([segments])
    gaps = valleys(borders, k, points, points, grain, stream(0, "verdict"))
    settled = borders.scores(points).argmax(axis=1)
    if gaps.groups == 1 or gaps.deepest < CLEAR:
        return "across"
    kept = _kept(np.array(gaps.group_of), settled, segments, points.weights)
    if kept < _CLOSELY:
        return "across" if kept < _LOOSELY else "loosely"
    if gaps.groups == k and gaps.weakest >= CLEAR:
        return "separate"
    return "groups" if k == found.groups and gaps.weakest > -CLEAR else "partly"


def _on_a_category(rows: Sample, segments: np.ndarray) -> bool:
    """Whether a category or a flag tells two of the segments apart, all but perfectly."""
    points, segments = rows.points, np.unique(segments, return_inverse=True)[1]
    flags = (column for column in points.z.T if len(np.unique(column)) == 2)
    for column in (*points.levels.T, *flags):
        shares = pd.crosstab(segments, column, normalize="index").to_numpy()
        if np.minimum(shares[:, None], shares).sum(axis=2).min() < 0.02:
            return True
    return False


def _kept(
    group_of: np.ndarray, settled: np.ndarray, segments: np.ndarray, weights: np.ndarray
) -> float:
    """The mean, over the groups that valleys part, of the share of their rows in their segments."""
    group_of = np.append(group_of, np.full(segments.max() + 1, -1))
    groups = group_of[settled]
    judged = groups >= 0
    stay = np.bincount(groups[judged], (weights * (groups == group_of[segments]))[judged])
    return float(np.mean(stay / np.bincount(groups[judged], weights[judged])))
