"""A preparation on new rows, in a file and in SQL; and its options."""

import json
import sqlite3
import subprocess
import sys
from ast import literal_eval
from contextlib import closing
from pathlib import Path

import naive
import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist

from rulecut import RulecutError, read_table, type_columns
from rulecut.cluster.grow.divclus import divclus
from rulecut.cluster.space.space import as_space
from rulecut.core.notices import Notice
from rulecut.core.options import option_form
from rulecut.prepare import Preparation, prepare

OFTEN = np.array(["Never", "Rarely", "Sometimes", "Often", "Always"], object)


@pytest.fixture(scope="module")
def raw():
    """Something for nearly every step."""
    rng, n = np.random.default_rng(0), 500
    a, b = rng.integers(2, size=(2, n))
    frame = pd.DataFrame({"spend": np.exp(2 + 2 * a + rng.normal(size=n)).round(2)})
    for j, trait in enumerate([a, a, 1 - a], 1):
        often = OFTEN[3 * trait + rng.integers(2, size=n)]
        frame[f"q{j}"] = np.where(rng.random(n) < 0.2, "Don't know", often)
    frame["age"] = np.where(rng.random(n) < 0.05, 999, 25 + 20 * b + rng.integers(15, size=n))
    frame["height"] = np.append(170 + 10 * b[1:] + rng.normal(size=n - 1), 17_000)
    ticks = rng.random((n, 4)) < 0.1 + 0.8 * np.column_stack([b, b, 1 - b, a])
    frame["uses"] = ["; ".join(np.array(["car", "bus", "O'Hare", "50%"])[t]) or None for t in ticks]
    frame["size"] = np.array(["S", "M", "L", "Not sure"])[(b + rng.integers(3, size=n)) % 4]
    frame["channel"] = np.where(rng.random(n) < 0.1, np.nan, 1 + (a + rng.integers(2, size=n)))
    return frame.assign(region=rng.choice(list("NESW"), n))


@pytest.fixture(scope="module")
def typed(raw):
    return type_columns(raw)


@pytest.fixture(scope="module")
def preparation(typed):
    return prepare(typed)


def test_the_table_has_something_for_most_steps(preparation):
    steps = {decision.step for decision in preparation.decisions}
    assert steps == {
        "choices",
        "missing",
        "levels",
        "scale",
        "mean",
        "logarithm",
        "cap",
        "unrelated",
    }


def test_predict_and_sql_on_the_raw_rows_give_the_labels_of_the_fit(raw, typed, preparation):
    space = preparation.space(typed)
    tree = divclus(space, 40)
    assert {column.derived.how for column in tree.columns if column.derived} == {"mean", "choice"}
    assert ("channel", "nominal") in {(column.name, column.kind) for column in tree.columns}
    labels = tree.labels(space.table)
    np.testing.assert_array_equal(tree.predict(raw), labels)
    with closing(sqlite3.connect(":memory:")) as database:
        raw.to_sql("t", database, index=False)
        for sql in (tree.to_sql(), tree.to_sql("sqlite")):
            assert [row[0] for row in database.execute(f"SELECT {sql} FROM t")] == labels.tolist()


def test_copies_are_never_shown(raw, typed, preparation):
    space = preparation.space(typed)
    assert len(space.table.visible) < len(space.table.columns)
    assert space.table.inputs == tuple(raw)
    tree = divclus(space, 10)
    seen = [space.table.visible, list(preparation.shown(typed)), tree.rules(), tree.importances()]
    assert "embedded" not in str(seen)


def test_a_stored_preparation_gives_a_batch_the_values_that_it_has_in_the_whole(
    raw, typed, preparation
):
    stored = Preparation.from_json(json.loads(json.dumps(preparation.to_json(), allow_nan=False)))
    assert stored.decisions == preparation.decisions
    whole, batch = preparation.table(typed), stored.table(raw[5:9])
    assert batch.columns == whole.columns
    np.testing.assert_array_equal(batch.numbers, whole.numbers[5:9])
    np.testing.assert_array_equal(batch.codes, whole.codes[5:9])


def test_new_rows_may_hold_anything_but_must_have_the_columns(raw, typed, preparation):
    new = raw[:2].assign(spend=[0, -5], size="XXL", uses="zeppelin", q1="Eh?")
    assert np.isfinite(preparation.space(typed).points(preparation.table(new)).dense()).all()
    with pytest.raises(RulecutError, match=r"lacks.*'q2'"):
        preparation.table(raw.drop(columns="q2"))


def test_the_order_of_the_rows_changes_nothing(raw, preparation):
    shuffled = type_columns(raw.sample(frac=1, random_state=0, ignore_index=True))
    assert prepare(shuffled).to_json() == preparation.to_json()


def test_rows_without_weight_change_nothing(raw, preparation):
    junk = raw[:60].assign(spend=-1e9, height=0.0, w=0)
    weighted = prepare(type_columns(pd.concat([raw.assign(w=1), junk]), weight="w"))
    assert weighted.transforms == preparation.transforms


def test_each_override_undoes_its_decision(typed, preparation):
    for decision in preparation.decisions:
        keyword, names = decision.override.split("pass ")[1][:-1].split("=")
        undone = prepare(typed, **{keyword: literal_eval(names)})
        assert decision.action not in [d.action for d in undone.decisions]
    with option_form("flag"):
        assert "pass --as-is spend." in "".join(map(str, prepare(typed).decisions))


def test_it_answers_a_warning_of_codes_only_for_the_columns_that_it_dealt_with():
    typed = read_table(Path(__file__).parents[1] / "raw" / "missing-codes.csv")
    warnings = [
        Notice("Any words.", "possible_codes", columns=[name], values={"codes": [99]})
        for name in ("q1", "q2")
    ]
    assert list(map(prepare(typed).answers, warnings)) == [True, True]
    assert list(map(prepare(typed, as_is=["q2"]).answers, warnings)) == [True, False]
    assert not prepare(typed).answers("Possible missing codes in 'q1': 99.")


def test_decisions_are_data_and_their_table_has_the_documented_columns(preparation):
    (missing,) = (d for d in preparation.decisions if d.code == "missing_codes")
    assert (missing.columns, missing.values) == (("age",), {"codes": [999]})
    assert list(preparation.decision_frame()) == ["step", "columns", "action", "reason", "override"]


def test_a_preparation_of_format_2_keeps_its_metric():
    frame = pd.DataFrame({"plan": list("aaaaabbbcd"), "x": np.arange(10.0)})
    plan = {"name": "plan", "kind": "nominal", "levels": list("abcd"), "notation": {"passive": [3]}}
    said = {"step": "rare", "columns": ["plan"], "action": "A.", "reason": "B.", "override": "C."}
    stored = {"columns": [plan, {"name": "x", "kind": "numeric"}], "transforms": {}}
    old = Preparation.from_json(stored | {"decisions": [said], "inputs": list(frame)})
    np.testing.assert_allclose(old.space(frame).level_metric, [2, 10 / 3, 10, 0, 0])
    assert (str(old.decisions[0]), old.themes) == ("A. B. C.", ())


def test_the_order_of_the_columns_changes_nothing(raw, preparation):
    turned = prepare(type_columns(raw[list(raw)[::-1]]))
    assert turned.to_json() | {"inputs": list(raw)} == preparation.to_json()


@pytest.mark.parametrize("factor", [0.001, 2.54, 1000])
def test_a_columns_unit_changes_nothing(raw, typed, preparation, factor):
    other = type_columns(raw.assign(spend=raw["spend"] * factor, height=raw["height"] * factor))
    ours, theirs = preparation.space(typed), prepare(other).space(other)
    np.testing.assert_allclose(ours.points().dense(), theirs.points().dense(), atol=1e-9)


def test_rows_are_compared_on_some_columns_and_assigned_by_others(raw, typed):
    preparation = prepare(typed, assign_by=["age", "region"])
    assert not {"age", "region"} & set(preparation.basis) and "q1" in preparation.basis
    for each in (preparation, preparation.on(["q1", "spend"])):
        tree = divclus(each.space(typed), 4)
        assert {column.name for column in tree.columns} <= {"age", "region"}
    assert len(set(tree.predict(raw[["age", "region"]]))) == 4


def test_everything_as_it_is_gives_the_papers_geometry(typed):
    preparation = prepare(typed, as_is=["*"])
    ours, papers = preparation.space(typed), as_space(typed)
    assert not preparation.decisions and ours.table.columns == papers.table.columns
    np.testing.assert_array_equal(ours.points().dense(), papers.points().dense())


@pytest.mark.parametrize("scale", [True, False])
def test_a_weight_counts_a_column_so_many_times(raw, scale):
    frame = raw[["age", "height", "q1", "q2", "region"]][:60]
    weights = {"q*": 2, "age": 3, "region": 0}
    space = prepare(frame, column_weights=weights, as_is=["*"]).space(frame, scale=scale)
    repeated = frame[["age"] * 3 + ["height"] + ["q1", "q2"] * 2].set_axis(list("abcdefgh"), axis=1)
    expected = pdist(naive.embed(repeated, None, scale))
    np.testing.assert_allclose(pdist(space.points().dense()), expected)


def test_weights_reach_derived_columns(typed, preparation):
    before = {column.name: column.weight for column in preparation.columns}
    for weights in ({"q*": 2, "uses": 3}, {"mean of*": 2, "uses: *": 3}):
        after = {c.name: c.weight for c in prepare(typed, column_weights=weights).columns}
        assert after["mean of q1 q2 q3"] == 2 * before["mean of q1 q2 q3"]
        assert after["uses: car"] == pytest.approx(3 * before["uses: car"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        *(({"column_weights": {"age": w}}, "takes 0, or") for w in (-1, np.nan, 1e9, "2", True)),
        ({"column_weights": ["age"]}, "a weight for each column"),
        ({"column_weights": {"agee": 2}}, "Did you mean 'age'"),
        ({"column_weights": {"z*": 2}}, "matches no column"),
        ({"column_weights": {"*": 0}}, "every column the weight 0"),
        ({"column_weights": {"region": 2}}, "does not count"),
        ({"as_is": ["spent"]}, "Did you mean 'spend'"),
        ({"as_is": 3}, "a list of columns"),
        ({"insist": ["spent"]}, "insist.*Did you mean 'spend'"),
        ({"target": "spent"}, "Did you mean 'spend'"),
        ({"assign_by": ["*"]}, "no column to compare"),
        ({"means": ["q1", "q2"]}, "names with their items"),
        ({"means": {"use": "q1,q2"}}, "a list of items"),
        ({"means": {"use": ["q1"]}}, "two or more"),
        ({"means": {"use": ["q1", "-q9"]}}, "'q9', which is no column"),
        ({"means": {"age": ["q1", "q2"]}}, "a name that no column has"),
        ({"means": {"use": ["q1", "region"]}}, "neither numbers nor ordered"),
    ],
)
def test_bad_options(raw, options, message):
    with pytest.raises(RulecutError, match=message):
        prepare(type_columns(raw, describe=["region"]), **options)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("seed", range(40))
def test_odd_tables_stay_usable(seed):
    rng = np.random.default_rng(seed)
    n = rng.choice([2, 5, 12, 40, 150])
    makers = [
        lambda: rng.normal(size=n) * 10.0 ** rng.integers(-200, 140),
        lambda: np.exp(rng.normal(size=n) * 30),
        lambda: rng.standard_cauchy(n).round(),
        lambda: np.where(rng.random(n) < 0.9, rng.choice([0, np.nan]), rng.lognormal(size=n)),
        lambda: rng.choice([1, 2, 3, 99], n),
        lambda: rng.choice([0, 1], n),
        lambda: rng.choice([*OFTEN[: rng.integers(1, 6)], "Don't know", None], n),
        lambda: rng.choice(["a;b", "a", "b;c", "c;a;b", None], n),
        lambda: pd.Timestamp("2020") + pd.to_timedelta(rng.integers(99, size=n), "D"),
    ]
    columns = [makers[j]() for j in rng.integers(len(makers), size=rng.integers(1, 5))]
    frame = pd.DataFrame(dict(enumerate(columns)) | {"year": columns[0]})
    typed = type_columns(frame.assign(x=np.arange(n) % 2))
    preparation = prepare(typed)
    space = preparation.space(typed)
    tree = divclus(space, 2)
    np.testing.assert_array_equal(tree.predict(typed), tree.labels(space.table))
    assert tree.n_clusters == 2 and len(preparation.shown(typed)) == n


def test_preparing_imports_nothing_slow():
    code = "import sys, rulecut.prepare; print({'sklearn', 'scipy.stats'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_single_codes_that_arrive_as_floats_are_still_choices():
    typed = type_columns(pd.DataFrame({"uses": ["1;2", "2;5", "5", "1", "1;2;5", None] * 9}))
    shown = prepare(typed).shown(pd.DataFrame({"uses": [5.0, 1.0, np.nan]}))
    assert shown["uses: 5"].cat.codes.tolist() == [1, 0, -1]
