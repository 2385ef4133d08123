"""The candidates as they are stored, and as they are listed beside the segments shown."""

import json
from collections.abc import Sized
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rulecut.core.errors import RulecutError
from rulecut.pipeline.kinds import Frame
from rulecut.tree.shapes import shape
from rulecut.tree.storage import from_json
from rulecut.tree.tree import Tree

if TYPE_CHECKING:
    from rulecut.assess.candidate import Candidate
    from rulecut.pipeline.result import Result


def candidate_row(candidate: "Candidate", basis: list[str]) -> dict[str, Any]:
    figures = {"stability": candidate.stability, "worth": candidate.worth}
    return _row(candidate.title, basis, candidate.tree) | figures | _spread(candidate.spread)


def facts_of(candidate: "Candidate", *, with_evidence: bool) -> dict[str, Any]:
    """What the later stages take over from it, as JSON holds that."""
    facts: dict[str, Any] = {"k": candidate.tree.n_clusters, "why": candidate.why}
    facts |= {"caveats": list(candidate.caveats), "least": candidate.min_cluster_size}
    if with_evidence and (evidence := candidate.evidence) is not None:
        columns = [[name, str(own.dtype), own.tolist()] for name, own in evidence.items()]
        facts |= {"evidence": columns, "notices": list(candidate.notices)}
    return facts


def chosen(preparation: Frame | None) -> dict[str, Any]:
    """The `facts_of` the candidate whose basis was prepared, if there is one."""
    return preparation.details.get("chosen", {}) if preparation else {}


def tree_of(candidates: Frame, rank: int) -> Tree:
    trees = candidates.details["trees"]
    return from_json(trees[checked_rank(rank, trees)])


def checked_rank(rank: int, offered: Sized) -> int:
    if not 0 <= rank < len(offered):
        raise RulecutError(
            f"There is no candidate {rank}: they count from 0 to {len(offered) - 1}."
        )
    return rank


def beside_shown(result: "Result") -> pd.DataFrame:
    """``rank`` is a candidate's place in the offer, and −1 for segments that are none of them."""
    tree, rows = result.shown, []
    if result.has("candidates"):
        stored = result["candidates"]
        shapes = [shape(tree_of(stored, rank)) for rank in range(len(stored.data))]
        rows = [row | {"rank": rank} for rank, row in enumerate(stored.data.to_dict("records"))]
        own = rows.pop(shapes.index(shape(tree))) if shape(tree) in shapes else None
    if not result.has("candidates") or own is None:
        title = "Your edited segments" if result.has("edits") else "The segments shown"
        own = {"title": title, "worth": np.nan, "rank": -1} | _spread(_measured_spread(result))
    own |= _row(str(own["title"]), result.preparation.basis, tree)
    if len(stability := result.of_shown("stability")):
        own["stability"] = float(stability["jaccard"].mean())
    frame = pd.DataFrame([{"stability": np.nan} | own, *rows])
    frame["spread"] = frame["spread"].map(json.loads)
    for name in ("basis", "rules", "shares"):  # Parquet gives arrays.
        frame[name] = [np.asarray(each).tolist() for each in frame[name]]
    columns = ["title", "basis", "segments", "rules", "shares", "stability", "worth"]
    frame = frame[[*columns, "explained_inertia", "spread", "rank"]]
    return frame.rename_axis("candidate").reset_index()


def _row(title: str, basis: list[str], tree: Tree) -> dict[str, Any]:
    return {
        "title": title,
        "basis": basis,
        "segments": tree.n_clusters,
        "rules": tree.rules(sizes=False),
        "shares": [size / max(1, tree.n_rows) for size in tree.sizes],
        "explained_inertia": tree.explained_inertia,
    }


def _spread(spread: dict[str, float]) -> dict[str, str]:
    """As text, since Parquet holds no mapping without keys."""
    return {"spread": json.dumps(spread)}


def _measured_spread(result: "Result") -> dict[str, float]:
    importance = result.of_shown("importance")
    own = importance[importance["column"].isin(result.describing)]
    return dict(zip(own["column"], own["separation"].astype(float), strict=True))
