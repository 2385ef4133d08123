"""What rulecut says about the user's input, as Python's errors and warnings."""

from rulecut.core.passwords import redacted

ERROR_MARK = "rulecut: error: "


class RulecutError(ValueError):
    """The input or an option cannot be used. The message says why, and what to change.

    Examples
    --------
    >>> from rulecut import DivClus
    >>> DivClus(2).fit([[1], [1]])
    Traceback (most recent call last):
    rulecut.core.errors.RulecutError: The table has no usable column: no column varies.
    """

    def __init__(self, message: str = "") -> None:
        super().__init__(redacted(message))


class RulecutNotice(UserWarning):
    """Something that rulecut decided, left out or approximated.

    Examples
    --------
    >>> import warnings
    >>> with warnings.catch_warnings():
    ...     warnings.simplefilter("ignore", RulecutNotice)
    """
