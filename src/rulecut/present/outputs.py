"""All that a person opens in the folder of `rulecut segment`, written in one process."""

from pathlib import Path

from rulecut.core.compute.threads import together
from rulecut.core.files import write_text
from rulecut.pipeline.layout import Layout
from rulecut.pipeline.result import Result
from rulecut.present.export import dataset
from rulecut.present.page import single_page
from rulecut.present.pictures.files import PICTURES, write_pictures
from rulecut.present.segmentation import Segmentations


def outputs(name: str) -> list[Path]:
    """The files that `write_outputs` may write for a data set, named from the results folder."""
    layout = Layout("")
    return [
        layout.top("report"),
        *(layout.dataset(name, "export") / file for file in dataset.BRIEF_FILES),
        *(layout.dataset(name, "figures") / file for file in PICTURES),
    ]


def write_outputs(folder: Result) -> None:
    """The report, the exports and the pictures, in a folder that the caller has claimed."""
    export, figures = folder.file("export"), folder.file("figures")
    results = Segmentations(folder)
    first = results.first
    jobs = (
        lambda: write_text(folder.layout.top("report"), single_page(results)),
        lambda: dataset.export_briefly(folder, first, export),
        lambda: write_pictures(first, figures),
    )
    # Each waits for a partner, or lets go of the interpreter in Arrow or Pillow.
    together(jobs, parallel=folder.is_parallel)
