from itertools import permutations

import naive_partitions as naive
import numpy as np
import pytest

from rulecut.core.errors import RulecutError
from rulecut.partitions.permutation import permutation_test


def test_against_every_shuffle():
    a, b = [0, 0, 0, 0, 1, 1, 1, 2], [0, 0, 0, 1, 1, 1, 2, 3]
    every = np.array([naive.transfer(a, order) for order in set(permutations(b))])
    result = permutation_test(a, b, permutations=40_000)
    error = 4 / np.sqrt(40_000)
    assert result.transfer == naive.transfer(a, b) == 2
    assert result.p_value == pytest.approx((every <= 2).mean(), abs=error / 2)
    assert result.mean == pytest.approx(every.mean(), abs=error * every.std())
    assert result.quantile_05 == np.quantile(every, 0.05, method="inverted_cdf")


@pytest.mark.parametrize(("n", "p", "q"), [(2_000, 3, 7), (300, 12, 12), (150, 50, 40)])
def test_against_shuffled_labels(n, p, q):
    rng = np.random.default_rng(0)
    a, b = rng.integers(p, size=n), rng.integers(q, size=n)
    shuffled = np.array([naive.transfer(a, rng.permutation(b)) for _ in range(1_500)])
    result = permutation_test(a, b, permutations=1_500)
    error = 4 * np.sqrt(2 / 1_500)
    assert result.mean == pytest.approx(shuffled.mean(), abs=error * shuffled.std())
    assert result.p_value == pytest.approx((shuffled <= result.transfer).mean(), abs=error / 2)


def test_extremes():
    labels = np.arange(300) % 4
    assert permutation_test(labels, labels, permutations=199).p_value == 1 / 200
    fixed = permutation_test(labels, np.zeros(300))
    assert (fixed.transfer, fixed.p_value, fixed.mean, fixed.quantile_05) == (225, 1, 225, 225)
    assert permutation_test(range(20_000), range(20_000), permutations=3).p_value == 1


def test_depends_only_on_the_partitions_and_the_seed(monkeypatch):
    a, b = np.random.default_rng(1).integers(5, size=(2, 400))
    result = permutation_test(a, b, random_state=5)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert permutation_test(-b, a.astype(str), random_state=5) == result
    assert permutation_test(a, b, random_state=6) != result


def test_bad_count():
    with pytest.raises(RulecutError, match="permutations must be at least 1"):
        permutation_test([0, 1], [0, 1], permutations=0)
