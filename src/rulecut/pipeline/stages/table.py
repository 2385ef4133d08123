"""Read a table into typed columns, and decide which of its rows are segmented."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from rulecut.core import store
from rulecut.core.errors import RulecutError
from rulecut.core.files import StrPath
from rulecut.core.notices import collect_notices, notify
from rulecut.data.columns import ATTRS_KEY, declared_columns
from rulecut.data.names import find_name, find_names, match_name
from rulecut.data.read import read_table, type_columns
from rulecut.data.storage import table_details
from rulecut.pipeline import notices
from rulecut.pipeline.kinds import Outputs, Stored, Typed, load
from rulecut.pipeline.rows import Rows, canonical_order
from rulecut.tree.rollup import Rollup, looks_like_log, plan_rollup
from rulecut.tree.scope import parse_where

_SELECTED = ("left_out", "scope", "target", "describing")


def table(
    source: StrPath | pd.DataFrame, *, file: str, recipe: Mapping[str, Any], rows: Mapping[str, Any]
) -> Outputs:
    """``file`` is the name that people know, and ``rows`` the settings of `selected`."""
    recipe = read_options(recipe, rows["target"], rows["per"])
    with collect_notices():  # The frame keeps them.
        if isinstance(source, pd.DataFrame):
            frame = type_columns(source, **recipe)
        elif store.kind_of(source) == "table":
            frame = load("table", source).data.whole
        else:
            frame = read_table(source, **recipe)
    return {"table": selected(frame, file, recipe.get("describe", ()), **rows)}


def read_options(recipe: Mapping[str, Any], target: str | None, per: str | None) -> dict[str, Any]:
    """The target leads the describing columns, and a log's customers keep their spelling."""
    options, named = dict(recipe), recipe.get("describe") or []
    if target:
        named = [named] if isinstance(named, str) else named
        options["describe"] = list(dict.fromkeys([target, *named]))
    return options | ({"kinds": {per: "id", **(recipe.get("kinds") or {})}} if per else {})


def selected(
    frame: pd.DataFrame,
    file: str,
    described: Sequence[str] | str,
    *,
    per: str | None,
    as_of: str | None,
    where: str | None,
    target: str | None,
    prepared: bool,
    keep: Sequence[str],
    weighing: bool,
    screening: bool,
) -> Typed:
    """``frame`` may have been selected from before, as the rows that a folder keeps have.

    ``weighing`` looks for a survey's weight, and ``screening`` for those who answered too little.
    Neither touches the columns in ``keep``.
    """
    frame = _unselected(frame)
    with collect_notices() as said:
        asked = {"per": per, "as_of": as_of, "where": where, "target": target}
        if per and "rollup" not in frame.attrs[ATTRS_KEY]["source"]:
            frame = rolled_up(frame, lambda rollup: [frame], **asked)
        elif prepared and not per and (advice := looks_like_log(frame)):
            notify(advice)
        if rollup := _rollup_of(frame, asked):
            scope = rollup.scope
            target = target and rollup.renamed.get(
                match_name(target, [*rollup.renamed]) or "", target
            )
        else:
            scope = parse_where(where, frame) if where else None
        positions = np.flatnonzero(scope.holds(frame)) if scope else np.arange(len(frame))
        if not len(positions):
            raise RulecutError(f"No row meets the condition {scope}.")
        if len(positions) < len(frame):
            notify(notices.outside_condition(str(scope), len(frame) - len(positions), len(frame)))
        if weighing:
            from rulecut.prepare.rows import enough_answers, with_weight  # These load numba.

            frame = with_weight(frame, keep=keep)
            rows = frame.take(positions) if scope else frame
            if screening and (answered := enough_answers(rows, keep=keep)):
                scope = answered & scope
                positions = np.flatnonzero(scope.holds(frame))
        positions = canonical_order(frame, positions) if prepared else positions
    about, names = frame.attrs[ATTRS_KEY], list(declared_columns(frame))
    source = about["source"] | {"read_notices": len(about["notices"])}
    named = [described] if isinstance(described, str) else described
    source["describing"] = [n for each in named for n in _known(each, names) if n in frame]
    if target:
        source["target"] = find_name(target, names, "target")
    if scope:
        source["scope"] = scope.to_json()
    if ranked := prepared or bool(scope):
        source["left_out"] = len(frame) - len(positions)
    frame.attrs[ATTRS_KEY] = about | {"source": source, "notices": [*about["notices"], *said]}
    return Stored(Rows(frame, positions if ranked else None), table_details(frame, file))


def rolled_up(
    log: pd.DataFrame, lines: Callable[[Rollup], Iterable[pd.DataFrame]], **asked: Any
) -> pd.DataFrame:
    """The customers' frame, which remembers how its log was read and rolled up.

    ``log`` may be a sample. ``lines`` gives all the lines, in batches, for the roll-up's plan.
    """
    target = asked["target"] and find_name(asked["target"], list(declared_columns(log)), "target")
    rollup = plan_rollup(log, **asked | {"target": target})
    frame = rollup.apply(lines(rollup))
    read, own = log.attrs[ATTRS_KEY], frame.attrs[ATTRS_KEY]
    source = read["source"] | own["source"] | {"rollup": rollup.settled(frame).to_json()}
    kept = list(dict.fromkeys([*filter(rollup.is_concerned, read["notices"]), *own["notices"]]))
    frame.attrs[ATTRS_KEY] = own | {"source": source | {"rolled": asked}, "notices": kept}
    return frame


def _rollup_of(frame: pd.DataFrame, asked: dict[str, Any]) -> Rollup | None:
    source = frame.attrs[ATTRS_KEY]["source"]
    if source.get("rolled", asked) != asked:
        raise RulecutError(
            "These rows were rolled up from a log that the folder does not keep. To change per, "
            "as_of, where or target, give the log again."
        )
    return Rollup.from_json(source["rollup"]) if "rollup" in source else None


def _unselected(frame: pd.DataFrame) -> pd.DataFrame:
    frame, about = frame.copy(deep=False), frame.attrs[ATTRS_KEY]
    source = {key: value for key, value in about["source"].items() if key not in _SELECTED}
    read = about["notices"][: source.pop("read_notices", None)]
    frame.attrs[ATTRS_KEY] = about | {"source": source, "notices": read}
    return frame


def _known(pattern: str, names: list[str]) -> list[str]:
    """A roll-up renames the log's columns, so a name that the reader knew may be gone."""
    try:
        return find_names(pattern, names, "describe")
    except RulecutError:
        return []
