"""The containers and column types in which a table may come."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy import sparse

from rulecut import DivClus, RulecutError, explained_inertia, type_columns, ward

ROWS = [[0.0, 1], [1, 0], [np.nan, 1], [8, 0], [9, 1]]
SIZES = ["S", "M", "L", "XL"]


@pytest.fixture
def frame():
    return pd.DataFrame(
        {
            "n": [1, 2, None, 40, 50, 45],
            "c": ["a", "a", None, "b", "b", "c"],
            "size": pd.Categorical(["S", "M", "M", "L", "XL", None], SIZES, ordered=True),
            "day": pd.to_datetime(["2020-01-01"] * 2 + [None] + ["2024-06-01"] * 3),
            "paid": [True, False, True, None, False, False],
        }
    )


def rules(X, k=6):
    model = DivClus(k).fit(X)
    assert model.predict(X).tolist() == model.tree_.predict(X).tolist() == model.labels_.tolist()
    assert explained_inertia(X, model.labels_) == pytest.approx(model.explained_inertia_)
    return model.tree_.rules(complete=True)


@pytest.mark.parametrize(
    "X",
    [
        ROWS,
        tuple(map(tuple, ROWS)),
        np.asfortranarray(ROWS),
        np.ma.masked_equal(np.nan_to_num(ROWS, nan=-999), -999),
        np.where(np.isnan(ROWS), None, ROWS),
        pd.DataFrame(ROWS).convert_dtypes().to_numpy(),
        sparse.csr_matrix(ROWS).todense(),
    ],
    ids=["lists", "tuples", "by column", "masked", "None", "NA", "matrix"],
)
def test_arrays(X):
    assert rules(X) == rules(np.array(ROWS))


@pytest.mark.parametrize(
    "convert",
    [
        pd.DataFrame.convert_dtypes,
        pa.table,
        lambda frame: pa.table(frame).to_batches()[0],
        lambda frame: pa.table(frame).to_pandas(types_mapper=pd.ArrowDtype),
        lambda frame: frame.set_axis([7] * 6),
    ],
    ids=["nullable", "arrow table", "record batch", "arrow dtypes", "repeated index"],
)
def test_frames(frame, convert):
    for names in (list(frame), *([name] for name in frame)):
        assert rules(convert(frame[names])) == rules(frame[names])
    assert ward(convert(frame), [3])["k3"].tolist() == ward(frame, [3])["k3"].tolist()


def test_an_arrow_table_is_matched_by_name(frame):
    model = DivClus(6).fit(pa.table(frame))
    assert model.feature_names_in_.tolist() == list(frame)
    assert model.predict(pa.table(frame.iloc[:, ::-1])).tolist() == model.labels_.tolist()


@pytest.mark.parametrize(
    ("values", "same"),
    [
        (pd.arrays.ArrowExtensionArray(pa.array(list("aab"), pa.string_view())), list("aab")),
        (pd.arrays.SparseArray([0, 0, 5], fill_value=0), [0, 0, 5]),
        ([Decimal("1.5"), None, Decimal(9)], [1.5, None, 9]),
        (pd.PeriodIndex(["2020-01", "2021-05"], freq="M"), pd.to_datetime(["2020-01", "2021-05"])),
    ],
    ids=["string view", "sparse", "decimal", "period"],
)
@pytest.mark.parametrize("typed", [lambda frame: frame, type_columns], ids=["frame", "reader"])
def test_columns(values, same, typed):
    assert rules(typed(pd.DataFrame({"v": values}))) == rules(pd.DataFrame({"v": same}))


@pytest.mark.parametrize(
    ("X", "message"),
    [
        ({"x": [1, 2]}, "as a DataFrame"),
        ([{"x": 1}, {"x": 2}], "as a DataFrame"),
        (pd.DataFrame({"x": [1.0, 2.0]}).to_records(index=False), "as a DataFrame"),
        (np.array([[1, "a"], [2, "b"]], object), "as a DataFrame"),
        (sparse.eye(3), "toarray"),
        (pd.DataFrame({"id": [1, 2, 3]}), "no usable column: each of 'id' names the rows"),
    ],
)
def test_what_is_no_table_is_refused(X, message):
    for call in (DivClus(2).fit, lambda X: ward(X, [2])):
        with pytest.raises(RulecutError, match=message):
            call(X)


@pytest.mark.parametrize(
    ("texts", "notice"),
    [
        (["?", *map(str, range(11))], "holds numbers as text"),
        (["2024-01-31", "2024-02-01"], "holds dates as text"),
        (["31/01/2024", "1/2/2024"], "holds dates as text"),
        (["red", "Red ", "blue"], "differ only in case or spacing"),
    ],
)
def test_text_that_the_reader_would_type_gets_a_notice(texts, notice):
    frame = pd.DataFrame({"v": texts * 2})
    assert notice in DivClus(2).fit(frame).notices_[0]
    assert DivClus(2).fit(type_columns(frame)).notices_ == []


def test_a_weight_column_that_was_dropped_gets_a_notice(frame):
    typed = type_columns(frame.assign(w=[1, 2] * 3), weight="w")
    assert "weight column 'w' is gone" in DivClus(2).fit(typed[["n"]]).notices_[0]
