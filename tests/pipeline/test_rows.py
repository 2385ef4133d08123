"""The rows that are segmented, and their order."""

import numpy as np
import pandas as pd
import pytest
from api.shops import OPTIONS, by_sql, customers

from rulecut import RulecutError, load_segments, segment, type_columns
from rulecut.pipeline.rows import canonical_order


@pytest.mark.parametrize("seed", range(8))
def test_the_order_is_that_of_the_values_whatever_their_arrangement_and_unit(seed):
    rng = np.random.default_rng(seed)
    raw = pd.DataFrame({name: rng.integers(-9, rng.integers(-7, 40), 300) for name in "acd"})
    raw["b"] = rng.choice(["x", "y", "z"], 300)
    expected = raw.sort_values(list("abcd"), ignore_index=True)
    mixed = raw.sample(frac=1, random_state=seed, ignore_index=True)[list("dbca")]
    frame = type_columns(mixed.assign(c=mixed["c"] / 7))
    found = mixed.iloc[canonical_order(frame, np.arange(300))].reset_index(drop=True)
    pd.testing.assert_frame_equal(found[list(expected)], expected)


@pytest.mark.parametrize("seed", range(4))
def test_gaps_come_first_and_rows_that_stay_tied_keep_their_order(seed):
    rng = np.random.default_rng(seed)
    raw = pd.DataFrame({f"c{j:02}": rng.integers(2 + j % 5, size=90) / 4 for j in range(40)})
    raw["c01"] = rng.choice(["b", "a", "c"], 90)
    raw = raw.mask(rng.random(raw.shape) < 0.2).take(rng.integers(90, size=400))
    raw, kept = raw.reset_index(drop=True), np.flatnonzero(rng.random(400) < 0.8)
    expected = raw.take(kept).sort_values(list(raw), na_position="first", kind="stable")
    assert canonical_order(type_columns(raw), kept).tolist() == expected.index.tolist()


def test_rows_in_another_order_give_the_same_answer():
    rows = customers(300)[0].assign(visits=np.random.default_rng(0).poisson(4, 300))
    first = segment(rows, **OPTIONS)
    other = segment(rows.sample(frac=1, random_state=1).iloc[:, ::-1], **OPTIONS)
    pd.testing.assert_frame_equal(first.table(), other.table(), check_like=True)
    assert first.candidates()["rules"].tolist() == other.candidates()["rules"].tolist()


def test_rows_outside_a_condition_get_no_segment(tmp_path):
    rows = customers()[0]
    inside = (rows["age"] > 30) & (rows["region"] != "north")
    found = segment(rows, where="age > 30 and region ≠ north", **OPTIONS)
    assert found.labels[inside].tolist() == segment(rows[inside], **OPTIONS).labels.tolist()
    assert (found.labels[~inside] == -1).all() and found.table()["rows"].sum() == inside.sum()
    found.split(0).save(tmp_path)
    loaded = load_segments(tmp_path)
    labels = loaded.labels.tolist()
    assert loaded.predict(rows).tolist() == labels == found.split(0).labels.tolist()
    assert by_sql(loaded.to_sql(), rows) == [None if label < 0 else label for label in labels]
    stored = pd.read_parquet(tmp_path / "datasets/table/labels/edited.parquet")
    assert stored.iloc[:, 1].tolist() == labels
    with pytest.raises(RulecutError, match="No row meets"):
        segment(rows, where="age > 300")


@pytest.mark.parametrize("sample_rows", [None, 100])
def test_a_log_is_segmented_by_customer(tmp_path, sample_rows):
    rng = np.random.default_rng(0)
    buyers = rng.choice([f"{letter}{i}" for letter in "bB" for i in range(40)], 900)
    days = np.datetime64("2024-01-01") + rng.integers(365, size=900)
    log = pd.DataFrame({"buyer": buyers, "day": days, "spend": rng.gamma(2, 30, 900).round(2)})
    log.to_csv(path := tmp_path / "log.csv", index=False)
    found = segment(path, per="buyer", k=3, clusters=(3, 3), sample_rows=sample_rows)
    assert len(found.labels) == log["buyer"].nunique() == 80
    found.rename({0: "Top"}).save(tmp_path / "out")
    assert load_segments(tmp_path / "out").predict(path).tolist() == found.labels.tolist()
