"""The config's schema, completed from the declarations of the methods and the reader's options."""

from typing import Any

from rulecut.cluster.methods import METHODS, selectable, with_rules
from rulecut.data.options import schema_entries
from rulecut.pipeline.spec import OWN_OPTIONS

_VARIED = ("scale", "prepare", "min_cluster_size", "as_is", "insist", "column_weights", "where")
"""What a variant may set, beside the methods' options."""


def config_schema(written: dict[str, Any]) -> dict[str, Any]:
    """``written`` is the content of workflow/schemas/config.schema.yaml, and is changed."""
    keys, names = written["properties"], selectable()
    keys["methods"]["items"]["enum"] = names  # A study's `method` is the same object.
    for name in names:
        if options := METHODS[name].options:
            section = {"type": "object", "additionalProperties": False}
            keys.setdefault(name, section | {"properties": {key: {} for key in options}})
    replicates = keys["stability"]["properties"]["replicates"]
    replicates["properties"] = dict.fromkeys(with_rules(names), keys["quick_replicates"])
    entry = keys["catalogue"]["additionalProperties"]["properties"]
    entry |= {key: keys[key] for key in OWN_OPTIONS} | schema_entries()
    varied = [*_VARIED, *(name for name in names if METHODS[name].options)]
    keys["variants"]["additionalProperties"]["properties"] = {key: keys[key] for key in varied}
    return written
