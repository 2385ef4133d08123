"""What rulecut says about the user's input: errors and notices."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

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
