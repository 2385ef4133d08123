from dataclasses import replace

import naive
import naive_methods as slow
import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_blobs
from sklearn.tree import DecisionTreeRegressor

from rulecut.cluster.grow.divclus import divclus
from rulecut.cluster.space.space import as_space, embed
from rulecut.core.errors import RulecutError, RulecutNotice
from rulecut.data.table import as_table


def assert_greedy(tree, k, Z, weights, asked, least=1):
    """Each split gains what it says, and as much as the best question in any leaf."""
    counted = weights > 0
    Z, weights, asked = Z[counted], weights[counted], asked[counted]
    percent, best, labels = 100 / slow.inertia(Z, weights), {}, np.zeros(len(Z), int)
    for size in range(1, k):
        for label in set(range(size)) - set(best):
            rows = labels == label
            best[label] = percent * slow.best_gain(Z[rows], weights[rows], asked[rows], least)
        if size == tree.n_clusters:
            assert max(best.values()) < 1e-18
            return
        split, after = tree.splits[size - 1], tree.cut(size + 1).predict(asked)
        rows = labels == split.cluster
        gain = percent * slow.between(Z[rows], weights[rows], after[rows] == split.cluster)
        assert gain == pytest.approx(max(best.values()), rel=1e-7, abs=1e-18)
        assert gain == pytest.approx(split.gain, rel=1e-6, abs=1e-18)
        assert np.bincount(after).min() >= least
        del best[split.cluster]
        labels = after


@pytest.mark.parametrize("seed", range(72))
def test_small_tables_match_brute_force(random_table, seed):
    frame, weights = random_table(seed, rows=[12, 40, 150, 700][seed // 6 % 4])
    least, scale = [1, 1, 3, 9, 1][seed % 5], seed % 7 > 0
    tree = divclus(as_space(frame, weights, scale=scale), 8, min_cluster_size=least)
    assert_greedy(tree, 8, slow.dense(frame, weights, scale), weights, frame, least)


@pytest.mark.parametrize(
    ("seed", "rows", "kinds", "least"),
    [
        (0, 30_000, ["noise"] * 6, 1),
        (1, 30_000, ["normal", "outliers", "offset", "skewed", "sparse", "ties"], 1),
        (2, 30_000, ["outliers", "skewed", "normal"], 700),
        (7, 20_000, ["normal", "nominal", "ordinal", "noise", "boolean"] * 2, 50),
        (5, 40_000, ["nominal", "ordinal", "boolean"] * 3, 1),
        (4, 1_500, ["normal", "noise"] * 35, 1),
        (3, 140_000, ["normal", "skewed", "nominal"], 1),
        (6, 70_000, ["normal"] * 4, 1),
    ],
)
def test_large_tables_match_brute_force(random_table, seed, rows, kinds, least):
    frame, weights = random_table(seed, rows, kinds)
    tree = divclus(as_space(frame, weights), 5, min_cluster_size=least)
    assert_greedy(tree, 5, slow.dense(frame, weights), weights, frame, least)


@pytest.mark.parametrize("seed", range(30))
def test_sums_by_subtraction_match_brute_force(random_table, monkeypatch, seed):
    """With few bins and no least size, small tables take the path of large ones at every node."""
    monkeypatch.setattr("rulecut.cluster.grow.nodes._LARGE", 1)
    monkeypatch.setattr("rulecut.cluster.grow.tally._BINS", 6)
    frame, weights = random_table(seed, 1_500)
    weights, least = np.clip(weights, 0.02, 50) * (weights > 0), [1, 30][seed % 5 == 0]
    tree = divclus(as_space(frame, weights), 12, min_cluster_size=least)
    assert_greedy(tree, 12, slow.dense(frame, weights), weights, frame, least)
    monkeypatch.undo()
    assert divclus(as_space(frame, weights), 12, min_cluster_size=least).rules() == tree.rules()


@pytest.mark.parametrize("seed", range(8))
def test_a_cut_hidden_inside_one_bin_is_found(seed):
    """Only the first column may be asked, and what it reveals lies in a sliver of its range."""
    rng = np.random.default_rng(seed)
    x = np.where(rng.random(20_000) < 0.3, rng.normal(0.3, 1e-6, 20_000), rng.normal(size=20_000))
    y = (x > 0.3) * (x < 0.301) + rng.normal(0, 0.1 * (1 + seed), len(x))
    frame, weights = pd.DataFrame({"x": x, "y": y}), rng.random(len(x)) ** seed
    tree = divclus(with_roles(frame, weights, x="rules_only", y="inertia_only"), 4)
    assert_greedy(tree, 4, slow.dense(frame[["y"]], weights), weights, frame[["x"]])


def with_roles(frame, weights, **roles):
    table = as_table(frame, weights)
    columns = tuple(replace(c, role=roles.get(c.name, c.role)) for c in table.columns)
    return embed(replace(table, columns=columns))


@pytest.mark.parametrize("seed", range(12))
def test_columns_only_in_the_inertia_or_only_in_the_rules(random_table, seed):
    frame, weights = random_table(seed, 300, ["normal", "nominal", "ties", "ordinal", "skewed"])
    names = np.random.default_rng(seed).permutation(frame.columns).tolist()
    roles = dict.fromkeys(names[:2], "inertia_only") | dict.fromkeys(names[3:], "rules_only")
    tree = divclus(with_roles(frame, weights, **roles), 6)
    assert_greedy(tree, 6, slow.dense(frame[names[:3]], weights), weights, frame[names[2:]])


@pytest.mark.parametrize("seed", range(6))
def test_weights_of_very_different_sizes(random_table, seed):
    frame, _ = random_table(seed, 200)
    weights = 10.0 ** np.random.default_rng(seed).integers(-9, 1, len(frame))
    tree = divclus(as_space(frame, weights), 8)
    assert_greedy(tree, 8, slow.dense(frame, weights), weights, frame)


def test_whole_weights_act_as_copies(random_table):
    frame, weights = random_table(5, 200, ["normal", "nominal", "ordinal", "skewed"])
    copies = frame.loc[frame.index.repeat(weights.astype(int))]
    weighted, copied = divclus(as_space(frame, weights), 8), divclus(as_space(copies), 8)
    assert weighted.rules(sizes=False) == copied.rules(sizes=False)


@pytest.mark.parametrize("rows", [500, 20_000])
def test_equals_the_regression_tree_of_scikit_learn(rows):
    X = make_blobs(rows, 8, centers=15, cluster_std=4, random_state=0)[0].astype(np.float32)
    Z = naive.embed(X)
    expected = DecisionTreeRegressor(max_leaf_nodes=15, random_state=0).fit(X, Z).apply(X)
    tree = divclus(as_space(X), 15)
    assert slow.same_partition(tree.predict(X), expected)
    assert tree.explained_inertia == pytest.approx(naive.explained(Z, expected), abs=1e-9)


def test_of_equal_splits_the_best_separated_column_wins_and_then_the_first():
    loose, tight = [0, 1, 2, 5, 6, 7], [0, 0, 0.1, 9, 9, 9.1]

    def asked(**columns):
        return divclus(as_space(pd.DataFrame(columns)), 2).splits[0].question.column.name

    assert asked(loose=loose, tight=tight) == "tight"
    assert asked(loose=loose, tight=tight, flag=list("aaabbb")) == "flag"
    assert asked(z=tight, a=np.multiply(tight, -3)) == "z"
    assert asked(z=list("aaabbb"), a=[0, 0, 0, 1, 1, 1]) == "z"


@pytest.mark.parametrize("seed", range(24))
def test_row_order_does_not_matter(random_table, seed):
    """Few distinct values make many exact ties."""
    kinds = ["ties", "boolean", "ordinal", "nominal"][: 1 + seed % 4] if seed < 20 else None
    frame, weights = random_table(seed, 25 if seed < 20 else 5_000, kinds)
    order = np.random.default_rng(seed).permutation(len(frame))
    tree = divclus(as_space(frame, weights), 15)
    shuffled = divclus(as_space(frame.iloc[order], weights[order]), 15)
    assert shuffled.rules(complete=True) == tree.rules(complete=True)


def test_row_order_does_not_matter_on_a_symmetric_grid():
    grid = np.indices((7, 7, 7, 7)).reshape(4, -1).T * 0.1
    shuffled = np.random.default_rng(0).permutation(grid)
    assert divclus(as_space(grid), 30).rules() == divclus(as_space(shuffled), 30).rules()


def test_threads_do_not_matter(random_table, monkeypatch):
    space = as_space(*random_table(1, 30_000, ["normal", "nominal", "noise", "ordinal"] * 5))
    trees = []
    for threads in (1, 2, 5):
        monkeypatch.setattr("os.sched_getaffinity", lambda _, n=threads: range(n), raising=False)
        trees.append(divclus(space, 6))
    assert trees[0] == trees[1] == trees[2]


@pytest.mark.parametrize("values", [[16777216, 16777217], [1e-200, 2e-200], [-1e150, 1e150]])
def test_close_tiny_and_huge_values_are_separated(values):
    assert divclus(as_space(values), 2).predict(values).tolist() == [0, 1]


def test_says_when_no_more_clusters_exist():
    with pytest.warns(RulecutNotice, match="Only 2 of the 3 clusters"):
        tree = divclus(as_space([0, 0, 1, 1]), 3)
    assert (tree.n_clusters, tree.explained_inertia) == (2, pytest.approx(100))


def test_min_cluster_size_as_a_share():
    space = as_space(np.exp(np.arange(50) / 3))
    assert min(divclus(space, 4, min_cluster_size=0.2).sizes) == 10


@pytest.mark.parametrize("size", [0, -1, 1.5, "3", True, np.nan, np.inf])
def test_bad_min_cluster_size(size):
    with pytest.raises(RulecutError, match="min_cluster_size"):
        divclus(as_space([0, 1, 2]), 2, min_cluster_size=size)
