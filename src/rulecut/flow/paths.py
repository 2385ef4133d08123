"""The files that a run writes, as Snakemake names them."""

from pathlib import Path

from rulecut.flow.plan import Plan

_OF_EVERY_DATASET = (
    *("table", "space", "axes", "scores", "evidence", "choice", "stability", "questions"),
    *("agreement", "moves"),
    *(f"profiles/{kind}" for kind in ("clusters", "traits", "typical", "importance")),
)
_OF_EVERY_STUDY = ("critical_values", "distribution", "index_extremes", "index_statistics")
_ENUMERABLE_ELEMENTS = 20
"""A study this small is exact at the default `max_tables`, so shards of draws would idle."""


class Paths:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan

    def result(self, *parts: str) -> str:
        return str(self.plan.results.joinpath(*parts))

    def dataset(self, name: str, *parts: str) -> str:
        return self.result("datasets", name, *parts)

    def study(self, name: str, *parts: str) -> str:
        return self.result("partitions", "studies", name, *parts)

    def by_method(self, dataset: str, kind: str, methods: list[str]) -> list[str]:
        return [self.dataset(dataset, kind, f"{method}.parquet") for method in methods]

    def replicates(self, dataset: str) -> list[str]:
        return [
            self.dataset(dataset, "bootstrap", f"{method}-{shard}.parquet")
            for method in self.plan.resampled
            for shard in range(len(self.plan.replicates(method)))
        ]

    def draws(self, study: str) -> list[str]:
        sizes = self.plan.studies[study].get("sizes")
        shards = 0 if sizes and sum(sizes) <= _ENUMERABLE_ELEMENTS else self.plan.config["shards"]
        return [self.study(study, "draws", f"{shard}.parquet") for shard in range(shards)]

    def report_inputs(self) -> list[str]:
        plan = self.plan
        files = [self.result(f"{kind}.parquet") for kind in ("scores", "agreement", "stability")]
        files += [self.result("partitions", f"{kind}.parquet") for kind in _OF_EVERY_STUDY]
        # What an earlier run left of these is emptied, so that it cannot go stale.
        for name, wanted in (
            (self.result("published.parquet"), plan.published_datasets),
            (self.result("partitions", "figures"), plan.studies),
        ):
            if wanted or Path(name).exists():
                files.append(name)
        for name in plan.datasets:
            kinds = [*_OF_EVERY_DATASET, *(["hierarchy"] if "ward" in plan.methods else [])]
            files += [self.dataset(name, f"{kind}.parquet") for kind in kinds]
            files += self.by_method(name, "labels", plan.methods)
            files += self.by_method(name, "trees", plan.tree_methods)
            files.append(self.dataset(name, "figures"))
        return files

    def outputs(self) -> list[str]:
        """Every file, not only the last ones: a deleted stage must not hide a changed setting."""
        plan = self.plan
        files = [*self.report_inputs(), self.result("report.html"), self.result("run.json")]
        for name in plan.datasets:
            files += [*self.replicates(name), self.dataset(name, "export")]
            if not plan.own_file(name):
                files.append(self.dataset(name, "source"))
            if "ward_kmeans" in plan.methods and "ward" not in plan.methods:
                files += self.by_method(name, "labels", ["ward"])
        for name in plan.studies:
            files += self.draws(name)
            files += [
                self.study(name, f"{kind}.parquet") for kind in (*_OF_EVERY_STUDY, "neighbours")
            ]
        return files
