"""From the flags of `rulecut run` to the config that it saves beside the results."""

import argparse
from pathlib import Path

from rulecut.cli.reader_flags import column_options, file_options, listed
from rulecut.core.errors import RulecutError
from rulecut.core.files.ownership import check_folder
from rulecut.core.passwords import holds_password
from rulecut.pipeline.config import PREPARED_DEFAULTS, Config, load_yaml, merged, resolve
from rulecut.pipeline.home import workflow_root
from rulecut.pipeline.layout import Layout
from rulecut.pipeline.saved import (
    absolute,
    edits_in,
    kept_edits,
    load,
    lost_edits,
    table_name,
    unfitting_edits,
    with_absolute_files,
    with_origin,
)
from rulecut.pipeline.spec import OWN_OPTIONS, reaching


def settings(args: argparse.Namespace) -> Config:
    """The complete config, with absolute paths, so that it means the same from any folder."""
    saved = Layout(args.out).top("config")
    k, prepare = vars(args).get("k"), vars(args).get("prepare")
    check_folder(args.out, [saved.name])
    if args.table and holds_password(args.table) and not Path(args.table).exists():
        raise RulecutError(
            f"{args.table} holds a password, and the config is saved. `rulecut segment` reads a "
            "database. For S3, set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY."
        )
    given = load_yaml(args.config) if args.config else {}
    if not args.table and "datasets" not in given:
        if saved.is_file():
            given = merged(_saved(args.out, prepare=prepare), given)
        elif not args.config:
            raise RulecutError(f"Name a table: {args.out} holds no earlier run to repeat.")
    recipe = file_options(args) | column_options(args)
    place = {"table": "db_table", "query": "db_query", "sample_rows": "sample_rows"}
    recipe |= _given(**{key: vars(args).get(flag) for key, flag in place.items()})
    if args.table:
        name = args.name or table_name(args.table)
        kept = {} if "edits" in given else kept_edits(args.out, name, k=k)
        given = _with_table({"studies": []} | kept | given, args.table, name)
    elif args.name:
        raise RulecutError("--name names a table, and none is given.")
    elif args.config and not given.get("edits") and (named := given.get("datasets")):
        given = _keeping_edits(given, args.out, named)
    elif given.get("edits") and k not in (None, given.get("k")):
        raise RulecutError(unfitting_edits(args.out, given, k))
    flags = _flags(args)
    given = merged(given, flags)
    if isinstance(given.get("k"), int) and given["k"] > 0 and not args.clusters:
        given = _reaching_k(given)
    config = resolve(given, workflow_root())
    if recipe and len(config["datasets"]) != 1:
        raise RulecutError("Flags about columns and files need a run of exactly one table.")
    entries = {name: config["catalogue"][name] for name in config["datasets"]}
    config["catalogue"] = {
        name: _absolute(merged(entry, recipe | {k: v for k, v in flags.items() if k in entry}))
        for name, entry in entries.items()
    }
    if config["source"] not in ("bundled", "uci") and "://" not in config["source"]:
        config["source"] = absolute(config["source"])
    return resolve(config, workflow_root()) | {"catalogue": config["catalogue"]}


def _saved(out: Path, *, prepare: bool | None) -> Config:
    """Where --prepare is new, what was merely the default gives way to the prepared default."""
    saved, plain = with_origin(load(out), Layout(out)), load_yaml(workflow_root() / "config.yaml")
    if prepare and not saved.get("prepare"):
        return {k: v for k, v in saved.items() if k not in PREPARED_DEFAULTS or v != plain[k]}
    return saved


def _keeping_edits(given: Config, out: Path, names: object) -> Config:
    """A config that says nothing of edits keeps those that the folder has."""
    for name, kept in edits_in(out).items():
        if name not in (names if isinstance(names, list) else [names]):
            raise RulecutError(lost_edits(out, name, kept))
        if "edits" not in given and "edits" not in given.get("catalogue", {}).get(name, {}):
            given = merged({"catalogue": {name: kept}}, given)
    return given


def _reaching_k(given: Config) -> Config:
    config = resolve(given | {"k": None, "edits": []}, workflow_root())
    k, (low, high) = given["k"], map(config["clusters"].get, ("min", "max"))
    return given | {"clusters": reaching(low, high, k)}


def _with_table(given: Config, table: str | Path, name: str) -> Config:
    entry = {"path": str(table)}
    layered = merged(given, {"datasets": [name], "catalogue": {name: entry}})
    layered["catalogue"][name].setdefault("inherit", False)  # zoo.csv is not the catalogue's zoo.
    return layered


def _flags(args: argparse.Namespace) -> Config:
    return _given(
        results=".",
        seed=args.seed,
        clusters=args.clusters,
        methods=listed(args.methods),
        search=_given(effort=args.effort, max_depth=args.max_depth),
        stability={"replicates": _given(divclus=args.replicates)},
        **{key: vars(args).get(key) for key in OWN_OPTIONS},
    )


def _given(**values: object) -> Config:
    return {key: value for key, value in values.items() if value is not None}


def _absolute(entry: Config) -> Config:
    place = {"path": absolute(entry["path"])} if "path" in entry else {}
    return with_absolute_files(entry) | place | {"inherit": False}
