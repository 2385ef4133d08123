from itertools import product

import naive
import naive_methods as slow
import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine
from sklearn.tree import DecisionTreeClassifier

from rulecut.cluster.explaining import explain_labels
from rulecut.core.errors import RulecutError, RulecutNotice
from rulecut.data.table import as_table


@pytest.fixture(scope="module")
def planted():
    """Label 0 takes two rules, label 1 needs a missing value, and label 2 is the rest."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "age": rng.integers(18, 80, 400).astype(float),
            "plan": pd.Categorical(rng.choice(list("abcd"), 400)),
            "noise": rng.normal(size=400),
        }
    )
    frame.loc[:39, "age"] = np.nan
    first = (frame["age"] > 65) | ((frame["age"] < 30) & frame["plan"].isin(["a", "c"]))
    return frame, np.select([first, frame["age"].isna()], [0, 1], 2)


def test_labels_made_by_rules_get_those_rules(planted):
    frame, labels = planted
    found = explain_labels(as_table(frame), labels)
    assert found.tree.predict(frame).tolist() == labels.tolist()
    assert {column.name for column in found.tree.columns} == {"age", "plan"}
    assert found.segments["rules"].tolist() == [2, 1, 2]
    assert found.fidelity == 1
    assert found.held_out > 0.98


@pytest.mark.parametrize("seed", range(6))
def test_every_figure_is_that_of_the_tree(random_table, seed):
    frame, weights = random_table(seed, 60)
    labels = np.random.default_rng(seed).integers(3, size=60)
    found = explain_labels(as_table(frame, weights), labels, max_rules=4, seed=seed)
    given, Z = found.tree.predict(frame), slow.dense(frame, weights)
    assert found.tree.n_leaves <= 4
    assert found.fidelity == pytest.approx(np.average(given == labels, weights=weights))
    assert found.tree.sizes == np.bincount(given[weights > 0]).tolist()
    assert found.tree.explained_inertia == pytest.approx(
        naive.explained(Z, given, weights), abs=1e-7
    )
    for label, own in found.segments.set_index("cluster").iterrows():
        share = np.average(given == label, weights=weights * (labels == label))
        assert own["fidelity"] == pytest.approx(share)
        assert own["rows"] == np.count_nonzero(weights[labels == label])
    assert found.curve["fidelity"].is_monotonic_increasing
    assert found.curve["fidelity"].iloc[-1] == found.fidelity


def test_it_sees_past_a_first_question_that_gains_nothing():
    frame = pd.DataFrame(list(product(range(2), repeat=4)) * 5).add_prefix("q")
    labels = (frame["q2"] ^ frame["q3"]).to_numpy()
    frame.loc[:2, "q0"] = labels[:3]  # A little gain, to lead greed astray.
    assert explain_labels(as_table(frame), labels, max_rules=4).fidelity == 1


def test_noise_gets_no_credit_on_held_out_rows():
    rng = np.random.default_rng(0)
    table, labels = as_table(rng.normal(size=(300, 4))), (rng.random(300) < 0.3).astype(int)
    found = explain_labels(table, labels)
    assert found.tree.n_leaves == 1
    assert found.segments["rules"].tolist() == [1, 0]
    assert found.segments["fidelity"].tolist() == [1, 0]
    last = found.curve.iloc[-1]
    assert last["fidelity"] > found.fidelity >= last["held_out"]


def test_a_rare_label_gets_its_rule_if_one_exists():
    x = np.arange(3_000.0)
    labels = np.select([x < 1_500, x < 2_992], [0, 1], 2)
    assert explain_labels(as_table(x), labels).segments["fidelity"].tolist() == [1, 1, 1]


def test_a_segment_gets_a_rule_even_if_that_hardly_raises_fidelity():
    """Label 1 has a bare majority between 1,000 and 1,200, and is a minority below."""
    x = np.arange(2_000)
    labels = np.where(x < 1_200, 0, 2)
    labels[(x >= 1_000) & (x < 1_200) & (x % 40 < 21)] = 1
    labels[x % 5 == 0] = np.where(x < 1_000, 1, labels)[x % 5 == 0]
    found = explain_labels(as_table(x // 200), labels)
    assert found.segments["rules"].tolist() == [1, 1, 1]
    assert found.fidelity - found.curve["fidelity"][1] < 0.0051


def test_it_is_more_faithful_than_a_greedy_tree():
    X, labels = load_wine(return_X_y=True)
    greedy = DecisionTreeClassifier(max_leaf_nodes=4, random_state=0).fit(X, labels)
    assert (
        explain_labels(as_table(X), labels, max_rules=4).fidelity > greedy.score(X, labels) + 0.015
    )


def test_rows_without_a_label_have_no_say():
    found = explain_labels(as_table(np.arange(30.0)), np.repeat([0, -1, 1], 10), max_rules=2)
    assert (found.fidelity, sum(found.tree.sizes)) == (1, 30)
    assert found.segments["rows"].tolist() == [10, 10]


def test_a_large_table_is_sampled_and_says_so():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(70_000, 2))
    labels = (X[:, 0] + 0.3 * X[:, 1] > 0).astype(int)
    with pytest.warns(RulecutNotice, match="sample of about 50,000 of the 70,000"):
        found = explain_labels(as_table(X), labels, max_rules=3)
    assert found.fidelity == pytest.approx(np.mean(found.tree.predict(X) == labels))
    assert found.held_out == pytest.approx(found.fidelity, abs=0.015)


@pytest.mark.parametrize(
    ("labels", "options", "message"),
    [
        ([0, 0, 0], {}, "two different labels"),
        ([0, 1], {}, "one per row"),
        ([0, 1, 900], {}, "limit is 200"),
        ([0, 1, 1], {"max_rules": 0}, "max_rules must be at least 1"),
    ],
)
def test_refusals(labels, options, message):
    with pytest.raises(RulecutError, match=message):
        explain_labels(as_table([1, 2, 3]), np.array(labels), **options)


def test_two_rows_are_enough():
    found = explain_labels(as_table([1, 2]), np.array([0, 1]), max_rules=2)
    assert (found.fidelity, found.held_out) == (1, 0)
