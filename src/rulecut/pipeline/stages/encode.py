"""Prepare and embed a typed table, and find its principal axes."""

from dataclasses import asdict

import pandas as pd

from rulecut.core.notices import collect_notices
from rulecut.pipeline.kinds import Outputs, Stored
from rulecut.pipeline.stages.axes import principal_map
from rulecut.prepare import Preparation, prepare

_DECISION = ["step", "columns", "action", "reason", "override"]


def encode(
    table: Stored, *, scale: bool, column_weights: dict[str, float], as_is: list[str]
) -> Outputs:
    """The columns that ``as_is`` names are embedded as the papers do it."""
    with collect_notices() as notices:
        preparation = prepare(table.data, column_weights=column_weights, as_is=as_is)
        space = preparation.space(table.data, scale=scale)
    decisions = pd.DataFrame(map(asdict, preparation.decisions), columns=_DECISION)
    details = {"preparation": preparation.to_json(), "scale": scale, "notices": notices}
    details["answered"] = list(filter(preparation.answers, table.details["notices"]))
    return {
        "preparation": Stored(decisions, details),
        "space": Stored(space),
        "axes": Stored(*principal_map(space)),
    }


def preparation_of(stored: Stored) -> Preparation:
    return Preparation.from_json(stored.details["preparation"])
