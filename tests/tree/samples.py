"""Seeded tables with every kind of column, and new rows meant to fall between the rules."""

import numpy as np
import pandas as pd

HOSTILE = [
    *["O'Brien", "<b>x</b>", "=1+1", "$x$", 'a"b', "a, b", "{c}", "x and y", "or", "this or"],
    *["not", "missing", "new", "known", "NULL", " padded ", "(open", "shut)", "f(x)", "a ≤ 1"],
    *["back\\slash", "two\nlines", "tab\t", "été", "\u202eltr", "1", "-2.5", "%s", "?", "--;"],
]
GRADES = ["lowest", "low", "fair", "good or so", "high", "top"]


def _column(kind, rng, n):
    """The values and, if they are categorical, their levels."""
    match kind:
        case "normal":
            return rng.normal(size=n) * 10.0 ** rng.integers(-12, 20), None
        case "rounded":
            return rng.normal(size=n).round(1), None
        case "adjacent":
            start = rng.normal()
            return start + rng.integers(0, 4, n) * np.spacing(start), None
        case "float32":
            return rng.normal(size=n).round(rng.integers(1, 6)).astype(np.float32), None
        case "whole":
            return pd.array(rng.integers(0, 9, n) + 10 ** rng.integers(0, 15), "Int64"), None
        case "day" | "moment" | "zoned":
            unit = "D" if kind == "day" else str(rng.choice(["h", "s", "ms", "us"]))
            start = pd.Timestamp("1969-12-30", tz="Asia/Kolkata" if kind == "zoned" else None)
            return start + pd.to_timedelta(rng.integers(0, 4000, n), unit=unit), None
        case "boolean":
            return pd.array(rng.random(n) < 0.4, "boolean"), [False, True]
        case "text":
            levels = rng.choice(["", *HOSTILE], rng.integers(2, 7), replace=False)
            return pd.array(rng.choice(levels, n), "str"), []
        case "codes":
            return pd.Categorical(rng.choice([-1, 3, 10, 200], n)), []
        case "ordinal":
            used = rng.choice(GRADES, 4, replace=False)
            return pd.Categorical(rng.choice(used, n), GRADES, ordered=True), GRADES


KINDS = [
    *["normal", "rounded", "adjacent", "float32", "whole", "day", "moment", "zoned"],
    *["boolean", "text", "codes", "ordinal"],
]


def mixed_table(seed, n=60):
    """A frame, and the known levels of each of its categorical columns."""
    rng = np.random.default_rng(seed)
    kinds = [KINDS[seed % len(KINDS)], *rng.choice(KINDS, rng.integers(0, 4))]
    frame, levels = pd.DataFrame(index=range(n)), {}
    for name, kind in zip(rng.permutation(HOSTILE).tolist(), kinds, strict=False):
        values, order = _column(kind, rng, n)
        frame[name] = pd.Series(values).mask(rng.random(n) < rng.choice([0, 0.15]))
        if kind == "codes":
            frame[name] = frame[name].cat.remove_unused_categories()
        if order is not None:
            levels[name] = order or frame[name].dropna().unique().tolist()
    return frame, levels


def new_rows(frame, tree, seed, n=150):
    """Training values mixed with gaps, new levels, and values on and beside each threshold."""
    rng, rows = np.random.default_rng(seed), {}
    for name, series in frame.items():
        asked = [split.question for split in tree.splits if split.question.column.name == name]
        cuts = np.array([q.threshold for q in asked if np.isfinite(q.threshold)])
        dtype = series.dtype
        if isinstance(dtype, pd.CategoricalDtype) and not dtype.ordered:
            odd, dtype = [77], "Int64"
        elif dtype == "str" or isinstance(dtype, pd.CategoricalDtype):
            odd, dtype = ["never seen", "it's new", *GRADES], "str"
        elif dtype.kind == "M":
            micros = np.concatenate([cuts - 1, cuts, cuts + 1]).astype(np.int64)
            odd = pd.to_datetime(micros, unit="us", utc=True).tz_convert(series.dt.tz).tolist()
            dtype = series.dt.as_unit("us").dtype
        elif dtype.kind == "f":
            cuts = cuts.astype(dtype)
            odd = [*cuts, *np.nextafter(cuts, np.inf), *np.nextafter(cuts, -np.inf)]
        else:
            odd = [int(cut) + step for cut in cuts for step in (0, 1)]
        pool = [*series.dropna().sample(6, random_state=seed).tolist(), *odd, None]
        rows[name] = pd.Series([pool[i] for i in rng.integers(len(pool), size=n)], dtype=dtype)
    return pd.DataFrame(rows)
