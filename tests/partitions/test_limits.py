"""Work that would run on is refused at once, and every seed may be a RandomState."""

from itertools import count, repeat

import numpy as np
import pytest

from rulecut.core.errors import RulecutError, RulecutNotice
from rulecut.partitions.compare import compare_all
from rulecut.partitions.critical import critical_value
from rulecut.partitions.neighbours import neighbour_study, sample_neighbours
from rulecut.partitions.permutation import permutation_test
from rulecut.partitions.uniform import draw_transfers, sample_partitions

MANY = np.arange(100_000) % 5_000


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: critical_value([1] * 100_000), "100,000 classes are too many"),
        (lambda: critical_value([1_000] * 1_000), "1,000 classes are too many"),
        (lambda: draw_transfers([10] * 50_000, range(1)), "50,000 classes are too many"),
        (lambda: critical_value(repeat(1)), "at most 1,000,000 classes"),
        (lambda: permutation_test(MANY, MANY, permutations=10**7), "at most 10,000"),
        (lambda: sample_partitions(10**5, size=10**4), "size must be at most 1,000"),
        (lambda: sample_neighbours([0, 1], 10**7, size=10**4), "number of moves"),
        (lambda: sample_neighbours([0, 1], 1, size=10**7), "number of neighbours"),
        (lambda: neighbour_study([2, 2], count()), "at most 1,000 numbers"),
        (lambda: compare_all(np.zeros((100_000, 3), int)), "at most 5,000 partitions"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(RulecutError, match=message):
        call()


def test_draws_stop_at_the_limit_on_work_and_say_so(monkeypatch):
    monkeypatch.setattr("rulecut.partitions.uniform.MAX_WORK", 45 * 4_000)
    with pytest.warns(RulecutNotice, match="from 4,000 draws"):
        found = critical_value([20] * 5)
    assert (found.draws, found.decided) == (4_000, False)


@pytest.mark.parametrize(
    "draw",
    [
        lambda seed: sample_partitions(30, random_state=seed).tolist(),
        lambda seed: sample_neighbours(range(30), 9, size=2, random_state=seed).tolist(),
        lambda seed: neighbour_study([9, 9], [4], size=5, random_state=seed)[0].to_pylist(),
        lambda seed: permutation_test(MANY[:99] % 4, MANY[:99] % 5, random_state=seed),
        lambda seed: critical_value([20] * 5, max_draws=900, random_state=seed),
    ],
)
def test_a_random_state_decides_and_advances(draw):
    state = np.random.RandomState(0)
    first = draw(state)
    assert draw(np.random.RandomState(0)) == first
    assert draw(state) != first
    assert type(draw(None)) is type(first)
