"""Whether segments still fit new rows."""

import html
import re
import warnings
from datetime import date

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
from rulecut.present.page.drift import write_drift_page
from rulecut.present.terminal import own_view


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


@pytest.mark.slow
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
    found = segment(gappy, k=3, **OPTIONS | {"clusters": (3, 3)})
    drift = found.drift(gappy)
    assert not drift.drifted and drift.explained_now == pytest.approx(found.explained_inertia)


def test_counts_add_up_over_batches(found):
    new = fresh(500)
    whole, parts = found.drift(new), found.drift(ds.dataset(pa.table(new).to_batches(130)))
    assert parts.explained_now == pytest.approx(whole.explained_now)
    for table in ("segments", "columns", "outcomes"):
        pd.testing.assert_frame_equal(getattr(parts, table), getattr(whole, table))


def test_columns_that_the_new_rows_lack(rows):
    found = segment(rows, k=1, **OPTIONS | {"clusters": (1, 2)}).split(0, "age", 45)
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


def page_of(drift, tmp_path, **options):
    write_drift_page(drift, tmp_path / "drift.html", **options)
    body = (tmp_path / "drift.html").read_text("utf-8").partition("<main")[2]
    return html.unescape(re.sub(r"<[^>]*>", "", body))


@pytest.mark.parametrize(
    ("factor", "words"), [(100, "as large"), (2.5, "as large"), (0.001, "smaller")]
)
def test_a_change_of_unit_is_named_with_who_left_and_what_to_do(
    found, rows, tmp_path, factor, words
):
    half = rows[::2].assign(spend=rows["spend"] * factor)
    page = page_of(found.drift(half), tmp_path, table="march.csv", earlier="january.csv")
    then, now = re.search(r"spend went from mean ([\d,.]+) to mean ([\d,.]+): ", page).groups()
    assert float(then.replace(",", "")) == pytest.approx(rows["spend"].mean(), rel=1e-3)
    assert float(now.replace(",", "")) == pytest.approx(half["spend"].mean(), rel=1e-3)
    said = float(re.search(r"about ([\d,.]+) times", page)[1].replace(",", ""))
    assert said == pytest.approx(max(factor, 1 / factor), rel=0.1) and f"times {words}" in page
    moved = np.sum(found.predict(half) != found.labels[::2])
    assert f"{moved} changed segment" in page and "200 left (50% of the earlier rows)" in page
    assert "Check the unit of spend" in page and "segments explain" not in page
    assert ("do not use the new rows' labels" in page) == ("spend" in str(found.rules()))
    assert re.search(rf"march\.csv, checked on .* {date.today().year} against january\.csv", page)


def test_a_wider_spread_is_not_told_as_a_new_mean(found):
    new = fresh()
    drift = found.drift(new.assign(age=45 + (new["age"] - 45) * 1.5))
    assert "age is spread differently" in drift.summary and "unit" not in repr(drift)


def test_an_outcome_that_falls_to_nothing(found, rows, tmp_path):
    drift = found.drift(fresh().assign(churn="No"))
    then = (rows["churn"] == "Yes").mean()
    assert drift.drifted and not drift.columns["drifted"].any()
    assert f"churn went from {then:.0%} Yes to 0% Yes" in drift.summary
    assert "still fit" not in (page := page_of(drift, tmp_path)) and "churn has changed" in page


def test_an_outcome_that_no_longer_follows_the_segments(found, rows):
    new = fresh()
    new["churn"] = np.random.default_rng(0).permutation(new["churn"])
    drift = found.drift(new)
    name, then, now = re.search(
        r"In “(.+?)”, churn went from (\d+)% Yes to (\d+)%", drift.summary
    ).groups()
    for frame, said in ((rows, then), (new, now)):
        own = frame["churn"][found.predict(frame) == drift.segments["name"].tolist().index(name)]
        assert int(said) == pytest.approx(100 * (own == "Yes").mean(), abs=0.51)


def test_an_outcome_that_is_not_known_yet_is_no_change(found):
    new = fresh()
    for table in (
        new.drop(columns="churn"),
        new.assign(churn=None),
        new.assign(churn=new["churn"][::3]),
    ):
        assert not (drift := found.drift(table)).drifted and not drift.notices


def test_a_rare_amount_that_vanishes(rows):
    claims = rows.assign(claim=np.where(rows.index % 16 == 0, rows.index + 50.0, 0))
    found = segment(claims, k=2, clusters=(2, 2), use=["age", "spend"], describe=["claim"])
    assert (
        f"claim went from mean {claims['claim'].mean():.4g} to mean 0."
        in found.drift(fresh().assign(claim=0)).summary
    )


def test_a_question_that_was_merged_away_is_not_in_the_rules(found, rows):
    young = np.unique(found.labels[rows["age"] < 45]).tolist()
    merged = found.merge(young)
    merged = merged.merge(np.unique(merged.labels[rows["age"] > 45]).tolist()).rename({0: "Kept"})
    drift = merged.drift(fresh())
    assert drift.columns["column"][drift.columns["in_rules"]].tolist() == ["age"]
    assert drift.segments["name"][0] == "Kept"


def test_the_page_quotes_nothing_that_few_rows_have(found, tmp_path):
    new = fresh(300)
    new.loc[:99, "plan"] = [f"person{i // 4}@example.org" for i in range(100)]
    new.loc[100:104, "plan"] = "gold"
    new["spend"] = new["spend"].where(new.index == 0)
    drift = found.drift(new)
    page = page_of(drift, tmp_path)
    assert "plan has new levels in 35% of the rows: 'gold'." in page
    assert "example.org" not in page and f"{new['spend'][0]:,.0f}" not in page
    assert "example.org" in page_of(drift, tmp_path, show_rows=True)


def test_the_segments_are_called_what_the_report_calls_them(found):
    assert found.drift(fresh()).segments["name"].tolist() == own_view(found._run).names


def test_a_target_is_watched_among_the_rows_in_scope():
    table = fresh(1500).drop(columns="region")
    found = segment(table, target="churn", where="plan != team", k=2)
    new = fresh(seed=2)
    drift = found.drift(new)
    assert not drift.drifted and drift.segments["rows_now"].sum() == (new["plan"] != "team").sum()
    assert "churn has changed" in found.drift(new.assign(churn="No")).summary
