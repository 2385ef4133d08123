"""A log of orders, and rules about its customers."""

from dataclasses import replace

import numpy as np
import pandas as pd

from rulecut import DivClus, type_columns
from rulecut.core.notices import collect_notices
from rulecut.tree.rollup import plan_rollup


def order_lines(lines=600, seed=0):
    rng = np.random.default_rng(seed)
    customer = (rng.random(lines) ** 2 * lines / 8).astype(int)
    return pd.DataFrame(
        {
            "customer": [f"C{i:04}" for i in customer],
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(365, size=lines), "D"),
            "amount": rng.lognormal(3 + customer % 2, 0.4).round(2),
            "shelf": rng.choice(["food", "toys", "tools"], lines),
        }
    )


def tree_of_customers(log):
    with collect_notices():
        rollup = plan_rollup(typed := type_columns(log), "customer")
        return replace(DivClus(3).fit(rollup.apply([typed])).tree_, rollup=rollup)
