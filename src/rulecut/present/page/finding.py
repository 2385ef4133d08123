"""What the page opens with, in words that need no statistics.

Every sentence is about the segments shown, and rests on a figure that was measured on them.
"""

import math
from dataclasses import dataclass
from itertools import zip_longest
from statistics import NormalDist

from markupsafe import Markup

from rulecut.assess.words import DOUBTFUL, STABLE
from rulecut.cluster.methods import METHODS
from rulecut.core.phrases import counted, joined
from rulecut.data.columns import Column
from rulecut.pipeline.result import Record
from rulecut.present.page.inline import badge, words
from rulecut.present.segmentation import Line, Segment, Segmentation
from rulecut.present.wording import percent

_HEADLINES = {
    "separate": "{}, and they are separate groups",
    "overlapping": "{}: they follow real groups, but overlap",
    "cloud": "{}: a convenient cut, not natural groups",
    None: "{}, from too few rows to tell if they are natural groups",
}
_IN_SHORT = {
    "separate": "Yes, taking all the columns together.",
    "overlapping": "Partly: some segments shade into each other.",
    "cloud": "No.",
    None: "We cannot tell.",
}
_LOSSES = {"Almost nothing.": 0.05, "A little.": 0.15, "A fair amount.": 0.3, "Much.": math.inf}
"""By the share of rows that move or of explained inertia that is lost, whichever is larger."""
_NO_RULES = "This method gives none, so its segments can be described, but not put into SQL."
_IN_A_RULE = "A rule asks about this column, so the segments differ on it by design."
_MOST_OUTCOMES = 2
_LEAST_RANGE = 0.2
"""Segments that lie within this many standard deviations hardly differ."""
_MOST_NAMED = 6


@dataclass
class Finding:
    headline: str
    opening: str
    outcomes: list[Markup]
    answers: dict[str, str]
    """By the question that a reader would ask."""
    reading: str
    """How to read the list of segments."""


def finding(shown: Segmentation, choice: Record, fidelity: Record | None) -> Finding:
    """``fidelity`` is given for rules that explain the user's own labels."""
    count = len(shown.segments)
    opening = f"The {counted(shown.rows, 'row')} were sorted into segments: sets of similar rows."
    in_short = _IN_SHORT[shown.verdict["verdict"]]
    natural = {"Are they natural groups?": f"{in_short} {shown.verdict['summary']}"}
    why = {f"Why {counted(count, 'segment')}?": _why(shown, choice)}
    again = {"Would they come out the same again?": _trust(shown)}
    if fidelity:
        opening = "The rows already had labels. Each label is a segment here, defined by rules."
        answers = {"How well do the rules match the labels?": _match(fidelity)} | natural
    elif count == 1:
        opening, answers = "The table is not divided, so there is nothing to compare.", why
    elif shown.tree:
        opening += " A short rule defines each one."
        answers = natural | why | again | {"What is lost by using simple rules?": _cost(shown)}
    else:
        answers = natural | why | again | {"Where are the rules?": _NO_RULES}
    if shown.sample:
        opening += (
            f" They were found and tested on a random sample of {shown.sample:,} rows. Their "
            "sizes, shares and averages are counted over all the rows."
        )
    outcomes = [_outcome(shown, line) for line in shown.outcomes[:_MOST_OUTCOMES] if count > 1]
    return Finding(headline(shown, fidelity), opening, outcomes, answers, _reading(shown))


def headline(shown: Segmentation, fidelity: Record | None = None) -> str:
    if fidelity:
        return f"Rules reproduce the labels of {percent(fidelity['fidelity'])} of the rows"
    if len(shown.segments) == 1:
        return "All rows in one segment"
    return _HEADLINES[shown.verdict["verdict"]].format(counted(len(shown.segments), "segment"))


def _range(line: Line) -> float:
    differences = [cell.difference for cell in line.cells]
    return max(differences) - min(differences)


def _outcome(shown: Segmentation, line: Line) -> Markup:
    known = [
        (cell, segment)
        for cell, segment in zip(line.cells, shown.segments, strict=True)
        if cell.value is not None
    ]
    of_rows = line.kind == "share"
    subject = Markup("<b>{}</b>" if of_rows else "The average of <b>{}</b>").format(
        words(line.label)
    )
    if len(known) < 2:
        return subject + " is known in too few segments to compare them."
    known.sort(key=lambda pair: pair[0].value or 0)
    low, high = (
        Markup("<b>{}</b>{} in segment\N{NO-BREAK SPACE}{} ({})").format(
            cell.text, unit, badge(segment.label), words(segment.name)
        )
        for unit, (cell, segment) in ((" of the rows" * of_rows, known[0]), ("", known[-1]))
    )
    verb = "ranges from" if _range(line) >= _LEAST_RANGE else "hardly differs: only from"
    caution = " A difference of this size could be chance." * _within_chance(shown, line)
    asked = shown.tree and line.column.name in (column.name for column in shown.tree.columns)
    use = _IN_A_RULE if asked else "This column was not used to make the segments."
    return Markup("{} {} {} to {}. Overall it is {}.{} {}").format(
        subject, verb, low, high, line.overall_text, caution, use
    )


def _within_chance(shown: Segmentation, line: Line) -> bool:
    """By a χ² test at 5%, with Wilson and Hilferty's approximation to its bar."""
    pairs = zip(shown.segments, line.cells, strict=True)
    statistic = sum(segment.rows * cell.difference**2 for segment, cell in pairs)
    freedom = len(shown.segments) - 1
    spread = 2 / (9 * freedom)
    return statistic < freedom * (1 - spread + NormalDist().inv_cdf(0.95) * spread**0.5) ** 3


def _why(shown: Segmentation, choice: Record) -> str:
    suggested, count = choice["suggested"], len(shown.segments)
    if count < shown.k:
        return f"{shown.k} were asked for, but the rows can be divided into only {count}."
    if not METHODS[shown.method].selectable:
        return "These segments were edited by hand. The edits are listed below."
    if suggested is None:
        return f"The table is too small to suggest a number, so {count} is only one of those tried."
    if count == suggested:
        return choice["why"] or choice["summary"]
    close = f", but {count} is a close call" if count in choice["close"] else ""
    return f"{count} was chosen by hand. The suggested number is {suggested}{close}."


def _trust(shown: Segmentation) -> str:
    if not shown.replicates:
        if shown.tree:
            return "That was not tested here, so do not count on it."
        return "That is tested only for methods that give rules."
    by_word: dict[str, list[Segment]] = {}
    for segment in shown.segments:
        by_word.setdefault(segment.trust, []).append(segment)
    times = counted(shown.replicates, "time")
    test = f"We made the segments again {times}, each time from a random draw of the rows."
    if list(by_word) == ["stable"]:
        least = percent(min(segment.jaccard or 0 for segment in shown.segments))
        return (
            f"Yes. {test} On average, each had at least {least} the same rows: we call that stable."
        )
    sentences = ["Only some." if "stable" in by_word else "Not reliably.", test]
    for word, fate in (
        ("stable", f"had at least {STABLE:.0%} the same rows"),
        ("doubtful", f"had {DOUBTFUL:.0%} to {STABLE:.0%} the same rows"),
        ("unstable", f"had under {DOUBTFUL:.0%} the same rows"),
    ):
        if word in by_word:
            sentences.append(f"{_these(by_word[word])} {fate} ({word}).")
    return " ".join(sentences)


def _these(segments: list[Segment]) -> str:
    if len(segments) > _MOST_NAMED:
        return f"{len(segments)} of them"
    return f"Segment{'s' * (len(segments) > 1)} {joined([str(each.label) for each in segments])}"


def _cost(shown: Segmentation) -> str:
    if (other := shown.yardstick) is None:
        return "We cannot tell: no method without rules was run to compare them with."
    rival = f"A standard method that need not follow rules ({METHODS[other['method']]})"
    if not other["transfer"]:
        return f"Nothing. {rival} finds exactly the same segments."
    moved = f"{rival} would put {percent(other['transfer_share'])} of the rows in another segment."
    if (kept := shown.score["explained_inertia"] / (other["explained_inertia"] or 1)) >= 1:
        return f"Nothing. {moved} It would not sort similar rows together any better."
    loss = max(other["transfer_share"], 1 - kept)
    word = next(word for word, most in _LOSSES.items() if loss < most)
    return (
        f"{word} {moved} The rules sort similar rows together {percent(kept)} as well as it does."
    )


def _match(fidelity: Record) -> str:
    text = f"They give {percent(fidelity['fidelity'])} of these rows the label that they have."
    if math.isnan(held_out := fidelity["held_out"]):
        return f"{text} There are too few rows to test them on others."
    return (
        f"{text} On rows that were kept aside while the rules were made, they matched "
        f"{percent(held_out)}: expect about that on new rows."
    )


def _means(shown: Segmentation) -> list[Column]:
    """The means of several columns that the list of segments names."""
    named = {trait["column"] for segment in shown.segments for trait in segment.traits}
    columns = [line.column for line in shown.lines if line.column.name in named]
    by_name = {each.name: each for each in [*(shown.tree.columns if shown.tree else ()), *columns]}
    return [each for each in by_name.values() if each.derived and each.derived.how == "mean"]


def _of_mean(column: Column) -> str:
    assert column.derived
    items, mirrors = column.derived.sources, column.derived.mirrors
    names = [
        item.name + " (reversed)" * (mirror is not None)
        for item, mirror in zip_longest(items, mirrors)
    ]
    if len(names) > _MOST_NAMED:
        names[_MOST_NAMED - 1 :] = [f"{len(names) - _MOST_NAMED + 1} more"]
    levels = items[0].levels
    scale = f", counted from 1 ({levels[0]}) to {len(levels)} ({levels[-1]})" if levels else ""
    return f"“{column.name}” is the average of {joined(names)}{scale}."


def _reading(shown: Segmentation) -> str:
    sentences = [_of_mean(column) for column in _means(shown)]
    if any(segment.traits for segment in shown.segments):
        sentences.append(
            "The points under each segment are what else sets it apart: a percentage is a "
            "share of its rows, and any other figure is an average."
        )
    if shown.weighted:
        sentences.append("Percentages and averages use the rows' weights. Counts of rows do not.")
    if any(line.kind == "share" for line in shown.outcomes):
        sentences.append("The orange mark on a bar is the whole table's share.")
    return " ".join(sentences)
