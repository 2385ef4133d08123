"""Independent random streams from one seed."""

import zlib
from typing import TypeAlias

import numpy as np

from rulecut.core.limits import whole_number

Seed: TypeAlias = int | np.random.RandomState | np.random.Generator | None
"""What ``random_state`` may be. ``None`` gives a fresh result on each call."""


def as_seed(random_state: Seed) -> int | None:
    """The whole number that stands for ``random_state``. A generator is advanced by one draw."""
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31 - 1))
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(2**31 - 1))
    _check(random_state)
    return None if random_state is None else int(random_state)


def fixed_seed(random_state: Seed) -> int:
    """As `as_seed`, for work that must draw the same numbers twice."""
    seed = as_seed(random_state)
    return int(np.random.default_rng().integers(2**63)) if seed is None else seed


def _check(seed: int | None) -> None:
    if seed is not None:
        whole_number(seed, "random_state")


def stream(seed: int | None, *task: str | int) -> np.random.Generator:
    """The generator for one task, the same whichever other tasks run. ``None`` is a fresh seed."""
    _check(seed)
    key = [zlib.crc32(part.encode()) if isinstance(part, str) else part for part in task]
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=key))
