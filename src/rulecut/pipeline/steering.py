"""From one run to the next, as the user edits, takes a candidate or asks for another K."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from rulecut.core.errors import RulecutError
from rulecut.core.limits import MAX_CLUSTERS, whole_number
from rulecut.core.notices import notify
from rulecut.data.derived import source_columns
from rulecut.pipeline import notices
from rulecut.pipeline.config import changed
from rulecut.pipeline.graph import CANDIDATES
from rulecut.pipeline.kinds import Stored
from rulecut.pipeline.layout import PROFILES, Key
from rulecut.pipeline.offer import checked_rank, chosen
from rulecut.pipeline.run import Run
from rulecut.pipeline.spec import Config, Spec, reaching
from rulecut.tree.shapes import shape

_MEASURED = ("scores", "verdicts", *PROFILES)


def with_edits(run: Run, edits: Sequence[Mapping[str, Any]]) -> Run:
    """The edits are applied at once. All else is measured when it is asked for."""
    if not (edits := _plain(edits)):
        return without_edits(run) if run.spec.edits else run
    if not run.spec.edits:  # They are tied to the K and the basis that are shown.
        spec = changed(run.spec, k=run.spec.k or run.k, basis=_basis(run))
        run = run.under(spec, holding=run.makers)
    later = run.under(changed(run.spec, edits=edits))
    if shape(later.shown) == shape(run.shown):
        _carry_over(run, later)
    return later


def with_k(run: Run, k: int) -> Run:
    """On the same basis, and without the edits."""
    _check_free(run, "their number is fixed")
    return run.under(changed(run.spec, **spanning(run.spec, k), basis=_basis(run), edits=[]))


def spanning(spec: Spec, k: int) -> Config:
    """That K, and a range of numbers to try that holds it."""
    k = whole_number(k, "k", least=1, most=MAX_CLUSTERS)
    return {"k": k, "clusters": reaching(spec.ks[0], spec.ks[-1], k)}


def without_edits(run: Run) -> Run:
    """The segments are found anew from now on, so they are tied to no basis but the user's own."""
    run = run.under(changed(run.spec, edits=[]))
    if run.spec.offers and run.details("preparation").get("candidate") == run.spec.candidate:
        asked = run["candidates"].details["k"]
        if run.spec.k == (asked or chosen(run["preparation"])["k"]):
            return run.under(changed(run.spec, basis=[], k=asked), holding=run.makers)
    return run


def with_candidate(run: Run, number: int) -> Run:
    """``number`` is a row of `Result.candidates`."""
    _check_free(run, "there are no other candidates")
    offered = run.candidates
    if not checked_rank(whole_number(number, "The candidate"), offered):
        return run
    return with_rank(run, int(offered["rank"][number]))


def with_rank(run: Run, rank: int) -> Run:
    """The candidate at that place in the offer, without the edits."""
    _check_free(run, "there are no other candidates")
    offer = run["candidates"]
    rank, asked = checked_rank(rank, offer.data), offer.details["k"]
    spec = changed(run.spec, candidate=rank, basis=[], k=asked, edits=[])
    return run.under(spec, holding=[CANDIDATES])


def _check_free(run: Run, reason: str) -> None:
    if run.spec.explain is not None:
        raise RulecutError(f"These segments are your own labels, so {reason}.")


def warn_of_lost_edits(run: Run, later: Run) -> Run:
    if run.spec.edits and not later.spec.edits:
        notify(notices.edits_left_behind())
    return later


def _basis(run: Run) -> list[str]:
    """By the user's own columns, since other rows may group their items otherwise."""
    if run.spec.basis or not run.spec.offers or run.spec.target:
        return list(run.spec.basis)
    counted = (column for column in run.preparation.columns if column.in_inertia or column.in_rules)
    own = ([c] if c.derived and c.derived.how == "choice" else source_columns([c]) for c in counted)
    return [column.name for each in own for column in each]


def _carry_over(run: Run, later: Run) -> None:
    """Segments that have only been renamed need no measuring."""
    old, new, k = run.lead, later.lead, run.k

    def renamed(frame: pd.DataFrame) -> pd.DataFrame:
        if old == new or "method" not in frame:
            return frame
        own = frame[(frame["method"] == old) & (frame["k"] == k)].assign(method=new)
        return pd.concat([frame, own], ignore_index=True).astype(frame.dtypes)

    if later.shown.n_clusters != k:
        return
    for key in (Key(kind) for kind in _MEASURED if Key(kind) in run.made):
        later.made[key] = Stored(renamed(run[key].data), run[key].details)
    refits = run.made.get(Key("replicates", old))
    if refits and len(run.spec.shards(old)) == len(later.spec.shards(new)):
        own = refits.data[refits.data["k"] == k].reset_index(drop=True)
        later.made[Key("replicates", new)] = Stored(own, refits.details | {"method": new})


def _plain(value: Any) -> Any:
    """As a config file holds it."""
    if isinstance(value, Mapping):
        return {_plain(key): _plain(item) for key, item in value.items()}
    if isinstance(value, np.generic) and not isinstance(value, np.datetime64):
        return value.item()
    if isinstance(value, str | int | float | None):
        return value
    return [_plain(item) for item in value] if isinstance(value, Iterable) else str(value)
