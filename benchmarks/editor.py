"""How long the editor takes from a step's request to the view that shows its effect.

Steps come in quick succession, so they meet the figures and files that follow the one before.
"""

import io
import json
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any
from urllib.request import ProxyHandler, build_opener

from benchmarks.drift import population
from benchmarks.measure import Row, duration, row, timed
from rulecut import cli
from rulecut.cli.open import TURN
from rulecut.editor import opening
from rulecut.editor.server import serving
from rulecut.editor.session import Session

Take = Callable[..., float]
BASES = (
    ["tenure", "MonthlyCharges", "Contract"],
    ["InternetService", "PaymentMethod", "MonthlyCharges", "Partner"],
    ["tenure", "Dependents", "SeniorCitizen", "PaperlessBilling", "StreamingTV"],
)
EDITS = ({"split": 0}, {"rename": {0: "First"}}, {"split": 1}, {"merge": [0, 1]}, {"split": 0})
PAUSES = (0, 0.2, 1, 2, 0.5)
"""The seconds before each edit, so that some meet the measuring and some the writing."""


@contextmanager
def _editing(table: Path, folder: Path) -> Iterator[Take]:
    sys.setswitchinterval(TURN)
    session, fetch = Session(), build_opener(ProxyHandler({})).open
    session.open(partial(opening.from_table, str(table), folder))
    session.wait()
    session.complete()

    def step(**asked: Any) -> None:
        body = json.dumps(asked | {"version": session.version}).encode()
        fetch(address.replace("/?", "/do?"), body).close()
        session.wait()
        fetch(address.replace("/?", "/view?")).read()
        assert not session.failed, session.message

    with serving(session) as address:
        yield lambda **asked: timed(partial(step, **asked))[0]
    session.close()


def _edits(take: Take) -> list[float]:
    return [
        time.sleep(pause) or take(do="edit", edit=edit)
        for pause, edit in zip(PAUSES, EDITS, strict=True)
    ]


def _quietly(command: list[str]) -> None:
    with redirect_stdout(io.StringIO()):
        assert cli.main(command) == 0


def _row(work: str, seconds: list[float], command: list[str], most: float) -> Row:
    peer, ours = timed(lambda: _quietly(command))[0], median(seconds)
    both = f"{duration(ours)}, at worst {duration(max(seconds))}"
    against = f"{duration(peer)} (`rulecut {command[0]}`, already loaded)"
    return row(work, both, against, f"{peer / ours:.1f}×", f"< {most} s", ours < most)


def telco() -> Iterator[Row]:
    if not (tables := os.environ.get("RULECUT_TEST_DATA")):
        return
    table = Path(tables, "tables/telco.csv")
    with TemporaryDirectory() as scratch:
        with _editing(table, out := Path(scratch, "out")) as take:
            bases = [take(do="basis", columns=basis) for basis in BASES]
            edits = _edits(take)
        yield _row("An edit, telco", edits, ["edit", str(out), "--undo"], 0.3)
        anew = ["segment", str(table), "--basis", ",".join(BASES[0]), "--out", f"{out}-2"]
        yield _row("A new basis, telco", bases, anew, 2)


def million() -> Iterator[Row]:
    with TemporaryDirectory() as scratch:
        population(1)(1_000_000).to_csv(table := Path(scratch, "million.csv"), index=False)
        with _editing(table, out := Path(scratch, "out")) as take:
            edits = _edits(take)
        yield _row("An edit, 1,000,000 × 6", edits, ["edit", str(out), "--undo"], 1)


CASES = {"telco": telco, "million": million}
