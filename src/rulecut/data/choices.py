"""A multi-select: a column whose cells list the choices that were ticked."""

from collections import Counter, defaultdict
from itertools import pairwise

import pyarrow as pa

from rulecut.data.columns import Notation
from rulecut.data.written.spelling import matches

_SEPARATORS = (";", "|", ",", " ")
_MOST_CHOICES = 60


def split_choices(cell: str, notation: Notation) -> list[str]:
    """The choices in a cell, as they are written there.

    >>> written = Notation(separator=",", whole_choices=("Web (news, ads)",))
    >>> split_choices("Radio, Web (news, ads)", written)
    ['Radio', 'Web (news, ads)']
    """
    mark = notation.separator or ","
    parts = cell.split(mark)
    items, choices, start = [part.strip(" ") for part in parts], [], 0
    wholes = [whole.split(mark) for whole in notation.whole_choices]
    wholes = [[x.strip(" ") for x in whole] for whole in wholes if whole[0] in cell]
    while start < len(parts):
        size = max((len(x) for x in wholes if items[start : start + len(x)] == x), default=1)
        choices.append(mark.join(parts[start : start + size]).strip(" "))
        start += size
    return [choice for choice in choices if choice]


def list_notation(texts: list[str]) -> Notation | None:
    """How the choices are written, if these texts are a few choices in many combinations."""
    for separator in _SEPARATORS:
        parts = Counter(part.strip() for text in texts for part in text.split(separator))
        if sum(separator in text for text in texts) < 2:
            continue
        if 2 * sum(n for _, n in parts.most_common(2 * _MOST_CHOICES)) < parts.total():
            continue  # Names and sentences need no closer look.
        wholes = _whole_choices(texts) if separator == "," else ()
        notation = Notation(separator=separator, whole_choices=wholes)
        lists = [split_choices(text, notation) for text in texts]
        mentions = Counter(item for items in lists for item in items)
        usual = {item: n for item, n in mentions.most_common(_MOST_CHOICES) if n > 1}
        alone = {items[0] for items in lists if len(items) == 1}
        if separator == " ":
            # Any phrase has spaces, but few of its words also stand alone.
            if 2 * len(alone) < len(usual) or len(texts) <= len(mentions):
                continue
            lists = [items for items in lists if len(items) > 1]
        # In "Paris, France" or "North East", each part keeps its place. A choice moves.
        firsts = {item for items in lists for item in items[:1]}
        moving = firsts & {item for items in lists for item in items[1:]} & set(usual)
        needed = 2 if separator in ", " else 1
        if len(moving) >= needed and sum(usual.values()) >= 0.75 * mentions.total():
            return notation
    return None


def _whole_choices(texts: list[str]) -> tuple[str, ...]:
    """The choices that hold commas: their parts are in brackets, or never stand apart."""
    lists = [text.split(",") for text in texts]
    after, before = defaultdict(set), defaultdict(set)
    for parts in lists:
        for one, other in pairwise(["", *(part.strip() for part in parts), ""]):
            after[one].add(other)
            before[other].add(one)
    capitals = not any(item[:1].islower() for item in after[""])
    wholes: Counter[str] = Counter()
    for parts in lists:
        choices = parts[:1]
        for one, other in pairwise(parts):
            a, b = one.strip(), other.strip()
            bound = (after[a] == {b} and before[b] == {a}) or (capitals and b[:1].islower())
            if choices[-1].count("(") > choices[-1].count(")") or (bound and "" not in after[a]):
                choices[-1] += f",{other}"
            else:
                choices.append(other)
        wholes.update(choice.strip() for choice in choices if "," in choice)
    return tuple(sorted(sorted(wholes, key=lambda x: (-wholes[x], x))[:_MOST_CHOICES]))


def code_lists(texts: pa.Array) -> list[list[int]]:
    """The codes of each text, if all could be lists such as 1,3 and some have several."""
    if not matches(texts, r"[1-9]\d?(?:, ?[1-9]\d?)*").all():
        return []
    lists = [[int(code) for code in text.split(",")] for text in texts.to_pylist()]
    distinct = all(len(set(codes)) == len(codes) for codes in lists)
    return lists if distinct and any(len(codes) > 1 for codes in lists) else []


def are_choices(lists: list[list[int]], comma_is_decimal: bool) -> bool:
    """Whether lists of one or two codes are likelier choices than decimals."""
    pairs = {(codes[0], codes[1]) for codes in lists if len(codes) == 2}
    seconds = {second for _, second in pairs}
    rising = all(first < second for first, second in pairs)
    codes = {code for codes in lists for code in codes}
    if not rising or seconds <= {25, 5, 75} or max(codes) > 2 * len(codes):
        return False
    return len(pairs) >= (8 if comma_is_decimal else 2 if len(pairs) < len(lists) else 4)
