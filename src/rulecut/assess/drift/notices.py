"""Every sentence about drift: what was found, what to do, and what could not be compared."""

from collections.abc import Sequence

from rulecut.core.notices import notice
from rulecut.core.phrases import counted, joined, listing, percent


@notice()
def still_fit(rows: int) -> str:
    rows_text = counted(rows, "new row")
    return f"The segments still fit: in the {rows_text}, no change is both clear and large."


@notice(urgent=True)
def drifted(rows: int, rows_then: int) -> str:
    return (
        f"The segments have drifted: the new table, of {counted(rows, 'row')}, differs from the "
        f"{rows_then:,} that they were made on."
    )


@notice(urgent=True)
def outcomes_drifted(columns: Sequence[str], rows: int) -> str:
    return (
        f"{_names(columns)} {'has' if len(columns) == 1 else 'have'} changed: the "
        f"{counted(rows, 'new row')} fall into the segments as before, but what was said of the "
        "segments no longer holds."
    )


@notice()
def shifted(column: str, then: str, now: str) -> str:
    return f"{column} went from {then} to {now}."


@notice()
def rescaled(column: str, then: str, now: str, factor: float) -> str:
    times = f"{float(f'{max(factor, 1 / factor):.2g}'):,.10g}"
    size = f"{times} times as large" if factor > 1 else f"{times} times smaller"
    return f"{column} went from {then} to {now}: its values are about {size}."


@notice()
def spread_differently(column: str, then: str, now: str) -> str:
    return f"{column} is spread differently, with {then} then and {now} now."


@notice()
def rare_levels_shifted(column: str) -> str:
    return f"{column} has another mix of its levels."


@notice()
def gaps_changed(column: str, then: float, now: float) -> str:
    return f"{column} is missing in {percent(now)} of the rows (then {percent(then)})."


@notice()
def new_levels(column: str, share: float, levels: str) -> str:
    named = f": {levels}" if levels else ""
    return f"{column} has new levels in {percent(share)} of the rows{named}."


@notice()
def others_changed(count: int, noun: str) -> str:
    return f"{counted(count, f'other {noun}')} changed too."


@notice()
def segment_resized(name: str, then: float, now: float) -> str:
    return f"“{name}” went from {percent(then)} to {percent(now)} of the rows."


@notice()
def outcome_changed(column: str, then: str, now: str, segment: str | None) -> str:
    where = f"In “{segment}”" if segment else "Over all segments"
    return f"{where}, {column} went from {then} to {now}."


@notice()
def outside_scope(count: int, then: float, now: float) -> str:
    return (
        f"The segments are not about {count:,} more of the new rows, which is {percent(now)} of "
        f"that table (then {percent(then)})."
    )


@notice()
def few_unseen_levels(columns: Sequence[str]) -> str:
    return f"Some rows have levels that were never seen, in {listing(columns)}."


@notice()
def few_new_gaps(columns: Sequence[str]) -> str:
    return f"Some rows have gaps where there were none, in {listing(columns)}."


@notice()
def explained(then: float, now: float) -> str:
    return (
        f"The segments explain {now:.1f}% of the differences between the new rows, against "
        f"{then:.1f}% then."
    )


@notice()
def few_rows() -> str:
    return "With so few rows, only a large change would show."


@notice()
def rows_moved(common: int, moved: int, joined: int, left: int) -> str:
    gone = f" ({percent(left / (common + left))} of the earlier rows)" if left else ""
    return (
        f"Of the {counted(common, 'row')} in both tables, {moved:,} changed segment "
        f"({percent(moved / common)}); {joined:,} joined and {left:,} left{gone}."
    )


@notice()
def check_units(columns: Sequence[str]) -> str:
    return (
        f"Check the unit of {_names(columns)}. If it has changed, convert the new values back and "
        "check again."
    )


@notice()
def hold_labels(columns: Sequence[str]) -> str:
    return f"The rules ask about {_names(columns)}, so do not use the new rows' labels until then."


@notice()
def check_gaps(columns: Sequence[str]) -> str:
    return f"Ask whoever made the new table why it has other gaps in {_names(columns)}."


@notice()
def check_levels(columns: Sequence[str]) -> str:
    return (
        f"If the new levels of {_names(columns)} are old ones under other names, give them their "
        "old names and check again."
    )


@notice()
def segment_again() -> str:
    return (
        "If all is recorded as it was before, the rows themselves have changed. The "
        "rules can still label them, but the segments' sizes and profiles are out of date: make "
        "the segments again from the new rows."
    )


@notice()
def check_outcomes(columns: Sequence[str]) -> str:
    return (
        f"Check that the new table records {_names(columns)} in full, and as the old one did. If "
        "it does, stop quoting the earlier figures."
    )


@notice(urgent=True)
def not_compared(columns: Sequence[str]) -> str:
    return (
        f"The new table lacks {listing(columns)}, so they were not compared, and what the "
        "segments explain could not be measured."
    )


@notice()
def compared_with_sample() -> str:
    return (
        "The folder keeps only a sample of the earlier rows. The columns are compared with that "
        "sample, and moves between segments are not counted."
    )


@notice()
def repeated_ids() -> str:
    return "Some ids repeat, so moves between segments are not counted."


@notice(urgent=True)
def gross_shift(segment: str, then: float, now: float) -> str:
    return (
        f"These rows are very unlike those that the rules were made on: “{segment}” had "
        f"{percent(then)} of the rows, and has {percent(now)} now. Unless you chose these rows on "
        "purpose, a column may have changed its unit or its coding. A drift check shows which."
    )


def _names(columns: Sequence[str], most: int = 3) -> str:
    rest = len(columns) - most
    return joined([*columns[:most], *[counted(rest, "other column")] * (rest > 0)])
