"""The small pieces of markup within a line. Every text that they are given is escaped."""

import re
from collections.abc import Sequence
from functools import lru_cache

from markupsafe import Markup

from rulecut.present.finding import Sentence, Strong
from rulecut.present.palette import COLOURS
from rulecut.present.segmentation import Segment
from rulecut.present.wording import THRESHOLD, separated_threshold
from rulecut.tree.clauses import without_new_gaps
from rulecut.tree.questions import Condition
from rulecut.tree.text import alternatives

_AND, _OR = Markup(" <i>and</i> "), Markup(" <i>or</i> ")
_LONG_WORD = re.compile(r"(\S{40,}|\w{23,})")
_PART_OF_A_WORD = re.compile(r".{1,22}?(?:[_./,;-]|(?<=[a-z])(?=[A-Z])|$)|.{22}")


@lru_cache(maxsize=10_000)
def words(text: str) -> Markup:
    """A name too long for a phone may break between its parts. No other word is ever broken."""
    pieces = _LONG_WORD.split(text)
    return Markup().join(
        Markup("<wbr>").join(_PART_OF_A_WORD.findall(piece)) if place % 2 else piece
        for place, piece in enumerate(pieces)
    )


@lru_cache(maxsize=10_000)
def condition(text: str) -> Markup:
    """The thousands of its thresholds are marked for the style sheet to separate."""
    marked, end = Markup(), 0
    for number in THRESHOLD.finditer(text):
        *thousands, rest = separated_threshold(number).split(",")
        marked += words(text[end : number.start()])
        marked += Markup().join(map(Markup('<span class="thousands">{}</span>').format, thousands))
        marked += rest
        end = number.end()
    return marked + words(text[end:])


def rule(clauses: Sequence[Sequence[Condition]]) -> Markup:
    """The text of `clauses_text`. Each clause has a line, and each condition wraps as a whole."""
    clauses = without_new_gaps(clauses) if len(clauses) > 1 else clauses
    lines = []
    for clause in clauses:
        ways = [list(map(condition, alternatives(each))) for each in clause]
        parts = [_bracketed(_OR.join(own), len(own) > 1 and len(ways) > 1) for own in ways]
        text = _AND.join(map(Markup("<span>{}</span>").format, parts)) or Markup("all rows")
        lines.append(_bracketed(text, len(clauses) > 1 and sum(map(len, ways)) > 1))
    return Markup(' <b class="or">or</b> ').join(lines)


def _bracketed(text: Markup, needed: bool) -> Markup:
    return Markup("({})").format(text) if needed else text


def badge(segment: Segment | int) -> Markup:
    label, tag = (
        (segment.label, segment.tag) if isinstance(segment, Segment) else (segment, segment)
    )
    return Markup('<span class="badge c{}">{}</span>').format(label % len(COLOURS), tag)


def sentence(text: Sentence) -> Markup:
    def part(each: str | Segment) -> Markup:
        if isinstance(each, Segment):
            return Markup("segment\N{NO-BREAK SPACE}{} ({})").format(badge(each), words(each.name))
        return Markup("<b>{}</b>").format(words(each)) if isinstance(each, Strong) else words(each)

    return Markup().join(map(part, text.parts))


def bar(share: float | None, tick: float | None = None) -> Markup:
    filled = f'<i style="width:{share:.1%}"></i>' if share and share > 0 else ""
    marked = "" if tick is None else f'<s style="left:{tick:.1%}"></s>'
    return Markup(f'<span class="bar">{filled}{marked}</span>')
