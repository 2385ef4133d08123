"""The commands and their flags. A flag that is not given is None, and leaves the default alone."""

import argparse
import re
from importlib import metadata
from pathlib import Path
from typing import Any

from rulecut.cli.reader_flags import add_column_flags, add_file_flags
from rulecut.methods import METHODS, TREE_METHODS

_RUN_EXAMPLES = """examples:
  rulecut run customers.xlsx --out segments
  rulecut run survey.csv --out groups --clusters 2-8 --describe churn --order size=S,M,L
  rulecut run --out segments        (again, with segments/config.yaml)"""


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="rulecut",
        description="Clusters that a person can read, with their price measured.",
        epilog="Start with: rulecut run TABLE --out DIR",
    )
    top.add_argument("--version", action="version", version=metadata.version("rulecut"))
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
    _run(command("run", "cluster a table, and write a report", usage=usage, epilog=_RUN_EXAMPLES))
    _rules(command("rules", "print the rule of each cluster, as text, SQL or JSON"))
    _predict(command("predict", "put the rows of a new table into the clusters"))
    _compare(command("compare", "measure how far apart two files of labels are"))
    return top


def _run(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("table", nargs="?", type=Path, metavar="TABLE", help="a CSV, TSV, Excel or Parquet file")
    add("--out", required=True, type=Path, metavar="DIR", help="the folder for the results")
    add("--name", help="the table's name in the results (default: the file's)")
    add("--config", type=Path, metavar="FILE", help="settings in YAML; flags override them")

    add = command.add_argument_group("clustering").add_argument
    add("--clusters", type=_k_range, metavar="LOW-HIGH", help="a range of K, or one K (2-15)")
    add("--methods", nargs="+", action="extend", metavar="M", help=f"any of {', '.join(METHODS)}")
    add("--min-cluster-size", type=_size, metavar="N", help="rows, or a share (1%%)")
    add("--no-scale", dest="scale", action="store_false", default=None, help="keep numbers' units")
    add("--effort", type=float, metavar="X", help="how hard the tree search works (1)")
    add("--max-depth", type=int, metavar="N", help="the most questions on a path of the search")
    add("--replicates", type=int, metavar="N", help="bootstrap refits of DIVCLUS-T (100)")
    add("--seed", type=int, metavar="N", help="of everything random (0)")

    add_column_flags(command)
    add_file_flags(command)

    add = command.add_argument_group("where it runs").add_argument
    add("--cores", type=_cores, metavar="N", help="cores to use (all)")
    add("--profile", metavar="P", help="local, slurm, generic, or your own Snakemake profile")
    add("--cache", type=Path, metavar="DIR", help="share costly stages with other result folders")
    add("--keep-going", action="store_true", help="finish the other tables if one fails")
    add("--verbose", action="store_true", help="show Snakemake's log")


def _tree_choice(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("results", type=Path, metavar="DIR", help="the folder of a run, or a saved tree")
    add("-k", type=int, help="the number of clusters (default: the suggested one)")
    add("--method", choices=TREE_METHODS, help="default: search if it ran, else divclus")
    add("--dataset", metavar="NAME", help="needed if the folder holds several tables")


def _rules(command: argparse.ArgumentParser) -> None:
    _tree_choice(command)
    add = command.add_argument
    add("--format", choices=("text", "sql", "json"), default="text", help="default: text")
    add("--complete", action="store_true", help="also say where new levels and missing values go")


def _predict(command: argparse.ArgumentParser) -> None:
    _tree_choice(command)
    add = command.add_argument
    add("table", type=Path, metavar="NEW_TABLE", help="its columns are matched by name")
    add("--out", required=True, type=Path, metavar="FILE", help=".csv, .tsv, .xlsx or .parquet")
    add("--id", metavar="COL", help="the column that names the rows (default: as in training)")
    add_file_flags(command)


def _compare(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("a", type=Path, metavar="A", help="a table with a label, and usually an id, for each row")
    add("b", type=Path, metavar="B", help="another, with the same ids in any order")
    add("-k", type=int, help="the number of clusters, in a file that has labels for several")
    add("--column", metavar="COL", help="the column of labels in both files")
    add("--column-a", metavar="COL", help="the column of labels in A")
    add("--column-b", metavar="COL", help="the column of labels in B")
    ids = command.add_mutually_exclusive_group().add_argument
    ids("--id", metavar="COL", help="the column of ids in both files")
    ids("--no-id", dest="id", action="store_false", default=None, help="pair the rows by position")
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
