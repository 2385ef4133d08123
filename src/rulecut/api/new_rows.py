"""What carries over from the training file to the reading of new rows."""

import os
from typing import Any

from rulecut.sources import is_large


def as_in_training(source: dict[str, Any], X: object) -> dict[str, Any]:
    """Only names do, since a new file may be saved in another way."""
    whole_file = isinstance(X, str | os.PathLike) and not is_large(X)
    headless = source.get("header") is False and whole_file
    names = {"names": source["names"], "header": False} if headless else {}
    return names | {"renamed": source.get("renamed")}
