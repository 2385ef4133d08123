"""Agreement between methods, with classes and with chance, against direct counts."""

from itertools import combinations, permutations

import naive_partitions as naive
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score, fowlkes_mallows_score, rand_score

from rulecut import RulecutError, RulecutNotice, agreement
from rulecut.assess.agreement import critical_values, moves

ROWS = 60


def alike(seed, methods="abc", ks=(2, 3, 5)):
    """Methods that share most of their labels, under different names."""
    rng = np.random.default_rng(seed)
    base = {k: rng.integers(k, size=ROWS) for k in ks}

    def blurred(k):
        return np.where(rng.random(ROWS) < 0.3, rng.integers(k, size=ROWS), base[k])

    return {m: pd.DataFrame({f"k{k}": rng.permutation(k)[blurred(k)] for k in ks}) for m in methods}


def columns_of(labels, row, classes=None):
    other = classes if row.method_b == "class" else labels[row.method_b][f"k{row.k}"]
    return labels[row.method_a][f"k{row.k}"].to_numpy(), np.asarray(other)


@pytest.mark.parametrize("seed", range(3))
def test_every_pair_and_k_has_the_distance_and_indices(seed):
    labels = alike(seed)
    found = agreement(labels)
    assert list(found[["k", "method_a", "method_b"]].itertuples(index=False, name=None)) == [
        (k, *pair) for k in (2, 3, 5) for pair in combinations("abc", 2)
    ]
    for row in found.itertuples():
        a, b = columns_of(labels, row)
        both, in_a, in_b = (naive.common_pairs(x, y) for x, y in ((a, b), (a, a), (b, b)))
        assert (row.rows, row.transfer) == (ROWS, naive.transfer(a, b))
        assert row.transfer_share == row.transfer / ROWS
        assert row.rand == pytest.approx(rand_score(a, b))
        assert row.adjusted_rand == pytest.approx(adjusted_rand_score(a, b))
        assert row.wallace == pytest.approx(fowlkes_mallows_score(a, b))
        assert row.jaccard == pytest.approx(both / (in_a + in_b - both))
        assert row.lerman == pytest.approx(naive.lerman_by_formula(a, b))
        selves = naive.lerman_by_formula(a, a) * naive.lerman_by_formula(b, b)
        assert row.lerman_normalized == pytest.approx(row.lerman / selves**0.5)


@pytest.mark.parametrize("seed", range(3))
def test_the_rows_that_move_are_those_off_the_matched_diagonal(seed):
    labels = alike(seed)
    classes = np.random.default_rng(seed).choice(["<b>", "NA", "z", "é"], ROWS)
    moving = moves(labels, classes=classes)
    found = agreement(labels, classes=classes)
    assert moving.num_columns == len(found) == 18
    for row in found.itertuples():
        a, b = (x.astype(str) for x in columns_of(labels, row, classes))
        counts = [[np.sum((a == x) & (b == y)) for y in row.clusters_b] for x in row.clusters_a]
        assert row.matched_table == counts
        assert np.sum(counts) == ROWS
        assert np.trace(counts) == ROWS - naive.transfer(a, b)
        matched = set(zip(row.clusters_a, row.clusters_b, strict=False))
        assert moving[f"{row.method_a}/{row.method_b}/k{row.k}"].to_pylist() == [
            pair not in matched for pair in zip(a, b, strict=True)
        ]


def test_rows_without_a_class_are_left_out_with_a_notice():
    labels = {"only": pd.DataFrame({"id": list("uvwxyz"), "k2": [0, 0, 0, 1, 1, 1]})}
    classes = pd.Series(["cat", None, "dog", "dog", "dog", None])
    with pytest.warns(RulecutNotice, match="missing in 2 of 6 rows"):
        (row,) = agreement(labels, classes=classes).itertuples()
    assert (row.method_b, row.rows, row.transfer, row.transfer_share) == ("class", 4, 1, 0.25)
    assert (row.clusters_b, row.matched_table) == (["cat", "dog"], [[1, 1], [0, 2]])
    assert np.flatnonzero(moves(labels, classes=classes)["only/class/k2"]).tolist() == [2]
    assert agreement(labels, classes=[None] * 6).empty


def test_the_p_value_is_that_of_all_shuffles():
    a, b = [0, 0, 0, 1, 1, 2, 2], [0, 0, 1, 1, 1, 2, 0]
    shuffled = np.array([naive.transfer(a, order) for order in set(permutations(b))])
    labels = {"a": pd.DataFrame({"k3": a}), "b": pd.DataFrame({"k3": b})}
    (row,) = agreement(labels, permutations=20_000).itertuples()
    assert row.p_value == pytest.approx(np.mean(shuffled <= naive.transfer(a, b)), abs=0.015)
    assert row.chance_mean == pytest.approx(shuffled.mean(), abs=0.03)
    assert row.chance_quantile_05 == np.quantile(shuffled, 0.05, method="inverted_cdf")


def test_unrelated_partitions_pass_the_critical_value_but_not_the_permutation_test():
    rng = np.random.default_rng(0)
    labels = {m: pd.DataFrame({"k3": rng.integers(3, size=300)}) for m in "abcdefg"}
    found = agreement(labels)
    with pytest.warns(RulecutNotice, match="estimated from at most 3,600"):
        (critical,) = critical_values(labels["a"]).itertuples()
    assert (found["transfer"] <= critical.critical_k).all()
    assert (found["p_value"] <= 0.05).mean() < 0.2
    assert not critical.critical_exact
    assert critical.uniform_classes > 300 / np.log(300)


def test_the_critical_value_is_that_of_all_partitions():
    labels = pd.DataFrame({"k2": [0, 0, 0, 0, 1, 1, 1], "k4": [3, 3, 3, 0, 0, 1, 1]})
    everything = list(naive.all_partitions(7))
    for row in critical_values(labels, alpha=0.1).itertuples():
        distances = np.array([naive.transfer(labels[f"k{row.k}"], other) for other in everything])
        assert row.critical_exact
        assert row.critical_k == max(k for k in range(7) if np.mean(distances <= k) <= 0.1)
        assert row.uniform_classes == pytest.approx(np.mean([len(set(p)) for p in everything]))


def test_one_method_gives_no_rows_but_the_same_columns():
    alone, several = agreement(alike(0, "a")), agreement(alike(0))
    assert alone.empty
    assert alone.dtypes.equals(several.dtypes)


def test_methods_meet_only_at_the_ks_that_both_have():
    found = agreement(alike(0, "a", (2, 3)) | alike(1, "b", (3, 4)))
    assert found["k"].tolist() == [3]


@pytest.mark.parametrize("rows", [1, 2, 3])
def test_tiny_tables_and_one_cluster(rows):
    one = pd.DataFrame({"k1": [0] * rows, "k3": range(rows)})
    found = agreement({"a": one, "b": one})
    assert found[["transfer", "rand", "p_value"]].to_numpy().tolist() == [[0, 1, 1]] * 2
    assert critical_values(one)["critical_k"].tolist() == [-1, -1]


TWO = pd.DataFrame({"k2": [0, 1]})


@pytest.mark.parametrize(
    ("labels", "classes", "message"),
    [
        ([TWO], None, "must map each method"),
        ({"a": [0, 1]}, None, "must be a DataFrame"),
        ({"a": pd.DataFrame({"cluster": [0, 1]})}, None, "columns named k2"),
        ({"a": TWO + 1}, None, "from 0 to 1"),
        ({"a": TWO / 2}, None, "whole numbers"),
        ({"a": TWO, "b": TWO[:1]}, None, "'b' labels 1 rows, not 2"),
        ({"a": TWO}, list("xyz"), "'a' labels 2 rows, not 3"),
        ({"class": TWO}, list("xy"), "cannot be called 'class'"),
    ],
)
def test_bad_input(labels, classes, message):
    with pytest.raises(RulecutError, match=message):
        agreement(labels, classes=classes)
