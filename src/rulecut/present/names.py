"""Short names for segments that their user has not named, such as "Low tenure, Fiber optic".

A name says only what is true. It is made of the strongest conditions of the segment's rule, of
levels that all its rows have, and then of what most of them share.
"""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from rulecut.core.phrases import counted
from rulecut.data.columns import Column, quantity_text
from rulecut.data.table import FORMING
from rulecut.prepare.names import own_parts
from rulecut.present.discretion import Discretion
from rulecut.tree.questions import Condition, moment_text

Cell = Mapping[str, Any]

_MOST_PHRASES, _LONGEST_WORDS, _LONGEST_NAME = 3, 32, 85
_APART, _WELL_APART, _FAR_APART = 0.25, 0.5, 1.0
"""From the whole table, in its standard deviations."""
_RARE, _MANY_ROWS, _MOST_ROWS, _ALL_ROWS = 0.02, 0.2, 2 / 3, 1 - 1e-9
_HOW_MUCH, _WHEN = ("low", "lower", "higher", "high"), ("early", "earlier", "later", "recent")
_YES, _NO = {"yes", "true"}, {"no", "false", "none"}
_UNTICKED = re.compile(r"(?i)(not |un)(selected|checked|ticked|mentioned|quoted|chosen)$")
# Levels that say nothing without their column's name.
_VAGUE = re.compile(
    r"(?i)(.{0,2}|[^a-z]*|.*\d.*|yes|true|false|none|(very |strongly |somewhat |neither )?"
    r"(low|medium|high|small|large|good|bad|poor|fair|other|unknown|neutral|never|rarely|"
    r"sometimes|often|always|(dis)?agree.*|(dis)?satisfied.*|(un)?likely.*|"
    r"(not |un)?(selected|checked|ticked|mentioned)))$"
)


class Evidence(NamedTuple):
    """What is known of one segment."""

    rule: Sequence[Condition]
    """The conditions that all its rows meet."""
    cells: Sequence[Cell]
    traits: Sequence[Cell]


def telling_names(
    segments: Sequence[Evidence], columns: Mapping[str, Column], discretion: Discretion
) -> list[str]:
    """A name for each segment, or '' where nothing sets it apart."""
    columns = _briefly_titled(columns)
    segments = [
        each._replace(rule=[_on(columns.get(c.column.name), c) for c in each.rule])
        for each in segments
    ]
    phrases = [_phrases(segment, columns, discretion) for segment in segments]
    counts = [1 if _one_says_all(each, segments) else 2 for each in segments]
    for _ in range(_MOST_PHRASES - 1):
        said = [set(list(own)[:count]) for own, count in zip(phrases, counts, strict=True)]
        counts = [
            min(count + (sum(own <= other.keys() for other in phrases) > 1), _MOST_PHRASES)
            for own, count in zip(said, counts, strict=True)
        ]
    chosen = (
        sorted(_fitting(list(own)[:count]), key=own.__getitem__)
        for own, count in zip(phrases, counts, strict=True)
    )
    names = [("; " if "," in "".join(own) else ", ").join(own) for own in chosen]
    return [name[:1].upper() + name[1:] if name[1:2].islower() else name for name in names]


def _briefly_titled(columns: Mapping[str, Column]) -> dict[str, Column]:
    parts = own_parts([column.title for column in columns.values() if not column.derived])
    return {
        name: replace(column, alias=part)
        if (part := parts.get(column.title, column.title)) != column.title
        else column
        for name, column in columns.items()
    }


def _on(titled: Column | None, condition: Condition) -> Condition:
    alias = (titled or condition.column).alias
    return replace(condition, column=replace(condition.column, alias=alias))


def _fitting(phrases: list[str]) -> list[str]:
    """As many as a line holds, so that no name has to be cut where it is shown."""
    return phrases if len(", ".join(phrases)) <= _LONGEST_NAME else _fitting(phrases[:-1])


def _one_says_all(segment: Evidence, segments: Sequence[Evidence]) -> bool:
    """Whether its rule is one condition, or all its rows have a level that no other segment has."""
    return len(segment.rule) == 1 or any(
        sum(other.cells[place]["value"] > _RARE for other in segments) == 1
        for place, cell in enumerate(segment.cells)
        if _all_have(cell) and cell["role"] in FORMING
    )


def _all_have(cell: Cell) -> bool:
    return (
        cell["kind"] == "share" and cell["value"] > _ALL_ROWS and cell["difference"] >= _FAR_APART
    )


def _phrases(
    segment: Evidence, columns: Mapping[str, Column], discretion: Discretion
) -> dict[str, int]:
    """One for each column, with its place in a name, which follows the order of the rule.

    Those that hold for every row come first, the strongest in front.
    """

    def quotable(cell: Cell) -> bool:
        return discretion.enough(cell["known"]) and discretion.allows(cell["column"], cell["level"])

    by_strength = sorted(segment.cells, key=lambda cell: abs(cell["difference"]))
    cells = {cell["column"]: cell for cell in by_strength}
    sure = {}
    for condition in segment.rule:
        cell = cells.get(condition.column.name)
        strength = abs(cell["difference"]) if cell else 0
        if len(condition.codes) == 1 and len(condition.other_codes) > 1:
            strength = max(strength, _FAR_APART)  # Its cell may be about another level.
        sure[condition.column.name] = _of_condition(condition, cell, discretion), strength
    common = [cell for cell in segment.cells if _all_have(cell) and quotable(cell)]
    for name, found in _of_traits(common, columns):
        sure.setdefault(name, found)
    ranked = dict(sorted(sure.items(), key=lambda item: -item[1][1]))
    for name, found in _of_traits(list(filter(quotable, segment.traits)), columns):
        ranked.setdefault(name, found)
    if not ranked:  # Its clauses have nothing in common, so its averages must speak.
        ranked = dict(_of_traits(list(filter(quotable, by_strength[::-1])), columns, "aside"))
    places = {name: place for place, name in enumerate(sure | ranked)}
    once = {phrase.casefold(): (phrase, places[name]) for name, (phrase, _) in ranked.items()}
    return dict(once.values())


def _of_traits(
    traits: Sequence[Cell], columns: Mapping[str, Column], *also: str
) -> Iterator[tuple[str, tuple[str, float]]]:
    for trait in traits:
        column = columns.get(trait["column"])
        if column and column.role in (*FORMING, *also) and (said := _of_trait(column, trait)):
            yield column.name, (said, abs(trait["difference"]))


def _of_condition(condition: Condition, cell: Cell | None, discretion: Discretion) -> str:
    column, gaps = condition.column, cell["gaps"] if cell else 0
    if column.is_categorical and not condition.codes and not condition.missing:
        return f"other {_words(column)}"
    if column.is_box and bool(condition.codes) != condition.missing:
        return _ticked(column, not condition.missing)
    takes_values = condition.codes if column.is_categorical else condition.low < condition.high
    if gaps > _ALL_ROWS or not takes_values:
        return f"{_words(column)} missing"
    if column.is_categorical:
        said = _of_levels(condition, cell, discretion)
    else:
        said = _of_range(condition, cell)
    return said + " or missing" * (gaps >= _MANY_ROWS)


def _of_range(condition: Condition, cell: Cell | None) -> str:
    column, name = condition.column, _words(condition.column)
    below, above = math.isinf(condition.low), math.isinf(condition.high)
    if below and above:
        return f"{name} known"
    if column.flag or (cell and cell["level"] == "1"):
        return _flag(column, 0 if below else 1)
    side, apart = above - below, cell["difference"] if cell and cell["kind"] == "mean" else 0
    if side * apart >= 0:
        return _amount(column, apart, side)
    bound = condition.low if above else condition.high  # "Higher" would hide that it is low.
    if column.kind == "date":
        return f"{name} {'from' if above else 'before'} {moment_text(bound)}"
    return f"{name} {'over' if above else 'up to'} {quantity_text(column, bound)}"


def _of_levels(condition: Condition, cell: Cell | None, discretion: Discretion) -> str:
    column, codes, name = condition.column, condition.codes, _words(condition.column)
    if not condition.other_codes:
        return f"{name} known"
    if column.edges or (column.kind == "ordinal" and len(codes) > 1):
        side = (max(codes) == len(column.levels) - 1) - (min(codes) == 0)
        rises = cell and (cell["sign"] != "=" or cell["level"] == str(column.levels[-1]))
        if cell and rises and side * cell["difference"] < 0:
            return f"{name} not the {'lowest' if side > 0 else 'highest'}"
        bound = column.levels[min(codes) if side > 0 else max(codes)]
        if side and _is_question(column) and discretion.allows(column.name, bound):
            answer = _answer(column, column.level_title(bound))
            return f"{name}: {answer} or {'more' if side > 0 else 'less'}"
        return _amount(column, 0, side)
    levels, rest = (
        [
            column.level_title(level)
            for code in sorted(own)
            if discretion.allows(column.name, level := column.levels[code])
        ]
        for own in (codes, condition.other_codes)
    )
    if not levels:
        return f"rare {name}"
    if len(codes) == len(rest) == 1 and _UNTICKED.match(levels[0]) and not _VAGUE.match(rest[0]):
        return f"{_short(rest[0])}: no"
    if len(codes) == 1:
        return _level(column, levels[0])
    if len(condition.other_codes) == len(rest) == 1 and (present := _having(name, rest[0], levels)):
        return present
    if len(codes) == len(levels) == 2:
        listed = " or ".join(map(_short, levels))
    elif 0 < len(rest) <= 2:
        listed, levels = f"not {' or '.join(map(_short, rest))}", rest
    else:
        listed = f"{_short(levels[0])} or {counted(len(codes) - 1, 'other')}"
    return f"{name} {listed}" if any(map(_VAGUE.match, levels)) else listed


def _of_trait(column: Column, trait: Cell) -> str:
    name, difference, level = _words(column), trait["difference"], trait["level"]
    if trait["kind"] == "mean" or trait["sign"] != "=":
        side = 1 if difference > 0 else -1
        return _amount(column, difference, side) if abs(difference) >= _APART else ""
    share = trait["value"] if difference > 0 else 1 - trait["value"]
    if column.is_box:
        phrase = _ticked(column, (level is None) != (difference > 0))
    elif level is None:
        phrase = f"{name} {'missing' if difference > 0 else 'known'}"
    elif not column.is_categorical:
        phrase = _flag(column, int(difference > 0))
    elif column.level_title(level).casefold() in _YES:
        phrase = _level(column, "yes" if difference > 0 else "no")
    else:
        phrase = _level(column, column.level_title(level)) if difference > 0 else ""
    if level is not None and not column.is_box and (difference < 0 or not column.is_categorical):
        share = share - trait["gaps"] if column.is_categorical else share * (1 - trait["gaps"])
    if not phrase or share < _MOST_ROWS:
        return ""
    return phrase if share > _ALL_ROWS else f"mostly {phrase}"


def _amount(column: Column, difference: float, side: int) -> str:
    """``side`` is −1 for a rule with only an upper bound, and 1 for one with only a lower bound.

    Between two bounds, only the segment's mean can make it fairly low or high.
    """
    low, lower, higher, high = _WHEN if column.kind == "date" else _HOW_MUCH
    if side:
        sure = side * difference >= _APART
        word = (high if sure else higher) if side > 0 else (low if sure else lower)
    else:
        far = f"fairly {high if difference > 0 else low}"
        word = "mid" if abs(difference) < _WELL_APART else far
    return f"{_words(column)}: {word}" if _is_question(column) else f"{word} {_words(column)}"


def _ticked(box: Column, ticked: bool) -> str:
    return _short(str(box.levels[0])) + ": no" * (not ticked)


def _flag(column: Column, value: int) -> str:
    return _level(column, column.level_aliases.get(str(value), ("no", "yes")[value]))


def _level(column: Column, level: str) -> str:
    name = _words(column)
    if _is_question(column):  # An answer says nothing without its question.
        return f"{name}: {_answer(column, level)}"
    if level.casefold() in _YES | _NO:
        return name if level.casefold() in _YES else f"{name}: no"
    return f"{name} {_short(level)}" if _VAGUE.match(level) else _short(level)


def _answer(column: Column, level: str) -> str:
    """Its words before a comma, such as "Yes", where no other answer starts with those."""
    start, starts = (
        level.split(",")[0],
        [column.level_title(x).split(",")[0] for x in column.levels],
    )
    return _short(start if starts.count(start) == 1 else level)


def _having(name: str, lacking: str, levels: list[str]) -> str:
    """For all levels but one, if that one alone means that something is absent, or is there."""
    if lacking.casefold() in _YES and all(x.casefold().split(" ")[0] in _NO for x in levels):
        return f"{name}: no"
    if lacking.casefold().startswith("no "):
        return f"with {_short(lacking[3:])}"
    denies = any(level.casefold().split(" ")[0] in _NO for level in levels)
    return f"with {name}" if lacking.casefold() in _NO and not denies else ""


def _is_question(column: Column) -> bool:
    return column.title.endswith("?") and not column.derived


def _words(column: Column) -> str:
    """``TotalCharges`` as "Total Charges", and ``total_charges`` as "total charges"."""
    if column.derived and column.derived.how == "choice":
        return _short(column.derived.spellings[0])
    if _is_question(column):  # Questions start alike, and differ in how they end.
        return _short(column.title.rstrip("? ")[::-1])[::-1]
    if column.alias:
        return _short(column.alias)
    return (
        _short(
            re.sub(r"(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Z][a-z])(?=[A-Z][a-z]{2})|_", " ", column.name)
        )
        or column.name
    )


def _short(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _LONGEST_WORDS else text[:_LONGEST_WORDS].rsplit(" ", 1)[0] + "…"
