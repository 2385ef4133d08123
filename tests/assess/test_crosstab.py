"""The client's table, against pandas and SciPy."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from rulecut.assess.crosstab import RARER, TOTAL, crosstab
from rulecut.core.notices import collect_notices
from rulecut.data.read import type_columns

RNG = np.random.default_rng(0)
LABELS = RNG.choice(3, 900, p=[0.5, 0.3, 0.2])
TABLE = pd.DataFrame(
    {
        "age": np.where(RNG.random(900) < 0.1, np.nan, RNG.normal(40 + 2 * LABELS, 5 + LABELS)),
        "revenue": RNG.lognormal(3 + 0.3 * LABELS),
        "plan": np.where(RNG.random(900) < 0.3 + 0.1 * LABELS, "gold", "basic"),
        "noise": RNG.choice(list("abcd"), 900),
    }
)


def line(table, column, statistic, level=""):
    found = table.query("column == @column and statistic == @statistic and level == @level")
    return found.set_index("cluster")


def weighted(table, weights):
    with collect_notices():
        return type_columns(table.assign(w=weights), weight="w")


@pytest.mark.parametrize("label", range(3))
def test_each_cell_and_its_test(label):
    table, inside = crosstab(TABLE, LABELS), label == LABELS
    age, others = TABLE["age"][inside].dropna(), TABLE["age"][~inside].dropna()
    cell = line(table, "age", "mean").loc[label]
    assert cell[["base", "value", "index"]].tolist() == pytest.approx(
        [len(age), age.mean(), 100 * age.mean() / TABLE["age"].mean()]
    )
    assert cell["p_value"] == pytest.approx(stats.ttest_ind(age, others, equal_var=False).pvalue)

    gold, cell = TABLE["plan"] == "gold", line(table, "plan", "share", "gold").loc[label]
    pearson = stats.chi2_contingency(pd.crosstab(gold, inside), correction=False)
    assert cell[["value", "p_value"]].tolist() == pytest.approx([gold[inside].mean(), pearson[1]])

    revenue, ranks = TABLE["revenue"], TABLE["revenue"].rank()
    on_ranks = stats.ttest_ind(ranks[inside], ranks[~inside], equal_var=False).pvalue
    cell = line(table, "revenue", "median").loc[label]
    assert cell[["value", "p_value"]].tolist() == pytest.approx(
        [revenue[inside].median(), on_ranks]
    )
    total = line(table, "revenue", "total").loc[label, "value"]
    assert total == pytest.approx(revenue[inside].sum() / revenue.sum())
    assert set(table.query("column == 'age'")["statistic"]) == {"mean"}


def test_marks_are_corrected_and_spare_the_columns_that_formed_the_segments():
    table = crosstab(TABLE, LABELS, formed=["age"])
    assert table.query("column == 'age'")["p_value"].isna().all()
    assert set(table.query("mark != 0")["column"]) == {"revenue", "plan"}
    assert line(table, "revenue", "median")["mark"][[0, 2, TOTAL]].tolist() == [-1, 1, 0]
    tested = table.dropna(subset="p_value")
    p = tested["p_value"].tolist()
    holm = [max(q * sum(r >= q for r in p) for q in p if q <= own) for own in p]
    assert tested["adjusted"].tolist() == pytest.approx(np.minimum(holm, 1).tolist())


def test_weights_count_in_the_values_and_shrink_the_tests():
    weights = np.random.default_rng(1).integers(1, 6, 900)
    table = crosstab(weighted(TABLE, weights), LABELS)
    copies = crosstab(TABLE.loc[TABLE.index.repeat(weights)], LABELS.repeat(weights))
    keys = ["column", "statistic", "level", "cluster"]
    values = [each.sort_values(keys)["value"].tolist() for each in (table, copies)]
    assert values[0] == pytest.approx(values[1])

    sides, counts = [], []
    for rows in (LABELS == 0, LABELS != 0):
        size = weights[rows].sum() ** 2 / np.sum(weights[rows] ** 2)
        share = np.average(TABLE["plan"][rows] == "gold", weights=weights[rows])
        counts.append([size * share, size * (1 - share)])
        known = rows & TABLE["age"].notna()
        age, w = TABLE["age"][known], weights[known]
        sides += [
            np.average(age, weights=w),
            np.cov(age, aweights=w) ** 0.5,
            w.sum() ** 2 / (w @ w),
        ]
    pearson = stats.chi2_contingency(counts, correction=False).pvalue
    assert line(table, "plan", "share", "gold").loc[0, "p_value"] == pytest.approx(pearson)
    welch = stats.ttest_ind_from_stats(*sides, equal_var=False).pvalue
    assert line(table, "age", "mean").loc[0, "p_value"] == pytest.approx(welch)


def test_rare_levels_are_pooled_and_small_bases_withheld():
    table = TABLE.assign(age=TABLE["age"].where((LABELS != 2) | (TABLE.index == LABELS.argmax())))
    table.loc[:3, "noise"] = "x@y.org"
    found = crosstab(table, LABELS, least_rows=5)
    assert set(found.query("column == 'noise'")["level"]) == {*"abcd", RARER}
    assert line(found, "age", "mean")["value"].isna().tolist() == [False, False, True, False]


def test_dates_flags_and_rows_in_no_segment():
    table = pd.DataFrame({"day": pd.date_range("2020", periods=8, freq="6MS"), "won": [0, 1] * 4})
    found = crosstab(table, np.array([0, 0, 0, 2, 2, 2, -1, -1]))
    assert found["level"].unique().tolist() == ["2020", "2021", "2022", "0", "1"]
    assert line(found, "won", "share", "1")["base"].tolist() == [3, 0, 3, 6]
