"""One transaction in a database, whose faults become messages that hold no password."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self, TypeVar

import pyarrow as pa

from rulecut.core.errors import RulecutError
from rulecut.core.options import option
from rulecut.core.phrases import choices, listing
from rulecut.sources.database.address import Address
from rulecut.tree.sql import DIALECT_TITLES

T = TypeVar("T")

CONNECT_SECONDS = 15
NAIVE, ZONED = pa.timestamp("us"), pa.timestamp("us", "UTC")
FINITE = (
    "CASE WHEN {} = 'infinity' THEN '9999-12-31' WHEN {} = '-infinity' THEN '0001-01-02' "
    "ELSE {} END"
)
MICROS = "CAST(DATE_PART('epoch', {}) * 1000000 AS BIGINT)"
_FETCHED_CELLS = 2**17
"""Python's objects take many times the room of Arrow's, so few are held at once."""


@dataclass(frozen=True)
class Field:
    """A column, and how to fetch it."""

    name: str
    type: pa.DataType
    """A float32 is fetched as such, and then given as the double that it prints as."""
    expression: str = "{}"
    """The SQL to select, with braces for the column."""
    foreign: bool = False
    """Whether a tree's SQL cannot read the column's own type, and needs ``expression`` too."""


class Entry(NamedTuple):
    """A table or a view."""

    schema: str
    name: str
    visible: bool
    """Whether its name is enough, without the schema."""
    is_table: bool


class Connection(ABC):
    """All that it reads is from one moment. What it writes is lost unless it is committed."""

    quote_mark: ClassVar[str] = '"'
    ignores_case: ClassVar[bool] = False
    """Whether two tables' names that differ only in case are the same."""
    unusual: ClassVar[str] = "TRIM({}, '0123456789.-: ') <> ''"
    """Whether a text has any sign that plain numbers and dates lack."""
    catalogue: ClassVar[str]
    """A query for the fields of each `Entry`."""
    schemas: ClassVar[str]

    def __init__(self, address: Address, *, writing: bool = False) -> None:
        self.address, self.writing = address, writing
        self.title = DIALECT_TITLES[address.dialect]
        self.link: Any = None
        self.link = self.attempt(self.connect)
        try:
            for statement in self.opening():
                self.run(statement)
        except BaseException:
            self.close()
            raise

    @abstractmethod
    def connect(self) -> Any:
        """The driver's own connection, which starts no transaction by itself."""

    @abstractmethod
    def opening(self) -> list[str]:
        """The statements that set up the session and begin the transaction."""

    @abstractmethod
    def fields(self, relation: str) -> list[Field]:
        """The columns of what `relation` gave."""

    def is_lost(self) -> bool:
        return False

    def cursor(self) -> Any:
        """One that fetches rows only as they are asked for."""
        return self.link.cursor()

    def release(self, cursor: Any) -> None:
        cursor.close()

    def missing_driver(self, package: str) -> RulecutError:
        extra = self.address.dialect
        return RulecutError(
            f"{self.title} needs the package {package}, which comes with rulecut[{extra}]. In the "
            f'folder that you installed rulecut from, run: pip install ".[{extra}]"'
        )

    def attempt(self, action: Callable[..., T], *arguments: Any) -> T:
        """Call the driver. Our error is raised after the driver's is over, so as not to hold it."""
        try:
            return action(*arguments)
        except RulecutError as error:
            message = str(error)
        except Exception as error:  # Drivers also let through the errors of sockets and codecs.
            message = self._explained(error)
        raise RulecutError(message)

    def _explained(self, error: Exception) -> str:
        words = str(error.args[-1] if error.args else "") or type(error).__name__
        # What follows the first paragraph quotes the statement, which is ours.
        cause = " ".join(self.address.hidden(words).split("\nLINE ")[0].split()).rstrip(".")
        where = self.address.shown
        if self.link is None:
            return f"Cannot open {where}: {cause}."
        if self.is_lost():
            outcome = "no table was left half written" if self.writing else "no result is given"
            return f"The connection to {where} was lost, and {outcome}: {cause}. Run again."
        return f"{self.title} gave an error in {where}: {cause}."

    def run(self, sql: str) -> list[tuple[Any, ...]]:
        """For statements that give few rows or none."""
        return self.attempt(self._run, sql)

    def _run(self, sql: str) -> list[tuple[Any, ...]]:
        cursor = self._executed(sql)
        return list(cursor.fetchall()) if cursor.description else []

    def _executed(self, sql: str) -> Any:
        cursor = self.link.cursor()
        cursor.execute(sql)
        return cursor

    def describe(self, relation: str, selected: str = "*") -> Sequence[Any]:
        """The driver's description of each column."""
        probe = f"SELECT {selected} FROM {relation} LIMIT 0"
        described = self.attempt(self._executed, probe).description or []
        counts = Counter(column[0] for column in described)
        if repeated := [name for name, count in counts.items() if count > 1]:
            raise RulecutError(f"The query gives {listing(repeated)} twice. Rename one with AS.")
        return described

    def quoted(self, *names: str) -> str:
        mark = self.quote_mark
        return ".".join(mark + name.replace(mark, 2 * mark) + mark for name in names)

    def selected(self, field: Field) -> str:
        return field.expression.replace("{}", self.quoted(field.name))

    def entries(self) -> list[Entry]:
        return sorted(Entry(*row) for row in self.run(self.catalogue))

    def find(self, table: str) -> Entry:
        """A name is only ever looked up, so it may hold any sign. A schema may precede it."""
        entries = self.entries()
        for key in (str, str.casefold):
            for found in (
                [entry for entry in entries if entry.visible and key(entry.name) == key(table)],
                [entry for entry in entries if key(f"{entry.schema}.{entry.name}") == key(table)],
            ):
                if len(found) == 1:
                    return found[0]
        advice = self._known(table)
        raise RulecutError(f"{self.address.shown} has no table {table!r}. {advice}")

    def _known(self, table: str) -> str:
        names = [e.name if e.visible else f"{e.schema}.{e.name}" for e in self.entries()]
        return choices(table, names) if names else "It shows this user no tables."

    def relation(self, table: str | None, query: str | None) -> str:
        """What follows FROM."""
        if (table is None) == (query is None):
            known = "" if table is not None else f" {self._known('')}"
            raise RulecutError(
                f"Say which rows of {self.address.shown} to use, with either {option('table')} "
                f"or {option('query')}.{known}"
            )
        if query is not None:
            statement = query.rstrip("; \t\r\n")
            return f"(\n{statement}\n) AS queried"
        return self.quoted(*self.find(str(table))[:2])

    def batches(self, sql: str, schema: pa.Schema) -> Iterator[pa.RecordBatch]:
        cursor = self.attempt(self.cursor)
        try:
            self.attempt(cursor.execute, sql)
            while rows := self.attempt(cursor.fetchmany, max(1, _FETCHED_CELLS // len(schema))):
                columns = zip(zip(*rows, strict=True), schema.types, strict=True)
                arrays = [self.attempt(self.array, cells, kind) for cells, kind in columns]
                yield pa.record_batch(arrays, schema=schema)
        finally:
            with suppress(RulecutError):
                self.attempt(self.release, cursor)

    def array(self, cells: Sequence[Any], kind: pa.DataType) -> pa.Array:
        """Bytes become hexadecimal text, and so may serve as ids."""
        if kind == pa.string() and not set(map(type, cells)) <= {str, type(None)}:
            cells = [c if c is None else c.hex() if type(c) is bytes else str(c) for c in cells]
        return pa.array(cells, kind)

    def create(self, target: Sequence[str], select: str, replacing: bool) -> None:
        """Make a table of a query's rows, as part of the transaction."""
        if replacing:
            self.run(f"DROP TABLE {self.quoted(*target)}")
        self.run(f"CREATE TABLE {self.quoted(*target)} AS {select}")

    def close(self) -> None:
        with suppress(RulecutError):
            self.attempt(self.link.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def exact_number(name: str, digits: int | None, scale: int | None, double: str) -> Field:
    """A NUMERIC column. Whole numbers keep all their digits, because they may be ids."""
    if scale == 0 and digits and digits <= 38:
        return Field(name, pa.int64() if digits <= 18 else pa.decimal128(38, 0))
    return Field(name, pa.float64(), f"CAST({{}} AS {double})")
