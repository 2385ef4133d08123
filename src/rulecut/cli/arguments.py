"""The commands and their flags. A flag that is not given is None, and leaves the default alone."""

import argparse
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

import rulecut
from rulecut.cli.edit_flags import add_edit_flags
from rulecut.cli.reader_flags import add_column_flags, add_file_flags, column_pair, listed
from rulecut.cluster.methods import METHODS, selectable, with_rules
from rulecut.core.passwords import redacted
from rulecut.tree.sql import DIALECTS

_SEGMENT_EXAMPLES = """examples:
  rulecut segment customers.xlsx --out segments
  rulecut segment telco.csv --out segments --describe Churn -k 4
  rulecut segment telco.csv --out leavers --target Churn
  rulecut segment orders.csv --out buyers --per "Customer ID"
  rulecut segment --out segments        (again, with segments/config.yaml)"""
_EDIT_EXAMPLES = """Edits apply in the order given. examples:
  rulecut edit segments --rename 0=Loyal 1="At risk"
  rulecut edit segments --candidate 2
  rulecut edit segments --merge 1,2
  rulecut edit segments --split 3 --on tenure --at 12
  rulecut edit segments --move spend 3870 4000
  rulecut edit segments --undo"""
_RUN_EXAMPLES = """examples:
  rulecut run customers.xlsx --out study --prepare
  rulecut run survey.csv --out study --clusters 2-8 --describe churn --order size=S,M,L
  rulecut run --out study        (again, with study/config.yaml)"""
_TABLE = "a CSV, TSV, Excel, Parquet, SPSS or Stata file"
_SOURCE = f"{_TABLE}, a folder of Parquet files, or a database's URL"


def parser() -> argparse.ArgumentParser:
    top = _Parser(
        prog="rulecut",
        description="Clusters that a person can read, with their price measured.",
        epilog="Start with: rulecut segment TABLE --out DIR",
    )
    top.add_argument("--version", action="version", version=rulecut.__version__)
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, **more: Any) -> argparse.ArgumentParser:
        return commands.add_parser(
            name,
            help=summary,
            description=f"{summary[0].upper()}{summary[1:]}.",
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,  # A short form would break when a flag is added.
            **more,
        )

    usage = "%(prog)s [TABLE] --out DIR [options]"
    summary = "divide your table into segments with short rules, and write a report"
    _segment(command("segment", summary, usage=usage, epilog=_SEGMENT_EXAMPLES))
    _edit(command("edit", "name, merge, split or adjust segments", epilog=_EDIT_EXAMPLES))
    _open(command("open", "choose and adjust segments in the browser"))
    _explain(command("explain", "find rules for labels that you already have"))
    _rules(command("rules", "print the rule of each cluster, as text, SQL or JSON"))
    _predict(command("predict", "put the rows of a new table into the clusters"))
    statuses = "The exit status is 0 if they still fit, 3 if they have drifted, and 1 on a fault."
    _drift(command("drift", "check whether the segments still fit new rows", epilog=statuses))
    _compare(command("compare", "measure how far apart two sets of segments or labels are"))
    summary = "run the full study of a table: every method and number of clusters"
    _run(command("run", summary, usage=usage, epilog=_RUN_EXAMPLES))
    return top


def _table_and_folder(command: argparse.ArgumentParser, table: str) -> None:
    add = command.add_argument
    add("table", nargs="?", metavar="TABLE", help=table)
    add("--out", required=True, type=Path, metavar="DIR", help="the folder for the results")
    add("--name", help="the table's name in the results (default: the file's)")
    add("--config", type=Path, metavar="FILE", help="settings in YAML; flags override them")


def _clustering(command: argparse.ArgumentParser, ks: str) -> Callable[..., argparse.Action]:
    """The flags that `segment` and `run` share. It returns the way to add more to their group."""
    add = command.add_argument_group("clustering").add_argument
    add("-k", type=int, help="the number of clusters to show (default: the suggested one)")
    add("--clusters", type=_k_range, metavar="LOW-HIGH", help=f"the numbers to try ({ks})")
    add(
        "--column-weight",
        dest="column_weights",
        nargs="+",
        action=_Weights,
        type=column_pair,
        metavar="COL=W",
        help="how much a column counts (1); 'q*' names several",
    )
    add("--as-is", nargs="+", action=_Listed, metavar="COL", help="columns to leave unprepared")
    add("--min-cluster-size", type=_size, metavar="N", help="rows, or a share (1%%)")
    add("--no-scale", dest="scale", action="store_false", default=None, help="keep numbers' units")
    add("--effort", type=float, metavar="X", help="how hard the tree search works")
    add("--max-depth", type=int, metavar="N", help="the most questions on a path of the search")
    add("--seed", type=int, metavar="N", help="of everything random (0)")
    _question(command)
    return add


def _question(command: argparse.ArgumentParser) -> None:
    add = command.add_argument_group("your question").add_argument
    add("--target", metavar="COL", help="the outcome in which the segments are to differ")
    add("--where", metavar="CONDITION", help="the rows to segment, as in 'Age > 30 and Sex = F'")
    add("--per", metavar="COL", help="roll a log up to one row for each value of this column")
    add(
        "--mean",
        dest="means",
        nargs="+",
        action=_Means,
        type=column_pair,
        metavar="NAME=a,b,-c",
        help="a scale of your own; a minus reverses an item",
    )
    for flag, meaning in {
        "--basis": "compare the rows on these columns only",
        "--assign-by": "the rules ask only about these, and rows are compared on the others",
        "--insist": "columns that count although they would be set aside",
    }.items():
        add(flag, nargs="+", action=_Listed, metavar="COL", help=meaning)
    _as_of(command)
    _show_rows(command)


def _show_rows(command: argparse.ArgumentParser) -> None:
    meaning = "let the pages and workbooks quote single rows, their ids and rare levels"
    command.add_argument("--show-rows", action="store_true", default=None, help=meaning)


def _database(command: argparse.ArgumentParser) -> Callable[..., argparse.Action]:
    group = command.add_argument_group("databases and large tables")
    add = group.add_mutually_exclusive_group().add_argument
    add("--table", dest="db_table", metavar="NAME", help="the database's table to read")
    add("--query", dest="db_query", metavar="SQL", help="a query that gives the rows")
    return group.add_argument


def _segment(command: argparse.ArgumentParser) -> None:
    _table_and_folder(command, _SOURCE)
    add = _clustering(command, "2-10")
    add("--method", choices=with_rules(selectable()), help="how the rules are found (search)")
    add_column_flags(command)
    add_file_flags(command)
    add = _database(command)
    add("--sample-rows", type=int, metavar="N", help="the rows of a large table that are searched")
    command.set_defaults(prepare=True, methods=None, replicates=None)


def _run(command: argparse.ArgumentParser) -> None:
    _table_and_folder(command, f"{_TABLE}, or a folder of Parquet files")
    add = _clustering(command, "2-15")
    add("--prepare", action="store_true", default=None, help="prepare columns as `segment` does")
    add("--methods", nargs="+", action="extend", metavar="M", help=", ".join(selectable()))
    add("--replicates", type=int, metavar="N", help="bootstrap refits of DIVCLUS-T (100)")
    add_column_flags(command)
    add_file_flags(command)

    add = command.add_argument_group("where it runs").add_argument
    add("--cores", type=_cores, metavar="N", help="cores to use (all)")
    add("--profile", metavar="P", help="local, slurm, generic, or your own Snakemake profile")
    add("--cache", type=Path, metavar="DIR", help="share costly stages with other result folders")
    add("--keep-going", action="store_true", help="finish the other tables if one fails")
    add("--verbose", action="store_true", help="show Snakemake's log")


def _results(command: argparse.ArgumentParser, what: str) -> None:
    command.add_argument("results", type=Path, metavar="DIR", help=what)
    command.add_argument("--dataset", metavar="NAME", help="needed if DIR holds several tables")


def _edit(command: argparse.ArgumentParser) -> None:
    _results(command, "the folder of the segments")
    add_edit_flags(command)


def _open(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("place", nargs="?", metavar="DIR_OR_TABLE", help="a results folder, or a table")
    add("--out", type=Path, metavar="DIR", help="the folder for a table's results (NAME-segments)")
    add("--dataset", metavar="NAME", help="needed if DIR holds several tables")
    add("--port", type=int, default=0, metavar="P", help="on this machine (default: a free one)")
    add("--no-browser", action="store_true", help="only print the page's address")


def _explain(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("table", metavar="TABLE", help=_TABLE)
    add("--labels", required=True, metavar="COLUMN_OR_FILE", help="where the labels are")
    add("--out", required=True, type=Path, metavar="DIR", help="the folder for the results")
    add("--labels-column", metavar="COL", help="the column, if the file of labels has several")
    add("--max-rules", type=int, metavar="N", help="default: as many as help on held-out rows")
    add("--seed", type=int, default=0, metavar="N", help="of everything random (0)")
    _show_rows(command)
    add_column_flags(command)
    add_file_flags(command)


def _tree_choice(command: argparse.ArgumentParser) -> None:
    _results(command, "a results folder, or a saved tree")
    add = command.add_argument
    add("-k", type=int, help="the number of clusters (default: as in the report)")
    add("--method", choices=with_rules(METHODS), help="default: as in the report")


def _rules(command: argparse.ArgumentParser) -> None:
    _tree_choice(command)
    add = command.add_argument
    add("--format", choices=("text", "sql", "json"), default="text", help="default: text")
    add("--complete", action="store_true", help="also say where new levels and missing values go")
    add("--dialect", choices=DIALECTS, help="the database that the SQL is for")
    add("--names", action="store_true", help="the SQL gives the clusters' names, not their numbers")
    add("--fold-names", action="store_true", help="the database's table was made without quotes")
    add("--table", metavar="NAME", help="give a whole query on this table, and not an expression")
    add("--id", metavar="COL", help="the query's column of ids (default: as in training)")
    meaning = "what the database calls a column"
    add("--columns", nargs="+", action=_Pairs, type=column_pair, metavar="COL=NAME", help=meaning)
    _as_of(command)


def _as_of(command: argparse.ArgumentParser) -> None:
    meaning = "the day that a log's recency counts from (default: its last)"
    command.add_argument("--as-of", metavar="DATE", help=meaning)


def _new_table(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("table", metavar="NEW_TABLE", help=f"{_SOURCE}; its columns are matched by name")
    add("--id", metavar="COL", help="the column that names the rows (default: as in training)")
    _as_of(command)


def _predict(command: argparse.ArgumentParser) -> None:
    _tree_choice(command)
    _new_table(command)
    add = command.add_mutually_exclusive_group(required=True).add_argument
    add("--out", type=Path, metavar="FILE", help=".csv, .tsv, .xlsx or .parquet")
    add("--into", metavar="NEW_TABLE", help="label the rows inside the database, as this table")
    add_file_flags(command)
    add = _database(command)
    add("--replace", action="store_true", help="let --into replace a table that exists")


def _drift(command: argparse.ArgumentParser) -> None:
    _results(command, "the folder of the segments")
    _new_table(command)
    command.add_argument("--out", type=Path, metavar="FILE", help="the page (DIR/drift.html)")
    _show_rows(command)
    add_file_flags(command)
    _database(command)


def _compare(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add(
        "a",
        type=Path,
        metavar="A",
        help="a results folder, or a table of labels and ids",
    )
    add("b", type=Path, metavar="B", help="another, with the same ids in any order")
    add("-k", type=int, help="the number of clusters, in a file that has labels for several")
    add("--column", metavar="COL", help="the column of labels in both files")
    add("--column-a", metavar="COL", help="the column of labels in A")
    add("--column-b", metavar="COL", help="the column of labels in B")
    ids = command.add_mutually_exclusive_group().add_argument
    ids("--id", metavar="COL", help="the column of ids in both files")
    ids("--no-id", dest="id", action="store_false", default=None, help="pair the rows by position")
    add("--common", action="store_true", help="compare the ids in both, and count the others apart")
    add("--out", type=Path, metavar="FILE", help="write the rows that move here, not to the screen")
    add_file_flags(command)


def _k_range(text: str) -> dict[str, int]:
    match = re.fullmatch(r"\s*(\d+)\s*(?:(?:[-–:]|\.\.)\s*(\d+)\s*)?", text)
    if not match:
        raise argparse.ArgumentTypeError(f"expected a range such as 2-15, or one K, not {text!r}")
    return {"min": int(match[1]), "max": int(match[2] or match[1])}


def _size(text: str) -> float:
    if not re.fullmatch(r"\d*\.?\d+|\d{0,2}(\.\d+)?(?<=\d)%", text):
        raise argparse.ArgumentTypeError(
            f"expected rows or a share, as 50, 0.02 or 2%, not {text!r}"
        )
    return float(text[:-1]) / 100 if text.endswith("%") else float(text)


def _cores(text: str) -> str:
    if text != "all" and not (text.isdecimal() and int(text) > 0):
        raise argparse.ArgumentTypeError(f"expected a count from 1, or 'all', not {text!r}")
    return text


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """The message may repeat a database's URL, but never its password."""
        super().error(redacted(message))


class _Weights(argparse.Action):
    def __call__(self, parser: Any, args: Any, pairs: Any, flag: Any = None) -> None:
        weights = getattr(args, self.dest) or {}
        for column, text in pairs:
            try:
                weights[column] = float(text)
            except ValueError:
                parser.error(f"{flag}: the weight of {column!r} must be a number, not {text!r}")
        setattr(args, self.dest, weights)


class _Pairs(argparse.Action):
    def __call__(self, parser: Any, args: Any, pairs: Any, flag: Any = None) -> None:
        setattr(args, self.dest, (getattr(args, self.dest) or {}) | dict(pairs))


class _Means(_Pairs):
    def __call__(self, parser: Any, args: Any, pairs: Any, flag: Any = None) -> None:
        super().__call__(parser, args, [(name, listed([items])) for name, items in pairs])


class _Listed(argparse.Action):
    def __call__(self, parser: Any, args: Any, words: Any, flag: Any = None) -> None:
        setattr(args, self.dest, [*(getattr(args, self.dest) or ()), *(listed(words) or ())])
