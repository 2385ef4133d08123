"""Cells that list several choices, as one yes-or-no column for each choice."""

from collections import Counter, defaultdict
from dataclasses import replace

import pandas as pd

from rulecut.data.choices import split_choices
from rulecut.data.columns import Column, Derivation, declared_columns, level_key
from rulecut.data.copies import Transform
from rulecut.data.scales import is_no_answer
from rulecut.data.series import plain
from rulecut.prepare import notices
from rulecut.prepare.draft import RARE, Draft

_MOST_CHOICES = 50


def admit_long_lists(draft: Draft, frame: pd.DataFrame) -> None:
    """The reader leaves out lists with too many combinations to be levels, but marks them."""
    for name, column in declared_columns(frame).items():
        if column.notation.separator and column.kind == "text" and name in draft.frame:
            role = column.choice_role or "ignore"
            if role != "ignore" and name not in draft.as_is:
                draft.columns[name] = replace(column, role=role)


def split_lists(draft: Draft) -> None:
    for source in list(draft.columns.values()):
        separator = source.notation.separator
        if separator and source.name not in draft.as_is:
            _split(draft, source, separator)


def _split(draft: Draft, source: Column, separator: str) -> None:
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    cells = plain(draft.frame[source.name]).value_counts()
    for cell, count in zip(cells.index.tolist(), cells.tolist(), strict=True):
        for way in (cell, *source.spellings.get(cell, ())):
            for item in set(split_choices(way, source.notation)):
                spellings[level_key(item)][item] += count if way == cell else 0
    ranked = sorted(spellings.items(), key=lambda entry: (-entry[1].total(), entry[0]))
    rows = len(draft.frame)
    chosen = [
        ways
        for key, ways in ranked
        if RARE <= ways.total() / rows <= 1 - RARE and not is_no_answer(key)
    ][:_MOST_CHOICES]
    if not chosen:
        draft.revise(replace(source, role="ignore") if source.kind == "text" else source)
        return
    # Rules read the cell as text, so they need none of its levels.
    text = replace(source, kind="text", levels=(), spellings={})
    names = []
    for ways in chosen:
        label = min(ways, key=lambda way: (-ways[way], way))
        name, title = f"{source.name}: {label}", f"{source.title}: {source.level_title(label)}"
        column = Column(
            name,
            "nominal",
            source.role,
            "one choice of a list",
            levels=(False, True),
            has_missing=source.has_missing,
            weight=source.weight,
            alias=title if title != name else "",
            derived=Derivation("choice", (text,), separator, tuple(sorted(ways))),
        )
        names.append(draft.derive(column, before=source.name).name)
        if source.has_missing:  # An empty list is no choice, and no skipped question.
            draft.transforms[names[-1]] = Transform(scores=(0.0, 1.0, 0.0))
    draft.revise(replace(source, role="ignore"))
    draft.decide(notices.choices_split([source.name, *names], separator, len(ranked) - len(chosen)))


def title_boxes(draft: Draft) -> None:
    """A box to tick goes by its answer, without the question that all its neighbours repeat."""
    boxes = [c for c in draft.open("nominal") if c.is_box and not c.alias]
    answers = [str(box.levels[0]).strip() for box in boxes]
    uses = Counter([*answers, *draft.columns, *(c.title for c in draft.columns.values())])
    for box, answer in zip(boxes, answers, strict=True):
        if uses[answer] == 1:
            draft.revise(replace(box, alias=answer))
