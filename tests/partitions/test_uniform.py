import naive_partitions as naive
import numpy as np
import pytest
from scipy import stats
from scipy.special import gammaln, softmax

from rulecut.core.compute.compiler import compiler
from rulecut.core.errors import RulecutError
from rulecut.partitions import occupancy
from rulecut.partitions.exact import transfer_distribution
from rulecut.partitions.occupancy import binomial
from rulecut.partitions.uniform import BLOCK_SIZE, draw_transfers, sample_partitions

LEVEL = 1e-3


@pytest.mark.parametrize("n", [2, 3, 6])
def test_partitions_are_uniform(n):
    sample = list(map(tuple, sample_partitions(n, size=50_000).tolist()))
    assert naive.fit_to_law(sample, dict.fromkeys(naive.all_partitions(n), 1)) > LEVEL


def test_mean_number_of_classes():
    classes = sample_partitions(200, size=5_000).max(axis=1) + 1
    assert stats.ttest_1samp(classes, naive.bell(201) / naive.bell(200) - 1).pvalue > LEVEL


def test_one_element():
    assert sample_partitions(1, size=2).tolist() == [[0], [0]]
    assert not draw_transfers([1], range(1)).any()


@compiler(occupancy.__file__)
def fill_binomials(rng, trials, chance, out):
    for i in range(len(out)):
        out[i] = binomial(rng, trials, chance)


@pytest.mark.parametrize(
    ("trials", "chance"),
    [(1, 0.3), (19, 0.5), (20, 0.5), (40, 0.9), (10**6, 2e-7), (900, 0.012), (80_000, 0.7)],
)
def test_binomial(trials, chance):
    sample = np.empty(300_000, np.int64)
    fill_binomials(np.random.default_rng(0), trials, chance, sample)
    law = stats.binom.pmf(np.arange(min(trials, 80_000) + 1), trials, chance)
    assert naive.fit_to_law(sample.tolist(), dict(enumerate(law))) > LEVEL


@pytest.mark.parametrize("sizes", [[5, 5], [4, 3, 2, 2, 1], [10, 10], [1] * 7, [25], [15, 1, 1]])
def test_draws_follow_the_exact_distribution(sizes):
    law = dict(enumerate(transfer_distribution(sizes)))
    assert naive.fit_to_law(draw_transfers(sizes, range(200)).tolist(), law) > LEVEL


@pytest.mark.parametrize(
    "sizes", [[20] * 5, [81], [400, 90, 3], [100] * 15, [6_000, 5_000], [3] * 40]
)
def test_draws_follow_the_naive_sampler(sizes):
    expected = naive.uniform_transfers(sizes, 4_000, np.random.default_rng(0))
    assert naive.same_law(draw_transfers(sizes, range(20)), expected) > LEVEL


def test_batches_follow_the_exact_law_of_the_largest_class():
    """From one class, θ is n less the largest class; such partitions have a known count."""
    n = 300

    def at_most(largest):
        ways = [1]
        for m in range(n):
            choices, total = 1, 0
            for mates in range(min(m + 1, largest)):
                total += choices * ways[m - mates]
                choices = choices * (m - mates) // (mates + 1)
            ways.append(total)
        return ways[n]

    counts = [at_most(largest) for largest in range(32)]
    law = {n - largest: counts[largest] - counts[largest - 1] for largest in range(1, 32)}
    assert naive.fit_to_law(draw_transfers([n], range(300)).tolist(), law) > LEVEL


def test_a_million_elements_follow_the_poisson_limit():
    n = 1_000_000
    urns = np.arange(80_000, 100_000)
    weights = softmax(n * np.log(urns) - gammaln(urns + 1))
    cumulative = [weights @ stats.poisson.cdf(top, n / urns) ** urns for top in range(20, 50)]
    law = dict(zip(n - np.arange(21, 50), np.diff(cumulative), strict=True))
    assert naive.fit_to_law(draw_transfers([n], range(20)).tolist(), law) > LEVEL


def test_draws_depend_only_on_the_seed_and_the_block(monkeypatch):
    whole = draw_transfers([300, 20, 50], range(5), random_state=7)
    assert len(whole) == 5 * BLOCK_SIZE
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    shards = [range(2), range(2, 2), range(2, 5)]
    parts = [draw_transfers([20, 50, 300], shard, random_state=7) for shard in shards]
    assert np.array_equal(np.concatenate(parts), whole)
    assert len({block.tobytes() for block in whole.reshape(5, -1)}) == 5
    assert not np.array_equal(draw_transfers([300, 20, 50], range(5), random_state=8), whole)


def test_bad_arguments():
    for blocks in (3, range(-1, 2)):
        with pytest.raises(RulecutError, match="blocks"):
            draw_transfers([5], blocks)
    with pytest.raises(RulecutError, match="n must be at least 1"):
        sample_partitions(0)
    with pytest.raises(RulecutError, match="random_state"):
        sample_partitions(3, random_state=-1)
