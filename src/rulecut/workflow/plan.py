"""From the config to what each job is told: its table's place, its settings, and its code."""

import json
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from rulecut.cluster.methods import METHODS, selectable
from rulecut.core.errors import RulecutError
from rulecut.core.files import sha256
from rulecut.pipeline import places
from rulecut.pipeline.config import Config
from rulecut.pipeline.graph import Job, jobs
from rulecut.pipeline.layout import Key
from rulecut.pipeline.spec import Spec, files_in
from rulecut.workflow.fingerprint import fingerprint, versions
from rulecut.workflow.variants import makers, variants

_ORDERED = ("edits", "column_weights", "kinds", "orders", "bins", "missing", "means")
"""The keys whose mappings keep their order, since two patterns may match one column."""


class Plan:
    def __init__(self, config: Config, root: Path) -> None:
        self.config, self.root = config, root
        self.results = Path(config["results"]).expanduser()
        self.datasets = {
            name: Spec.of(config, name, in_workflow=True) for name in config["datasets"]
        }
        self.variants = {each.spec.name: each for each in variants(config, self.datasets)}
        self.specs = self.datasets | {name: each.spec for name, each in self.variants.items()}
        self.jobs = {name: jobs(spec) for name, spec in self.specs.items()}
        self._makers = makers(self.variants, self.jobs)
        self.methods: list[str] = config["methods"]
        self.studies: dict[str, Config] = {study["name"]: study for study in config["studies"]}
        self.published_datasets = [n for n, own in self.datasets.items() if own.published]
        self._digest = cache(places.digest)

    def key(self, script: str, settings: Config, *modules: str) -> str:
        """All that a job's results depend on but its input files, as one canonical string.

        Snakemake notices neither an edited module nor two params that swap their values.
        ``modules`` are those that the script loads by their names.
        """
        code = fingerprint(self.root / "scripts" / f"{script}.py", *modules)
        return json.dumps(canonical(settings | {"code": code}), ensure_ascii=False)

    def loaded(self, dataset: str, stage: str, module: str) -> list[str]:
        """What a job loads by name: its stage's ``module``, and whatever fits its method."""
        if stage not in selectable():
            return [module] if module else []
        offered = self.job(dataset, stage).inputs["candidates"]
        return [module, "rulecut.assess.plain_trees" if offered else METHODS[stage].module]

    def job(self, dataset: str, stage: str, part: str = "") -> Job:
        """Any stage's, so that a target may name a method or a shard that the config does not."""
        for job in self.jobs[dataset]:
            if (job.stage.name, job.part) == (stage, part):
                return job
        if stage not in selectable():
            raise RulecutError(f"The config asks for no {stage} {part} of {dataset}.")
        spec = self.specs[dataset]
        spec = replace(spec, general=spec.general | {"methods": [*self.methods, stage]})
        return next(job for job in jobs(spec) if job.stage.name == stage)

    def table_of(self, dataset: str) -> str:
        """The data set itself, or the one of which it is a variant."""
        return self.variants[dataset].table if dataset in self.variants else dataset

    def maker(self, dataset: str, key: Key) -> str:
        """The data set whose job makes that output: a variant repeats no job that is the same."""
        return self._makers.get((dataset, key), dataset)

    def places(self) -> dict[str, str]:
        """Of the user's own tables. A catalogued download has none."""
        return {name: spec.place for name, spec in self.datasets.items() if spec.place}

    def is_declared(self, dataset: str) -> bool:
        """Whether the table can be a rule's input: a file, and no wildcard hides in its path."""
        place = self.datasets[dataset].place
        return not place or (Path(place).is_file() and not set("{}<>") & set(place))

    def digest(self, dataset: str) -> str | None:
        """As it was when the run first asked."""
        spec = self.datasets[dataset]
        return self._digest(spec.place) if spec.place else str(spec.sha256).lower()

    def changed_tables(self) -> list[str]:
        own = self.places().items()
        return [place for name, place in own if places.digest(place) != self.digest(name)]

    # Each of the methods below gives the settings of the rule of its name.

    def download(self, dataset: str) -> Config:
        """Its source is left out, since it changes no byte."""
        spec = self.datasets[dataset]
        return {"file": spec.file_name, "sha256": self.digest(dataset), "url": spec.url}

    def table(self, dataset: str) -> Config:
        settings, dataset = self.job(dataset, "table").settings, self.table_of(dataset)
        files = files_in(self.datasets[dataset].recipe).values()
        return settings | {
            "others": [self._digest(file) for file in files],
            "sha256": self.digest(dataset),
            "listed": self.datasets[dataset].sha256,
            "undeclared": None if self.is_declared(dataset) else self.datasets[dataset].place,
        }

    def draw(self, study: str, shard: int) -> Config:
        shared = {key: self.config[key] for key in ("shards", "max_draws", "max_tables", "seed")}
        return shared | {"study": self.studies[study], "shard": shard}

    def study(self, study: str) -> Config:
        options = {key: self.config[key] for key in ("max_draws", "max_tables")}
        options["random_state"] = self.config["seed"]
        return {"study": self.studies[study], "alpha": self.config["alpha"], "options": options}

    def published(self) -> Config:
        files = (self.root / "data" / name for name in ("published.csv", "differences.csv"))
        return {"datasets": self.published_datasets, "figures": [sha256(file) for file in files]}

    def compared(self) -> Config:
        runs = [[each.table, each.name, each.spec.seed] for each in self.variants.values()]
        return {"runs": runs, "changes": list(self.config["variants"].items())}

    def record(self) -> Config:
        used = {name: self.config["catalogue"][name] for name in self.datasets}
        return {
            "config": self.config | {"catalogue": used},
            "inputs": {name: self.digest(name) for name in self.datasets},
            "seed": self.config["seed"],
            "versions": versions(),
        }

    def fitted_studies(self) -> Config:
        return {name: study for name, study in self.studies.items() if "sizes" not in study}


def canonical(value: Any) -> Any:
    """As JSON holds it, with keys in an order that does not depend on how they were typed."""
    if not isinstance(value, dict):
        return json.loads(json.dumps(value, default=str))
    return {
        key: canonical([item])[0] if key in _ORDERED else canonical(item)
        for key, item in sorted(value.items())
    }
