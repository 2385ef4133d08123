"""Nominal columns at and above the number of levels for which every grouping is tried."""

import naive
import naive_methods as slow
import numpy as np
import pandas as pd
import pytest

from rulecut.cluster.grow.divclus import divclus
from rulecut.cluster.grow.grouping_kernels import EXACT_LEVELS, best_grouping, grouping_block
from rulecut.cluster.space.space import as_space
from rulecut.core.errors import RulecutNotice


def many_levels(seed, levels, rows=600):
    """Levels of unequal sizes at random places. Only they can part the two-sided noise well."""
    rng = np.random.default_rng(seed)
    codes = np.r_[np.arange(levels), rng.choice(levels, rows, p=rng.dirichlet(np.ones(levels)))]
    width = [2, 4, 8, 16][seed % 4]
    numbers = rng.normal(size=(levels, width))[codes] + rng.normal(size=(len(codes), width))
    return pd.DataFrame(numbers).add_prefix("x").assign(level=pd.Categorical(codes))


def share_of_the_optimum(frame, least=1):
    Z, weights = naive.embed(frame), np.ones(len(frame))
    tree = divclus(as_space(frame), 2, min_cluster_size=least)
    assert min(tree.sizes) >= least
    found = slow.between(Z, weights, tree.predict(frame) == 0)
    return tree, found / slow.best_gain(Z, weights, frame, least)


@pytest.mark.parametrize("seed", range(4))
def test_exact_up_to_the_limit(seed):
    tree, share = share_of_the_optimum(many_levels(seed, EXACT_LEVELS))
    assert not tree.heuristic
    assert share == pytest.approx(1, abs=1e-9)


@pytest.mark.parametrize("least", [1, 280])
def test_the_heuristic_loses_little(least):
    tables = (many_levels(seed, EXACT_LEVELS + 1) for seed in range(20))
    shares = [share_of_the_optimum(frame, least)[1] for frame in tables]
    assert np.mean(shares) > 0.99
    assert min(shares) > 0.95


@pytest.mark.parametrize("levels", [20, 33, 200])
def test_the_heuristic_finds_a_planted_grouping_and_says_what_it_is(levels):
    rng = np.random.default_rng(levels)
    codes = np.arange(levels * 20) % levels
    side = rng.permutation(levels)[codes] % 2
    numbers = side[:, None] + rng.normal(0, 0.5, (len(side), 3))
    frame = pd.DataFrame(numbers).assign(level=pd.Categorical(codes))
    with pytest.warns(RulecutNotice, match="'level' is heuristic"):
        tree = divclus(as_space(frame), 2)
    assert tree.heuristic == ("level",)
    assert slow.same_partition(tree.predict(frame), side)


@pytest.mark.parametrize("levels", [64, 65, 150])
def test_the_gain_of_many_levels_is_that_of_their_grouping(levels):
    """Some coordinates are shared by few levels, and some by all."""
    rng = np.random.default_rng(levels)
    weights = rng.lognormal(size=levels)
    means = rng.random((levels, 40)) * (rng.random((levels, 40)) < np.linspace(0.02, 1, 40))
    metric = np.r_[0, 0, 0, rng.random(39), 0]
    sums = np.column_stack([np.ones(levels), weights, weights, means * weights[:, None]])
    sums, yes = np.insert(sums, 5, 0, axis=0), np.zeros(levels + 1, bool)
    block = grouping_block(levels + 1)
    gain = best_grouping(sums, sums.sum(axis=0), metric, 1.0, EXACT_LEVELS, block, yes)
    expected = slow.between(means * np.sqrt(metric[3:]), weights, np.delete(yes, 5))
    assert gain == pytest.approx(expected, rel=1e-10) and gain > 0
