"""Next month's file: its labels, and whether the segments still fit it."""

from pathlib import Path
from typing import NamedTuple

from rulecut.api.drifting import drift
from rulecut.api.predicting import write_labels
from rulecut.assess.drift.verdict import Drift
from rulecut.core.notices import collect_notices
from rulecut.pipeline.run import Progress, Run
from rulecut.present.page.drift import write_drift_page


class Checked(NamedTuple):
    name: str
    rows: int
    drift: Drift
    notices: list[str]
    labels: Path
    page: Path


def checked(run: Run, file: Path, out: Path, progress: Progress) -> Checked:
    """The files of `rulecut predict` and `rulecut drift`."""
    labels, page = out / f"{file.stem}-labelled.csv", out / "drift.html"
    run = run.finished(progress)
    with collect_notices() as notices:
        details = run.details("trees", run.lead)
        sizes = write_labels(
            run.shown, file, labels, details=details, options={}, progress=progress
        )
    found = drift(run, file, {}, progress)
    names = {"table": file.name, "earlier": run.table["file"]}
    write_drift_page(found, page, show_rows=run.show_rows, **names)
    return Checked(file.name, int(sizes.sum()), found, notices, labels, page)
