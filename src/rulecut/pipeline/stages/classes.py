"""A table's column of known classes."""

import numpy as np
import pandas as pd

from rulecut.core.errors import RulecutError
from rulecut.core.limits import MAX_CLUSTERS
from rulecut.data.columns import Level
from rulecut.pipeline.kinds import Typed


def known_classes(table: Typed) -> pd.Series | None:
    names = (column["name"] for column in table.details["columns"] if column["role"] == "class")
    return next((table.data.frame[name] for name in names), None)


def given_labels(table: Typed) -> tuple[np.ndarray, tuple[Level, ...]]:
    """Each row's place among the sorted distinct labels, and those labels."""
    classes = known_classes(table)
    if classes is None:
        raise RulecutError("explain needs a class_column, which holds the labels to explain.")
    codes, labels = pd.factorize(classes.astype(object), sort=True)
    if (missing := codes < 0).any():
        raise RulecutError(
            f"The label is missing in {missing.sum():,} of {len(codes):,} rows, first in the row "
            f"{classes.index[missing.argmax()]}. Give those rows a label, or leave them out."
        )
    if not 2 <= len(labels) <= MAX_CLUSTERS:
        raise RulecutError(
            f"Rules can explain from 2 to {MAX_CLUSTERS} different labels, not {len(labels):,}."
        )
    whole = all(isinstance(label, float) and label.is_integer() for label in labels)
    return codes, tuple(int(label) if whole else label for label in pd.Series(labels).tolist())
