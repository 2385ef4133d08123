"""The wording of every decision about columns, and of every notice about rows."""

from collections.abc import Collection, Sequence

from rulecut.core.notices import notice
from rulecut.core.options import option
from rulecut.core.phrases import counted, joined, listing
from rulecut.data.columns import number_text
from rulecut.prepare.decision import decision

Names = Sequence[str]
Sentences = tuple[str, ...]


def named(names: Sequence[object]) -> str:
    """The names as the subject of a sentence."""
    return joined([repr(name) for name in names]) if len(names) <= 6 else listing(names, 4)


def verb(names: Collection[object], one: str, several: str) -> str:
    return one if len(names) == 1 else several


def _uncounted(columns: Names) -> str:
    return f"{named(columns)} {verb(columns, 'does', 'do')} not count when rows are compared."


@notice(urgent=True)
def survey_weight(column: str) -> str:
    return (
        f"{column!r} is taken for the survey's weight, so all shares and means are weighted by it. "
        f"If it is a measure, pass {option('insist', [column])}."
    )


@notice(urgent=True)
def possible_weight(columns: Names, counts: bool) -> str:
    return (
        f"{verb(columns, 'Is', 'Is one of')} {named(columns)} the survey's weight? If so, pass "
        f"{option('weight', columns[0])}. For now all rows weigh the same, and "
        f"{verb(columns, 'it', 'each')} {'counts as a measure' if counts else 'is left out'}."
    )


@notice(urgent=True)
def too_few_answers(rows: int, least: int, questions: int) -> str:
    return (
        f"{counted(rows, 'row')} answered fewer than {least} of {questions} questions, and "
        f"{'is' if rows == 1 else 'are'} in no segment (the label is −1). To keep every row, pass "
        f"{option('insist', ['*'])}."
    )


@decision("weight")
def weighed(columns: Names, weight: float) -> Sentences:
    return (
        f"{named(columns)} {verb(columns, 'has', 'have')} the weight {number_text(weight)} when "
        "rows are compared, in place of 1.",
        "You asked for that.",
        f"To change it, use {option('column_weights')}.",
    )


@decision("assign")
def assigned_by(columns: Names) -> Sentences:
    return (
        f"Rules ask only about {named(columns)}, and rows are compared on the other columns.",
        "You asked for that.",
        f"To change it, use {option('assign_by')}.",
    )


@decision("choices")
def choices_split(columns: Names, separator: str, rare: int) -> Sentences:
    source, *choices = columns
    rest = f" That leaves out {counted(rare, 'choice')} that few rows differ on." if rare else ""
    return (
        f"{source!r} is read as {counted(len(choices), 'yes-or-no column')}, one for each "
        f"choice.{rest}",
        f"Its cells list several choices, separated by {separator!r}.",
    )


@decision("missing", urgent=True)
def missing_codes(columns: Names, codes: Sequence[float]) -> Sentences:
    return (
        f"In {named(columns)}, {named(codes)} {verb(codes, 'is', 'are')} read as missing.",
        f"{verb(codes, 'It is a usual code', 'They are usual codes')} for no answer, and "
        f"{verb(codes, 'stands', 'stand')} apart from all the other values.",
    )


@decision("levels")
def level_codes(columns: Names) -> Sentences:
    return (
        f"The numbers in {named(columns)} are read as codes of categories.",
        "They do not seem to measure an amount, so their mean would say nothing.",
    )


@decision("scale")
def ordered(columns: Names, order: Names, blanks: Names) -> Sentences:
    missing = f", with {named(blanks)} as missing" if blanks else ""
    return (
        f"{named(columns)} {verb(columns, 'is', 'are')} read in the order {' < '.join(order)}"
        f"{missing}.",
        "These answers form a scale, on which neighbours are more alike than the two ends.",
    )


@decision("scale")
def scored(columns: Names) -> Sentences:
    return (
        f"The levels of {named(columns)} count as the numbers 1, 2, 3… when rows are compared.",
        "They are in order, so neighbours are more alike than the two ends.",
    )


@decision("scale")
def no_answers(columns: Names, levels: Names) -> Sentences:
    return (
        f"In {named(columns)}, {named(levels)} {verb(levels, 'counts', 'count')} as no answer when "
        "rows are compared.",
        "Those who gave no answer are not alike for that.",
    )


@decision("leak", urgent=True)
def leak(columns: Names, outcome: str, by_gaps: bool) -> Sentences:
    how = f"Whether {verb(columns, 'it is', 'each is')} filled in" if by_gaps else ""
    return (
        f"{named(columns)} {verb(columns, 'is', 'are')} left out.",
        f"{how or verb(columns, 'It', 'Each')} gives {outcome!r} away, so segments that used it "
        "would only restate that outcome.",
    )


@decision("many levels")
def many_levels(columns: Names) -> Sentences:
    return (
        _uncounted(columns),
        f"{verb(columns, 'It has', 'They have')} too many levels for a rule to list.",
    )


@decision("mean")
def averaged(
    columns: Names, ends: Names, turned: Names, correlation: float, asked: bool
) -> Sentences:
    mean, *items = columns
    action = f"{mean!r}, from {ends[0]} to {ends[1]}, stands for {named(items)}"
    action += f", with {named(turned)} reversed." if turned else "."
    if asked:
        reason = f"You asked for that. Their mean correlation is {correlation:.2f}."
        return action, reason, f"To change it, use {option('means')}."
    return action, (
        f"These answers move together (their mean correlation is {correlation:.2f}), and their "
        "mean is steadier than any one of them."
    )


@decision("mean", urgent=True)
def opposed_items(columns: Names, mean: str) -> Sentences:
    return (
        f"{named(columns)} {verb(columns, 'counts', 'count')} in {mean!r} as you asked.",
        f"But {verb(columns, 'it runs', 'they run')} against the other items.",
        f"To reverse an item, add or remove a minus before its name in {option('means')}.",
    )


@decision("logarithm")
def logged(columns: Names) -> Sentences:
    return (
        f"{named(columns)} {verb(columns, 'is', 'are')} compared by ratios (on a logarithmic "
        "scale), so that 10 is as far from 20 as 100 is from 200.",
        "Most values are small and a few are very large, and those few would otherwise decide the "
        "segments.",
    )


@decision("cap")
def capped(column: str, rows: int) -> Sentences:
    return (
        f"In {column!r}, {counted(rows, 'value')} far from all the others "
        f"{'counts' if rows == 1 else 'count'} as the nearest of those when rows are compared.",
        "So few rows can form no segment, and they would hide the differences between the others.",
    )


@decision("far values", urgent=True)
def far_values(column: str, rows: int, by_ratios: bool) -> Sentences:
    return (
        f"In {column!r}, {counted(rows, 'value')} far from all the others are kept"
        f"{', and the column is compared by ratios' if by_ratios else ''}.",
        "They are too many to be taken for slips.",
        f"If they are mistakes, correct them, or let {option('missing')} name them.",
    )


@decision("repeat")
def repeated(columns: Names, kept: str) -> Sentences:
    return (
        _uncounted(columns),
        f"{verb(columns, 'It repeats', 'They repeat')} {kept!r}, which would otherwise count more "
        "than once.",
    )


@decision("repeat")
def repeated_level(columns: Names, kept: str, kept_value: str, value: str) -> Sentences:
    times = verb(columns, "twice", f"{len(columns) + 1} times")
    return (
        f"That {kept!r} is {kept_value} counts once, and not again in {named(columns)}.",
        f"In much the same rows {columns[0]!r} is {value}{verb(columns, '', ', and so on')}, so "
        f"that one fact would otherwise count {times}.",
    )


@decision("collection")
def collection(columns: Names) -> Sentences:
    return (
        _uncounted(columns),
        f"{verb(columns, 'It seems', 'They seem')} to record when or how the rows were collected, "
        "and most other columns do not follow that.",
    )


@decision("unrelated")
def unrelated(columns: Names) -> Sentences:
    return (
        _uncounted(columns),
        f"{verb(columns, 'It has', 'They have')} little or nothing to do with the rest, so a split "
        f"on {verb(columns, 'it', 'one')} would give segments that differ in nothing else.",
    )


@decision("sex")
def sex(columns: Names) -> Sentences:
    return (
        _uncounted(columns),
        "Segments that part men from women would mostly restate what you knew already.",
    )


@decision("unrelated")
def loosely_related(columns: Names) -> Sentences:
    return (
        f"{named(columns)} {verb(columns, 'counts', 'count')} less than the other columns when "
        "rows are compared.",
        f"Little else goes with {verb(columns, 'it', 'them')}, so a split on "
        f"{verb(columns, 'it', 'one')} says little about a row.",
    )
