"""From the config to what each job is told: its table's place, its settings, and its code."""

import json
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote, urlsplit

from rulecut.core.files import sha256
from rulecut.pipeline.config import Config
from rulecut.pipeline.settings import DatasetSettings
from rulecut.sources import url_scheme
from rulecut.workflow import tables
from rulecut.workflow.fingerprint import fingerprint, versions

_ORDERED = ("edits", "column_weights", "kinds", "orders", "bins", "missing")
"""The keys whose mappings keep their order, since two patterns may match one column."""


class Plan:
    def __init__(self, config: Config, root: Path) -> None:
        self.config, self.root = config, root
        self.results = Path(config["results"]).expanduser()
        self.datasets = {name: DatasetSettings(config, name) for name in config["datasets"]}
        self.methods: list[str] = config["methods"]
        self.studies: dict[str, Config] = {study["name"]: study for study in config["studies"]}
        self.published_datasets = [n for n, own in self.datasets.items() if own.option("published")]
        self._digest = cache(tables.digest)

    def key(self, script: str, settings: Config, module: str = "") -> str:
        """All that a job's results depend on but its input files, as one canonical string.

        Snakemake notices neither an edited module nor two params that swap their values.
        ``module`` is one that the script loads by its name.
        """
        code = fingerprint(self.root / "scripts" / f"{script}.py", module)
        return json.dumps(canonical(settings | {"code": code}), ensure_ascii=False)

    def place(self, dataset: str) -> str | None:
        """Of the user's own table. A catalogued download has none."""
        path = self.datasets[dataset].option("path")
        return path if not path or url_scheme(path) else str(Path(path).expanduser())

    def places(self) -> dict[str, str]:
        return {name: place for name in self.datasets if (place := self.place(name))}

    def is_declared(self, dataset: str) -> bool:
        """Whether the table can be a rule's input: a file, and no wildcard hides in its path."""
        place = self.place(dataset)
        return not place or (Path(place).is_file() and not set("{}<>") & set(place))

    def file_name(self, dataset: str) -> str:
        own = self.datasets[dataset]
        if place := self.place(dataset):
            return Path(place.partition("?")[0] if url_scheme(place) else place).absolute().name
        address = PurePosixPath(unquote(urlsplit(own.option("url") or "").path))
        return own.option("file") or address.name

    def digest(self, dataset: str) -> str | None:
        """As it was when the run first asked."""
        place = self.place(dataset)
        return self._digest(place) if place else self.datasets[dataset].option("sha256").lower()

    def changed_tables(self) -> list[str]:
        places = self.places().items()
        return [place for name, place in places if tables.digest(place) != self.digest(name)]

    # Each of the methods below gives the settings of the rule of its name.

    def download(self, dataset: str) -> Config:
        """Its source is left out, since it changes no byte."""
        url = self.datasets[dataset].option("url")
        return {"file": self.file_name(dataset), "sha256": self.digest(dataset), "url": url}

    def table(self, dataset: str) -> Config:
        return self.datasets[dataset].table() | {
            "file": self.file_name(dataset),
            "sha256": self.digest(dataset),
            "listed": self.datasets[dataset].option("sha256"),
            "undeclared": None if self.is_declared(dataset) else self.place(dataset),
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

    def record(self) -> Config:
        used = {name: own.entry for name, own in self.datasets.items()}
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
