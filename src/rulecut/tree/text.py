"""Conditions as a person reads them."""

import json
import math
import re
from collections.abc import Iterable, Sequence

from rulecut.data.columns import Column, Derivation, quantity_text
from rulecut.tree.clauses import without_new_gaps
from rulecut.tree.questions import Condition, moment_text

# Text that could be taken for part of the rule around it goes in quotes.
_AMBIGUOUS = re.compile(r'^[ (]| $|^$|[{},"≤≥≠<>=]|(^| )(and|or|not|in|is)( |$)')
_LIKE_A_BOUND = re.compile(r"[-+.\d][-+.:e \d]*(UTC)?")


def rule_text(conditions: Sequence[Condition], *, complete: bool = False) -> str:
    parts = [alternatives(condition, complete=complete) for condition in conditions]
    texts = [
        f"({' or '.join(part)})" if len(part) > 1 and len(parts) > 1 else " or ".join(part)
        for part in parts
    ]
    return " and ".join(texts) or "all rows"


def clauses_text(clauses: Sequence[Sequence[Condition]], *, complete: bool = False) -> str:
    """The rule of a cluster whose rows meet any one of several clauses."""
    if len(clauses) > 1 and not complete:
        clauses = without_new_gaps(clauses) or clauses
    texts = [rule_text(clause, complete=complete) for clause in clauses]
    if len(texts) <= 1:
        return texts[0] if texts else "no rows"
    parts = (sum(len(alternatives(c, complete=complete)) for c in clause) for clause in clauses)
    return " or ".join(f"({t})" if n > 1 else t for t, n in zip(texts, parts, strict=True))


def condition_text(condition: Condition) -> str:
    return " or ".join(alternatives(condition))


def alternatives(condition: Condition, *, complete: bool = False) -> list[str]:
    """The ways to meet a condition.

    Unless ``complete``, missing values and new levels are named only if training had them.
    """
    column = condition.column
    name = _quoted(column.title, always=bool(_LIKE_A_BOUND.fullmatch(column.title)))
    if column.derived and column.title.isprintable():
        name = column.title  # It reads as a formula, with commas and brackets of its own.
    if column.is_box and not complete and bool(condition.codes) != condition.missing:
        return [f"{name} is {'not ' * condition.missing}ticked"]
    if column.derived and column.derived.how == "choice":
        name = _quoted(column.derived.sources[0].title)
        known = [_choice_text(condition, name, column.derived)] if condition.codes else []
    elif column.edges:
        known = [_range_text(run, name) for run in condition.bins()]
    elif column.is_categorical:
        known = [_levels_text(condition, name)] if condition.codes else []
    else:
        known = [_range_text(condition, name)] if condition.low < condition.high else []
    extra = []
    if condition.missing and (complete or column.has_missing or not known):
        extra.append("missing")
    takes_new = column.is_categorical and not (column.edges or column.derived)
    if condition.unseen and ((takes_new and complete) or not (known or extra)):
        extra.append("new")
    if extra and known and known[0].startswith((f"{name} ≠", f"{name} not in")):
        extra[0] = f"is {extra[0]}"  # "x ≠ a or missing" would read as neither.
    return [*known, *extra] if known else [f"{name} is {extra[0]}", *extra[1:]]


def _choice_text(condition: Condition, name: str, derivation: Derivation) -> str:
    if not condition.other_codes:
        return f"{name} is known"
    (code,) = condition.codes
    verb = "includes" if condition.column.levels[code] else "does not include"
    choice = derivation.sources[0].level_title(derivation.spellings[0])
    return f"{name} {verb} {_quoted(choice)}"


def _range_text(condition: Condition, name: str) -> str:
    is_date = condition.column.kind == "date"
    zone = " UTC" if is_date and condition.column.notation.timezone else ""

    def show(value: float) -> str:
        return moment_text(value) + zone if is_date else quantity_text(condition.column, value)

    above, mirrored, below = ("≥", "≤", "<") if is_date else (">", "<", "≤")
    if math.isinf(condition.low) and math.isinf(condition.high):
        return f"{name} is known"
    if condition.column.flag:
        passing = [value for value in (0, 1) if condition.low < value <= condition.high]
        if len(passing) == 1:
            return f"{name} = {_quoted(condition.column.level_title(passing[0]))}"
    if math.isinf(condition.low):
        return f"{name} {below} {show(condition.high)}"
    if math.isinf(condition.high):
        return f"{name} {above} {show(condition.low)}"
    return f"{show(condition.low)} {mirrored} {name} {below} {show(condition.high)}"


def _levels_text(condition: Condition, name: str) -> str:
    column, codes, others = condition.column, condition.codes, condition.other_codes
    if len(codes) == 1:
        return f"{name} = {_levels(column, codes)}"
    if not others:
        return f"{name} is known"
    if column.kind == "ordinal":
        first, last = _levels(column, [min(codes)]), _levels(column, [max(codes)])
        if min(codes) == 0:
            return f"{name} ≤ {last}"
        if max(codes) == len(column.levels) - 1:
            return f"{name} ≥ {first}"
        return f"{first} ≤ {name} ≤ {last}"
    if not condition.unseen or len(codes) <= len(others):
        return f"{name} in {{{_levels(column, codes)}}}"
    if len(others) == 1:
        return f"{name} ≠ {_levels(column, others)}"
    return f"{name} not in {{{_levels(column, others)}}}"


def _levels(column: Column, codes: Iterable[int]) -> str:
    return ", ".join(_quoted(column.level_title(column.levels[code])) for code in sorted(codes))


def _quoted(text: str, *, always: bool = False) -> str:
    """Plain text as it is, and other text as a JSON string with invisible characters escaped."""
    brackets = "".join(re.findall(r"[()]", text)).replace("()", "")
    if text.isprintable() and not (always or brackets or _AMBIGUOUS.search(text)):
        return text
    return '"' + "".join(json.dumps(c, ensure_ascii=not c.isprintable())[1:-1] for c in text) + '"'
