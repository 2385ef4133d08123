"""Whether the segments of one partition are natural groups, or a convenient cut."""

from collections.abc import Mapping
from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from rulecut.assess.choice import TOO_SMALL, about_cut, about_table, kind_at
from rulecut.assess.halving import trial
from rulecut.assess.heldout import FIRST_BLOCK
from rulecut.assess.reading import Finding, finding
from rulecut.assess.sample import MAX_ROWS, Sample, sample
from rulecut.assess.words import Kind
from rulecut.cluster.space.space import Space
from rulecut.core.errors import RulecutError
from rulecut.core.notices import collect_notices

Key = TypeVar("Key")

_CLOSELY, _LOOSELY = 0.85, 0.65
_TRIALS = 3


class Verdict(NamedTuple):
    kind: Kind | None
    """None, as is ``has_structure``, if the table is too small."""
    has_structure: bool | None
    summary: str


def judge(space: Space, evidence: pd.DataFrame, labels: np.ndarray) -> Verdict:
    """The verdict on the segments that ``labels`` give, from the frame of `structure`.

    It is the table's own verdict if the segments follow its groups closely, and less if not.
    """
    return judge_all(space, evidence, {0: labels})[0]


def judge_all(
    space: Space, evidence: pd.DataFrame, labels: Mapping[Key, np.ndarray]
) -> dict[Key, Verdict]:
    """As `judge`, for any number of partitions at about the cost of one."""
    if any(len(each) != len(space.table) for each in labels.values()):
        raise RulecutError(f"The labels must be one for each of the {len(space.table):,} rows.")
    if evidence.empty:
        return dict.fromkeys(labels, Verdict(None, None, TOO_SMALL))
    found = finding(evidence)
    opening = " ".join(about_table(found, int(evidence["rows"].iloc[0])))
    if found.groups > 1:
        with collect_notices(), threadpool_limits(1):  # The evidence has given the notices.
            rows = sample(space, MAX_ROWS, 0)
            groups = _groups(rows, found)

    def verdict(partition: np.ndarray) -> Verdict:
        k = int(np.count_nonzero(np.bincount(partition)))
        if k == 1:
            return Verdict("cloud", False, f"{opening} All rows are in one segment here.")
        if found.groups == 1:
            return Verdict("cloud", False, f"{opening} {about_cut(k)}")
        match = _match(groups, partition[rows.positions], rows.points.weights, k - found.groups)
        if match < _LOOSELY:
            return Verdict("cloud", False, f"{opening} {_about_others(k)}")
        kind = kind_at(found, evidence, k) if match >= _CLOSELY else "overlapping"
        return Verdict(kind, True, f"{opening} {_about_match(k, found.groups, match)}")

    return {key: verdict(np.asarray(each)) for key, each in labels.items()}


def _groups(rows: Sample, found: Finding) -> np.ndarray:
    """Each sampled row's group, from the first trial that parts them all, or else the best."""
    k, tried = min(found.groups, len(rows.points) // 2), []
    for number in range(_TRIALS):
        top = min(max(FIRST_BLOCK, k), len(rows.points) // 2)
        tried.append(trial(rows.points, rows.grain, top, 0, number))
        if tried[-1].valleys[k].groups == k:
            break
    best = max(tried, key=lambda t: (t.valleys[k].groups, np.fmax(t.valleys[k].weakest, -np.inf)))
    return best.borders[k].scores(rows.points).argmax(axis=1)


def _match(groups: np.ndarray, segments: np.ndarray, weights: np.ndarray, excess: int) -> float:
    """How well the finer of two partitions nests in the coarser, from 0 to 1.

    Each fine class goes to the coarse class that holds most of it. The result is the mean, over
    the coarse classes, of the share of their rows that they then keep.
    """
    groups, segments = (np.unique(each, return_inverse=True)[1] for each in (groups, segments))
    table = np.zeros((groups.max() + 1, segments.max() + 1))
    np.add.at(table, (groups, segments), weights)

    def kept(coarse_by_fine: np.ndarray) -> float:
        own = coarse_by_fine.argmax(axis=0) == np.arange(len(coarse_by_fine))[:, None]
        return float(np.mean((coarse_by_fine * own).sum(axis=1) / coarse_by_fine.sum(axis=1)))

    return min(kept(table) if excess >= 0 else 1, kept(table.T) if excess <= 0 else 1)


def _about_others(k: int) -> str:
    return f"But these {k} segments do not follow them: take them as a convenient cut."


def _about_match(k: int, groups: int, match: float) -> str:
    if match < _CLOSELY:
        return f"These {k} segments follow them only loosely, so the segments overlap."
    if k > groups:
        return f"These {k} segments cut some of them further, where there is no clear gap."
    if k < groups:
        return f"These {k} segments lump some of them together."
    return f"These {k} segments are those groups."
