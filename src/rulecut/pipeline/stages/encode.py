"""Prepare and embed a typed table, and find its principal axes."""

from collections.abc import Sequence
from typing import Any

from rulecut.core.errors import RulecutError
from rulecut.core.notices import collect_notices, notify
from rulecut.data.derived import source_columns
from rulecut.data.names import find_names
from rulecut.pipeline.kinds import Frame, Outputs, Stored, Typed
from rulecut.pipeline.notices import outside_basis
from rulecut.pipeline.offer import checked_rank
from rulecut.pipeline.stages.axes import principal_map
from rulecut.prepare import Preparation, prepare


def encode(
    table: Typed,
    candidates: Frame | None = None,
    *,
    preparing: dict[str, Any],
    scale: bool,
    candidate: int,
    basis: Sequence[str],
) -> Outputs:
    """The columns of ``basis`` count or, without one, those of the ``candidate``."""
    frame = table.data.frame
    details: dict[str, Any] = {"scale": scale, "prepared": "*" not in preparing["as_is"]}
    space = None
    with collect_notices() as notices:
        if candidates is None:
            preparation = prepare(frame, **preparing)
            preparation = preparation.on(_named(preparation, basis)) if basis else preparation
        else:
            preparation, bases = preparation_of(candidates), candidates.details["bases"]
            notices += candidates.details["preparing"]
            own = _named(preparation, basis) if basis else bases[checked_rank(candidate, bases)]
            preparation = preparation.on(own)
            alike = [rank for rank, other in enumerate(bases) if set(other) == set(own)]
            rank = candidate if candidate in alike else next(iter(alike), None)
            facts = {} if rank is None else candidates.details["facts"][rank]
            details |= {"candidate": rank, "chosen": facts}
            space = candidates.at_hand.get(frozenset(own))
            candidates.at_hand.clear()
        if space is None or any(column.role == "ignore" for column in space.table.columns):
            space = preparation.space(frame, scale=scale)  # This also names constant columns.
    answered = list(filter(preparation.answers, table.details["notices"]))
    details |= {"preparation": preparation.to_json(), "notices": notices, "answered": answered}
    decisions = preparation.decision_frame().assign(
        urgent=[d.urgent for d in preparation.decisions]
    )
    return {
        "preparation": Stored(decisions, details),
        "space": Stored(space),
        "axes": Stored(*principal_map(space)),
    }


def preparation_of(stored: Frame) -> Preparation:
    return Preparation.from_json(stored.details["preparation"])


def _named(preparation: Preparation, basis: Sequence[str]) -> list[str]:
    """The prepared columns that are named, or that are computed from a column that is."""
    columns = {
        c.name: {c.name, *(s.name for s in source_columns([c]))} for c in preparation.columns
    }
    known = list(dict.fromkeys([*preparation.inputs, *columns]))
    wanted = {name for pattern in basis for name in find_names(pattern, known, "basis")}
    usable = {c.name for c in preparation.columns if c.in_inertia or c.role == "aside"}
    named = [name for name, own in columns.items() if own & wanted and name in usable]
    asked = {c.name for c in preparation.columns if c.in_rules}
    if idle := sorted(wanted - asked - {name for each in named for name in columns[each]}):
        if not named:
            raise RulecutError(outside_basis(idle))
        notify(outside_basis(idle))
    return named
