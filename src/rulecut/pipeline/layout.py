"""Where each file of a results folder lies. No other module spells out a path."""

from pathlib import Path
from typing import NamedTuple

from rulecut.core.files import StrPath


class Key(NamedTuple):
    """One output of a stage, as the arguments of `Layout.dataset` after the data set's name."""

    kind: str
    method: str = ""
    shard: int = 0

    @property
    def stem(self) -> str:
        """What tells it from the others of its kind."""
        return Layout("").dataset("", *self).stem


def _parquet(*kinds: str, within: str = "") -> dict[str, str]:
    return {kind: f"{within}{kind}.parquet" for kind in kinds}


PROFILES = ("clusters", "traits", "typical", "importance", "cells", "highlights", "missing")
STUDY_TABLES = ("critical_values", "distribution", "index_extremes", "index_statistics")
STACKED = ("scores", "agreement", "stability")
"""The kinds that the top of the folder holds for all data sets together."""

_DATASET = {
    "source": "source",
    **_parquet(*PROFILES, within="profiles/"),
    "labels": "labels/{method}.parquet",
    "trees": "trees/{method}.parquet",
    "replicates": "bootstrap/{method}-{shard}.parquet",
    "figures": "figures",
    "export": "export",
}
"""Any other kind lies in a Parquet file of its name."""
_STUDY = {**_parquet(*STUDY_TABLES, "neighbours"), "draws": "draws/{shard}.parquet"}
_TOP = {
    **_parquet(*STACKED, "published", "variants"),
    **_parquet(*STUDY_TABLES, within="partitions/"),
    "partition_figures": "partitions/figures",
    "report": "report.html",
    "comparison": "variants.html",
    "drift": "drift.html",
    "record": "run.json",
    "config": "config.yaml",
    "unfinished": ".unfinished",
    "last_finished": ".rulecut-last",
    "logs": "logs",
    "benchmarks": "benchmarks",
}


def variant_name(dataset: str, variant: str, seed: int) -> str:
    """As a data set, whose folder then lies inside that of its table."""
    return f"{dataset}/variants/{variant}/seed-{seed}"


class Layout:
    """Any name may be a Snakemake wildcard, such as ``"{dataset}"``."""

    def __init__(self, results: StrPath) -> None:
        self.root = Path(results)

    def top(self, kind: str) -> Path:
        """A file about the whole run."""
        return self.root / _TOP[kind]

    def dataset_folder(self, name: str) -> Path:
        return self.root / "datasets" / name

    def dataset(self, name: str, kind: str, method: str = "", shard: int | str = 0) -> Path:
        file = _DATASET.get(kind, f"{kind}.parquet")
        return self.dataset_folder(name) / file.format(method=method, shard=shard)

    def study(self, name: str, kind: str, shard: int | str = 0) -> Path:
        return self.root / "partitions" / "studies" / name / _STUDY[kind].format(shard=shard)

    def kept_input(self, name: str) -> Path:
        """The typed rows of a table that came from no file, kept so that the run can repeat."""
        return self.root / "inputs" / f"{name}.parquet"

    def existing(self, kind: str) -> dict[tuple[str, str], Path]:
        """The labels or the trees that the folder holds, by data set and method."""
        pattern = Layout("").dataset("*", kind, "*")
        return {(path.parts[-3], path.stem): path for path in self.root.glob(str(pattern))}
