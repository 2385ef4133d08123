"""What is known about a column: its kind, its role, its levels and how a file spells them."""

import json
import re
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import pairwise
from typing import Any, Literal

import pandas as pd

Kind = Literal["numeric", "date", "nominal", "ordinal", "id", "constant", "text"]
Role = Literal[
    "active", "inertia_only", "rules_only", "describe", "aside", "class", "weight", "ignore"
]
Level = str | int | float | bool

USABLE_KINDS = ("numeric", "date", "nominal", "ordinal")
ATTRS_KEY = "rulecut"

_ID_WORDS = {"id", "uuid", "guid", "identifier"}
_ROW_NUMBER_NAMES = {"index", "row", "rownumber", "rowid", "rownum", "unnamed0"}


@dataclass(frozen=True)
class Notation:
    """How the source wrote a column, so that new rows and SQL can read it in the same way."""

    plain: bool = True
    """Whether its numbers and dates are as a program writes them, and not ``$1,200``."""
    decimal: str | None = None
    unit: str | None = None
    """The currency or percent sign."""
    fraction: bool = False
    """Whether a sheet shows the numbers as percentages, so that 12% is held as 0.12."""
    float32: bool = False
    time: Literal["clock", "duration"] | None = None
    """Whether the numbers are times of day or durations. Both are held as seconds."""
    dayfirst: bool | None = None
    counted_in: str | None = None
    """For dates that were numbers: ``year``, ``serial``, ``digits`` or ``unix``."""
    first_year: int = 1969
    """The first of the hundred years among which a year of two digits is read."""
    swapped: bool = False
    """Whether a spreadsheet had converted some dates with the day and the month swapped."""
    timezone: bool = False
    codes: dict[str, Any] = field(default_factory=dict)
    """The value behind each label of an SPSS or Stata file, or behind "35 or older"."""
    marks: tuple[str, ...] | None = None
    """The marks of a missing value that the user gave, whether or not they occur."""
    separator: str | None = None
    """The mark between the choices, if the cells list several."""
    whole_choices: tuple[str, ...] = ()
    """The choices that hold the separator themselves."""
    position: int | None = None
    """The column's place, if the header's first row has no name for it."""
    repeated: str | None = None
    """The name that the column shares with others in the header."""


_USUAL = Notation()


@dataclass(frozen=True)
class Column:
    """One column of a table. Saved trees hold these, so a new field needs a default."""

    name: str
    kind: Kind
    role: Role = "active"
    reason: str = ""
    """Why the column has this kind and role, as a short phrase."""
    levels: tuple[Level, ...] = ()
    """The levels, in their order if ordinal. Missing is not among them."""
    has_missing: bool = False
    edges: tuple[float, ...] = ()
    """For a binned number: level i holds ``edges[i-1] < x <= edges[i]``, used or not."""
    spellings: dict[str, list[str]] = field(default_factory=dict)
    """For each text level, the other ways in which the file wrote it."""
    missing_marks: tuple[str, ...] = ()
    """The texts that stood for a missing value in the file, as they were written."""
    notation: Notation = _USUAL
    unused: tuple[int, ...] = ()
    """The codes of the ordinal levels that no training row has. Empty bins are not among them."""
    header: str = ""
    """The name as the file writes it, where the reader trimmed or unwrapped it."""
    label: str = ""
    """The question or description that the file gives beside the name."""
    weight: float = 1.0
    """What the column's inertia is multiplied by."""
    derived: "Derivation | None" = None
    """How the values follow from the user's own columns, if this is not one of them."""
    alias: str = ""
    """What people are shown in place of the name: the codebook's word, or the file's label."""
    level_aliases: dict[str, str] = field(default_factory=dict)
    """What people are shown in place of a level or a code, by its text."""
    order: tuple[Level, ...] = ()
    """An ordinal's whole scale, with the levels that no row has."""
    given: tuple[str, ...] = ()
    """What the user decided, of ``kind``, ``order``, ``role``, ``missing`` and ``ignore``."""
    choice_role: Role | None = None
    """For lists of choices that are left as text, the role that each choice is to have."""
    loose: bool = False
    """Whether new cells are matched as the reader matches them. Formats 1 and 2 match exactly."""
    flag: bool = False
    """Whether the numbers 0 and 1 stand for no and yes."""
    passive: tuple[int, ...] = ()
    """The codes of the levels that do not count when rows are compared."""
    plain_levels: bool = False
    """Whether each level counts the same, and not by 1 / frequency as in the papers."""
    same_as: tuple[tuple[int, str, int], ...] = ()
    """Levels that another column repeats: the code here, that column, and the code there."""
    copy_of: str | None = None
    """For a copy that only the embedding sees, the column that it stands for."""
    prepared: bool = False
    """Whether the column went through `prepare`."""

    @property
    def title(self) -> str:
        """What a person should see for the column."""
        return self.alias or self.name

    @property
    def is_box(self) -> bool:
        """Whether it is a box to tick: named after its one answer, and empty otherwise."""
        answers = [str(level).strip() for level in self.levels]
        named = len(answers) == 1 and self.name.rstrip("] ").endswith(answers[0])
        return named and self.has_missing and self.kind == "nominal"

    def level_title(self, level: Level) -> str:
        """What a person should see for a level, or for a number that is a code."""
        whole = isinstance(level, float) and level.is_integer()
        return self.level_aliases.get(str(int(level) if whole else level), str(level))

    @property
    def is_categorical(self) -> bool:
        return self.kind in ("nominal", "ordinal")

    @property
    def all_marks(self) -> tuple[str, ...]:
        """The marks of a missing value in new rows."""
        given = self.notation.marks if self.loose else None
        return tuple(dict.fromkeys([*self.missing_marks, *(given or ())]))

    @property
    def is_dropped(self) -> bool:
        """Whether the user had it ignored, so that the frame does not hold it."""
        return "ignore" in self.given

    @property
    def has_text_levels(self) -> bool:
        return all(isinstance(level, str) for level in self.levels)

    @property
    def in_inertia(self) -> bool:
        return self.role in ("active", "inertia_only")

    @property
    def in_rules(self) -> bool:
        return self.role in ("active", "rules_only")

    def to_json(self) -> dict[str, Any]:
        """Few columns use the later fields, and pandas copies a frame's columns at each step."""
        own = {k: v for k, v in vars(self).items() if k not in _RARE or v != getattr(_BARE, k)}
        own["notation"] = {k: v for k, v in vars(self.notation).items() if v != getattr(_USUAL, k)}
        if self.derived:
            own["derived"] = vars(self.derived) | {
                "sources": [source.to_json() for source in self.derived.sources]
            }
        return json.loads(json.dumps(own))

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Column":
        own = {key: _frozen(value) for key, value in data.items()}
        notation = {key: _frozen(value) for key, value in own.pop("notation", {}).items()}
        own |= {new: notation.pop(old) for old, new in _MOVED.items() if old in notation}
        if own.get("derived"):
            own["derived"] = Derivation.from_json(own["derived"])
        return cls(**own, notation=Notation(**notation))


_MOVED = {"role": "choice_role"} | {
    name: name for name in ("order", "given", "flag", "passive", "same_as", "copy_of", "prepared")
}
"""The fields that formats 1 and 2 store among the notation."""
_RARE = {*_MOVED.values(), "alias", "level_aliases", "plain_levels", "loose"}


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


@dataclass(frozen=True)
class Derivation:
    """A column that is computed from others.

    A ``choice`` has the levels False and True. Its one source holds lists, and it is true where
    an item between two ``separator``, without the spaces around it, is among ``spellings``.
    It is missing where the source is.

    A ``mean`` is the mean of the sources that are known, summed in order, and is missing where
    none is. An ordinal source counts its levels from 1. Where a source's ``mirrors`` entry is a
    number, the item is reversed: it counts as that number less its value.
    """

    how: Literal["choice", "mean"]
    sources: tuple[Column, ...]
    separator: str = ""
    spellings: tuple[str, ...] = ()
    mirrors: tuple[float | None, ...] = ()

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Derivation":
        sources = tuple(map(Column.from_json, data["sources"]))
        spellings, mirrors = tuple(data["spellings"]), tuple(data["mirrors"])
        return cls(data["how"], sources, data["separator"], spellings, mirrors)


_BARE = Column("", "text")


def declared_columns(frame: pd.DataFrame) -> dict[str, Column]:
    """The decisions that ``read_table`` attached to a frame, by column name."""
    entries = frame.attrs.get(ATTRS_KEY, {}).get("columns", [])
    return {entry["name"]: Column.from_json(entry) for entry in entries}


def level_key(level: object) -> str:
    """What is left of a level when case and spacing are set aside."""
    return " ".join(str(level).split()).casefold()


def named_like_id(name: str) -> bool:
    """True for ``id``, ``customerID``, ``patient_id``, ``RowNumber``; not for ``paid``."""
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", name)
    words = [word.lower() for word in words]
    return bool(words) and (
        words[-1] in _ID_WORDS or words[0] == "id" or "".join(words) in _ROW_NUMBER_NAMES
    )


def bin_labels(edges: tuple[float, ...]) -> list[str]:
    """The names of the levels that ``edges`` cut a number into."""
    marks = [number_text(edge) for edge in edges]
    inner = [f"({low}, {high}]" for low, high in pairwise(marks)]
    return [f"≤ {marks[0]}", *inner, f"> {marks[-1]}"]


def quantity_text(column: Column, value: float) -> str:
    """A value of a numeric column as a person writes it. Times are held as seconds.

    Examples
    --------
    >>> [
    ...     quantity_text(Column("t", "numeric", notation=Notation(time=time)), 34_200)
    ...     for time in ("clock", "duration", None)
    ... ]
    ['09:30', '9 h 30 min', '34200']
    """
    time = column.notation.time
    if not time:
        return number_text(value)
    whole, seconds = divmod(Decimal(repr(abs(float(value)))), 60)
    hours, minutes = divmod(int(whole), 60)
    rest = number_text(float(seconds))
    if time == "clock":
        text = f"{hours:02}:{minutes:02}" + (f":{'0' * (seconds < 10)}{rest}" if seconds else "")
    else:
        parts = zip((*divmod(hours, 24), minutes, rest), ("d", "h", "min", "s"), strict=True)
        text = " ".join(f"{size} {unit}" for size, unit in parts if str(size) != "0") or "0 s"
    return "-" * bool(value < 0) + text


def number_text(value: float) -> str:
    """The shortest text that reads back as ``value``, without an exponent at everyday sizes."""
    if value != 0 and not 1e-9 <= abs(value) < 1e19:
        return repr(float(value))
    return format(Decimal(repr(float(value) + 0.0)).normalize(), "f")
