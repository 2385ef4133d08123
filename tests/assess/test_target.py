"""Segments aimed at an outcome, on tables whose truth is planted."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

from rulecut.assess.target import aimed, aiming, outcome, read_target
from rulecut.assess.target.column import held_out
from rulecut.core.errors import RulecutError
from rulecut.core.notices import collect_notices
from rulecut.data.columns import Column
from rulecut.data.read import type_columns
from rulecut.prepare import prepare
from rulecut.present.outcome import Outcome


def customers(rows=1500, seed=0):
    """Three true rates: new customers without a contract, new ones with one, and all others."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "months": rng.integers(1, 41, rows),
            "contract": rng.choice(["none", "year"], rows),
            "age": rng.normal(45, 10, rows).round(),
            "shop": rng.choice([f"S{i}" for i in range(15)], rows),
        }
    )
    truth = np.where(table["months"] > 20, 2, table["contract"] == "year")
    left = rng.random(rows) < np.array([0.8, 0.4, 0.05])[truth]
    return table.assign(left=np.where(left, "Yes", "No")), truth


def typed(table, **options):
    with collect_notices():
        return type_columns(table, describe=["left"], **options)


def aim(frame, **options):
    with collect_notices():
        preparation = prepare(frame, target="left")
    with collect_notices() as notices:
        found = aimed(frame, preparation, "left", **{"ks": range(2, 5), "seed": 0} | options)
    return found, {notice.code for notice in notices}


def held(frame):
    return held_out(frame, "left", 0)


def worded(frame, labels):
    table, details = outcome(frame, "left", labels, seed=0)
    json.dumps(details, allow_nan=False)
    return Outcome(table.to_dict("records"), details, Column("left", "nominal"))


def test_the_planted_segments_are_found_highest_first_and_no_more():
    table, truth = customers()
    found, _ = aim(frame := typed(table))
    assert found[0].tree.predict(frame).tolist() == truth.tolist()
    assert found[0].tree.sizes == np.bincount(truth).tolist()
    assert set(found[0].basis) == {"months", "contract"}
    assert found[0].tree.n_leaves == 3


def test_the_held_out_outcomes_decide_neither_the_questions_nor_k(monkeypatch):
    table, _ = customers(600)
    kept = held(typed(table))
    monkeypatch.setattr(aiming, "held_out", lambda *_: kept)
    other = table.assign(left=table["left"].mask(kept, np.where(table["age"] > 45, "Yes", "No")))
    first, second = ([c.tree.rules() for c in aim(typed(each))[0]] for each in (table, other))
    assert first == second
    assert len(first[0]) > 1


@pytest.mark.parametrize(("seed", "k"), [(0, None), (1, None), (2, 3)])
def test_noise_gives_no_segments(seed, k):
    table, _ = customers(500, seed)
    frame = typed(table.assign(left=np.random.default_rng(9).permutation(table["left"])))
    (found,), codes = aim(frame, k=k)
    assert (found.tree.n_clusters, codes) == (1, {"nothing_predicts"})
    words = worded(frame, found.tree.predict(frame))
    assert words.headline == "No rule was found that predicts left"
    assert (words.gains([0]), words.curve) == ("", [])


def test_more_segments_than_differ_are_given_on_request_with_a_notice():
    found, codes = aim(typed(customers()[0]), k=5, min_cluster_size=100)
    assert len(found[0].tree.sizes) == 5
    assert min(found[0].tree.sizes) >= 100
    assert codes == {"outcomes_alike"}


def test_rules_use_a_column_set_aside_but_none_that_gives_the_outcome_away():
    table, truth = customers(900)
    frame = typed(table.assign(closed=np.where(table["left"] == "Yes", "closed", "open")))
    preparation = prepare(frame, target="left").on(["age", "months"])
    tree = aimed(frame, preparation, "left", ks=[2, 3])[0].tree
    assert tree.predict(frame).tolist() == truth.tolist()


def test_a_column_of_many_levels_may_be_all_that_predicts():
    rng = np.random.default_rng(0)
    shops = rng.integers(20, size=800)
    table = pd.DataFrame({"shop": [f"S{i}x" for i in shops], "age": rng.normal(size=800)})
    frame = typed(table.assign(left=rng.normal(shops < 4, 0.5)))
    assert aim(frame, k=2)[0][0].tree.predict(frame).tolist() == (shops >= 4).tolist()


def test_a_code_for_no_answer_is_no_outcome():
    table, truth = customers()
    ratings = np.random.default_rng(1).integers(1, 4, len(truth)) + truth
    frame = typed(table.assign(left=np.where(table.index % 10, ratings, 99)))
    prepared = prepare(frame, target="left").columns
    found, details = outcome(frame, "left", truth, seed=0, prepared=prepared)
    assert details["missing"] == 150
    assert found["rate"].tolist() == pytest.approx([2, 3, 4], abs=0.2)


def test_leaves_with_one_outcome_make_one_segment():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.integers(10, size=(1500, 3)), columns=list("abc"))
    truth = (table > 2).all(axis=1)
    frame = typed(table.assign(left=rng.normal(10 * truth, 2)))
    assert aim(frame)[0][0].tree.predict(frame).tolist() == (1 - truth).tolist()


def test_a_category_gets_a_segment_for_each_mix():
    table, truth = customers(900)
    frame = typed(table.assign(left=np.array(["moved", "quit", "stayed"])[truth]))
    labels = aim(frame)[0][0].tree.predict(frame)
    found, details = outcome(frame, "left", labels, seed=0)
    assert (details["level"], details["order"][0]) == ("stayed", 0)
    assert found.query("rate == 1")["level"].to_numpy()[labels].tolist() == frame["left"].tolist()


def test_weights_decide_which_rows_the_rules_follow():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.integers(10, size=(1000, 2)), columns=list("ab"))
    heavy = rng.random(1000) < 0.3
    table = table.assign(left=np.where(heavy, table["a"], table["b"]) > 4, w=1 + 30 * heavy)
    assert aim(typed(table, weight="w"), k=2)[0][0].basis == ("a",)


def test_rates_and_sentences_are_those_of_the_held_out_rows():
    table, truth = customers()
    table.loc[:99, "left"] = None
    frame = typed(table)
    kept, left = held(frame), (table["left"] == "Yes").to_numpy()
    assert not kept[:100].any()
    assert kept.sum() == pytest.approx(0.3 * 1400, abs=2)
    found, details = outcome(frame, "left", truth, seed=0)
    for segment in found.itertuples():
        own = left[kept & (truth == segment.cluster)]
        interval = stats.binomtest(own.sum(), len(own)).proportion_ci(method="wilson")
        assert (segment.rows, segment.rate, segment.low, segment.high) == pytest.approx(
            (len(own), own.mean(), *interval)
        )
        assert segment.lift == pytest.approx(own.mean() / left[kept].mean())
    assert details["missing"] == 100
    assert details["auc"] == pytest.approx(roc_auc_score(left[kept], -truth[kept]))
    counts = pd.crosstab(truth[kept], left[kept])
    assert np.log(details["p_value"]) == pytest.approx(np.log(stats.chi2_contingency(counts)[1]))
    share, captured = (truth[kept] < 2).mean(), (truth[kept & left] < 2).mean()
    assert worded(frame, truth).gains("ABC") == (
        f"Segments A and B are {share:.0%} of the held-out rows, and hold {captured:.0%} of "
        "those with left = Yes."
    )


def test_a_weighted_rate_has_the_interval_of_its_effective_size():
    table, truth = customers()
    table["w"] = np.random.default_rng(0).lognormal(size=len(table))
    frame = typed(table, weight="w")
    own, first = table[held(frame) & (truth == 0)], outcome(frame, "left", truth, seed=0)[0].iloc[0]
    size = own["w"].sum() ** 2 / (own["w"] ** 2).sum()
    assert first["rate"] == pytest.approx(np.average(own["left"] == "Yes", weights=own["w"]))
    for end in first[["low", "high"]]:
        assert abs(end - first["rate"]) / (end * (1 - end) / size) ** 0.5 == pytest.approx(1.959964)


def test_a_number_that_can_be_negative_has_an_interval_but_no_lift():
    table, truth = customers()
    frame = typed(table.assign(left=(profit := np.random.default_rng(0).normal(1 - truth))))
    found, own = outcome(frame, "left", truth, seed=0)[0], profit[held(frame) & (truth == 0)]
    interval = stats.ttest_1samp(own, 0).confidence_interval()
    assert found.loc[0, ["rate", "low", "high"]].tolist() == pytest.approx([own.mean(), *interval])
    assert found["lift"].isna().all()
    assert "with an average left of" in worded(frame, truth).gains("ABC")


def test_the_same_rows_are_held_out_of_a_table_that_is_sorted_and_longer():
    table, _ = customers()
    table["age"] += np.arange(len(table)) / 1e4
    before, after = held(typed(table[:1400])), held(typed(table[::-1]))[::-1]
    assert np.mean(before != after[:1400]) < 0.02


def test_copies_of_a_row_fall_on_both_sides():
    frame = typed(customers()[0][["contract", "left"]])
    shares = pd.Series(held(frame)).groupby(frame["contract"].to_numpy()).mean()
    assert shares.tolist() == pytest.approx([0.3, 0.3], abs=0.05)


@pytest.mark.parametrize(
    ("values", "levels"),
    [
        (["Yes"] * 70 + ["No"] * 30, ("Yes",)),
        ([1] * 70 + [0] * 30, ("1",)),
        (["kept"] * 70 + ["lost"] * 30, ("lost",)),
        (["a"] * 50 + ["b"] * 48 + ["x@y.org"] * 2, ("a", "b", "(all others)")),
    ],
)
def test_which_levels_are_measured(values, levels):
    assert read_target(pd.DataFrame({"left": values}), "left").levels == levels


@pytest.mark.parametrize(
    ("values", "name", "message"),
    [
        (range(100), "lef", "Did you mean 'left'"),
        (pd.date_range("2024", periods=100), "left", "read as date"),
        ([1] * 100, "left", "same in every row"),
        ([0, 1] * 10, "left", "known in 20 rows"),
        ([0] * 97 + [1] * 3, "left", "too few rows of each value"),
    ],
)
def test_an_outcome_that_cannot_be_aimed_at_is_refused(values, name, message):
    with pytest.raises(RulecutError, match=message):
        read_target(pd.DataFrame({"left": values}), name)
