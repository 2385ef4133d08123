"""One question of a tree asked otherwise, and the best questions that a segment could be asked."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from rulecut.cluster.editing.columns import asking_only
from rulecut.cluster.editing.editor import Editor
from rulecut.cluster.editing.measuring import measured
from rulecut.cluster.editing.questions import question_at
from rulecut.cluster.grow.nodes import Grower
from rulecut.cluster.grow.splitting import best_division
from rulecut.cluster.grow.tally import Tally
from rulecut.cluster.space.space import Space
from rulecut.core.errors import RulecutError
from rulecut.tree.questions import Question
from rulecut.tree.text import condition_text


def ask(editor: Editor, number: Any, at: Any) -> str:
    """Give one question another threshold or other levels. Missing values go where they went."""
    splits = list(editor.tree.splits)
    if isinstance(number, bool) or number not in range(len(splits)):
        raise RulecutError(
            f"There is no question {number!r}: they count from 0 to {len(splits) - 1}."
        )
    if at is None:
        raise RulecutError("ask needs the question's new threshold or levels as `at`.")
    old = splits[int(number)]
    question = replace(question_at(old.question.column, at), missing=old.question.missing)
    if question.column.is_categorical and not question.codes:
        raise RulecutError("At least one level must answer yes.")
    splits[int(number)] = replace(old, question=question)
    tree = replace(editor.tree, splits=tuple(splits), proven=False)
    tree, asked = measured(tree, editor.space, editor.points), condition_text(question.yes)
    if emptied := editor.emptied(tree):
        raise RulecutError(f"Asking whether {asked} would leave {emptied} without rows.")
    editor.tree = tree
    return f"Asked whether {asked}, in place of {condition_text(old.question.yes)}."


def ranked_questions(space: Space, rows: np.ndarray, least: float) -> Iterator[Question]:
    """For these rows, the best question on each column that may be asked, the best first."""
    columns = [column for column in space.table.columns if column.in_rules]
    while columns and len(rows):
        grower = Grower(asking_only(space, columns), least)
        if not (division := best_division(Tally(grower, grower.node(rows.astype(np.int32))))):
            return
        yield division.question
        columns = [column for column in columns if column.name != division.question.column.name]
