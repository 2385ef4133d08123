"""Measure the evidence for groups, against references without any."""

from rulecut.assess import evidence
from rulecut.core.notices import collect_notices
from rulecut.pipeline.kinds import Outputs, Stored


def structure(space: Stored, *, ks: list[int], seed: int) -> Outputs:
    with collect_notices() as notices:
        found = evidence.structure(space.data, ks, random_state=seed)
    return {"evidence": Stored(found, {"notices": notices})}
