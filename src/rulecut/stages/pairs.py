"""The agreement of one data set's methods, with each partition's critical value beside it."""

from collections.abc import Mapping

import pandas as pd

from rulecut import store
from rulecut.assess.agreement import agreement, critical_values
from rulecut.files import StrPath
from rulecut.table.storage import load_table


def known_classes(table: StrPath) -> pd.Series | None:
    for column in store.details(table, "table")["columns"]:
        if column["role"] == "class":
            return load_table(table, [column["name"]])[column["name"]]
    return None


def pair_table(
    labels: Mapping[str, pd.DataFrame],
    classes: pd.Series | None,
    *,
    alpha: float,
    permutations: int,
    max_draws: int,
    seed: int,
) -> pd.DataFrame:
    """The critical value in a row is that of the partition of ``method_a``."""
    pairs = agreement(labels, classes=classes, permutations=permutations, random_state=seed)
    critical = {
        method: critical_values(labels[method], alpha=alpha, max_draws=max_draws, random_state=seed)
        for method in pairs["method_a"].unique()
    }
    if not critical:
        return pairs
    by_method = pd.concat(critical, names=["method_a", None]).reset_index("method_a")
    return pairs.merge(by_method, how="left", on=["method_a", "k"])
