"""Which files a run reads and writes, as Snakemake names them. `results.layout` says where."""

from collections.abc import Iterable
from itertools import product
from pathlib import Path

from rulecut.cluster.methods import METHODS, selectable
from rulecut.pipeline.layout import PROFILES, STACKED, STUDY_TABLES, Layout
from rulecut.workflow.plan import Plan

_OF_EVERY_DATASET = (
    *("table", "preparation", "space", "axes", "scores", "evidence", "choice", "stability"),
    *("questions", "agreement", "moves", "verdicts", *PROFILES),
)
_OF_METHOD = {"explain": ("fidelity", "fidelity_curve"), "edited": ("edits",)}
_DATASET_JOBS = (
    *("download", "table", "encode", "explain", "edit", "score", "structure", "choose"),
    *("agreement", "profiles", "figures", "export"),
)
_SUMMARY_JOBS = (
    *("scores", "assessments", "studies", "published", "partition_figures", "report", "record"),
)
_ENUMERABLE_ELEMENTS = 20
"""A study this small is exact at the default `max_tables`, so shards of draws would idle."""


class Paths:
    def __init__(self, plan: Plan) -> None:
        self.plan, self.layout = plan, Layout(plan.results)

    def top(self, kind: str) -> str:
        return str(self.layout.top(kind))

    def dataset(self, kind: str, method: str = "", shard: str = "", name: str = "{dataset}") -> str:
        return str(self.layout.dataset(name, kind, method, shard))

    def study(self, kind: str, shard: str = "", name: str = "{study}") -> str:
        return str(self.layout.study(name, kind, shard))

    def log(self, job: str) -> str:
        return str(self.layout.top("logs") / f"{job}.log")

    def fitted(self, method: str, name: str = "{dataset}") -> dict[str, str]:
        """A method's files, by kind."""
        declared = METHODS[method]
        kinds = ["labels", *["trees"] * declared.rules, *["hierarchy"] * declared.hierarchy]
        kinds += _OF_METHOD.get(method, ())
        return {kind: self.dataset(kind, method, name=name) for kind in kinds}

    def by_method(self, name: str, kind: str, methods: Iterable[str]) -> list[str]:
        return [self.dataset(kind, method, name=name) for method in methods]

    def replicates(self, name: str) -> list[str]:
        return [self.dataset("replicates", *shard, name=name) for shard in self._shards(name)]

    def draws(self, study: str) -> list[str]:
        return [self.study("draws", shard, study) for shard in self._draw_shards(study)]

    def shown(self, name: str) -> list[str]:
        """What a data set's figures and exports may read."""
        files = [self.dataset(kind, name=name) for kind in _OF_EVERY_DATASET]
        methods = self.plan.datasets[name].methods
        return files + [file for method in methods for file in self.fitted(method, name).values()]

    def report_inputs(self) -> list[str]:
        plan = self.plan
        files = [self.top(kind) for kind in (*STACKED, *STUDY_TABLES)]
        # What an earlier run left of these is emptied, so that it cannot go stale.
        for kind, wanted in (
            ("published", plan.published_datasets),
            ("partition_figures", plan.studies),
        ):
            if wanted or self.layout.top(kind).exists():
                files.append(self.top(kind))
        for name in plan.datasets:
            files += [*self.shown(name), self.dataset("figures", name=name)]
        return files

    def outputs(self) -> list[str]:
        """Every file, not only the last ones: a deleted stage must not hide a changed setting."""
        plan = self.plan
        files = [*self.report_inputs(), self.top("report"), self.top("record")]
        for name, own in plan.datasets.items():
            files += [*self.replicates(name), self.dataset("export", name=name)]
            files += [] if plan.place(name) else [self.dataset("source", name=name)]
            for method in own.methods:
                while method := METHODS[method].after or "":
                    files += self.fitted(method, name).values()
        for name in plan.studies:
            files += self.draws(name)
            files += [self.study(kind, name=name) for kind in (*STUDY_TABLES, "neighbours")]
        return list(dict.fromkeys(files))

    def replaceable(self) -> list[str]:
        """All that a job may replace, whichever target is asked for, named from the folder."""
        here, jobs = Paths(self.plan), list(_SUMMARY_JOBS)
        here.layout = Layout("")
        files = [str(Path(file).relative_to(self.plan.results)) for file in self.outputs()]
        for name in self.plan.datasets:
            files += [file for method in METHODS for file in here.fitted(method, name).values()]
            jobs += [f"{job}/{name}" for job in (*_DATASET_JOBS, *selectable())]
            jobs += [f"bootstrap/{name}/{method}-{shard}" for method, shard in self._shards(name)]
        for job, name in product(("study", "neighbours"), self.plan.studies):
            jobs += [f"{job}/{name}", *(f"draw/{name}/{n}" for n in self._draw_shards(name))]
        files += [here.log(job) for job in jobs]
        files += [f"{here.top('benchmarks')}/{job}.tsv" for job in jobs]
        return list(dict.fromkeys(files))

    def _shards(self, name: str) -> list[tuple[str, str]]:
        own = self.plan.datasets[name]
        return [(m, str(shard)) for m in own.resampled for shard in range(len(own.shards(m)))]

    def _draw_shards(self, study: str) -> list[str]:
        sizes = self.plan.studies[study].get("sizes")
        shards = 0 if sizes and sum(sizes) <= _ENUMERABLE_ELEMENTS else self.plan.config["shards"]
        return [str(shard) for shard in range(shards)]
