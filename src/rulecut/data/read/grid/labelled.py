"""SPSS and Stata files, which declare labels for their columns and values, and missing codes."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rulecut.core.errors import RulecutError
from rulecut.core.limits import check_cells
from rulecut.core.options import option
from rulecut.data import notices
from rulecut.data.options import FileOptions
from rulecut.data.read.grid.frames import stored_grid
from rulecut.data.read.grid.untyped import Grid, Wanted, check_width
from rulecut.data.written.spelling import cell_text, text_key, tidy

_STATA_STEPS = {"c": (1, "ms"), "d": (1, "D"), "m": (1, "M"), "q": (3, "M"), "h": (6, "M")}
_STATA_STEPS |= {"y": (1, "Y")}


def read_labelled(path: Path, program: str, options: FileOptions, wanted: Wanted) -> Grid:
    frame, meta = _load(path, program, options.encoding, wanted)
    grid = stored_grid(frame, program, options, wanted)
    declared, ordered = [], []
    for name, own in zip(grid.data, meta.column_names, strict=True):
        values, about = grid.data[name].infer_objects(), grid.about[name]
        about.label, about.titled = tidy(meta.column_names_to_labels.get(own) or ""), True
        labels = dict(meta.variable_value_labels.get(own, {}))
        missing = _missing_codes(values, labels, meta.missing_ranges.get(own, ()))
        if (absent := values.isin(missing)).any():
            values = values.mask(absent)
            declared.append(name)
        if values.dtype.kind in "iuf" and (
            (times := _times(values, meta.original_variable_types.get(own) or "")) is not None
        ):
            grid.data[name] = times[0]
            about.note(time=times[1])
            continue
        texts = [cell_text(code) for code in missing]
        about.missing_marks = (*texts, *(labels.pop(code) for code in missing if code in labels))
        if values.dtype.kind in "iuf":
            # Stata's .a to .z are missing already, and only their labels are left.
            about.missing_marks += tuple(labels.pop(c) for c in list(labels) if isinstance(c, str))
        if labels and (values.isin(labels) | values.isna() | (values == "")).all():
            codes = _codes_by_label(labels)
            in_order = values.dtype.kind in "iuf" and len(codes) > 2
            in_order = in_order and meta.variable_measure.get(own) != "nominal"
            positions = pd.Index(codes.values()).get_indexer(values)
            values = pd.Series(pd.Categorical.from_codes(positions, list(codes), in_order))
            if in_order and meta.variable_measure.get(own) != "ordinal":
                ordered.append(name)
        if labels:
            about.note(codes=_codes_by_label(labels))
        grid.data[name] = values
    if declared:
        grid.notices.append(notices.declared_missing(declared))
    if ordered and wanted is None:
        grid.notices.append(notices.labels_in_order(ordered))
    return grid


def _load(path: Path, program: str, encoding: str | None, wanted: Wanted) -> tuple[Any, Any]:
    try:
        import pyreadstat
    except ImportError:
        raise RulecutError(
            f"This is a file of {program}. To read it, run: pip install 'rulecut[spss]'"
        ) from None
    read: Any = pyreadstat.read_sav if program == "SPSS" else pyreadstat.read_dta
    errors = (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError)

    def load(encoding: str | None) -> tuple[Any, Any]:
        _, meta = read(path, metadataonly=True, encoding=encoding)
        check_width(meta.number_columns, wanted)
        check_cells(meta.number_rows or 0, meta.number_columns)
        spss = program == "SPSS"
        return read(path, user_missing=spss, disable_datetime_conversion=True, encoding=encoding)

    try:
        return load(encoding)
    except errors as error:
        try:
            load("latin1")  # Any bytes are valid in it, so this tells the two causes apart.
        except errors:
            raise RulecutError(
                f"The {program} file cannot be read ({error}). It may be damaged or cut short."
            ) from None
    raise RulecutError(
        f"The {program} file holds text that is not in {encoding or 'the encoding that it states'}"
        f". Pass {option('encoding', 'cp1252')} for Western European text, or "
        f"{notices.LIKELY_ENCODINGS}."
    )


def _times(values: pd.Series, form: str) -> tuple[pd.Series, str | None] | None:
    """The dates or the seconds that a display format makes of numbers, and the sort of time."""
    if re.match(r"[DM]?TIME\d", form) or re.match(r"%-?t[cC][Hh]", form):
        seconds = values / 1000 if form[0] == "%" else values
        is_clock = form[0] in "T%" and seconds.dropna().between(0, 86_400, "left").all()
        return seconds, "clock" if is_clock else "duration"
    numbers = values.to_numpy(np.float64)
    if re.match(r"(?:[AEJS]?DATE|DATETIME|YMDHMS|QYR|MOYR|WKYR)\d", form):
        moments = np.datetime64("1582-10-14") + np.round(numbers * 1e3).astype("m8[ms]")
    elif stata := re.match(r"%-?(?:t([cCdwmqhy])|d)", form):
        start, unit = np.datetime64("1960"), (stata[1] or "d").lower()
        if unit == "w":  # Stata gives every year 52 weeks.
            years = (start + (numbers // 52).astype("m8[Y]")).astype("M8[D]")
            moments = years + (numbers % 52 * 7).astype("m8[D]")
        else:
            size, step = _STATA_STEPS[unit]
            moments = start + ((numbers - 1960 * (unit == "y")) * size).astype(f"m8[{step}]")
    else:
        return None
    return pd.Series(moments.astype("M8[us]")), None


def _missing_codes(values: pd.Series, labels: Mapping[Any, str], ranges: Any) -> list[Any]:
    """The values, seen or only named, that lie in one of SPSS's ranges of missing codes."""
    if not ranges:
        return []
    single = (span["lo"] for span in ranges if span["lo"] == span["hi"])
    known = {*values.dropna().unique().tolist(), *labels, *single}
    return sorted(code for code in known if any(r["lo"] <= code <= r["hi"] for r in ranges))


def _codes_by_label(labels: Mapping[Any, str]) -> dict[str, Any]:
    """In the order of the codes. A label that several codes share is followed by each code."""
    keys = [text_key(label) for label in labels.values()]
    codes = {}
    for code, label in sorted(labels.items(), key=lambda item: (isinstance(item[0], str), item[0])):
        alone = tidy(label) and keys.count(text_key(label)) == 1
        whole = int(code) if isinstance(code, float) and code.is_integer() else code
        codes[tidy(label if alone else f"{label} ({whole})")] = whole
    return codes
