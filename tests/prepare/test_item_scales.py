"""Scales are found whole and point the way of most of their items; the user's own are kept."""

import numpy as np
import pandas as pd
import pytest

from rulecut import read_table, type_columns
from rulecut.prepare import prepare

N = 1500


@pytest.fixture(scope="module")
def answers():
    """Two related traits. The first item of each is weak, and runs the other way."""
    rng = np.random.default_rng(0)
    traits = rng.multivariate_normal([0, 0], [[1, 0.3], [0.3, 1]], N).T
    items = {
        f"{name}{j}": loading * trait + np.sqrt(1 - loading**2) * rng.normal(size=N)
        for name, trait in zip("AC", traits, strict=True)
        for j, loading in enumerate([-0.42, 0.7, 0.7, 0.6, 0.65], 1)
    }
    return (3.5 + 1.3 * pd.DataFrame(items)).round().clip(1, 6)


def scales(preparation):
    return {
        column.name: ["-" * bool(mirror) + item.name for item, mirror in pairs]
        for column in preparation.columns
        if column.derived
        for pairs in [zip(column.derived.sources, column.derived.mirrors, strict=True)]
    }


def test_scales_are_whole_and_named(answers):
    expected = {f"{x} mean": [f"-{x}1", *(f"{x}{j}" for j in range(2, 6))] for x in "AC"}
    assert scales(prepare(type_columns(answers))) == expected


def test_they_are_found_under_names_that_say_nothing(answers):
    found = scales(prepare(type_columns(answers.set_axis([f"q{j}" for j in range(10)], axis=1))))
    assert list(found.values()) == [
        ["-q0", "q1", "q2", "q3", "q4"],
        ["-q5", "q6", "q7", "q8", "q9"],
    ]


@pytest.mark.parametrize("as_is", [[], ["*"]])
def test_the_users_own_scale(answers, as_is):
    typed = type_columns(answers)
    preparation = prepare(typed, means={"Kind": ["A*", "-A1"]}, as_is=as_is)
    expected = answers.eval("(7 - A1 + A2 + A3 + A4 + A5) / 5")
    np.testing.assert_allclose(preparation.shown(typed)["Kind"], expected)
    assert list(scales(preparation)) == (["Kind"] if as_is else ["Kind", "C mean"])
    assert "A2" not in [column.name for column in preparation.table(typed).columns]
    assert not any(decision.urgent for decision in preparation.decisions)


def test_an_item_that_the_user_did_not_reverse_is_pointed_out(answers):
    decisions = prepare(type_columns(answers), means={"Kind": ["A*"]}).decisions
    assert [(d.code, d.columns) for d in decisions if d.urgent] == [("opposed_items", ("A1",))]


def test_a_scale_of_describing_items_describes(answers):
    typed = type_columns(answers, describe=["A*"])
    preparation = prepare(typed, means={"Kind": ["A2", "A3"]})
    assert "Kind" in preparation.shown(typed) and "A2" not in preparation.basis


def test_the_big_five(real_data):
    found = scales(prepare(read_table(real_data / "tables" / "bfi.csv")))
    assert {name: len(items) for name, items in found.items()} == {f"{x} mean": 5 for x in "ACENO"}
    turned = [item for items in found.values() for item in items if item.startswith("-")]
    assert turned == ["-A1", "-C4", "-C5", "-E1", "-E2", "-O2", "-O5"]


@pytest.mark.filterwarnings("error::pandas.errors.PerformanceWarning")
def test_a_wide_table_with_many_derived_columns_gives_no_warning():
    rng = np.random.default_rng(0)
    words = np.array(["Never", "Sometimes", "Always"])
    typed = type_columns(pd.DataFrame(rng.choice(words, (12, 104))).add_prefix("q"))
    means = {f"m{j}": [f"q{j}", f"q{j + 1}"] for j in range(102)}
    assert prepare(typed, means=means).shown(typed).shape == (12, 206)


@pytest.mark.parametrize("rows", [150, 1500])
@pytest.mark.parametrize("related", [True, False])
def test_a_measure_with_groups_of_its_own_still_counts(rows, related):
    rng, group = np.random.default_rng(0), np.arange(rows) % 3
    items = np.array([1.6, 4.4, 4.4])[group, None] + rng.normal(0, 0.6, (rows, 4))
    frame = pd.DataFrame(np.rint(items).clip(1, 5)).add_prefix("q")
    large = group == 2 if related else rng.random(rows) < 0.3
    frame["spend"] = np.exp(rng.normal(3 + 4 * large, 0.6)).round(2)
    roles = {column.name: column.role for column in prepare(type_columns(frame)).columns}
    assert (roles["q0"], roles["spend"]) == ("aside", "active")
