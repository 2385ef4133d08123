"""Clusters that a person can read, with their price measured.

Names load on first use, so that a workflow job pays only for the modules that it needs.
"""

from importlib import import_module
from typing import Any

import lazy_loader

_exported, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("rulecut")
    return _exported(name)
