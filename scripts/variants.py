"""Stack the variants' scores, and write the page that compares them."""

import pandas as pd

from rulecut.workflow.job import Job
from rulecut.cluster.methods import selectable
from rulecut.core import store
from rulecut.core.files import write_text
from rulecut.present.page.variants import COLUMNS, variants_page


def main(job: Job) -> None:
    runs = zip(job.settings["runs"], job.input.get("scores", []), strict=True)
    parts = [
        store.read(path, "scores").assign(dataset=dataset, variant=variant, seed=seed)
        for (dataset, variant, seed), path in runs
    ]
    scores = pd.concat(parts) if parts else pd.DataFrame(columns=COLUMNS)
    scores = scores[scores["method"].isin(selectable())]
    scores = scores[[*COLUMNS, *scores.columns.drop(COLUMNS)]]
    store.write(job.output.variants, "variants", scores)
    write_text(job.output.comparison, variants_page(scores, dict(job.settings["changes"])))
