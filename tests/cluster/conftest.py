from pathlib import Path

import numpy as np
import pandas as pd
import pytest

ROOT = Path(__file__).parents[2]


def _column(kind, rng, groups):
    """A column that follows the hidden groups, with the difficulty that ``kind`` names."""
    n = len(groups)
    signal = rng.normal(0, 1.5, groups.max() + 1)[groups] + rng.normal(size=n)
    levels = np.clip(signal + 2, 0, 4).astype(int)
    match kind:
        case "normal":
            return signal
        case "noise":
            return rng.normal(size=n)
        case "ties":
            return signal.round()
        case "offset":
            return 1e12 + (8 * signal).round()
        case "outliers":
            return np.where(np.isin(np.arange(n), rng.integers(n, size=2)), 1e7, 1) * signal
        case "skewed":
            return np.exp(2 * signal)
        case "sparse":
            return np.where(rng.random(n) < 0.1, signal, 0.0)
        case "ordinal":
            return pd.Categorical.from_codes(levels, list("edcba"), ordered=True)
        case "nominal":
            return pd.Categorical.from_codes(levels, list("qzaxm"))
        case "boolean":
            return pd.Categorical(signal > np.median(signal))


KINDS = ("normal", "noise", "ties", "offset", "outliers", "skewed", "sparse")
KINDS += ("ordinal", "nominal", "boolean")


@pytest.fixture
def random_table():
    """A seeded frame and its weights. Some have missing values, and some weights are 0."""

    def make(seed, rows, kinds=None, columns=4):
        rng = np.random.default_rng(seed)
        kinds = kinds or ["ties", *rng.choice(KINDS, columns - 1)]
        groups = rng.integers(5, size=rows)
        frame = pd.DataFrame({f"c{j}": _column(kind, rng, groups) for j, kind in enumerate(kinds)})
        if seed % 2:
            odds = rng.choice([0, 0.05, 0.4], (5, len(kinds)))[groups]
            frame = frame.mask(rng.random(frame.shape) < odds)
        weights = [np.ones(rows), rng.lognormal(0, 2, rows), rng.integers(4, size=rows) * 1.0]
        return frame, weights[seed % 3]

    return make


@pytest.fixture
def study_table(request):
    """A table of the DIVCLUS-T study, prepared without rulecut's reader or catalogue."""

    def load(name):
        if name == "protein":
            return pd.read_csv(ROOT / "data" / "protein.csv", index_col=0)
        if name == "flare":
            path = request.getfixturevalue("real_data") / "uci" / "flare.data1"
            return pd.read_csv(path, sep=" ", header=None, skiprows=1, dtype=str).iloc[:, :10]
        first, stop = {"glass": (2, 10), "abalone": (1, 8), "zoo": (1, 17), "cmc": (0, 9)}[name]
        frame = pd.read_csv(ROOT / "data" / f"{name}.data", header=None).iloc[:, first:stop]
        if name == "cmc":
            frame[0] = np.searchsorted([26, 32, 39], frame[0])
            frame[3] = np.searchsorted([1, 3, 4], frame[3])
        return frame.astype(str) if name in ("zoo", "cmc") else frame

    return load
