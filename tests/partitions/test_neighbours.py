import naive_partitions as naive
import numpy as np
import pandas as pd
import pytest

from rulecut.core.errors import RulecutError
from rulecut.partitions.compare import INDICES
from rulecut.partitions.neighbours import neighbour_study, sample_neighbours, study_steps


@pytest.mark.parametrize(("start", "k"), [("aabbc", 1), ("aabbc", 4), ("abcd", 3), ("aaaa", 9)])
def test_moves_follow_the_stated_law(start, k):
    sample = sample_neighbours(list(start), k, size=8_000)
    found = [naive.canonical(row) for row in sample.tolist()]
    assert naive.fit_to_law(found, naive.neighbour_law(start, k)) > 1e-3
    assert all(set(row) == set(range(max(row) + 1)) for row in sample.tolist())


def test_no_move_and_one_element():
    assert sample_neighbours([-4, 9, -4], 0, size=2).tolist() == [[0, 1, 0]] * 2
    assert sample_neighbours(["x"], 5, size=2).tolist() == [[0]] * 2


@pytest.mark.parametrize("seed", range(3))
def test_figure_1(reference, seed):
    _, statistics = neighbour_study([20] * 5, study_steps(83), random_state=seed)
    assert statistics["index"].tolist() == list(INDICES) * 16
    both = reference("index_statistics").merge(statistics, on=["k", "index"])
    assert len(both) == 80
    np.testing.assert_allclose(both["mean_y"], both["mean_x"], atol=0.02, rtol=0)
    np.testing.assert_allclose(both["std_y"], both["std_x"], atol=0.02, rtol=0)


def test_stored_partitions():
    table, statistics = neighbour_study([20] * 5, [5, 80], size=30, random_state=1)
    stored, start = table.to_pandas(), naive.labels_of([20] * 5)
    assert stored["sample"].tolist() == list(range(30)) * 2
    assert stored["transfer"].tolist() == [naive.transfer(start, x) for x in stored["labels"]]
    assert (stored["transfer"] <= stored["k"]).all()
    alone, its_statistics = neighbour_study([20] * 5, [80], size=30, random_state=1)
    assert alone.equals(table[30:])
    pd.testing.assert_frame_equal(its_statistics, statistics[6:].reset_index(drop=True))
    assert not alone.equals(neighbour_study([20] * 5, [80], size=30, random_state=2)[0])


def test_no_steps_keep_the_column_types():
    empty, full = neighbour_study([2, 1], []), neighbour_study([2, 1], [1])
    assert (len(empty[0]), len(empty[1])) == (0, 0)
    assert empty[0].schema == full[0].schema
    assert empty[1].dtypes.equals(full[1].dtypes)


def test_study_steps():
    assert study_steps(-1) == study_steps(0) == []
    assert study_steps(3) == [1, 2, 3]
    assert study_steps(5) == [5]
    assert study_steps(83) == list(range(5, 81, 5))
    assert study_steps(105) == list(range(10, 101, 10))
    assert study_steps(32_500) == list(range(2_000, 32_001, 2_000))


def test_limits():
    with pytest.raises(RulecutError, match="50,000 elements"):
        neighbour_study([10**8, 1], [5])
    with pytest.raises(RulecutError, match="stored labels"):
        neighbour_study([50_000], range(21))
    with pytest.raises(RulecutError, match="stored labels"):
        sample_neighbours([0, 1], 1, size=10**8)
    with pytest.raises(RulecutError, match="size must be at least 2"):
        neighbour_study([5], [1], size=1)
    with pytest.raises(RulecutError, match="k must be at least 0"):
        sample_neighbours([0, 1], -1)
