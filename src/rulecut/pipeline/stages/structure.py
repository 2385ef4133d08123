"""Measure the evidence for groups, against references without any."""

import pandas as pd

from rulecut.assess import evidence
from rulecut.core.notices import collect_notices
from rulecut.pipeline.kinds import Embedded, Frame, Outputs, Stored
from rulecut.pipeline.offer import chosen


def structure(
    space: Embedded, preparation: Frame | None = None, *, ks: list[int], seed: int
) -> Outputs:
    if "evidence" in (facts := chosen(preparation)):
        columns = {
            name: pd.Series(values, dtype=dtype) for name, dtype, values in facts["evidence"]
        }
        return {"evidence": Stored(pd.DataFrame(columns), {"notices": facts["notices"]})}
    with collect_notices() as notices:
        found = evidence.structure(space.data, ks, random_state=seed)
    return {"evidence": Stored(found, {"notices": notices})}
