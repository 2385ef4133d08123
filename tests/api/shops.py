"""A raw table with four plain kinds of customer, and SQL run on raw rows."""

import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd


def customers(rows=400, seed=0, first_id=0):
    rng = np.random.default_rng(seed)
    kind = rng.integers(4, size=rows)
    plan = np.where(rng.random(rows) < 0.95, kind % 2, 2)
    frame = pd.DataFrame(
        {
            "customer_id": [f"C{first_id + i}" for i in range(rows)],
            "age": np.rint(rng.normal(np.array([27, 27, 63, 63])[kind], 3)),
            "spend": rng.normal(np.array([1870, 5870, 1870, 5870])[kind], 310).round(2),
            "plan": np.array(["basic", "pro", "team"])[plan],
            "region": rng.choice(["north", "south", "west"], rows),
            "churn": np.where(
                rng.random(rows) < np.array([0.6, 0.1, 0.3, 0.05])[kind], "Yes", "No"
            ),
        }
    )
    return frame, kind


OPTIONS = {"describe": ["churn", "region"], "clusters": (2, 5)}


def by_sql(sql, frame):
    with closing(sqlite3.connect(":memory:")) as database:
        frame.to_sql("t", database, index=False)
        return [row[0] for row in database.execute(f"SELECT {sql} FROM t ORDER BY rowid")]
