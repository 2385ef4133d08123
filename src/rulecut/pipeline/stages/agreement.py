"""Compare the methods' partitions with each other, with known classes and with chance."""

from collections.abc import Mapping
from itertools import combinations
from typing import Any

import pandas as pd

from rulecut.assess import agreement as agreeing
from rulecut.core.notices import collect_notices
from rulecut.partitions.compare import compare
from rulecut.partitions.indices import INDICES
from rulecut.pipeline.kinds import Labels, Outputs, Stored, Typed, label_frames
from rulecut.pipeline.stages.classes import known_classes


def agreement(
    classes: Typed, labels: Mapping[str, Labels], *, tests: dict[str, Any] | None
) -> Outputs:
    """Without ``tests`` against chance, there are only the distances between the methods."""
    frames, known = label_frames(labels, classes.data), known_classes(classes)
    if tests is None:
        return {"agreement": Stored(_distances(frames))}
    with collect_notices() as notices:
        pairs = _with_tests(frames, known, **tests)
        moving = agreeing.moves(frames, classes=known)
    moves = next(iter(labels.values())).data.select([0])
    for name, column in zip(moving.column_names, moving.columns, strict=True):
        moves = moves.append_column(name, [classes.data.scattered(column.to_numpy(), 0)])
    return {"agreement": Stored(pairs), "moves": Stored(moves, {"notices": notices})}


def _distances(labels: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    pairs = pd.DataFrame(
        [
            {"k": int(name[1:]), "method_a": a, "method_b": b, "rows": len(labels[a])}
            | compare(labels[a][name].to_numpy(), labels[b][name].to_numpy())
            for a, b in combinations(labels, 2)
            for name in labels[a].columns.intersection(labels[b].columns)
        ],
        columns=["k", "method_a", "method_b", "rows", "transfer", *INDICES],
    )
    return pairs.assign(transfer_share=pairs["transfer"] / pairs["rows"])


def _with_tests(
    labels: Mapping[str, pd.DataFrame],
    classes: pd.Series | None,
    *,
    alpha: float,
    permutations: int,
    max_draws: int,
    seed: int,
) -> pd.DataFrame:
    """The critical value in a row is that of the partition of ``method_a``."""
    pairs = agreeing.agreement(
        labels, classes=classes, permutations=permutations, random_state=seed
    )
    critical = {
        method: agreeing.critical_values(
            labels[method], alpha=alpha, max_draws=max_draws, random_state=seed
        )
        for method in pairs["method_a"].unique()
    }
    if not critical:
        return pairs
    by_method = pd.concat(critical, names=["method_a", None]).reset_index("method_a")
    return pairs.merge(by_method, how="left", on=["method_a", "k"])
