"""A run's segments held against new rows."""

from typing import Any

from rulecut.assess.drift.verdict import Drift
from rulecut.pipeline.run import Progress, Run
from rulecut.pipeline.stages.encode import preparation_of
from rulecut.sources import drift as checking


def drift(run: Run, X: Any, options: dict[str, Any], progress: Progress | None = None) -> Drift:
    return checking.drift(
        run.tree,
        preparation_of(run["preparation"]),
        run["space"].data,
        run["table"].data,
        run["labels", run.method].data[f"k{run.k}"].to_numpy(),
        X,
        details=run["table"].details,
        options=options,
        progress=progress,
    )
