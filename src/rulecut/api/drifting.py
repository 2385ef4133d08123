"""A run's segments held against new rows."""

from typing import Any

from rulecut.assess.drift.verdict import Drift
from rulecut.pipeline.run import Progress, Run
from rulecut.present.terminal import own_view
from rulecut.sources import drift as checking


def drift(run: Run, X: Any, options: dict[str, Any], progress: Progress | None = None) -> Drift:
    return checking.drift(
        run.shown,
        run.preparation,
        run["space"].data,
        run.frame,
        run.labels(run.lead, [run.k])[0].to_numpy(),
        X,
        details=run.table,
        names=own_view(run).names,
        target=run.target,
        left_out=run.left_out,
        options=options,
        progress=progress,
    )
