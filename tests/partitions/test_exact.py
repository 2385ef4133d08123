import naive_partitions as naive
import pandas as pd
import pytest

from rulecut.core.errors import RulecutError
from rulecut.partitions.compare import compare
from rulecut.partitions.exact import (
    enumerate_study,
    index_extremes,
    is_enumerable,
    transfer_distribution,
)


@pytest.mark.parametrize("sizes", ["5 5", "4 3 2 2 1", "10 10"])
def test_reference_counts(reference, sizes):
    counts = reference("transfer_counts").set_index("sizes").loc[sizes, "count"]
    assert transfer_distribution(map(int, sizes.split())) == counts.tolist()


def test_reference_extremes(reference):
    expected = reference("index_extremes").set_index(["k", "index"])
    found = index_extremes([5, 5]).set_index(["k", "index"]).loc[expected.index]
    pd.testing.assert_frame_equal(found, expected, atol=5.1e-5, rtol=0)


@pytest.mark.parametrize("sizes", [[1], [2], [1, 2], [6], [1] * 5, [2, 3, 1], [3, 3]])
def test_against_every_partition(sizes):
    start = naive.labels_of(sizes)
    every = pd.DataFrame(compare(start, other) for other in naive.all_partitions(sum(sizes)))
    counts, extremes = enumerate_study(sizes)
    assert counts == every["transfer"].value_counts().sort_index().tolist()
    long = every.rename(columns={"transfer": "k"}).melt("k", var_name="index")
    expected = long.groupby(["k", "index"])["value"].agg(["min", "max"])
    pd.testing.assert_frame_equal(extremes.set_index(["k", "index"]).sort_index(), expected)


def test_counts_past_64_bits():
    counts = transfer_distribution([28, 2])
    assert max(counts) > 2**63
    assert sum(counts) == naive.bell(30)
    assert {type(count) for count in counts} == {int}


@pytest.mark.parametrize(
    ("sizes", "tables"), [([5, 5], 339), ([4, 3, 2, 2, 1], 48_034), ([1] * 9, naive.bell(9))]
)
def test_the_budget_counts_tables(sizes, tables):
    assert is_enumerable(sizes, max_tables=tables)
    assert not is_enumerable(sizes, max_tables=tables - 1)
    with pytest.raises(RulecutError, match=f"max_tables = {tables - 1:,}"):
        transfer_distribution(sizes, max_tables=tables - 1)


@pytest.mark.parametrize("sizes", [[20] * 5, [1] * 70, [10**8, 5], [1] * 100_000])
def test_refusal(sizes):
    with pytest.raises(RulecutError, match="too many for an exact enumeration"):
        index_extremes(sizes)


@pytest.mark.parametrize("sizes", [[], [3, 0], [-1], [2.5], [True], "55", 5, None, [10**9]])
def test_bad_sizes(sizes):
    with pytest.raises(RulecutError, match="size"):
        transfer_distribution(sizes)
