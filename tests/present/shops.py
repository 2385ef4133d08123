"""A made-up table with three plain groups, and its folder from `segment`."""

from functools import cache
from types import SimpleNamespace

import numpy as np
import pandas as pd

from rulecut import segment


def shop_table(rows=1200, seed=0):
    rng = np.random.default_rng(seed)
    group = rng.choice(3, rows, p=[0.5, 0.3, 0.2])
    table = pd.DataFrame(
        {
            "customer_id": [f"C{row}" for row in range(rows)],
            "YearlySpend": rng.normal(np.array([2000, 6000, 6000])[group], 400).round(),
            "age": rng.normal(np.array([45, 30, 60])[group], 3).round(1),
            "visits": rng.normal(np.array([10, 30, 20])[group], 4).round(1),
            "Churn": np.where(rng.random(rows) < np.array([0.5, 0.1, 0.25])[group], "Yes", "No"),
        }
    )
    table.loc[:10, "visits"] = np.nan
    return table


@cache
def shop(base):
    table = shop_table()
    table.to_csv(base / "shop.csv", index=False)
    found = segment(base / "shop.csv", describe=["Churn"], clusters=(2, 5))
    found.save(folder := base / "shop")
    data = folder / "datasets" / "shop"
    return SimpleNamespace(table=table, segments=found, folder=folder, data=data)


@cache
def edited(base):
    """Two of four segments merged, and names that a page or a spreadsheet might run."""
    found = shop(base).segments.with_k(4).merge([0, 3]).rename({0: "=1+1", 1: "<u>O'Neil</u>"})
    found.save(folder := base / "edited")
    return SimpleNamespace(segments=found, folder=folder, data=folder / "datasets" / "shop")
