"""The outcome as a flexible model expects it. Rules that follow this follow less of the noise."""

import numpy as np

from rulecut.assess.target.column import Target
from rulecut.data.table import Table


def expected(table: Table, target: Target, rng: np.random.Generator) -> np.ndarray:
    return target.aim
