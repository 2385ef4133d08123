"""The picture of clusters against columns, against means and shares taken with pandas."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from rulecut import DivClus, RulecutError, type_columns
from rulecut.assess.overview import overview
from rulecut.assess.profiles import describe, from_sums
from rulecut.assess.traits import ROLES, Traits
from rulecut.data.columns import Derivation
from rulecut.data.table import as_table

ROWS = 600
MOODS = ["low", "fair", "good", "top"]


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    group = np.arange(ROWS) % 3
    offline, tenure = group == 0, 20.0 * group + rng.normal(30, 9, ROWS)

    def service(chance):
        return np.where(offline, "No internet", np.where(rng.random(ROWS) < chance, "Yes", "No"))

    mood = np.clip(group + rng.integers(2, size=ROWS), 0, 3)
    frame = pd.DataFrame(
        {
            "internet": np.where(offline, "None", "Cable"),
            "backup": service(0.4 * group),
            "support": service(0.5),
            "tenure": tenure,
            "days": 30 * tenure,
            "income": np.where(
                rng.random(ROWS) < 0.1, np.nan, rng.normal(9e4, 9e3, ROWS) + 9e3 * offline
            ),
            "mood": pd.Categorical.from_codes(mood, MOODS, ordered=True),
            "senior": (rng.random(ROWS) < 0.2) * 1,
            "churn": np.where(rng.random(ROWS) < 0.7, "Yes", "No"),
        }
    )
    return type_columns(frame, describe=["churn"], kinds={"senior": "numeric"})


@pytest.fixture(scope="module")
def labels():
    group = np.arange(ROWS) % 3
    return {"mine": pd.DataFrame({"k2": (group > 0) * 1, "k3": group})}


def values_of(table, cell):
    column = table[cell.column]
    if cell.kind == "mean":
        return column.astype(float)
    if cell.sign == "≥":
        return (column >= cell.level) * 1.0
    return (column.astype(str).str.removesuffix(".0") == cell.level) * 1.0


def test_every_cluster_has_every_line_with_the_describing_column_first(table, labels):
    cells = describe(table, labels)[1].cells
    cells["label"] = cells["column"] + (" " + cells["sign"] + " " + cells["level"]).fillna("")
    for (k, _), lines in cells.groupby(["k", "cluster"]):
        assert (
            lines["label"].tolist() == cells.query(f"k == {k} and cluster == 0")["label"].tolist()
        )
        assert lines["label"].iloc[0] == "churn = Yes"
        assert set(lines["column"]) == set(table)
    assert {"senior = 1", "backup = Yes"} <= set(cells["label"])
    assert not any(label.endswith("= No") for label in cells["label"])
    for cell in cells.itertuples():
        values = values_of(table, cell)
        inside = values[labels["mine"][f"k{cell.k}"].to_numpy() == cell.cluster].mean()
        expected = inside, values.mean(), (inside - values.mean()) / values.std(ddof=0)
        assert (cell.value, cell.overall, cell.difference) == pytest.approx(expected)
        own = table[cell.column][labels["mine"][f"k{cell.k}"].to_numpy() == cell.cluster]
        assert (cell.known, cell.gaps) == pytest.approx((own.count(), own.isna().mean()))


def test_every_level_that_parts_two_clusters_has_a_line_and_no_repeat_has_one():
    group = np.arange(ROWS) % 4
    line = np.array(["DSL", "Fiber", "None", "None"])[group]
    backup = np.where(line == "None", "No line", np.where(np.arange(ROWS) % 7 < 3, "Yes", "No"))
    frame = type_columns(pd.DataFrame({"backup": backup, "line": line}))
    tree = DivClus(3).fit(frame[["line"]]).tree_
    labels = {"rules": pd.DataFrame({"k3": tree.predict(frame)})}
    cells = describe(frame, labels, trees={"rules": {3: tree}})[1].cells.query("cluster == 0")
    assert cells["level"].tolist() == ["DSL", "Fiber", "None", "Yes"]


def test_highlights_leave_out_the_rule_and_repeats(table):
    tree = DivClus(2).fit(table[["internet"]]).tree_
    labels = {"rules": pd.DataFrame({"k2": tree.predict(table)})}
    offline = labels["rules"]["k2"][0]

    def said(trees):
        found = describe(table, labels, trees=trees)[1].highlights
        return set(found["column"][found["cluster"] == offline])

    with_rule, without = said({"rules": {2: tree}}), said(None)
    assert with_rule in ({"mood", "income", "tenure"}, {"mood", "income", "days"})
    assert "internet" in without
    assert not {"tenure", "days"} <= without


def test_missing_values_are_counted_by_column(table, labels):
    (row,) = describe(table, labels)[1].missing.itertuples()
    gaps = table["income"].isna()
    assert (row.column, row.rows, row.share) == ("income", gaps.sum(), gaps.mean())


def test_batches_add_up_to_the_whole_whatever_the_sample(table, labels):
    whole, (profiles, expected) = as_table(table, roles=ROLES), describe(table, labels)
    traits = Traits(whole.take(np.flatnonzero(table["income"].notna())[:300]))
    first, *others = (
        traits.sums(
            whole.take(rows),
            {("mine", k): labels["mine"][f"k{k}"].to_numpy()[rows] for k in (2, 3)},
        )
        for rows in np.split(np.argsort(table["income"].to_numpy()), [0, 1, 400, 590])
    )
    sums = sum(others, first)
    found = (*from_sums(traits, sums, profiles.typical), *overview(traits, sums))
    for one, other in zip(found, (*profiles, *expected), strict=True):
        pd.testing.assert_frame_equal(one, other)


def test_a_cluster_with_no_known_value_has_an_empty_cell_and_infinity_is_refused():
    labels = {"mine": pd.DataFrame({"k2": [0, 0, 1, 1]})}
    frame = type_columns(
        pd.DataFrame({"x": [1, 2, 8, 9.5], "y": [np.nan, np.nan, 3, 4]}), describe=["y"]
    )
    assert describe(frame, labels)[1].cells["value"].tolist() == pytest.approx(
        [np.nan, 1.5, 3.5, 8.75], nan_ok=True
    )
    frame.loc[0, "y"] = np.inf
    with pytest.raises(RulecutError, match="'y' holds infinity"):
        describe(frame, labels)


def test_an_item_repeats_the_mean_that_it_is_part_of():
    rng = np.random.default_rng(0)
    group = np.arange(ROWS) % 2
    items = pd.DataFrame(3 * group[:, None] + rng.normal(size=(ROWS, 3)) * 2).add_prefix("q")
    table = as_table(items.assign(mean=items.mean(axis=1), age=group + rng.normal(size=ROWS)))
    *sources, mean, age = table.columns
    mean = replace(mean, derived=Derivation("mean", tuple(sources), mirrors=(None,) * 3))
    traits = Traits(table := replace(table, columns=(*sources, mean, age)))
    found = overview(traits, traits.sums(table, {("mine", 2): group}))
    assert found.highlights["column"].tolist() == ["mean", "age"] * 2
    assert found.cells["column"].tolist()[:2] == ["mean", "age"]
