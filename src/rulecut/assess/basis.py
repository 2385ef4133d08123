"""The best segmentations of one set of columns: its natural groups, and a useful cut."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from rulecut.assess import wording
from rulecut.assess.candidate import Candidate
from rulecut.assess.contest import MOST_REFITS, USUAL_K, Entry, winner
from rulecut.assess.evidence import hinted_groups, structure
from rulecut.assess.plain_trees import Finder, Wishes
from rulecut.assess.proxy import rules_match
from rulecut.assess.reading import ELBOW, finding, with_drops
from rulecut.assess.resamples import MIN_ROWS
from rulecut.assess.verdict import judge
from rulecut.assess.worth import LEFT_RELATED, Telling
from rulecut.cluster.baselines.lloyd import lloyd
from rulecut.cluster.grow.search.short import Shape
from rulecut.cluster.space.space import Space
from rulecut.core.notices import collect_notices

USEFUL = range(3, 7)
"""The numbers of segments that people can work with."""
_USABLE = 0.3
"""The least part of an even share of the rows that a segment of a cut has, among six or more."""


class Basis:
    """``whole`` is the basis of all the columns, on which trees are judged, unless this is it."""

    def __init__(
        self,
        title: str,
        columns: Sequence[str],
        space: Space,
        wishes: Wishes,
        whole: "Basis | None" = None,
    ) -> None:
        self.title, self.columns, self.space, self.wishes = title, tuple(columns), space, wishes
        self.is_whole, self._finder = whole is None, Finder(space, wishes)
        self.pool, self._rows = self._finder.pool, self._finder.rows
        self.telling: Telling = whole.telling if whole else Telling(self.pool)
        self._entries: dict[object, Entry] = {}
        self._notices: list[str] = []
        self._finder.search.begin(map(self._shape, self._useful_ks))

    @cached_property
    def evidence(self) -> pd.DataFrame | None:
        """For some of the columns, only if a quick look hints at groups."""
        with collect_notices() as self._notices:
            if self.is_whole or ((k := hinted_groups(self.pool)) and self._accounting(k, True)):
                return structure(self.space, self.wishes.ks, random_state=self.wishes.seed)
        return None

    @cached_property
    def natural(self) -> Entry | None:
        """The tree of its groups, if they account for the table and rules can follow them."""
        if self.evidence is None or self.evidence.empty:
            return None
        groups = finding(self.evidence).groups
        if (k := min(groups, max(self.wishes.ks))) == 1 or k not in self.wishes.ks:
            return None
        entry = self._accounting(k, with_drops(self.evidence)["drop"][groups] >= ELBOW)
        if not entry or (kind := judge(self.pool, self.evidence, entry.labels).kind) == "cloud":
            return None
        entry.shortfalls += kind != "separate"
        return entry

    def _accounting(self, k: int, bends: bool) -> Entry | None:
        """The tree of ``k`` groups, if they account for the whole table.

        They do if they leave its columns unrelated. Where further segments add much less, it is
        enough that they nearly do, or that they explain half of its inertia (more, if many).
        """
        entry = self._entry(k, natural=True)
        points = self.pool.points()
        groups = lloyd(points, points.means(entry.labels)[1], 20).labels  # Rules only come near.
        if bends and self.telling.points.explained(groups) >= np.clip(10 * k, 45, 75):
            return entry
        return entry if self.telling.left_related(groups) <= LEFT_RELATED * bends else None

    @property
    def _useful_ks(self) -> list[int]:
        """Those that were asked for and that the rows can fill, or else the nearest."""
        asked = sorted(self.wishes.ks)
        ks = [k for k in asked if k in USEFUL and (8 * k <= self._rows or k == USEFUL[0])]
        return ks or [min(asked, key=lambda k: abs(k - USUAL_K))]

    @cached_property
    def cuts(self) -> list[Entry]:
        taken = self.natural.shape.k if self.natural else None
        return [self._entry(k) for k in self._useful_ks if k != taken]

    def entries(self) -> list[Entry]:
        """Its natural groups and its best cut. Only the whole table's may have small segments."""
        cuts = [each for each in self.cuts if each.is_complete]
        if self.is_whole and not cuts:
            loose = [self._entry(each.shape.k, usable=False) for each in self.cuts]
            cuts = [each for each in loose if each.is_complete] or loose[:1]
        best = winner(cuts, MOST_REFITS if self.is_whole else 8) if cuts else None
        return [entry for entry in (self.natural, best) if entry]

    def candidate(self, entry: Entry, first: Entry) -> Candidate:
        """``first`` is the best entry of this basis."""
        finer = "finer" if entry.shape.k > first.shape.k else "broader"
        title = self.title if entry is first else f"{self.title}, {finer}"
        (tree,), least = self._finder.finished([entry.tree]), entry.shape.least
        match = rules_match(tree, self.space, self.wishes.seed)
        share = least / len(self.pool.table)
        return Candidate(
            f"{self.title}, natural groups" if entry.natural else title,
            self.columns,
            tree,
            entry.stability if self._rows >= MIN_ROWS else np.nan,
            entry.worth(),
            evidence=self.evidence,
            notices=tuple(self._notices),
            why=self._why(entry, entry is first),
            caveats=(match,) if match else (),
            min_cluster_size=share if least > 1 and share < 1 else self.wishes.min_cluster_size,
            space=self.space,
        )

    def _why(self, entry: Entry, is_first: bool) -> str:
        k, ks = entry.shape.k, self.wishes.ks
        if not entry.is_complete:
            return wording.why_fewer(entry.tree.n_clusters)
        if len(ks) == 1:
            return wording.why_asked(k)
        if entry.natural and self.evidence is not None:
            found = finding(self.evidence)
            return wording.why_groups(
                k, found.groups, [each for each in found.rivals if each in ks]
            )
        if not is_first:
            return wording.why_alternative(k)
        return wording.why_useful(k, [each.shape.k for each in self.cuts], USUAL_K)

    def _shape(self, k: int, *, usable: bool = True) -> Shape:
        return self._finder.shape(k, usable * _USABLE / max(k, USEFUL[-1]))

    def _entry(self, k: int, *, natural: bool = False, usable: bool = True) -> Entry:
        shape = self._shape(k, usable=usable and not natural)
        entry = Entry(self._finder.search, self.telling, shape, natural, int(not self.is_whole))
        return self._entries.setdefault((shape, natural), entry)
