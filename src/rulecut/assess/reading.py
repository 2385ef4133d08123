"""Reading the evidence: how many groups it shows, and which other counts come close."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from rulecut.assess.valleys import CLEAR, FAINT
from rulecut.assess.words import Kind

ELBOW = 1.7
_SHARP_DROP = 3.0
_SURE_GAP = 3.0  # In standard errors.
_PARTED = 1.28  # Nine to one that even the weakest border has a valley.
_SURE_VALLEY = 1.5 * CLEAR
_DEEP = 2 * CLEAR
_THINNING = 0.25  # The least valley between overlapping groups whose gains do not end sharply.
_SMALL_GAIN = 0.25  # Gains of about this many points are within the noise.
_FEW_ROWS = 50  # For each cluster.
_NEAR_VALLEY = 0.5
NEAR_DROP = 0.8


class Finding(NamedTuple):
    kind: Kind
    groups: int = 1
    rivals: tuple[int, ...] = ()
    """The other counts that slightly different evidence would have given."""
    slight: bool = False
    """Whether the groups explain no more than a cut of a table without groups would."""


def with_drops(evidence: pd.DataFrame) -> pd.DataFrame:
    """By K, with ``drop``: how many times its gain is the largest later one; 0 if undefined."""
    gains = np.maximum(evidence["gain"].to_numpy(), 0) + _SMALL_GAIN
    later = np.maximum.accumulate(gains[::-1])[::-1]
    return evidence.set_index("k").assign(drop=np.concatenate([[0], gains[1:-1] / later[2:], [0]]))


def finding(evidence: pd.DataFrame) -> Finding:
    """What the frame of `structure` shows. A count is claimed only if its own row bears it out."""
    rows = with_drops(evidence)
    groups, separate = _count(rows, 0)
    if groups == 1:
        return Finding("cloud")
    rivals = {_count(rows, lenience)[0] for lenience in (-1, 1)} - {1, groups}
    slight = bool(rows["gap"][groups] <= rows["gap_error"][groups])
    return Finding("separate" if separate else "overlapping", groups, tuple(sorted(rivals)), slight)


def clear_groups(evidence: pd.DataFrame) -> int | None:
    """The number of groups, if there are any and further clusters gain much less."""
    if evidence.empty or (groups := finding(evidence).groups) == 1:
        return None
    return groups if with_drops(evidence)["drop"][groups] >= ELBOW else None


def _count(rows: pd.DataFrame, lenience: int) -> tuple[int, bool]:
    """How many groups there are, and whether all are separate. ``lenience`` shifts the bars."""
    ks, groups, gap, error = rows.index.to_series(), rows["groups"], rows["gap"], rows["gap_error"]
    valley = rows["valley"] + lenience * _NEAR_VALLEY
    ahead = gap > _SURE_GAP * error
    # A valley among many borders that have none is more likely to be chance.
    clear = (groups > 1) & (rows["deepest_valley"] >= CLEAR + np.log(ks - groups + 1) / 4)
    parted = (ks > 1) & (groups >= ks - (lenience > 0)) & (valley >= _PARTED)
    # Few rows blur the lead, and columns of noise or outliers cancel it. Depth makes up for that.
    leads = (gap > error) | ((gap > 0) & (rows["deepest_valley"] >= _SURE_VALLEY))
    parted &= leads | ((rows["valley"] >= CLEAR) & (rows["deepest_valley"] >= _DEEP))
    # Once the gains have ended sharply, a further group needs more, and most if the lead falls.
    ended = (parted & (rows["drop"] >= _SHARP_DROP)).cummax().shift(fill_value=False)
    parted &= ~ended | (valley >= np.where(gap.diff() > 0, CLEAR, _SURE_VALLEY))
    shown = clear.any() or (parted & ahead).any()
    count = int(ks[parted].max()) if shown and parted.any() else 1

    # Groups that overlap leave little valley, but the gains still end once they are parted.
    bar = max(_SHARP_DROP, rows["drop"][count]) * NEAR_DROP**lenience
    sharp = (ks > count) & (rows["drop"] >= bar) & ahead & (valley > -FAINT)
    if sharp.any():
        return int(rows["drop"][sharp].idxmax()), False
    # Where rows are too few for a valley to be sure, it is enough that most borders have one.
    thin = (ks > count) & (valley > _THINNING) & leads & (gap > gap[count])
    thin &= clear & (2 * groups > ks) & (rows["rows"] < _FEW_ROWS * ks)
    return (int(ks[thin].max()), False) if thin.any() else (count, bool(valley[count] >= CLEAR))
