"""Measure the target in each segment, on the rows that the rules never saw."""

from rulecut.assess import target
from rulecut.core.notices import collect_notices
from rulecut.pipeline.kinds import Frame, Labels, Outputs, Stored, Typed
from rulecut.pipeline.stages.encode import preparation_of


def outcome(table: Typed, preparation: Frame, labels: Labels, *, seed: int) -> Outputs:
    rows, name = table.data, table.details["source"]["target"]
    own = rows.gathered(labels.data)[1].to_numpy()
    prepared = preparation_of(preparation).columns
    with collect_notices() as notices:
        rates, details = target.outcome(rows.frame, name, own, seed=seed, prepared=prepared)
    return {"outcome": Stored(rates, details | {"notices": notices})}
