"""From the flags of `rulecut run` to the config that it saves beside the results."""

import argparse
import re
import unicodedata
from pathlib import Path

import yaml

from rulecut.cli.reader_flags import column_options, file_options, listed
from rulecut.errors import RulecutError
from rulecut.files import write_text
from rulecut.flow.config import Config, load_yaml, merged, resolve
from rulecut.flow.home import workflow_root

CONFIG_NAME = "config.yaml"
_HEADER = "# Settings of `rulecut run`. Edit them, and run it again with --out and no table.\n"
_TABLE_SUFFIXES = re.compile(r"(\.\w{1,8})?(\.gz)?$", re.IGNORECASE)


def settings(args: argparse.Namespace) -> Config:
    """The complete config, with absolute paths, so that it means the same from any folder."""
    saved = args.out / CONFIG_NAME
    _refuse_foreign_files(args.out)
    given = load_yaml(args.config) if args.config else {}
    if not args.table and "datasets" not in given:
        if saved.is_file():
            given = merged(load_yaml(saved), given)
        elif not args.config:
            raise RulecutError(f"Name a table: {args.out} holds no earlier run to repeat.")
    recipe = file_options(args) | column_options(args)
    if args.table:
        given = _with_table({"studies": []} | given, args.table, args.name)
    elif args.name:
        raise RulecutError("--name names a table, and none is given.")
    flags = _flags(args)
    config = resolve(merged(given, flags), workflow_root())
    if recipe and len(config["datasets"]) != 1:
        raise RulecutError("Flags about columns and files need a run of exactly one table.")
    entries = {name: config["catalogue"][name] for name in config["datasets"]}
    config["catalogue"] = {
        name: _absolute(merged(entry, recipe | {k: v for k, v in flags.items() if k in entry}))
        for name, entry in entries.items()
    }
    if config["source"] not in ("bundled", "uci") and "://" not in config["source"]:
        config["source"] = _absolute_path(config["source"])
    return resolve(config, workflow_root()) | {"catalogue": config["catalogue"]}


def save(config: Config, out: Path) -> Path:
    config = config | {"results": _absolute_path(out)}
    text = yaml.safe_dump(config, sort_keys=False, allow_unicode=True, default_flow_style=None)
    write_text(out / CONFIG_NAME, _HEADER + text)
    return out / CONFIG_NAME


def _refuse_foreign_files(out: Path) -> None:
    saved = out / CONFIG_NAME
    if out.exists() and not out.is_dir():
        raise RulecutError(f"--out takes a folder, and {out} is a file.")
    if saved.is_file() and (saved.read_bytes().startswith(_HEADER.encode()) or _has_run(out)):
        return
    names = [CONFIG_NAME] if _has_run(out) else [CONFIG_NAME, "report.html", "run.json"]
    for name in names:
        if (out / name).exists():
            raise RulecutError(f"{out / name} is not rulecut's. Choose another folder for --out.")


def _has_run(out: Path) -> bool:
    return (out / ".lock").exists() and (out / "logs").is_dir()


def _with_table(given: Config, table: Path, name: str | None) -> Config:
    stem = unicodedata.normalize("NFC", _TABLE_SUFFIXES.sub("", table.name, count=1))
    name = name or re.sub(r"[^\w.-]+", "_", stem).strip("_.-")[:60] or "table"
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
        min_cluster_size=args.min_cluster_size,
        scale=args.scale,
    )


def _given(**values: object) -> Config:
    return {key: value for key, value in values.items() if value is not None}


def _absolute(entry: Config) -> Config:
    place = {"path": _absolute_path(entry["path"])} if "path" in entry else {}
    return entry | place | {"inherit": False}


def _absolute_path(path: str | Path) -> str:
    return str(Path(path).expanduser().absolute())
