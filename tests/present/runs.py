"""The two runs that the tests of the report and of the exports share."""

import json
import subprocess
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

METHODS = ["divclus", "search", "ward", "ward_kmeans", "kmeans"]
HOSTILE = ["O'Brien", "<b>x</b>", "</script>", "=1+1", "$x$", 'a"b']
LONG = "how_many_days_passed_between_the_first_order_and_the_latest_complaint_of_the_customer"
CATEGORY = "<u>kind</u> & $y$"
IDS = [f"{HOSTILE[row % len(HOSTILE)]} #{row}" for row in range(180)]


@cache
def hostile(base):
    """Six groups with awkward names, every method, and trees of up to 15 leaves."""
    rng, group = np.random.default_rng(0), np.arange(len(IDS)) % len(HOSTILE)
    table = {
        "=name": IDS,
        CATEGORY: np.array(HOSTILE)[group],
        LONG: (10 * (group % 3) + rng.normal(size=len(IDS))).round(2),
        "=2+2": (10 * (group // 3) + rng.normal(size=len(IDS))).round(2),
        "<i>class</i>": np.array(HOSTILE)[group // 2],
        "same": "always",
    }
    options = ["--id", "=name", "--class-column", "<i>class</i>", "--replicates", "10"]
    pd.DataFrame(table).to_csv(base / "hostile.csv", index=False)
    (base / "hostile.yaml").write_text("shards: 1\nsearch: {effort: 0.1}")
    return _run(base / "hostile", base / "hostile.csv", *options, "--config", base / "hostile.yaml")


@cache
def tiny(base):
    """Too few rows for any statistic or for the largest K; then a published table, and studies."""
    config = {
        "datasets": ["tiny", "protein"],
        "catalogue": {"tiny": {"path": str(base / "tiny.csv")}},
        "methods": ["divclus", "ward"],
        "clusters": {"min": 1, "max": 7},
        "studies": [{"name": "ten", "sizes": [5, 5]}, {"name": "hundred", "sizes": [20] * 5}],
        "neighbours": 10,
        "shards": 1,
    }
    (base / "tiny.yaml").write_text(json.dumps(config))
    (base / "tiny.csv").write_text("size\n1.5\n2.5\n10.5\n11.5\n11.5\n")
    return _run(base / "tiny", "--config", base / "tiny.yaml")


def _run(out, *arguments):
    command = [Path(sys.executable).with_name("rulecut"), "run", *arguments, "--out", out]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return out
