"""Refit a method's trees on one shard of the bootstrap's replicates."""

from functools import partial
from typing import Any

import pandas as pd

from rulecut.assess import stability
from rulecut.assess.budget import affordable
from rulecut.cluster.editing.columns import with_columns
from rulecut.core.notices import collect_notices
from rulecut.pipeline.kinds import Embedded, Frame, Outputs, Stored, Trees, Typed, trees_by_k
from rulecut.pipeline.offer import chosen


def bootstrap(
    space: Embedded,
    trees: Trees,
    table: Typed | None = None,
    preparation: Frame | None = None,
    *,
    method: str,
    ks: list[int],
    replicates: list[int],
    options: dict[str, Any],
    seed: int,
    k: int | None = None,
    every_k: bool = True,
    total: int = 0,
    budget: float | None = None,
    max_rows: int = stability.MAX_ROWS,
) -> Outputs:
    """With a ``total`` over all shards the method runs in full. Without one, refits are quick.

    Edited trees need the ``table``, since they may ask about columns that formed no clusters.
    """
    (first, stop), shown, rows = replicates, trees_by_k(method, trees, ks), space.data
    if table is not None:
        asked = [column for tree in shown.values() for column in tree.columns]
        rows = with_columns(rows, table.data.frame, asked)
    with collect_notices() as notices:
        if total:
            count = affordable(rows, ks[-1], total, max_rows, budget)
            numbers = range(first, min(stop, count))
            raw = stability.bootstrap(
                rows, shown, numbers, method=method, max_rows=max_rows, random_state=seed, **options
            )
        else:
            limits = {
                key: options[key] for key in options.keys() & {"min_cluster_size", "max_depth"}
            }
            facts, parts = chosen(preparation), []
            refits = partial(stability.quick_bootstrap, rows, replicates=range(first, stop))
            if (own := k or facts.get("k")) in shown:  # The K that is shown gets every replicate.
                # A candidate's refits keep to the size that its own search kept to.
                least = {"min_cluster_size": facts["least"]} if facts.get("least") else {}
                parts.append(refits({own: shown.pop(own)}, random_state=seed, **limits | least))
            if shown and (every_k or not parts):
                parts.append(refits(shown, random_state=seed, **limits))
            raw = pd.concat(parts, ignore_index=True)
    return {"replicates": Stored(raw, {"method": method, "notices": notices})}
