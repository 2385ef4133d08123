"""The suggested K, on tables whose groups are known. benchmarks/choice.py measures the rates."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris

from rulecut import RulecutError, RulecutNotice, choose_k, stability
from rulecut.assess.choice import suggest_k
from rulecut.assess.evidence import structure

KS = range(2, 11)
COLUMNS = ["k", "held_out", "reference", "gap", "gap_error", "gain"]
COLUMNS += ["valley", "deepest_valley", "groups", "stability"]


def planted(k, rows=240, seed=0):
    """Groups of unequal sizes at the corners of a simplex, 8.5 deviations apart."""
    rng = np.random.default_rng(seed)
    group = rng.choice(k, rows, p=np.linspace(1, 2, k) / (1.5 * k))
    return 6 * np.eye(k)[group] + rng.normal(size=(rows, k)), group, rng


def suggested(X, ks=KS, **options):
    choice = choose_k(X, ks, replicates=0, **options)
    return choice.k, choice.has_structure


@pytest.fixture(scope="module")
def three():
    return choose_k(planted(3)[0], KS, replicates=5)


@pytest.mark.parametrize("k", range(2, 9))
def test_planted_groups(k):
    assert suggested(planted(k, seed=k)[0]) == (k, True)


def with_levels(X, group, rng):
    codes = np.where(
        rng.random((len(X), 8)) < 0.85, group[:, None], rng.integers(4, size=(len(X), 8))
    )
    return pd.DataFrame(codes).astype(str)


VARIANTS = {
    "noise columns": lambda X, _, rng: np.hstack([X, rng.normal(size=(len(X), 6))]),
    "one telling column": lambda X, group, rng: (
        rng.normal(size=X.shape) + np.outer(group, [12, 0, 0, 0])
    ),
    "stretched": lambda X, _, rng: X @ (np.eye(4) + rng.random((4, 4))),
    "gaps": lambda X, _, rng: np.where(rng.random(X.shape) < 0.04, np.nan, X),
    "outliers": lambda X, _, rng: np.vstack([X, rng.normal(size=(2, 4)) * 40]),
    "rounded": lambda X, *_: X.round(),
    "far from 0": lambda X, *_: X * [1e-6, 1, 1e3, 1e9] + 1e6,
    "categorical": with_levels,
    "mixed": lambda X, *rest: (
        with_levels(X, *rest).iloc[:, :2].assign(a=X[:, 0], b=X[:, 1], c=X[:, 2])
    ),
}


@pytest.mark.parametrize("name", VARIANTS)
@pytest.mark.slow
def test_four_groups_in_other_guises(name):
    assert suggested(VARIANTS[name](*planted(4))) == (4, True)


NOISE = {
    "gaussian": lambda rng: rng.normal(size=(300, 5)),
    "uniform": lambda rng: rng.random((300, 2)),
    "correlated gaussian": lambda rng: rng.normal(size=(300, 4)) + 2 * rng.normal(size=(300, 1)),
    "correlated uniform": lambda rng: rng.random((300, 3)) @ rng.normal(size=(3, 3)),
    "skewed": lambda rng: rng.lognormal(size=(300, 3)),
    "one column": lambda rng: rng.normal(size=300),
    "more columns than rows": lambda rng: rng.normal(size=(40, 150)),
    "gaps": lambda rng: np.where(rng.random((300, 3)) < 0.3, np.nan, rng.normal(size=(300, 3))),
    "flags": lambda rng: rng.integers(2, size=(300, 4)),
    "categories": lambda rng: pd.DataFrame(rng.choice(list("aabbc"), (300, 4))),
}


@pytest.mark.parametrize("name", NOISE)
@pytest.mark.slow
def test_noise_has_no_structure(name):
    choice = choose_k(NOISE[name](np.random.default_rng(0)), KS, replicates=0)
    assert choice.has_structure is False
    assert choice.k in KS
    assert choice.summary.startswith("The table shows no cluster structure")


def test_the_evidence(three):
    X, group, _ = planted(3)
    evidence = three.evidence.set_index("k")
    assert list(three.evidence) == COLUMNS
    assert evidence.index.tolist() == list(KS)
    Z = (X - X.mean(axis=0)) / X.std(axis=0)
    within = sum(Z[group == g].var(axis=0).sum() * np.mean(group == g) for g in range(3))
    assert evidence["held_out"][3] == pytest.approx(100 * (1 - within / 3), abs=1)
    np.testing.assert_allclose(evidence["gap"], evidence["held_out"] - evidence["reference"])
    np.testing.assert_allclose(evidence["gain"][1:], np.diff(evidence["held_out"]))
    assert evidence["valley"][3] > 2
    assert not evidence["valley"][4] >= 0  # NaN where the fourth cluster is too small to judge.
    assert evidence["groups"][[3, 4]].tolist() == [3, 3]
    refits = stability(X, KS, replicates=5).clusters.groupby("k")["jaccard"].mean()
    np.testing.assert_allclose(evidence["stability"], refits)
    assert three.summary.startswith("The rows fall into 3 separate groups.")


def test_the_reference_is_what_an_even_spread_gives():
    """K equal slices of a uniform column explain 1 − 1/K² of it."""
    evidence = choose_k(np.random.default_rng(0).random(2000), [2, 3, 4], replicates=0).evidence
    for column in ("held_out", "reference"):
        np.testing.assert_allclose(evidence[column], 100 - 100 / evidence["k"] ** 2, atol=1.5)


@pytest.mark.parametrize(
    ("ks", "k"), [(range(5, 9), 5), ([1], 1), ([2], 2), ([3], 3), ([1, 9, 4], 4), ([33, 35], 33)]
)
@pytest.mark.slow
def test_any_range_gets_the_nearest_k_and_the_same_evidence(three, ks, k):
    choice = choose_k(planted(3)[0], ks, replicates=2)
    assert (choice.k, choice.has_structure) == (k, True)
    assert "3 separate groups" in choice.summary
    assert ("is the nearest" in choice.summary) == (k != 3)
    assert choice.evidence["k"].tolist() == sorted(ks)
    both = choice.evidence.merge(three.evidence, on="k")
    assert both["held_out_x"].tolist() == both["held_out_y"].tolist()


def test_without_structure_k_is_one_if_allowed_or_else_stable():
    X = np.random.default_rng(0).random((600, 2))
    assert suggested(X, range(1, 6)) == (1, False)
    evidence = structure(X, KS)
    assert suggest_k(evidence).k == 4  # The quarters of a square.
    refits = pd.DataFrame({"k": KS, "jaccard": [0.9 if k == 6 else 0.5 for k in KS]})
    assert suggest_k(evidence, stability=refits).k == 6


def test_overlapping_groups_are_counted_by_the_gains():
    """Two of the three groups are only 3 deviations apart."""
    rng = np.random.default_rng(0)
    centres = np.array([[0, 0], [3, 0], [1, 6]]) @ np.linalg.qr(rng.normal(size=(12, 2)))[0].T
    X = centres[rng.integers(3, size=900)] + rng.normal(size=(900, 12))
    choice = choose_k(X, KS, replicates=0, scale=False)
    assert (choice.k, choice.evidence["groups"].max()) == (3, 2)
    assert "some overlap" in choice.summary


def test_rows_count_by_their_weights():
    X, group, _ = planted(4)
    assert suggested(X, sample_weight=np.where(group == 0, 0, 1 + group)) == (3, True)
    assert suggested(X, sample_weight=np.where(np.arange(len(X)) < 5, 1, 1e-6)) == (None, None)


def test_a_large_table_is_sampled_with_a_notice():
    with pytest.warns(RulecutNotice, match=r"sample of \d+ of the 20,000 rows"):
        assert suggested(planted(3, 20_000)[0], max_rows=300) == (3, True)


def test_the_order_and_units_of_columns_change_no_evidence():
    X = VARIANTS["mixed"](*planted(4)).rename(columns=str)
    X.loc[::9, "a"] = np.nan
    other = X.iloc[:, ::-1].assign(b=X["b"] * 1000)
    pd.testing.assert_frame_equal(structure(X, KS), structure(other, KS), rtol=1e-6)


def test_the_seed_decides_and_threads_do_not(monkeypatch):
    X, found = planted(3)[0], []
    for threads, seed in (("1", 0), ("2", 0), ("2", 1)):
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        found.append(structure(X, KS, random_state=seed))
    assert found[0].equals(found[1])
    assert not found[0].equals(found[2])


@pytest.mark.parametrize(("rows", "ks"), [(2, KS), (19, KS), (24, [15, 20])])
def test_a_tiny_table_gets_a_sentence(rows, ks):
    choice = choose_k(planted(2, rows)[0], ks)
    assert (choice.k, choice.has_structure) == (None, None)
    assert choice.summary.startswith("The table is too small")
    assert choice.evidence.empty
    assert list(choice.evidence) == COLUMNS


@pytest.mark.parametrize(
    "X",
    [
        [0] * 29 + [1],
        [0, 1] * 15,
        pd.DataFrame({"one": list("abc") * 10}),
        pd.DataFrame({"x": range(30), "rare": [1.0, 2.0] + [np.nan] * 28}),
    ],
)
def test_few_distinct_values_are_no_failure(X):
    choice = choose_k(X, KS, replicates=3)
    assert choice.has_structure is False
    assert np.isfinite(choice.evidence[["held_out", "reference", "gap_error"]]).all(axis=None)


def test_iris_has_two_separate_groups_or_three_species():
    assert suggested(load_iris().data) in [(2, True), (3, True)]


def test_penguins_have_three_species(real_data):
    penguins = pd.read_csv(real_data / "tables" / "penguins_raw.csv")
    assert suggested(penguins.filter(regex=r"\((mm|g)\)")) == (3, True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"ks": []}, "No number of clusters"),
        ({"ks": [0]}, "whole number from 1"),
        ({"ks": KS, "replicates": -1}, "replicates"),
        ({"ks": KS, "max_rows": 5}, "max_rows"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(RulecutError, match=message):
        choose_k(planted(2)[0], **options)
