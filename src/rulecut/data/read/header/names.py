"""The name of each column, from the header's rows or the user's list."""

from collections import Counter
from collections.abc import Sequence

from rulecut.core.errors import RulecutError
from rulecut.core.options import option
from rulecut.core.phrases import counted, listing
from rulecut.data import notices
from rulecut.data.read.grid.cells import About
from rulecut.data.read.grid.untyped import Row
from rulecut.data.read.header.surveys import is_import_id, is_placeholder, is_unnamed
from rulecut.data.written.spelling import tidy


def header_names(
    rows: list[Row], positions: list[int], given: list[str] | None, said: list[str]
) -> dict[str, About]:
    """The columns at these positions, by name. The rows below the first give their labels."""
    top = [_unwrapped(cell) for cell in rows[0]] if rows else []
    names, about, question = [], [], ""
    for j in positions:
        name, written = (top[j], rows[0][j]) if rows else ("", "")
        below = [_unwrapped(row[j]) for row in rows[1:] if j < len(row)]
        label = " - ".join(x for x in below if x and not is_import_id(x) and not is_placeholder(x))
        own = About(j, label=label, titled=any(map(is_import_id, below)))
        if label and is_unnamed(name):
            name = " - ".join(filter(None, [question, label]))
            own.note(position=j)
        elif label and _spans(top, rows[1], j):
            name, question = f"{name} - {label}", name
        elif name:
            question = name
        if given is None and name != written and written.strip() and not is_unnamed(written):
            own.header = written
        names.append(given[j] if given else name or f"column_{j + 1}")
        about.append(own)
    return dict(zip(number_repeats(names, about, said), about, strict=True))


def number_repeats(names: list[str], about: list[About], said: list[str]) -> list[str]:
    """Names that differ: a second ``Other`` becomes ``Other.1``, as in pandas."""
    counts, taken = Counter(names), set(names)
    written = Counter(own.header or name for name, own in zip(names, about, strict=True))
    seen: Counter[str] = Counter()
    unique = []
    for name, own in zip(names, about, strict=True):
        new = name
        while seen[name] and new in taken:
            new = f"{name}.{seen[name]}"
            seen[name] += new in taken
        if counts[name] > 1:
            own.note(repeated=name)
            if new != name:
                own.header = (own.header or name) * (written[own.header or name] == 1)
        seen[name] += 1
        taken.add(new)
        unique.append(new)
    if numbered := [new for new, name in zip(unique, names, strict=True) if new != name]:
        said.append(notices.names_numbered(numbered))
    return unique


def check_names(names: Sequence[str], fewest: int, most: int) -> None:
    if not fewest <= len(names) <= most:
        raise RulecutError(
            f"The file has {counted(fewest, 'column')}, but {counted(len(names), 'name')} "
            f"were given ({option('names')})."
        )
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise RulecutError(f"{option('names')} repeats {listing(repeated)}. Names must differ.")


def _unwrapped(cell: str) -> str:
    return " ".join(tidy(cell).splitlines())


def _spans(top: Row, second: Row, j: int) -> bool:
    """Whether the question in column ``j`` goes on above the next column's choice."""
    return (
        j + 1 < min(len(top), len(second)) and is_unnamed(top[j + 1]) and bool(tidy(second[j + 1]))
    )
