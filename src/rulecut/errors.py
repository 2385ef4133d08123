"""What rulecut says about the user's input: errors, notices and stated limits."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

MAX_COLUMNS = 2_000
MAX_LEVELS = 1_000
MAX_TOTAL_LEVELS = 4_000
MAX_CLUSTERS = 200

ERROR_MARK = "rulecut: error: "


class RulecutError(ValueError):
    """Base of every error about the user's input."""


class RulecutNotice(UserWarning):
    """Something that rulecut decided, left out or approximated."""


def notify(message: str) -> None:
    warnings.warn(message, RulecutNotice, stacklevel=3)


@contextmanager
def collect_notices() -> Iterator[list[str]]:
    """Hold back the notices of a block. The list is filled, without repeats, when it ends."""
    notices: list[str] = []
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", RulecutNotice)
        yield notices
    for item in caught:
        if not issubclass(item.category, RulecutNotice):
            warnings.warn_explicit(item.message, item.category, item.filename, item.lineno)
        elif str(item.message) not in notices:
            notices.append(str(item.message))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def joined(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def listing(names: Iterable[object], most: int = 8) -> str:
    """Quote the first few names, and count the rest."""
    quoted = [repr(name) for name in names]
    rest = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def choices(name: object, known: Iterable[str]) -> str:
    """A sentence that points from an unknown name to the known ones."""
    known = list(known)
    close = get_close_matches(str(name), known, n=1)
    return f"Did you mean {close[0]!r}?" if close else f"Choose from {listing(known, 20)}."
