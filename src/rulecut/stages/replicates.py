"""The bootstrap's shards of one data set, gathered for every method."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import pandas as pd

from rulecut import store
from rulecut.assess.stability import summarise
from rulecut.files import StrPath
from rulecut.stages.fitted import trees_for


def gather_replicates(
    shards: Sequence[StrPath], trees: Mapping[str, StrPath], ks: Sequence[int]
) -> tuple[pd.DataFrame, pd.DataFrame, list[str]]:
    """The stability of clusters and of questions, each by method, and the shards' notices."""
    raw, notices = defaultdict(list), []
    for path in shards:
        details = store.details(path, "replicates")
        raw[details["method"]].append(store.read(path, "replicates"))
        notices += details["notices"]
    found = {
        method: summarise(trees_for(trees[method], ks), pd.concat(parts, ignore_index=True))
        for method, parts in raw.items()
    }

    def by_method(field: str) -> pd.DataFrame:
        if not found:
            return pd.DataFrame({"method": pd.array([], "str"), "k": pd.array([], "int64")})
        frames = {method: getattr(stability, field) for method, stability in found.items()}
        return pd.concat(frames, names=["method", None]).reset_index("method")

    return by_method("clusters"), by_method("questions"), list(dict.fromkeys(notices))
