"""The studies of the partition branch: their class sizes, and their critical values as tables."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from rulecut import store
from rulecut.errors import notify
from rulecut.files import StrPath
from rulecut.partitions.critical import FIRST_DRAWS, CriticalValue, critical_value
from rulecut.partitions.exact import index_extremes
from rulecut.partitions.neighbours import MAX_STUDY_ELEMENTS, neighbour_study, study_steps
from rulecut.partitions.uniform import BLOCK_SIZE
from rulecut.stages.gather import empty

_SHARED_DRAWS = 32 * FIRST_DRAWS
"""Enough for six looks at the evidence, which decide most critical values."""


def study_sizes(study: dict[str, Any], labels: list[StrPath]) -> list[int]:
    """The sizes that a study lists, or those of the fitted partition in its one file of labels."""
    if "sizes" in study:
        return study["sizes"]
    (column,) = store.read_arrow(labels[0], "labels", [f"k{study['k']}"])
    return np.unique(column.to_numpy(), return_counts=True)[1].tolist()


def shard_blocks(shard: int, shards: int, max_draws: int) -> range:
    """A shard's part of the first blocks of draws. The study draws on if these do not decide."""
    blocks = -(-min(max_draws, _SHARED_DRAWS) // BLOCK_SIZE)
    return range(blocks * shard // shards, blocks * (shard + 1) // shards)


def neighbours_within(
    sizes: list[int], critical_k: int, size: int, seed: int
) -> tuple[pa.Table, pd.DataFrame]:
    """`neighbour_study` up to the critical value, or nothing for a partition past its limit."""
    if sum(sizes) <= MAX_STUDY_ELEMENTS:
        return neighbour_study(sizes, study_steps(critical_k), size=size, random_state=seed)
    notify(
        f"The indices among neighbouring partitions are left out: they are studied for up to "
        f"{MAX_STUDY_ELEMENTS:,} elements, and this partition has {sum(sizes):,}."
    )
    return neighbour_study([1], [])


def study_tables(
    sizes: list[int], alphas: list[float], draws: list[StrPath], **options: int
) -> dict[str, pd.DataFrame | pa.Table]:
    """A study's outputs by kind, from the shards of draws and the options of `critical_value`."""
    drawn = [n for path in draws for n in store.read(path, "draws")["transfer"]]
    values = [critical_value(sizes, alpha=alpha, drawn=drawn, **options) for alpha in alphas]
    fullest = max(values, key=lambda value: value.draws)
    return {
        "critical_values": _critical_table(values, sizes),
        "distribution": fullest.distribution(),
        "index_extremes": index_extremes(sizes, max_tables=options["max_tables"])
        if fullest.exact
        else empty("index_extremes"),
    }


def _critical_table(values: Iterable[CriticalValue], sizes: list[int]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "alpha": value.alpha,
            "k": value.k,
            "exact": value.exact,
            "probability": value.probability,
            "low": value.interval[0],
            "high": value.interval[1],
            "draws": value.draws,
            "decided": value.decided,
            "sizes": sizes,
        }
        for value in values
    )
