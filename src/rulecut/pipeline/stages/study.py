"""Find a study's distribution of transfers, its critical values and its index extremes."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from rulecut.partitions.critical import CriticalValue, critical_value
from rulecut.partitions.exact import index_extremes
from rulecut.pipeline.kinds import NOTHING, Frame, Labels, Outputs, Stored
from rulecut.pipeline.stages.draw import study_sizes
from rulecut.pipeline.stages.gather import empty


def study(
    draws: Mapping[str, Frame] = NOTHING,
    labels: Labels | None = None,
    *,
    study: dict[str, Any],
    alpha: list[float],
    options: dict[str, Any],
) -> Outputs:
    """``options`` are those of `critical_value`."""
    sizes = study_sizes(study, labels)
    drawn = [n for shard in draws.values() for n in shard.data["transfer"]]
    values = [critical_value(sizes, alpha=level, drawn=drawn, **options) for level in alpha]
    fullest = max(values, key=lambda value: value.draws)
    return {
        "critical_values": Stored(_critical_table(values, sizes)),
        "distribution": Stored(fullest.distribution()),
        "index_extremes": Stored(
            index_extremes(sizes, max_tables=options["max_tables"])
            if fullest.exact
            else empty("index_extremes")
        ),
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
