"""A study of one's own: each table under each variant of the settings, and with each seed."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import product
from typing import NamedTuple

from rulecut.pipeline.config import merged
from rulecut.pipeline.graph import Job
from rulecut.pipeline.layout import Key, variant_name
from rulecut.pipeline.spec import OWN_OPTIONS, Config, Spec


class Variant(NamedTuple):
    table: str
    name: str
    spec: Spec
    """A data set of its own, of which only the scores are asked for."""


def variants(config: Config, tables: Mapping[str, Spec]) -> Iterator[Variant]:
    """A variant's settings overrule those of a table's entry. Edits belong to the table alone."""
    named = config["variants"] or ({"default": {}} if config["seeds"] else {})
    seeds = config["seeds"] or [config["seed"]]
    for table, name, seed in product(tables, named, seeds):
        own = {key: value for key, value in named[name].items() if key in OWN_OPTIONS}
        general = {key: value for key, value in named[name].items() if key not in own}
        spec = replace(
            tables[table],
            name=variant_name(table, name, seed),
            general=merged(tables[table].general, general | {"seed": seed}),
            edits=[],
            **own,
        )
        yield Variant(table, name, spec)


def makers(
    planned: Mapping[str, Variant], jobs: Mapping[str, list[Job]]
) -> dict[tuple[str, Key], str]:
    """For each output of each variant, the data set that makes it.

    That is the table, or else the variant's first seed, if it has the same job on the same files.
    It is never another variant, so adding or dropping one moves no file of the others.
    """
    found: dict[tuple[str, Key], str] = {}
    firsts: dict[tuple[str, str], str] = {}

    def identity(name: str, job: Job) -> object:
        sources = [(found.get((name, key), name), key) for key in job.needs]
        return job.outputs, job.settings, sources

    for name, variant in planned.items():
        earlier = variant.table, firsts.setdefault((variant.table, variant.name), name)
        for job in jobs[name]:
            same = (
                each
                for each in earlier
                for other in jobs[each]
                if other.outputs == job.outputs and identity(each, other) == identity(name, job)
            )
            maker = next(same, name)
            found |= {(name, key): maker for key in job.outputs}
    return found
