"""The limits of the public functions, and the check on the class sizes that they take."""

from collections.abc import Iterable
from itertools import islice

import numpy as np

from rulecut.core.errors import RulecutError
from rulecut.core.limits import whole_number

MAX_ELEMENTS = 999_999_999
MAX_CLASSES = 1_000_000
MAX_LABELS = 100_000_000
"""In all the random partitions that one call returns."""
MAX_WORK = 10**9
"""The cells or moves that one call may draw, which take about half a minute."""


def class_sizes(sizes: Iterable[int]) -> tuple[int, ...]:
    """The sizes as Python integers, in the order given."""
    if isinstance(sizes, str) or not np.iterable(sizes):
        raise RulecutError(f"sizes must be a list of class sizes, such as [5, 5], not {sizes!r}.")
    if len(given := list(islice(sizes, MAX_CLASSES + 1))) > MAX_CLASSES:
        raise RulecutError(f"sizes may list at most {MAX_CLASSES:,} classes.")
    checked = tuple(whole_number(size, "A class size", least=1) for size in given)
    if not checked:
        raise RulecutError("sizes is empty: a partition has at least one class.")
    whole_number(sum(checked), "The sum of the class sizes", most=MAX_ELEMENTS)
    return checked
