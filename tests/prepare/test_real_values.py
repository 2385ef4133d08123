"""No real value is treated as a code or a slip, and codes are told from amounts."""

import numpy as np
import pandas as pd
import pytest

from rulecut import read_table, type_columns
from rulecut.prepare import prepare

N = 600


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def named_by(code, frame, **options):
    decisions = prepare(type_columns(frame, **options)).decisions
    return [name for decision in decisions if decision.code == code for name in decision.columns]


@pytest.mark.parametrize(
    ("name", "usual", "top"),
    [
        ("tier", [9, 19, 29], 99),
        ("basket", np.arange(5_600, 23_000) / 100, 999),
        ("basket", np.arange(500, 4_000) / 100, 999),
        ("price", np.arange(10, 60), 999),
        ("age", np.arange(18, 81), 99),
    ],
)
def test_a_high_value_that_nothing_marks_as_a_code_is_kept(rng, name, usual, top):
    values = np.where(rng.random(N) < 0.1, top, rng.choice(usual, N))
    typed = type_columns(pd.DataFrame({name: values, "other": rng.normal(size=N)}))
    preparation = prepare(typed)
    assert preparation.shown(typed)[name].max() == top
    assert not {"missing", "cap"} & {decision.step for decision in preparation.decisions}


def test_a_far_value_is_a_code_unless_its_rows_stand_out(rng):
    top = rng.random(N) < 0.1
    frame = pd.DataFrame({"seats": np.where(top, 999, rng.integers(5, 60, N))})
    assert named_by("missing_codes", frame.assign(staff=rng.normal(size=N))) == ["seats"]
    assert named_by("missing_codes", frame.assign(staff=rng.normal(size=N) + 5 * top)) == []


def test_does_not_apply_is_a_code_where_another_column_counts_nothing(rng):
    calls = rng.poisson(0.1, N)
    days = np.where(calls == 0, 999, rng.integers(22, size=N))
    assert named_by("missing_codes", pd.DataFrame({"calls": calls, "days": days})) == ["days"]


def test_a_code_that_other_columns_use_is_one_here_too(rng):
    frame = pd.DataFrame({f"q{j}": rng.choice([1, 2, 3, 4, -1], N) for j in range(2)})
    frame["votes"], frame["ticked"] = rng.choice([1, 2, -1], N), rng.choice([1, -1], N)
    frame["change"] = rng.choice([-1, 0, 1], N)
    assert named_by("missing_codes", frame) == ["q0", "q1", "votes"]


@pytest.mark.parametrize("rows", [4, 8, 15])
def test_a_few_large_amounts_count_as_they_are(rng, rows):
    spend = rng.choice([100, 200], N) + rng.normal(0, 10, N).round()
    spend[:rows] = rng.normal(5_000, 200, rows).round()
    typed = type_columns(pd.DataFrame({"spend": spend, "age": rng.integers(20, 60, N)}))
    embedded = prepare(typed).table(typed).numbers[:, -1]
    np.testing.assert_allclose(embedded, np.log(spend))


def test_a_few_misplaced_decimal_points_are_capped(rng):
    height = rng.normal(170, 8, N)
    height[:4] *= 100
    assert named_by("capped", pd.DataFrame({"height": height})) == ["height"]


def test_an_answer_on_a_scale_is_never_logged(rng):
    answers = rng.choice(np.arange(1, 8), N, p=[0.5, 0.25, 0.1, 0.06, 0.04, 0.03, 0.02])
    frame = pd.DataFrame({"q": answers, "tens": 10 * answers[::-1], "x": rng.lognormal(size=N)})
    assert named_by("logged", frame) == ["x"]


def test_codes_of_categories_are_levels_and_counts_and_ratings_are_not(rng):
    side = rng.integers(1, 5, N)
    frame = pd.DataFrame({"v1": side, "v2": rng.integers(1, 3, N), "Region": rng.integers(1, 7, N)})
    frame["opinion"] = np.array([0, 2, -2, 2, -2])[side] + rng.normal(size=N)
    frame["grade"] = np.digitize(frame["opinion"], [-2, 0, 2]) + 1
    frame["children"] = rng.integers(4, size=N)
    assert named_by("level_codes", frame, describe=["v2"]) == ["Region", "v1", "v2"]
    assert named_by("level_codes", frame, kinds={"v*": "numeric"}) == ["Region"]


def test_what_a_note_on_repeats_says_is_true_of_the_rows(rng):
    none = rng.random(N) < 0.2
    frame = pd.DataFrame(
        {
            "dish": np.where(none, None, rng.choice(list("abcdef"), N)),
            "sauce": np.where(none, None, rng.choice(list("xyz"), N)),
            "drink": np.where(none, "nothing", rng.choice(["tea", "wine"], N)),
            "table": np.where(none, "takeaway", rng.choice(["bar", "hall", "yard"], N)),
        }
    )
    (said,) = (d for d in prepare(type_columns(frame)).decisions if d.step == "repeat")
    assert said.columns == ("table",)
    assert said.values == {"kept": "drink", "kept_value": "'nothing'", "value": "'takeaway'"}


def test_the_codes_of_real_tables(real_data):
    bank = prepare(read_table(real_data / "tables" / "bank.csv"))
    assert [d.columns for d in bank.decisions if d.step == "missing"] == [("pdays",)]
    voters = prepare(read_table(real_data / "tables" / "nonvoters.csv", use=["Q3_*", "Q2?", "Q30"]))
    kinds = {column.name: column.kind for column in voters.columns}
    assert (kinds["Q30"], kinds["Q3_1"]) == ("nominal", "numeric")
