"""The rows that a tree is about, and the user's own labels."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from tree.reading import by_duckdb, by_sqlite
from tree.samples import KINDS, mixed_table, new_rows
from tree.sql.cases import RAW_FILES, prepared_fit

from rulecut import DivClus, RulecutError, load_tree, type_columns
from rulecut.data.columns import ATTRS_KEY, declared_columns
from rulecut.tree.format import as_json
from rulecut.tree.scope import Scope, parse_where
from rulecut.tree.storage import from_json

RAW = pd.DataFrame(
    {
        "user_id": [11, 12, 13, 14, 15, 16],
        "Age": [20, 30, 30.5, 41, None, 65],
        "Region": ["North", "South", "North and East", None, "South", "North"],
        "Time in job (y)": [1, 2, 3, 4, 5, 1200],
        "Size": ["S", "M", "L", "M", "S", "L"],
        "Seen": ["2024-01-30", "2024-01-31 18:00", "2024-02-01", "2023-12-31", None, "2025-01-01"],
        "Uses": ["app;web", "web", "shop;app", "app", None, "shop;web"],
        "Country": ["UK"] * 6,
    }
)
PEOPLE = type_columns(RAW, orders={"Size": ["S", "M", "L"]}, kinds={"Region": "nominal"})


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("Age > 30", [2, 3, 5]),
        ("age>=30 AND region=='south'", [1]),
        ("20 < Age ≤ 41", [1, 2, 3]),
        ("30 > Age or missing", [0, 4]),
        ("Age = 30 | Age in {20, 65}", [0, 1, 5]),
        ("Age != 30", [0, 2, 3, 5]),
        ("Age is not null & Region is missing", [3]),
        ("Region = North and East", [2]),
        ("Region = North and Age < 30 or Size = M", [0, 1, 3]),
        ("Region = North and (Age < 30 or Size = M)", [0]),
        ("Region <> North", [1, 2, 4]),
        ("Region not in (North, South) or is missing", [2, 3]),
        ("Region is South", [1, 4]),
        ("Time in job (y) >= 1,200", [5]),
        ("(`Time in job (y)` < 2)", [0]),
        ("Size ≥ m", [1, 2, 3, 5]),
        ("Seen <= 2024-01-31", [0, 1, 3]),
        ("Seen > 2024-01-31", [2, 5]),
        ("Seen = 2024", [0, 1, 2]),
        ("Seen ≥ 2024-01-31 18:00:00", [1, 2, 5]),
        ("user_id > 14", [4, 5]),
        ("Country = UK and Size = S", [0, 4]),
    ],
)
def test_a_condition_selects_the_same_rows_in_python_and_sql(text, rows):
    scope = parse_where(text, PEOPLE)
    assert np.flatnonzero(scope.holds(PEOPLE)).tolist() == rows
    tree = replace(DivClus(2).fit(PEOPLE[["Age"]]).tree_, scope=Scope.from_json(scope.to_json()))
    labels = tree.predict(RAW)
    assert np.flatnonzero(labels >= 0).tolist() == rows
    expected = [None if label < 0 else label for label in labels]
    assert by_sqlite(tree.to_sql("sqlite"), RAW) == expected
    assert by_duckdb(tree.to_sql("duckdb"), RAW) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "takes a condition"),
        ("Agee > 30", "no column 'Agee'. Did you mean 'Age'"),
        ("30 < Agee", "no column 'Agee'"),
        ("Age", "needs a sign"),
        ("Age >", "needs a value after 'Age >'"),
        ("Age > old", "with a number"),
        ("Age > nan", "with a number"),
        ("Age > 30 and", "needs a column"),
        ("(Age > 30", r"needs '\)'"),
        ("Age > 30)", "needs 'and' or 'or'"),
        ("Age > 30; DROP TABLE t", "with a number"),
        ("Region = Nort", "no value 'Nort'. Did you mean 'North'"),
        ("Region > North", "have no order"),
        ("Region in {North", "end of the list"),
        ("Region includes North", "no lists of choices"),
        ("Seen > 01/02/2024", "a date such as"),
        ("Age > 99", "No row meets"),
        ("(" * 999 + "Age > 1", "too many brackets"),
    ],
)
def test_a_bad_condition_is_refused_with_its_cause(text, cause):
    with pytest.raises(RulecutError, match=cause):
        parse_where(text, PEOPLE)


@pytest.mark.parametrize("seed", range(2 * len(KINDS)))
def test_printed_rules_select_their_own_rows(seed):
    frame, _ = mixed_table(seed)
    tree = DivClus(6).fit(frame).tree_
    if tree.n_clusters > 3:
        tree = replace(tree, cluster_of=tuple(np.arange(tree.n_clusters) % 3))
    for rows, complete in [(frame, False), (new_rows(frame, tree, seed), True)]:
        labels = tree.predict(rows)
        for label, rule in enumerate(tree.rules(sizes=False, complete=complete)):
            assert (parse_where(rule, frame).holds(rows) == (labels == label)).all(), rule


@pytest.mark.parametrize("name", ["survey", "multi-select-text", "money-acct"])
def test_printed_rules_on_prepared_columns_select_their_own_rows(name):
    frame, tree, labels = prepared_fit(RAW_FILES / f"{name}.csv")
    for label, rule in enumerate(tree.rules(sizes=False)):
        scope = parse_where(rule, frame, derived=tree.columns)
        assert (scope.holds(frame) == (labels == label)).all(), rule


def test_rules_show_titles_and_both_titles_and_names_can_be_asked_about():
    frame = type_columns(pd.DataFrame({"q1": [1, 2, 3] * 2}), kinds={"q1": "nominal"})
    titles = {"1": "Tea, black", "2": "Coffee", "3": "Water"}
    column = replace(declared_columns(frame)["q1"], alias="Drink", level_aliases=titles)
    frame.attrs[ATTRS_KEY]["columns"] = [column.to_json()]
    rules = DivClus(3).fit(frame).tree_.rules(sizes=False)
    assert sorted(rules) == ['Drink = "Tea, black"', "Drink = Coffee", "Drink = Water"]
    for text in ('Drink = "Tea, black"', "q1 = 1", "drink = tea, black", "Drink < 2"):
        assert parse_where(text, frame).holds(frame).tolist() == [True, False, False] * 2


def test_bins_are_cut_only_at_their_edges():
    frame = type_columns(RAW[["Age"]], bins={"Age": [30, 50]})
    assert parse_where("30 < Age <= 50", frame).holds(RAW).tolist() == [0, 0, 1, 1, 0, 0]
    with pytest.raises(RulecutError, match="one of 30, 50"):
        parse_where("Age > 40", frame)


def test_enough_answers_and_a_condition_together(tmp_path):
    columns = [declared_columns(PEOPLE)[name] for name in ("Age", "Region", "Seen")]
    scope = parse_where("Size = S or Size = M", PEOPLE) & Scope.answering(columns, 2)
    assert str(scope).startswith("(Size = S or Size = M) and at least 2 of")
    tree = replace(DivClus(2).fit(PEOPLE[["Time in job (y)"]][:4]).tree_, scope=scope)
    assert tree.predict(RAW).tolist() == [0, 0, -1, 1, -1, -1]
    assert by_sqlite(tree.to_sql("sqlite"), RAW) == [0, 0, None, 1, None, None]
    assert len(tree.needs) == 5
    tree.save(tmp_path / "tree.parquet")
    assert load_tree(tmp_path / "tree.parquet") == from_json(as_json(tree)) == tree


@pytest.mark.parametrize(
    ("given", "outside"),
    [((3, 1), -1), ((-1, 0), None), ((2.5, 1.0), -1), (("a'b", "1"), None), ((True, False), None)],
)
def test_the_user_s_labels_come_back_as_they_were_given(given, outside):
    rows = pd.DataFrame({"x": [1, 2, 8, 9]})
    tree = from_json(as_json(replace(DivClus(2).fit(rows).tree_, given=tuple(np.array(given)))))
    expected = [given[0], given[0], given[1], given[1]]
    assert list(map(repr, tree.predict(rows).tolist())) == list(map(repr, expected))
    assert by_sqlite(tree.to_sql(), rows) == by_duckdb(tree.to_sql("duckdb"), rows) == expected
    assert tree.clusters(rows).tolist() == [0, 0, 1, 1]
    scoped = replace(tree, scope=parse_where("x > 1", rows))
    assert scoped.predict(rows).tolist() == [outside, *expected[1:]]
