"""What every summary opens with, in words that need no statistics.

Every sentence is about the segments shown, and rests on a figure that was measured on them.
"""

import math
from dataclasses import dataclass
from itertools import zip_longest

from rulecut.assess.words import FEWEST_QUOTED
from rulecut.cluster.methods import METHODS
from rulecut.core.phrases import counted, joined, percent
from rulecut.data.columns import Column
from rulecut.data.derived import source_columns
from rulecut.pipeline.result import Record
from rulecut.prepare.names import own_parts
from rulecut.present.outcome import Outcome
from rulecut.present.segmentation import Line, Segment, Segmentation
from rulecut.present.wording import TRUST

_HEADLINES = {
    "separate": "{}, and they are separate groups",
    "overlapping": "{}, partly along natural gaps",
    "cloud": "{}: a convenient cut, not natural groups",
    None: "{}, from too few rows to tell if they are natural groups",
}
_IN_SHORT = {
    "separate": "Yes.",
    "overlapping": "Partly.",
    "cloud": "No.",
    None: "We cannot tell.",
}
_LOSSES = {"Almost nothing.": 0.02, "A little.": 0.05, "A fair amount.": 0.15, "Much.": math.inf}
"""By the share of explained inertia that is lost."""
AGAIN = "Would they come out the same again?"
_NO_RULES = "This method gives none, so its segments can be described, but not put into SQL."
_IN_A_RULE = "A rule asks about this column, so the segments differ on it by design."
_MOST_OUTCOMES = 2
_CHANCE = 0.05
_MOST_NAMED = 6


class Strong(str):
    """Words that a page may stress."""


class Sentence(str):
    """Plain text, which a page can also set from its ``parts``."""

    parts: tuple[str | Segment, ...]

    def __new__(cls, *parts: str | Segment) -> "Sentence":
        texts = (p if isinstance(p, str) else f"segment {p.tag} ({p.name})" for p in parts)
        self = super().__new__(cls, "".join(texts))
        self.parts = parts
        return self


@dataclass
class Finding:
    headline: str
    opening: str
    outcomes: list[Sentence]
    answers: dict[str, str]
    """By the question that a reader would ask."""
    reading: str
    """How to read the list of segments."""


def finding(shown: Segmentation) -> Finding:
    count, fidelity = len(shown.segments), shown.fidelity
    opening = f"The {counted(shown.rows, 'row')} were sorted into segments: sets of similar rows."
    in_short = _IN_SHORT[shown.verdict["verdict"]]
    natural = {"Are they natural groups?": f"{in_short} {shown.verdict['summary']}"}
    why = {f"Why {counted(count, 'segment')}?": why_so_many(shown)}
    again = {AGAIN: stability(shown)}
    if target := shown.target:
        opening, answers = (
            _aimed(shown, target),
            again if target.predicts and shown.replicates else {},
        )
    elif fidelity:
        opening = "The rows already had labels. Each label is a segment here, defined by rules."
        answers = {"How well do the rules match the labels?": match(fidelity)} | natural
    elif count == 1:
        opening, answers = "The table is not divided, so there is nothing to compare.", why
    elif shown.tree:
        opening += " A short rule defines each one."
        answers = natural | why | again | {"What is lost by using simple rules?": cost(shown)}
    else:
        answers = natural | why | again | {"Where are the rules?": _NO_RULES}
    if shown.sample:
        opening += (
            f" They were found and tested on a random sample of {shown.sample:,} rows. Their "
            "sizes, shares and averages are counted over all the rows."
        )
    if shown.tree and shown.tree.rollup:
        opening = f"{shown.tree.rollup} {opening}"
    if verdict := shown.caveats.get("rules_match"):
        answers["How well do the rules match the segments?"] = verdict
    opening = " ".join(filter(None, [warning(shown), opening, left_out(shown)]))
    outcomes = [_outcome(shown, line) for line in shown.outcomes[:_MOST_OUTCOMES] if count > 1]
    return Finding(headline(shown), opening, outcomes, answers, _reading(shown))


def headline(shown: Segmentation) -> str:
    if shown.target:
        return shown.target.headline
    if fidelity := shown.fidelity:
        text = f"Rules reproduce the labels of {percent(fidelity['fidelity'])} of the rows"
        if (guess := fidelity.get("baseline")) is None:
            return text
        return f"{text}, against {percent(guess)} for always guessing the commonest"
    if len(shown.segments) == 1:
        return "All rows in one segment"
    if "little_to_segment" in shown.caveats:
        return f"{len(shown.segments)} segments, but little here is worth segmenting"
    return _HEADLINES[shown.verdict["verdict"]].format(counted(len(shown.segments), "segment"))


def _aimed(shown: Segmentation, target: Outcome) -> str:
    if not target.predicts:
        return f"So there are no segments to present. {target.method}"
    tags = {segment.label: segment.tag for segment in shown.segments}
    gains = target.gains([tags.get(label, label) for label in range(shown.k)])
    return f"{gains} {target.method}".lstrip()


def warning(shown: Segmentation) -> str:
    return " ".join(text for text in shown.caveats.values() if text.urgent)


def left_out(shown: Segmentation) -> str:
    if not shown.left_out:
        return ""
    scope = shown.tree and shown.tree.scope
    return (
        f"Another {counted(shown.left_out, 'row')} {'is' if shown.left_out == 1 else 'are'} in no "
        "segment." + (f" The segments are for the rows where {scope}." if scope else "")
    )


def _outcome(shown: Segmentation, line: Line) -> Sentence:
    pairs = zip(line.cells, shown.segments, strict=True)
    known = sorted((p for p in pairs if p[0].value is not None), key=lambda p: p[0].value or 0)
    unit = " of the rows" if line.kind == "share" else ""
    subject = "" if unit else "The average of ", Strong(line.label)
    if len(known) < 2:
        return Sentence(*subject, " is known in too few segments to compare them.")
    (low, lowest), (high, highest) = known[0], known[-1]
    asked = source_columns(shown.tree.columns) if shown.tree else []
    in_a_rule = any(column.name == line.column.name for column in asked)
    use = _IN_A_RULE if in_a_rule else "This column was not used to make the segments."
    among = "" if len(known) == len(shown.segments) else " that has enough values of it"
    if low.text == high.text:
        return Sentence(
            *subject, " is ", Strong(low.text), f"{unit} in every segment{among}. {use}"
        )
    caution = " A difference of this size could be chance." * _within_chance(line)
    return Sentence(
        *subject,
        *(" ranges from ", Strong(low.text), f"{unit} in ", lowest),
        *(" to ", Strong(high.text), " in ", highest),
        f"{among and ', among those with enough values of it'}. ",
        f"Overall it is {line.overall_text}.{caution} {use}",
    )


def _within_chance(line: Line) -> bool:
    """By a χ² test, on the rows that have a value, and on their effective number under weights."""
    from scipy.special import chdtrc  # It is slow to import, and most tables need no test.

    known = [cell for cell in line.cells if cell.value is not None]
    middle = sum(c.known * c.difference for c in known) / sum(c.known for c in known)
    statistic = sum(cell.known * (cell.difference - middle) ** 2 for cell in known)
    return bool(chdtrc(len(known) - 1, statistic) > _CHANCE)


def why_so_many(shown: Segmentation) -> str:
    choice, count = shown.choice, len(shown.segments)
    suggested = choice["suggested"]
    if count < shown.k:
        return f"{shown.k} were asked for, but the rows can be divided into only {count}."
    if shown.edits:
        return "These segments were edited by hand."
    if suggested is None:
        return f"The table is too small to suggest a number, so {count} is only one of those tried."
    if count == suggested:
        return choice["why"] or choice["summary"]
    close = f", but {count} is a close call" if count in choice["close"] else ""
    return f"{count} was chosen by hand. The suggested number is {suggested}{close}."


def stability(shown: Segmentation) -> str:
    if not shown.replicates:
        if shown.tree:
            how = f" `rulecut edit FOLDER -k {shown.k}` tests it." * (shown.k != shown.choice["k"])
            return f"That was not tested for these segments, so do not count on it.{how}"
        return "That is tested only for methods that give rules."
    by_word = {word: [s for s in shown.segments if s.trust == word] for word in TRUST}
    times = counted(shown.replicates, "time")
    test = f"We made the segments again {times}, each time from a random draw of the rows."
    if len(by_word["stable"]) == len(shown.segments):
        return f"Yes. {test} On average, each had {TRUST['stable']}: we call that stable."
    fates = [f"{_these(own)} had {TRUST[word]} ({word})." for word, own in by_word.items() if own]
    return " ".join(["Only some." if by_word["stable"] else "Not reliably.", test, *fates])


def _these(segments: list[Segment]) -> str:
    if len(segments) > _MOST_NAMED:
        return f"{len(segments)} of them"
    return f"Segment{'s' * (len(segments) > 1)} {joined([each.tag for each in segments])}"


def kept(shown: Segmentation) -> float | None:
    """The rules' explained inertia, as a share of that of a method without rules."""
    theirs = shown.yardstick and shown.yardstick["explained_inertia"]
    return shown.score["explained_inertia"] / theirs if theirs else None


def cost(shown: Segmentation) -> str:
    if (other := shown.yardstick) is None:
        return "We cannot tell: no method without rules was run to compare them with."
    rival = f"a standard method that needs no rules ({METHODS[other['method']]})"
    if not other["transfer"]:
        return f"Nothing. These are exactly the segments of {rival}."
    moved = f"That method would put {percent(other['transfer_share'])} of the rows elsewhere"
    if (share := kept(shown) or 0) >= 1:
        return (
            f"Nothing. The rules sort similar rows together at least as well as {rival}. {moved}, "
            "and gain nothing by it."
        )
    word = next(word for word, most in _LOSSES.items() if 1 - round(share, 2) < most + 1e-9)
    return (
        f"{word} The rules sort similar rows together {percent(share)} as well as {rival}. {moved}."
    )


def match(fidelity: Record) -> str:
    text = f"They give {percent(fidelity['fidelity'])} of these rows the label that they have."
    if (guess := fidelity.get("baseline")) is not None:
        text += f" Always guessing the commonest label would be right for {percent(guess)}."
    return f"{text} {held_out(fidelity)}"


def held_out(fidelity: Record) -> str:
    if "held_out" not in fidelity:
        return "The edited rules were not tested on other rows."
    if (share := fidelity["held_out"]) is None or math.isnan(share):
        return "There are too few rows to test the rules on others."
    return (
        f"On rows that were kept aside while the rules were made, they matched {percent(share)}: "
        "expect about that on new rows."
    )


def _means(shown: Segmentation) -> list[Column]:
    """The means of several columns that the list of segments names."""
    columns = [trait.column for segment in shown.segments for trait in segment.traits]
    by_name = {each.name: each for each in [*(shown.tree.columns if shown.tree else ()), *columns]}
    return [each for each in by_name.values() if each.derived and each.derived.how == "mean"]


def of_mean(shown: Segmentation, column: Column) -> str:
    assert column.derived
    items, mirrors = column.derived.sources, column.derived.mirrors
    parts = own_parts([item.title for item in items])
    names = [
        parts[item.title] + " (reversed)" * (mirror is not None)
        for item, mirror in zip_longest(items, mirrors)
    ]
    if len(names) > _MOST_NAMED:
        names[_MOST_NAMED - 1 :] = [f"{len(names) - _MOST_NAMED + 1} more"]
    levels, scale = items[0].levels, ""
    if levels and all(shown.discretion.allows(items[0].name, levels[end]) for end in (0, -1)):
        low, high = (items[0].level_title(levels[end]) for end in (0, -1))
        scale = f", counted from 1 ({low}) to {len(levels)} ({high})"
    return f"“{column.title}” is the average of {joined(names)}{scale}."


def _reading(shown: Segmentation) -> str:
    sentences = [of_mean(shown, column) for column in _means(shown)]
    if any(segment.traits for segment in shown.segments):
        sentences.append(
            "The points under each segment are what else sets it apart: a percentage is a "
            "share of its rows, and any other figure is an average."
        )
    if any(len(segment.matching_clauses) > 1 for segment in shown.segments):
        sentences.append(
            "A row need meet only one line of a rule, and counts in each that it meets."
        )
    if shown.target:
        sentences.append(
            "The outcome is that of the held-out rows. Below it is its 95% interval, the range in "
            "which to expect it for the whole segment."
        )
    if shown.weighted:
        sentences.append("Percentages and averages use the rows' weights. Counts of rows do not.")
    if not all(shown.discretion.enough(cell.known) for line in shown.lines for cell in line.cells):
        sentences.append(f"A dash stands for a figure that rests on under {FEWEST_QUOTED} rows.")
    return " ".join(sentences)
