"""The best few ways to split one segment, each with the edit that makes it."""

from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from rulecut.assess.target.aiming import askable
from rulecut.assess.target.column import held_out, read_target
from rulecut.assess.target.growing import scored_space
from rulecut.cluster.editing.asking import ranked_questions
from rulecut.cluster.editing.columns import with_columns
from rulecut.cluster.editing.questions import place_text
from rulecut.cluster.space.space import Space
from rulecut.pipeline.run import Run
from rulecut.tree.questions import Question


class Splitting(NamedTuple):
    question: Question
    yes_rows: int
    no_rows: int
    gain: float
    """In points of explained inertia, or of the variance of a target in the rows not held out."""
    edit: dict[str, Any]


def best_splits(run: Run, label: int, count: int = 5) -> list[Splitting]:
    """One for each column, the best first. Rows that are held out for a target have no say."""
    tree, frame = run.shown, run.frame
    space = with_columns(run["space"].data, frame, tree.columns)
    labels = run.labels(run.lead, [run.k])[0].to_numpy()
    rows = deciding = (labels == label) & (space.table.weights > 0)
    if run.target:
        goal = read_target(frame, run.target, run.preparation.columns)
        free = ~held_out(frame, run.target, run.spec.seed) & (goal.weights > 0)
        deciding = rows & free
        space = askable(frame, run.preparation, run.target, run.spec.scale)
        space = replace(space, table=replace(space.table, weights=space.table.weights * free))
        space = scored_space(space, goal.aim)
    found = []
    questions = ranked_questions(space, np.flatnonzero(deciding), run.spec.min_cluster_size)
    for question in islice(questions, count):
        values = space.table.values(question.column)
        edit = {"split": tree.given[label] if tree.given else label, "column": question.column.name}
        if run.target:  # Left to itself, the edit would cut where rows differ most in all columns.
            if np.isinf(question.threshold) and not (question.codes and question.no.codes):
                continue  # No edit can ask whether a value is known.
            edit["at"], question = _place(question), _with_the_most(question, values[rows])
        yes = question.yes.holds(values)
        sizes = int((rows & yes).sum()), int((rows & ~yes).sum())
        found.append(Splitting(question, *sizes, _gain(space, deciding, yes), edit))
    return sorted(found, key=lambda each: -each.gain)


def _place(question: Question) -> Any:
    if question.column.kind == "nominal":
        return [question.column.levels[code] for code in sorted(question.codes)]
    return place_text(question)


def _with_the_most(question: Question, values: np.ndarray) -> Question:
    """Where a split at a given place sends missing values."""
    yes = replace(question, missing=False).yes.holds(values).sum()
    no = replace(question, missing=True).no.holds(values).sum()
    return replace(question, missing=question.column.kind != "nominal" and bool(yes >= no))


def _gain(space: Space, rows: np.ndarray, yes: np.ndarray) -> float:
    points = space.points()
    mass, means = points.means(np.where(rows, yes, 2).astype(np.int32), 3)
    apart = (means[0] - means[1]) ** 2 @ points.metric
    return float(100 * apart * mass[0] * mass[1] / mass[:2].sum() / points.inertia)
