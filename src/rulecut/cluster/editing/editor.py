"""The edits themselves. Each changes the tree, or raises an error and changes nothing."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from rulecut.cluster.editing.columns import (
    asking_only,
    choice_column,
    named_columns,
    on_rows,
    with_columns,
)
from rulecut.cluster.editing.measuring import measured
from rulecut.cluster.editing.notices import split_below_size
from rulecut.cluster.editing.questions import place_text, question_at, rounder
from rulecut.cluster.grow.divclus import grow
from rulecut.cluster.grow.nodes import Grower
from rulecut.cluster.grow.splitting import best_division
from rulecut.cluster.grow.tally import Tally
from rulecut.cluster.space.space import Space
from rulecut.core.errors import RulecutError
from rulecut.core.limits import MAX_CLUSTERS
from rulecut.core.notices import notify
from rulecut.core.phrases import choices, counted, joined, listing
from rulecut.tree.clauses import conjunction, overlap
from rulecut.tree.questions import Question
from rulecut.tree.text import condition_text
from rulecut.tree.tree import Split, Tree, default_name

MAX_NAME = 200


class Editor:
    """Each edit returns a sentence that says what it did."""

    tree: Tree
    names: list[str | None]

    def __init__(self, space: Space, frame: pd.DataFrame, min_cluster_size: float) -> None:
        self.space, self.frame, self.least = space, frame, min_cluster_size
        self.points = space.points()

    def resume(self, tree: Tree) -> None:
        """Go on from a tree, which may have been made on other rows."""
        tree = on_rows(tree, self.frame)
        self.space = with_columns(self.space, self.frame, tree.columns)
        self.tree = measured(tree, self.space, self.points)
        titles = enumerate(tree.titles)
        self.names = [None if name == default_name(label) else name for label, name in titles]

    def labels(self) -> np.ndarray:
        return self.tree.labels(self.space.table)

    def rename(self, names: Mapping[Any, Any]) -> str:
        if not isinstance(names, Mapping) or not names:
            raise RulecutError("Give each segment's number with its name, such as {0: 'Loyal'}.")
        given = {self._segment(segment): _checked_name(name) for segment, name in names.items()}
        new = [given.get(label, name) for label, name in enumerate(self.names)]
        self.tree, self.names = replace(self.tree, names=_titles(new)), new
        named = [f"segment {self._called(label)} {name!r}" for label, name in given.items()]
        return f"Named {joined(named)}."

    def merge(self, segments: Sequence[Any]) -> str:
        listed = segments if isinstance(segments, list | tuple) else [segments]
        if len(merging := sorted(set(map(self._segment, listed)))) < 2:
            raise RulecutError("A merge needs at least two different segments.")
        first, names = merging[0], list(self.names)
        names[first] = next((names[label] for label in merging if names[label]), None)
        kept = [label for label in range(len(names)) if label not in merging[1:]]
        cluster_of = [kept.index(first if c in merging else c) for c in self.tree.cluster_of]
        called, own = list(map(self._called, merging)), self.tree.given
        tree = replace(self.tree, given=own and tuple(own[label] for label in kept))
        self._adopt(tree, cluster_of, [names[label] for label in kept])
        moved = " The later segments' numbers moved down." * (merging[1] < len(kept) and not own)
        return f"Merged segments {joined(called)} into segment {called[0]}.{moved}"

    def split(self, segment: Any, column: str | None = None, at: Any = None) -> str:
        label = self._segment(segment)
        if len(self.names) == MAX_CLUSTERS:
            raise RulecutError(f"There can be at most {MAX_CLUSTERS} segments.")
        question = self._question(label, column, at)
        self._divide(label, question)
        return (
            f"Split segment {self._called(label)}: it keeps the rows with "
            f"{condition_text(question.yes)}, and the others are segment "
            f"{self._called(len(self.names) - 1)}."
        )

    def move(self, column: str, old: Any, new: Any) -> str:
        name = named_columns(column, self.space, self.frame)[0].name
        asked = [s.question for s in self.tree.splits if s.question.column.name == name]
        cuts = [q for q in asked if q.column.kind != "nominal" and _is_cut(q)]
        if not cuts:
            others = (s.question for s in self.tree.splits if s.question.column.kind != "nominal")
            having = dict.fromkeys(q.column.name for q in others if _is_cut(q))
            advice = f" The rules have thresholds on {listing(having)}." if having else ""
            raise RulecutError(f"No rule has a threshold on {name!r}.{advice}")
        before, after = (question_at(cuts[0].column, place) for place in (old, new))
        by_level = before.column.kind == "ordinal" and not before.column.edges
        if by_level and not any(_same_place(q, before) for q in cuts):
            # The rule "size ≥ L" shows the level after the cut.
            before, after = (replace(q, codes=q.codes - {max(q.codes)}) for q in (before, after))
        if not any(_same_place(question, before) for question in cuts):
            places = joined(list(dict.fromkeys(map(place_text, cuts))))
            raise RulecutError(f"No rule cuts {name!r} at {old}. It is cut at {places}.")
        moved = self._moved(before, after)
        if emptied := self.emptied(moved):
            raise RulecutError(f"Cutting {name!r} at {new} would leave {emptied} without rows.")
        self.tree = moved
        return f"Moved the threshold of {name} from {old} to {new}."

    def round(self, max_loss: float) -> str:
        """Make thresholds rounder, for as long as they lose at most ``max_loss`` points in all."""
        if isinstance(max_loss, bool) or not isinstance(max_loss, Real) or not 0 <= max_loss <= 100:
            raise RulecutError(f"The loss must be from 0 to 100 points, not {max_loss!r}.")
        start, floor = self.tree, self.tree.explained_inertia - max_loss - 1e-9
        for digits in (2, 1):
            for place in range(len(start.splits)):
                question = self.tree.splits[place].question
                if question.column.flag:
                    continue
                for value in rounder(question, digits):
                    tried = self._moved(question, replace(question, threshold=value))
                    if tried.explained_inertia >= floor and not self.emptied(tried):
                        self.tree = tried
                        break
        changes = dict.fromkeys(
            f"{old.question.column.name} from {place_text(old.question)} to "
            f"{place_text(new.question)}"
            for old, new in zip(start.splits, self.tree.splits, strict=True)
            if old.question != new.question
        )
        within = f"within a loss of {max_loss:g} points"
        if not changes:
            return f"No threshold could be made rounder {within}."
        return f"Rounded {joined(list(changes))}, {within}."

    def first(self, questions: Sequence[tuple[str, Any]]) -> str:
        """Start again with these questions, each where it helps most, and grow the rest below."""
        k, named = len(self.names), any(self.names)
        if not questions:
            raise RulecutError("Name at least one column to ask about first.")
        self._adopt(replace(self.tree.unmerged(), splits=(), given=()), [0], [None])
        for column, at in questions:
            self._divide(*self._best_place(column, at))
        fixed = [condition_text(split.question.yes) for split in self.tree.splits]
        grown = grow(Grower(self.space, self.least), k, start=self.tree)
        splits = self.tree.splits + grown.splits[len(fixed) :]
        self._adopt(replace(grown, splits=splits), range(grown.n_leaves), [None] * grown.n_leaves)
        return (
            f"Asked first whether {', then whether '.join(fixed)}, and grew the tree to "
            f"{counted(grown.n_leaves, 'segment')}."
            + (" The segments are new, so the names were dropped." if named else "")
        )

    def _best_place(self, column: str, at: Any) -> tuple[int, Question]:
        found, errors = [], []
        for label in range(len(self.names)):
            try:
                question = self._question(label, column, at)
            except RulecutError as error:
                errors.append(error)
                continue
            tried = replace(self.tree, splits=(*self.tree.splits, Split(label, question, 0, 0, 0)))
            found.append(
                (measured(tried, self.space, self.points).splits[-1].gain, label, question)
            )
        if not found:
            raise errors[0]
        return max(found, key=lambda each: each[0])[1:]

    def _segment(self, segment: Any) -> int:
        """A segment's place, from its name, its number or the user's own label for it."""
        if own := list(map(str, self.tree.given)):
            for known in (own, self.tree.titles):
                if str(segment) in known:
                    return known.index(str(segment))
            if not any(isinstance(label, str | bool) for label in self.tree.given):
                raise RulecutError(f"There is no segment {segment!r}. {choices(segment, own)}")
        if isinstance(segment, str):
            if segment.strip().isdecimal() and int(segment) < len(self.names):
                return int(segment)
            if segment in self.tree.titles:
                return self.tree.titles.index(segment)
        elif not isinstance(segment, bool) and segment in range(len(self.names)):
            return int(segment)
        named = [name for name in self.names if name]
        advice = f" {choices(segment, named)}" if named and isinstance(segment, str) else ""
        raise RulecutError(
            f"There is no segment {segment!r}: they count from 0 to {len(self.names) - 1}.{advice}"
        )

    def _called(self, label: int) -> str:
        return str(self.tree.given[label] if self.tree.given else label)

    def _question(self, label: int, column: str | None, at: Any) -> Question:
        """The best question for a segment, the best on a column, or the one given."""
        if column is None and at is not None:
            raise RulecutError(f"Say which column the threshold {at!r} is for.")
        columns = [] if column is None else named_columns(str(column), self.space, self.frame)
        self.space = with_columns(self.space, self.frame, columns)
        rows = np.flatnonzero((self.labels() == label) & (self.points.weights > 0))
        if at is not None:
            return self._given(label, rows, columns, at)
        space = asking_only(self.space, columns) if columns else self.space
        own = {each.name: each for each in (*self.space.table.columns, *columns)}
        for least in (self.least, 1) if len(rows) else ():
            grower = Grower(space, least)
            if division := best_division(Tally(grower, grower.node(rows.astype(np.int32)))):
                if least != self.least:
                    notify(split_below_size(self._called(label)))
                return replace(division.question, column=own[division.question.column.name])
        about = f" on {column!r}" if columns else ""
        raise RulecutError(f"The rows of segment {label} do not differ{about}, so it has no split.")

    def _given(self, label: int, rows: np.ndarray, columns: list[Any], at: Any) -> Question:
        if columns[0].derived and columns[0].derived.how == "choice" and at not in (True, False):
            columns, at = [choice_column(columns, at)], True
            self.space = with_columns(self.space, self.frame, columns)
        question = question_at(columns[0], at)
        values = self.space.table.values(question.column)[rows]
        yes = question.yes.holds(values)
        no = replace(question, missing=True).no.holds(values)
        if not (yes.any() and (no.any() or (question.column.kind == "nominal" and not yes.all()))):
            raise RulecutError(
                f"{'All' if yes.any() else 'None of the'} rows of segment {label} have "
                f"{condition_text(question.yes)}, so one side of the split would be empty."
            )
        # Missing values go with most of the rows, as they do in a fitted tree.
        missing = question.column.kind != "nominal" and bool(yes.sum() >= no.sum())
        return replace(question, missing=missing)

    def _divide(self, label: int, question: Question) -> None:
        """Ask each of the segment's leaves. One that can only answer no changes segment whole."""
        splits, cluster_of, new = (
            list(self.tree.splits),
            list(self.tree.cluster_of),
            len(self.names),
        )
        for leaf, path in enumerate(self.tree.paths()):
            if cluster_of[leaf] == label:
                yes, no = (
                    overlap(conjunction(path), conjunction([side]))
                    for side in (question.yes, question.no)
                )
                if yes and no:
                    splits.append(Split(leaf, question, 0, 0, 0))
                    cluster_of.append(new)
                elif no:
                    cluster_of[leaf] = new
        own = self.tree.given and (*self.tree.given, _further(self.tree.given))
        tree = replace(self.tree, splits=tuple(splits), given=own)
        self._adopt(tree, cluster_of, [*self.names, str(own[-1]) if own else None])

    def _moved(self, before: Question, after: Question) -> Tree:
        place = {"threshold": after.threshold, "codes": after.codes}
        splits = (
            replace(split, question=replace(split.question, **place))  # type: ignore[arg-type]
            if _same_place(split.question, before)
            else split
            for split in self.tree.splits
        )
        moved = replace(self.tree, splits=tuple(splits), proven=False)
        return measured(moved, self.space, self.points)

    def emptied(self, tree: Tree) -> str:
        """The part of a segment that has rows now, and none in ``tree``."""
        sizes = zip(self.tree.unmerged().sizes, tree.unmerged().sizes, strict=True)
        for leaf, (before, after) in enumerate(sizes):
            if before and not after:
                label = tree.cluster_of[leaf]
                return f"{'a part of ' if tree.sizes[label] else ''}segment {label}"
        return ""

    def _adopt(self, tree: Tree, cluster_of: Sequence[int], names: list[str | None]) -> None:
        tree = replace(tree, cluster_of=tuple(cluster_of), names=_titles(names), proven=False)
        self.tree, self.names = measured(tree, self.space, self.points), names


def _titles(names: Sequence[str | None]) -> tuple[str, ...]:
    titles = [name or default_name(label) for label, name in enumerate(names)]
    if repeated := [title for title in titles if titles.count(title) > 1]:
        raise RulecutError(f"Two segments would be called {repeated[0]!r}.")
    return tuple(titles) if any(names) else ()


def _further(given: Sequence[Any]) -> Any:
    """A label for a new segment, of the kind that the user's own are."""
    if not any(isinstance(label, str | bool) for label in given):
        return max(given) + 1
    return next(name for n in count(len(given)) if (name := default_name(n)) not in given)


def _is_cut(question: Question) -> bool:
    """Not so for the question whether a value is known."""
    if question.column.is_categorical:
        return 0 < len(question.codes) < len(question.column.levels)
    return bool(np.isfinite(question.threshold))


def _same_place(a: Question, b: Question) -> bool:
    return (a.column.name, a.threshold, a.codes) == (b.column.name, b.threshold, b.codes)


def _checked_name(name: Any) -> str:
    text = name.strip() if isinstance(name, str) else str(name)
    if not isinstance(name, str | Real) or not 0 < len(text) <= MAX_NAME or not text.isprintable():
        raise RulecutError(
            f"A name must be one line of text, of 1 to {MAX_NAME} characters, not {name!r}."
        )
    return text
