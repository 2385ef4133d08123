"""The workflow's settings: the user's, layered over the defaults and checked once."""

import json
from collections import Counter
from collections.abc import Mapping, Set
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator, ValidationError

from rulecut.cluster.methods import with_rules
from rulecut.core.errors import RulecutError
from rulecut.core.phrases import choices, listing
from rulecut.pipeline.home import workflow_root
from rulecut.pipeline.schema import config_schema
from rulecut.pipeline.spec import Config as Config
from rulecut.pipeline.spec import Spec

PREPARED_DEFAULTS: Config = {
    "clusters": {"min": 2, "max": 10},
    "search": {"effort": 0.5, "max_rows": 20_000},
    "kmeans": {"starts": 5, "max_rows": 20_000},
    "stability": {"replicates": {"divclus": 0}},
}
"""With ``prepare: true`` these lie between the workflow's defaults and the user's settings."""

_TYPE_NAMES = {
    "integer": "a whole number",
    "number": "a number",
    "string": "text",
    "boolean": "true or false",
    "array": "a list",
    "object": "a mapping",
}
_BOUNDS = {
    "minimum": "at least",
    "maximum": "at most",
    "exclusiveMinimum": "above",
    "exclusiveMaximum": "below",
}


def load_yaml(path: Path) -> Config:
    try:
        with path.open("rb") as file:
            settings = yaml.load(file, getattr(yaml, "CSafeLoader", yaml.SafeLoader)) or {}
    except (OSError, yaml.YAMLError) as error:
        raise RulecutError(f"{path} cannot be read: {error}") from None
    if not isinstance(settings, dict):
        raise RulecutError(f"{path} must hold a mapping of settings.")
    return settings


def merged(base: Mapping[str, Any], layer: Mapping[str, Any]) -> Config:
    """Mappings merge, unless the upper one says ``inherit: false``. Anything else replaces."""
    result = dict(base) if layer.get("inherit") is not False else {}
    for key, value in layer.items():
        both = isinstance(value, Mapping) and isinstance(result.get(key), Mapping)
        result[key] = merged(result[key], value) if both else value
    return result


def resolve(given: Mapping[str, Any], root: Path | None = None) -> Config:
    """The complete settings, or a RulecutError that names the first fault."""
    root = root or workflow_root()
    schema = config_schema(load_yaml(root / "workflow/schemas/config.schema.yaml"))
    layers = load_yaml(root / "config.yaml"), dict(given)
    defaults, own = (_typed(_with_listed_studies(layer), schema) for layer in layers)
    _forget_replaced_files(defaults, own)
    _forget_edited_rules(own)
    if own.get("prepare") is True:
        defaults = merged(defaults, PREPARED_DEFAULTS)
    config = merged(defaults, own)
    if error := next(Draft202012Validator(schema).iter_errors(config), None):
        raise RulecutError(f"Invalid config: {_explained(error)}")
    try:
        low, high = config["clusters"]["min"], config["clusters"]["max"]
        if low > high:
            raise RulecutError(f"clusters: min ({low}) is above max ({high}).")
        _check_datasets(config)
        _check_studies(config)
        _check_distinct("variants", list(config["variants"]))
    except RulecutError as error:
        raise RulecutError(f"Invalid config: {error}") from None
    return config


def spec_of(given: Mapping[str, Any], name: str) -> Spec:
    """One table's spec, from some of its settings. Its entry need name no file."""
    spec = Spec.of(resolve({**given, "datasets": [], "studies": []}), name)
    _check_segments(spec)
    return spec


def changed(spec: Spec, **settings: Any) -> Spec:
    """The spec with other values for some keys of its config."""
    return spec_of(spec.config() | settings, spec.name)


def choices_in(config: Config) -> Config:
    """What a complete config holds that is not the default."""

    def beyond(values: Config, defaults: Config) -> Config:
        own = {key: value for key, value in values.items() if defaults.get(key, ...) != value}
        nested = (key for key in own if key != "catalogue" and isinstance(defaults.get(key), dict))
        return own | {key: beyond(own[key], defaults[key]) for key in nested}

    defaults = resolve({"prepare": config["prepare"]})
    return beyond(config, defaults | {"prepare": False, "datasets": None})


def _forget_edited_rules(own: Config) -> None:
    """A config of format 2 lists the rules that its edits start from. Their history holds those."""
    entries = own.get("catalogue")
    for each in (own, *(entries.values() if isinstance(entries, Mapping) else ())):
        if isinstance(each, dict):
            each.pop("edited_rules", None)


def _forget_replaced_files(defaults: Config, own: Config) -> None:
    """A default checksum describes the download, not a file that the user puts in its place."""
    entries = own.get("catalogue")
    for name, entry in entries.items() if isinstance(entries, Mapping) else ():
        if isinstance(entry, Mapping) and "path" in entry:
            defaults["catalogue"].get(name, {}).pop("sha256", None)


def _with_listed_studies(layer: Config) -> Config:
    """Studies may also be written as a mapping from each name to its sizes or its entry."""
    if not isinstance(studies := layer.get("studies"), Mapping):
        return layer
    entries = (
        {"name": name, **(entry if isinstance(entry, Mapping) else {"sizes": entry})}
        for name, entry in studies.items()
        if entry is not None
    )
    return layer | {"studies": list(entries)}


def _typed(value: Any, schema: Mapping[str, Any]) -> Any:
    """The value as the schema wants it: --config gives text, and YAML reads 2024 as a number."""
    types = _types(schema)
    if hasattr(value, "tolist"):
        value = value.tolist()
    elif isinstance(value, Set | range):
        value = list(value)
    if isinstance(value, Mapping):
        if types == ["object"] and "additionalProperties" not in schema:  # Its stage checks it.
            return dict(value)
        others = schema.get("additionalProperties") or {}
        known = schema.get("properties", {})
        return {str(key): _typed(item, known.get(key, others)) for key, item in value.items()}
    if types == ["array"] and not isinstance(value, list | tuple):
        value = [] if value is None else [value]
    if isinstance(value, list | tuple):
        return [_typed(item, schema.get("items", {})) for item in value]
    if isinstance(value, str) and types:
        if "boolean" in types and value.lower() in ("true", "false"):
            return value.lower() == "true"
        if "string" not in types:
            with suppress(ValueError):
                value = json.loads(value)
    if isinstance(value, float) and value.is_integer() and {"integer", "number"} & set(types):
        return int(value)
    plain = isinstance(value, str | int | float | None)
    named = type(value) is int and "string" in types and "integer" not in types
    return str(value) if named or not plain else value


def _types(schema: Mapping[str, Any]) -> list[str]:
    types = schema.get("type", [])
    return [types] if isinstance(types, str) else types


def _explained(error: ValidationError) -> str:
    where = ".".join(part for part in error.absolute_path if isinstance(part, str))
    schema: Any = error.schema
    value: Any = error.instance
    if error.validator == "additionalProperties":
        key = next(key for key in value if key not in schema["properties"])
        inside = f" in {where}" if where else ""
        return f"unknown key {key!r}{inside}. {choices(key, schema['properties'])}"
    if error.validator == "enum":
        return f"{where}: {value!r} is unknown. {choices(value, schema['enum'])}"
    if error.validator == "uniqueItems":
        return f"{where} lists {next(item for item in value if value.count(item) > 1)!r} twice."
    if error.validator in ("minItems", "minLength"):
        return f"{where} must not be empty."
    if error.validator in _BOUNDS:
        wanted = f"{_BOUNDS[str(error.validator)]} {error.validator_value}"
    else:
        kinds = (_TYPE_NAMES.get(name, name) for name in _types(schema))
        wanted = schema.get("description", " or ".join(kinds))
    return f"{where}: expected {wanted}, not {value!r}."


def _check_datasets(config: Config) -> None:
    _check_distinct("datasets", config["datasets"])
    for name in config["datasets"]:
        entry = config["catalogue"].get(name)
        if entry is None:
            raise RulecutError(
                f"the data set {name!r} is not in the catalogue. "
                + choices(name, config["catalogue"])
            )
        if "path" not in entry and not ("sha256" in entry and entry.keys() & {"url", "file"}):
            raise RulecutError(
                f"catalogue.{name} needs the `path` of your own copy, or a `url` with a `sha256`."
            )
        _check_segments(Spec.of(config, name))


def _check_segments(spec: Spec) -> None:
    if spec.k is not None and spec.k not in spec.ks and spec.explain is None:
        raise RulecutError(f"k ({spec.k}) is outside clusters ({spec.ks[0]} to {spec.ks[-1]}).")
    if spec.edits and spec.k is None:
        raise RulecutError("edits needs k: the number of segments that they start from.")
    if spec.edits and not with_rules([spec.base]):
        raise RulecutError("edits needs a method that gives rules, and methods lists none.")
    if spec.target and spec.explain is not None:
        raise RulecutError("target and explain each decide the segments, so give only one of them.")
    if spec.as_of and not spec.per:
        raise RulecutError("as_of is the day to which a log is rolled up, so it needs per.")


def _check_studies(config: Config) -> None:
    _check_distinct("studies", [study["name"] for study in config["studies"]])
    ks = range(config["clusters"]["min"], config["clusters"]["max"] + 1)
    running = {"dataset": config["datasets"], "method": config["methods"], "k": ks}
    for study in config["studies"]:
        for key, allowed in running.items():
            if key in study and study[key] not in allowed:
                raise RulecutError(
                    f"the study {study['name']!r} needs the {key} {study[key]!r}, "
                    f"but the run has only {listing(allowed, 20) or 'none'}."
                )


def _check_distinct(key: str, names: list[str]) -> None:
    """Names become folders, and some file systems ignore their case."""
    counts = Counter(name.casefold() for name in names)
    if clash := [name for name in names if counts[name.casefold()] > 1]:
        raise RulecutError(f"{key}: names must differ by more than case: {listing(clash)}.")
