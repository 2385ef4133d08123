"""What aiming at an outcome has to say."""

from rulecut.core.notices import notice
from rulecut.core.phrases import counted


@notice(urgent=True)
def nothing_predicts(column: str) -> str:
    return (
        f"No rule was found that predicts {column!r}: whatever seemed to in some rows did not "
        "hold in others. So there are no segments that differ in it."
    )


@notice(urgent=True)
def outcomes_alike(column: str, asked: int, distinct: int) -> str:
    return (
        f"Some of the {asked} segments differ in {column!r} by no more than chance. "
        f"The rows support {counted(distinct, 'segment')}."
    )


@notice()
def fewer_segments(column: str, asked: int, found: int) -> str:
    return f"Short rules for {column!r} give only {counted(found, 'segment')}, not {asked}."


@notice()
def outcome_missing(column: str, rows: int) -> str:
    return (
        f"{column!r} is missing in {counted(rows, 'row')}. They get a segment, but took no part in "
        "finding the rules or in measuring the outcome."
    )


@notice()
def aimed_on_sample(column: str, sample: int, rows: int) -> str:
    return (
        f"The rules for {column!r} were found on a sample of {sample:,} of the {rows:,} rows that "
        "were not held out."
    )
