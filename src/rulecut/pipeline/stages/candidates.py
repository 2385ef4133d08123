"""Prepare the whole table, and find the segmentations that are worth offering."""

from typing import Any

import pandas as pd

from rulecut.core.notices import collect_notices
from rulecut.pipeline.kinds import Outputs, Stored, Typed
from rulecut.pipeline.offer import candidate_row, facts_of
from rulecut.prepare import prepare
from rulecut.tree.format import as_json

_LEAST_AIMED = 0.05


def candidates(
    table: Typed,
    *,
    preparing: dict[str, Any],
    ks: list[int],
    k: int | None,
    method: str,
    options: dict[str, Any],
    seed: int,
    scale: bool,
) -> Outputs:
    frame, target = table.data.frame, table.details["source"].get("target")
    options = dict(options)
    least = options.pop("min_cluster_size")
    with collect_notices() as of_preparing:
        preparation = prepare(frame, **preparing, target=target)
    with collect_notices() as notices:
        shared: dict[str, Any] = {"seed": seed, "scale": scale}
        if target:
            from rulecut.assess.target import aimed

            least = max(least, _LEAST_AIMED) if least == 0.01 else least
            found = aimed(frame, preparation, target, ks=ks, k=k, min_cluster_size=least, **shared)
        else:
            from rulecut.assess.candidates import candidates as offered

            shared |= {"method": method, "options": options, "min_cluster_size": least}
            found = offered(frame, preparation, ks=[k] if k else ks, **shared)
    details = {
        "preparation": preparation.to_json(),
        "preparing": of_preparing,
        "bases": [list(each.basis) for each in found],
        "trees": [as_json(each.tree) for each in found],
        "facts": [facts_of(each, with_evidence=k is None) for each in found],
        "k": k,
        "notices": notices,
    }
    spaces = {frozenset(found[0].basis): found[0].space}
    rows = (candidate_row(each, preparation.on(each.basis).basis) for each in found)
    return {"candidates": Stored(pd.DataFrame(rows), details, spaces)}
