"""Reading the evidence: how many groups it shows, and which other counts come close."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from rulecut.assess.valleys import CLEAR, FAINT
from rulecut.assess.words import Kind

ELBOW, _END = 1.7, 4.0
"""How many times every later gain a K's gain is, where the gains bend, and where they end."""


class Finding(NamedTuple):
    kind: Kind
    groups: int = 1
    rivals: tuple[int, ...] = ()
    """The other counts that slightly different evidence would have given."""
    slight: bool = False
    """Whether ``leads`` is false, and the gains go on."""
    dominant: bool = False
    """Whether they explain half of the inertia, or the gains end with them."""
    leads: bool = False
    """Whether they lead a cut of a table without groups by five points or more."""


def drops(gains: np.ndarray) -> np.ndarray:
    """For K = 1, 2, …: how many times its gain is the largest later one; 0 if undefined."""
    gains = np.maximum(gains, 0) + 0.25  # Gains of a fraction of a point are noise.
    later = np.maximum.accumulate(gains[::-1])[::-1]
    return np.concatenate([[0], gains[1:-1] / later[2:], [0]])


def with_drops(evidence: pd.DataFrame) -> pd.DataFrame:
    return evidence.set_index("k").assign(drop=drops(evidence["gain"].to_numpy()))


def finding(evidence: pd.DataFrame) -> Finding:
    """What the frame of `structure` shows. Groups that are barely separate overlap."""
    groups, separate = count = _count(columns := _columns(evidence), 0)
    if groups == 1:
        return Finding("cloud")
    strict, lenient = _count(columns, -0.5), _count(columns, 0.5)
    rivals = tuple(sorted({strict[0], lenient[0]} - {1, groups}))
    row = with_drops(evidence).loc[groups]
    kind: Kind = "separate" if separate and strict == count else "overlapping"
    ends = row["drop"] >= _END
    leads, dominant = bool(row["gap"] >= 5), bool(row["held_out"] >= 50 or ends)
    return Finding(kind, groups, rivals, not (leads or ends), dominant, leads)


def kind_at(found: Finding, evidence: pd.DataFrame, k: int) -> Kind:
    """The most that can be claimed of K clusters. They are separate only if K's own row says so."""
    if k == found.groups or found.kind == "cloud":
        return found.kind
    parted = (evidence["k"] == k) & (evidence["groups"] == k) & (evidence["valley"] >= CLEAR)
    return "separate" if k < found.groups and parted.any() else "overlapping"


def is_settled(evidence: pd.DataFrame) -> bool:
    """Whether the finding would stand if every score were off by a standard error."""
    columns = _columns(evidence)
    return _count(columns, -1) == _count(columns, 1)


def _columns(evidence: pd.DataFrame) -> list[np.ndarray]:
    names = "k", "gain", "gap", "gap_error", "valley", "deepest_valley", "groups"
    return [evidence[name].to_numpy() for name in names]


def _count(columns: list[np.ndarray], lenience: float) -> tuple[int, bool]:
    """How many groups there are, and whether all are separate. ``lenience`` raises the scores.

    K groups have a clear valley at every border, or else no crowded border and the last large gain.
    They also lead the tables without groups: surely, or a little and with a clear valley, or, since
    columns of noise cancel any lead, not at all but with a very deep one. Finer groups that lead
    by less than coarser ones need valleys twice as clear.
    """
    ks, gain, gap, error, valley, deepest, groups = columns
    drop, lead = drops(gain), gap / np.maximum(error, 1e-9)
    lead, valley, deepest = lead + lenience, valley + lenience, deepest + lenience
    leads = (lead > FAINT + CLEAR) | ((lead > FAINT) & (deepest >= CLEAR))
    parted = (groups >= ks - (lenience > 0)) & (valley >= CLEAR)
    parted &= leads | (deepest >= FAINT + 2 * CLEAR)
    falls = gap + error < np.maximum.accumulate(np.where(parted, gap, 0))
    count = int(ks[parted & (~falls | (valley >= 2 * CLEAR))].max(initial=1))
    last = drop * 1.25**lenience >= max(_END, drop[count - 1])
    if (ends := (ks > count) & last & leads & (valley > -FAINT)).any():
        return int(ks[np.argmax(drop * ends)]), False
    return count, count > 1
