"""Threads, memory, run time and grouping of each job, from the size of its table."""

import math
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from rulecut.errors import RulecutError
from rulecut.flow.paths import Paths

_SMALL_BYTES = 1_000_000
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


class Cost(NamedTuple):
    """For a million cells of the table, a million labels of its rows, and a table of the run."""

    cell_megabytes: float = 0
    label_megabytes: float = 0
    cell_minutes: float = 0
    threaded: bool = False
    table_megabytes: float = 0
    table_minutes: float = 0


# `make bench ARGS=workflow` checks these against the measured peaks and times.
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
    **dict.fromkeys(("download", "choose", "figures"), Cost(cell_minutes=0.02)),
    **dict.fromkeys(("draw", "study", "neighbours"), Cost(label_megabytes=2)),
    **dict.fromkeys(
        ("scores", "assessments", "studies", "published", "partition_figures", "report", "record"),
        Cost(table_megabytes=3, table_minutes=0.03),
    ),
}


class Needs:
    """Each method gives a function for the directive of its name."""

    def __init__(self, paths: Paths) -> None:
        self.paths, self.plan = paths, paths.plan

    def threads(self, stage: str) -> Any:
        def threads(wildcards: Any) -> int:
            shared = COSTS[stage].threaded and not self._is_small(wildcards)
            return self.plan.config["threads"] if shared else 1

        return threads

    def mem_mb(self, stage: str) -> Any:
        # Naming `input` makes Snakemake ask again once the typed table exists.
        def mem_mb(wildcards: Any, input: Any, attempt: int) -> int:
            cost, (rows, cells, _) = COSTS[stage], self._size(wildcards)
            data = cost.cell_megabytes * cells + cost.label_megabytes * rows * len(self.plan.ks)
            data += cost.table_megabytes * self._tables
            return math.ceil(_BASE_MEGABYTES + data) * 2 ** (attempt - 1)

        return mem_mb

    def runtime(self, stage: str) -> Any:
        def runtime(wildcards: Any, input: Any, attempt: int) -> int:
            _, cells, width = self._size(wildcards)
            minutes = _BASE_MINUTES + COSTS[stage].cell_minutes * cells
            minutes += COSTS[stage].table_minutes * self._tables
            if COSTS[stage].threaded:
                minutes *= max(1, width / _ORDINARY_WIDTH)
            return round(minutes * self._effort(stage, wildcards)) * 2 ** (attempt - 1)

        return runtime

    def group(self, wildcards: Any) -> str | None:
        """A small table or study is one submission; the jobs of any other go one by one."""
        name = "table" if wildcards.get("dataset") else "study"
        plain = self.plan.config["shards"] <= 2
        return name if plain and self._is_small(wildcards) else None

    @property
    def _tables(self) -> int:
        return len(self.plan.datasets) + len(self.plan.studies)

    def _effort(self, stage: str, wildcards: Any) -> float:
        """The job's work, as a multiple of that at the default settings."""
        config, work = self.plan.config, self.plan.ks[-1] * len(self.plan.ks) / (15 * 14)
        if study := self.plan.studies.get(wildcards.get("study")):
            classes = max(5, study.get("k") or len(study["sizes"])) / 5
            if stage == "neighbours":
                elements = min(sum(study.get("sizes", [10_000])), 10_000)
                work = (config["neighbours"] * elements / 100_000) ** 2
            else:
                work = classes * (config["max_tables"] + config["max_draws"]) / 1e6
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

    def _size(self, wildcards: Any) -> Size:
        """Counted where the typed table exists, and else guessed from the file."""
        study = self.plan.studies.get(wildcards.get("study"), {})
        dataset = wildcards.get("dataset") or study.get("dataset")
        if not dataset:
            return Size(0, 0)
        size, table = self._text_bytes(dataset), Path(self.paths.dataset(dataset, "table.parquet"))
        if size > _COUNTED_BYTES and table.is_file():
            from rulecut import store

            with suppress(RulecutError):  # Damaged, and about to be rebuilt.
                details = store.details(table, "table")
                rows, columns = details["rows"] / 1e6, len(details["columns"])
                levels = sum(len(levels) for levels, _ in details["categories"].values())
                return Size(rows, rows * columns, columns + levels)
        return Size(size / 50e6, size / 5e6)
