"""Columns that would cut every real group in pieces, and so only describe the clusters."""

import numpy as np

from rulecut.data.columns import Column
from rulecut.data.derived import source_columns
from rulecut.data.scales.vocabulary import is_of_sex
from rulecut.prepare import notices
from rulecut.prepare.draft import Draft, is_answer_scale
from rulecut.prepare.logarithms import is_lumpy
from rulecut.prepare.names import words
from rulecut.prepare.relations import CLOSE, RELATED, UNRELATED, Relations

_MOST_LEVELS = 15
_COLLECTION_WORDS = {
    *("study", "batch", "wave", "interviewer", "enumerator", "collector", "rater", "annotator"),
    *("timestamp", "recorded", "submitted", "exported", "imported", "loaded", "extract", "etl"),
    *("year", "month", "week", "quarter", "season", "round", "run", "version", "file"),
    *("startdate", "enddate", "progress", "durationinseconds", "finished", "ipaddress"),
    *("locationlatitude", "locationlongitude", "distributionchannel", "userlanguage"),
}


def set_aside_many_levels(draft: Draft) -> None:
    """A rule about postcodes or products would be a long list of them."""
    names = [column.name for column in draft.open("nominal") if len(column.levels) > _MOST_LEVELS]
    draft.set_aside(names, notices.many_levels)


def set_aside_sex(draft: Draft) -> None:
    """Nearly everything goes a little with it, so it would win, and restate what was known."""
    names = [column.name for column in draft.open() if _holds_sex(draft, column)]
    draft.set_aside(names, notices.sex)


def _holds_sex(draft: Draft, column: Column) -> bool:
    if column.derived or not (column.flag or 1 < len(column.levels) <= 6):
        return False
    if len(column.title) > 2 and is_of_sex(column.title):
        return True
    codes = [i for i, level in enumerate(column.levels) if is_of_sex(column.level_title(level))]
    others = np.isin(draft.sampled(column), np.delete(np.arange(len(column.levels)), codes))
    return len(codes) == 2 and others.mean() < 0.1


def set_aside_collection(draft: Draft, relations: Relations) -> None:
    """When and by whom rows were recorded, unless the rest of the table follows it closely."""
    columns = [draft.columns[name] for name in relations.names]
    names = {column.name for column in columns if _named_like_collection(column)}
    for date in (column for column in columns if column.kind == "date"):
        if periods := [c.name for c in columns if _names_periods(draft, c, date)]:
            names |= {date.name, *periods}
    suspect = np.array([column.name in names for column in columns], bool)
    rest = ~suspect & np.array([column.in_inertia for column in columns], bool)
    if not (suspect.any() and rest.any()):
        return
    loose = relations.strengths()[:, rest].mean(axis=1) < CLOSE
    draft.set_aside([columns[i].name for i in np.flatnonzero(suspect & loose)], notices.collection)


def _named_like_collection(column: Column) -> bool:
    """``study`` and ``studyName``, but not ``study hours``; ``year``, but not ``birth year``."""
    own = words(column.name)
    if "".join(own) in _COLLECTION_WORDS and not column.derived:
        return True
    labels = {"name", "no", "number", "code", "date", "at", "on", "by", "survey", "sample", "data"}
    telling = [word for word in own if word not in labels]
    if column.derived or not telling:
        return not column.derived and column.kind == "date" and bool(own)
    return set(telling) <= _COLLECTION_WORDS


def _names_periods(draft: Draft, column: Column, date: Column) -> bool:
    """Whether each level has a stretch of time to itself, as the seasons of a study have."""
    if not column.is_categorical or column.derived:
        return False
    codes, dates = draft.sampled(column), draft.sampled(date)
    known = (codes < len(column.levels)) & ~np.isnan(dates)
    codes = codes[known][np.lexsort((codes[known], dates[known]))]
    levels = len(np.unique(codes))
    stretches = int(np.count_nonzero(np.diff(codes))) + 1
    return 1 < levels == stretches <= len(codes) / 10


def set_aside_unrelated(draft: Draft, relations: Relations) -> None:
    """A split on any column parts the rows, whether or not anything else goes with it."""
    if relations.rows < 100 or not relations.names:
        return
    columns = [draft.columns[name] for name in relations.names]
    counted = np.array([column.in_inertia for column in columns], bool)
    strengths = relations.strengths() * np.outer(counted, counted)
    levels = np.array([column.is_categorical for column in columns], bool)
    means, choices = (
        np.array([bool(c.derived and c.derived.how == how) for c in columns], bool)
        for how in ("mean", "choice")
    )
    # A questionnaire is about the answers, and the respondents' details must go with those.
    details = np.array([_is_detail(draft, column) for column in columns], bool)
    details &= _is_questionnaire(draft)
    strengths[np.ix_(details & levels, details & levels)] = 0
    bar = np.where(details, RELATED, UNRELATED)
    closest = strengths.max(axis=1)
    unrelated = counted & ~means & (closest < bar)
    if not (means.any() or closest.max() >= RELATED):
        if not any(is_lumpy(draft, column) for column in columns):
            return  # Nothing else would give better segments.
        unrelated &= ~choices
    # A measure goes only where the rest has a clear structure, if it has no groups of its own, and
    # if its relation is weak and not merely unproven in few rows.
    likely = (relations.strengths(sure=False) * counted).max(axis=1)
    measures = np.flatnonzero(unrelated & ~levels & (relations.levels > 3))
    structured = len(measures) > 0 and (
        details.any()
        or np.mean(~unrelated[counted]) > 0.5
        or any(is_lumpy(draft, column, beyond_doubt=True) for column in columns)
    )
    for i in measures:
        unrelated[i] = structured and likely[i] < bar[i] and not is_lumpy(draft, columns[i])
    draft.set_aside([columns[i].name for i in np.flatnonzero(unrelated)], notices.unrelated)


def _is_detail(draft: Draft, column: Column) -> bool:
    """Whether it has other answers than the items of the scales."""
    means = (c for c in draft.columns.values() if c.derived and c.derived.how == "mean")
    if column.kind == "numeric":
        has_points = any(item.kind == "numeric" for item in source_columns(means))
        return not (has_points and is_answer_scale(draft.sampled(column)))
    return not any(item.levels == column.levels for item in source_columns(means))


def _is_questionnaire(draft: Draft) -> bool:
    """Whether the items of means are at least half of the user's columns that count."""
    counted = [column for column in draft.columns.values() if column.in_inertia]
    means = [column for column in counted if column.derived and column.derived.how == "mean"]
    return 2 * len(source_columns(means)) >= len(source_columns(counted))
