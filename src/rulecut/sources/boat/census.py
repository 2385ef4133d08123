"""The first pass: the columns' levels and moments over all rows, and a sample to plan with."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from rulecut.cluster.space.space import LARGEST, Space, check_usable, with_roles
from rulecut.core.errors import RulecutError
from rulecut.core.limits import MAX_COLUMNS, MAX_LEVELS
from rulecut.core.notices import collect_notices
from rulecut.core.phrases import choices
from rulecut.data.columns import Column, declared_columns
from rulecut.data.series import describe, encode, plain
from rulecut.data.table import FORMING, Table, assembled, described, weight_column
from rulecut.sources.base import Batch, Source
from rulecut.sources.boat.moments import Moments
from rulecut.sources.frames import Encoder, Weights, as_frame
from rulecut.sources.sampling import Sample

Levels = dict[Any, np.ndarray]
"""For each level, and for None, its rows and their weight."""


@dataclass(frozen=True)
class WholeSpace(Space):
    """The embedding of all the rows. Its ``table`` holds only some of them."""

    moments: Moments
    weight: float

    @cached_property
    def remainder(self) -> np.ndarray:
        return self.moments.remainder

    @cached_property
    def inertia(self) -> float:
        one_row = replace(self.table, weights=np.array([self.weight]))
        return Space(one_row, self.centre, self.deviation, self.frequency, self.standardise).inertia


@dataclass(frozen=True)
class Census:
    space: WholeSpace
    """Its table is the sample, without the rows of weight 0."""
    encoder: Encoder
    count: int
    """The rows that have a weight."""


@dataclass
class _Counts:
    sample: Sample
    moments: Moments
    levels: dict[str, Levels | None]
    """None for a column that has too many."""
    count: int
    weight: float
    heaviest: float

    def merge(self, other: "_Counts") -> "_Counts":
        for name, more in other.levels.items():
            self.levels[name] = _add_levels(self.levels[name], more)
        self.sample.merge(other.sample)
        self.moments += other.moments
        self.count, self.weight = self.count + other.count, self.weight + other.weight
        self.heaviest = max(self.heaviest, other.heaviest)
        return self


def take_census(source: Source, sample_weight: Any, scale: bool, sample_cells: int) -> Census:
    """The same columns, levels and embedding as `as_space` would give the whole table."""
    blank = _blank_frame(source)
    weights = _weights(source, blank, sample_weight)
    declared = declared_columns(blank)
    names = [
        name
        for name in blank
        if name not in weights.columns and (name not in declared or declared[name].role in FORMING)
    ]
    if not 0 < len(names) <= MAX_COLUMNS:
        raise RulecutError(
            f"{source.name} has {len(names):,} usable columns, and must have 1 to {MAX_COLUMNS:,}."
        )
    for name in (name for name in names if blank[name].dtype.kind == "m"):
        describe(blank[name], None)  # Durations are refused, and before any work.
    numeric = [name for name in names if plain(blank[name]).dtype.kind in "iufM"]
    size = max(1, sample_cells // max(8, len(names)))
    task = partial(_count, names, numeric, weights, size, source.rows)
    counts = source.fold(task, _Counts.merge, names + weights.columns, "Measuring the columns")
    if isinstance(weights.given, np.ndarray) and len(weights.given) != source.rows:
        raise RulecutError(
            f"Expected {source.rows:,} weights, one per row, but got {len(weights.given):,}."
        )
    if not counts.count:
        raise RulecutError("All weights are zero; at least one weight must be positive.")

    weights = replace(weights, exponent=1 - int(np.frexp(counts.heaviest)[1]))
    table = replace(_sample_table(counts, blank.attrs, weights.exponent), inputs=tuple(blank))
    kept = [numeric.index(column.name) for column in table.numeric]
    moments = Moments(**{name: part[kept] for name, part in vars(counts.moments).items()})
    _check_range(table, moments)
    deviation = moments.filled_deviation(counts.weight)
    masses = [_masses(column, counts.levels[column.name]) for column in table.categorical]
    frequency = np.concatenate([[], *masses]) / counts.weight
    settled = with_roles(table, deviation, moments.missing, frequency)
    check_usable(table, settled)
    space = WholeSpace(
        settled.take(np.flatnonzero(settled.weights)),
        moments.centre,
        deviation,
        frequency,
        scale,
        moments,
        float(np.ldexp(counts.weight, weights.exponent)),
    )
    return Census(space, Encoder(settled.columns, weights), counts.count)


def _blank_frame(source: Source) -> pd.DataFrame:
    """The columns' types, and what the reader noted if it made the table. An index is left out."""
    index = (source.schema.pandas_metadata or {}).get("index_columns", [])
    names = [name for name in source.schema.names if name not in index]
    blank = as_frame(source.schema.empty_table().select(names))
    blank.attrs = source.schema.empty_table().to_pandas().attrs
    return blank


def _weights(source: Source, blank: pd.DataFrame, given: Any) -> Weights:
    if given is None:
        column = weight_column(blank)
        return Weights(None if column is None else str(column.name))
    if isinstance(given, str):
        if given not in blank:
            advice = choices(given, blank.columns)
            raise RulecutError(f"sample_weight names {given!r}, which is no column. {advice}")
        return Weights(given)
    with suppress(TypeError, ValueError):
        if source.ordered and (values := np.asarray(given, np.float64)).ndim == 1:
            return Weights(values)
    also = ", or one number for each row" if source.ordered else ""
    raise RulecutError(f"sample_weight must be the name of a column{also}.")


def _count(
    names: list[str], numeric: list[str], given: Weights, size: int, rows: int | None, batch: Batch
) -> _Counts:
    frame = as_frame(batch.rows)
    weights = given.of(batch, frame)
    columns = [
        Column(name, "date" if plain(frame[name]).dtype.kind == "M" else "numeric")
        for name in numeric
    ]
    typed = [(column, encode(column, frame[column.name])) for column in columns]
    weighted = batch.rows.select(names).append_column("", pa.array(weights))
    return _Counts(
        Sample.of(replace(batch, rows=weighted), size, 0, rows),
        Moments.of(assembled(typed, len(frame), None, ()).numbers, weights),
        {name: _levels(frame[name], weights) for name in names if name not in numeric},
        int(np.count_nonzero(weights)),
        float(weights.sum()),
        float(weights.max()),
    )


def _levels(series: pd.Series, weights: np.ndarray) -> Levels | None:
    if isinstance(series.dtype, pd.CategoricalDtype) and len(series.cat.categories) <= MAX_LEVELS:
        codes, seen = series.cat.codes.to_numpy(np.intp), series.cat.categories
    else:
        try:
            if series.iloc[: 2 * MAX_LEVELS].nunique() > MAX_LEVELS:
                return None
            codes, seen = pd.factorize(series)
        except (TypeError, NotImplementedError) as error:
            raise RulecutError(f"Column {series.name!r} must hold one value per cell.") from error
    sums = [np.bincount(codes + 1, each, len(seen) + 1) for each in (None, weights)]
    return _add_levels({}, dict(zip([None, *seen.tolist()], np.transpose(sums), strict=True)))


def _add_levels(levels: Levels | None, more: Levels | None) -> Levels | None:
    if levels is None or more is None:
        return None
    for level, sums in more.items():
        levels[level] = levels.get(level, 0) + sums
    return levels if len(levels) <= MAX_LEVELS + 1 else None


def _sample_table(counts: _Counts, attrs: dict[Any, Any], exponent: int) -> Table:
    """The sample is described with a row added for each level that it lacks."""
    rows = counts.sample.rows().table
    weights = np.ldexp(rows[-1].to_numpy(), exponent)
    frame = as_frame(rows.remove_column(rows.num_columns - 1))
    whole = pd.DataFrame(
        {
            name: _with_levels(series, counts.levels[name]) if name in counts.levels else series
            for name, series in ((str(name), series) for name, series in frame.items())
        }
    )
    whole.attrs = attrs
    typed = []
    for column, values in described(whole):
        if levels := counts.levels.get(column.name):
            column = replace(column, has_missing=bool(levels[None][0]))
        typed.append((column, values[: len(frame)]))
    return replace(assembled(typed, len(frame), None, ()), weights=weights)


def _with_levels(series: pd.Series, levels: Levels | None) -> pd.Series:
    if levels is None:
        with suppress(RulecutError), collect_notices():
            if describe(series, None)[0].kind == "id":
                return series
        raise RulecutError(
            f"Column {series.name!r} has more than {MAX_LEVELS:,} levels, which is the limit. "
            "Group its levels or leave it out. If it holds numbers or dates, convert it first."
        )
    seen = {None, *series.dropna().unique().tolist()}
    if isinstance(series.dtype, pd.CategoricalDtype):
        series = series.cat.set_categories([level for level in levels if level is not None])
    lacking = [level for level, (rows, _) in levels.items() if rows and level not in seen]
    return pd.concat([series, pd.Series(lacking, dtype=series.dtype)], ignore_index=True)


def _masses(column: Column, levels: Levels | None) -> np.ndarray:
    assert levels is not None
    used = {level: weight for level, (rows, weight) in levels.items() if rows}
    codes = encode(column, pd.Series(list(used), dtype=object, name=column.name))
    return np.bincount(codes, list(used.values()), len(column.levels) + 1)


def _check_range(table: Table, moments: Moments) -> None:
    for column, low, high in zip(table.numeric, moments.low, moments.high, strict=True):
        if low < -LARGEST or high > LARGEST:
            raise RulecutError(
                f"Column {column.name!r} holds {high if high > LARGEST else low}. "
                f"Infinity, and numbers beyond {LARGEST:g}, cannot be clustered."
            )
