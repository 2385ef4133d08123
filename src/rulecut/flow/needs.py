"""Threads, memory, run time and grouping of each job, from the size of its table."""

import math
from pathlib import Path
from typing import Any, NamedTuple

from rulecut.flow.paths import Paths

_SMALL_BYTES = 1_000_000
_PACKED_SUFFIXES = (".gz", ".zip", ".xlsx", ".ods", ".parquet")
_BASE_MEGABYTES = 800
"""Python, its libraries and the compiler."""
_BASE_MINUTES = 5


class Cost(NamedTuple):
    """For a million cells of the table, or a million labels of its rows."""

    cell_megabytes: float = 0
    label_megabytes: float = 0
    cell_minutes: float = 0
    threaded: bool = False


# About twice the peaks that `make bench ARGS=workflow` measures, and ten times its times.
COSTS = {
    "table": Cost(80, 0, 0.1),
    "encode": Cost(60, 0, 0.05, True),
    "divclus": Cost(40, 15, 0.05, True),
    "search": Cost(80, 15, 0.5, True),
    "ward": Cost(60, 20, 0.5, True),
    "ward_kmeans": Cost(60, 25, 1, True),
    "kmeans": Cost(60, 20, 1, True),
    "score": Cost(50, 20, 0.1),
    "bootstrap": Cost(40, 0, 0.1, True),
    "structure": Cost(50, 0, 0.1, True),
    "agreement": Cost(0, 100, 0.5),
    "profiles": Cost(70, 80, 0.5),
    "export": Cost(40, 80, 0.5),
}


class Needs:
    """Each method gives a function for the directive of its name."""

    def __init__(self, paths: Paths) -> None:
        self.paths, self.plan = paths, paths.plan

    def threads(self, stage: str) -> Any:
        def threads(wildcards: Any) -> int:
            shared = COSTS.get(stage, Cost()).threaded and not self._is_small(wildcards)
            return self.plan.config["threads"] if shared else 1

        return threads

    def mem_mb(self, stage: str) -> Any:
        # Naming `input` makes Snakemake ask again once the typed table exists.
        def mem_mb(wildcards: Any, input: Any, attempt: int) -> int:
            cost, (rows, cells) = COSTS.get(stage, Cost()), self._millions(wildcards)
            data = cost.cell_megabytes * cells + cost.label_megabytes * rows * len(self.plan.ks)
            return math.ceil(_BASE_MEGABYTES + data) * 2 ** (attempt - 1)

        return mem_mb

    def runtime(self, stage: str) -> Any:
        def runtime(wildcards: Any, input: Any, attempt: int) -> int:
            _, cells = self._millions(wildcards)
            minutes = _BASE_MINUTES + COSTS.get(stage, Cost()).cell_minutes * cells
            return math.ceil(minutes * self._effort(stage, wildcards)) * 2 ** (attempt - 1)

        return runtime

    def group(self, wildcards: Any) -> str | None:
        """A small table or study is one submission; the jobs of any other go one by one."""
        name = "table" if wildcards.get("dataset") else "study"
        plain = self.plan.config["shards"] <= 2
        return name if plain and self._is_small(wildcards) else None

    def _effort(self, stage: str, wildcards: Any) -> float:
        config, work = self.plan.config, self.plan.ks[-1] * len(self.plan.ks) / (15 * 14)
        if stage == "search" or wildcards.get("method") == "search":
            work *= config["search"]["effort"]
        if stage == "bootstrap":
            first, stop = self.plan.replicates(wildcards.method)[int(wildcards.shard)]
            work *= (stop - first) / (5 if wildcards.method == "search" else 100)
        return max(1.0, work)

    def _is_small(self, wildcards: Any) -> bool:
        if study := wildcards.get("study"):
            return "sizes" in self.plan.studies[study]
        return self._text_bytes(wildcards.dataset) <= _SMALL_BYTES

    def _text_bytes(self, dataset: str) -> int:
        """About the size of the table as plain text. One that is yet to be fetched counts as 0."""
        path = self.plan.own_file(dataset) or Path(self.paths.dataset(dataset, "source"))
        packed = self.plan.file_name(dataset).lower().endswith(_PACKED_SUFFIXES)
        return path.stat().st_size * (5 if packed else 1) if path.is_file() else 0

    def _millions(self, wildcards: Any) -> tuple[float, float]:
        """Rows and cells: counted where the typed table exists, and else guessed from the file."""
        study = self.plan.studies.get(wildcards.get("study"), {})
        dataset = wildcards.get("dataset") or study.get("dataset")
        if not dataset:
            return 0, 0
        size, table = self._text_bytes(dataset), Path(self.paths.dataset(dataset, "table.parquet"))
        if size > _SMALL_BYTES and table.is_file():
            import pyarrow.parquet as pq

            try:
                shape = pq.read_metadata(table)
                return shape.num_rows / 1e6, shape.num_rows * shape.num_columns / 1e6
            except ValueError:  # Damaged, and about to be rebuilt.
                pass
        return size / 50e6, size / 5e6
