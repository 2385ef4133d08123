"""The page that compares the methods under each variant of the settings, and over seeds.

Variants may measure the rows differently, so methods are only ever compared within one variant.
"""

from collections.abc import Mapping
from typing import Any

import pandas as pd
import yaml

from rulecut.cluster.methods import METHODS
from rulecut.present.page.markup import document, render

COLUMNS = ["dataset", "variant", "seed", "method", "k", "explained_inertia"]
_CASE = ["dataset", "variant", "seed", "k"]


def variants_page(scores: pd.DataFrame, changes: Mapping[str, Mapping[str, Any]]) -> str:
    """``changes`` holds the settings of each variant."""
    scores = scores[scores["k"] > 1]  # One cluster explains nothing, whatever the method.
    body = render(
        "variants",
        methods=[name for name in METHODS if name in set(scores["method"])],
        seeds=sorted(set(scores["seed"])),
        ks=sorted(set(scores["k"])),
        changes={name: _spelled(changes.get(name)) for name in scores["variant"].unique()},
        **(comparison(scores) if len(scores) else {"tables": {}}),
    )
    return document("rulecut: variants compared", body)


def comparison(scores: pd.DataFrame) -> dict[str, Any]:
    """``ranks`` and ``gaps`` by variant and method, and ``tables`` by table, variant and method.

    Each table, seed and K is one case, and scores that are equal to two decimals share their rank.
    """
    found = scores.reset_index(drop=True).assign(
        shown=lambda frame: frame["explained_inertia"].round(2)
    )
    cases = found.groupby(_CASE)
    found["rank"] = cases["shown"].rank(ascending=False)
    found["gap"] = cases["explained_inertia"].transform("max") - found["explained_inertia"]
    means = found.groupby(["variant", "method"])[["rank", "gap"]].mean()
    tables: dict[str, Any] = {}
    for (table, variant, method), own in found.groupby([*_CASE[:2], "method"], sort=False):
        by_k = own.groupby("k")["explained_inertia"]
        tables.setdefault(table, {}).setdefault(variant, {})[method] = {
            "mean": by_k.mean().mean(),
            "spread": by_k.std().mean(),
            "approximate": own["approximate"].any(),
        }
    ranks, gaps = (means[column].unstack().to_dict("index") for column in ("rank", "gap"))
    return {"ranks": ranks, "gaps": gaps, "tables": tables}


def _spelled(settings: Mapping[str, Any] | None) -> str:
    text = yaml.safe_dump(settings or {}, default_flow_style=True, allow_unicode=True, width=999)
    return text.strip()[1:-1]
