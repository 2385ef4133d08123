from dataclasses import replace

import naive
import naive_methods as slow
import numpy as np
import pandas as pd
import pytest

from rulecut.cluster.grow.divclus import divclus
from rulecut.cluster.grow.search.refit import refit
from rulecut.cluster.grow.search.run import search
from rulecut.cluster.space.space import as_space, embed
from rulecut.core.errors import RulecutError, RulecutNotice
from rulecut.data.table import as_table


def depth(tree):
    depths = [0]
    for split in tree.splits:
        depths[split.cluster] += 1
        depths.append(depths[split.cluster])
    return max(depths)


def assert_sound(trees, frame, weights, least=1):
    """True scores and sizes, never below DIVCLUS-T, and never decreasing in K."""
    Z = slow.dense(frame, weights)
    greedy = divclus(as_space(frame, weights), max(trees), min_cluster_size=least)
    for k, tree in trees.items():
        labels, score = tree.predict(frame), tree.explained_inertia
        assert tree.n_clusters <= k
        assert np.bincount(labels[weights > 0]).tolist() == tree.sizes
        assert k == 1 or tree.n_clusters == 1 or min(tree.sizes) >= least
        assert score == pytest.approx(naive.explained(Z, labels, weights), abs=1e-7)
        assert score >= greedy.cut(min(k, greedy.n_clusters)).explained_inertia - 1e-12
        assert score >= trees[max(1, k - 1)].explained_inertia - 1e-12


@pytest.mark.parametrize("seed", range(20))
def test_proven_trees_equal_brute_force(random_table, seed):
    frame, weights = random_table(seed, 12, columns=3)
    least, max_depth = [1, 1, 2, 3][seed % 4], [None, None, None, 2, 3][seed % 5]
    trees = search(as_space(frame, weights), 5, min_cluster_size=least, max_depth=max_depth)
    Z = slow.dense(frame, weights)
    for k, tree in trees.items():
        best = slow.best_tree_gain(Z, weights, frame, k, least, max_depth)
        assert tree.proven
        assert tree.explained_inertia == pytest.approx(
            100 * best / slow.inertia(Z, weights), abs=1e-5
        )


@pytest.mark.parametrize("seed", range(6))
def test_proofs_count_the_copies_of_a_row(random_table, seed):
    frame, weights = random_table(seed, 150, ["boolean", "ordinal", "boolean"])
    tree, Z = (
        search(as_space(frame, weights), 4, min_cluster_size=15)[4],
        slow.dense(frame, weights),
    )
    best = slow.best_tree_gain(Z, weights, frame, 4, least=15)
    assert tree.proven
    assert tree.explained_inertia == pytest.approx(100 * best / slow.inertia(Z, weights))


def test_trials_alone_find_the_optimum_of_most_small_tables(random_table, monkeypatch):
    spaces = [as_space(*random_table(seed, 25)) for seed in range(10)]
    proofs = [search(space, 4)[4] for space in spaces]
    monkeypatch.setattr("rulecut.cluster.grow.search.run._PROOF_WORK", 0)
    trials = [search(space, 4)[4] for space in spaces]
    gaps = [a.explained_inertia - b.explained_inertia for a, b in zip(proofs, trials, strict=True)]
    assert all(tree.proven for tree in proofs)
    assert not any(tree.proven for tree in trials)
    assert min(gaps) > -1e-7
    assert np.count_nonzero(np.array(gaps) > 1e-7) <= 1


@pytest.mark.parametrize("seed", range(36))
def test_sound_on_awkward_tables(random_table, seed):
    frame, weights = random_table(seed, [20, 120, 600][seed // 6 % 3])
    least = [1, 1, 4, 1, 15][seed % 5]
    trees = search(as_space(frame, weights), 9, min_cluster_size=least, effort=0.05, seed=seed)
    assert_sound(trees, frame, weights, least)


@pytest.mark.parametrize(
    ("seed", "rows", "kinds", "least"),
    [
        (0, 8_000, ["normal"] * 4, 1),
        (1, 45_000, ["normal", "outliers", "nominal", "skewed"], 1),
        (2, 12_000, ["normal", "skewed", "normal", "normal", "noise"], 900),
    ],
)
def test_large_tables_are_sampled_but_scored_on_every_row(random_table, seed, rows, kinds, least):
    frame, weights = random_table(seed, rows, kinds)
    with pytest.warns(RulecutNotice, match="weighted sample"):
        trees = search(as_space(frame, weights), 7, min_cluster_size=least, effort=0.3)
    assert_sound(trees, frame, weights, least)
    greedy = divclus(as_space(frame, weights), 7, min_cluster_size=least)
    assert trees[7].explained_inertia > greedy.explained_inertia
    assert not trees[7].proven


def test_leaves_that_a_sample_overrates_are_widened_and_not_dropped(random_table):
    """Greed and the search both want two leaves of the least size, below one shared cut."""
    space = as_space(*random_table(5, 65_000, ["normal", "skewed", "normal", "boolean"]))
    found = search(space, 10, min_cluster_size=3_000, effort=0.3)[10]
    greedy = divclus(space, 10, min_cluster_size=3_000)
    assert 3_000 <= min(found.sizes) < 3_100
    assert found.explained_inertia > greedy.explained_inertia + 0.05


def test_many_levels_are_never_called_proven():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.normal(size=300), "g": pd.Categorical(np.arange(300) % 40)})
    with pytest.warns(RulecutNotice, match="heuristic"):
        trees = search(as_space(frame), 5, effort=0.1)
    assert_sound(trees, frame, np.ones(300))
    assert not any(trees[k].proven for k in range(2, 6))


def test_roles_are_respected(random_table):
    frame, weights = random_table(1, 14, ["normal", "nominal", "ties"])
    table, roles = as_table(frame, weights), ["inertia_only", "active", "rules_only"]
    columns = tuple(replace(c, role=role) for c, role in zip(table.columns, roles, strict=True))
    tree = search(embed(replace(table, columns=columns)), 4)[4]
    Z = slow.dense(frame[["c0", "c1"]], weights)
    best = slow.best_tree_gain(Z, weights, frame[["c1", "c2"]], 4)
    assert tree.explained_inertia == pytest.approx(100 * best / slow.inertia(Z, weights))


@pytest.mark.parametrize("max_depth", [1, 2, 3])
def test_max_depth(random_table, max_depth):
    space = as_space(*random_table(1, 400, ["skewed", "normal", "nominal", "skewed"]))
    with pytest.warns(RulecutNotice, match=f"depth of at most {max_depth}"):
        trees = search(space, 9, max_depth=max_depth, effort=0.1)
    assert max(map(depth, trees.values())) == max_depth
    assert trees[9].n_clusters == 2**max_depth


def test_of_equal_trees_the_shorter_rules_win():
    """Asking b first gives the same three clusters, in rules that also need a."""
    frame = pd.DataFrame({"b": [0, 0, 0, 0, 1, 1], "a": [0, 0, 1, 1, 2, 2]})
    assert divclus(as_space(frame), 3).mean_rule_length > 1
    assert search(as_space(frame), 3)[3].mean_rule_length == 1


def test_the_seed_decides_and_neither_threads_nor_the_range_do(monkeypatch):
    space = as_space(np.random.default_rng(0).normal(size=(400, 6)))
    trees = search(space, 9, effort=0.1, seed=3)
    assert search(space, 9, effort=0.1, seed=4) != trees
    monkeypatch.setenv("NUMBA_NUM_THREADS", "1")
    assert search(space, 7, effort=0.1, seed=3) == {k: trees[k] for k in range(1, 8)}


def test_one_cluster_and_more_clusters_than_exist():
    assert search(as_space([0, 1]), 1)[1].n_clusters == 1
    with pytest.warns(RulecutNotice, match="Only 2 of the 4 clusters"):
        tree = search(as_space([0, 0, 1, 1]), 4)[4]
    assert (tree.n_clusters, tree.proven) == (2, True)


@pytest.mark.parametrize(
    "options",
    [{"effort": 0}, {"effort": np.nan}, {"effort": "2"}, {"max_depth": 0}, {"max_depth": 1.5}],
)
def test_bad_options(options):
    with pytest.raises(RulecutError, match=next(iter(options))):
        search(as_space([0, 1, 2]), 2, **options)


def test_a_bad_seed_is_refused_even_where_none_is_needed():
    with pytest.raises(RulecutError, match="random_state"):
        search(as_space([0, 1, 2]), 2, seed=-1)


@pytest.mark.parametrize(("seed", "least"), [(0, 1), (1, 1), (2, 600), (3, 0.1)])
def test_rules_from_a_sample_are_scored_on_every_row(random_table, seed, least):
    frame, weights = random_table(seed, 14_000, ["normal", "outliers", "nominal", "skewed"])
    space, Z = as_space(frame, weights), slow.dense(frame, weights)
    with pytest.warns(RulecutNotice, match="chosen on a sample of about 5,000"):
        trees = search(space, 6, min_cluster_size=least, effort=0.2, max_rows=5_000)
    for k, tree in trees.items():
        labels = tree.predict(frame)
        assert np.bincount(labels[weights > 0]).tolist() == tree.sizes
        assert min(tree.sizes) >= (least if least >= 1 else least * tree.n_rows)
        assert tree.explained_inertia == pytest.approx(naive.explained(Z, labels, weights))
        assert tree.proven == (k == 1)
    greedy = divclus(space, 6, min_cluster_size=least)
    assert trees[6].explained_inertia > greedy.explained_inertia - 1


@pytest.mark.parametrize("seed", range(12))
def test_refits_are_sound_and_do_not_depend_on_each_other(random_table, seed):
    frame, weights = random_table(seed, [20, 300][seed % 2])
    space, least = as_space(frame, weights), [1, 1, 5][seed % 3]
    trees = refit(space, [1, 2, 5], min_cluster_size=least, max_depth=3, seed=seed)
    assert refit(space, [5], min_cluster_size=least, max_depth=3, seed=seed)[5] == trees[5]
    for k, tree in trees.items():
        labels, Z = tree.predict(frame), slow.dense(frame, weights)
        assert tree.n_clusters <= k
        assert depth(tree) <= 3
        assert min(tree.sizes) >= least
        assert tree.explained_inertia == pytest.approx(
            naive.explained(Z, labels, weights), abs=1e-7
        )


def test_a_refit_is_nearer_to_the_search_than_to_greed():
    space = as_space(np.random.default_rng(0).normal(size=(500, 6)))
    found, greedy = search(space, 6, effort=0.3)[6], divclus(space, 6)
    middle = (found.explained_inertia + greedy.explained_inertia) / 2
    assert refit(space, [6])[6].explained_inertia > middle


@pytest.mark.parametrize("fit", [divclus, lambda space, k: search(space, k)[k]])
def test_one_heavy_row_gives_the_right_tree_or_a_refusal(fit):
    X = np.random.default_rng(0).normal(size=(30, 2))

    def labels(heavy):
        return fit(as_space(X, np.append(heavy, np.ones(29))), 3).predict(X).tolist()

    assert labels(1e11) == labels(1e6)
    with pytest.raises(RulecutError, match="weights are too uneven"):
        labels(1e16)
    assert labels(1e-30) == labels(1e-6)
