"""Whether segments still fit new rows."""

import warnings

import naive
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.dataset as ds
import pytest
from api.shops import OPTIONS, customers
from scipy.stats import hypergeom

from rulecut import RulecutError, RulecutNotice, segment
from rulecut.assess.drift.shares import fisher


def fresh(rows=2000, seed=1):
    return customers(rows, seed, first_id=10_000)[0]


@pytest.mark.parametrize("seed", range(20))
def test_fishers_test(seed):
    rng = np.random.default_rng(seed)
    m, n = rng.integers(1, 10 ** (1 + seed % 6), 2).tolist()
    a, b = rng.binomial([m, n], rng.random() ** 3).tolist()
    law = hypergeom(m + n, a + b, n)
    tail = law.sf(b - 1) if b * m >= a * n else law.cdf(b)
    assert fisher(a, m, b, n) == pytest.approx(min(1, 2 * tail), rel=1e-6)


def test_fresh_draws_seldom_raise_the_alarm(found):
    assert sum(found.drift(fresh(300, seed)).drifted for seed in range(1, 41)) <= 4


def test_the_figures_are_those_of_the_new_rows(rows):
    found, new = segment(rows, k=4, as_is=["*"], use=["age", "spend"], clusters=(4, 4)), fresh()
    drift, labels = found.drift(new), found.predict(new)
    assert drift.segments["share_now"].tolist() == pytest.approx(np.bincount(labels) / len(new))
    assert drift.segments["rows_then"].tolist() == np.bincount(found.labels).tolist()
    Z = new[["age", "spend"]] / rows[["age", "spend"]].std(ddof=0)
    assert drift.explained_now == pytest.approx(naive.explained(Z, labels))
    assert drift.explained_then == pytest.approx(found.explained_inertia)
    assert drift.moves is None and "still fit" in drift.summary


@pytest.mark.parametrize("factor", [100, 0.01, 1.6])
def test_a_change_of_unit(found, factor):
    new = fresh(200)
    drift = found.drift(new.assign(age=new["age"] * factor))
    assert drift.drifted and drift.columns["column"][0] == "age" and "age went" in drift.summary


def test_a_change_of_unit_among_many_zeros():
    def draw(seed):
        rng = np.random.default_rng(seed)
        return pd.DataFrame({"gain": rng.uniform(500, 900, 3000) * (rng.random(3000) < 0.04)})

    found = segment(draw(0), k=2, clusters=(2, 2))
    assert not found.drift(draw(1)).drifted
    assert found.drift(draw(1) * 100).drifted


@pytest.mark.parametrize("factor", [0.5, 2])
def test_a_segment_that_halves_or_doubles(found, factor):
    new = fresh(8000)
    drift = found.drift(
        new.sample(
            2000, weights=np.where(found.predict(new) == 1, factor, 1), replace=True, random_state=0
        )
    )
    assert drift.drifted and drift.segments["drifted"][1]


def test_new_levels_and_gaps(found):
    new = fresh()
    new.loc[:2, "plan"], new.loc[:599, "age"] = "gold", np.nan
    columns = (drift := found.drift(new)).columns.set_index("column")
    assert (columns.loc["plan", "unseen_rows"], columns.loc["plan", "unseen_levels"]) == (
        3,
        "'gold'",
    )
    assert columns["drifted"].to_dict() == {"age": True, "spend": False, "plan": False}
    assert "age is missing in 30%" in drift.summary and "never seen, in 'plan'" in drift.summary


def test_moves_count_those_who_joined_or_left_apart(found, rows):
    later = pd.concat([rows.iloc[30:], fresh(12).set_axis(range(400, 412))])
    later.loc[40:59, "age"] = 90 - later.loc[40:59, "age"]
    changed = np.sum(found.predict(later.loc[40:59]) != found.labels[40:60])
    later = later.sample(frac=1, random_state=0)
    moves = found.drift(later).moves
    assert (moves.common, moves.joined, moves.left) == (370, 12, 30)
    assert moves.moved == moves.transfer == changed > 0


def test_training_rows_with_gaps(rows):
    gappy = rows.assign(spend=rows["spend"].mask(rows.index % 9 == 0))
    found = segment(gappy, k=3, **OPTIONS)
    drift = found.drift(gappy)
    assert not drift.drifted and drift.explained_now == pytest.approx(found.explained_inertia)


def test_counts_add_up_over_batches(found):
    new = fresh(500)
    whole, parts = found.drift(new), found.drift(ds.dataset(pa.table(new).to_batches(130)))
    assert parts.explained_now == pytest.approx(whole.explained_now)
    for table in ("segments", "columns", "outcomes"):
        pd.testing.assert_frame_equal(getattr(parts, table), getattr(whole, table))


def test_columns_that_the_new_rows_lack(rows):
    found = segment(rows, k=1, **OPTIONS).split(0, "age", 45)
    with pytest.warns(RulecutNotice, match="lacks 'spend'"):
        assert np.isnan(found.drift(fresh().drop(columns="spend")).explained_now)
    with pytest.raises(RulecutError, match="'age'"):
        found.drift(fresh().drop(columns="age"))


def test_predict_warns_of_a_gross_shift_only(found):
    new = fresh()
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        found.predict(new)
        found.predict(new.head(2))
    with pytest.warns(RulecutNotice, match="very unlike"):
        found.predict(new.assign(age=new["age"] * 100))
