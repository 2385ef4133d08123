"""What every method gives back."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from rulecut.data.table import Table
from rulecut.tree.storage import tree_for
from rulecut.tree.tree import Tree


@dataclass(frozen=True)
class Fit:
    """Rule trees, or else labels, for each K."""

    trees: Mapping[int, Tree] = field(default_factory=dict)
    """A nested tree stands once, under its largest K. `tree_for` finds the tree of any K."""
    labels: Mapping[int, np.ndarray] = field(default_factory=dict)
    approximate: bool = False
    hierarchy: pd.DataFrame | None = None

    def labels_of(self, table: Table, ks: list[int]) -> dict[int, np.ndarray]:
        return {
            k: self.labels[k] if self.labels else tree_for(self.trees, k).labels(table) for k in ks
        }
