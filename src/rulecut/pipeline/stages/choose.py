"""Gather the bootstrap's shards, and suggest K."""

from collections import defaultdict
from collections.abc import Mapping

import pandas as pd

from rulecut.assess.choice import suggest_k
from rulecut.assess.proxy import rules_match
from rulecut.assess.stability import summarise
from rulecut.cluster.methods import lead
from rulecut.core.dtypes import TEXT
from rulecut.core.limits import MAX_CLUSTERS
from rulecut.pipeline.kinds import NOTHING, Embedded, Frame, Outputs, Stored, Trees, trees_by_k
from rulecut.pipeline.offer import chosen
from rulecut.tree.storage import tree_for


def choose(
    evidence: Frame,
    replicates: Mapping[str, Frame] = NOTHING,
    trees: Mapping[str, Trees] = NOTHING,
    preparation: Frame | None = None,
    space: Embedded | None = None,
    edits: Frame | None = None,
    *,
    ks: list[int],
    method: str | None,
    k: int | None,
    show_rows: bool,
) -> Outputs:
    """The stability of ``method`` has a say in the suggestion. The user's ``k`` outranks it.

    The ``space`` is given where rules ask about other columns than the rows are compared on.
    """
    raw = defaultdict(list)
    for shard in replicates.values():
        raw[shard.details["method"]].append(shard.data)
    found = {
        name: summarise(trees_by_k(name, trees[name], ks), pd.concat(parts, ignore_index=True))
        for name, parts in raw.items()
    }
    if method is not None and len(found[method].clusters):
        choice = suggest_k(evidence.data, stability=found[method].clusters, method=method)
    else:
        choice = suggest_k(evidence.data)
    notices = dict.fromkeys(
        text for shard in replicates.values() for text in shard.details["notices"]
    )
    facts = chosen(preparation)
    suggested = facts.get("k", choice.k)
    answer = {
        "k": k or suggested,
        "suggested": suggested,
        "show_rows": show_rows,
        "has_structure": choice.has_structure,
        "summary": choice.summary,
        "verdict": choice.verdict,
        "close": [] if facts else list(choice.close),
        "why": facts.get("why", choice.why),
        "caveats": [],
        "notices": evidence.details["notices"],
    }
    if facts and k in (None, suggested) and (edits is None or edits.details["same"]):
        answer["caveats"] = facts["caveats"]
    elif space and trees:
        shown = tree_for(
            trees[lead(trees)].data, MAX_CLUSTERS if edits else k or suggested or ks[0]
        )
        answer["caveats"] = list(filter(None, [rules_match(shown, space.data, 0)]))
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
        return pd.DataFrame({"method": pd.array([], TEXT), "k": pd.array([], "int64")})
    return pd.concat(frames, names=["method", None]).reset_index("method").reset_index(drop=True)
