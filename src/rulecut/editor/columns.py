"""The table's columns as the page lists them, with the themes by which they can be ticked."""

from typing import NamedTuple

from rulecut.data.columns import USABLE_KINDS, Column
from rulecut.data.derived import column_values, source_columns
from rulecut.editor.distributions import Distribution, distribution
from rulecut.pipeline.run import Run
from rulecut.tree.questions import Question

_BARS = 24
_SAMPLE_ROWS = 50_000


class Listed(NamedTuple):
    column: Column
    kind: str
    """As the segments take it, for which numbers can be codes of categories."""
    values: Distribution | None
    reasons: list[str]
    """What was done to prepare it. What holds for several columns is told at the first."""
    tickable: bool


def listed_columns(run: Run) -> list[Listed]:
    preparation, frame = run.preparation, run.frame
    frame = frame.sample(_SAMPLE_ROWS, random_state=0) if len(frame) > _SAMPLE_ROWS else frame
    free = (each for each in preparation.columns if each.in_inertia or each.role == "aside")
    tickable = {column.name for column in source_columns(free)}
    codes = {
        name
        for each in preparation.decisions
        if each.code == "level_codes"
        for name in each.columns
    }
    found: list[Listed] = []
    told: dict[int, str] = {}
    for column in run.columns:
        values = None
        if column.kind in USABLE_KINDS and column.name in frame:
            values = distribution(Question(column), column_values(column, frame), _BARS)
        reasons = []
        for number, each in enumerate(preparation.decisions):
            if column.name in each.columns:
                reasons.append(told.get(number, f"{each.action} {each.reason}"))
                told.setdefault(number, f"See {column.title}.")
        kind = "nominal" if column.name in codes else column.kind
        found.append(
            Listed(column, kind, values, [*dict.fromkeys(reasons)], column.name in tickable)
        )
    return found


def themes(run: Run) -> list[tuple[str, list[str]]]:
    """Each one's title, and the user's own columns in it."""
    prepared = {column.name: column for column in run.preparation.columns}
    return [
        (theme.title, [each.name for each in source_columns(prepared[n] for n in theme.columns)])
        for theme in run.preparation.themes
    ]
