"""Independent random streams from one seed."""

import zlib

import numpy as np

from rulecut.errors import RulecutError


def check_seed(seed: int | None) -> None:
    if seed is not None and (not isinstance(seed, int | np.integer) or seed < 0):
        raise RulecutError(f"random_state must be a whole number from 0 up, not {seed!r}.")


def stream(seed: int | None, purpose: str, *numbers: int) -> np.random.Generator:
    """The generator for one task, the same whichever other tasks run. ``None`` is a fresh seed."""
    check_seed(seed)
    key = (zlib.crc32(purpose.encode()), *numbers)
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=key))
