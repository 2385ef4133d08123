"""Which files a run reads and writes, as Snakemake names them. `pipeline.layout` says where.

Snakemake matches them as text, with forward slashes on every system.
"""

from itertools import product
from pathlib import Path

from rulecut.cluster.methods import METHODS
from rulecut.pipeline.graph import Job, outputs_of, stages
from rulecut.pipeline.layout import STACKED, STUDY_TABLES, Key, Layout
from rulecut.workflow.plan import Plan

SUMMARY_JOBS = (
    *("scores", "assessments", "studies", "published", "partition_figures", "report", "record"),
    "variants",
)
_ENUMERABLE_ELEMENTS = 20
"""A study this small is exact at the default `max_tables`, so shards of draws would idle."""


class Paths:
    def __init__(self, plan: Plan) -> None:
        self.plan, self.layout = plan, Layout(plan.results)

    def top(self, kind: str) -> str:
        return self.layout.top(kind).as_posix()

    def dataset(self, kind: str, method: str = "", shard: str = "", name: str = "{dataset}") -> str:
        return self.layout.dataset(name, kind, method, shard).as_posix()

    def study(self, kind: str, shard: str = "", name: str = "{study}") -> str:
        return self.layout.study(name, kind, shard).as_posix()

    def log(self, job: str) -> str:
        return (self.layout.top("logs") / f"{job}.log").as_posix()

    def fitted(self, method: str, name: str = "{dataset}") -> dict[str, str]:
        """A method's files, by kind."""
        return {key.kind: self.file(key, name) for key in outputs_of(method)}

    def file(self, key: Key, name: str) -> str:
        return self.layout.dataset(self.plan.maker(name, key), *key).as_posix()

    def inputs(self, name: str, stage: str, argument: str, part: str = "") -> str | list[str]:
        """The files, if any, that the table of stages gives to one argument of a job."""
        given = self.plan.job(name, stage, part).inputs.get(argument)
        if isinstance(given, Key):
            return self.file(given, name)
        return [self.file(key, name) for key in given or ()]

    def made(self, name: str) -> list[Key]:
        return [key for job in self.plan.jobs[name] for key in job.outputs]

    def variant_scores(self) -> list[str]:
        """One for each variant of each table, even where several share a file."""
        return [self.file(Key("scores"), name) for name in self.plan.variants]

    def scoring(self, name: str) -> list[Job]:
        """The jobs behind a data set's scores."""
        wanted, found = {Key("scores")}, []
        for job in reversed(self.plan.jobs[name]):
            if wanted.intersection(job.outputs):
                wanted.update(job.needs)
                found.append(job)
        return found

    def draws(self, study: str) -> list[str]:
        return [self.study("draws", shard, study) for shard in self._draw_shards(study)]

    def shown(self, name: str) -> list[str]:
        """What a data set's figures and exports may read."""
        own = ("", *self.plan.datasets[name].methods)
        keys = (key for key in self.made(name) if key.kind != "replicates" and key.method in own)
        return [self.file(key, name) for key in keys]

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
            files += [self.file(key, name) for key in self.made(name)]
            files += [self.dataset("export", name=name)]
            files += [] if own.place else [self.dataset("source", name=name)]
        for name in plan.variants:
            files += [self.file(key, name) for job in self.scoring(name) for key in job.outputs]
        if plan.variants or self.layout.top("variants").exists():
            files += [self.top("variants"), self.top("comparison")]
        for name in plan.studies:
            files += self.draws(name)
            files += [self.study(kind, name=name) for kind in (*STUDY_TABLES, "neighbours")]
        return list(dict.fromkeys(files))

    def replaceable(self) -> list[str]:
        """All that a job may replace, whichever target is asked for, named from the folder."""
        here, jobs = Paths(self.plan), list(SUMMARY_JOBS)
        here.layout = Layout("")
        files = [Path(file).relative_to(self.plan.results).as_posix() for file in self.outputs()]
        for name in self.plan.datasets:
            files += [file for method in METHODS for file in here.fitted(method, name).values()]
            files.append(here.dataset("history", name=name))
            jobs += [f"{job}/{name}" for job in ("download", "figures", "export", *stages())]
            jobs += [f"{j.stage.name}/{name}/{j.part}" for j in self.plan.jobs[name] if j.part]
        for name in self.plan.variants:
            jobs += [f"{job.stage.name}/{name}" for job in self.scoring(name)]
        for job, name in product(("study", "neighbours"), self.plan.studies):
            jobs += [f"{job}/{name}", *(f"draw/{name}/{n}" for n in self._draw_shards(name))]
        files += [here.log(job) for job in jobs]
        files += [f"{here.top('benchmarks')}/{job}.tsv" for job in jobs]
        return list(dict.fromkeys(files))

    def _draw_shards(self, study: str) -> list[str]:
        sizes = self.plan.studies[study].get("sizes")
        shards = 0 if sizes and sum(sizes) <= _ENUMERABLE_ELEMENTS else self.plan.config["shards"]
        return [str(shard) for shard in range(shards)]
