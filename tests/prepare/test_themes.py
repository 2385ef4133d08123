"""Sets of columns that go together, and their titles."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

from rulecut import RulecutError, read_table, type_columns
from rulecut.prepare import Preparation, prepare
from rulecut.prepare.names import scale_name, theme_title
from rulecut.prepare.themes import communities

N = 600


@pytest.fixture(scope="module")
def typed():
    rng = np.random.default_rng(0)
    spending, home = rng.normal(size=(2, N))
    frame = pd.DataFrame(
        {f"spend_{on}": spending + rng.normal(size=N) / 2 for on in ("wine", "meat", "fish", "veg")}
    )
    frame["rooms"] = home + rng.normal(size=N) / 2
    return type_columns(frame.assign(garden=np.where(home > 0, "lawn", "none of it")))


def test_themes_are_found_and_titled(typed):
    spending, home = prepare(typed).themes
    assert (spending.title, set(spending.columns)) == ("Spend (4 columns)", set(list(typed)[:4]))
    assert (home.title, home.columns) == ("Garden and rooms", ("garden", "rooms"))


def test_columns_that_form_groups_without_a_correlation_are_a_theme():
    rng = np.random.default_rng(0)
    centres = np.array([[0, 0], [-1, -1], [-1, 1], [1, -1], [1, 1]])[rng.integers(5, size=200)]
    frame = pd.DataFrame(centres + rng.normal(size=(200, 2)) / 5, columns=["income", "score"])
    frame["age"] = rng.normal(size=200) - frame["score"] / 2
    assert abs(frame.corr().loc["income", "score"]) < 0.15
    assert [theme.columns for theme in prepare(frame).themes] == [("income", "score")]


def test_a_block_of_questions_with_the_same_answers_is_a_theme(real_data):
    themes = prepare(read_table(real_data / "tables" / "flying.csv")).themes
    assert any(len(t.columns) > 6 and all("rude" in name for name in t.columns) for t in themes)


def test_noise_has_no_theme():
    assert prepare(pd.DataFrame(np.random.default_rng(0).normal(size=(N, 6)))).themes == ()


def test_only_the_basis_counts_and_is_asked_about(typed):
    stored = Preparation.from_json(prepare(typed).to_json())
    narrow = stored.on(stored.themes[1].columns)
    assert narrow.basis == ["rooms", "garden"] and stored.basis == list(typed)
    assert [column.name for column in narrow.space(typed).table.visible] == ["garden", "rooms"]
    with pytest.raises(RulecutError, match="'cellar'"):
        stored.on(["cellar"])


@pytest.mark.parametrize("seed", range(5))
def test_communities_have_the_best_modularity_of_all_partitions(seed):
    rng = np.random.default_rng(seed)
    planted = rng.permutation([0, 0, 0, 1, 1, 2, 2])
    links = np.triu(rng.random((7, 7)) / 4 + (planted[:, None] == planted) / 2, 1)
    links += links.T
    excess = links - np.outer(links.sum(0), links.sum(0)) / links.sum()

    def score(labels):
        return excess[np.equal.outer(labels, labels)].sum()

    assert score(communities(links)) == pytest.approx(max(map(score, product(range(3), repeat=7))))


def test_long_questions_get_short_names():
    questions = ["Do you ever smoke cigarettes?", "Do you ever gamble?"]
    assert theme_title(questions, questions, ["Age"]) == "Smoke cigarettes and gamble"
    grid = [f"How much do you trust each of the following? - {who}" for who in ("Banks", "Police")]
    assert scale_name(grid, ["How much do you trust each of the following? - TV"]) == (
        "Banks/Police mean"
    )
    assert scale_name(["price_low", "price_fair"], ["taste"]) == "price mean"
