"""The names of segments, and the setting of text."""

from types import SimpleNamespace

import pytest

from rulecut.data.columns import Column
from rulecut.present.names import Evidence, telling_names
from rulecut.present.page.inline import condition, words
from rulecut.present.pictures.drawing import length, wrapped
from rulecut.present.wording import separated
from rulecut.tree.questions import Condition

SPEND, JOINED = Column("TotalSpend", "numeric"), Column("joined_on", "date")
SENIOR = Column("SeniorCitizen", "numeric", flag=True)
NET = Column("InternetService", "nominal", levels=("DSL", "Fiber", "No"))
TV = Column("StreamingTV", "nominal", levels=("No", "No internet service", "Yes"))
SIZE = Column("size", "ordinal", levels=("small", "medium", "large"))
PRICE = Column("q7", "numeric", alias="Price matters")
RUDE = Column(
    "In general, is it rude to recline your seat on a plane?",
    "ordinal",
    levels=("No", "Yes, a bit", "Yes, very"),
)
BOX = Column("q8", "nominal", levels=("Not selected", "Your weight"))
DISHES = [
    Column(f"Do you like the cuisine of {country}?", "nominal", levels=("No", "Yes"))
    for country in ("Peru", "Laos", "Chad")
]
COLUMNS = {c.name: c for c in (RUDE, SPEND, JOINED, SENIOR, NET, TV, SIZE, PRICE, BOX, *DISHES)}


def named(*segments, rare=()):
    discretion = SimpleNamespace(enough=bool, allows=lambda _, level: level not in rare)
    return telling_names(segments, COLUMNS, discretion)


def cell(column, difference, level=None, value=0.0, gaps=0.0):
    kind = "share" if level else "mean"
    about = {"column": column.name, "role": "active", "level": level, "kind": kind}
    return about | {"value": value, "difference": difference, "sign": "=", "known": 9, "gaps": gaps}


def levels(column, *codes):
    return Condition(column, codes=frozenset(codes))


@pytest.mark.parametrize(
    ("rule", "cells", "name"),
    [
        (Condition(SPEND, high=9), [cell(SPEND, -1)], "Low Total Spend"),
        (Condition(SPEND, low=9), [cell(SPEND, 0.1)], "Higher Total Spend"),
        (Condition(SPEND, low=9), [cell(SPEND, -1)], "Total Spend over 9"),
        (Condition(SPEND, 1, 9), [cell(SPEND, -0.3)], "Mid Total Spend"),
        (Condition(SPEND, 1, 9), [cell(SPEND, 0.8)], "Fairly high Total Spend"),
        (levels(BOX, 0), [], "Your weight: no"),
        (levels(DISHES[0], 1), [], "Peru: Yes"),
        (Condition(SPEND, 1, 1, missing=True), [], "Total Spend missing"),
        (Condition(JOINED, low=9), [cell(JOINED, 1)], "Recent joined on"),
        (Condition(SENIOR, low=0.5), [], "Senior Citizen"),
        (Condition(PRICE, low=3), [cell(PRICE, 1)], "High Price matters"),
        (levels(NET, 1), [], "Fiber"),
        (levels(NET, 2), [], "Internet Service: no"),
        (levels(NET, 0, 1), [], "With Internet Service"),
        (levels(TV, 0, 2), [], "With internet service"),
        (levels(TV, 1, 2), [], "Streaming TV No internet service or Yes"),
        (levels(TV, 0, 1), [], "Streaming TV: no"),
        (
            Condition(SPEND, high=9, missing=True),
            [cell(SPEND, -1, gaps=0.6)],
            "Low Total Spend or missing",
        ),
        (Condition(JOINED, low=0), [cell(JOINED, -1)], "Joined on from 1970-01-01"),
        (levels(SIZE, 1, 2), [cell(SIZE, -1, "large")], "Size not the lowest"),
        (levels(RUDE, 0), [], "…to recline your seat on a plane: No"),
        (levels(RUDE, 1, 2), [], "…to recline your seat on a plane: Yes, a bit or more"),
        (levels(SIZE, 2), [], "Size large"),
        (levels(SIZE, 0, 1), [], "Lower size"),
    ],
)
def test_a_name_says_what_the_rule_says(rule, cells, name):
    assert named(Evidence([rule], cells, [])) == [name]


def test_a_name_quotes_no_rare_level():
    rules = [levels(NET, 1)], [levels(NET, 0, 1)]
    names = named(*(Evidence(rule, [], []) for rule in rules), rare=["Fiber", "No"])
    assert names == ["Rare Internet Service", "DSL or 1 other"]


def test_a_segment_of_unlike_clauses_is_named_by_its_averages():
    cells = [cell(JOINED, 0.1), cell(SPEND, -0.8)]
    assert named(Evidence([], cells, [])) == ["Low Total Spend"]


def test_a_level_that_a_segment_lacks_does_not_name_it():
    traits = [cell(TV, -1, "No"), cell(NET, 0.6, "DSL", 0.5), cell(NET, 0.9, "Fiber", 0.8)]
    assert named(Evidence([], [], traits)) == ["Mostly Fiber"]


def test_names_grow_until_they_tell_segments_apart():
    shared = [levels(NET, 1), Condition(SPEND, low=9)]
    segments = [
        Evidence([*shared, Condition(SENIOR, *ends)], [cell(SPEND, 0.9)], [])
        for ends in ((0.5,), (-float("inf"), 0.5))
    ]
    assert named(*segments) == [
        "Fiber, high Total Spend, Senior Citizen",
        "Fiber, high Total Spend, Senior Citizen: no",
    ]


def test_thousands_are_separated_but_not_years_dates_or_codes():
    texts = ["-1234567.891", "999", "2019", "2019-01-02", "00123", "12%"]
    assert [separated(text, "birth_year") for text in texts] == ["-1,234,567.891", *texts[1:]]
    assert separated("2019", "YearlySpend") == "2,019"
    marked = condition("1000 < <b>2500 ≤ 3870.1234")
    assert marked.striptags() == "1000 < <b>2500 ≤ 3870.1234"
    assert str(marked).count('class="thousands"') == 2
    assert str(condition("(1000 < a ≤ 2000 and b > 5200)")).count("thousands") == 3
    assert "thousands" not in condition("day ≥ 2019-01-02")


def test_only_a_very_long_name_may_break_and_only_between_its_parts():
    assert words("MonthlyCharges <b>") == "MonthlyCharges &lt;b&gt;"
    assert str(words("days_since_FirstComplaint")) == "days_<wbr>since_<wbr>First<wbr>Complaint"


def test_a_control_character_has_a_length():
    assert length("a\n\u202e\0", 10) >= length("a", 10) > 0


@pytest.mark.parametrize("text", ["W" * 500, "日本" * 90, "a b\n" * 200, "x_y " * 9 + "≤ 12.5"])
def test_a_text_in_a_picture_keeps_to_its_room_and_keeps_its_end(text):
    lines = wrapped(text, 13, 120, 3)
    assert len(lines) <= 3
    assert all(length(line, 13) <= 120 for line in lines)
    assert lines[-1].endswith(text.rstrip()[-1])
