"""Turning a column into levels: merged spellings, orders and bins."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from rulecut.core.errors import RulecutError
from rulecut.core.limits import MAX_LEVELS
from rulecut.core.options import option
from rulecut.core.phrases import listing
from rulecut.data import notices
from rulecut.data.columns import Level, bin_labels
from rulecut.data.read.grid.cells import Cells
from rulecut.data.read.kinds.missing import missing_levels
from rulecut.data.read.kinds.values import Values
from rulecut.data.written.spelling import among, cell_text, match_key, plain_number, text_key, tidy

_MOST_SPELLINGS = 20 * MAX_LEVELS


def as_levels(
    cells: Cells,
    marks: Sequence[str] | None,
    *,
    ordinal: bool = False,
    order: Sequence[Any] | None = None,
    limited: bool = True,
) -> Values:
    cells.merge_repeats()
    missing = missing_levels(cells, marks)
    if order is not None and marks is None and "na" not in map(text_key, order):
        missing = missing | among(cells.text, {"NA"})
    if limited and (spellings := int(np.count_nonzero(~missing))) > _MOST_SPELLINGS:
        raise too_many_levels(cells.name, spellings)
    texts = [tidy(text) for text in cells.text.to_pylist()]
    if marks is None and cells.native is None:
        # Among whole numbers, a dash or a point is as missing as it is in a numeric column.
        absent = cells.no_value & ~among(cells.text, {"None", "none"})
        if not absent.all() and all(_whole(texts[i]) is not None for i in np.flatnonzero(~absent)):
            missing = absent
    present = np.flatnonzero(~missing).tolist()
    named = dict(zip(present, _name(cells, present, [texts[i] for i in present]), strict=True))
    levels = sorted(set(named.values()), key=_sort_key)
    if limited and len(levels) > MAX_LEVELS:
        raise too_many_levels(cells.name, len(levels))
    values = Values.of(cells, missing)
    if order is None and cells.native is not None and cells.is_category:
        declared = [cell_text(level) for level in cells.native.cat.categories]
        rank = {match_key(level): i for i, level in reversed(list(enumerate(declared)))}
        if ordinal and cells.native.cat.ordered:
            levels.sort(key=lambda level: rank[match_key(level)])
            ordinal, order = True, levels
            _keep_order(declared, levels, values)
        _note_unused(cells.name, declared, levels, values)
    if ordinal:
        levels = _ordered(cells, named, levels, order, values)
    position = {level: i for i, level in enumerate(levels)}
    codes = np.full(len(texts), -1, np.int32)
    codes[present] = [position[level] for level in named.values()]
    values.data = pd.Categorical.from_codes(codes[cells.codes], levels, ordered=ordinal)
    values.levels = tuple(levels)
    _note_spellings(cells, named, values)
    _note_near_twins(cells.name, values)
    if marks is None and cells.native is None and "NA" in levels:
        values.notices.append(notices.na_is_level(cells.name))
    return values


def binned(name: str, numbers: Values, bins: tuple[float, ...] | int, ordinal: bool) -> Values:
    """Cut numbers at the given edges, or at their quantiles if they vary at all."""
    data = numbers.data.astype(np.float64)
    present = data[~np.isnan(data)]
    if isinstance(bins, int):
        if not len(present) or present.min() == present.max():
            return numbers
        cuts = np.quantile(present, np.arange(1, bins) / bins, method="inverted_cdf")
        below_top = present[present < present.max()].max()
        edges = tuple(np.unique(np.minimum(cuts, below_top)).tolist())
        if len(edges) < bins - 1:
            numbers.notices.append(notices.fewer_bins(name, len(edges) + 1, bins))
    else:
        edges = bins
    labels = bin_labels(edges)
    if len(labels) > MAX_LEVELS:
        raise too_many_levels(name, len(labels))
    codes = np.where(np.isnan(data), -1, np.searchsorted(edges, data, side="left"))
    numbers.data = pd.Categorical.from_codes(codes, labels, ordered=ordinal)
    numbers.levels, numbers.edges = tuple(labels), edges
    return numbers


def too_many_levels(name: str, count: int) -> RulecutError:
    return RulecutError(
        f"Column {name!r} has {count:,} levels, and the limit is {MAX_LEVELS:,}. Group its levels, "
        f"or leave it out with {option('ignore', [name])}."
    )


def _name(cells: Cells, entries: list[int], texts: list[str]) -> Sequence[Level]:
    """The level of each text."""
    held = ""
    if cells.native is not None:
        native = cells.native.cat.categories if cells.is_category else cells.native
        held = native.dtype.kind
    if held == "b":
        return [text == "True" for text in texts]
    if held in ("", "i", "u", "f"):
        whole = [number for text in texts if (number := _whole(text)) is not None]
        if len(whole) == len(texts):
            return whole
    if held == "f" and not {"inf", "-inf"} & set(texts):
        return [float(text) for text in texts]
    keys = [text_key(text) for text in texts]
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for key, text, count in zip(keys, texts, cells.counts[entries].tolist(), strict=True):
        counts[key][text] += count
    usual = {key: max(sorted(seen), key=seen.__getitem__) for key, seen in counts.items()}
    return [usual[key] for key in keys]


def _whole(text: str) -> int | None:
    number = plain_number(text)
    if number is None or abs(number) >= 2**63 or number != int(number):
        return None
    return int(number)


def _as_number(level: Level) -> float | None:
    if not isinstance(level, str):
        return float(level)
    text = level.replace(",", ".")
    return float(text) if text.isdecimal() or plain_number(text) is not None else None


def _sort_key(level: Level) -> tuple[bool, float, Level]:
    number = _as_number(level)
    return number is None, number or 0, level


def _ordered(
    cells: Cells,
    named: dict[int, Level],
    levels: list[Level],
    order: Sequence[Any] | None,
    values: Values,
) -> list[Level]:
    if order is None:
        if cells.native_is("M") or all(_as_number(level) is not None for level in levels):
            return levels
        example = {cells.name: [*levels[:6], *["..."] * (len(levels) > 6)]}
        raise RulecutError(
            f"Column {cells.name!r} is to be ordinal, but its levels have no order of their own. "
            f"List them from lowest to highest, as in {option('orders', example)}."
        )
    rank = {match_key(level): i for i, level in enumerate(order)}
    unlisted = np.zeros(len(cells.text), bool)
    unlisted[[entry for entry, level in named.items() if match_key(level) not in rank]] = True
    if unlisted.any():
        row, text = cells.first(unlisted)
        texts = list(dict.fromkeys([text, *cells.text.filter(unlisted).to_pylist()]))[:20]
        others = f", and neither is {listing(texts[1:])}" * (len(texts) > 1)
        raise cells.error(
            row,
            f"{text!r} is not among the levels of {option('orders')} ({listing(order)}){others}. "
            f"Add it there, or read it as missing with {option('missing', {cells.name: texts})}.",
        )
    _note_unused(cells.name, order, levels, values)
    _keep_order(order, levels, values)
    return sorted(levels, key=lambda level: rank[match_key(level)])


def _keep_order(order: Sequence[Any], levels: list[Level], values: Values) -> None:
    """Record where the unused levels stand, because new rows may have them."""
    used = {match_key(level): level for level in levels}
    whole = all(type(level) is int for level in levels)
    stated = [used.get(match_key(x), _whole(str(x)) if whole else str(x)) for x in order]
    if len(stated) > len(levels) and len({type(level) for level in stated}) == 1:
        values.order = tuple(level for level in stated if level is not None)


def _note_unused(name: str, declared: Sequence[Any], levels: list[Level], values: Values) -> None:
    used = {match_key(level) for level in levels}
    if unused := [level for level in declared if match_key(level) not in used]:
        values.notices.append(notices.unused_levels(name, unused))


def _note_near_twins(name: str, values: Values) -> None:
    known = {text_key(level): level for level in values.levels}
    twins = [
        (level, known[bare])
        for key, level in known.items()
        if (bare := key.rstrip(".,;: ")) != key and bare in known
    ]
    if twins:
        values.notices.append(notices.near_twins(name, dict(twins[:3])))


def _note_spellings(cells: Cells, named: dict[int, Level], values: Values) -> None:
    raw = cells.raw.to_pylist()
    written: dict[Level, set[str]] = defaultdict(set)
    for entry, level in named.items():
        written[level].add(raw[entry])
    merged = []
    for level in values.levels:
        others = sorted(written[level] - {cell_text(level)})
        if others:
            values.spellings[str(level)] = others
        if len(written[level]) > 1:
            merged += [(other, level) for other in others]
    if merged:
        shown = dict(merged[:3])
        values.notices.append(notices.spellings_merged(cells.name, shown, len(merged[3:])))
