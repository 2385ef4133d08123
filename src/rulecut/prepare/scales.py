"""Scales: sets of questionnaire items that measure one thing, each replaced by its mean."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from rulecut.core.errors import RulecutError
from rulecut.core.options import option
from rulecut.data.columns import Column, Derivation, Role
from rulecut.data.names import find_names, match_name
from rulecut.prepare import notices
from rulecut.prepare.draft import FEWEST_ROWS, Draft, is_answer_scale
from rulecut.prepare.item_sets import cohesion, correlations, item_sets, signs
from rulecut.prepare.names import battery, scale_name

_MOST_ITEMS = 400


@dataclass(frozen=True)
class Scale:
    names: list[str]
    signs: np.ndarray
    """-1 for an item that is reversed."""
    name: str = ""
    """The user's name for it, if it is theirs."""


def given_scales(draft: Draft, means: Mapping[str, Sequence[str]] | None) -> list[Scale]:
    """The user's own, checked."""
    example = option("means", {"Agreeable": ["-A1", "A2", "A3"]})
    if not isinstance(means, Mapping | None):
        raise RulecutError(f"{option('means')} takes names with their items, as in {example}.")
    scales, everyone = [], list(draft.frame)
    for name, items in (means or {}).items():
        start = f"{option('means')} for {name!r}"
        if not (isinstance(name, str) and name.strip()) or name in (*everyone, *draft.columns):
            raise RulecutError(f"{start} needs a name that no column has.")
        if not isinstance(items, list | tuple):
            raise RulecutError(f"{start} takes a list of items, as in {example}, not {items!r}.")
        signed: dict[str, int] = {}
        # An item's own name outranks a pattern, as in ["A*", "-A1"].
        for item in sorted(map(str, items), key=lambda item: "*" not in item):
            turned = item.startswith(("-", "−")) and match_name(item, everyone) is None
            found = find_names(item[turned:], everyone, "means")
            signed |= dict.fromkeys(found, -1 if turned else 1)
        if len(signed) < 2:
            raise RulecutError(f"{start} takes two or more items.")
        for item in signed:
            column = draft.columns.get(item)
            if column is None or column.role == "ignore":
                raise RulecutError(f"{start} names {item!r}, which is left out of the table.")
            if column.kind not in ("numeric", "ordinal"):
                raise RulecutError(
                    f"{start} names {item!r}, which holds neither numbers nor ordered answers. "
                    f"Give its order with {option('orders')}."
                )
        names = [item for item in draft.columns if item in signed]
        scales.append(Scale(names, np.array([signed[item] for item in names]), name))
    return scales


def average(draft: Draft, given: list[Scale]) -> None:
    """Ask about the mean of each scale, which is less noisy than any of its answers."""
    taken = {name for scale in given for name in scale.names}
    items = [c for c in draft.open() if c.name not in taken and _is_item(draft, c)]
    scales = [*given, *_found(draft, items)]
    columns = dict(draft.columns)
    signed = [
        correlations(np.column_stack([draft.numbers(columns[n]) for n in s.names]) * s.signs)
        for s in scales
    ]
    # Together the means keep what their items shared, and a long scale counts as a short one does.
    shared = [max(1, 1 + (len(r) - 1) * cohesion(r)) for r in signed]
    for scale, r in zip(scales, signed, strict=True):
        sources = tuple(columns[name] for name in scale.names)
        others = [c for c in columns.values() if c not in sources and not c.derived]
        _add_mean(draft, scale, sources, others, r, round(float(np.mean(shared)), 1))


def _is_item(draft: Draft, column: Column) -> bool:
    """An ordered column, or whole numbers on a scale such as 1 to 5, 0 to 10 or −3 to 3."""
    if column.derived or column.edges or column.kind not in ("numeric", "ordinal"):
        return False
    if column.kind == "ordinal":
        return 2 < len(column.levels) <= 11
    values = draft.sampled(column)
    if not is_answer_scale(values) or len(known := np.unique(values[~np.isnan(values)])) < 3:
        return False
    low, high = known[0], known[-1]
    if (known % 1).any() or not (0 <= low <= 3 <= high <= 10 or -5 <= low == -high):
        return False
    everywhere = draft.values(column)
    return bool(low - 2 <= np.nanmin(everywhere) and np.nanmax(everywhere) <= high + 2)


def _ends(draft: Draft, column: Column) -> tuple[float, float]:
    if column.is_categorical:
        return 1, len(column.levels)
    known = draft.sampled(column)[~np.isnan(draft.sampled(column))]
    return (float(known.min()), float(known.max())) if len(known) else (np.inf, -np.inf)


def _found(draft: Draft, items: list[Column]) -> list[Scale]:
    if not 2 < len(items) <= _MOST_ITEMS or len(draft.sample) < FEWEST_ROWS:
        return []
    r = correlations(np.column_stack([draft.numbers(item) for item in items]))
    # Items of a scale have the same answers, though numbers may lack an end that nobody chose.
    worded = np.array([item.is_categorical for item in items])
    ends = np.array([_ends(draft, item) for item in items])
    allowed = np.abs(ends[:, None] - ends).max(axis=2) <= np.where(worded[:, None] | worded, 0, 1)
    stems = [battery(item.name) for item in items]
    batteries = np.array([stem if stems.count(stem) > 2 else "" for stem in stems])
    roles = np.array([item.role for item in items])
    allowed &= (batteries[:, None] == batteries) & (roles[:, None] == roles)
    return [
        Scale([items[i].name for i in members], signs(r[np.ix_(members, members)]))
        for members in item_sets(r, allowed, len(draft.sample), batteries != "")
    ]


def _add_mean(
    draft: Draft,
    scale: Scale,
    sources: tuple[Column, ...],
    others: list[Column],
    r: np.ndarray,
    weight: float,
) -> None:
    ends = np.array([_ends(draft, source) for source in sources])
    low, high = ends[:, 0].min(), ends[:, 1].max()
    mirrors = tuple(
        None if sign > 0 else float(own.sum() if source.is_categorical else low + high)
        for source, sign, own in zip(sources, scale.signs, ends, strict=True)
    )
    # A name begins with an item that points the way of the mean, and the most typical one.
    typical = [sources[i] for i in np.lexsort((-r.sum(axis=1).round(9), -scale.signs))]
    name = scale.name or scale_name([c.name for c in typical], [c.name for c in others])
    title = scale.name or scale_name([c.title for c in typical], [c.title for c in others])
    mean = Column(
        name,
        "numeric",
        _role(sources),
        "the mean of a scale's items",
        weight=weight * float(np.mean([source.weight for source in sources])),
        derived=Derivation("mean", sources, mirrors=mirrors),
    )
    mean = draft.derive(mean, before=scale.names[0])
    gaps = all(source.has_missing or source.kind == "numeric" for source in sources)
    gaps = gaps and bool(np.isnan(draft.values(mean)).any())
    taken = {column.title for column in draft.columns.values()}
    draft.revise(replace(mean, has_missing=gaps, alias="" if title in {name, *taken} else title))
    draft.cast([source.name for source in sources if source.in_inertia], "aside")

    texts = [f"{low:g}", f"{high:g}"]
    if typical[0].is_categorical and scale.signs.max() > 0:
        texts = [f"{texts[end]} ({typical[0].levels[end]})" for end in (0, -1)]
    turned = [name for name, sign in zip(scale.names, scale.signs, strict=True) if sign < 0]
    names, asked = [mean.name, *scale.names], bool(scale.name)
    draft.decide(notices.averaged(names, texts, turned, round(cohesion(r), 2), asked))
    if asked:
        draft.wanted.add(mean.name)
        against = (signs(r) < 0) & (r.sum(axis=1) - r.diagonal() < -3 / len(draft.sample) ** 0.5)
        if against.any():
            opposed = [scale.names[i] for i in np.flatnonzero(against)]
            draft.decide(notices.opposed_items(opposed, mean.name))


def _role(sources: tuple[Column, ...]) -> Role:
    counted, asked = any(s.in_inertia for s in sources), all(s.in_rules for s in sources)
    if counted:
        return "active" if asked else "inertia_only"
    return "rules_only" if asked else "describe"
