"""The few segmentations of a table that are worth offering, and the order to offer them in."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rulecut.assess.basis import Basis, Wishes
from rulecut.assess.candidate import Candidate
from rulecut.assess.contest import Entry, winner
from rulecut.assess.evidence import hints_at_groups
from rulecut.assess.resamples import MIN_ROWS
from rulecut.assess.words import DESCRIBING
from rulecut.assess.worth import Telling
from rulecut.cluster.space.space import embed
from rulecut.core.compute.seeds import fixed_seed
from rulecut.core.notices import collect_notices
from rulecut.data.columns import declared_columns
from rulecut.data.table import as_table
from rulecut.partitions.indices import margins, pair_indices
from rulecut.prepare import Preparation
from rulecut.tree.tree import Tree

_MOST = 5
_ALIKE = 0.6
"""The adjusted Rand index from which two segmentations count as the same."""


def candidates(
    frame: pd.DataFrame,
    preparation: Preparation,
    *,
    ks: Sequence[int],
    method: str = "search",
    options: Mapping[str, Any] | None = None,
    min_cluster_size: float = 1,
    seed: int | None = 0,
    scale: bool = True,
) -> list[Candidate]:
    """Up to five different segmentations, each with one of ``ks`` segments, the best first.

    They are ranked by `Entry.worth`, for which only the columns that count are looked at.
    """
    depth = (options or {}).get("max_depth")
    wishes = Wishes(ks, min_cluster_size, depth, method == "divclus", fixed_seed(seed))

    def basis(title: str, columns: Sequence[str]) -> Basis:
        return Basis(
            title, tuple(columns), preparation.on(columns).space(frame, scale=scale), wishes
        )

    with collect_notices():  # The stages that follow give those about the basis that is chosen.
        whole = basis("All columns", [c.name for c in preparation.columns if c.in_inertia])
        telling = Telling(whole.pool)
        bases = dict.fromkeys(whole.entries(telling, look_for_groups=True), whole)
        for title, columns in _other_bases(preparation, whole, list(bases)[-1].tree):
            other = basis(title, columns)
            hinted = hints_at_groups(other.pool, wishes.seed)
            bases |= dict.fromkeys(other.entries(telling, look_for_groups=hinted), other)
        found = [_candidate(entry, bases[entry]) for entry in _ranked(list(bases))]
        return _with_spread(found, frame, preparation, whole)


def _other_bases(
    preparation: Preparation, whole: Basis, tree: Tree
) -> Iterator[tuple[str, Sequence[str]]]:
    """The themes and, where they are few, all columns but one that the whole table's rules ask."""
    themes = preparation.themes[: _MOST - 1]
    yield from ((theme.title, theme.columns) for theme in themes)
    asked = [column for column in tree.columns if column.name in whole.columns]
    for column in asked[: 3 * (len(themes) < 2 < len(whole.columns))]:
        rest = [name for name in whole.columns if name != column.name]
        if not any(set(rest) == set(theme.columns) for theme in themes):
            yield f"All columns but {column.title}", rest


def _ranked(entries: list[Entry]) -> list[Entry]:
    kept = [winner(entries)]
    for entry in sorted(entries, key=Entry.worth, reverse=True):
        if entry.tree.splits and not any(_alike(entry, other) for other in kept):
            kept.append(entry)
    return kept[:_MOST]


def _alike(a: Entry, b: Entry) -> bool:
    width = b.tree.n_clusters
    table = np.bincount(a.labels * width + b.labels, minlength=a.tree.n_clusters * width)
    table = table.reshape(-1, width)
    sizes = (margins(table.sum(axis=axis)[None]) for axis in (1, 0))
    common = np.array([np.sum(table * (table - 1) // 2)])
    return bool(pair_indices(len(a.labels), common, *sizes)["adjusted_rand"][0] >= _ALIKE)


def _candidate(entry: Entry, basis: Basis) -> Candidate:
    tree, (evidence, notices) = basis.finished(entry), vars(basis).get("evidence", (None, ()))
    title = f"{basis.title}: natural groups" if entry.natural else basis.title
    stability = entry.stability if tree.n_rows >= MIN_ROWS else np.nan
    return Candidate(title, basis.columns, tree, stability, entry.worth(), {}, evidence, notices)


def _with_spread(
    found: list[Candidate], frame: pd.DataFrame, preparation: Preparation, whole: Basis
) -> list[Candidate]:
    shown = preparation.shown(frame)
    if not any(column.role in DESCRIBING for column in declared_columns(shown).values()):
        return found
    table = as_table(shown, roles=DESCRIBING)
    columns = tuple(replace(column, role="active", weight=1.0) for column in table.columns)
    describing = Telling(embed(replace(table, columns=columns).without_unseen()))
    return [
        replace(each, spread=describing.shares(each.tree.labels(whole.space.table)))
        for each in found
    ]
