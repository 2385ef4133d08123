"""Checks on the class sizes, counts and seeds that the public functions take."""

from collections.abc import Iterable
from numbers import Integral

import numpy as np

from rulecut.errors import RulecutError

MAX_ELEMENTS = 999_999_999


def whole_number(value: object, name: str, *, least: int = 0, most: int | None = None) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise RulecutError(f"{name} must be a whole number, not {value!r}.")
    number = int(value)
    if number < least:
        raise RulecutError(f"{name} must be at least {least:,}, not {number:,}.")
    if most is not None and number > most:
        raise RulecutError(f"{name} must be at most {most:,}, not {number:,}.")
    return number


def class_sizes(sizes: Iterable[int]) -> tuple[int, ...]:
    """The sizes as Python integers, in the order given."""
    if isinstance(sizes, str) or not np.iterable(sizes):
        raise RulecutError(f"sizes must be a list of class sizes, such as [5, 5], not {sizes!r}.")
    checked = tuple(whole_number(size, "A class size", least=1) for size in sizes)
    if not checked:
        raise RulecutError("sizes is empty: a partition has at least one class.")
    whole_number(sum(checked), "The sum of the class sizes", most=MAX_ELEMENTS)
    return checked


def stream(random_state: int, *key: int) -> np.random.Generator:
    """The generator of one piece of work. Different keys give independent streams."""
    seed = whole_number(random_state, "random_state")
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=key))
