import naive_partitions as naive
import pytest

from rulecut.core import store
from rulecut.core.errors import RulecutError
from rulecut.partitions.critical import critical_value, distributions
from rulecut.partitions.exact import transfer_distribution
from rulecut.partitions.uniform import draw_transfers

BALANCED = [20] * 5


def test_mixed_12():
    result = critical_value([4, 3, 2, 2, 1], alpha=0.1)
    assert (result.k, result.exact, result.decided, result.draws) == (4, True, True, 0)
    assert result.interval == (result.probability,) * 2 == (193_498 / 4_213_597,) * 2
    percent = (100 * result.distribution()["cumulative"]).round(1)
    assert percent.tolist() == [0, 0, 0, 0.5, 4.6, 24.2, 68.6, 98.6, 100]


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.slow
def test_balanced_100(seed):
    result = critical_value(BALANCED, random_state=seed)
    assert (result.k, result.exact, result.decided) == (83, False, True)
    assert result.interval[0] < result.probability < result.interval[1] <= 0.05
    table = result.distribution().set_index("k")
    assert table.loc[83, "cumulative"] == result.probability
    assert table["cumulative"].iloc[[0, -1]].tolist() == [0, 1]
    assert table["count"].isna().all()


@pytest.mark.parametrize("alpha", [0.001, 0.05, 0.1, 0.5, 0.95])
@pytest.mark.parametrize("sizes", [[5, 5], [4, 3, 2, 2, 1], [2, 1]])
def test_sampling_finds_the_exact_value(sizes, alpha):
    exact = critical_value(sizes, alpha=alpha)
    sampled = critical_value(sizes, alpha=alpha, max_tables=0)
    assert (sampled.k, sampled.exact, sampled.decided) == (exact.k, False, True)
    assert sampled.interval[0] <= exact.probability <= sampled.interval[1]


def test_alpha_on_a_step_and_below_the_first():
    assert critical_value([3], alpha=0.2).k == 0  # One of the five partitions.
    none = critical_value([3], alpha=0.19)
    assert (none.k, none.probability, none.decided) == (-1, 0, True)


@pytest.mark.parametrize("cap", [1, 1_000, 5_000])
def test_the_cap_leaves_it_undecided(cap):
    result = critical_value(BALANCED, max_draws=cap)
    assert (result.draws, result.decided, sum(result.tally)) == (cap, False, cap)


@pytest.mark.parametrize("blocks", [0, 1, 5, 40])
def test_shards_never_change_the_answer(blocks):
    options = {"random_state": 3, "max_draws": 20_000}
    drawn = draw_transfers(BALANCED, range(blocks), random_state=3)
    assert critical_value(BALANCED, drawn=drawn, **options) == critical_value(BALANCED, **options)


def test_foreign_draws_are_refused():
    drawn = draw_transfers(BALANCED, range(2), random_state=1)
    with pytest.raises(RulecutError, match="this random_state"):
        critical_value(BALANCED, drawn=drawn)
    with pytest.raises(RulecutError, match="whole blocks"):
        critical_value(BALANCED, drawn=drawn[:-1], random_state=1)


def test_a_large_partition_has_a_short_distribution():
    result = critical_value([600_000, 400_000], max_draws=3_600)
    table = result.distribution().set_index("k")["cumulative"]
    assert len(table) < 30
    assert table[result.k] <= 0.05 < table[result.k + 1]


@pytest.mark.parametrize("n", [10, 23, 24, 30, 44])
def test_counts_come_back_from_parquet_unrounded(tmp_path, n):
    studies = {"exact": critical_value([n]), "sampled": critical_value(BALANCED, max_draws=900)}
    store.write(tmp_path / "d.parquet", "distribution", distributions(studies))
    back = store.read(tmp_path / "d.parquet", "distribution").set_index("study")["count"]
    assert back["exact"].tolist() == transfer_distribution([n])
    assert sum(map(int, back["exact"])) == naive.bell(n)
    assert back["sampled"].isna().all()


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("alpha", value) for value in (0, 1, 5, float("nan"), "0.05")],
        ("max_draws", 0),
        ("max_tables", -1),
        ("random_state", 0.5),
    ],
)
def test_bad_options(name, value):
    with pytest.raises(RulecutError, match=name):
        critical_value([5, 5], **{name: value})
