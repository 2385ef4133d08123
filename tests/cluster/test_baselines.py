import naive
import naive_methods as slow
import numpy as np
import pandas as pd
import pytest
from scipy.cluster.hierarchy import cut_tree, linkage
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs

from rulecut.cluster.baselines.agglomeration import agglomerate
from rulecut.cluster.baselines.kdtree import KdTree
from rulecut.cluster.baselines.lloyd import lloyd, without_empty_clusters
from rulecut.cluster.baselines.methods import Baselines, best_kmeans, kmeans, ward
from rulecut.cluster.space.space import as_space
from rulecut.core.errors import RulecutError, RulecutNotice

MIXED = ["normal", "nominal", "noise", "ordinal", "normal"]
KS = range(2, 16)


@pytest.mark.parametrize(("rows", "width"), [(2, 1), (33, 1), (300, 40), (2_500, 5)])
def test_ward_equals_scipy(rows, width):
    X = np.random.default_rng(rows).normal(size=(rows, width))
    merges, ks = linkage(naive.embed(X), "ward"), list(range(2, min(rows, 15) + 1))
    baselines = Baselines(as_space(X))
    np.testing.assert_allclose(baselines.hierarchy.heights, merges[:, 2] ** 2 / 2, rtol=1e-8)
    for k, expected in zip(ks, cut_tree(merges, ks).T if rows > 2 else [[0, 1]], strict=True):
        assert slow.same_partition(baselines.ward([k])[k], expected)


@pytest.mark.parametrize("seed", range(6))
def test_weighted_ward_equals_the_oracle(random_table, seed):
    frame, weights = random_table(seed, 70, MIXED)
    counted, found = weights > 0, ward(frame, KS, sample_weight=weights)
    expected, _ = slow.ward(naive.embed(frame, weights)[counted], weights[counted])
    for k in KS:
        assert slow.same_partition(found[f"k{k}"][counted], expected[k])


@pytest.mark.parametrize(
    "points",
    [
        np.indices((7, 7)).reshape(2, -1).T * 0.1,
        np.indices((2,) * 6).reshape(6, -1).T * 1.0,
        np.eye(60),
        np.vstack([np.zeros(60), np.diag(1 + np.arange(60) / 100)]),
        1.3 ** np.arange(80)[:, None],
        np.zeros((40, 2)),
    ],
    ids=["grid", "cube", "equidistant", "star", "chain", "identical"],
)
def test_every_merge_is_a_cheapest_one_despite_ties(points):
    weights, labels = np.ones(len(points)), np.arange(len(points))
    for (a, b), height in zip(*agglomerate(points, weights), strict=True):
        costs = slow.merge_costs(*slow.cluster_means(points, weights, labels))
        pair = tuple(np.searchsorted(np.unique(labels), labels[[a, b]]))
        assert height == pytest.approx(costs[pair]) == pytest.approx(costs.min())
        labels = np.where(labels == labels[a], labels[b], labels)
    assert len(set(labels)) == 1


@pytest.mark.parametrize(("values", "k"), [([0, 1, 10, 11], 3), ([0, 1, 5], 2), ([0, 1, 5], 3)])
def test_tied_heights_still_give_k_clusters(values, k):
    assert ward(values, [k])[f"k{k}"].nunique() == k


def test_copies_are_merged_and_do_not_count_towards_the_limit(random_table):
    frame, _ = random_table(1, 50, MIXED)
    rows = np.random.default_rng(0).integers(50, size=2_000)
    copied = ward(frame.iloc[rows], KS, max_rows=50)
    weighted = ward(frame, KS, sample_weight=np.bincount(rows))
    assert not copied.attrs["approximate"]
    assert copied.index.equals(frame.index[rows])
    assert all(slow.same_partition(copied[k], weighted[k].iloc[rows]) for k in copied)


@pytest.fixture
def no_tree(monkeypatch):
    """Tables that are small enough for a test are all cheap enough for the k-d tree."""
    monkeypatch.setattr("rulecut.cluster.baselines.ward.leaves_per_search", lambda *_: np.inf)


@pytest.mark.parametrize("table", ["blobs", "mixed"])
@pytest.mark.slow
def test_kmeans_micro_clusters_stay_within_a_point_of_exact_ward(random_table, no_tree, table):
    if table == "blobs":
        X, weights = make_blobs(12_000, 10, centers=15, cluster_std=4, random_state=1)[0], None
    else:
        X, weights = random_table(5, 12_000, MIXED * 2)
    Z, exact = naive.embed(X, weights), ward(X, KS, sample_weight=weights)
    with pytest.warns(RulecutNotice, match="Ward is approximate.* k-means micro-clusters"):
        rough = ward(X, KS, sample_weight=weights, max_rows=5_000)
    assert rough.attrs["approximate"]
    for k in exact:
        expected = naive.explained(Z, exact[k], weights)
        assert naive.explained(Z, rough[k], weights) == pytest.approx(expected, abs=1)


def test_kmeans_micro_clusters_of_many_levels_keep_their_groups(no_tree):
    rng = np.random.default_rng(0)
    side = np.arange(3_000) % 2
    frame = pd.DataFrame(2 * rng.integers(40, size=(3_000, 3)) + side[:, None]).astype("category")
    with pytest.warns(RulecutNotice, match="k-means micro-clusters"):
        assert slow.same_partition(ward(frame, [2], max_rows=100)["k2"], side)


def test_kmeans_micro_clusters_keep_a_small_far_group(no_tree):
    X = np.random.default_rng(0).normal(size=(20_000, 3))
    X[:5] += 300
    assert np.flatnonzero(ward(X, [2], max_rows=200)["k2"]).tolist() == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("width", [1, 2, 3, 12])
def test_above_the_limit_few_dimensions_give_scipys_clusters(width):
    X = np.random.default_rng(width).lognormal(size=(2_100, width))
    with pytest.warns(RulecutNotice, match="Ward is approximate.* bounded search"):
        found = ward(X, KS, max_rows=100)
    assert found.attrs["approximate"]
    for k, expected in zip(KS, cut_tree(linkage(naive.embed(X), "ward"), KS).T, strict=True):
        assert slow.same_partition(found[f"k{k}"], expected)


def test_correlated_columns_are_searched_along_their_axes(monkeypatch):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(2_100, 3)) @ rng.normal(size=(3, 30)) + rng.normal(size=(2_100, 30))
    probes = [0, np.inf]
    monkeypatch.setattr("rulecut.cluster.baselines.ward.leaves_per_search", lambda *_: probes.pop())
    with pytest.warns(RulecutNotice, match="bounded search"):
        found = ward(X, [15], max_rows=100)["k15"]
    assert not probes
    assert slow.same_partition(found, cut_tree(linkage(naive.embed(X), "ward"), 15)[:, 0])


@pytest.mark.parametrize("size", [2, 32, 33, 64, 65, 1_100])
@pytest.mark.parametrize("tied", [False, True])
def test_the_kd_tree_finds_the_first_cheapest_partner(size, tied):
    rng = np.random.default_rng(size)
    means, mass = rng.normal(size=(size, 3)) + 1e3, rng.lognormal(0, 3, size)
    if tied:
        means, mass = np.rint(3 * means), 2.0 ** rng.integers(3, size=size)
    every = np.sum((means[:, None] - means) ** 2, axis=2) / (1 / mass[:, None] + 1 / mass)
    np.fill_diagonal(every, np.inf)
    partners, costs = np.full(size, -1), np.zeros(size)
    KdTree(means.T, 1 / mass).search(partners < 0, size, partners, costs)
    np.testing.assert_array_equal(partners, every.argmin(axis=1))
    np.testing.assert_allclose(costs, every.min(axis=1))


def test_points_that_merge_one_pair_a_round_go_to_kmeans_micro_clusters():
    with pytest.warns(RulecutNotice, match="k-means micro-clusters"):
        assert ward(np.arange(4_000.0) ** 3, [5], max_rows=100)["k5"].nunique() == 5


@pytest.mark.parametrize("max_rows", [2, 10, 15])
def test_a_low_limit_still_gives_k_clusters(max_rows):
    X = np.random.default_rng(0).normal(size=(500, 3))
    assert ward(X, [15], max_rows=max_rows)["k15"].nunique() == 15


@pytest.mark.parametrize("seed", range(6))
def test_kmeans_from_ward_equals_the_oracle(random_table, seed):
    frame, weights = random_table(seed, 400, MIXED)
    Z, ks = naive.embed(frame, weights), [2, 5, 9, 17]
    starts, found = ward(frame, ks, sample_weight=weights), kmeans(frame, ks, sample_weight=weights)
    for k in found:
        assert slow.same_partition(found[k], slow.lloyd(Z, weights, starts[k].to_numpy()))


@pytest.mark.parametrize(("seed", "rows"), [(0, 300), (1, 300), (5, 300), (4, 25_000)])
def test_seeded_kmeans_converges_and_rivals_scikit_learn(random_table, seed, rows):
    frame, weights = random_table(seed, rows, MIXED)
    Z = naive.embed(frame, weights)
    labels = kmeans(frame, [6], init="k-means++", sample_weight=weights)["k6"].to_numpy()
    peer = KMeans(6, n_init=3, random_state=0).fit_predict(Z, sample_weight=weights)
    assert slow.same_partition(labels, slow.lloyd(Z, weights, labels))
    assert naive.explained(Z, labels, weights) > naive.explained(Z, peer, weights) - 1


def test_the_seed_decides_and_the_other_ks_do_not():
    X = np.random.default_rng(0).normal(size=(500, 6))

    def labels(ks, seed):
        return kmeans(X, ks, init="k-means++", n_init=1, random_state=seed)["k9"]

    assert labels([9], 1).equals(labels([3, 9, 4], 1))
    assert not slow.same_partition(labels([9], 1), labels([9], 2))


def test_threads_do_not_matter(random_table, monkeypatch):
    frame, weights = random_table(1, 4_000, MIXED)
    found = []
    for threads in (1, 3):
        monkeypatch.setattr("os.sched_getaffinity", lambda _, n=threads: range(n), raising=False)
        runs = [{}, {"max_rows": 500}, {"init": "k-means++"}]
        found.append(pd.concat(kmeans(frame, [3, 8], sample_weight=weights, **run) for run in runs))
    pd.testing.assert_frame_equal(*found)


def test_an_empty_cluster_is_restarted():
    points = as_space([0, 1, 2, 10, 11, 30]).points()
    fit = lloyd(points, np.array([[0.0], [50.0], [60.0]]))
    assert slow.same_partition(without_empty_clusters(points, fit).labels, [0, 0, 0, 1, 1, 2])


@pytest.mark.parametrize("options", [None, {"init": "ward"}, {"init": "k-means++"}])
def test_one_cluster_and_more_clusters_than_exist(options):
    method = ward if options is None else kmeans
    with pytest.warns(RulecutNotice, match="Only 2 of the 3 clusters"):
        found = method([0, 0, 0, 1, 1], [1, 3], **options or {})
    assert found.to_dict("list") == {"k1": [0] * 5, "k3": [0, 0, 0, 1, 1]}


@pytest.mark.parametrize("options", [{"init": "random"}, {"n_init": 0}, {"max_rows": 1}])
def test_bad_options(options):
    with pytest.raises(RulecutError, match=next(iter(options))):
        kmeans([0, 1, 2], [2], **options)


def test_kmeans_on_a_sample_labels_every_row_about_as_well():
    space = as_space(make_blobs(12_000, 4, centers=5, cluster_std=3, random_state=0)[0])
    with pytest.warns(RulecutNotice, match="sample of about 5,000 of the 12,000"):
        sampled = best_kmeans(space, [2, 5], starts=5, seed=0, max_rows=5_000)
    for k, labels in best_kmeans(space, [2, 5], starts=5, seed=0).items():
        score = space.points().explained
        assert score(sampled[k]) == pytest.approx(score(labels), abs=0.1)
