"""Recognising a multi-select: a column whose cells list the choices that were ticked."""

from collections import Counter

import pyarrow as pa

from rulecut.data.written.spelling import matches

_SEPARATORS = (";", "|", ",")
_MOST_CHOICES = 60


def text_separator(texts: list[str]) -> str:
    """The mark between choices, if these texts are a few choices in many combinations."""
    for separator in _SEPARATORS:
        if sum(separator in text for text in texts) < 2:
            continue
        lists = [[item.strip() for item in text.split(separator) if item.strip()] for text in texts]
        mentions = Counter(item for items in lists for item in items)
        usual = {item: n for item, n in mentions.most_common(_MOST_CHOICES) if n > 1}
        # In "Paris, France" or "Yes, often", each part keeps its place. A choice moves.
        firsts = {item for items in lists for item in items[:1]}
        moving = firsts & {item for items in lists for item in items[1:]} & set(usual)
        needed = 2 if separator == "," else 1
        if len(moving) >= needed and sum(usual.values()) >= 0.75 * mentions.total():
            return separator
    return ""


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
