"""One path labels new rows, whatever holds them and whatever the tree is about."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.dataset as ds
import pytest
from sources.logs import order_lines, tree_of_customers

from rulecut import DivClus, RulecutError, type_columns
from rulecut.api.predicting import write_labels
from rulecut.prepare import prepare
from rulecut.sources.drift import drift
from rulecut.sources.labels import predict
from rulecut.tree.scope import parse_where

pytestmark = pytest.mark.filterwarnings("ignore::rulecut.RulecutNotice")

ROWS = pd.DataFrame({"spend": [1.5, 2.5, 8.5, 9.5] * 50, "age": np.repeat([15, 25, 35, 45], 50)})


def forms(frame, tmp_path):
    frame.to_csv(file := tmp_path / "rows.csv", index=False)
    return frame, file, ds.dataset(pa.table(frame).to_batches(40))


def checked(tree, frame, new):
    preparation = prepare(frame, column_weights={}, as_is=[], seed=0)
    labels, details = tree.of_customers().clusters(frame), {"id_column": None, "source": {}}
    return drift(tree, preparation, preparation.space(frame), frame, labels, new, details=details)


@pytest.fixture(scope="module")
def adults():
    tree = DivClus(2).fit(ROWS[["spend"]]).tree_
    return replace(tree, scope=parse_where("age > 18", type_columns(ROWS)))


@pytest.mark.parametrize(
    ("given", "outside"), [((), -1), ((7, 3), -1), (("low", "high"), None), ((True, False), None)]
)
def test_a_scope_and_the_users_labels(adults, tmp_path, given, outside):
    tree, out = replace(adults, given=given), tmp_path / "labels.parquet"
    expected = [
        (given or (0, 1))[spend > 5] if age > 18 else outside for spend, age in ROWS.values.tolist()
    ]
    for X in forms(ROWS, tmp_path):
        assert predict(tree, X).tolist() == expected
        assert write_labels(tree, X, out, details={}).tolist() == [74, 76]
        assert ds.dataset(out).to_table()["cluster"].to_pylist() == expected


def test_drift_counts_the_rows_outside_the_scope_apart(adults, tmp_path):
    frame = type_columns(ROWS)
    for X in forms(ROWS, tmp_path):
        found = checked(adults, frame, X)
        assert not found.drifted and found.segments["rows_now"].tolist() == [74, 76]
        assert "50 more of the new rows, which is 25% of that table (then 25%)" in found.summary
    assert not checked(adults, frame, ROWS[50:]).drifted
    assert checked(adults, frame, pd.concat([ROWS, *[ROWS[:50]] * 3])).drifted
    with pytest.raises(RulecutError, match="none of the 50 new rows"):
        checked(adults, frame, ROWS[:50])


def test_a_raw_log_is_rolled_up(tmp_path):
    tree, log = tree_of_customers(order_lines()), order_lines(seed=1)
    expected, out = tree.predict(log), tmp_path / "labels.csv"
    for X in forms(log, tmp_path):
        pd.testing.assert_series_equal(predict(tree, X), expected)
        write_labels(tree, X, out, details={})
        assert pd.read_csv(out, index_col="customer")["cluster"].to_dict() == expected.to_dict()
    earlier = predict(tree, log, options={"as_of": "2024-02-01"})
    seen = log["customer"][log["day"] <= "2024-02-01"]
    assert set(earlier.index[earlier >= 0]) == set(seen)


def test_drift_takes_the_raw_log(tmp_path):
    tree = tree_of_customers(log := order_lines(2_000))
    frame = tree.rollup.apply([type_columns(log)])
    for X in forms(log, tmp_path):
        found = checked(tree, frame, X)
        assert not found.drifted and (found.moves.common, found.moves.moved) == (len(frame), 0)
        assert not found.columns["shift"].any() and np.isfinite(found.explained_now)
    assert "100 times" in checked(tree, frame, log.assign(amount=log["amount"] * 100)).summary
