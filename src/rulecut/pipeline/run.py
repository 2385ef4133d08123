"""The stages of one table, called in order in this process, with their outputs in memory."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from rulecut.cluster.grow.search.precompile import compiling_ahead
from rulecut.cluster.methods import METHODS, lead
from rulecut.core.phrases import counted
from rulecut.pipeline.config import Config, resolve
from rulecut.pipeline.home import workflow_root
from rulecut.pipeline.kinds import Outputs, Stored, ks_of
from rulecut.pipeline.result import shown_k
from rulecut.pipeline.settings import DatasetSettings
from rulecut.pipeline.stages.agreement import agreement
from rulecut.pipeline.stages.bootstrap import bootstrap
from rulecut.pipeline.stages.choose import choose
from rulecut.pipeline.stages.encode import encode, preparation_of
from rulecut.pipeline.stages.fit import fit
from rulecut.pipeline.stages.profiles import profiles
from rulecut.pipeline.stages.score import score
from rulecut.pipeline.stages.structure import structure
from rulecut.pipeline.stages.table import ids_of
from rulecut.tree.storage import tree_for
from rulecut.tree.tree import Tree

Progress = Callable[[str], None]
IN_MEMORY = "<memory>"
"""The ``path`` of a table that came from no file, until it is saved."""


class Key(NamedTuple):
    """The arguments of `Layout.dataset` after the data set's name."""

    kind: str
    method: str = ""
    shard: int = 0


@dataclass(frozen=True)
class Run:
    """A complete config of one data set, and what its stages have made so far."""

    config: Config
    made: Mapping[Key, Stored]
    digest: str | None = None
    """Of the file that the table was read from."""
    over_all_rows: Callable[["Run"], "Run"] | None = field(default=None, repr=False)
    """Where the table is a sample: what measures a finished run again on the whole source."""

    @property
    def name(self) -> str:
        return self.config["datasets"][0]

    @property
    def settings(self) -> DatasetSettings:
        return DatasetSettings(self.config, self.name)

    @property
    def method(self) -> str:
        """The method whose segments are shown."""
        return lead(self.settings.methods)

    @property
    def k(self) -> int:
        return shown_k(self["choice"].details["k"], ks_of(self["labels", self.method]))

    @property
    def suggested(self) -> int:
        details = self["choice"].details
        return details.get("suggested", details["k"]) or self.settings.ks[0]

    @property
    def tree(self) -> Tree:
        return tree_for(self["trees", self.method].data, self.k)

    def __getitem__(self, key: str | tuple[str, str]) -> Stored:
        return self.made[Key(key) if isinstance(key, str) else Key(*key)]

    def shown(self, kind: str) -> Any:
        """The rows of a stage's frame that are about the segments shown."""
        frame = self[kind].data
        return frame[(frame["method"] == self.method) & (frame["k"] == self.k)]

    def with_settings(self, **changes: Any) -> "Run":
        """The run under other values of ``k``, ``edits`` or ``clusters``, not yet finished."""
        config = resolve(self.config | changes, workflow_root())
        config["catalogue"] = self.config["catalogue"]
        widened = config["clusters"] != self.config["clusters"]

        def holds(key: Key) -> bool:
            if key.kind in ("table", "preparation", "space", "axes"):
                return True
            return not (widened or key.method == "edited" or key.kind == "edits")

        made = {key: stored for key, stored in self.made.items() if holds(key)}
        return replace(self, config=config, made=made)


def is_kept(config: Config) -> bool:
    return config["catalogue"][config["datasets"][0]].get("path") == IN_MEMORY


def finished(run: Run, progress: Progress = lambda step: None) -> Run:
    """Run each costly stage whose outputs are lacking, and then all that sum the others up."""
    stages = _Stages(run, progress)
    with compiling_ahead(progress):
        stages.fit()
        stages.assess()
    done = replace(run, made=stages.made)
    return done.over_all_rows(done) if done.over_all_rows else done


def fitted(run: Run) -> Run:
    """As far as the trees and labels, which is enough to know whether the edits apply."""
    stages = _Stages(run, lambda step: None)
    stages.fit()
    return replace(run, made=stages.made)


class _Stages:
    def __init__(self, run: Run, progress: Progress) -> None:
        self.made, self.settings, self.progress = dict(run.made), run.settings, progress
        self.table = run["table"]

    def fit(self) -> None:
        settings = self.settings
        if Key("preparation") not in self.made:
            self.progress("Preparing the columns")
            self.keep(encode(self.table, **settings.encode()))
        elif Key("space") not in self.made:
            prepared = self.made[Key("preparation")]
            space = preparation_of(prepared).space(self.table.data, scale=prepared.details["scale"])
            self.keep({"space": Stored(space)})
        for method in settings.methods:
            self.labels(method)

    def labels(self, method: str) -> Stored:
        """A method's labels, after those of any method that it starts from."""
        if (key := Key("labels", method)) in self.made:
            return self.made[key]
        settings, space, after = self.settings, self.made[Key("space")], METHODS[method].after
        if method == "edited":
            from rulecut.pipeline.stages.edit import edit

            self.progress(f"Applying {counted(len(settings.option('edits')), 'edit')}")
            base = self.made[Key("trees", settings.base)]
            outputs = edit(space, self.table, base, **settings.edit())
        elif method == "explain":
            from rulecut.pipeline.stages.explain import explain

            self.progress("Finding rules for the labels")
            outputs = explain(space, self.table, **settings.explain())
        else:
            start = self.labels(after) if after else None
            self.progress(f"Running {METHODS[method]}")
            outputs = fit(space, ids_of(self.table), start, **settings.fit(method))
        self.keep(outputs, method)
        return self.made[key]

    def assess(self) -> None:
        settings, made, space = self.settings, self.made, self.made[Key("space")]
        labels = {method: made[Key("labels", method)] for method in settings.methods}
        trees = {method: made[Key("trees", method)] for method in settings.tree_methods}
        if Key("evidence") not in made:
            self.progress("Looking for natural groups")
            self.keep(structure(space, **settings.structure()))
        shards = [
            Key("replicates", method, shard)
            for method in settings.resampled
            for shard in range(len(settings.shards(method)))
        ]
        for key in shards:
            if key not in made:
                self.progress("Checking whether the segments come back")
                table = self.table if key.method == "edited" else None
                options = settings.bootstrap(key.method, key.shard)
                made[key] = bootstrap(space, trees[key.method], table, **options)["replicates"]
        self.progress("Describing the segments")
        evidence, prepared = made[Key("evidence")], made[Key("preparation")]
        self.keep(choose(evidence, [made[key] for key in shards], trees, **settings.choose()))
        self.keep(score(space, made[Key("axes")], labels, trees))
        self.keep(agreement(self.table, labels, tests=None))
        self.keep(profiles(self.table, prepared, space, evidence, labels, trees))

    def keep(self, outputs: Outputs, method: str = "") -> None:
        for kind, stored in outputs.items():
            self.made[Key(kind, method if kind in ("labels", "trees") else "")] = stored
