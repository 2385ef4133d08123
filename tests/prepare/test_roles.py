"""Columns that give an outcome away, and columns of too many levels."""

import numpy as np
import pandas as pd
import pytest

from rulecut import type_columns
from rulecut.prepare import prepare

N = 600


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def customers(rng):
    risk = rng.normal(size=N)
    frame = pd.DataFrame(risk[:, None] + rng.normal(size=(N, 3)), columns=["a", "b", "c"])
    return frame.assign(left=np.where(risk + rng.normal(size=N) > 1.2, "yes", "no"))


LEAKS = {
    "a score": lambda left, rng: left + rng.random(N) / 10,
    "other words": lambda left, rng: np.where(left, rng.choice(["quit", "lapsed"], N), "active"),
    "gaps": lambda left, rng: np.where(left, rng.normal(size=N), np.nan),
    "most gaps": lambda left, rng: np.where(left & (rng.random(N) < 0.8), rng.random(N), np.nan),
    "a code": lambda left, rng: np.where(left, rng.integers(1, 6, N), -99),
}


@pytest.mark.parametrize("leak", LEAKS)
def test_a_leak_is_named_and_left_out_unless_the_user_insists(customers, rng, leak):
    frame = customers.assign(x=LEAKS[leak](customers["left"].to_numpy() == "yes", rng))
    described = type_columns(frame, describe=["left"])
    for preparation in (prepare(described), prepare(type_columns(frame), target="left")):
        (said,) = (decision for decision in preparation.decisions if decision.step == "leak")
        assert (said.columns, said.values["outcome"], said.urgent) == (("x",), "left", True)
        assert (preparation.basis, preparation.barred) == (["a", "b", "c"], {"x"})
    assert "x" in prepare(described, insist=["x"]).basis


def test_a_number_is_given_away_by_its_logarithm(customers, rng):
    pay = rng.lognormal(size=N)
    typed = type_columns(customers.assign(pay=pay, log=np.log(pay)), describe=["pay"])
    assert prepare(typed).barred == {"log"}


def test_measures_that_part_plain_groups_are_no_leak(rng):
    groups = rng.integers(3, size=N)
    centres = np.array([[0, 0, 0], [20, 6, 0], [40, 0, 6]])
    frame = pd.DataFrame(centres[groups] + rng.normal(size=(N, 3)), columns=["a", "b", "c"])
    assert prepare(type_columns(frame.assign(truth=groups), describe=["truth"])).basis == list(
        "abc"
    )


def test_rows_that_are_sorted_by_the_outcome_give_nothing_away(customers, rng):
    frame = customers.assign(sex=rng.choice(["f", "m"], N)).sort_values("left")
    assert not prepare(type_columns(frame), target="left").barred


def test_a_column_of_many_levels_fills_no_rule(customers):
    towns = pd.qcut(customers["a"], 30, labels=[f"town {chr(65 + i)}" for i in range(30)])
    typed = type_columns(customers.assign(town=towns.astype(str)))
    assert "town" not in [column.name for column in prepare(typed).table(typed).columns]
    assert "town" in prepare(typed, insist=["town"]).basis
