"""A survey's weight, and those who answered too little."""

import numpy as np
import pandas as pd
import pytest

from rulecut import read_table, type_columns
from rulecut.core.notices import collect_notices
from rulecut.data.table import weight_column
from rulecut.prepare import prepare
from rulecut.prepare.rows import enough_answers, with_weight

N = 500


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def survey(rng):
    return pd.DataFrame(rng.integers(1, 6, (N, 10)).astype(float)).add_prefix("q")


def weighted(frame, keep=(), **options):
    typed = type_columns(frame, **options)
    with collect_notices() as notices:
        found = weight_column(with_weight(typed, keep=keep))
    return None if found is None else found.name, [notice.code for notice in notices]


@pytest.mark.parametrize(
    ("name", "mean", "used", "said"),
    [
        ("weight", 1, True, ["survey_weight"]),
        ("WT_2", 1, True, ["survey_weight"]),
        ("Sampling weight", 2_500, True, ["survey_weight"]),
        ("weight", 2_500, False, ["possible_weight"]),
        ("ratio", 1, False, []),
    ],
)
def test_a_weight_is_used_where_that_is_plain(survey, rng, name, mean, used, said):
    frame = survey.assign(**{name: rng.gamma(6, mean / 6, N)})
    assert weighted(frame) == (name if used else None, said)
    assert weighted(frame, keep=[name]) == (None, [])


def test_the_weight_of_a_body_or_a_parcel_is_a_measure(survey, rng):
    assert weighted(survey.assign(weight=rng.normal(70, 9, N).round(1))) == (None, [])
    parcels = pd.DataFrame({"weight": np.linspace(0.2, 1.84, N), "length": rng.gamma(9, 3, N)})
    assert weighted(parcels) == (None, ["possible_weight"])


def test_of_several_weights_none_is_chosen_and_none_counts(survey, rng):
    frame = survey.assign(weight1=rng.gamma(6, 1 / 6, N), weight2=rng.gamma(6, 1 / 6, N))
    assert weighted(frame) == (None, ["possible_weight"])
    assert prepare(with_weight(type_columns(frame))).basis == list(survey)
    assert weighted(frame, weight="weight2") == ("weight2", [])


def test_those_who_answered_too_little_are_counted_and_left_out(survey, rng):
    survey = survey.mask(rng.random(survey.shape) < 0.02)
    survey.iloc[:60, 2:] = np.nan
    typed = type_columns(survey.assign(bus=np.where(rng.random(N) < 0.2, "Bus", None)))
    with collect_notices() as notices:
        scope = enough_answers(typed)
    np.testing.assert_array_equal(scope.holds(typed), np.arange(N) >= 60)
    assert notices[0].values == {"rows": 60, "least": 5, "questions": 10}
    assert enough_answers(typed, keep=["*"]) is None


@pytest.mark.parametrize("columns", [3, 6, 12])
@pytest.mark.parametrize("gaps", [0.05, 0.2, 0.4])
def test_scattered_gaps_leave_nobody_out(columns, gaps):
    for seed in range(5):
        rng = np.random.default_rng(seed)
        frame = pd.DataFrame(rng.integers(1, 6, (N, columns))).mask(rng.random((N, columns)) < gaps)
        assert enough_answers(type_columns(frame)) is None


def test_those_who_never_fly_are_left_out(real_data):
    typed = read_table(real_data / "tables" / "flying.csv")
    inside = enough_answers(typed).holds(typed)
    assert not inside[typed["How often do you travel by plane?"] == "Never"].any()
    assert inside.sum() > 840
