"""Threads, memory, run time and grouping of each job, from the size of its table."""

import math
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from rulecut.cluster.methods import METHODS
from rulecut.core.errors import RulecutError
from rulecut.pipeline import places
from rulecut.pipeline.graph import TABLE, Cost, stages
from rulecut.workflow.paths import SUMMARY_JOBS, Paths

_SMALL_BYTES = 1_000_000
_THREADED_BYTES = 50_000_000
"""Below this, much of a job is start-up and Python, so several jobs at once are faster."""
_COUNTED_BYTES = 200_000
_PACKED_SUFFIXES = (".gz", ".zip", ".xlsx", ".ods", ".parquet")
_BASE_MEGABYTES = 1_200
"""Python, its libraries, the compiler, and the matrices between the most levels allowed."""
_BASE_MINUTES = 2
_ORDINARY_WIDTH = 250
"""Beyond so many coordinates, the time of the clustering stages grows faster than the cells."""


class Size(NamedTuple):
    """Millions of rows and of cells, and the number of columns and levels."""

    rows: float
    cells: float
    width: int = 0


COSTS = {
    **{name: stage.cost for name, stage in stages().items()},
    "export": Cost(40, 80, 0.5),
    **dict.fromkeys(("download", "figures"), Cost(cell_minutes=0.02)),
    **dict.fromkeys(("draw", "study", "neighbours"), Cost(label_megabytes=2)),
    **dict.fromkeys(SUMMARY_JOBS, Cost(table_megabytes=3, table_minutes=0.03)),
}


class Estimates:
    """Snakemake calls each public method for the directive of its name."""

    def __init__(self, paths: Paths) -> None:
        self.paths, self.plan = paths, paths.plan
        self.ks = range(
            self.plan.config["clusters"]["min"], self.plan.config["clusters"]["max"] + 1
        )
        self.tables = len(self.plan.specs) + len(self.plan.studies)

    def threads(self, wildcards: Any, rulename: str) -> int:
        threaded = COSTS[_stage(rulename)].threaded and wildcards.get("dataset")
        shared = threaded and self._text_bytes(wildcards.dataset) > _THREADED_BYTES
        return self.plan.config["threads"] if shared else 1

    # Naming `input` makes Snakemake ask again once the typed table exists.
    def mem_mb(self, wildcards: Any, input: Any, attempt: int, rulename: str) -> int:
        cost, (rows, cells, _) = COSTS[_stage(rulename)], self._size(wildcards)
        data = cost.cell_megabytes * cells + cost.label_megabytes * rows * len(self.ks)
        data += cost.table_megabytes * self.tables
        return math.ceil(_BASE_MEGABYTES + data) * 2 ** (attempt - 1)

    def runtime(self, wildcards: Any, input: Any, attempt: int, rulename: str) -> int:
        cost, (_, cells, width) = COSTS[_stage(rulename)], self._size(wildcards)
        minutes = _BASE_MINUTES + cost.cell_minutes * cells + cost.table_minutes * self.tables
        if cost.threaded:
            minutes *= max(1, width / _ORDINARY_WIDTH)
        return round(minutes * self._effort(_stage(rulename), wildcards)) * 2 ** (attempt - 1)

    def group(self, wildcards: Any) -> str | None:
        """A small table or study is one submission, as are the summaries. Others go job by job."""
        if not wildcards:
            return "summaries"
        name = "table" if wildcards.get("dataset") else "study"
        return name if self.plan.config["shards"] <= 2 and self._is_small(wildcards) else None

    def _effort(self, stage: str, wildcards: Any) -> float:
        """The job's work, as a multiple of that at the default settings."""
        config, work = self.plan.config, self.ks[-1] * len(self.ks) / (15 * 14)
        if study := self.plan.studies.get(wildcards.get("study")):
            classes = max(5, study.get("k") or len(study["sizes"])) / 5
            if stage == "neighbours":
                elements = min(sum(study.get("sizes", [10_000])), 10_000)
                work = (config["neighbours"] * elements / 100_000) ** 2
            else:
                work = classes * (config["max_tables"] + config["max_draws"]) / 1e6
        method = METHODS.get(wildcards.get("method") or stage)
        if method and "effort" in method.options:
            work *= self.plan.specs[wildcards.dataset].options(method.name)["effort"]
        if method and stage == "bootstrap":
            shard = self.plan.job(
                wildcards.dataset, stage, f"{method.name}-{wildcards.shard}"
            ).settings
            first, stop = shard["replicates"]
            work *= (stop - first) / (5 if method.seeded and "total" in shard else 100)
        return max(1.0, work)

    def _is_small(self, wildcards: Any) -> bool:
        if study := wildcards.get("study"):
            return "sizes" in self.plan.studies[study]
        return not wildcards or self._text_bytes(wildcards.dataset) <= _SMALL_BYTES

    def _text_bytes(self, dataset: str) -> int:
        """About the size of the table as plain text. One that is yet to be fetched counts as 0."""
        spec = self.plan.datasets[self.plan.table_of(dataset)]
        place = spec.place or self.paths.dataset("source", name=spec.name)
        packed = spec.file_name.lower().endswith(_PACKED_SUFFIXES)
        return places.size(place) * (5 if packed or Path(place).is_dir() else 1)

    def _size(self, wildcards: Any) -> Size:
        """Counted where the typed table exists, and else guessed from the file."""
        study = self.plan.studies.get(wildcards.get("study"), {})
        dataset = wildcards.get("dataset") or study.get("dataset")
        if not dataset:
            return Size(0, 0)
        size, table = self._text_bytes(dataset), Path(self.paths.file(TABLE, dataset))
        if size > _COUNTED_BYTES and table.is_file():
            from rulecut.core import store

            with suppress(RulecutError):  # Damaged, and about to be rebuilt.
                details = store.details(table, "table")
                rows, columns = details["rows"] / 1e6, len(details["columns"])
                levels = sum(len(levels) for levels, _ in details["categories"].values())
                return Size(rows, rows * columns, columns + levels)
        return Size(size / 50e6, size / 5e6)


@cache
def _stage(rule: str) -> str:
    """A workflow that imports a rule may add to its name, or give it another altogether."""
    found = [stage for stage in COSTS if stage in rule]
    return max(found, key=lambda stage: (rule.endswith(stage), len(stage)), default="profiles")
