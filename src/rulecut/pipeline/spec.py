"""All that is asked of one table. It imports nothing heavy."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote, urlsplit

from rulecut.cluster.methods import METHODS, lead, with_rules
from rulecut.sources import url_scheme

Config = dict[str, Any]

_OWN, _PLACE = {"level": "own"}, {"level": "place"}


@dataclass(frozen=True, kw_only=True)
class Spec:
    """Each field with a level is the config key of its name, and config.yaml has its default."""

    name: str
    recipe: Mapping[str, Any]
    """The options of `read_table`."""
    general: Config
    """The config's keys that hold for all its tables."""
    in_workflow: bool = False
    """Whether what only a study needs is made too."""

    path: str | None = field(metadata=_PLACE)
    """None for a download, and for rows that came from no file."""
    url: str | None = field(metadata=_PLACE)
    file: str | None = field(metadata=_PLACE)
    sha256: str | None = field(metadata=_PLACE)
    published: bool | None = field(metadata=_PLACE)
    table: str | None = field(metadata=_PLACE)
    query: str | None = field(metadata=_PLACE)
    sample_rows: int | None = field(metadata=_PLACE)

    per: str | None = field(metadata=_OWN)
    as_of: str | None = field(metadata=_OWN)
    where: str | None = field(metadata=_OWN)
    prepare: bool = field(metadata=_OWN)
    scale: bool = field(metadata=_OWN)
    as_is: Sequence[str] = field(metadata=_OWN)
    insist: Sequence[str] = field(metadata=_OWN)
    assign_by: Sequence[str] = field(metadata=_OWN)
    column_weights: Mapping[str, float] = field(metadata=_OWN)
    means: Mapping[str, Sequence[str]] = field(metadata=_OWN)
    target: str | None = field(metadata=_OWN)
    explain: Mapping[str, int | None] | None = field(metadata=_OWN)
    min_cluster_size: float = field(metadata=_OWN)
    candidate: int = field(metadata=_OWN)
    basis: Sequence[str] = field(metadata=_OWN)
    k: int | None = field(metadata=_OWN)
    edits: Sequence[Mapping[str, Any]] = field(metadata=_OWN)
    show_rows: bool = field(metadata=_OWN)

    @classmethod
    def of(cls, config: Config, name: str, *, in_workflow: bool = False) -> "Spec":
        """From a complete config. A table that the catalogue does not list came from no file."""
        entry = config["catalogue"].get(name, {})
        own = {key: entry.get(key, config[key]) for key in OWN_OPTIONS}
        own |= {key: entry.get(key) for key in PLACE_OPTIONS}
        return cls(
            name=name,
            recipe={key: entry[key] for key in entry if key not in (*own, "inherit")},
            general={key: config[key] for key in config if key not in (*own, "catalogue")},
            in_workflow=in_workflow,
            **own,
        )

    def config(self) -> Config:
        """The complete config of this table alone, with its own options at the top."""
        place = {key: value for key in PLACE_OPTIONS if (value := getattr(self, key)) is not None}
        entry = {**place, **self.recipe, "inherit": False}
        alone = {"datasets": [self.name], "studies": [], "catalogue": {self.name: entry}}
        return self.general | {key: getattr(self, key) for key in OWN_OPTIONS} | alone

    @property
    def place(self) -> str | None:
        """Where the user's own table is."""
        local = self.path and not url_scheme(self.path)
        return str(Path(self.path).expanduser()) if self.path and local else self.path

    @property
    def file_name(self) -> str:
        if place := self.place:
            return Path(place.partition("?")[0] if url_scheme(place) else place).absolute().name
        return self.file or PurePosixPath(unquote(urlsplit(self.url or "").path)).name or self.name

    @property
    def seed(self) -> int:
        return self.general["seed"]

    @property
    def ks(self) -> list[int]:
        return list(range(self.general["clusters"]["min"], self.general["clusters"]["max"] + 1))

    @property
    def prepared(self) -> bool:
        return self.prepare and "*" not in self.as_is

    @property
    def offers(self) -> bool:
        """Whether candidates are sought."""
        rules = self.prepared and bool(with_rules(self.general["methods"]))
        return self.explain is None and (rules or self.target is not None)

    @property
    def methods(self) -> list[str]:
        """Those that the config lists, and those that its other keys ask for."""
        asked = (name for name, each in METHODS.items() if each.key and self._has(each.key))
        return [*self.general["methods"], *asked]

    @property
    def tree_methods(self) -> list[str]:
        return with_rules(self.methods)

    @property
    def base(self) -> str:
        """The method that is shown, but for edits, which start from it."""
        return lead(name for name in self.methods if METHODS[name].key != "edits")

    def options(self, method: str) -> Config:
        """What a method's ``fit`` takes, but for the seed."""
        declared, section = METHODS[method], self.general.get(method, {})
        options = {key: section[key] for key in declared.options if key in section}
        return options | ({"min_cluster_size": self.min_cluster_size} if declared.rules else {})

    def full_replicates(self, method: str) -> int:
        return self.general["stability"]["replicates"].get(method, 0)

    def shards(self, method: str) -> list[list[int]]:
        """For each shard of a method's bootstrap, its first replicate and the one past its last."""
        if count := self.full_replicates(method):
            shards = min(self.general["shards"], count)
            return [[count * i // shards, count * (i + 1) // shards] for i in range(shards)]
        # Rules that follow labels or a target are judged on held-out rows, and not by refits.
        shown = METHODS[self.base].selectable and method in (self.base, lead(self.methods))
        wanted = shown or (self.prepare and METHODS[method].selectable)
        quick = self.general["quick_replicates"]
        return [[0, quick]] if quick and wanted and METHODS[method].rules else []

    @property
    def resampled(self) -> list[str]:
        return [method for method in self.tree_methods if self.shards(method)]

    def _has(self, key: str) -> bool:
        return getattr(self, key) not in (None, [], ())


def reaching(low: int, high: int, k: int) -> Config:
    """The numbers to try, with ``k`` among them. One far above them is tried alone."""
    alone = k > 2 * max(high, 10)
    return {"min": k if alone else min(low, k), "max": max(high, k)}


def files_in(recipe: Mapping[str, Any]) -> dict[str, str]:
    """Those of the reader's options that name a file."""
    given = ((key, recipe.get(key)) for key in ("codebook", "scales"))
    return {key: str(file) for key, file in given if isinstance(file, str | Path)}


def _keys(level: Mapping[str, str]) -> tuple[str, ...]:
    return tuple(each.name for each in fields(Spec) if each.metadata == level)


OWN_OPTIONS = _keys(_OWN)
"""The keys of the config that a catalogue entry may set for itself."""
PLACE_OPTIONS = _keys(_PLACE)
"""The keys that only a catalogue entry has, beside the reader's options."""
