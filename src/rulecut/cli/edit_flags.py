"""The flags of `rulecut edit`, gathered in their order as the entries of the config's `edits`."""

import argparse
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from rulecut.cli.reader_flags import column_pair, listed

Edit = dict[str, Any]


def add_edit_flags(command: argparse.ArgumentParser) -> None:
    command.set_defaults(edits=[])

    def add(flag: str, record: Callable[[list[Edit], Any], None], **more: Any) -> None:
        class Recording(argparse.Action):
            def __call__(self, parser: Any, args: Any, value: Any, option: Any = None) -> None:
                try:
                    record(args.edits, value)
                except ValueError as error:
                    parser.error(f"{flag} {error}")

        command.add_argument(flag, action=Recording, default=argparse.SUPPRESS, **more)

    add("--rename", _rename, nargs="+", type=column_pair, metavar="N=NAME", help="name segments")
    add("--merge", _merge, nargs="+", metavar="N,N", help="join segments")
    add("--split", _split, metavar="N", help="split a segment, by its best question")
    add("--on", _detail("column", str), metavar="COL", help="... by its best on this column")
    add("--at", _detail("at", _value), metavar="V", help="... at this number, date or level")
    add("--move", _move, nargs=3, metavar=("COL", "OLD", "NEW"), help="move a threshold")
    add(
        "--round",
        lambda edits, loss: edits.append({"round": loss}),
        nargs="?",
        const=0.5,
        type=float,
        metavar="LOSS",
        help="round the thresholds, losing at most so many points of explained inertia (0.5)",
    )
    add("--first", _first, nargs="+", metavar="COL[=V]", help="ask these first, and grow the rest")
    command.add_argument("--candidate", type=int, metavar="N", help="take another segmentation")
    command.add_argument("-k", type=int, help="start from this number of segments")
    command.add_argument("--undo", action="count", default=0, help="take back the last edit")
    command.add_argument("--reset", action="store_true", help="take back all edits")


def _rename(edits: list[Edit], pairs: list[tuple[str, str]]) -> None:
    edits.append({"rename": {_value(segment): name for segment, name in pairs}})


def _merge(edits: list[Edit], words: list[str]) -> None:
    edits.append({"merge": [_value(word) for word in listed(words) or ()]})


def _split(edits: list[Edit], segment: str) -> None:
    edits.append({"split": _value(segment)})


def _detail(key: str, read: Callable[[str], Any]) -> Callable[[list[Edit], str], None]:
    def record(edits: list[Edit], text: str) -> None:
        if not edits or "split" not in edits[-1] or key in edits[-1]:
            raise ValueError("must follow a --split, once")
        edits[-1][key] = read(text)

    return record


def _move(edits: list[Edit], words: list[str]) -> None:
    edits.append({"move": words[0], "from": _value(words[1]), "to": _value(words[2])})


def _first(edits: list[Edit], words: list[str]) -> None:
    if not edits or "first" not in edits[-1]:
        edits.append({"first": []})
    for word in words:
        column, at = column_pair(word) if "=" in word else (word, None)
        edits[-1]["first"].append(column if at is None else {"column": column, "at": _value(at)})


def _value(text: str) -> Any:
    """A number where that loses nothing, so that the config reads well. 007 stays text."""
    for kind in (int, float):
        with suppress(ValueError):
            if str(number := kind(text)) == text and text not in ("nan", "inf", "-inf"):
                return number
    return text
