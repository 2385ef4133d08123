"""A list of edits, each with the rules that it gave and what it cost.

Segments that someone has edited are theirs. So an edit is worked out once: on other rows, or
under other defaults, the rules that it gave are measured again and never found anew.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any

import numpy as np
import pandas as pd

from rulecut.cluster.editing.asking import ask
from rulecut.cluster.editing.editor import Editor
from rulecut.cluster.editing.notices import rules_kept
from rulecut.cluster.space.space import Space
from rulecut.core.errors import RulecutError
from rulecut.core.notices import notify
from rulecut.core.phrases import choices, listing
from rulecut.partitions.compare import compare
from rulecut.tree.format import as_json
from rulecut.tree.shapes import shape
from rulecut.tree.storage import from_json
from rulecut.tree.tree import Tree

Edit = Mapping[str, Any]

_FURTHER_KEYS: dict[str, tuple[str, ...]] = {
    "rename": (),
    "merge": (),
    "split": ("column", "at"),
    "move": ("from", "to"),
    "ask": ("at",),
    "round": (),
    "first": (),
}


class BadEdit(RulecutError):
    """Names the edit that failed. ``reason`` is the cause alone."""

    reason: str
    number: int


@dataclass(frozen=True)
class Step:
    edit: str
    """As `spelled` gives it, and empty for the tree that the edits start from."""
    tree: Tree | None
    """None within a folder of format 2, which kept only the first tree and the last."""
    cost: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class History:
    steps: tuple[Step, ...]
    measured_in: str = ""
    """Tells the rows and the embedding behind the costs from any others."""

    def shared_with(self, edits: Sequence[Edit]) -> list[Step]:
        """The steps that ``edits`` begin with, up to the last one that has its tree."""
        pairs = zip(self.steps, ["", *map(spelled, edits)], strict=False)
        steps = [step for step, _ in takewhile(lambda pair: pair[0].edit == pair[1], pairs)]
        while steps and steps[-1].tree is None:
            steps.pop()
        return steps

    def costs(self) -> Iterator[dict[str, Any]]:
        """``change`` is in points of explained inertia, and ``rows_moved`` a transfer distance."""
        return ({"edit": number} | step.cost for number, step in enumerate(self.steps) if number)

    def to_json(self) -> dict[str, Any]:
        steps = [[s.edit, s.tree and as_json(s.tree), s.cost] for s in self.steps]
        return {"steps": steps, "measured_in": self.measured_in}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "History":
        steps = (Step(edit, tree and from_json(tree), cost) for edit, tree, cost in data["steps"])
        return cls(tuple(steps), data["measured_in"])


def spelled(edit: object) -> str:
    """The same for an edit from Python, from YAML and from JSON."""
    return json.dumps(json.loads(json.dumps(edit, default=str)), ensure_ascii=False, sort_keys=True)


def replay(
    found: Tree,
    edits: Sequence[Edit],
    earlier: History | None,
    space: Space,
    frame: pd.DataFrame,
    min_cluster_size: float,
) -> tuple[History, np.ndarray]:
    """The history of ``edits``, and the labels that they give.

    They go on from as much of ``earlier`` as they share, and else start from the tree ``found``.
    """
    signature = repr((len(frame), space.inertia, space.centre.sum(), (space.frequency**2).sum()))
    steps = (earlier.shared_with(edits) if earlier else []) or [Step("", found)]
    if len(steps) == 1 and (start := steps[0].tree) and start.n_clusters != found.n_clusters:
        steps = [Step("", found)]  # Both the edits and k were typed anew.
    if (start := steps[0].tree) and shape(start) != shape(found):
        notify(rules_kept())
    editor = Editor(space, frame, min_cluster_size)
    if earlier and earlier.measured_in != signature:
        steps = list(_measured_again(steps, editor))
    assert steps[-1].tree
    editor.resume(steps[-1].tree)
    steps[-1], labels = Step(steps[-1].edit, editor.tree, steps[-1].cost), editor.labels()
    for number, edit in enumerate(edits[len(steps) - 1 :], start=len(steps)):
        before = labels, editor.tree
        try:
            text = _apply(editor, edit)
        except RulecutError as error:
            bad = BadEdit(
                f"Edit {number} in the config, {json.dumps(edit, ensure_ascii=False, default=str)}"
                f", does not apply. {error} Change or delete it under `edits` in config.yaml."
            )
            bad.reason, bad.number = str(error), number
            raise bad from None
        labels = labels if shape(editor.tree) == shape(before[1]) else editor.labels()
        steps.append(Step(spelled(edit), editor.tree, _cost(text, *before, labels, editor.tree)))
    return History(tuple(steps), signature), labels


def _measured_again(steps: Sequence[Step], editor: Editor) -> Iterator[Step]:
    before = None
    for step in steps:
        if step.tree is None:
            before = None
            yield step
            continue
        editor.resume(step.tree)
        now = editor.labels(), editor.tree
        yield Step(
            step.edit, now[1], _cost(step.cost["text"], *before, *now) if before else step.cost
        )
        before = now


def _cost(text: str, old: np.ndarray, was: Tree, new: np.ndarray, tree: Tree) -> dict[str, Any]:
    return {
        "text": text,
        "segments": tree.n_clusters,
        "explained_inertia": tree.explained_inertia,
        "change": round(tree.explained_inertia - was.explained_inertia, 9) + 0.0,
        "rows_moved": 0 if old is new else int(compare(old, new)["transfer"]),
    }


def _apply(editor: Editor, edit: Mapping[str, Any]) -> str:
    verbs = [key for key in edit if key in _FURTHER_KEYS] if isinstance(edit, Mapping) else []
    if len(verbs) != 1:
        raise RulecutError(f"An edit has exactly one of the keys {listing(_FURTHER_KEYS)}.")
    (verb,) = verbs
    if unknown := [key for key in edit if key not in (verb, *_FURTHER_KEYS[verb])]:
        further = _FURTHER_KEYS[verb]
        advice = choices(unknown[0], further) if further else "It has no others."
        raise RulecutError(f"{verb} has no key {unknown[0]!r}. {advice}")
    value = edit[verb]
    if verb == "split":
        return editor.split(value, edit.get("column"), edit.get("at"))
    if verb == "ask":
        return ask(editor, value, edit.get("at"))
    if verb == "move":
        if not edit.keys() >= {"from", "to"}:
            raise RulecutError("move needs the old threshold as `from`, and the new one as `to`.")
        return editor.move(str(value), edit["from"], edit["to"])
    if verb == "first":
        listed = value if isinstance(value, list | tuple) else [value]
        entries = [each if isinstance(each, Mapping) else {"column": each} for each in listed]
        if any(entry.keys() - {"at"} != {"column"} for entry in entries):
            raise RulecutError("first lists columns, or entries with a `column` and its `at`.")
        return editor.first([(entry["column"], entry.get("at")) for entry in entries])
    return getattr(editor, verb)(value)
