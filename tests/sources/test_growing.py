"""The tree grown in passes is the one grown in memory, which other tests check by brute force.

Budgets are tiny, so that small tables meet what large ones do: wrong guesses, too many rows to
hold, and nodes that the sample misses.
"""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.dataset as ds
import pytest

from rulecut.cluster.grow.divclus import divclus
from rulecut.cluster.space.space import as_space
from rulecut.core.errors import RulecutError
from rulecut.core.notices import collect_notices
from rulecut.data.read import type_columns
from rulecut.sources.boat.growing import Budget, streamed_divclus
from rulecut.sources.datasets import DatasetSource

TINY = Budget(sample=8 * 150, held=1_500, sums=2**16, bins=40)
BUDGETS = [TINY, Budget(8 * 20, 300, 2**11, 0), Budget(8 * 800, 8_000, 2**18, 300)]


def source_of(frame, batch=1_700):
    table = pa.Table.from_pandas(frame, preserve_index=False)
    return DatasetSource(ds.dataset(table.to_batches(batch)))


@pytest.fixture
def check(assert_same_tree):
    def both(frame, k=6, weights=None, *, budget=TINY, scale=True, least=1):
        source = source_of(frame)
        with collect_notices() as expected_notices:
            space = as_space(source.dataset.to_table(), weights, scale=scale)
            expected = divclus(space, k, min_cluster_size=least)
        with collect_notices() as notices:
            options = {"scale": scale, "min_cluster_size": least, "budget": budget}
            tree = streamed_divclus(source, k, sample_weight=weights, **options)
        assert_same_tree(tree, expected)
        assert notices == expected_notices
        assert tree.inputs == expected.inputs
        return source

    return both


def blobs(rows, columns=4, groups=6, spread=1.0, seed=0):
    rng = np.random.default_rng(seed)
    centres = rng.uniform(-10, 10, (groups, columns))[rng.integers(groups, size=rows)]
    return pd.DataFrame(centres + spread * rng.normal(size=centres.shape)).add_prefix("x")


@pytest.mark.parametrize("seed", range(48))
def test_mixed_tables_with_gaps_and_weights(check, random_table, seed):
    frame, weights = random_table(seed, 4_000, columns=2 + seed % 4)
    if seed % 4 > 1:
        order = frame.sort_values(frame.columns[-1]).index
        frame, weights = frame.loc[order], weights[order]
    least, budget = [1, 1, 40, 0.1, 1][seed % 5], BUDGETS[seed // 6 % 3]
    check(frame, 6, weights, budget=budget, scale=seed % 7 > 0, least=least)


@pytest.mark.parametrize("seed", range(4))
def test_noise_in_which_every_guess_is_wrong(check, random_table, seed):
    frame, weights = random_table(seed, 6_000, ["noise"] * 5)
    check(frame, 5, weights)


@pytest.mark.parametrize("seed", range(4))
def test_equal_splits_on_several_columns_are_settled_alike(check, seed):
    frame = blobs(5_000, spread=0.05, seed=seed)
    check(frame.assign(copy=frame["x1"], mirror=-frame["x0"]))


def test_equal_cuts_of_one_column_are_settled_alike(check):
    half = np.random.default_rng(0).normal([[0], [5], [5]], 0.3, (3, 1_000)).ravel()
    check(pd.DataFrame({"x": np.concatenate([half, -half])}), 3)


def test_rows_and_levels_that_the_sample_misses(check):
    frame = blobs(6_000).assign(kind="usual", flag=False)
    frame.loc[[17, 5_001, 5_002], "x2"] = [1e9, 1e9 + 1, 1e9 + 50]
    frame.loc[4_000, "kind"], frame.loc[4_001, "kind"], frame.loc[99, "flag"] = "rare", None, True
    order = pd.CategoricalDtype(["low", "unused", "mid", "high"], ordered=True)
    frame["grade"] = pd.Series(["low"] * 5_998 + ["high", "mid"], dtype=order)
    check(frame, 12)


def test_a_tight_group_far_from_the_rest_keeps_its_precision(check):
    frame = blobs(6_000, 2)
    frame.loc[::3, "x0"] += 1e11
    check(frame, 5, scale=False)


def test_columns_of_every_type(check):
    rng, frame = np.random.default_rng(1), blobs(5_000, 5)
    day = pd.Timestamp("2024-01-01") + pd.to_timedelta((frame["x0"] * 30).round(), "D")
    typed = pd.DataFrame(
        {
            "customer_id": np.arange(len(frame)),
            "name": [f"n{i}" for i in range(len(frame))],
            "day": day.dt.date,
            "moment": (day + pd.to_timedelta(frame["x1"] * 50, "D")).dt.tz_localize("Asia/Tokyo"),
            "single": frame["x2"].astype("float32"),
            "count": frame["x3"].round().astype("Int64").mask(rng.random(len(frame)) < 0.1),
            "price": frame["x4"].round(2).astype(pd.ArrowDtype(pa.decimal128(9, 2))),
            "member": (frame["x4"] > 0).astype("boolean").mask(frame["x3"] > 5),
            "constant": 3.5,
            "nothing": None,
        }
    )
    for name in ("day", "moment", "single", "count", "price", "member"):
        check(typed[["customer_id", "name", name, "constant", "nothing"]], 3)
    check(typed, 8)


def test_many_levels_are_grouped_alike(check):
    frame = blobs(5_000, 2)
    check(frame.assign(town=(frame["x0"] * 7 + frame["x1"]).round().mod(30).map("t{}".format)))


def test_the_roles_that_the_reader_gave_are_kept(check):
    frame = blobs(5_000, 6).assign(w=np.arange(5_000) % 3)
    roles = {"rules_only": ["x0", "x1"], "inertia_only": ["x2", "x3"], "describe": ["x4"]}
    check(type_columns(frame, weight="w", **roles).reset_index(drop=True))


@pytest.mark.parametrize("k", [1, 2, 9])
def test_fewer_clusters_than_asked_for(check, k):
    check(pd.DataFrame({"a": [0.1, 0.7, 0.7, 0.3] * 900, "b": list("xyzx") * 900}), k)


def test_weights_may_be_a_column(assert_same_tree):
    frame, weights = blobs(4_000), np.r_[np.zeros(2_000), np.linspace(1, 9, 2_000)]
    tree = streamed_divclus(source_of(frame.assign(w=weights)), 5, sample_weight="w", budget=TINY)
    assert_same_tree(tree, divclus(as_space(frame, weights), 5))


def test_clustered_rows_take_few_passes(check):
    budget = Budget(sample=8 * 4_000, held=7 * 3_000)
    assert check(blobs(100_000, 6, 12, 2.0), 10, budget=budget).passes <= 5


def test_a_table_that_the_sample_holds_takes_one_pass(check):
    assert check(blobs(3_000), budget=Budget()).passes == 1


@pytest.mark.parametrize(
    ("change", "weights", "message"),
    [
        ({"x0": np.r_[np.zeros(3_999), np.inf]}, None, "'x0' holds inf"),
        ({"code": [f"c{i // 2}" for i in range(4_000)]}, None, "more than 1,000 levels"),
        ({"list": [[1]] * 4_000}, None, "one value per cell"),
        ({"wait": pd.to_timedelta(np.arange(4_000))}, None, "timedelta"),
        ({}, "x0", "not negative"),
        ({}, "x9", "no column"),
        ({}, np.ones(3_999), "only 3,999 weights"),
        ({}, np.ones(4_001), "Expected 4,000 weights"),
        ({}, np.r_[1e17, np.ones(3_999)], "too uneven"),
        ({}, np.zeros(4_000), "All weights are zero"),
    ],
)
def test_bad_input_is_refused(change, weights, message):
    source = source_of(blobs(4_000).assign(**change))
    with pytest.raises(RulecutError, match=message):
        streamed_divclus(source, 3, sample_weight=weights, budget=BUDGETS[2])
