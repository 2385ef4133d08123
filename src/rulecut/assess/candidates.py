"""The few segmentations of a table that are worth offering, and the order to offer them in."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rulecut.assess import notices
from rulecut.assess.basis import Basis
from rulecut.assess.candidate import Candidate
from rulecut.assess.contest import MOST_REFITS, Entry, winner
from rulecut.assess.plain_trees import Wishes
from rulecut.assess.words import DESCRIBING
from rulecut.assess.worth import Telling
from rulecut.cluster.space.space import Space, embed
from rulecut.core.compute.seeds import fixed_seed
from rulecut.core.notices import collect_notices
from rulecut.data.columns import declared_columns
from rulecut.data.table import as_table
from rulecut.partitions.indices import margins, pair_indices
from rulecut.prepare import Preparation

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
    wishes = Wishes(ks, method, options or {}, min_cluster_size, fixed_seed(seed))

    def on(columns: Sequence[str]) -> Space:
        return preparation.on(columns).space(frame, scale=scale)

    with collect_notices():  # The stages that follow give those about the basis that is chosen.
        counted = [column.name for column in preparation.columns if column.in_inertia]
        whole = Basis("All columns", counted, on(counted), wishes)
        parts = [Basis(title, own, on(own), wishes, whole) for title, own in _parts(preparation)]
        bases = {entry: basis for basis in (whole, *parts) for entry in basis.entries()}
        ranked = _different(list(bases), [winner(list(bases), MOST_REFITS)])
        if len(ranked) < 3:
            ranked = _different(whole.cuts, ranked)[:3]
            ranked[1:] = sorted(ranked[1:], key=Entry.worth, reverse=True)
        owners = [bases.get(entry, whole) for entry in ranked[:5]]
        found = [
            basis.candidate(ranked[i], ranked[owners.index(basis)])
            for i, basis in enumerate(owners)
        ]
        # Rules on other columns say little by their own fault, and have a verdict of their own.
        if all(entry.says_little for entry in bases) and not found[0].caveats:
            found = [replace(c, caveats=(notices.little_to_segment(), *c.caveats)) for c in found]
        return _with_spread(found, frame, preparation, whole)


def _parts(preparation: Preparation) -> Iterator[tuple[str, Sequence[str]]]:
    """The strongest themes and, of three or four columns, all but each one.

    Two columns that say much the same are no theme. Groups may show in two columns that are hardly
    related.
    """
    themes = [t for t in preparation.themes if len(t.columns) > 2 or t.strength < 0.5][:4]
    yield from ((theme.title, theme.columns) for theme in themes)
    counted = sorted((c for c in preparation.columns if c.in_inertia), key=lambda c: c.name)
    for column in counted if len(counted) in (3, 4) else ():
        rest = [other.name for other in counted if other is not column]
        if not any(set(rest) == set(theme.columns) for theme in themes):
            yield f"All columns but {column.title}", rest


def _different(entries: list[Entry], kept: list[Entry]) -> list[Entry]:
    """After those kept, by worth: the entries that are like none before them, nor ask one thing."""
    for entry in sorted(entries, key=Entry.worth, reverse=True):
        complete = entry.is_complete and len(entry.tree.columns) > 1
        if (complete or entry.natural) and not any(_alike(entry, other) for other in kept):
            kept = [*kept, entry]
    return kept


def _alike(a: Entry, b: Entry) -> bool:
    width = b.tree.n_clusters
    table = np.bincount(a.labels * width + b.labels, minlength=a.tree.n_clusters * width)
    table = table.reshape(-1, width)
    sizes = (margins(table.sum(axis=axis)[None]) for axis in (1, 0))
    common = np.array([np.sum(table * (table - 1) // 2)])
    return bool(pair_indices(len(a.labels), common, *sizes)["adjusted_rand"][0] >= _ALIKE)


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
