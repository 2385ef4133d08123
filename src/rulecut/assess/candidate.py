"""One of the segmentations that `segment` offers."""

from dataclasses import dataclass, field

import pandas as pd

from rulecut.cluster.space.space import Space
from rulecut.tree.tree import Tree


@dataclass(frozen=True)
class Candidate:
    title: str
    basis: tuple[str, ...]
    """The prepared columns that count when rows are compared, for `Preparation.on`."""
    tree: Tree
    """Measured on all the rows, in the space of the basis."""
    stability: float
    """The mean over its segments, from 0 to 1, or NaN."""
    worth: float
    """What the candidates are ranked by."""
    spread: dict[str, float] = field(default_factory=dict)
    """For each describing column, the share of its differences that lies between the segments."""
    evidence: pd.DataFrame | None = field(default=None, compare=False, repr=False)
    """What `structure` gives for its basis, with the same Ks and seed, if that was needed."""
    notices: tuple[str, ...] = ()
    """Those that came with the evidence."""
    why: str = ""
    """Why it has this number of segments."""
    caveats: tuple[str, ...] = ()
    """Notices about these very segments. The urgent ones are to be said before anything else."""
    min_cluster_size: float | None = None
    """The limit that its search kept to, and that its refits must keep to as well."""
    space: Space | None = field(default=None, compare=False, repr=False)
    """That of its basis."""
