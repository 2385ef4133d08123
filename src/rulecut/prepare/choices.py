"""Cells that list several choices, as one yes-or-no column for each choice."""

from collections import Counter, defaultdict
from dataclasses import replace

import pandas as pd

from rulecut.core.phrases import counted
from rulecut.data.columns import Column, Derivation, declared_columns, level_key
from rulecut.data.copies import Transform
from rulecut.data.series import plain
from rulecut.prepare.plan import RARE, Plan
from rulecut.prepare.wording import is_no_answer

_MOST_CHOICES = 50


def admit_long_lists(plan: Plan, frame: pd.DataFrame) -> None:
    """The reader leaves out lists with too many combinations to be levels, but marks them."""
    for name, column in declared_columns(frame).items():
        if "separator" in column.notation and column.kind == "text" and name in plan.frame:
            role = column.notation.get("role", "ignore")
            if role != "ignore" and name not in plan.as_is:
                plan.columns[name] = replace(column, role=role)


def split_choices(plan: Plan) -> None:
    for source in list(plan.columns.values()):
        separator = source.notation.get("separator")
        if separator and source.name not in plan.as_is:
            _split(plan, source, separator)


def _split(plan: Plan, source: Column, separator: str) -> None:
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    cells = plain(plan.frame[source.name]).value_counts()
    for cell, count in zip(cells.index.tolist(), cells.tolist(), strict=True):
        for way in (cell, *source.spellings.get(cell, ())):
            for item in {item.strip(" ") for item in way.split(separator)} - {""}:
                spellings[level_key(item)][item] += count if way == cell else 0
    ranked = sorted(spellings.items(), key=lambda entry: (-entry[1].total(), entry[0]))
    rows = len(plan.frame)
    chosen = [
        ways
        for key, ways in ranked
        if RARE <= ways.total() / rows <= 1 - RARE and not is_no_answer(key)
    ][:_MOST_CHOICES]
    if not chosen:
        plan.revise(replace(source, role="ignore") if source.kind == "text" else source)
        return
    # Rules read the cell as text, so they need none of its levels.
    text = replace(source, kind="text", levels=(), spellings={})
    names = []
    for ways in chosen:
        label = min(ways, key=lambda way: (-ways[way], way))
        column = Column(
            f"{source.name}: {label}",
            "nominal",
            source.role,
            "one choice of a list",
            levels=(False, True),
            has_missing=source.has_missing,
            weight=source.weight,
            derived=Derivation("choice", (text,), separator, tuple(sorted(ways))),
        )
        names.append(plan.derive(column, before=source.name).name)
        if source.has_missing:  # An empty list would otherwise count once for every choice.
            plan.transforms[names[-1]] = Transform(scores=(0.0, 1.0, 0.0))
    plan.revise(replace(source, role="ignore"))
    rest = len(ranked) - len(chosen)
    plan.decide(
        "choices",
        [source.name, *names],
        f"{source.name!r} is read as {counted(len(names), 'yes-or-no column')}, one for each "
        f"choice, such as {names[0]!r}."
        + (f" That leaves out {counted(rest, 'choice')} that few rows differ on." if rest else ""),
        f"Its cells list several choices, separated by {separator!r}.",
    )
