"""Columns that would cut every real group in pieces, and so only describe the clusters."""

import numpy as np

from rulecut.data.columns import Column
from rulecut.data.derived import source_columns
from rulecut.data.read.ids import name_words
from rulecut.prepare.amounts import is_lumpy
from rulecut.prepare.plan import Plan, verb
from rulecut.prepare.relations import Relations

_FEWEST_ROWS = 100
_UNRELATED = 0.02
_RELATED = 0.1
_CLOSE = 0.25
_FEW_VALUES = 3
_COLLECTION_WORDS = {
    *("study", "batch", "wave", "interviewer", "enumerator", "collector", "rater", "annotator"),
    *("timestamp", "recorded", "submitted", "exported", "imported", "loaded", "extract", "etl"),
}
_PERIOD_WORDS = {"year", "month", "week", "quarter", "season", "round", "run", "version", "file"}
_SURVEY_TOOL_NAMES = {
    *("startdate", "enddate", "progress", "durationinseconds", "finished", "ipaddress"),
    *("locationlatitude", "locationlongitude", "distributionchannel", "userlanguage"),
}


def set_aside_collection(plan: Plan, relations: Relations) -> None:
    """When and by whom rows were recorded, unless the rest of the table follows it closely."""
    columns = [plan.columns[name] for name in relations.names]
    names = {column.name for column in columns if _named_like_collection(column)}
    for date in (column for column in columns if column.kind == "date"):
        if periods := [c.name for c in columns if _names_periods(plan, c, date)]:
            names |= {date.name, *periods}
    suspect = np.array([column.name in names for column in columns], bool)
    rest = ~suspect & np.array([column.in_inertia for column in columns], bool)
    if not (suspect.any() and rest.any()):
        return
    loose = relations.strengths()[:, rest].mean(axis=1) < _CLOSE
    found = [columns[i].name for i in np.flatnonzero(suspect & loose)]
    if found := plan.those_to_set_aside(found):
        plan.leave_out(
            "collection",
            found,
            f"{verb(found, 'It seems', 'They seem')} to record when or how the rows were "
            "collected, and most other columns do not follow that.",
        )


def _named_like_collection(column: Column) -> bool:
    """``study`` and ``studyName``, but not ``study hours``; ``year``, but not ``birth year``."""
    words = name_words(column.name)
    if "".join(words) in _SURVEY_TOOL_NAMES:
        return True
    labels = {"name", "no", "number", "code", "date", "at", "on", "by", "survey", "sample", "data"}
    telling = [word for word in words if word not in labels]
    if column.derived or not telling:
        return not column.derived and column.kind == "date" and bool(words)
    return set(telling) <= _COLLECTION_WORDS | _PERIOD_WORDS


def _names_periods(plan: Plan, column: Column, date: Column) -> bool:
    """Whether each level has a stretch of time to itself, as the seasons of a study have."""
    if not column.is_categorical or column.derived:
        return False
    codes, dates = plan.sampled(column), plan.sampled(date)
    known = (codes < len(column.levels)) & ~np.isnan(dates)
    codes = codes[known][np.lexsort((codes[known], dates[known]))]
    levels = len(np.unique(codes))
    stretches = int(np.count_nonzero(np.diff(codes))) + 1
    return 1 < levels == stretches <= len(codes) / 10


def set_aside_unrelated(plan: Plan, relations: Relations) -> None:
    """A category parts the rows perfectly by itself, whether or not anything else goes with it."""
    if relations.rows < _FEWEST_ROWS or not relations.names:
        return
    columns = [plan.columns[name] for name in relations.names]
    counted = np.array([column.in_inertia for column in columns], bool)
    strengths = relations.strengths() * np.outer(counted, counted)
    levels = np.array([column.is_categorical for column in columns], bool)
    candidates = levels | (np.bincount(relations.owner, relations.totals > 0) <= _FEW_VALUES)
    means, choices = (
        np.array([bool(c.derived and c.derived.how == how) for c in columns], bool)
        for how in ("mean", "choice")
    )
    bar = _UNRELATED
    if _is_questionnaire(plan):
        # Its subject is the answers, and the respondents' details must go with those.
        # A measure goes only if its relation is weak, and not merely unproven in few rows.
        likely = (relations.strengths(sure=False) * counted).max(axis=1)
        lumpy = np.array([is_lumpy(plan, column) for column in columns], bool)
        bar, candidates = _RELATED, candidates | ~(lumpy | (likely >= _RELATED))
        strengths[np.ix_(levels, levels)] = 0
    elif not (means.any() or strengths.max(initial=0) >= _RELATED):
        if not any(is_lumpy(plan, column) for column in columns):
            return  # Nothing else would give better segments.
        candidates &= ~choices
    unrelated = candidates & ~means & (strengths.max(axis=1) < bar)
    found = [columns[i].name for i in np.flatnonzero(unrelated)]
    if found := plan.those_to_set_aside(found):
        plan.leave_out(
            "unrelated",
            found,
            f"{verb(found, 'It has', 'They have')} little or nothing to do with the rest, "
            f"so a split on {verb(found, 'it', 'one')} would give segments that differ in nothing "
            "else.",
        )


def _is_questionnaire(plan: Plan) -> bool:
    """Whether the items of means are at least half of the user's columns that count."""
    counted = [column for column in plan.columns.values() if column.in_inertia]
    means = [column for column in counted if column.derived and column.derived.how == "mean"]
    return 2 * len(source_columns(means)) >= len(source_columns(counted))
