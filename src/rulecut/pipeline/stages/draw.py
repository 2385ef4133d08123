"""Draw one shard of a study's uniform random partitions."""

from typing import Any

import numpy as np
import pyarrow as pa

from rulecut.partitions.critical import FIRST_DRAWS
from rulecut.partitions.exact import is_enumerable
from rulecut.partitions.uniform import BLOCK_SIZE, draw_transfers
from rulecut.pipeline.kinds import Labels, Outputs, Stored

_SHARED_DRAWS = 32 * FIRST_DRAWS
"""Enough for six looks at the evidence, which decide most critical values."""


def draw(
    labels: Labels | None = None,
    *,
    study: dict[str, Any],
    shard: int,
    shards: int,
    max_draws: int,
    max_tables: int,
    seed: int,
) -> Outputs:
    """A shard's part of the first blocks of draws. The study draws on if these do not decide."""
    sizes = study_sizes(study, labels)
    blocks = -(-min(max_draws, _SHARED_DRAWS) // BLOCK_SIZE)
    if is_enumerable(sizes, max_tables=max_tables):
        blocks = 0
    own = range(blocks * shard // shards, blocks * (shard + 1) // shards)
    return {"draws": Stored(pa.table({"transfer": draw_transfers(sizes, own, random_state=seed)}))}


def study_sizes(study: dict[str, Any], labels: Labels | None) -> list[int]:
    """The sizes that a study lists, or those of the fitted partition in its ``labels``."""
    if labels is None:
        return study["sizes"]
    own = labels.data[f"k{study['k']}"].to_numpy()
    return np.unique(own[own >= 0], return_counts=True)[1].tolist()
