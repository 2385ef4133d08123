"""Run the benchmarks on two cores, and print one Markdown table per suite.

A suite is a module whose ``CASES`` maps names to functions that return rows of its table.
The workflow's suite has tables of another shape, and prints them itself.
"""

import argparse
import os
import platform
import sys
import warnings
from collections.abc import Iterable
from importlib import import_module, metadata

from benchmarks.measure import Row
from rulecut.core.errors import RulecutNotice

USUAL = ("divclus", "ward", "search", "partitions")
SLOW = (
    "segment",
    "target",
    "growth",
    "rollup",
    "editor",
    "preparation",
    "choice",
    "explain",
    "drift",
    "streaming",
    "databases",
    "machinery",
    "workflow",
)
COLUMNS = ("work", "ours", "peer", "figure", "target", "met")
PACKAGES = ("numpy", "numba", "scikit-learn", "fastcluster", "genieclust")


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument(
        "suites",
        nargs="*",
        default=USUAL,
        metavar="SUITE[:CASE]",
        help=f"by default {', '.join(USUAL)}; on request also {', '.join(SLOW)}",
    )
    os.environ["OMP_NUM_THREADS"] = "2"  # Before a suite imports NumPy.
    warnings.simplefilter("ignore", RulecutNotice)
    chosen = {}
    for wanted in parser.parse_args().suites:
        suite, _, case = wanted.partition(":")
        if suite not in USUAL + SLOW:
            parser.error(f"no suite {suite!r}: choose from {', '.join(USUAL + SLOW)}")
        cases = {} if suite == "workflow" else import_module(f"benchmarks.{suite}").CASES
        if case and case not in cases:
            parser.error(f"no case {case!r} in {suite}, whose cases are {list(cases)}")
        chosen[wanted] = [cases[case]] if case else cases.values()

    versions = ", ".join(f"{name} {metadata.version(name)}" for name in PACKAGES)
    print(
        f"{platform.system()} {platform.machine()}, Python {platform.python_version()}, {versions}."
    )
    missed = 0
    for wanted, cases in chosen.items():
        print(f"\n### {wanted}\n", flush=True)
        if wanted == "workflow":
            import_module("benchmarks.workflow").main()
        else:
            missed += _print_table(row for case in cases for row in case())
    if missed:
        print(f"\nTargets missed: {missed}.", file=sys.stderr)
    return int(missed > 0)


def _print_table(rows: Iterable[Row]) -> int:
    """Print each row as it comes, and count the targets missed."""
    print(_line(map(str.capitalize, COLUMNS)), _line(["---"] * len(COLUMNS)), sep="\n")
    missed = 0
    for row in rows:
        verdict = ("yes" if row["met"] else "**no**") if row["target"] else ""
        print(_line(str((row | {"met": verdict})[column]) for column in COLUMNS), flush=True)
        missed += verdict == "**no**"
    return missed


def _line(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


if __name__ == "__main__":
    sys.exit(main())
