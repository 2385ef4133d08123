"""Our scores beside those that the DIVCLUS-T study prints."""

from pathlib import Path

import pandas as pd

from rulecut.core.dtypes import TEXT
from rulecut.pipeline.kinds import Outputs, Stored

_AGREEMENT = 0.1
"""The study prints one decimal."""
_UNEXPLAINED = "No cause is known. Check that the file and its recipe are the catalogue's."


def published(scores: Stored, *, datasets: list[str], data: Path) -> Outputs:
    """``data`` is the folder of the published figures, and ``datasets`` are those that have any."""
    ours = scores.data[scores.data["dataset"].isin(datasets)]
    return {"published": Stored(beside_published(ours, data))}


def beside_published(scores: pd.DataFrame, data: Path) -> pd.DataFrame:
    """Each published figure that ``scores`` has too, with the reason wherever they differ."""
    keys = ["dataset", "method", "k"]
    table = scores[[*keys, "explained_inertia"]].merge(pd.read_csv(data / "published.csv"), on=keys)
    table["difference"] = table["explained_inertia"] - table["published"]
    differences = pd.read_csv(data / "differences.csv")
    known = differences.fillna({"k": 0}).set_index(keys)["reason"].to_dict()
    reasons = [
        known.get((dataset, method, k), known.get((dataset, method, 0), _UNEXPLAINED))
        for dataset, method, k in table[keys].itertuples(index=False)
    ]
    differs = table["difference"].abs() > _AGREEMENT
    table["reason"] = pd.Series(reasons, dtype=TEXT).where(differs, "")
    return table[[*keys, "published", "explained_inertia", "difference", "reason"]]
