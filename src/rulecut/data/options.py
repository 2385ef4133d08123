"""The options with which a table is read, each declared once.

An option's keyword, type check, flag, schema entry and help all follow from its field below.
The command line and the Snakefile load this module, so it imports nothing heavy.
"""

import codecs
import inspect
import os
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import Field, dataclass, field, fields
from numbers import Integral
from typing import Any, Concatenate, Literal, ParamSpec, Self, TypeVar, cast

from rulecut.core.errors import RulecutError
from rulecut.core.options import option
from rulecut.core.phrases import choices

KINDS = ("numeric", "date", "nominal", "ordinal", "id", "text")
WHITESPACE = "whitespace"
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "space": " "}
_PANDAS_NAMES = {
    "sep": "separator",
    "delimiter": "separator",
    "na_values": "missing",
    "index_col": "id",
    "usecols": "use",
    "dtype": "kinds",
}


@dataclass(frozen=True)
class Shape:
    """The sort of value that an option takes."""

    words: str
    """What completes "This option takes"."""
    schema: dict[str, Any]
    check: Callable[[Any], Any]
    """Gives the value in its usual form, or raises TypeError or ValueError."""
    from_text: Callable[[Any], Any] = str
    """The value from a flag's text, or from its items if the value may be a list."""
    each: "Shape | None" = None
    """For a mapping from columns, the shape of each value."""


def _require(value: Any, holds: bool) -> Any:
    if not holds:
        raise ValueError
    return value


def _is_count(value: Any) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)


def _items(value: Any) -> list[Any]:
    """A list of single values, from several or from one."""
    several = isinstance(value, Iterable) and not isinstance(value, str | bytes)
    items = list(value) if several else [] if value is None else [value]
    nested = any(isinstance(item, list | Set | Mapping) or callable(item) for item in items)
    return _require(items, not nested and not isinstance(value, Mapping))


def _sequence(value: Any) -> list[Any]:
    return _require(_items(value), not isinstance(value, set | frozenset))


def _columns(value: Any) -> list[str]:
    return [str(_require(name, not isinstance(name, bool))) for name in _items(value)]


def _column(value: Any) -> str | None:
    names = _columns(value)
    return next(iter(_require(names, len(names) <= 1)), None)


def _separator(value: Any) -> str:
    mark = _SEPARATOR_NAMES.get(_require(value, isinstance(value, str)), value)
    single = len(mark) == 1 and mark.isascii() and mark not in '"\r\n'
    return _require(mark, single or mark == WHITESPACE)


def _encoding(value: Any) -> str:
    try:
        "".encode(value)
    except LookupError:
        raise RulecutError(
            f"{option('encoding', value)} is unknown. Usual ones are utf-8, utf-16 and cp1252."
        ) from None
    return codecs.lookup(value).name


def _kind(value: Any) -> str:
    if _require(value, isinstance(value, str)) not in KINDS:
        raise RulecutError(f"{option('kinds')}: {value!r} is no kind. {choices(value, KINDS)}")
    return value


def _bins(value: Any) -> int | list[float]:
    _require(value, not isinstance(value, str | bool))
    return int(value) if _is_count(value) else [float(edge) for edge in _items(value)]


def _bins_from_text(items: list[str]) -> int | list[float]:
    count = len(items) == 1 and items[0].isdecimal()
    return int(items[0]) if count else [float(edge) for edge in items if edge]


def _texts_or_file(value: Any) -> Any:
    def holds_texts(item: Any) -> bool:
        if isinstance(item, Mapping | list):
            return all(map(holds_texts, item.values() if isinstance(item, Mapping) else item))
        return isinstance(item, str)

    return _require(value, holds_texts(value)) if isinstance(value, Mapping) else os.fspath(value)


def _count(least: int) -> Shape:
    return Shape(
        f"a count from {least}",
        {"type": ["integer", "null"], "minimum": least},
        lambda value: int(_require(value, _is_count(value) and value >= least)),
        int,
    )


def _by_column(each: Shape) -> Shape:
    def check(value: Any) -> dict[Any, Any]:
        _require(value, isinstance(value, Mapping))
        return {column: each.check(item) for column, item in value.items()}

    schema = {"type": "object", "additionalProperties": each.schema}
    return Shape(f"{each.words} for each column by name", schema, check, each=each)


_TEXT = {"type": ["string", "null"]}
_TEXTS = {"type": "array", "items": {"type": "string"}}
_SWITCH = Shape(
    "true or false", {"type": ["boolean", "null"]}, lambda x: _require(x, isinstance(x, bool))
)
_SHEET = Shape(
    "a sheet's name or position",
    {"type": ["string", "integer", "null"]},
    lambda value: _require(value, isinstance(value, str) or _is_count(value)),
    # A year is likelier a sheet's name than its position.
    lambda text: int(text) if text.isdecimal() and len(text) < 3 else text,
)
_SEPARATOR = Shape("one ASCII character, 'tab' or 'whitespace'", _TEXT, _separator)
_ENCODING = Shape("the name of an encoding", _TEXT, _encoding)
_DECIMAL = Shape("'.' or ','", _TEXT, lambda value: _require(value, value in (".", ",")))
_NAMES = Shape("a list of names", _TEXTS, lambda x: [*map(str, _sequence(x))] or None, list)
_COLUMNS = Shape("a list of columns", _TEXTS, _columns, list)
_COLUMN = Shape("one column", _TEXT, _column)
_ID = Shape(
    "one column, or false",
    {"type": ["boolean", "string", "null"], "not": {"const": True}}
    | {"description": "a column or false"},
    lambda value: False if value is False else _column(value),
)
_FILE = Shape(
    "a file, or a mapping that holds texts", {"type": ["string", "object", "null"]}, _texts_or_file
)
_KINDS = _by_column(Shape("a kind", {"type": "string", "enum": list(KINDS)}, _kind, str.lower))
_ORDERS = _by_column(Shape("a list of levels", {"type": "array"}, _sequence, list))
_MARKS = _by_column(
    Shape("a list of marks", {"type": "array"}, lambda x: x if x is None else _items(x), list)
)
_BINS = _by_column(
    Shape(
        "a count of bins or increasing edges",
        {"type": ["integer", "array"], "items": {"type": "number"}},
        _bins,
        _bins_from_text,
    )
)


def _declare(shape: Shape, metavar: str, text: str, *, off: str = "", default: Any = None) -> Any:
    """``text`` is the help. ``off`` is that of a second flag, which sets the option to False."""
    about = {"shape": shape, "metavar": metavar, "help": text, "off": off}
    return field(default=default, metadata=about)


@dataclass(kw_only=True)
class _Checked:
    def __post_init__(self) -> None:
        for declared in fields(self):
            shape, value = declared.metadata["shape"], getattr(self, declared.name)
            try:
                setattr(self, declared.name, None if value is None else shape.check(value))
            except RulecutError:
                raise
            except (TypeError, ValueError):
                shown = textwrap.shorten(repr(value), 80, placeholder=" …")
                raise RulecutError(
                    f"{option(declared.name)} takes {shape.words}, not {shown}."
                ) from None

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        """The checked options, from a caller's keywords."""
        known = [declared.name for declared in fields(cls)]
        for name in given:
            if name not in known:
                advice = choices(_PANDAS_NAMES.get(name, name), known)
                raise RulecutError(f"There is no option {name!r}. {advice}")
        return cls(**given)


@dataclass(kw_only=True)
class _Notation(_Checked):
    decimal: str | None = _declare(_DECIMAL, "CHAR", "the decimal mark, '.' or ','")
    dayfirst: bool | None = _declare(
        _SWITCH, "", "01/02/2024 is 1 February", off="01/02/2024 is 2 January"
    )


@dataclass(kw_only=True)
class FileOptions(_Notation):
    """How a file is laid out and writes its values. None leaves the matter to the reader."""

    sheet: str | int | None = _declare(_SHEET, "SHEET", "a sheet's name, or its position from 1")
    separator: str | None = _declare(
        _SEPARATOR, "CHAR", "what stands between cells: one character, 'tab' or 'whitespace'"
    )
    encoding: str | None = _declare(_ENCODING, "NAME", "the text's encoding, such as cp1252")
    header: bool | None = _declare(
        _SWITCH, "", "the first row holds the columns' names", off="the first row is data"
    )
    header_rows: int | None = _declare(
        _count(1), "N", "the rows that the header takes, as in a survey's export"
    )
    skip_rows: int | None = _declare(_count(0), "N", "the lines above the table")
    names: Sequence[str] | None = _declare(
        _NAMES, "COL", "names for all the columns, in a file that has none or in place of its own"
    )


@dataclass(kw_only=True)
class ColumnOptions(_Notation):
    """What the columns hold and what they are for. A pattern such as ``q*`` names several."""

    id: str | Literal[False] | None = _declare(
        _ID, "COL", "the column that names the rows", off="number the rows instead"
    )
    use: Sequence[str] | None = _declare(_COLUMNS, "COL", "the only columns that form clusters")
    ignore: Sequence[str] = _declare(
        _COLUMNS, "COL", "columns to leave out, which are not stored either", default=()
    )
    describe: Sequence[str] = _declare(
        _COLUMNS, "COL", "columns that describe clusters without forming them", default=()
    )
    inertia_only: Sequence[str] = _declare(
        _COLUMNS, "COL", "columns that count, but may not appear in rules", default=()
    )
    rules_only: Sequence[str] = _declare(
        _COLUMNS, "COL", "columns that may appear in rules, but do not count", default=()
    )
    class_column: str | None = _declare(
        _COLUMN, "COL", "known classes to compare the clusters with"
    )
    weight: str | None = _declare(_COLUMN, "COL", "the column of row weights")
    kinds: Mapping[str, str] | None = _declare(
        _KINDS, "COL=KIND", f"a column's kind: {', '.join(KINDS)}; * is the others in use"
    )
    orders: Mapping[str, Sequence[Any]] | None = _declare(
        _ORDERS, "COL=A,B,C", "a column's levels from lowest to highest, which make it ordinal"
    )
    bins: Mapping[str, Sequence[float] | int] | None = _declare(
        _BINS, "COL=30,60", "edges at which to cut a number, or a count of equally full bins"
    )
    missing: Mapping[str, Sequence[Any]] | None = _declare(
        _MARKS, "COL=A,B", "a column's marks of a missing value; * is the other columns"
    )
    codebook: str | os.PathLike[str] | Mapping[str, Any] | None = _declare(  # noqa: RUF009
        _FILE, "FILE", "what columns and their codes are called: a CSV, Excel or YAML file"
    )
    scales: str | os.PathLike[str] | Mapping[str, Any] | None = _declare(  # noqa: RUF009
        _FILE, "FILE", "more answer scales to recognise, as a YAML file"
    )


@dataclass(kw_only=True)
class ReadOptions(ColumnOptions, FileOptions):
    """All the options of `read_table`."""


FILE_OPTIONS: tuple[Field[Any], ...] = fields(FileOptions)
COLUMN_OPTIONS = tuple(item for item in fields(ReadOptions) if item not in FILE_OPTIONS)


def schema_entries() -> dict[str, dict[str, Any]]:
    """The JSON Schema of each option, by its key in a catalogue entry."""
    return {item.name: item.metadata["shape"].schema for item in fields(ReadOptions)}


_P = ParamSpec("_P")
_Source = TypeVar("_Source")
_Result = TypeVar("_Result")


def takes(
    options: Callable[_P, _Checked],
) -> Callable[
    [Callable[Concatenate[_Source, ...], _Result]], Callable[Concatenate[_Source, _P], _Result]
]:
    """Spell out a function's ``**options`` in its signature, and at ``{options}`` in its help."""

    def spell_out(function: Any) -> Any:
        own = inspect.signature(function)
        first, *_, others = own.parameters.values()
        keywords = inspect.signature(options).parameters.values()
        function.__signature__ = own.replace(parameters=[first, *keywords, others])
        entries = "\n".join(map(_numpydoc, fields(cast(Any, options))))
        function.__doc__ = inspect.cleandoc(function.__doc__ or "").replace("{options}", entries)
        return function

    return spell_out


def _numpydoc(declared: Field[Any]) -> str:
    about = declared.metadata
    text = f"{about['help'][0].upper()}{about['help'][1:]}."
    off = f" If false, {about['off']}." if about["off"] else ""
    return f"{declared.name} : {about['shape'].words}, optional\n    {text}{off}"
