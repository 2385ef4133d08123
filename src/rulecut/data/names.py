"""Finding columns by what the user calls them: a name, a near spelling, or a pattern."""

from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any, TypeVar

from rulecut.core.errors import RulecutError
from rulecut.core.options import option
from rulecut.core.phrases import choices, listing
from rulecut.data.written.spelling import text_key

_Value = TypeVar("_Value")


def name_key(name: object) -> str:
    """What is left of a name when case, spaces and underscores are set aside."""
    return text_key(name).replace(" ", "").replace("_", "")


def match_name(name: object, names: Sequence[str]) -> str | None:
    """The column called ``name``: exactly, or else when case and spacing are set aside."""
    if str(name) in names:
        return str(name)
    key = name_key(name)
    close = [other for other in names if name_key(other) == key]
    if len(close) > 1:
        raise RulecutError(f"{name!r} could be any of the columns {listing(close)}.")
    return close[0] if close else None


def find_names(given: object, names: Sequence[str], keyword: str) -> list[str]:
    """The column of that name or, if there is none, the columns that match it as a pattern.

    ``keyword`` is the option that gave it, for the message if nothing matches.

    Examples
    --------
    >>> find_names("q*", ["age", "q1", "q2"], "use"), find_names("q*", ["q*", "q1"], "use")
    (['q1', 'q2'], ['q*'])
    """
    if (found := match_name(given, names)) is not None:
        return [found]
    # Brackets are common in the names of a survey, so they first stand for themselves.
    for pattern in (str(given).replace("[", "[[]"), str(given)):
        for key in (str, text_key):
            if matched := [name for name in names if fnmatchcase(key(name), key(pattern))]:
                return matched
    verb = "matches" if "*" in str(given) else "is"
    raise RulecutError(
        f"{option(keyword)} names {given!r}, which {verb} no column. {choices(given, names)}"
    )


def find_name(given: object, names: Sequence[str], keyword: str) -> str:
    """As `find_names`, for an option that takes one column."""
    found = find_names(given, names, keyword)
    if len(found) > 1:
        raise RulecutError(f"{option(keyword)} takes one column, not {listing(found)}.")
    return found[0]


def by_column(given: Mapping[Any, _Value], names: Sequence[str], keyword: str) -> dict[str, _Value]:
    """Values by column, from values by name or pattern. A name wins, then the longer pattern.

    Examples
    --------
    >>> by_column({"q2": 5, "q*": 2}, ["age", "q1", "q2"], "column_weights")
    {'q1': 2, 'q2': 5}
    """
    claims: dict[str, dict[float, _Value]] = {}
    for key, value in given.items():
        rank = len(str(key)) if match_name(key, names) is None else float("inf")
        for name in find_names(key, names, keyword):
            if claims.setdefault(name, {}).setdefault(rank, value) != value:
                raise RulecutError(f"{option(keyword)} names column {name!r} twice.")
    return {name: claims[name][max(claims[name])] for name in names if name in claims}
