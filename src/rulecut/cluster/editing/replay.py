"""A list of edits, as the config holds them, applied in order with the cost of each."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Any

import numpy as np
import pandas as pd

from rulecut.cluster.editing.editor import Editor
from rulecut.cluster.space.space import Space
from rulecut.core.errors import RulecutError
from rulecut.core.notices import notify
from rulecut.core.phrases import choices, listing
from rulecut.partitions.compare import compare
from rulecut.tree.tree import Tree

_FURTHER_KEYS: dict[str, tuple[str, ...]] = {
    "rename": (),
    "merge": (),
    "split": ("column", "at"),
    "move": ("from", "to"),
    "round": (),
    "first": (),
}


_THRESHOLD = re.compile(r"(?<=[≤<>≥] )-?\d[-\d.:e+]*|-?\d[-\d.:e+]*(?= [≤<] )")


class BadEdit(RulecutError):
    """Names the edit that failed. ``reason`` is the cause alone."""

    reason: str
    number: int


def replay(
    tree: Tree,
    edits: Sequence[Mapping[str, Any]],
    space: Space,
    frame: pd.DataFrame,
    min_cluster_size: float,
) -> tuple[Tree, np.ndarray, pd.DataFrame]:
    """The edited tree, its labels, and a row for each edit.

    ``change`` is in points of explained inertia. ``rows_moved`` is the transfer distance: the
    fewest rows that must change segment to turn the segments before the edit into those after it.
    """
    editor, costs = Editor(tree, space, frame, min_cluster_size), []
    labels = editor.labels()
    for number, edit in enumerate(edits, start=1):
        before, explained = labels, editor.tree.explained_inertia
        try:
            text = _apply(editor, edit)
        except RulecutError as error:
            bad = BadEdit(
                f"{_named(number, edit)} does not apply. {error} "
                "Change or delete it under `edits` in config.yaml."
            )
            bad.reason, bad.number = str(error), number
            raise bad from None
        labels = editor.labels()
        costs.append(
            {
                "edit": number,
                "text": text,
                "segments": editor.tree.n_clusters,
                "explained_inertia": editor.tree.explained_inertia,
                "change": round(editor.tree.explained_inertia - explained, 9) + 0.0,
                "rows_moved": int(compare(before, labels)["transfer"]),
            }
        )
    return editor.tree, labels, pd.DataFrame(costs)


def renumbered(tree: Tree, edits: Sequence[Mapping[str, Any]], rules: Sequence[str]) -> Tree:
    """The tree with its segments numbered as the ``rules`` were that the edits were made on.

    Edits that name segments are refused if the rules differ in more than order and thresholds.
    """
    now = tree.rules(sizes=False)
    numbered = (n for n, edit in enumerate(edits) if {"rename", "merge", "split"} & set(edit))
    if not rules or list(rules) == now or (first := next(numbered, None)) is None:
        return tree
    old, new = [*map(_shape, rules)], [*map(_shape, now)]
    distinct = len(old) == len(set(old)) == len(new)
    if old != new and distinct and set(old) == set(new) and not tree.names:
        tree = replace(tree, cluster_of=tuple(old.index(new[label]) for label in tree.cluster_of))
    elif old != new:
        pairs = enumerate(zip_longest(rules, now, fillvalue="absent"))
        label, (was, rule) = next(p for p in pairs if _shape(p[1][0]) != _shape(p[1][1]))
        raise RulecutError(
            f"{_named(first + 1, edits[first])} no longer applies, because the segments have "
            f"changed: segment {label} was `{was}`, and is now `{rule}`. Delete the edits under "
            "`edits` in config.yaml or, if they still mean the right segments, `edited_rules`."
        )
    notify("The rules have changed a little since the edits were made, and the edits follow them.")
    return tree


def _shape(rule: str) -> frozenset[str]:
    """A rule's conditions, whatever their order and thresholds, and wherever gaps go."""
    bare = re.sub(r"[()]| or (is )?missing", "", rule)
    return frozenset(_THRESHOLD.sub("#", bare).split(" and "))


def _named(number: int, edit: object) -> str:
    return f"Edit {number} in the config, {json.dumps(edit, ensure_ascii=False, default=str)},"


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
