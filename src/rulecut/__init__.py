"""Clusters that a person can read, with their price measured.

Names load on first use, so that a workflow job pays only for the modules that it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rulecut.errors import RulecutError as RulecutError

_HOMES = {
    "RulecutError": "errors",
}
__all__ = sorted(_HOMES)  # noqa: PLE0605


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'rulecut' has no attribute {name!r}")
    return getattr(import_module(f"rulecut.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
