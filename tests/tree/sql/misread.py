"""Cells that a database reads in its own way, each with the only label that it may get."""

import pandas as pd
import pyarrow as pa
from tree.sql.cases import asking

from rulecut.data.columns import Column, Notation
from rulecut.tree.questions import Question
from rulecut.tree.sql import rule_sql


def _before(moment, **notation):
    column = Column("x", "date", notation=Notation(**notation))
    return Question(column, pd.Timestamp(moment).value / 1000)


_SMALL = Question(Column("x", "numeric"), 50.0)
_DOLLARS, _EUROS = (
    Question(Column("x", "numeric", notation=Notation(plain=False, unit=unit, decimal=mark)), 50.0)
    for unit, mark in ("$.", "€,")
)
_DAY_FIRST = {"plain": False, "dayfirst": True}
MISREAD = {
    "day first": (_before("2024-02-01", **_DAY_FIRST), "31/01/2024", 0),
    "day first, and not in training": (_before("2024-01-20"), "13/01/2024", 0),
    "either order, and not in training": (_before("2024-01-20"), "01/02/2024", None),
    "the other order": (_before("2024-02-01", **_DAY_FIRST), "01/31/2024", None),
    "no such day": (_before("2024-02-01", **_DAY_FIRST), "31/02/2024", None),
    "no leap year": (_before("2024-02-01", **_DAY_FIRST), "29/02/2023", None),
    "short year": (_before("2024-02-01", **_DAY_FIRST), "31/01/24", 0),
    "afternoon": (_before("2024-01-31 12:00", **_DAY_FIRST), "31/01/2024 3:00 PM", 1),
    "month's name": (_before("2024-02-01", plain=False), "5 Jan 2024", 0),
    "short zone": (_before("2024-01-31 12:00"), "2024-01-31T14:00:00+0530", 0),
    "T": (_before("2024-01-31 12:00"), "2024-01-31T11:00:00", 0),
    "day number": (_before("2024-02-01", counted_in="serial"), 45000, 0),
    "number as text": (_SMALL, "9", 0),
    "blank": (_SMALL, "", 1),
    "NaN": (Question(Column("x", "numeric"), 50.0, missing=True), float("nan"), 0),
    "unit": (_SMALL, "12 kg", None),
    "unit among blanks": (Question(Column("x", "numeric", missing_marks=("",)), 50.0), "1kg", None),
    "word": (_SMALL, "unknown", None),
    "word among blanks": (Question(Column("x", "numeric", missing_marks=("",)), 50.0), "tbd", None),
    "word among dates": (_before("2024-02-01"), "never", None),
    "comma, where training had a point": (_DOLLARS, "$1.500,00", 1),
    "short comma": (_DOLLARS, "$9,5", 0),
    "point, where training had a comma": (_EUROS, "1,500.00 €", 1),
    "thousands": (_SMALL, "1,200", 1),
    "level": (Question(Column("x", "nominal", levels=("a", "b")), codes=frozenset([0])), "a", 0),
    "accent written apart": (
        Question(Column("x", "nominal", levels=("grün", "b"), loose=True), codes=frozenset([0])),
        "Gru\u0308n",
        0,
    ),
    "absent column": (
        Question(Column("y", "nominal", levels=("a",)), codes=frozenset([0])),
        "a",
        None,
    ),
}


def check_stops(engine, name, dialect):
    question, cell, label = MISREAD[name]
    tree = asking(question)
    engine.load(pa.table({"x": pa.array([cell], from_pandas=False)}))
    first = f"CASE WHEN {rule_sql(tree.clauses()[0], dialect=dialect)} THEN 0 ELSE 1 END"
    for sql in (tree.to_sql(dialect), first):
        try:
            found = engine.run(f"SELECT {sql} FROM t")
        except Exception:  # Each driver has its own.
            continue
        assert label is not None and found == [(label,)]
