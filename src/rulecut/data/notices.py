"""What the reader tells the user about a file, its columns and its cells."""

from collections.abc import Mapping, Sequence
from typing import Any

from rulecut.core.notices import notice
from rulecut.core.options import option
from rulecut.core.phrases import counted, listing

LIKELY_ENCODINGS = (
    "cp1250 (Central European), cp1251 (Cyrillic), cp1254 (Turkish), cp932 (Japanese Shift-JIS), "
    "gbk or big5 (Chinese), or cp949 (Korean)"
)

# The file


@notice(urgent=True, quotes=("words",))
def not_utf8(encoding: str, words: Mapping[str, str]) -> str:
    """``words`` gives the column in which each word stands."""
    shown = f", in which it has {listing(words, 3)}" if words else ""
    return (
        f"The file is not UTF-8 and is read as {encoding}{shown}. If that is garbled, pass "
        f"{option('encoding')} with {LIKELY_ENCODINGS}."
    )


@notice()
def read_as_text(suffix: str) -> str:
    return f"The file is read as text: it is not in the {suffix} format."


@notice()
def sheet_read(sheet: str, others: Sequence[str]) -> str:
    return f"Sheet {sheet!r} is read. Pass {option('sheet')} for {listing(others)}."


@notice()
def merged_cells(columns: Sequence[str]) -> str:
    return f"In {listing(columns)}, a merged cell gives its value to every row that it covers."


@notice()
def damaged_metadata() -> str:
    return (
        "What pandas noted in the Parquet file is damaged, so the columns are read without it. An "
        "index becomes a column."
    )


@notice()
def declared_missing(columns: Sequence[str]) -> str:
    return f"The codes that the file declares missing are read so in {listing(columns)}."


@notice()
def labels_in_order(columns: Sequence[str]) -> str:
    return (
        f"The labels of {listing(columns)} are taken to rise with their codes. For labels that "
        f"have no order, pass {option('kinds', {columns[0]: 'nominal'})}."
    )


@notice(quotes=("said",))
def in_file(file: str, said: str) -> str:
    return f"{file}: {said}"


# The header and the rows


@notice(quotes=("title",))
def titles_skipped(title: str, more: int) -> str:
    return (
        f"Skipped above the table: {title!r}{f' and {more} more' if more else ''}. Pass "
        f"{option('skip_rows')} to choose where it starts."
    )


@notice(urgent=True)
def no_header() -> str:
    return (
        "The first row looks like data, so the columns are called column_1, column_2 and so on. "
        f"Pass {option('names')} to name them, or {option('header', True)} if that row holds "
        "their names."
    )


@notice()
def header_assumed(column: str) -> str:
    return f"{column!r} is taken as the header. If it is data, pass {option('header', False)}."


@notice(quotes=("cell",))
def tall_header(rows: int, cell: str) -> str:
    return (
        f"The header takes {rows} rows: the second has {cell!r}. If that row is data, pass "
        f"{option('header_rows', 1)}."
    )


@notice(urgent=True)
def header_in_frame(rows: int) -> str:
    return (
        f"The frame seems to begin with {counted(rows, 'more row')} of a survey's header. Drop "
        "such rows, or pass the file's path in place of the frame."
    )


@notice()
def names_numbered(columns: Sequence[str]) -> str:
    return (
        f"Names that repeat are numbered: {listing(columns)}. To name all the columns yourself, "
        f"pass {option('names')} with {option('header', True)}."
    )


@notice()
def blank_rows(rows: int, first: str, kept: bool) -> str:
    action = "Read as missing values of the only column:" if kept else "Skipped"
    return f"{action} {counted(rows, 'blank row')}, the first at {first}."


@notice()
def dashes_skipped(place: str) -> str:
    return f"Skipped {place}, which has only dashes below the header."


@notice()
def total_skipped(place: str) -> str:
    return f"Skipped {place}, which totals the rows above it."


@notice(urgent=True)
def total_kept(place: str) -> str:
    return (
        f"The last row, at {place}, is called a total but is not the sum of the others, so it is "
        "kept. Delete it if it is not data."
    )


# What a column is for


@notice()
def names_rows(column: str, reason: str) -> str:
    return f"{column!r} names the rows and stays out of rules ({reason})."


@notice()
def empty_ids(column: str, rows: int) -> str:
    return f"The id {column!r} is empty in {counted(rows, 'row')}."


@notice(quotes=("ids",))
def repeated_ids(column: str, ids: Sequence[Any]) -> str:
    return f"The id {column!r} repeats {listing(ids)}. Every row is kept."


@notice()
def left_out(columns: Sequence[str], reason: str) -> str:
    return f"Left out ({reason}): {listing(columns)}."


@notice()
def only_describes(column: str, reason: str) -> str:
    return (
        f"{column!r} holds {reason}, so it only describes the clusters. To let it form them, pass "
        f"{option('kinds', {column: 'nominal'})}."
    )


@notice()
def long_lists(column: str) -> str:
    return (
        f"{column!r} lists choices in too many combinations to be levels. `segment` asks about "
        "each choice, and without its preparation the column is left out."
    )


@notice()
def zero_weights(column: str, rows: int) -> str:
    return (
        f"The weight is 0 in {counted(rows, 'row')}. Such rows get a label, but have no say in "
        "the clusters and are not counted in their sizes."
    )


@notice(urgent=True)
def many_levels(column: str, own: int, others: int) -> str:
    return (
        f"{column!r} has so many levels that it weighs as much as {own:,} numeric columns, against "
        f"{others:,} for all the others, so clusters will mostly follow it. To prevent that, pass "
        f"{option('describe', [column])}."
    )


# Numbers and dates


@notice()
def read_as_missing(columns: Sequence[str], marks: Sequence[str]) -> str:
    return f"Read as missing in {listing(columns)}: {listing(marks)}."


@notice(urgent=True)
def possible_codes(column: str, codes: Sequence[float], marks: Sequence[str]) -> str:
    """The option replaces the usual marks, so the advice keeps the ``marks`` that are in use."""
    return (
        f"Possible missing codes in {column!r}: {listing(codes)}. If they mean no answer, pass "
        f"{option('missing', {column: [*codes, *marks]})}."
    )


@notice(quotes=("cells",))
def far_values(column: str, cells: Sequence[str], more: int) -> str:
    return (
        f"Far from all other values: in {column!r}, {' and '.join(cells)}"
        f"{f' and {more} more' if more else ''}. Such a value can outweigh all the others. If it "
        f"is a mistake, correct it, or let {option('missing')} name it."
    )


@notice()
def unit_dropped(column: str, unit: str) -> str:
    return f"Numbers in {column!r} are read as written, without the {unit}."


@notice(quotes=("ends",))
def open_ends(column: str, ends: Mapping[str, float]) -> str:
    read = " and ".join(f"{text!r} is read as {number}" for text, number in ends.items())
    return f"In {column!r}, {read}, as the end of its range. Averages are then approximate."


@notice(urgent=True, quotes=("cell",))
def trailing_minus(column: str, cell: str) -> str:
    return (
        f"{cell!r} in {column!r} is read as -{cell.removesuffix('-')}. If it is a grade, pass "
        f"{option('kinds', {column: 'nominal'})}."
    )


@notice(urgent=True)
def possible_day_numbers(column: str) -> str:
    return (
        f"{column!r} is read as numbers. If they are a spreadsheet's day numbers, pass "
        f"{option('kinds', {column: 'date'})}."
    )


@notice(quotes=("cell", "day"))
def dates_read(column: str, cell: str, day: str) -> str:
    return f"Dates in {column!r} are read so that {cell!r} is {day}."


@notice()
def century_chosen(column: str, first: int, last: int) -> str:
    return (
        f"The years of two digits in {column!r} are read as {first} to {last}. If that is wrong, "
        "write them with four."
    )


@notice(urgent=True)
def dates_swapped(column: str, mended: bool) -> str:
    cause = (
        f"A spreadsheet {'has' if mended else 'may have'} converted some dates of {column!r} with "
        "the day and the month swapped: those that it converted all fall before the 13th."
    )
    action = "They are swapped back." if mended else "They are read as they stand."
    return f"{cause} {action} Check them against the original file."


@notice()
def times_in_utc(column: str, all_zoned: bool) -> str:
    rest = "" if all_zoned else " Those without a zone are taken to be in UTC."
    return f"Times in {column!r} are converted to UTC.{rest}"


# Levels


@notice()
def codes_as_levels(column: str, reason: str) -> str:
    return (
        f"{column!r} holds {reason} and is read as levels. For numbers, pass "
        f"{option('kinds', {column: 'numeric'})}."
    )


@notice(urgent=True, quotes=("cell",))
def mixed_with_text(column: str, noun: str, cell: str) -> str:
    return (
        f"{column!r} mixes {noun} with texts such as {cell!r}, and is read as levels. If those "
        f"texts mean no value, name them with {option('missing')}."
    )


@notice(quotes=("cell",))
def codes_as_choices(column: str, cell: str, could_be_number: bool) -> str:
    advice = f" If it is a number, pass {option('decimal', ',')}." * could_be_number
    return f"{cell!r} in {column!r} is read as a list of choices.{advice}"


@notice(urgent=True, quotes=("cell",))
def codes_as_decimals(column: str, cell: str) -> str:
    return (
        f"{cell!r} in {column!r} is read as a number. If it lists choices, pass "
        f"{option('kinds', {column: 'nominal'})}."
    )


@notice()
def na_is_level(column: str) -> str:
    return (
        f"'NA' is a level of {column!r}. To read it as missing, pass "
        f"{option('missing', {column: ['NA']})}."
    )


@notice()
def fewer_bins(column: str, bins: int, asked: int) -> str:
    return f"Ties in {column!r} leave {bins} bins, not {asked}."


@notice(quotes=("levels",))
def unused_levels(column: str, levels: Sequence[Any]) -> str:
    return f"Unused levels of {column!r} are left out: {listing(levels)}."


@notice(quotes=("twins",))
def near_twins(column: str, twins: Mapping[Any, Any]) -> str:
    pairs = "; ".join(f"{one!r} and {other!r}" for one, other in twins.items())
    return f"Levels of {column!r} that differ only in final punctuation are kept apart: {pairs}."


@notice(quotes=("spellings",))
def spellings_merged(column: str, spellings: Mapping[str, Any], more: int) -> str:
    merged = "; ".join(f"{other!r} as {level!r}" for other, level in spellings.items())
    rest = f"; and {more:,} more" if more else ""
    return f"Spellings of one level are merged in {column!r}: {merged}{rest}."


# Frames that did not go through the reader


@notice()
def id_left_out(column: str) -> str:
    return (
        f"Column {column!r} names the rows, so it is left out. To use it, give it the dtype "
        "'category' or, if it is a measurement, another name."
    )


@notice(urgent=True)
def columns_renamed(columns: Sequence[str], new: Sequence[str]) -> str:
    return (
        f"Kept out of the clusters when the table was read, and now gone: {listing(columns)}. New "
        f"columns form clusters: {listing(new)}. If one was renamed, rename it before reading, or "
        "call type_columns again."
    )


@notice(urgent=True)
def weight_gone(column: str) -> str:
    return f"The weight column {column!r} is gone, so all rows weigh the same."


@notice(urgent=True)
def beyond_floats(column: str) -> str:
    return (
        f"Column {column!r} holds whole numbers beyond 2^53, and some of them are too close to be "
        "told apart. Subtract a common offset to keep them distinct."
    )


@notice()
def mixed_types(column: str) -> str:
    return f"Column {column!r} mixes text with other values, and all are read as text."


@notice()
def spellings_apart(column: str) -> str:
    return (
        f"Column {column!r} has levels that differ only in case or spacing, and they are kept "
        "apart. type_columns merges them."
    )


@notice(urgent=True)
def untyped(column: str, noun: str) -> str:
    return (
        f"Column {column!r} holds {noun} as text, so their order is not used. Convert it, or pass "
        "the table through type_columns."
    )


# New rows


@notice(urgent=True)
def percent_signs_gone(column: str, example: float) -> str:
    advice = " If it means 12%, multiply the column by 100." * (example < 1)
    return (
        f"{column!r} had percent signs in training and has none here: {example} is read as "
        f"{example}%.{advice}"
    )


@notice(urgent=True)
def level_lost(column: str, level: str, restored: bool) -> str:
    action = (
        f"Training had no missing values there, so these are read as {level!r}."
        if restored
        else "If these rows had it, read them with keep_default_na=False."
    )
    return f"pandas reads {level!r} as missing, and it is a level of {column!r}. {action}"


@notice(urgent=True, quotes=("problem",))
def unreadable(column: str, problem: str) -> str:
    return f"{column!r} cannot be read as in training, and is left out. {problem}"
