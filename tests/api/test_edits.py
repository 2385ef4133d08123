"""Edits, checked against labels and inertia that are worked out from the raw rows."""

from contextlib import suppress
from copy import copy

import naive
import numpy as np
import pandas as pd
import pytest
from api.shops import OPTIONS, by_sql
from tree.samples import mixed_table, new_rows

from rulecut import DivClus, RulecutError, segment
from rulecut.cluster.editing.editor import Editor
from rulecut.cluster.space.space import as_space
from rulecut.data.derived import column_values


def check(edited, rows):
    """Everything that is shown was measured on these rows."""
    labels = edited.labels
    assert edited.predict(rows).tolist() == by_sql(edited.to_sql(), rows) == labels.tolist()
    table = edited.table()
    assert table["rows"].tolist() == np.bincount(labels).tolist()
    assert table["age"].tolist() == pytest.approx(rows["age"].groupby(labels).mean().tolist())
    assert table["stability"].between(0, 1).all()
    explained = naive.explained(naive.embed(rows[["age", "spend", "plan"]]), labels)
    assert edited.explained_inertia == pytest.approx(explained)


@pytest.fixture(scope="module")
def found(rows):
    """Young and old, each split by what they spend."""
    plain = segment(rows, k=1, as_is=["*"], **OPTIONS)
    return plain.split(0, "age", 45).split(0, "spend", 3870).split(1, "spend", 3870)


def test_given_questions(found, rows):
    check(found, rows)
    assert found.rules() == [
        "age ≤ 45 and spend ≤ 3870",
        "age > 45 and spend ≤ 3870",
        "age ≤ 45 and spend > 3870",
        "age > 45 and spend > 3870",
    ]


def test_names_reach_the_sql_as_text(found, rows):
    named = found.rename({0: "O'Brien; --", 3: "=1+1"}).rename({"=1+1": "=2"})
    assert named.names == ["O'Brien; --", "Segment 1", "Segment 2", "=2"]
    assert by_sql(named.to_sql("sqlite", names=True), rows) == [
        named.names[i] for i in found.labels
    ]
    assert named.edits["rows_moved"].tolist()[-2:] == [0, 0]


@pytest.mark.parametrize(
    ("segments", "rules"),
    [
        ([0, 2], ["age ≤ 45", "age > 45 and spend ≤ 3870", "age > 45 and spend > 3870"]),
        ([1, 2, 3], ["age ≤ 45 and spend ≤ 3870", "age > 45 or spend > 3870"]),
        ([0, 1, 2, 3], ["all rows"]),
    ],
)
def test_a_merged_rule_is_simplified(found, rows, segments, rules):
    merged = found.merge(segments)
    check(merged, rows)
    assert merged.rules() == rules
    sizes, cost = np.bincount(found.labels)[segments], merged.edits.iloc[-1]
    assert cost["rows_moved"] == sizes.sum() - sizes.max()
    assert cost["change"] == pytest.approx(merged.explained_inertia - found.explained_inertia)


def test_leaves_of_different_branches_merge_into_one_condition(found):
    assert found.merge([0, 1]).merge([1, 2]).rules() == ["spend ≤ 3870", "spend > 3870"]


def test_a_name_follows_its_segment_through_a_merge(found):
    assert found.rename({3: "Last"}).merge([0, 1]).names == ["Segment 0", "Segment 1", "Last"]


def test_the_best_split_of_a_merged_segment(found, rows):
    merged = found.merge([0, 3])
    split, inside = merged.split(0), merged.labels == 0
    check(split, rows)
    Z = naive.embed(rows[["age", "spend", "plan"]])
    questions = [rows[c] <= v for c in ("age", "spend") for v in rows[c][inside].unique()]
    questions += [rows["plan"] == level for level in rows["plan"].unique()]
    allowed = [inside & yes for yes in questions if 4 <= (inside & yes).sum() <= inside.sum() - 4]
    best = max(naive.explained(Z, np.where(yes, 9, merged.labels)) for yes in allowed)
    assert split.explained_inertia == pytest.approx(best)


def test_a_split_on_a_column_that_only_describes(found, rows):
    split = found.split(1, on="region", at=["north", "west"])
    check(split, rows)
    assert (split.labels == 4).tolist() == (
        (found.labels == 1) & (rows["region"] == "south")
    ).tolist()
    check(found.split(1, on="Churn"), rows)


def test_a_threshold_moves_in_every_rule(found, rows):
    moved = found.move("spend", 3870, 2000)
    check(moved, rows)
    assert moved.rules() == [rule.replace("3870", "2000") for rule in found.rules()]
    assert moved.edits["rows_moved"].iloc[-1] == rows["spend"].between(2000, 3870, "right").sum()


def test_rounding_stays_within_its_loss(found, rows):
    assert found.round(0).rules()[0] == "age ≤ 40 and spend ≤ 4000"
    uneven = found.move("spend", 3870, 2463)
    for loss in (0, 1, 50):
        assert uneven.round(loss).explained_inertia >= uneven.explained_inertia - loss - 1e-6
    assert "2000" in uneven.round(50).rules()[0] and "2000" not in uneven.round(1).rules()[0]


def test_the_rest_grows_below_fixed_questions(found, rows):
    grown = found.start_with("region", ("age", 30))
    check(grown, rows)
    asked = [split.question for split in grown.tree.splits]
    assert grown.k == 4 and [each.column.name for each in asked[:2]] == ["region", "age"]
    assert asked[1].threshold == 30


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda s: s.rename({4: "x"}), "no segment 4: they count from 0 to 3"),
        (lambda s: s.rename({-1: "x"}), "no segment -1"),
        (lambda s: s.rename({0: "x", 1: "x"}), "Two segments would be called 'x'"),
        (lambda s: s.rename({0: " "}), "A name must be"),
        (lambda s: s.merge([1, 1]), "two different segments"),
        (lambda s: s.split(0, on="agee"), "Did you mean 'age'"),
        (lambda s: s.split(0, on="age", at=99), "one side of the split would be empty"),
        (lambda s: s.split(0, on="age", at="old"), "must be a number"),
        (lambda s: s.split(0, on="plan", at="gold"), "no level 'gold'"),
        (lambda s: s.split(0, at=3), "which column"),
        (lambda s: s.move("age", 44, 50), "It is cut at 45"),
        (lambda s: s.move("age", 45, 500), "without rows"),
        (lambda s: s.move("plan", 1, 2), "No rule has a threshold on 'plan'"),
        (lambda s: s.round(-1), "from 0 to 100"),
    ],
)
def test_a_bad_edit_names_its_cause(found, edit, message):
    with pytest.raises(RulecutError, match=message):
        edit(found)


def test_dates_and_ordered_levels():
    frame = pd.DataFrame(
        {"joined": pd.date_range("2020-01-07", periods=60, freq="9D"), "size": list("SML") * 20}
    )
    start = segment(frame, k=1, clusters=(1, 2), orders={"size": list("SML")})
    found = start.split(0, "joined", "2020-09-17").split(0, "size", "S")
    assert found.rules()[0] == "joined < 2020-09-17 and size = S"
    moved = found.move("size", "S", "M").move("joined", "2020-09-17", pd.Timestamp("2020-12-30"))
    assert moved.round(100).rules()[0] == "joined < 2021-01-01 and size ≤ M"


@pytest.mark.parametrize("seed", range(25))
def test_simplified_clauses_select_the_rows_of_their_leaves(seed):
    """On new rows too, which have gaps, new levels and values on the thresholds."""
    frame, rng = mixed_table(seed)[0], np.random.default_rng(seed)
    tree = DivClus(9).fit(frame).tree_
    editor, new = Editor(as_space(frame), frame, 1), new_rows(frame, tree, seed)
    editor.resume(tree)
    while editor.tree.n_clusters > 1:
        editor.merge(rng.choice(editor.tree.n_clusters, 2, replace=False).tolist())
        labels = np.array(editor.tree.cluster_of)[tree.predict(new)]
        for label, clauses in enumerate(editor.tree.clauses()):
            met = np.zeros(len(new), bool)
            for clause in clauses:
                tests = [each.holds(column_values(each.column, new)) for each in clause]
                met |= np.all([np.ones(len(new), bool), *tests], axis=0)
            assert met.tolist() == (labels == label).tolist()
        assert all(editor.tree.rules(complete=True)) and all(editor.tree.rules())
        if editor.tree.n_clusters == 4:
            with suppress(RulecutError):
                (split := copy(editor)).split(int(np.argmax(editor.tree.sizes)))
            assert all(split.tree.rules()) and sum(split.tree.sizes) == len(frame)
