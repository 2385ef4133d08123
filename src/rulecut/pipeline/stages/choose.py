"""Gather the bootstrap's shards, and suggest K."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import pandas as pd

from rulecut.assess.choice import suggest_k
from rulecut.assess.stability import summarise
from rulecut.pipeline.kinds import Outputs, Stored
from rulecut.pipeline.stages.trees import trees_by_k


def choose(
    evidence: Stored,
    replicates: Sequence[Stored],
    trees: Mapping[str, Stored],
    *,
    ks: list[int],
    method: str | None,
    k: int | None,
) -> Outputs:
    """The stability of ``method`` has a say in the suggestion. The user's ``k`` outranks it."""
    raw = defaultdict(list)
    for shard in replicates:
        raw[shard.details["method"]].append(shard.data)
    found = {
        name: summarise(trees_by_k(name, trees[name], ks), pd.concat(parts, ignore_index=True))
        for name, parts in raw.items()
    }
    if method is not None and len(found[method].clusters):
        choice = suggest_k(evidence.data, stability=found[method].clusters, method=method)
    else:
        choice = suggest_k(evidence.data)
    notices = dict.fromkeys(text for shard in replicates for text in shard.details["notices"])
    answer = {
        "k": k or choice.k,
        "suggested": choice.k,
        "has_structure": choice.has_structure,
        "summary": choice.summary,
        "verdict": choice.verdict,
        "close": list(choice.close),
        "why": choice.why,
        "notices": evidence.details["notices"],
    }
    return {
        "stability": Stored(_by_method({name: each.clusters for name, each in found.items()})),
        "questions": Stored(
            _by_method({name: each.questions for name, each in found.items()}),
            {"notices": list(notices)},
        ),
        "choice": Stored(choice.evidence, answer),
    }


def _by_method(frames: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    if not frames:
        return pd.DataFrame({"method": pd.array([], "str"), "k": pd.array([], "int64")})
    return pd.concat(frames, names=["method", None]).reset_index("method").reset_index(drop=True)
