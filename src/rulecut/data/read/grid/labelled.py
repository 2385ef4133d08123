"""SPSS and Stata files, which declare labels for their columns and values, and missing codes."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from rulecut.core.errors import RulecutError
from rulecut.core.limits import check_cells
from rulecut.core.options import option
from rulecut.core.phrases import listing
from rulecut.data.options import FileOptions
from rulecut.data.read.grid.frames import stored_grid
from rulecut.data.read.grid.untyped import Grid, Wanted, check_width
from rulecut.data.written.spelling import cell_text, text_key, tidy


def read_labelled(path: Path, program: str, options: FileOptions, wanted: Wanted) -> Grid:
    frame, meta = _load(path, program, options.encoding, wanted)
    grid = stored_grid(frame, program, options, wanted)
    declared, ordered = [], []
    for name, own in zip(grid.data, meta.column_names, strict=True):
        values, about = grid.data[name].infer_objects(), grid.about[name]
        about.label = tidy(meta.column_names_to_labels.get(own) or "")
        labels = dict(meta.variable_value_labels.get(own, {}))
        missing = _missing_codes(values, labels, meta.missing_ranges.get(own, ()))
        if (absent := values.isin(missing)).any():
            values = values.mask(absent)
            declared.append(name)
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
        grid.notices.append(
            f"The codes that the file declares missing are read so in {listing(declared)}."
        )
    if ordered and wanted is None:
        grid.notices.append(
            f"The labels of {listing(ordered)} are taken to rise with their codes. For labels "
            f"that have no order, pass {option('kinds', {ordered[0]: 'nominal'})}."
        )
    return grid


def _load(path: Path, program: str, encoding: str | None, wanted: Wanted) -> tuple[Any, Any]:
    try:
        import pyreadstat
    except ImportError:
        raise RulecutError(
            f"This is a file of {program}. To read it, run: pip install 'rulecut[spss]'"
        ) from None
    read: Any = pyreadstat.read_sav if program == "SPSS" else pyreadstat.read_dta
    try:
        _, meta = read(path, metadataonly=True, encoding=encoding)
        check_width(meta.number_columns, wanted)
        check_cells(meta.number_rows or 0, meta.number_columns)
        return read(
            path, user_missing=program == "SPSS", dates_as_pandas_datetime=True, encoding=encoding
        )
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise RulecutError(
            f"The {program} file cannot be read ({error}). It may be damaged or cut short, or "
            f"need {option('encoding')}."
        ) from None


def _missing_codes(values: pd.Series, labels: Mapping[Any, str], ranges: Any) -> list[Any]:
    """The values, seen or only named, that lie in one of SPSS's ranges of missing codes."""
    if not ranges or values.dtype.kind == "M":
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
