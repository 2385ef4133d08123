"""The tables that the benchmarks cluster."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn.datasets import make_blobs

from rulecut.data.read import read_table
from rulecut.pipeline.config import load_yaml
from rulecut.pipeline.spec import OWN_OPTIONS, PLACE_OPTIONS
from rulecut.workflow.download import fetch

ROOT = Path(__file__).parents[1]
MILLION = 1_000_000


def blobs(rows: int, columns: int = 20) -> np.ndarray:
    """Made a million rows at a time, so that making them sets no peak of memory."""
    X, _, centres = make_blobs(
        min(rows, MILLION), columns, centers=15, cluster_std=4, random_state=0, return_centers=True
    )
    X.resize((rows, columns), refcheck=False)
    for start in range(MILLION, rows, MILLION):
        part = X[start : start + MILLION]
        part[:] = make_blobs(len(part), centers=centres, cluster_std=4, random_state=start)[0]
    return X


def nominal(rows: int, columns: int = 20) -> pd.DataFrame:
    """Columns of ten levels. In half of the rows, the level follows one of 15 hidden groups."""
    rng = np.random.default_rng(0)
    groups, frame = rng.integers(15, size=rows), {}
    for j in range(columns):
        own, noise = rng.integers(10, size=15)[groups], rng.integers(10, size=rows)
        codes = np.where(rng.random(rows) < 0.5, own, noise)
        frame[f"c{j}"] = pd.Categorical.from_codes(codes, pd.Index(list("abcdefghij")))
    return pd.DataFrame(frame)


def catalogued(name: str) -> pd.DataFrame:
    """As the workflow reads it. If not bundled, from ``$RULECUT_TEST_DATA/uci`` or else UCI."""
    entry, mirror = (
        load_yaml(ROOT / "config.yaml")["catalogue"][name],
        os.getenv("RULECUT_TEST_DATA"),
    )
    where = {key: entry[key] for key in ("file", "sha256", "url")}
    bundled = (ROOT / "data" / entry["file"]).exists()
    source = str(Path(mirror) / "uci") if mirror and not bundled else "bundled"
    with TemporaryDirectory() as folder:
        path = Path(folder) / entry["file"]
        fetch(path, **where, source=source, bundled=ROOT / "data", retries=0)
        own = (*OWN_OPTIONS, *PLACE_OPTIONS, "inherit")
        return read_table(path, **{key: entry[key] for key in entry if key not in own})
