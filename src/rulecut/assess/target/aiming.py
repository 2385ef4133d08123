"""The candidates for an outcome, each with the most segments whose outcomes really differ."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from rulecut.assess.candidate import Candidate
from rulecut.assess.target import notices
from rulecut.assess.target.column import held_out, read_target
from rulecut.assess.target.validation import Rows, Validation, jaccards
from rulecut.cluster.editing.columns import asking_all, asking_only, with_columns
from rulecut.cluster.editing.measuring import measured
from rulecut.cluster.space.space import Space
from rulecut.core.compute.seeds import stream
from rulecut.core.errors import RulecutError
from rulecut.core.notices import notify
from rulecut.data.columns import Column
from rulecut.data.derived import source_columns
from rulecut.prepare import Preparation
from rulecut.tree.tree import Tree

_SAMPLE_ROWS = 30_000
_MOST_LEVELS = 30
"""A rule on a column of so many levels is long, but the outcome may depend on nothing else."""
_LIKENESS = 0.75
"""The blend's share of the inertia that is likeness, of which rules explain far less."""


def aimed(
    frame: pd.DataFrame,
    preparation: Preparation,
    target: str,
    *,
    ks: Sequence[int],
    k: int | None = None,
    min_cluster_size: float = 0.05,
    seed: int | None = 0,
    scale: bool = True,
) -> list[Candidate]:
    """Segments that differ in ``target``, and then ones that are also alike in the other columns.

    Neither the questions nor K depend on the outcomes of the rows that `outcome` measures. Where
    nothing predicts the outcome, the one candidate has a single segment, whatever ``k`` is.
    """
    if (k or max(ks)) < 2:
        raise RulecutError(f"Segments can differ in {target!r} only if there are at least 2.")
    goal = read_target(frame, target, preparation.columns)
    whole = Rows(askable(frame, preparation, target, scale), goal, seed)
    if goal.missing:
        notify(notices.outcome_missing(target, goal.missing))
    free = np.flatnonzero(~held_out(frame, target, seed) & (goal.weights > 0))
    if len(free) > _SAMPLE_ROWS:
        notify(notices.aimed_on_sample(target, _SAMPLE_ROWS, len(free)))
        free = np.sort(stream(seed, "rows").choice(free, _SAMPLE_ROWS, replace=False))
    validation, table = Validation(whole, free, min_cluster_size), whole.space.table
    counting = tuple(column.name for column in preparation.columns if column.in_inertia)

    found: list[Candidate] = []
    name = next((c.title for c in preparation.columns if c.name == target), target)
    titles = {0.0: f"Aimed at {name}", _LIKENESS: f"Aimed at {name}, and alike"}
    for likeness, title in titles.items():
        trials = list(validation.trials(likeness, k or max(ks), least=k or min(ks)))
        distinct = [trial for trial in trials if trial.differs]
        if not any(trial.predicts for trial in trials) or not (k or distinct):
            break
        supported = distinct[-1].tree.n_clusters if distinct else 1
        wanted = k or max(supported, min(ks))
        chosen = trials[: wanted - 1][-1]
        tree = validation.polished(chosen.tree, likeness)
        if found and jaccards(found[0].tree.labels(table), tree.labels(table)).min() == 1:
            break
        if not found and tree.n_clusters < wanted:
            notify(notices.fewer_segments(target, wanted, tree.n_clusters))
        elif not found and not chosen.differs:
            notify(notices.outcomes_alike(target, wanted, supported))
        basis = counting if likeness else _asked(tree, preparation) or counting
        space = with_columns(preparation.on(basis).space(frame, scale=scale), frame, tree.columns)
        figures = chosen.stability, chosen.explained, {target: max(0.0, chosen.explained)}
        found.append(Candidate(title, basis, measured(tree, space), *figures))
    if found:
        return found
    notify(notices.nothing_predicts(target))
    undivided = Tree((), int(np.count_nonzero(table.weights)), table.inputs)
    return [Candidate(titles[0.0], counting, undivided, np.nan, 0.0)]


def askable(frame: pd.DataFrame, preparation: Preparation, target: str, scale: bool) -> Space:
    """Rules may ask about the columns that were set aside, but not those that were left out."""
    aside = [column for column in preparation.columns if column.role == "aside"]
    space = asking_all(with_columns(preparation.space(frame, scale=scale), frame, aside), frame)
    listable = {c.name for c in aside if len(c.levels) <= _MOST_LEVELS}
    barred = {target, *preparation.barred - listable}

    def allowed(column: Column) -> bool:
        return barred.isdisjoint(each.name for each in (column, *source_columns([column])))

    return asking_only(space, (c for c in space.table.columns if c.in_rules and allowed(c)))


def _asked(tree: Tree, preparation: Preparation) -> tuple[str, ...]:
    """The prepared columns that the rules ask about. No others count in segments that only aim."""
    names = {column.name for column in tree.columns}
    usable = (c.name for c in preparation.columns if c.in_inertia or c.role == "aside")
    return tuple(name for name in usable if name in names)
