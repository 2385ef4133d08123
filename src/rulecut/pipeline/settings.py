"""What each stage is told, from a complete config. It imports nothing heavy."""

from typing import Any

from rulecut.cluster.methods import METHODS, lead, with_rules

Settings = dict[str, Any]

PREPARED_DEFAULTS: Settings = {
    "clusters": {"min": 2, "max": 10},
    "search": {"effort": 0.5, "max_rows": 20_000},
    "kmeans": {"starts": 5, "max_rows": 20_000},
    "stability": {"replicates": {"divclus": 0}},
}
"""With ``prepare: true`` these lie between the workflow's defaults and the user's settings."""
OWN_OPTIONS = (
    *("min_cluster_size", "scale", "prepare", "as_is", "column_weights"),
    *("k", "edits", "edited_rules", "explain"),
)
"""The keys of the config that a catalogue entry may set for itself."""
_NOT_READ_OPTIONS = ("path", "url", "file", "sha256", "inherit", "published", *OWN_OPTIONS)


def read_options(entry: Settings) -> Settings:
    """The part of a catalogue entry that is meant for `read_table`."""
    return {key: value for key, value in entry.items() if key not in _NOT_READ_OPTIONS}


class DatasetSettings:
    """Each method that is named after a stage gives that stage's keywords, as JSON holds them."""

    def __init__(self, config: Settings, name: str) -> None:
        self.config, self.name = config, name
        self.entry: Settings = config["catalogue"][name]
        self.ks = list(range(config["clusters"]["min"], config["clusters"]["max"] + 1))
        self.fitted: list[str] = config["methods"]
        explained = ["explain"] if self.option("explain") is not None else []
        self.base = lead([*self.fitted, *explained])
        """The method that edits start from."""
        self.methods = [*self.fitted, *explained, *(["edited"] if self.option("edits") else [])]
        self.tree_methods = with_rules(self.methods)
        self.resampled = [method for method in self.tree_methods if self.shards(method)]

    def option(self, key: str) -> Any:
        return self.entry.get(key, self.config.get(key))

    def table(self) -> Settings:
        return {"recipe": read_options(self.entry)}

    def encode(self) -> Settings:
        prepared = self.option("prepare")
        return {
            "scale": self.option("scale"),
            "column_weights": self.option("column_weights") or {},
            "as_is": (self.option("as_is") or []) if prepared else ["*"],
        }

    def fit(self, method: str) -> Settings:
        seed = {"seed": self.config["seed"]} if METHODS[method].seeded else {}
        return {"method": method, "ks": self.ks, "options": self._options(method) | seed}

    def explain(self) -> Settings:
        return {"max_rules": self.option("explain").get("max_rules"), "seed": self.config["seed"]}

    def edit(self) -> Settings:
        own = {key: self.option(key) for key in ("edits", "edited_rules", "k", "min_cluster_size")}
        return own | {"explained": self.base == "explain"}

    def structure(self) -> Settings:
        return {"ks": self.ks, "seed": self.config["seed"]}

    def shards(self, method: str) -> list[list[int]]:
        """For each shard of a method's bootstrap, its first replicate and the one past its last."""
        if count := self._full_replicates(method):
            shards = min(self.config["shards"], count)
            return [[count * i // shards, count * (i + 1) // shards] for i in range(shards)]
        # Rules that follow given labels are judged by their fidelity, not by refits.
        shown = self.base != "explain" and method in (self.base, "edited")
        quick = self.config["quick_replicates"]
        wanted = shown or (self.option("prepare") and METHODS[method].selectable)
        return [[0, quick]] if quick and wanted else []

    def bootstrap(self, method: str, shard: int) -> Settings:
        stability, total = self.config["stability"], self._full_replicates(method)
        common = {
            "method": method,
            "ks": self.ks,
            "replicates": self.shards(method)[shard],
            "options": self._options(method if METHODS[method].selectable else self.base),
            "seed": self.config["seed"],
        }
        if not total:
            return common
        # The budget counts the work of a greedy tree. A seeded search has an effort of its own.
        budget = None if METHODS[method].seeded else stability["budget"]
        return common | {"total": total, "budget": budget, "max_rows": stability["max_rows"]}

    def choose(self) -> Settings:
        full = [method for method in METHODS if self._full_replicates(method)]
        judges = [self.base] if self.option("prepare") else full
        judges = [method for method in judges if method in self.resampled]
        return {"ks": self.ks, "method": next(iter(judges), None), "k": self.option("k")}

    def agreement(self) -> Settings:
        tests = {"alpha": self.config["alpha"][0], "seed": self.config["seed"]}
        return {"tests": tests | self.config["agreement"]}

    def _full_replicates(self, method: str) -> int:
        return self.config["stability"]["replicates"].get(method, 0)

    def _options(self, method: str) -> Settings:
        declared = METHODS[method]
        section = self.config.get(method, {})
        options = {key: section[key] for key in declared.options if key in section}
        size = {"min_cluster_size": self.option("min_cluster_size")}
        return options | (size if declared.rules else {})
